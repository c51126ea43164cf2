package console

import (
	"bytes"
	"cmp"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/settings"
)

//go:embed pages
var files embed.FS

// view is a page to show: its template, and what the layout around it needs.
type view struct {
	Status int // default: 200
	Page   string
	Title  catalog.Text
	Data   any
	// Refresh is in seconds. With 0 the page stays as it is.
	Refresh int
	// Address is where a change of language leads. Default: the request's own.
	Address string
}

type layout struct {
	view
	Body                template.HTML
	Language, Section   string
	Robot, Zone         string
	Caller, Search      string
	News                catalog.Text
	NewsIsTrouble       bool
	SignedIn, Reads     bool
	IsDemo, HasDemoMail bool
}

// parsePages returns the templates of each language. In them, t looks up a message and text picks a catalog.Text's side.
func parsePages(s *settings.Settings) (map[string]*template.Template, error) {
	pages := map[string]*template.Template{}
	for _, language := range []string{catalog.English, catalog.Japanese} {
		parsed, err := template.New("").Funcs(template.FuncMap{
			"t":        func(english string, args ...any) string { return say(english, args...).In(language) },
			"text":     func(text catalog.Text) string { return text.In(language) },
			"language": func() string { return language },
			"clock":    func(t time.Time) string { return t.In(s.Zone).Format(time.DateTime) },
			"minute":   func(t time.Time) string { return minute(s, t) },
			"ago":      func(t time.Time) string { return length(s.Now().Sub(t)).In(language) },
			"process":  func(name string) string { return s.TitleOf(name).In(language) },
			"name":     func(address string) string { return nameOf(s, address) },
			"state":    func(state queue.State) string { return catalog.State(string(state)).In(language) },
			"event":    func(event string) string { return eventName(event).In(language) },
			"fate":     func(action string) string { return fateOfMail(action).In(language) },
			"states":   queue.States, "fates": records.Actions, "size": size, "count": count, "brief": brief, "path": url.PathEscape,
			"list": catalog.List, "seconds": seconds, "stepTitle": stepTitle, "valueTitle": valueTitle, "summary": summary,
			"rowCounts": rowCounts, "change": wordsOfChange, "paused": pausedBy,
		}).ParseFS(files, "pages/*.html")
		if err != nil {
			return nil, err
		}
		pages[language] = parsed
	}
	return pages, nil
}

func (v *visit) render(page view) {
	var body strings.Builder
	if err := v.pages[v.language].ExecuteTemplate(&body, page.Page+".html", page.Data); err != nil {
		v.broken(err)
		return
	}
	v.layOut(page, template.HTML(body.String()))
}

func (c *console) frame(w http.ResponseWriter, r *http.Request, status int, title string, body template.HTML) {
	c.newVisit(w, r).layOut(view{Status: status, Title: catalog.Plain(title)}, body)
}

func (v *visit) layOut(page view, body template.HTML) {
	page.Address = cmp.Or(page.Address, v.r.URL.RequestURI())
	l := layout{view: page, Body: body, Language: v.language, SignedIn: v.known, IsDemo: v.Mail != nil}
	l.Section, _, _ = strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	if v.known {
		news := v.takeNews()
		l.News = news.news
		l.NewsIsTrouble = news.isTrouble
		l.Caller = cmp.Or(v.caller.Alias, v.caller.Name)
		l.Reads = !v.caller.Reads().IsEmpty()
		l.HasDemoMail = l.IsDemo && v.caller.Changes().All
		l.Robot = v.Settings.Robot.Address
		l.Zone = time.Now().In(v.Settings.Zone).Format("MST (-07:00)")
	}
	if l.Section == "search" {
		l.Search = v.r.URL.Query().Get("search")
	}
	var whole bytes.Buffer
	if err := v.pages[v.language].ExecuteTemplate(&whole, "layout.html", l); err != nil {
		v.broken(err)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(cmp.Or(page.Status, http.StatusOK))
	_, _ = whole.WriteTo(v.w) // the browser may have left
}

func (v *visit) broken(err error) {
	zerolog.Ctx(v.ctx).Error().Err(err).Msg("the console could not draw a page")
	http.Error(v.w, "This page could not be drawn. The console's log says why.", http.StatusInternalServerError)
}

func asset(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, "pages"+r.URL.Path)
}
