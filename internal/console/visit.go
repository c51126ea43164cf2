package console

import (
	"context"
	"net/http"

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
