package console

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/fold"
)

const (
	pageSize = 50
	// rowsSearched bounds one page's search for rows in a given state, of which there is no index.
	rowsSearched = 5000
)

type jobList struct {
	queue.Filter
	Jobs      []*queue.Job
	Processes []string
	Pager     pager
}

// pager has the links to a list's first and next pages. Either may be empty.
type pager struct{ First, Next string }

func pagesAt(path string, r *http.Request, next int64) (p pager) {
	query := r.URL.Query()
	link := func() string { return strings.TrimSuffix(path+"?"+query.Encode(), "?") }
	if query.Has("cursor") {
		query.Del("cursor")
		p.First = link()
	}
	if next != 0 {
		query.Set("cursor", strconv.FormatInt(next, 10))
		p.Next = link()
	}
	return p
}

func cursor(r *http.Request) (int64, error) {
	text := r.URL.Query().Get("cursor")
	if at, err := strconv.ParseUint(text, 10, 53); err == nil || text == "" {
		return int64(at), nil
	}
	return 0, refuse(http.StatusBadRequest, "The cursor in this address is not a number. Start again from the first page.")
}

func filterOf(r *http.Request) (filter queue.Filter, err error) {
	filter.Limit, filter.State = pageSize, queue.State(r.URL.Query().Get("state"))
	if filter.State != "" && !slices.Contains(queue.States(), filter.State) {
		return filter, refuse(http.StatusBadRequest, "There is no state %q. The states are %v.", filter.State, queue.States())
	}
	filter.Cursor, err = cursor(r)
	return filter, err
}

func (c *console) jobs(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	query := r.URL.Query()
	if id := jobID(query.Get("id")); id != "" {
		http.Redirect(w, r, "/jobs/"+url.PathEscape(id), http.StatusSeeOther)
		return nil
	}
	filter, err := filterOf(r)
	if err != nil {
		return err
	}
	filter.Newest, filter.Process, filter.From = true, query.Get("process"), strings.ToLower(strings.TrimSpace(query.Get("from")))
	jobs, next, err := e.Queue.Jobs(r.Context(), filter)
	if err != nil {
		return err
	}
	list := jobList{filter, jobs, e.Settings.Names(), pagesAt("/jobs", r, next)}
	if filter.Process != "" && !slices.Contains(list.Processes, filter.Process) {
		list.Processes = append(list.Processes, filter.Process)
	}
	c.render(w, r, view{Page: "jobs", Title: "Jobs", Data: list})
	return nil
}

// jobID takes an id, or the pasted subject of a notice.
func jobID(typed string) string {
	if ref, tagged := notice.Find(typed, nil); tagged {
		return ref.Job
	}
	return strings.TrimPrefix(fold.String(typed), "#")
}

// rows returns a page of a batch's rows. Their cursor is the row's number.
func rows(ctx context.Context, q *queue.Queue, filter queue.Filter) (found []*queue.Job, next int64, err error) {
	if filter.State != "" {
		filter.Limit = 500
	}
	for range rowsSearched / filter.Limit {
		var some []*queue.Job
		if some, filter.Cursor, err = q.Jobs(ctx, filter); err != nil {
			return nil, 0, err
		}
		if found = append(found, some...); len(found) > pageSize {
			return found[:pageSize], int64(found[pageSize-1].Row), nil
		}
		if filter.Cursor == 0 || len(found) == pageSize {
			break
		}
	}
	return found, filter.Cursor, nil
}
