package sheet

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
)

const maxLabel = 120 // bytes

// label folds a cell that is short enough to be a label or a mark. It returns "" for any other.
func label(text string) string {
	if len(text) > maxLabel {
		return ""
	}
	if norm.NFKC.IsNormalString(text) {
		return strings.ToLower(text) // far quicker, and true of most cells
	}
	return fold.String(text)
}

// marks are what a cell's words may say about its row.
type marks struct {
	total       labelStrength
	example     bool // "記入例"
	sample      bool // "Sample"
	markedValue bool // "例) A-1"
}

// marksOf remembers its answers, since the cells of a column tend to be alike.
func (r *reading) marksOf(c cell) marks {
	const remembered = 10_000
	if len(c.text) > maxLabel {
		return marks{}
	}
	m, known := r.marks[c.text]
	if known {
		return m
	}
	text := label(c.text)
	holds := func(stem string) bool { return strings.Contains(text, stem) }
	if slices.ContainsFunc(totalStems, holds) {
		m.total = strengthOf(text)
	}
	if slices.ContainsFunc(exampleStems, holds) {
		m.example = exampleMark().MatchString(text) || exampleAdvice().MatchString(text)
		m.sample = sampleMark().MatchString(text)
		m.markedValue = markedValue().MatchString(text)
	}
	if len(r.marks) < remembered {
		r.marks[strings.Clone(c.text)] = m
	}
	return m
}

// labelCells yields the first few cells of a row that hold text, numbered from 0. Labels stand to the left, and
// a wide row then costs no more than a narrow one.
func labelCells(cells []cell) iter.Seq2[int, cell] {
	const most = 12
	return func(yield func(int, cell) bool) {
		n := 0
		for _, c := range cells {
			if c.kind != typed {
				continue
			}
			if n == most || !yield(n, c) {
				return
			}
			n++
		}
	}
}

func isDash(text string) bool {
	return text != "" && len(text) <= len("―――") && strings.Trim(text, "-‐‑‒–—―−－ーｰ─━") == ""
}

// meansNone knows what people write in a cell to show that they did not forget it. Where the field has a default,
// "none" is not plainly that, and a choice or a pattern may give a dash a meaning of its own.
func meansNone(text string, f value.Field) bool {
	takesWords := !f.IsNumeric() && f.Type != value.Date && f.Type != value.Email
	switch {
	case f.Default != "":
		return false
	case !isDash(text) && (takesWords || hasDigit(text) || !value.SaysNone(label(text))):
		return false
	case f.IsFreeText():
		return true
	}
	_, err := f.Parse(text, value.Locale{})
	return err != nil
}

func isDitto(text string) bool {
	switch text {
	case "〃", "″", "”", "“", `"`, "＂", "''", "々", "仝", "↑", "同上", "上に同じ", "上と同じ", "上記と同じ", "上記に同じ", "同", `-"-`, "-〃-", "-„-":
		return true
	}
	isWord := func(word string) bool { return strings.EqualFold(text, word) }
	return len(text) < 16 && slices.ContainsFunc([]string{"ditto", "do.", "same as above", "as above", "dito", "dto.", "idem", "s.o."}, isWord)
}

// repeatDittos puts the value of the item above in place of each ditto mark.
func (r *reading) repeatDittos(e entry) {
	for i, c := range e.declared {
		switch {
		case c.kind != typed || c.struck || !isDitto(c.text) || slices.Contains(r.columns[i].Choices, c.text):
		case r.above == nil || r.above[i].empty():
			e.declared[i].kind = danglingDitto
		default:
			e.declared[i] = r.above[i]
			r.search.text += len(r.above[i].text)
		}
	}
	r.above = append(r.above[:0], e.declared...)
}
