package render

import (
	"bytes"
	"errors"
	"fmt"
	htmltemplate "html/template"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"text/template"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/templates"
)

const (
	layoutFile = "layout.html"
	commonFile = "common.txt"
)

type lazyTemplate func() (*template.Template, error)

// A templateSet is the templates of one language: the built-in ones, under those of a folder if it has one.
type templateSet struct {
	folder, language string
	marker           marker
	layout           func() (*htmltemplate.Template, error)
	wordings         map[string]lazyTemplate // by the file's name, without ".txt"
	scratch          sync.Pool               // of *bytes.Buffer
	frames           sync.Map                // of string, by page
	recent           recentBlocks
}

// newTemplateSets returns a set for each language.
func newTemplateSets(folder string, m marker) map[string]*templateSet {
	return map[string]*templateSet{
		catalog.English:  newTemplateSet(folder, catalog.English, m),
		catalog.Japanese: newTemplateSet(folder, catalog.Japanese, m),
	}
}

func newTemplateSet(folder, language string, m marker) *templateSet {
	e := &templateSet{folder: folder, language: language, marker: m, wordings: map[string]lazyTemplate{}}
	e.scratch.New = func() any { return new(bytes.Buffer) }
	e.layout = sync.OnceValues(e.parseLayout)
	common := sync.OnceValues(e.parseCommon)
	files, _ := templates.Notices.ReadDir("notices/" + language) // a test renders them all
	for _, file := range files {
		if file.Name() == commonFile {
			continue
		}
		e.wordings[strings.TrimSuffix(file.Name(), ".txt")] = sync.OnceValues(func() (*template.Template, error) {
			return e.parseWording(language+"/"+file.Name(), common)
		})
	}
	return e
}

// wording returns a kind's own template if it has one, and otherwise its event's. A kind gets a file of its own when
// a user's template for the event, written before the kind existed, would tell the reader something untrue.
func (e *templateSet) wording(event, kind string) (*template.Template, error) {
	for _, name := range [...]string{event + "-" + kind, event} {
		if parse, known := e.wordings[name]; known {
			return parse()
		}
	}
	return nil, fmt.Errorf("this mailrun does not know the event %q", event)
}

// parseCommon reads the shared parts. An override need only have those that it changes.
func (e *templateSet) parseCommon() (*template.Template, error) {
	name := e.language + "/" + commonFile
	parts, err := template.New(name).Funcs(e.marker.helpers(e.language)).Parse(builtIn(name))
	if err != nil {
		return nil, err
	}
	text, found, err := e.override(name)
	if !found {
		return parts, err
	}
	return parts.Parse(text)
}

func (e *templateSet) parseWording(name string, common lazyTemplate) (*template.Template, error) {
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

func (e *templateSet) override(name string) (text string, found bool, err error) {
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
