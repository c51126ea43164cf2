package demo

import (
	"cmp"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/console"
	"github.com/mailrun/mailrun/internal/notice"
)

// mailPage is the people's mail program, as a page of the demo's console.
type mailPage struct {
	*office
	template *template.Template
	frame    console.Frame
}

type mailView struct {
	Robot, Problem string
	Locked         bool
	// Conversations has the latest first. Open is the one being read; without one, Sample is being written.
	Conversations []conversation
	Open          conversation
	Sample        sample
	Samples       []sample
	People        []person
}

// conversation is a mail and all that followed from it.
type conversation []message

func (c conversation) First() message { return c[0] }
func (c conversation) Last() message  { return c[len(c)-1] }

// News is the latest mail that says more than "received" or "started", or else the last.
func (c conversation) News() message {
	for _, m := range slices.Backward(c) {
		if isOutcome(m) {
			return m
		}
	}
	return c.Last()
}

// Job is the id of the job that the conversation is about, if there is one.
func (c conversation) Job() (id string) {
	for _, m := range c {
		id = cmp.Or(id, m.Job)
	}
	return id
}

// Unfolded reports whether a mail is shown whole at first: one of a person's, or of the latest answers.
func (c conversation) Unfolded(m message) bool {
	answered := slices.ContainsFunc(c, func(later message) bool { return later.Number > m.Number && later.Event == "" })
	return m.Event == "" || !answered && isOutcome(m)
}

func newMailPage(o *office) (p *mailPage, err error) {
	p = &mailPage{office: o}
	p.template, err = template.New("mail.html").Funcs(template.FuncMap{
		"name": name, "untagged": notice.Untagged, "path": url.PathEscape, "isSheet": isSheet,
		"clock":     func(t time.Time) string { return t.In(o.Settings.Zone).Format(time.TimeOnly) },
		"firstLine": func(text string) string { line, _, _ := strings.Cut(text, "\n"); return line },
	}).ParseFS(files, "files/mail.html")
	return p, err
}

func (p *mailPage) handler(frame console.Frame) http.Handler {
	p.frame = frame
	mux := http.NewServeMux()
	mux.HandleFunc("GET /mail", func(w http.ResponseWriter, r *http.Request) { p.show(w, r, http.StatusOK, "") })
	mux.HandleFunc("GET /mail/{number}", p.withMail(func(w http.ResponseWriter, r *http.Request, _ message) { p.show(w, r, http.StatusOK, "") }))
	mux.HandleFunc("GET /mail/{number}/files/{name}", p.withMail(download))
	mux.HandleFunc("POST /mail", p.write)
	mux.HandleFunc("POST /mail/{number}", p.withMail(p.answer))
	mux.HandleFunc("POST /mail/ledger", p.turnLock)
	mux.HandleFunc("GET /mail/style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "files/mail.css") })
	return mux
}

func (p *mailPage) named(r *http.Request) (message, bool) {
	number, err := strconv.Atoi(r.PathValue("number"))
	if all := p.post.all(); err == nil && number >= 0 && number < len(all) {
		return all[number], true
	}
	return message{}, false
}

func (p *mailPage) withMail(serve func(http.ResponseWriter, *http.Request, message)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if m, found := p.named(r); found {
			serve(w, r, m)
		} else {
			p.show(w, r, http.StatusNotFound, "There is no such mail. The demo forgets all when it ends.")
		}
	}
}

func (p *mailPage) show(w http.ResponseWriter, r *http.Request, status int, problem string) {
	v := mailView{
		Robot: p.servers.Username, Problem: problem, Locked: p.ledger.locked(), Conversations: conversations(p.post.all()),
		Sample: sampleCalled(r.URL.Query().Get("sample")), Samples: samples(), People: people(),
	}
	m, reading := p.named(r)
	for _, c := range v.Conversations {
		if reading && c.First().Number == m.Root {
			v.Open = c
		}
	}
	var body strings.Builder
	if err := p.template.Execute(&body, v); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	p.frame(w, r, status, "Mail the robot", template.HTML(body.String()))
}

func conversations(mails []message) (all []conversation) {
	byRoot := map[int]conversation{}
	for _, m := range mails {
		byRoot[m.Root] = append(byRoot[m.Root], m)
	}
	for _, m := range slices.Backward(mails) {
		if m.Number == m.Root {
			all = append(all, byRoot[m.Root])
		}
	}
	return all
}

func download(w http.ResponseWriter, r *http.Request, m message) {
	if i := slices.IndexFunc(m.Files, func(file attachment) bool { return file.Name == r.PathValue("name") }); i >= 0 {
		console.Download(w, m.Files[i].Name, m.Files[i].Data)
	} else {
		http.NotFound(w, r)
	}
}

func (p *mailPage) turnLock(w http.ResponseWriter, r *http.Request) {
	if err := p.ledger.lock(r.PostFormValue("locked") == "true"); err != nil {
		p.show(w, r, http.StatusInternalServerError, err.Error())
		return
	}
	http.Redirect(w, r, "/mail", http.StatusSeeOther)
}
