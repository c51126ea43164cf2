package console

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/console/access"
	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// say returns a message in both languages, given its English.
var say = catalog.Console

// largestForm has room for the ids of the most jobs that can be changed at once.
const largestForm = 256 << 10

// A visit is one request for a page. If serving it returns an error, nothing has been written.
type visit struct {
	*console
	ctx      context.Context
	w        http.ResponseWriter
	r        *http.Request
	language string

	// known is set if the caller has shown who they are. session is nil for one who sends a token each time.
	known   bool
	caller  access.Caller
	session *access.Session
	office  *office.Office
}

func (c *console) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{console: c, ctx: r.Context(), w: w, r: r, language: languageOf(r)}
	v.caller, v.session, v.known = c.gate.Admit(c.rules.Current(v.ctx), r)
	return v
}

// public serves a page to anyone.
func (c *console) public(serve func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := c.newVisit(w, r)
		if err := serve(v); err != nil {
			v.apologise(err)
		}
	}
}

// admitted serves a page to those who have a token or a session. Others get the sign-in page.
func (c *console) admitted(serve func(*visit) error) http.HandlerFunc {
	return c.public(func(v *visit) error {
		if !v.known {
			return turnAway(v)
		}
		return serve(v)
	})
}

// withOffice serves the route from the caller's office, within its time.
func (r route) withOffice(v *visit) (err error) {
	if v.r.Method == http.MethodPost { // A second click ends the first request, whose change must still be finished.
		v.ctx = context.WithoutCancel(v.ctx)
	}
	ctx, cancel := context.WithTimeout(v.ctx, r.limit)
	defer cancel()
	v.ctx = ctx
	if v.office, err = v.source.For(ctx, v.caller); err != nil {
		return err
	}
	return r.serve(v)
}

func (v *visit) readForm() error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, largestForm)
	err := v.r.ParseForm()
	if err != nil {
		return office.Refuse(http.StatusBadRequest, say("Nothing was done: the form is too large, or cannot be read."))
	}
	return nil
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

func (v *visit) apologise(err error) {
	refusal := office.Explain(err)
	if refusal.Status != http.StatusServiceUnavailable {
		v.render(view{Status: refusal.Status, Page: "refusal", Title: refusal.Problems[0], Data: refusal.Problems})
		return
	}
	down := view{Status: refusal.Status, Page: "down", Title: refusal.Problems[0], Data: refusal.Problems}
	if v.r.Method == http.MethodGet {
		down.Refresh = 10
	}
	v.render(down)
}

// An outcome is where a change leads, and what is said there. It is zero if the change has answered by itself.
type outcome struct {
	next string
	news catalog.Text
	// isTrouble marks news that something was not done.
	isTrouble bool
}

// doubleClick is how long the same form from the same browser counts as the same click.
const doubleClick = 10 * time.Second

// The keys of a session's memo.
type (
	newsKey       struct{}
	lastChangeKey struct{}
)

// lastChange is a browser's latest change. Its lock keeps a second click waiting until the first is done.
type lastChange struct {
	sync.Mutex
	form    string
	at      time.Time
	outcome outcome
}

// change makes a page of something that changes the office. A double click does it once, and is told that it was done.
func change(do func(*visit) (outcome, error)) func(*visit) error {
	return func(v *visit) error {
		if err := v.readForm(); err != nil {
			return err
		}
		done, err := v.once(do)
		if err != nil || done.next == "" {
			return err
		}
		if v.session != nil {
			v.session.Memo.Store(newsKey{}, done)
		}
		return v.redirect(done.next)
	}
}

func (v *visit) once(do func(*visit) (outcome, error)) (outcome, error) {
	if v.session == nil {
		return do(v)
	}
	stored, _ := v.session.Memo.LoadOrStore(lastChangeKey{}, &lastChange{})
	last := stored.(*lastChange)
	last.Lock()
	defer last.Unlock()
	form := v.r.URL.Path + "?" + v.r.PostForm.Encode()
	if form == last.form && time.Since(last.at) < doubleClick {
		return last.outcome, nil
	}
	done, err := do(v)
	if err == nil && done.next != "" {
		last.form = form
		last.at = time.Now()
		last.outcome = done
	}
	return done, err
}

// takeNews returns what the last change had to say, once. A page that refreshes itself leaves it for the next.
func (v *visit) takeNews() outcome {
	if v.session == nil || v.r.Header.Get("Mailrun-Refresh") != "" {
		return outcome{}
	}
	stored, _ := v.session.Memo.LoadAndDelete(newsKey{})
	news, _ := stored.(outcome)
	return news
}
