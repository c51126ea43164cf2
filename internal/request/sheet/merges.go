package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// merges are a worksheet's merged cells from the header down, met row by row.
type merges struct {
	all     []area // by top row
	ahead   []area // those that no row has reached yet
	begun   []area // those that the latest row reached
	current []merge
}

// A merge is the latest merged area to reach a declared column.
type merge struct {
	area
	first cell // the value that it shows
}

var mergeTag = lazy.Regexp(`^(?:[\w.-]+:)?mergeCell\s[^>]*?\bref\s*=\s*["']([^"']*)`)

// read looks for the tags without parsing the XML: they follow the rows, and are needed before them.
func (m *merges) read(w *worksheet, h *header) error {
	r, err := w.book.part(w.part).Open()
	if err != nil {
		return err
	}
	defer r.Close()
	blocks := bufio.NewScanner(r)
	blocks.Buffer(make([]byte, 64<<10), 2*xmlscan.MaxToken)
	blocks.Split(wholeTags)
	for blocks.Scan() {
		if err := w.book.ctx.Err(); err != nil {
			return err
		}
		if !bytes.Contains(blocks.Bytes(), []byte("mergeCell")) {
			continue
		}
		for text := range bytes.SplitSeq(blocks.Bytes(), []byte("<")) {
			m.add(text, h)
		}
		if len(m.all) > maxMerges {
			return tooLarge(catalog.SheetLimitMerges, maxMerges)
		}
	}
	if errors.Is(blocks.Err(), bufio.ErrTooLong) {
		return xmlscan.ErrLongToken
	}
	if err := blocks.Err(); err != nil {
		return err
	}
	slices.SortFunc(m.all, func(a, b area) int { return a.top - b.top })
	m.ahead = m.all
	m.current = make([]merge, len(h.columns))
	return nil
}

// wholeTags splits XML into blocks that end where a tag begins.
func wholeTags(data []byte, atEOF bool) (advance int, block []byte, err error) {
	end := bytes.LastIndexByte(data, '<')
	if atEOF {
		end = len(data)
	}
	if end <= 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

func (m *merges) add(text []byte, h *header) {
	match := mergeTag().FindSubmatch(text)
	if match == nil {
		return
	}
	if a, ok := parseArea(string(match[1])); ok && a.bottom >= h.row {
		m.all = append(m.all, a)
	}
}

// apply gives the covered ones among a row's cells what a person takes them to mean. A name or date merged down
// a column holds for each row. An amount may be each row's or their sum, and a cell merged sideways belongs
// to another column, so those are in doubt.
func (m *merges) apply(row int, h *header, cells []cell) {
	m.advance(row, h)
	for i := range m.current {
		current := &m.current[i]
		c := h.columns[i]
		switch {
		case row > current.bottom:
		case row == current.top && c.at == current.left:
			current.first = cells[i]
		case current.top <= h.row && row > h.row: // the lower part of a tall header
			cells[i] = cell{}
		case c.at != current.left, c.IsNumeric() && !current.first.empty():
			cells[i] = cell{kind: merged, covered: true}
		default:
			cells[i] = current.first
			cells[i].covered = true
		}
	}
}

func (m *merges) advance(row int, h *header) {
	m.begun = m.begun[:0]
	for ; len(m.ahead) > 0 && m.ahead[0].top <= row; m.ahead = m.ahead[1:] {
		m.begun = append(m.begun, m.ahead[0])
		for i, c := range h.columns {
			if m.ahead[0].hasColumn(c.at) {
				m.current[i] = merge{area: m.ahead[0]}
			}
		}
	}
}

// bottom returns the last row that a cell of the latest row reaches down to.
func (m *merges) bottom(column, row int) int {
	for _, a := range m.begun {
		if a.left == column && a.top == row {
			return a.bottom
		}
	}
	return row
}
