package convert

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/mailrun/mailrun/internal/text/charset"
)

// The flags in front of a string's characters (MS-XLS 2.5.293).
const (
	twoBytes    = 0x01
	hasPhonetic = 0x04
	hasRuns     = 0x08
)

// string reads a string of length characters, or of length bytes before Excel 97.
func (x *xls) string(r *record, length int) string {
	if length == 0 {
		return ""
	}
	if x.unicode {
		return string(utf16.Decode(r.characters(length, r.uint8())))
	}
	var data []byte
	for len(data) < length && !r.short {
		data = append(data, r.take(length-len(data))...)
	}
	text, _ := charset.Decode(x.codePage, data)
	if strings.Contains(text, "\ufffd") {
		x.fail(ErrCharset)
	}
	return text
}

// characters reads UTF-16 units. Where they run on into a Continue record, that begins with flags of its own.
func (r *record) characters(length, flags int) []uint16 {
	units := make([]uint16, 0, min(length, r.left()))
	for len(units) < length && !r.short {
		switch {
		case r.left() == 0:
			flags = r.uint8()
		case flags&twoBytes == 0:
			for _, b := range r.take(length - len(units)) {
				units = append(units, uint16(b))
			}
		default:
			for data := r.take(2 * (length - len(units))); len(data) >= 2; data = data[2:] {
				units = append(units, binary.LittleEndian.Uint16(data))
			}
		}
	}
	return units
}

// readSharedStrings stops at the last byte, since some programs write too high a count. It leaves out the reading that
// Japanese Excel saves with typed kanji.
func (x *xls) readSharedStrings(r *record) {
	r.skip(4)
	count := r.uint32()
	for len(x.shared) < count && r.more() && !x.failed() {
		length := r.uint16()
		flags := r.uint8()
		runs := 0
		phonetic := 0
		if flags&hasRuns != 0 {
			runs = r.uint16()
		}
		if flags&hasPhonetic != 0 {
			phonetic = r.uint32()
		}
		units := r.characters(length, flags)
		x.shared = append(x.shared, x.text(x.readRuns(r, units, runs)...))
		r.skip(phonetic)
	}
}

// readRuns splits units where their font changes (MS-XLS 2.5.132).
func (x *xls) readRuns(r *record, units []uint16, count int) []run {
	var runs []run
	from := 0
	current := asTheCell
	for i := 0; i < count && !r.short; i++ {
		at := min(max(r.uint16(), from), len(units))
		runs = append(runs, run{string(utf16.Decode(units[from:at])), current})
		from = at
		current = strikeOf(x.isStruck(r.uint16()))
	}
	return append(runs, run{string(utf16.Decode(units[from:])), current})
}
