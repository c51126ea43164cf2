package sheet

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// A search looks through a mail's files for the header.
type search struct {
	Spec
	ctx        context.Context
	names      value.Names
	stems      []string         // the letters that a heading must hold to be worth a closer look
	matched    map[string]match // the headings met so far
	takenApart int

	// Why the file just searched may have no header.
	nearest *header // the row that named the most columns
	fault   error

	// What all the files have cost so far, against the limits.
	unzipped     uint64
	values, text int
}

func newSearch(ctx context.Context, spec Spec) *search {
	own := []value.Field{{Name: statusName}, {Name: resultName}}
	s := &search{Spec: spec, ctx: ctx, names: value.Index(slices.Concat(spec.Columns, own)), matched: map[string]match{}}
	for name := range value.Index(spec.Columns) {
		s.stems = append(s.stems, strings.TrimSuffix(onlyLetters(name), "y")) // as in "quantities"
	}
	return s
}

// find returns the first complete header, or nil.
func (s *search) find(all records) (*header, error) {
	const lookAhead = 10 // rows in which a title or a form's label can still turn out not to be the header
	var found *header
	var above []record // the latest rows, the nearest first
	rows := 0
	cells := 0
	s.takenApart = 0
	for r, err := range all {
		if err := cmp.Or(s.ctx.Err(), err); err != nil {
			if found != nil {
				break // reading the rows meets the error again
			}
			return nil, err
		}
		if found != nil && r.number > found.row+lookAhead || rows > maxTitleRows || cells > maxTitleCells {
			break
		}
		if len(r.cells) == 0 {
			continue
		}
		rows++
		cells += len(r.cells)
		r = r.clone()
		if found != nil && s.continues(found, r) {
			found = s.asHeader(s.stack(found.headings, r), append(found.lines, r)...)
			continue
		}
		if found != nil && found.named != 1 {
			break
		}
		h := s.withRowsAbove(r, above)
		above = append([]record{r}, above[:min(len(above), maxHeaderRows-2)]...)
		switch {
		case h.complete() && (found == nil || h.named > 1 || h.namesExactly() && !found.namesExactly()):
			found = h
		case found == nil && h.named > 0 && (s.nearest == nil || h.named > s.nearest.named):
			s.nearest = h
		}
	}
	return found, nil
}

// missing says why the file just searched has no header.
func (s *search) missing() catalog.Text {
	if s.fault != nil {
		return cause(s.fault)
	}
	if s.nearest == nil {
		return catalog.SheetNoHeader.With(s.wanted())
	}
	lines := []catalog.Text{catalog.SheetMissingColumns.With(s.nearest.row, labels(s.nearest.lacking()))}
	return catalog.Join(append(lines, s.nearest.doubled...))
}

// wanted lists the required columns, or all if none is required.
func (s *search) wanted() catalog.Text {
	if !slices.ContainsFunc(s.Columns, value.Field.IsNeeded) {
		return labels(s.Columns)
	}
	return labels(slices.DeleteFunc(slices.Clone(s.Columns), func(f value.Field) bool { return !f.IsNeeded() }))
}
