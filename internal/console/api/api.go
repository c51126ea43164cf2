// Package api serves JSON under /api/v1, for programs.
//
// One table lists the operations. The routes and the OpenAPI description are both made from it, and the
// description's schemas from the Go types, so they cannot drift apart. What a caller may do is for package office.
package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// Root is the path under which the API is served.
const Root = "/api/v1"

// callTime is how long a call may take that moves no file.
const callTime = 2 * time.Minute

// Options tie the API to the console that serves it.
type Options struct {
	// Open returns the office of whoever sent a request, or a refusal.
	Open func(*http.Request) (*office.Office, error)
	// Language returns the language in which to word problems.
	Language func(*http.Request) string
}

// An operation is one thing that a program can ask for.
type operation struct {
	id, method, path, summary string
	parameters                []parameter
	// body and answer name schemas. An answer may also be aFile or nothing.
	body, answer string
	// movesFiles gives it the time of a download.
	movesFiles bool
	serve      func(*call) error
}

// The answers that are not JSON.
const (
	aFile   = "file"
	nothing = ""
)

// A parameter is a part of an address's query, or else a header.
type parameter struct {
	name, description string
	isHeader          bool
}

// A call is one request to an operation. If serving it returns an error, nothing has been written.
type call struct {
	ctx      context.Context
	w        http.ResponseWriter
	r        *http.Request
	office   *office.Office
	language string
}

// Handler answers everything under /api/.
func Handler(options Options) http.Handler {
	mux := http.NewServeMux()
	for _, op := range operations() {
		mux.Handle(op.method+" "+Root+op.path, options.handle(op))
	}
	mux.HandleFunc("GET "+Root+"/openapi.json", serveDescription)
	mux.Handle("/", options.handle(operation{serve: func(*call) error {
		return office.Refuse(http.StatusNotFound, catalog.Console("There is no such operation. %s lists them.", Root+"/openapi.json"))
	}}))
	return mux
}

func (o Options) handle(op operation) http.HandlerFunc {
	limit := callTime
	if op.movesFiles {
		limit = office.DownloadTime
	}
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		c := &call{ctx: ctx, w: w, r: r, language: o.Language(r)}
		var err error
		c.office, err = o.Open(r)
		if err == nil {
			c.allow(limit)
			err = op.checkQuery(r)
		}
		if err == nil {
			err = op.serve(c)
		}
		if err != nil {
			c.refuse(office.Explain(err))
		}
	}
}

// allow gives a known caller more time than the server gives a stranger.
func (c *call) allow(limit time.Duration) {
	connection := http.NewResponseController(c.w)
	_ = connection.SetReadDeadline(time.Now().Add(limit))
	_ = connection.SetWriteDeadline(time.Now().Add(limit + time.Minute))
}

// checkQuery refuses a filter that is misspelt, unreadable or given twice, which would otherwise choose other jobs than were meant.
func (op operation) checkQuery(r *http.Request) error {
	given, err := url.ParseQuery(r.URL.RawQuery)
	var problems []catalog.Text
	if err != nil {
		problems = append(problems, catalog.Console("%s cannot be read: %s", "query", clip.Characters(err.Error(), 2*nameLength)))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case !slices.ContainsFunc(op.parameters, func(p parameter) bool { return p.name == name && !p.isHeader }):
			problems = append(problems, catalog.Console("This operation has no parameter %q.", clip.Characters(name, nameLength)))
		case len(given[name]) > 1:
			problems = append(problems, givenTwice(name))
		}
	}
	if len(problems) > 0 && op.id != "" { // Without an id, it is the answer to an unknown address.
		return office.Refuse(http.StatusBadRequest, problems...)
	}
	return nil
}

func (c *call) answer(status int, body any) error {
	c.w.Header().Set("Content-Type", "application/json")
	c.w.WriteHeader(status)
	encoder := json.NewEncoder(c.w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // the caller may have left
	return nil
}

// done answers a call that has nothing to say.
func (c *call) done(err error) error {
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (c *call) refuse(refusal *office.Refusal) {
	body := failure{Job: refusal.Job}
	for _, problem := range refusal.Problems {
		body.Problems = append(body.Problems, problem.In(c.language))
	}
	if refusal.Status == http.StatusUnauthorized {
		c.w.Header().Set("WWW-Authenticate", `Bearer realm="mailrun"`)
	}
	_ = c.answer(refusal.Status, body)
}
