package convert

import (
	"encoding/binary"
	"iter"
	"math"
)

// The records that are read (MS-XLS 2.3).
const (
	recordFormula       = 0x0006
	recordEOF           = 0x000a
	recordDate1904      = 0x0022
	recordFilePass      = 0x002f
	recordFont          = 0x0031
	recordContinue      = 0x003c
	recordCodePage      = 0x0042
	recordColInfo       = 0x007d
	recordBoundSheet    = 0x0085
	recordMulRk         = 0x00bd
	recordRichLabel     = 0x00d6
	recordXF            = 0x00e0
	recordMergeCells    = 0x00e5
	recordSST           = 0x00fc
	recordLabelSST      = 0x00fd
	recordNumber        = 0x0203
	recordLabel         = 0x0204
	recordBoolErr       = 0x0205
	recordString        = 0x0207
	recordRow           = 0x0208
	recordRK            = 0x027e
	recordFormat        = 0x041e
	recordSharedFormula = 0x04bc
	recordBOF           = 0x0809
)

// A record is read from the front. Reading past its end gives zeros, and sets short.
type record struct {
	id        int
	data      []byte
	continued [][]byte // the Continue records that follow it
	short     bool
}

// recordAt returns the record at offset, and the offset of the next.
func (x *xls) recordAt(offset int) (r record, next int) {
	r.id, r.data = x.piece(offset)
	next = offset + 4 + len(r.data)
	for next+4 <= len(x.stream) && binary.LittleEndian.Uint16(x.stream[next:]) == recordContinue && x.err == nil {
		_, data := x.piece(next)
		r.continued = append(r.continued, data)
		next += 4 + len(data)
	}
	x.walked += next - offset
	if x.walked > 2*len(x.stream) {
		x.fail(errMalformed)
	}
	return r, next
}

func (x *xls) piece(offset int) (id int, data []byte) {
	if offset < 0 || offset+4 > len(x.stream) {
		x.fail(errMalformed)
		return 0, nil
	}
	end := offset + 4 + int(binary.LittleEndian.Uint16(x.stream[offset+2:]))
	if end > len(x.stream) {
		x.fail(errMalformed)
		return 0, nil
	}
	return int(binary.LittleEndian.Uint16(x.stream[offset:])), x.stream[offset+4 : end]
}

// substream yields the records between the BOF at offset and its EOF, but not those of a chart inside.
// A record that turns out shorter than its reader expects fails the book.
func (x *xls) substream(offset int) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		var r record
		r, offset = x.recordAt(offset)
		if r.id != recordBOF {
			x.fail(errMalformed)
		}
		for depth := 1; depth > 0 && !x.failed(); {
			r, offset = x.recordAt(offset)
			switch {
			case r.id == recordBOF:
				depth++
			case r.id == recordEOF:
				depth--
			case depth == 1 && !yield(&r):
				return
			}
			if r.short {
				x.fail(errMalformed)
			}
		}
	}
}

// left counts the bytes before the next Continue record.
func (r *record) left() int { return len(r.data) }

// more moves on to the next Continue record if this one is used up, and reports whether there is anything to read.
func (r *record) more() bool {
	for len(r.data) == 0 && len(r.continued) > 0 {
		r.data = r.continued[0]
		r.continued = r.continued[1:]
	}
	return len(r.data) > 0
}

// take returns up to n bytes, stopping where a Continue record begins.
func (r *record) take(n int) []byte {
	if n > 0 && !r.more() {
		r.short = true
	}
	taken := r.data[:min(n, len(r.data))]
	r.data = r.data[len(taken):]
	return taken
}

func (r *record) skip(n int) {
	for n > 0 && !r.short {
		n -= len(r.take(n))
	}
}

func (r *record) uint8() int {
	if b := r.take(1); len(b) == 1 {
		return int(b[0])
	}
	return 0
}

func (r *record) uint16() int {
	low := r.uint8()
	return low | r.uint8()<<8
}

func (r *record) uint32() int {
	low := r.uint16()
	return low | r.uint16()<<16
}

func (r *record) uint64() uint64 {
	low := uint64(uint32(r.uint32()))
	return low | uint64(uint32(r.uint32()))<<32
}

// rk reads a number that is packed into four bytes (MS-XLS 2.5.217).
func (r *record) rk() float64 {
	bits := uint32(r.uint32())
	n := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&2 != 0 {
		n = float64(int32(bits) >> 2)
	}
	if bits&1 != 0 {
		n /= 100
	}
	return n
}
