package sheet

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// merges are a worksheet's merged cells from the header down, met row by row.
type merges struct {
	right   int    // the last column that any reaches
	ahead   []area // by top row
	current []merge
}

// A merge is the latest merged area to reach a declared column.
type merge struct {
	area
	first cell // the value that it shows
}

var mergeTag = lazy.Regexp(`^(?:[\w.-]+:)?mergeCell\s[^>]*?\bref\s*=\s*["']([^"']*)`)

// read looks for the tags without parsing the XML: they follow the rows, and are needed before them.
func (m *merges) read(part *zip.File, h *header) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	for tags := bufio.NewReader(r); err == nil || errors.Is(err, bufio.ErrBufferFull); {
		var text []byte
		if text, err = tags.ReadSlice('<'); bytes.Contains(text, []byte("mergeCell")) {
			m.add(text, h)
		}
		if len(m.ahead) > maxMerges {
			return tooLarge(maxMerges, "merged cells", "個の結合セル")
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	slices.SortFunc(m.ahead, func(a, b area) int { return a.top - b.top })
	m.current = make([]merge, len(h.columns))
	return nil
}

func (m *merges) add(text []byte, h *header) {
	match := mergeTag().FindSubmatch(text)
	if match == nil {
		return
	}
	if a, ok := parseArea(string(match[1])); ok && a.bottom >= h.row {
		m.ahead, m.right = append(m.ahead, a), max(m.right, a.right)
	}
}

// apply gives the covered ones among a row's cells what a person takes them to mean. A name or date merged down
// a column holds for each row. An amount may be each row's or their sum, and a cell merged sideways belongs
// to another column, so those are in doubt.
func (m *merges) apply(row int, h *header, cells []cell) {
	m.advance(row, h)
	for i := range m.current {
		current, c := &m.current[i], h.columns[i]
		switch {
		case row > current.bottom:
		case row == current.top && c.at == current.left:
			current.first = cells[i]
		case current.top <= h.row && row > h.row: // the lower part of a tall header
			cells[i] = cell{}
		case c.at != current.left, numeric(c.Field) && !current.first.empty():
			cells[i] = cell{kind: merged, covered: true}
		default:
			cells[i] = current.first
			cells[i].covered = true
		}
	}
}

func (m *merges) advance(row int, h *header) {
	for ; len(m.ahead) > 0 && m.ahead[0].top <= row; m.ahead = m.ahead[1:] {
		for i, c := range h.columns {
			if m.ahead[0].hasColumn(c.at) {
				m.current[i] = merge{area: m.ahead[0]}
			}
		}
	}
}
