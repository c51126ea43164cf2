package testbed

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/mail"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/demo/embedded"
)

type graphFile struct {
	Name, ContentType string
	ContentBytes      []byte
}

type graphUpload struct {
	draft *graphMail
	file  graphFile
	size  int
}

// Sent returns every mail that has left, in order.
func (g *GraphServer) Sent() []embedded.Message {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.sent)
}

// Mangle has later mail leave with another Message-ID, and without Auto-Submitted or any X- header.
func (g *GraphServer) Mangle() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.mangles = true
}

// Bounce has mail to these addresses, and to no others, accepted and then come back.
func (g *GraphServer) Bounce(addresses ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unknown = addresses
}

func readMIME(w http.ResponseWriter, r *http.Request) (raw []byte, ok bool) {
	raw, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, r.Body))
	if err != nil || r.Header.Get("Content-Type") != "text/plain" {
		refuse(w, http.StatusBadRequest, "ErrorMimeContentInvalidBase64String")
		return nil, false
	}
	return raw, true
}

func (g *GraphServer) sendMail(w http.ResponseWriter, r *http.Request) {
	raw, ok := readMIME(w, r)
	switch {
	case !ok:
	case len(raw) > 2240<<10:
		w.WriteHeader(http.StatusOK) // and nothing is sent
	default:
		g.submit(w, raw)
	}
}

var (
	droppedHeaders = regexp.MustCompile(`(?im)^(X-[\w-]+|Auto-Submitted):.*\n`)
	messageID      = regexp.MustCompile(`(?im)^Message-ID:.*\n`)
)

func (g *GraphServer) submit(w http.ResponseWriter, raw []byte) (taken bool) {
	read, err := mail.ReadMessage(bytes.NewReader(raw))
	if err != nil {
		refuse(w, http.StatusBadRequest, "ErrorMimeContentInvalid")
		return false
	}
	to, err := mail.ParseAddress(read.Header.Get("To"))
	switch {
	case err != nil:
		refuse(w, http.StatusBadRequest, "ErrorInvalidRecipients")
		return false
	case !strings.Contains(read.Header.Get("From"), Username):
		refuse(w, http.StatusForbidden, "ErrorSendAsDenied")
		return false
	case g.mangles:
		raw = messageID.ReplaceAll(droppedHeaders.ReplaceAll(raw, nil), fmt.Appendf(nil, "Message-ID: <TY%d@outlook.example>\r\n", len(g.calls)))
	}
	if slices.Contains(g.unknown, to.Address) {
		g.put("inbox", BounceOf(raw, to.Address, "5.1.10"), time.Now())
	} else {
		g.sent = append(g.sent, embedded.Message{From: Username, To: []string{to.Address}, Raw: raw, At: time.Now()})
	}
	w.WriteHeader(http.StatusAccepted)
	return true
}

// BounceOf returns Exchange's report that a mail has failed with a status such as "5.1.10".
func BounceOf(raw []byte, to, status string) []byte {
	return fmt.Appendf(nil, strings.ReplaceAll(`From: Microsoft Outlook <MicrosoftExchange329e71ec88ae4615bbc36ab6ce41109e@example.com>
To: %s
Subject: Undeliverable
Message-ID: <%d@outlook.example>
Content-Type: multipart/report; report-type=delivery-status; boundary=report

--report

Your message couldn't be delivered.
--report
Content-Type: message/delivery-status

Reporting-MTA: dns;outlook.example

Final-Recipient: rfc822;%s
Action: failed
Status: %s

--report
Content-Type: message/rfc822

%s
--report--
`, "\n", "\r\n"), Username, time.Now().UnixNano(), to, status, raw)
}

func (g *GraphServer) createDraft(w http.ResponseWriter, r *http.Request) {
	if raw, ok := readMIME(w, r); ok {
		answer(w, http.StatusCreated, map[string]any{"id": g.put("drafts", raw, time.Now()).id})
	}
}

func (g *GraphServer) deleteDraft(w http.ResponseWriter, _ *http.Request, m *graphMail) {
	if m.folder != g.folder("drafts").id {
		g.misuse(w, "a mail that is no draft is deleted")
		return
	}
	m.folder = ""
	w.WriteHeader(http.StatusNoContent)
}

func (g *GraphServer) attach(w http.ResponseWriter, r *http.Request, draft *graphMail) {
	var asked struct {
		graphFile
		Type string `json:"@odata.type"`
	}
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil || asked.Type != "#microsoft.graph.fileAttachment" || asked.ContentBytes == nil {
		g.misuse(w, "an attachment needs its @odata.type and contentBytes: %v", err)
		return
	}
	draft.files = append(draft.files, asked.graphFile)
	answer(w, http.StatusCreated, map[string]any{"id": "file"})
}

func (g *GraphServer) createUpload(w http.ResponseWriter, r *http.Request, draft *graphMail) {
	var asked struct {
		AttachmentItem struct {
			graphFile
			Size int
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&asked)
	if asked.AttachmentItem.Size < 3_000_000 {
		refuse(w, http.StatusBadRequest, "ErrorAttachmentSizeShouldNotBeLessThanMinimumSize")
		return
	}
	g.sessions = append(g.sessions, &graphUpload{draft, asked.AttachmentItem.graphFile, asked.AttachmentItem.Size})
	answer(w, http.StatusCreated, map[string]any{"uploadUrl": fmt.Sprintf("%s/%d?authtoken=upload-s3cret", g.uploads.URL, len(g.sessions)-1)})
}

// CloseUploads makes the host that takes large files unreachable.
func (g *GraphServer) CloseUploads() { g.uploads.Close() }

func (g *GraphServer) uploadRange(w http.ResponseWriter, r *http.Request) {
	part, _ := io.ReadAll(r.Body)
	g.mu.Lock()
	defer g.mu.Unlock()
	n, _ := strconv.Atoi(r.URL.Path[1:])
	upload := g.sessions[n]
	start := len(upload.file.ContentBytes)
	next := fmt.Sprintf("bytes %d-%d/%d", start, start+len(part)-1, upload.size)
	if r.Method != http.MethodPut || r.Header.Get("Authorization") != "" || r.Header.Get("Content-Range") != next || len(part) > 4_000_000 {
		g.misuse(w, "an upload takes ranges of up to 4 MB in order, and no token: got %q, want %q", r.Header.Get("Content-Range"), next)
		return
	}
	upload.file.ContentBytes = append(upload.file.ContentBytes, part...)
	if len(upload.file.ContentBytes) == upload.size {
		upload.draft.files = append(upload.draft.files, upload.file)
		w.WriteHeader(http.StatusCreated)
	}
}

var outerBoundary = regexp.MustCompile(`--(\S+)--\s*$`)

func (g *GraphServer) sendDraft(w http.ResponseWriter, _ *http.Request, draft *graphMail) {
	end := outerBoundary.FindSubmatchIndex(draft.raw)
	raw := slices.Clone(draft.raw[:end[0]])
	for _, file := range draft.files {
		raw = fmt.Appendf(raw, "--%s\r\nContent-Type: %s\r\nContent-Disposition: %s\r\nContent-Transfer-Encoding: base64\r\n\r\n",
			draft.raw[end[2]:end[3]], file.ContentType, mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
		for line := range slices.Chunk(file.ContentBytes, 57) {
			raw = append(base64.StdEncoding.AppendEncode(raw, line), "\r\n"...)
		}
	}
	if g.submit(w, append(raw, draft.raw[end[0]:]...)) {
		draft.folder = ""
	}
}
