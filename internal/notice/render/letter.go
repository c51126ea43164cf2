// Package render turns a notice into a mail.
//
// An event's template gives the wording once, as prose and blocks. The plain text and the HTML are both made from
// those. An override that fails gives way to the built-in template, so that a typo holds up no notice.
package render

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// A Writer writes the notices of one robot. It is safe for concurrent use.
type Writer struct {
	s               *settings.Settings
	marker          marker
	builtIn, custom map[string]*templateSet // by language; custom is nil without a templates folder
	reported        sync.Map                // the events whose override has failed and been logged
}

// A Letter is a notice as its reader sees it.
type Letter struct{ Subject, Text, HTML string }

// Files says what became of a notice's files. The zero value is a notice without any.
type Files struct {
	Attached []Attachment
	// TooLarge names those that do not fit in the mail, and Lost those that are no longer stored.
	TooLarge, Lost []string
	// Blocked names those that a mail server has refused.
	Blocked []string
	// NoSheet says that a batch's sheet could not be filled in.
	NoSheet bool
}

// An Attachment is a file that goes with a mail.
type Attachment struct {
	Name string
	Data []byte
}

// New reads no template: each is parsed when a notice first needs it.
func New(s *settings.Settings) (*Writer, error) {
	w := &Writer{s: s, marker: marker("\x00" + rand.Text())}
	w.builtIn = newTemplateSets("", w.marker)
	if s.Templates != "" {
		if info, err := os.Stat(s.Templates); err != nil || !info.IsDir() {
			return nil, s.Problem("templates", "there is no folder %s: make it, or leave the key out", s.Templates)
		}
		w.custom = newTemplateSets(s.Templates, w.marker)
	}
	return w, nil
}

// language returns the reader's language.
func (w *Writer) language(c notice.Content) string {
	if cmp.Or(c.Language, w.s.Language) == catalog.Japanese {
		return catalog.Japanese
	}
	return catalog.English
}

// Render returns a notice's subject, text and HTML. It logs a broken override to ctx's logger, once.
func (w *Writer) Render(ctx context.Context, n queue.Notice, c notice.Content, files Files) (Letter, error) {
	subject := w.subject(n, c).String()
	v := w.view(n, c, files)
	if w.custom != nil {
		letter, err := w.custom[v.language].render(subject, v)
		if err == nil {
			return letter, nil
		}
		if _, again := w.reported.LoadOrStore(n.Event, true); !again {
			zerolog.Ctx(ctx).Error().Err(err).Str("templates", w.s.Templates).
				Msg("a template is broken, so the built-in one is used: mailrun check lists what to fix")
		}
	}
	return w.builtIn[v.language].render(subject, v)
}

func (e *templateSet) render(subject string, v *view) (Letter, error) {
	wording, err := e.wording(v.Event, v.Kind)
	if err != nil {
		return Letter{}, err
	}
	scratch, _ := e.scratch.Get().(*bytes.Buffer)
	defer e.scratch.Put(scratch)
	scratch.Reset()
	if err := wording.Execute(scratch, v); err != nil {
		return Letter{}, err
	}
	blocks := e.marker.blocks(drain(scratch))
	if len(blocks) == 0 && v.Event != notice.Message {
		return Letter{}, fmt.Errorf("template: %s: it gives no text", wording.Name())
	}
	plain(scratch, blocks)
	text := drain(scratch)
	page, err := e.html(scratch, blocks, v)
	return Letter{Subject: subject, Text: text, HTML: page}, err
}

func drain(scratch *bytes.Buffer) string {
	defer scratch.Reset()
	return scratch.String()
}
