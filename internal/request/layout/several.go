package layout

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// delimiters may stand between one value and the next label.
const delimiters = " \t\u3000\u00a0,;/|、，；／｜。・•■●◆"

// longestSplit is the most bytes in a line that is searched for several labels.
const longestSplit = 2000

var conjunction = lazy.Regexp(`(?:,? (?:and|with|plus|[-–—&+]|\(?\d{1,2}[.)])|\.)$`)

// severalOnALine reads "month: 2026-04, yen: 5000" and "【対象月】4月【金額】5000".
func (r *reader) severalOnALine(at int) int {
	line := r.words(at)
	if len(line) > longestSplit {
		return 0
	}
	var pieces []string
	for {
		cut := r.secondLabel(line, at)
		if cut < 0 {
			break
		}
		pieces = append(pieces, conjunction().ReplaceAllString(strings.TrimRight(line[:cut], delimiters), ""))
		line = line[cut:]
	}
	if len(pieces) == 0 {
		return 0
	}
	for _, piece := range pieces {
		r.takePiece(piece, at)
	}
	l, typed, _ := r.labelled(line)
	if typed == "" {
		return 1
	}
	return r.takeWithRest(l, r.withoutOtherLabel(l.Field, typed), at, "several on a line")
}

// takePiece reads the part of a line that stands before a further label.
func (r *reader) takePiece(piece string, at int) {
	l, typed, found := r.labelled(piece)
	if !found {
		r.doubtMentions(piece, at)
		return
	}
	typed = r.withoutOtherLabel(l.Field, typed)
	_, more, _ := strings.Cut(typed, " ")
	switch {
	case typed == "":
	case l.IsFreeText() && !takesProse(l.Field) && looksLikeValue(firstWord(typed)) && unicode.IsLower(firstRune(more)):
		r.doubtLine(l.Field, at) // The words after a code may belong to the next label, as in "month: 4 total yen: 5".
	default:
		r.take(l, typed, at, "several on a line")
	}
}

// secondLabel returns the offset at which a field's label follows the line's first label and value, or -1.
func (r *reader) secondLabel(line string, at int) int {
	name, typed := value.SplitLine(line)
	if name == "" || !strings.ContainsAny(typed, ":：=＝【［[") {
		return -1
	}
	first, named := r.label(name)
	start := strings.LastIndex(line, typed)
	for cut := start; cut < len(line); cut++ {
		if !utf8.RuneStart(line[cut]) || !mayBeginLabel(line, cut) || !r.hasLabelAt(line[cut:]) {
			continue
		}
		second, rest, found := r.labelled(line[cut:])
		if !found {
			continue
		}
		before := strings.TrimRight(line[start:cut], delimiters)
		between := line[start+len(before) : cut]
		switch {
		case before == "" && rest == "":
		case !named && (between == " " && !looksLikeValue(before) || isSentence(before)):
		case named && takesProse(first.Field) && before != "" && (between == " " || !r.fits(second.Field, firstWord(rest))):
			r.doubtLine(second.Field, at) // A sentence may quote a label.
		default:
			return cut
		}
	}
	return -1
}

// hasLabelAt is a quick test for the text's beginning with a name, or with a bracket and a name.
func (r *reader) hasLabelAt(text string) bool {
	text = strings.TrimLeft(text, "【［[*")
	for _, s := range r.spellings {
		if _, found := s.cut(text); found {
			return true
		}
	}
	return false
}

func mayBeginLabel(line string, at int) bool {
	next := firstRune(line[at:])
	return !strings.ContainsRune(delimiters, next) && (next == '【' || strings.ContainsRune(delimiters, lastRune(line[:at])) && !isInLink(line[:at]))
}

func isInLink(before string) bool {
	return strings.HasSuffix(before, "/") && strings.Contains(before[strings.LastIndexByte(before, ' ')+1:], "://")
}

func firstWord(text string) string {
	if end := strings.IndexAny(text, " \t\u3000、。;"); end >= 0 {
		text = text[:end]
	}
	return strings.TrimRight(text, ",.")
}
