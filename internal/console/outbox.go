package console

import (
	"net/http"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// listed is a page of a list whose cursor is a position in it.
type listed[T any] struct {
	Items []T
	Pager pager
}

// slice reads a list as far as the page that r asks for, and one more to see whether another follows.
func slice[T any](r *http.Request, read func(limit int) ([]T, error)) (listed[T], error) {
	at, err := cursor(r)
	if err != nil {
		return listed[T]{}, err
	}
	at = min(at, 1<<30) // past any list, and within an int
	items, err := read(int(at) + pageSize + 1)
	items = items[min(int(at), len(items)):]
	if len(items) > pageSize {
		return listed[T]{items[:pageSize], pagesAt(r.URL.Path, r, at+pageSize)}, err
	}
	return listed[T]{items, pagesAt(r.URL.Path, r, 0)}, err
}

func (c *console) ignored(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	mails, err := slice(r, func(limit int) ([]queue.Ignored, error) { return e.Queue.Ignored(r.Context(), limit) })
	if err == nil {
		c.render(w, r, view{Page: "ignored", Title: "Ignored mail", Data: mails})
	}
	return err
}

type outboxPage struct {
	*queue.Status
	ShowsDead bool
	Notices   []noticeLine
	Pager     pager
}

type noticeLine struct {
	queue.Notice
	Subject string
}

// outbox lists the dead notices or the unsent ones. Unless told which, it shows the dead if there are any.
func (c *console) outbox(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	status, err := e.Queue.Status(r.Context())
	if err != nil {
		return err
	}
	state := r.URL.Query().Get("state")
	p := outboxPage{Status: status, ShowsDead: state == "dead" || state != "unsent" && status.Dead > 0}
	notices, err := slice(r, func(limit int) ([]queue.Notice, error) { return e.Queue.Notices(r.Context(), p.ShowsDead, limit) })
	if err != nil {
		return err
	}
	for _, n := range notices.Items {
		content, _ := notice.Decode(n) // one that cannot be read is listed without its subject
		p.Notices = append(p.Notices, noticeLine{n, notice.Untagged(content.Subject)})
	}
	p.Pager = notices.Pager
	c.render(w, r, view{Page: "outbox", Title: "Outbox", Data: p})
	return nil
}

func (c *console) steerNotice(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	id, action, change := r.PathValue("id"), r.PathValue("action"), e.Queue.Revive
	if action == "drop" {
		change = e.Queue.Drop
	} else if action != "retry" {
		return refuse(http.StatusNotFound, "A notice can be retried or dropped, and nothing else.")
	}
	changed, err := change(r.Context(), id)
	if err != nil {
		return err
	}
	if changed == 0 {
		return refuse(http.StatusConflict, "Nothing was done: that notice has been sent, retried or dropped since you saw it.")
	}
	zerolog.Ctx(r.Context()).Info().Str("notice", id).Str("by", operator(r)).Msg("outbox " + action)
	http.Redirect(w, r, "/outbox", http.StatusSeeOther)
	return nil
}
