package records

import (
	"context"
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

// WritePage writes record.html alone: one page that prints well and loads nothing. Its style is in a <style> element.
func (r *Reader) WritePage(ctx context.Context, w io.Writer, record *Record) error {
	if record.Incomplete != nil {
		return record.Incomplete
	}
	doc, err := r.document(ctx, record)
	if err != nil {
		return err
	}
	return r.writePage(w, doc)
}

// pageView is a document with what only the page needs.
type pageView struct {
	*document
	Language, Label string
	Timeline        []queue.Line
}

func (r *Reader) writePage(w io.Writer, doc *document) error {
	view := pageView{document: doc, Language: r.s.Language, Label: doc.Process, Timeline: slices.Clone(doc.History)}
	if process := r.s.Process(doc.Process); process != nil {
		view.Language = process.Language
		view.Label = process.Title().In(view.Language)
	}
	for i, line := range view.Timeline {
		if view.Language == catalog.Japanese && line.WhatJA != "" {
			view.Timeline[i].What = line.WhatJA
		}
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
