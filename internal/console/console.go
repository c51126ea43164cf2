// Package console serves the operator's web pages, /metrics and /healthz.
//
// It keeps nothing but sign-ins: each page is read from Redis when it is asked for, at a cost that does not depend
// on how many jobs are kept. While Redis is down the console stays up, and says so. No page has a script.
package console

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	// pageTime is how long a page waits for Redis, and probeTime how long a scrape or a health check does.
	pageTime  = 10 * time.Second
	probeTime = 3 * time.Second
	// downloadTime lets the largest output cross a slow link.
	downloadTime = 30 * time.Minute

	policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// Options say what to serve, and to whom.
type Options struct {
	Settings *settings.Settings
	Token    string
	// Mail, which only the demo sets, makes the handler of /mail and all below it. It is behind the sign-in.
	Mail func(Frame) http.Handler
}

// Frame answers with a page that has the console's header and style around body.
type Frame func(w http.ResponseWriter, r *http.Request, status int, title string, body template.HTML)

type console struct {
	Options
	pages    *template.Template
	sessions sessions
	queue    atomic.Pointer[queue.Queue]
}

// Serve answers on listener until ctx ends, and closes it. It logs to the context's zerolog logger.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	defer listener.Close()
	c := &console{Options: options}
	defer c.disconnect()
	if err := c.prepare(ctx); err != nil {
		return err
	}
	server := &http.Server{
		Handler:           c.handler(),
		BaseContext:       func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
		ErrorLog:          log.New(zerolog.Ctx(ctx), "console: ", 0),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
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
func (c *console) prepare(ctx context.Context) (err error) {
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err := c.connect(brief); settings.Wrong(err) {
		return err
	} else if err != nil && ctx.Err() == nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("the console cannot reach Redis, and will try again for each page")
	}
	c.pages, err = parsePages(c.Settings.Zone)
	return err
}

func (c *console) handler() http.Handler {
	private := http.NewServeMux()
	for pattern, serve := range map[string]page{
		"GET /{$}":                        c.overview,
		"GET /jobs":                       c.jobs,
		"GET /jobs/{id}":                  c.job,
		"POST /jobs/{id}/{action}":        c.steerJob,
		"GET /ignored":                    c.ignored,
		"GET /outbox":                     c.outbox,
		"POST /outbox/{id}/{action}":      c.steerNotice,
		"POST /processes/{name}/{action}": c.steerQueue,
	} {
		private.Handle(pattern, c.withEngine(pageTime, serve))
	}
	private.Handle("GET /jobs/{id}/files/{file}", c.withEngine(downloadTime, c.download))
	private.Handle("GET /jobs/{id}/sheet", c.withEngine(downloadTime, c.downloadSheet))
	private.HandleFunc("GET /metrics", c.metrics)
	private.HandleFunc("POST /signout", c.signOut)
	if c.Mail != nil {
		mail := c.Mail(c.frame)
		private.Handle("/mail", mail)
		private.Handle("/mail/", mail)
	}

	public := http.NewServeMux()
	public.HandleFunc("GET /healthz", c.healthz)
	public.HandleFunc("POST /signin", c.signIn)
	public.Handle("GET /signin", http.RedirectHandler("/", http.StatusSeeOther))
	public.HandleFunc("GET /style.css", asset)
	public.HandleFunc("GET /icon.svg", asset)
	public.Handle("/", c.guard(private))
	return harden(http.NewCrossOriginProtection().Handler(public))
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

// A page answers a request from what is in Redis. If it returns an error, it has written nothing.
type page func(w http.ResponseWriter, r *http.Request, e engine.Engine) error

func (c *console) withEngine(limit time.Duration, serve page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), limit)
		defer cancel()
		q, err := c.connect(ctx)
		if err == nil {
			err = serve(w, r.WithContext(ctx), engine.Engine{Settings: c.Settings, Queue: q})
		}
		if err != nil {
			c.apologise(w, r, err)
		}
	})
}

// connect opens the queue the first time that Redis answers. From then on the client reconnects by itself.
func (c *console) connect(ctx context.Context) (*queue.Queue, error) {
	if q := c.queue.Load(); q != nil {
		return q, nil
	}
	q, err := service.Connect(ctx, c.Settings)
	if err == nil && !c.queue.CompareAndSwap(nil, q) {
		_ = q.Close() // another request was first
	}
	return c.queue.Load(), err
}

func (c *console) disconnect() {
	if q := c.queue.Load(); q != nil {
		_ = q.Close()
	}
}

// refusal is a request that is wrong, as opposed to trouble with Redis.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func (c *console) apologise(w http.ResponseWriter, r *http.Request, err error) {
	if refused, ok := errors.AsType[refusal](err); ok {
		c.render(w, r, view{Status: refused.status, Page: "refusal", Title: http.StatusText(refused.status), Data: refused.text})
		return
	}
	down := view{Status: http.StatusServiceUnavailable, Page: "down", Title: "Redis is not available", Data: err.Error()}
	if r.Method == http.MethodGet {
		down.Refresh = 10
	}
	c.render(w, r, down)
}
