package render

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"text/template"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/templates"
)

const (
	layoutFile = "layout.html"
	commonFile = "common.txt"
)

func events() []string {
	return []string{
		notice.Received, notice.Started, notice.Completed, notice.Rejected, notice.Failed, notice.Cancelled,
		notice.Approval, notice.Status, notice.Help, notice.Alert, notice.Message,
	}
}

type lazyTemplate func() (*template.Template, error)

// An edition is the templates of one language: the built-in ones, under those of a folder if it has one.
type edition struct {
	folder, language string
	marker           marker
	layout           lazyTemplate
	byEvent          map[string]lazyTemplate
	scratch          sync.Pool // of *bytes.Buffer
}

func newEdition(folder, language string, m marker) *edition {
	e := &edition{folder: folder, language: language, marker: m, byEvent: map[string]lazyTemplate{}}
	e.scratch.New = func() any { return new(bytes.Buffer) }
	e.layout = sync.OnceValues(func() (*template.Template, error) { return e.parseParts(layoutFile, nil) })
	common := sync.OnceValues(func() (*template.Template, error) {
		return e.parseParts(language+"/"+commonFile, m.helpers(language))
	})
	for _, event := range events() {
		e.byEvent[event] = sync.OnceValues(func() (*template.Template, error) {
			return e.parseWording(language+"/"+event+".txt", common)
		})
	}
	return e
}

func (e *edition) wording(event string) (*template.Template, error) {
	if parse, known := e.byEvent[event]; known {
		return parse()
	}
	return nil, fmt.Errorf("this mailrun does not know the event %q", event)
}

// parseParts reads a file of definitions. An override need only have those that it changes.
func (e *edition) parseParts(name string, helpers template.FuncMap) (*template.Template, error) {
	parts, err := template.New(name).Funcs(helpers).Parse(builtIn(name))
	if err != nil {
		return nil, err
	}
	text, found, err := e.override(name)
	if !found {
		return parts, err
	}
	return parts.Parse(text)
}

func (e *edition) parseWording(name string, common lazyTemplate) (*template.Template, error) {
	parts, err := common()
	if err == nil {
		parts, err = parts.Clone()
	}
	if err != nil {
		return nil, err
	}
	text, found, err := e.override(name)
	if err != nil {
		return nil, err
	}
	if !found {
		text = builtIn(name)
	}
	return parts.New(name).Parse(text)
}

func builtIn(name string) string {
	text, _ := templates.Notices.ReadFile("notices/" + name) // a test renders them all
	return string(text)
}

func (e *edition) override(name string) (text string, found bool, err error) {
	if e.folder == "" {
		return "", false, nil
	}
	data, err := os.ReadFile(filepath.Join(e.folder, name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", false, nil
	case err != nil:
		return "", false, err
	case !utf8.Valid(data):
		return "", false, fmt.Errorf("template: %s: save it as UTF-8", name)
	}
	return strings.TrimPrefix(string(data), "\ufeff"), true, nil // Notepad's byte-order mark
}
