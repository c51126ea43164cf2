// Package console serves the office's web pages, the API, /metrics and /healthz.
//
// It keeps nothing but sign-ins: each page is read from Redis and the records when it is asked for. While Redis is
// down the console stays up, and says so. Package access says who is calling, and package office what they may see
// and do. Every page works without its one script, which only keeps a page up to date.
package console

import (
	"context"
	"fmt"
	"html/template"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/console/access"
	"github.com/mailrun/mailrun/internal/console/api"
	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	// pageTime is how long a page waits for Redis, and probeTime how long a scrape or a health check does.
	pageTime  = 10 * time.Second
	probeTime = 3 * time.Second
	// searchTime is for a page that may have to read, or change, many jobs.
	searchTime = 2 * time.Minute

	policy = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; " +
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// Options say what to serve, and to whom.
type Options struct {
	Settings *settings.Settings
	// Token gives full access. It may be empty if the settings have [[access]].
	Token string
	// Mail, which only the demo sets, makes the handler of /mail and all below it. It needs full access.
	Mail func(Frame) http.Handler
}

// Frame answers with a page that has the console's header and style around body.
type Frame func(w http.ResponseWriter, r *http.Request, status int, title string, body template.HTML)

// Download answers with a file that a browser saves and never shows, whatever it holds.
func Download(w http.ResponseWriter, name string, content []byte) {
	_ = office.Bytes(name, content).Send(context.Background(), w) // bytes in memory can always be read
}

type console struct {
	Options
	source office.Source
	gate   access.Gate
	rules  *access.Rules
	// pages has the templates of each language.
	pages map[string]*template.Template
}

// Serve answers on listener until ctx ends, and closes it. It logs to the context's zerolog logger.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	defer listener.Close()
	c := &console{Options: options, rules: access.NewRules(options.Settings)}
	c.source.Settings = options.Settings
	c.gate.ConsoleToken = options.Token
	defer c.source.Close()
	if err := c.prepare(ctx); err != nil {
		return err
	}
	server := &http.Server{
		Handler:           c.handler(),
		BaseContext:       func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
		ErrorLog:          log.New(zerolog.Ctx(ctx), "console: ", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: searchTime + time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	defer server.Close()
	select {
	case err := <-stopped:
		return fmt.Errorf("console: %w", err)
	case <-ctx.Done():
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(brief) // what is still open after that is cut
		return nil
	}
}

// prepare refuses wrong settings, but not a Redis that is down.
func (c *console) prepare(ctx context.Context) error {
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := c.source.Ping(brief)
	if settings.Wrong(err) {
		return err
	}
	if err != nil && ctx.Err() == nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("the console cannot reach Redis, and will try again for each page")
	}
	c.pages, err = parsePages(c.Settings)
	return err
}

// A route is a page for someone who has been admitted.
type route struct {
	pattern string
	limit   time.Duration
	serve   func(*visit) error
}

func routes() []route {
	return []route{
		{"GET /{$}", pageTime, showOverview},
		{"GET /search", searchTime, showSearch},
		{"GET /jobs", searchTime, showJobs},
		{"GET /jobs.csv", office.DownloadTime, exportJobs},
		{"GET /jobs/{id}", searchTime, showJob},
		{"GET /jobs/{id}/files/{file}", office.DownloadTime, downloadFile},
		{"GET /jobs/{id}/sheet", office.DownloadTime, downloadSheet},
		{"GET /jobs/{id}/evidence", office.DownloadTime, downloadEvidence},
		{"GET /jobs/{id}/{action}", pageTime, askAction},
		{"POST /jobs/{id}/{action}", pageTime, change(once(steerJob))},
		{"GET /many/{action}", searchTime, askMany},
		{"POST /many/{action}", searchTime, change(once(steerMany))},
		{"GET /mails", searchTime, showMails},
		{"GET /mails.csv", office.DownloadTime, exportMails},
		{"GET /ignored", pageTime, showIgnored},
		{"GET /outbox", pageTime, showOutbox},
		{"POST /outbox/{id}/{action}", pageTime, change(once(steerNotice))},
		{"POST /processes/{name}/{action}", pageTime, change(steerQueue)},
		{"GET /report", searchTime, showReport},
	}
}

func (c *console) handler() http.Handler {
	mux := http.NewServeMux()
	for _, r := range routes() {
		mux.Handle(r.pattern, c.admitted(r.withOffice))
	}
	mux.Handle("GET /metrics", c.admitted(metrics))
	mux.Handle("/api/", api.Handler(api.Options{Open: c.openForProgram, Language: languageOf}))
	if c.Mail != nil {
		mail := c.admitted(demoMail(c.Mail(c.frame)))
		mux.Handle("/mail", mail)
		mux.Handle("/mail/", mail)
	}
	// These are where a browser is left if a change was refused.
	mux.Handle("GET /outbox/{id}/{action}", http.RedirectHandler("/outbox", http.StatusSeeOther))
	mux.Handle("GET /processes/{name}/{action}", http.RedirectHandler("/", http.StatusSeeOther))
	mux.Handle("/", c.admitted(noSuchPage))

	mux.HandleFunc("GET /healthz", c.healthz)
	mux.Handle("GET /signin", c.public(showSignIn))
	mux.Handle("POST /signin", c.public(signInWithToken))
	mux.Handle("GET /signin/begin", c.public(beginSignIn))
	mux.Handle("GET "+settings.SignInCallback, c.public(finishSignIn))
	mux.Handle("POST /signout", c.public(signOut))
	mux.Handle("POST /language", c.public(chooseLanguage))
	for _, name := range []string{"/style.css", "/icon.svg", "/live.js"} {
		mux.HandleFunc("GET "+name, asset)
	}
	return harden(http.NewCrossOriginProtection().Handler(mux))
}

func harden(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (c *console) openForProgram(r *http.Request) (*office.Office, error) {
	caller, _, known := c.gate.Admit(c.rules.Current(r.Context()), r)
	if !known {
		return nil, office.Refuse(http.StatusUnauthorized, say("Send a token, in the header Authorization: Bearer TOKEN."))
	}
	return c.source.For(r.Context(), caller)
}

func noSuchPage(*visit) error {
	return office.Refuse(http.StatusNotFound, say("There is no such page."))
}

// demoMail is for those with full access, since that page writes as anyone about any process.
func demoMail(page http.Handler) func(*visit) error {
	return func(v *visit) error {
		if !v.caller.Changes().All {
			return noSuchPage(v)
		}
		page.ServeHTTP(v.w, v.r)
		return nil
	}
}
