package mailpage

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/people"
)

const (
	// patience is how long the page waits for the robot. Some mail rightly gets no answer.
	patience = 2 * time.Second
	// lull is the silence after which the robot is taken to have said all.
	lull = 200 * time.Millisecond
)

// write sends the form as a new mail.
func (p *page) write(w http.ResponseWriter, r *http.Request) {
	form, err := readForm(r)
	typed := p.sampleCalled(form.Get("sample"))
	typed.ID = form.Get("id")
	typed.From = strings.TrimSpace(form.Get("from"))
	typed.To = form.Values["to"]
	typed.Subject = strings.Join(strings.Fields(form.Get("subject")), " ")
	typed.Text = form.Get("text")

	d := typed.Draft
	d.Files = slices.DeleteFunc(slices.Clone(d.Files), func(file sandbox.File) bool { return !slices.Contains(form.Values["attach"], file.Name) })
	d.Files = append(d.Files, form.files...)
	if err == nil && !people.IsAddress(d.From) {
		err = errors.New("write the sender's bare address under From")
	}
	p.send(w, r, d, err, view{Sample: typed})
}

// answer sends the form as a reply to m, from its recipient.
func (p *page) answer(w http.ResponseWriter, r *http.Request, m sandbox.Mail) {
	form, err := readForm(r)
	d := m.Reply(strings.TrimSpace(form.Get("word") + "\n" + form.Get("text")))
	d.ID = form.Get("id")
	d.Files = form.files
	if m.Event == "" {
		err = errors.New("only the robot's mails can be answered here")
	}
	p.send(w, r, d, err, view{Open: conversationOf(m, p.Post.All()), Answered: m.Number, Typed: form.Get("text")})
}

// send leads to d's conversation once the robot has answered. If the form was wrong, it shows that again as typed.
// Each form has the id of its mail, so a double click sends one.
func (p *page) send(w http.ResponseWriter, r *http.Request, d sandbox.Draft, err error, typed view) {
	var sent sandbox.Mail
	if err == nil {
		sent, err = p.Post.Send(d)
	}
	if err != nil {
		typed.Problem = fmt.Sprintf("Nothing was sent: %v.", err)
		p.show(w, r, http.StatusBadRequest, typed)
		return
	}
	p.awaitAnswers(r.Context(), sent.Number)
	http.Redirect(w, r, fmt.Sprintf("/mail/%d#mail-%[1]d", sent.Number), http.StatusSeeOther)
}

// awaitAnswers spares the reader a reload.
func (p *page) awaitAnswers(ctx context.Context, number int) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		changed := p.Servers.Changed()
		var silence <-chan time.Time
		if slices.ContainsFunc(p.Post.All()[number+1:], isOutcome) {
			silence = time.After(lull)
		}
		select {
		case <-changed:
		case <-silence:
			return
		case <-ctx.Done():
			return
		}
	}
}
