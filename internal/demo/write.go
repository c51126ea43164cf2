package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
)

const (
	uploadMB = 10
	// patience is how long the page waits for the robot. Some mail rightly gets no answer.
	patience = 2 * time.Second
	// lull is the silence after which the robot is taken to have said all.
	lull = 200 * time.Millisecond
)

// write sends the form as a new mail.
func (p *mailPage) write(w http.ResponseWriter, r *http.Request) {
	d, err := readForm(w, r)
	d.From, d.Subject = r.PostFormValue("from"), strings.Join(strings.Fields(r.PostFormValue("subject")), " ")
	for _, file := range sampleCalled(r.PostFormValue("sample")).Files {
		if slices.Contains(r.PostForm["attach"], file.Name) {
			d.Files = append(d.Files, file)
		}
	}
	if err == nil && !slices.ContainsFunc(people(), func(who person) bool { return who.Address == d.From }) {
		err = fmt.Errorf("%q is not one of the demo's people", d.From)
	}
	p.dispatch(w, r, d, err)
}

// answer sends the form as a reply to m, from its recipient.
func (p *mailPage) answer(w http.ResponseWriter, r *http.Request, m message) {
	typed, err := readForm(w, r)
	d := m.reply(strings.TrimSpace(r.PostFormValue("word") + "\n" + typed.Text))
	if d.Files = typed.Files; m.Event == "" {
		err = errors.New("only the robot's mails can be answered here")
	}
	p.dispatch(w, r, d, err)
}

func readForm(w http.ResponseWriter, r *http.Request) (d draft, err error) {
	r.Body = http.MaxBytesReader(w, r.Body, uploadMB<<20)
	if err := r.ParseMultipartForm(uploadMB << 20); err != nil {
		return d, fmt.Errorf("this page takes a form of up to %d MB (%w)", uploadMB, err)
	}
	d.Text = r.PostFormValue("text")
	for _, upload := range r.MultipartForm.File["file"] {
		data, err := readUpload(upload)
		if err != nil {
			return d, err
		}
		d.Files = append(d.Files, attachment{upload.Filename, data})
	}
	return d, nil
}

func readUpload(upload *multipart.FileHeader) ([]byte, error) {
	file, err := upload.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// dispatch sends d unless the form was wrong, and leads to its conversation once the robot has answered.
func (p *mailPage) dispatch(w http.ResponseWriter, r *http.Request, d draft, err error) {
	var id string
	if err == nil {
		id, err = p.post.send(d)
	}
	if err != nil {
		p.show(w, r, http.StatusBadRequest, fmt.Sprintf("Nothing was sent: %v.", err))
		return
	}
	number := slices.IndexFunc(p.post.all(), func(m message) bool { return m.ID == id })
	p.awaitAnswers(r.Context(), number)
	http.Redirect(w, r, fmt.Sprintf("/mail/%d#mail-%[1]d", number), http.StatusSeeOther)
}

// awaitAnswers spares the reader a reload, since a page without a script cannot fetch the answers later.
func (p *mailPage) awaitAnswers(ctx context.Context, number int) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		changed, silence := p.servers.Changed(), (<-chan time.Time)(nil)
		if slices.ContainsFunc(p.post.all()[number+1:], isOutcome) {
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

func isOutcome(m message) bool {
	return m.Event != "" && m.Event != notice.Received && m.Event != notice.Started
}
