package testbed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type graphFolder struct{ id, parent, name, wellKnown string }

type graphMail struct {
	id, folder string
	arrived    time.Time
	raw        []byte
	hasFiles   bool
	// files are those that were added to a draft.
	files []graphFile
}

// Deliver puts a mail in the inbox.
func (g *GraphServer) Deliver(raw []byte) { g.DeliverAt(raw, time.Now()) }

// DeliverAt puts a mail in the inbox as if it had come at that time.
func (g *GraphServer) DeliverAt(raw []byte, arrived time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.put("inbox", raw, arrived)
}

// DeliverUnscanned puts a mail in the inbox without its files. Once scanned is called, it is whole.
func (g *GraphServer) DeliverUnscanned(bare, whole []byte) (scanned func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	m := g.put("inbox", bare, time.Now())
	m.hasFiles = true
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		m.raw = whole
	}
}

// Count is the number of mails in a folder such as "INBOX", "Drafts" or "Robot/Done"; 0 if it is missing.
func (g *GraphServer) Count(path string) (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	id := ""
	for name := range strings.SplitSeq(path, "/") {
		i := slices.IndexFunc(g.folders, func(f *graphFolder) bool {
			return f.parent == id && (f.name == name || strings.EqualFold(f.wellKnown, name))
		})
		if i < 0 {
			return 0
		}
		id = g.folders[i].id
	}
	return len(g.mailsIn(id))
}

// put gives ids that need escaping, and that differ from each other only in case.
func (g *GraphServer) put(folder string, raw []byte, arrived time.Time) *graphMail {
	n := len(g.mails)
	m := &graphMail{
		id: fmt.Sprintf("AAk/%d+%c=", n/2, "aA"[n%2]), folder: g.folder(folder).id, arrived: arrived.Truncate(time.Second),
		raw: raw, hasFiles: bytes.Contains(raw, []byte("Content-Disposition: attachment")),
	}
	g.mails = append(g.mails, m)
	return m
}

// folder takes an id or a well-known name, and no display name.
func (g *GraphServer) folder(id string) *graphFolder {
	for _, f := range g.folders {
		if f.id == id || id != "" && strings.EqualFold(f.wellKnown, id) {
			return f
		}
	}
	return nil
}

func (g *GraphServer) mailsIn(folder string) []*graphMail {
	return slices.DeleteFunc(slices.Clone(g.mails), func(m *graphMail) bool { return m.folder != folder })
}

func (f *graphFolder) json() map[string]any { return map[string]any{"id": f.id, "displayName": f.name} }

func (g *GraphServer) getFolder(w http.ResponseWriter, r *http.Request) {
	if f := g.folder(r.PathValue("folder")); f != nil {
		answer(w, http.StatusOK, f.json())
	} else {
		refuse(w, http.StatusNotFound, "ErrorFolderNotFound")
	}
}

func (g *GraphServer) listFolders(w http.ResponseWriter, r *http.Request) {
	var items []map[string]any
	for _, f := range g.folders {
		if f.parent == r.PathValue("folder") {
			items = append(items, f.json())
		}
	}
	answerPage(w, r, items)
}

func (g *GraphServer) createFolder(w http.ResponseWriter, r *http.Request) {
	var asked struct{ DisplayName string }
	_ = json.NewDecoder(r.Body).Decode(&asked)
	f := &graphFolder{id: fmt.Sprintf("AQMk-%d==", len(g.folders)), parent: r.PathValue("folder"), name: asked.DisplayName}
	if slices.ContainsFunc(g.folders, func(old *graphFolder) bool { return old.parent == f.parent && strings.EqualFold(old.name, f.name) }) {
		refuse(w, http.StatusConflict, "ErrorFolderExists")
		return
	}
	g.folders = append(g.folders, f)
	answer(w, http.StatusCreated, f.json())
}

var graphFilter = regexp.MustCompile(`^receivedDateTime ge (\S+Z)(?: and receivedDateTime lt (\S+Z))?$`)

func (g *GraphServer) listMail(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	bounds := graphFilter.FindStringSubmatch(query.Get("$filter"))
	top, _ := strconv.Atoi(query.Get("$top"))
	if bounds == nil || query.Get("$orderby") != "receivedDateTime" || !query.Has("$select") || top > 1000 {
		g.misuse(w, "a listing needs $select, a $top of at most 1,000, and a $filter that starts with what it sorts by: %s", r.URL.RawQuery)
		return
	}
	mails := g.mailsIn(g.folder(r.PathValue("folder")).id)
	slices.SortStableFunc(mails, func(a, b *graphMail) int { return a.arrived.Compare(b.arrived) })
	var items []map[string]any
	for _, m := range mails {
		at := m.arrived.UTC().Format(time.RFC3339)
		if at < bounds[1] || bounds[2] != "" && at >= bounds[2] {
			continue
		}
		item := map[string]any{"id": m.id}
		for name, value := range map[string]any{"receivedDateTime": at, "hasAttachments": m.hasFiles} {
			if strings.Contains(query.Get("$select"), name) {
				item[name] = value
			}
		}
		if query.Get("$expand") == "singleValueExtendedProperties($filter=id eq 'Integer 0x0E08')" {
			// Exchange counts files as they are stored, not in base64.
			item["singleValueExtendedProperties"] = []map[string]any{{"id": "Integer 0xe08", "value": strconv.Itoa(len(m.raw) * 3 / 4)}}
		}
		items = append(items, item)
	}
	answerPage(w, r, items)
}

func (g *GraphServer) withMail(handle func(http.ResponseWriter, *http.Request, *graphMail)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(g.mails, func(m *graphMail) bool { return m.id == r.PathValue("mail") && m.folder != "" })
		if i < 0 {
			refuse(w, http.StatusNotFound, "ErrorItemNotFound")
			return
		}
		handle(w, r, g.mails[i])
	}
}

func (g *GraphServer) move(w http.ResponseWriter, r *http.Request, m *graphMail) {
	var asked struct{ DestinationID string }
	_ = json.NewDecoder(r.Body).Decode(&asked)
	to := g.folder(asked.DestinationID)
	if to == nil {
		g.misuse(w, "%q is not the id of a folder", asked.DestinationID)
		return
	}
	m.folder = to.id
	answer(w, http.StatusCreated, map[string]any{"id": m.id})
}
