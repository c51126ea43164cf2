package main

import (
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
)

// loopbackOnly keeps the browser from every host but the practice form's.
var loopbackOnly = []chromedp.ExecAllocatorOption{
	chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
}

//go:embed practice.html
var practicePage string

// practice stands in for a real site, and keeps its visits in memory.
type practice struct {
	*httptest.Server
	page *template.Template

	mu     sync.Mutex
	visits []visit
}

type visit struct{ Visitor, Company, Host, Date string }

func startPractice() *practice {
	p := &practice{page: template.Must(template.New("").Parse(practicePage))}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { p.show(w, http.StatusOK, "", visit{}) })
	routes.HandleFunc("POST /{$}", p.register)
	p.Server = httptest.NewServer(routes)
	return p
}

func (p *practice) register(w http.ResponseWriter, r *http.Request) {
	v := visit{r.FormValue("visitor"), r.FormValue("company"), r.FormValue("host"), r.FormValue("date")}
	if day, err := time.Parse(time.DateOnly, v.Date); err != nil || day.Weekday() == time.Saturday || day.Weekday() == time.Sunday {
		p.show(w, http.StatusUnprocessableEntity, "Reception is open from Monday to Friday. Please choose another date.", v)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.visits = append(p.visits, v)
	p.show(w, http.StatusCreated, fmt.Sprintf("%s is registered. The pass number is V-%04d.", v.Visitor, len(p.visits)), v)
}

func (p *practice) show(w http.ResponseWriter, status int, answer string, v visit) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = p.page.Execute(w, map[string]any{"Answer": answer, "Done": status == http.StatusCreated, "Visit": v}) // fails only if the browser has gone
}
