package records

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

//go:embed record.html
var pageSource string

// pageView is a document with what only the page needs.
type pageView struct {
	*document
	Language, Label string
	Timeline        []queue.Line
}

// writePage writes record.html: one page that prints well and loads nothing. Its style is in a <style> element.
func (r *Reader) writePage(w io.Writer, doc *document) error {
	view := pageView{document: doc, Language: r.s.Language, Label: doc.Process, Timeline: slices.Clone(doc.History)}
	if process := r.s.Process(doc.Process); process != nil {
		view.Language = process.Language
		view.Label = process.Title().In(view.Language)
	}
	for i, line := range view.Timeline {
		view.Timeline[i].What = catalog.Change(line.What, line.WhatJA).In(view.Language)
	}
	for _, sent := range doc.Notices {
		view.Timeline = append(view.Timeline, queue.Line{At: sent.At, By: "send", What: catalog.RecordSent.With(sent.Event, sent.To).In(view.Language)})
	}
	slices.SortStableFunc(view.Timeline, func(a, b queue.Line) int { return a.At.Compare(b.At) })
	words := catalog.RecordWords()
	page, err := template.New(pageName).Funcs(template.FuncMap{
		"say": func(name any) string {
			if text, known := words[fmt.Sprint(name)]; known {
				return text.In(view.Language)
			}
			return fmt.Sprint(name)
		},
		"state": func(state queue.State) string { return catalog.State(string(state)).In(view.Language) },
		"clock": func(t time.Time) string {
			if t.IsZero() {
				return ""
			}
			return t.In(r.s.Zone).Format("2006-01-02 15:04:05 -07:00")
		},
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, view)
}
