package console

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

//go:embed pages
var files embed.FS

// view is a page to show: its template, and what the layout around it needs.
type view struct {
	Status      int // default: 200
	Page, Title string
	Data        any
	// Refresh is in seconds. With 0 the page stays as it is.
	Refresh int
}

type layout struct {
	view
	Body             template.HTML
	Section          string
	Robot, Name      string
	Zone             string
	SignedIn, IsDemo bool
}

func parsePages(zone *time.Location) (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"clock":  func(t time.Time) string { return t.In(zone).Format(time.DateTime) },
		"states": queue.States, "since": since, "size": size, "count": count, "brief": brief, "path": url.PathEscape,
		"result": func(j *engine.Job) string { text, _ := j.Progress.Output(); return text },
	}).ParseFS(files, "pages/*.html")
}

func (c *console) render(w http.ResponseWriter, r *http.Request, v view) {
	var body strings.Builder
	if err := c.pages.ExecuteTemplate(&body, v.Page+".html", v.Data); err != nil {
		broken(w, r, err)
		return
	}
	c.layOut(w, r, v, template.HTML(body.String()))
}

func (c *console) frame(w http.ResponseWriter, r *http.Request, status int, title string, body template.HTML) {
	c.layOut(w, r, view{Status: status, Title: title}, body)
}

func (c *console) layOut(w http.ResponseWriter, r *http.Request, v view, body template.HTML) {
	l := layout{view: v, Body: body, IsDemo: c.Mail != nil}
	l.Section, _, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if who, ok := r.Context().Value(sessionKey{}).(session); ok {
		l.SignedIn, l.Name, l.Robot = true, who.name, c.Settings.Robot.Address
		l.Zone = time.Now().In(c.Settings.Zone).Format("MST (-07:00)")
	}
	var whole bytes.Buffer
	if err := c.pages.ExecuteTemplate(&whole, "layout.html", l); err != nil {
		broken(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(v.Status, http.StatusOK))
	_, _ = whole.WriteTo(w) // the browser may have left
}

func broken(w http.ResponseWriter, r *http.Request, err error) {
	zerolog.Ctx(r.Context()).Error().Err(err).Msg("the console could not draw a page")
	http.Error(w, "This page could not be drawn. The console's log says why.", http.StatusInternalServerError)
}

func asset(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, "pages"+r.URL.Path)
}

// since says roughly how long before now t was.
func since(now, t time.Time) string {
	switch d := max(now.Sub(t), 0); {
	case d < time.Minute:
		return fmt.Sprintf("%d s", int(d.Seconds()))
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", int(d.Hours()))
	default:
		return fmt.Sprintf("%d days", int(d.Hours()/24))
	}
}

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d bytes", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.0f KB", float64(bytes)/(1<<10))
	default:
		return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
	}
}

func count(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

// brief fits a text in a table's cell, on one line. Marks that reverse the direction of text are left out.
func brief(text string) string {
	const limit = 140
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > limit {
		line = append(line[:limit-1], '…')
	}
	return string(line)
}
