package sheet

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// A record is a row as the file has it. Its cells are valid until the next record is read.
type record struct {
	number int
	cells  []cell // those with something in them, from the left
	width  int    // the last column in use
	hidden bool
}

func (r record) at(column int) cell {
	if i, found := slices.BinarySearchFunc(r.cells, column, func(c cell, column int) int { return c.column - column }); found {
		return r.cells[i]
	}
	return cell{column: column}
}

type records = iter.Seq2[record, error]

// A header is a row that names columns.
type header struct {
	row, width     int
	columns        []column // every declared field, in the settings' order
	named          int      // how many of them the row names
	status, result int      // 0 if the sheet has no such column yet
	doubled        []catalog.Text
}

type column struct {
	value.Field
	at      int    // 0 if the sheet lacks it
	heading string // as the sheet spells it
}

func (h *header) lacking() (fields []value.Field) {
	for _, c := range h.columns {
		if c.at == 0 && needed(c.Field) {
			fields = append(fields, c.Field)
		}
	}
	return fields
}

func needed(f value.Field) bool { return f.Required && f.Default == "" }

// A search looks through a mail's files for the header.
type search struct {
	Spec
	stopped  func() error
	names    value.Names
	nearest  *header // the row of this file that named the most columns, to say what it lacks
	unzipped uint64  // bytes in the workbooks opened so far
}

func newSearch(ctx context.Context, spec Spec) *search {
	own := []value.Field{{Name: statusName}, {Name: resultName}}
	return &search{Spec: spec, stopped: ctx.Err, names: value.Index(slices.Concat(spec.Columns, own))}
}

// find returns the first row that names the required columns or, if none is required, any column.
func (s *search) find(all records) (*header, error) {
	passed := 0
	for r, err := range all {
		if err := cmp.Or(err, s.stopped()); err != nil {
			return nil, err
		}
		if len(r.cells) == 0 {
			continue
		}
		h := s.asHeader(r)
		if len(h.lacking()) == 0 && (h.named > 0 || len(s.Columns) == 0) {
			return h, nil
		}
		if h.named > 0 && (s.nearest == nil || h.named > s.nearest.named) {
			s.nearest = h
		}
		if passed++; passed > maxTitleRows {
			break
		}
	}
	return nil, nil
}

func (s *search) asHeader(r record) *header {
	h := &header{row: r.number, width: r.width}
	found := map[string]cell{}
	for _, c := range r.cells {
		f, ok := s.names.Find(c.text)
		if first, taken := found[f.Name]; ok && !taken {
			found[f.Name] = c
		} else if ok && len(h.doubled) <= len(s.Columns) {
			h.doubled = append(h.doubled, doubledColumn(f.Title(), first.column, c.column))
		}
	}
	for _, f := range s.Columns {
		c, ok := found[f.Name]
		if h.columns = append(h.columns, column{f, c.column, c.text}); ok {
			h.named++
		}
	}
	h.status, h.result = found[statusName].column, found[resultName].column
	return h
}

// missing says why the file just searched has no header.
func (s *search) missing() catalog.Text {
	if s.nearest == nil {
		return noHeader(s.wanted())
	}
	return catalog.Join(append([]catalog.Text{missingColumns(s.nearest.row, labels(s.nearest.lacking()))}, s.nearest.doubled...))
}

// wanted lists the required columns, or all if none is required.
func (s *search) wanted() catalog.Text {
	if !slices.ContainsFunc(s.Columns, needed) {
		return labels(s.Columns)
	}
	return labels(slices.DeleteFunc(slices.Clone(s.Columns), func(f value.Field) bool { return !needed(f) }))
}

func labels(fields []value.Field) catalog.Text {
	var en, ja []string
	for _, f := range fields {
		en, ja = append(en, f.Title().EN), append(ja, f.Title().JA)
	}
	return catalog.Text{EN: strings.Join(en, ", "), JA: strings.Join(ja, "、")}
}
