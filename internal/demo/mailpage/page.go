// Package mailpage is everyone's mail program in a sandbox, as a page of its console.
package mailpage

import (
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/console"
	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/notice"
)

//go:embed mail.html mail.css
var files embed.FS

// A Sample is a ready mail, under a tab of that Title.
type Sample struct {
	Name, Title string
	sandbox.Draft
}

// A Ledger is what the demo's last step writes to. Locking it makes that step fail.
type Ledger interface {
	Locked() bool
	Lock(locked bool) error
}

// Options say what the page offers.
type Options struct {
	// Samples has at least one.
	Samples []Sample
	// Ledger is nil but in the demo.
	Ledger Ledger
}

type page struct {
	Options
	*sandbox.Sandbox
	template *template.Template
	frame    console.Frame
}

type view struct {
	Problem string
	Ledger  Ledger
	// Conversations has the latest first. Open is the one being read; without one, Sample is being written.
	Conversations []conversation
	Open          conversation
	Sample        Sample
	Samples       []Sample
	// Typed is what stood in the form of a reply to the mail numbered Answered, which could not be sent.
	Typed    string
	Answered int
	// Mailboxes and People are addresses to choose from.
	Mailboxes []string
	People    []person
}

func (p *page) handler(frame console.Frame) http.Handler {
	p.frame = frame
	p.template = template.Must(template.New("mail.html").Funcs(template.FuncMap{
		"name": LocalPart, "untagged": notice.Untagged, "path": url.PathEscape, "newID": sandbox.NewMessageID,
		"isCSV":     func(name string) bool { return path.Ext(name) == ".csv" },
		"clock":     func(t time.Time) string { return t.In(p.Settings.Zone).Format(time.TimeOnly) },
		"firstLine": func(text string) string { return strings.SplitN(text, "\n", 2)[0] },
	}).ParseFS(files, "mail.html"))

	mux := http.NewServeMux()
	mux.HandleFunc("GET /mail", p.compose)
	mux.HandleFunc("GET /mail/{number}", p.withMail(p.read))
	mux.HandleFunc("GET /mail/{number}/files/{name}", p.withMail(download))
	mux.HandleFunc("POST /mail", p.write)
	mux.HandleFunc("POST /mail/{number}", p.withMail(p.answer))
	mux.HandleFunc("GET /mail/style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "mail.css") })
	if p.Ledger != nil {
		mux.HandleFunc("POST /mail/ledger", p.turnLock)
	}
	return mux
}

// LocalPart is how the pages and the demo call someone.
func LocalPart(address string) string {
	local, _, _ := strings.Cut(address, "@")
	return local
}

func (p *page) withMail(serve func(http.ResponseWriter, *http.Request, sandbox.Mail)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		number, err := strconv.Atoi(r.PathValue("number"))
		all := p.Post.All()
		if err != nil || number < 0 || number >= len(all) {
			p.show(w, r, http.StatusNotFound, view{Sample: p.Samples[0], Problem: "There is no such mail. All mail is forgotten when mailrun ends."})
			return
		}
		serve(w, r, all[number])
	}
}

func (p *page) compose(w http.ResponseWriter, r *http.Request) {
	p.show(w, r, http.StatusOK, view{Sample: p.sampleCalled(r.URL.Query().Get("sample"))})
}

func (p *page) read(w http.ResponseWriter, r *http.Request, m sandbox.Mail) {
	p.show(w, r, http.StatusOK, view{Open: conversationOf(m, p.Post.All())})
}

// sampleCalled returns that sample, or else the first.
func (p *page) sampleCalled(name string) Sample {
	return p.Samples[max(slices.IndexFunc(p.Samples, func(s Sample) bool { return s.Name == name }), 0)]
}

func (p *page) show(w http.ResponseWriter, r *http.Request, status int, v view) {
	v.Ledger = p.Ledger
	v.Samples = p.Samples
	v.Conversations = conversations(p.Post.All())
	v.People = knownPeople(p.Settings)
	for _, m := range p.Settings.Mailboxes {
		v.Mailboxes = append(v.Mailboxes, m.Robot.Address)
	}
	var body strings.Builder
	if err := p.template.Execute(&body, v); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	p.frame(w, r, status, "Mail the robot", template.HTML(body.String()))
}

func download(w http.ResponseWriter, r *http.Request, m sandbox.Mail) {
	for _, file := range m.Files {
		if file.Name == r.PathValue("name") {
			console.Download(w, file.Name, file.Data)
			return
		}
	}
	http.NotFound(w, r)
}

func (p *page) turnLock(w http.ResponseWriter, r *http.Request) {
	if err := p.Ledger.Lock(r.PostFormValue("locked") == "true"); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	http.Redirect(w, r, "/mail", http.StatusSeeOther)
}
