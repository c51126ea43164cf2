package convert

import "math"

// A place is where a cell's record puts it.
type place struct{ row, column, style int }

func (r *record) place() place {
	return place{row: r.uint16() + 1, column: r.uint16() + 1, style: r.uint16()}
}

func (x *xls) put(at place, c cell) {
	if at.style < len(x.cellStyles) {
		c.style = x.cellStyles[at.style]
	}
	x.add(at.row, at.column, c)
}

func (x *xls) readWorksheet(offset int) {
	var formula place // the last one, whose text or shared formula follows it
	var result cell
	for r := range x.substream(offset) {
		switch r.id {
		case recordFormula:
			formula = r.place()
			result = readResult(r)
			r.skip(6)
			result.sum = x.readSum(r, formula)
			x.put(formula, result)
		case recordString:
			x.put(formula, x.text(run{text: x.string(r, r.uint16())}))
		case recordSharedFormula:
			r.skip(8)
			result.sum = x.readSum(r, formula)
			x.put(formula, result)
		case recordRow:
			x.readRow(r)
		case recordColInfo:
			x.readColumns(r)
		case recordMergeCells:
			x.readMerges(r)
		case recordCodePage, recordFilePass: // a bare worksheet has no globals
			x.readGlobal(r)
		default:
			x.readValue(r)
		}
	}
}

func (x *xls) readValue(r *record) {
	switch r.id {
	case recordNumber:
		x.put(r.place(), number(math.Float64frombits(r.uint64())))
	case recordRK:
		x.put(r.place(), number(r.rk()))
	case recordMulRk:
		at := place{row: r.uint16() + 1, column: r.uint16() + 1}
		for ; r.left() >= 6; at.column++ {
			at.style = r.uint16()
			x.put(at, number(r.rk()))
		}
	case recordLabel, recordRichLabel:
		x.put(r.place(), x.text(run{text: x.string(r, r.uint16())}))
	case recordLabelSST:
		at := r.place()
		index := r.uint32()
		if index < 0 || index >= len(x.shared) {
			x.fail(errMalformed)
			return
		}
		x.put(at, x.shared[index])
	case recordBoolErr:
		at := r.place()
		code := r.uint8()
		if r.uint8() == 0 {
			x.put(at, boolean(code != 0))
		} else {
			x.put(at, codedError(code))
		}
	}
}

// codedError knows the codes of MS-XLS 2.5.10.
func codedError(code int) cell {
	names := map[int]string{0x00: "#NULL!", 0x07: "#DIV/0!", 0x17: "#REF!", 0x1d: "#NAME?", 0x24: "#NUM!", 0x2a: "#N/A"}
	return namedError(names[code])
}

// readResult reads a formula's saved result (MS-XLS 2.5.133). Text is blank here, and follows in its own record.
func readResult(r *record) (c cell) {
	bits := r.uint64()
	kind := uint8(bits)
	code := int(uint8(bits >> 16))
	switch {
	case bits>>48 != 0xffff:
		c = number(math.Float64frombits(bits))
	case kind == 1:
		c = boolean(code != 0)
	case kind == 2:
		c = codedError(code)
	}
	c.calculated = true
	return c
}

// readSum returns the formula if it is SUM or SUBTOTAL(9) of one range above the cell, in its own column.
// Its tokens are in postfix order (MS-XLS 2.5.198).
func (x *xls) readSum(r *record, at place) string {
	if !x.unicode {
		return ""
	}
	tokens := record{data: r.take(r.uint16())}
	call := []string{"\x19\x10", "\x01\x04\x00"} // the short form of SUM, and function 4 with one argument
	token := tokens.uint8()
	if token == 0x1e && tokens.uint16()%100 == 9 {
		call = []string{"\x02\x58\x01"} // function 344 with two
		token = tokens.uint8()
	}
	top := tokens.uint16()
	bottom := tokens.uint16()
	left := tokens.uint16()
	right := tokens.uint16()
	const columnBits, relativeColumn, relativeRow = 0x3fff, 0x4000, 0x8000
	switch token & 0x9f {
	case 0x05: // a range
		if left&columnBits != at.column-1 || right&columnBits != at.column-1 {
			return ""
		}
	case 0x0d: // a range counted from the cell, in a shared formula
		if left&^relativeRow != relativeColumn || right&^relativeRow != relativeColumn {
			return ""
		}
		if left&relativeRow != 0 {
			top = at.row - 1 + int(int16(top))
		}
		if right&relativeRow != 0 {
			bottom = at.row - 1 + int(int16(bottom))
		}
	default:
		return ""
	}
	for _, form := range call {
		if rest := string(tokens.data); len(rest) == 4 && (rest[:2] == form || rest[1:] == form) {
			return sumAbove(at.column, top+1, bottom+1, at.row)
		}
	}
	return ""
}

func (x *xls) readRow(r *record) {
	row := r.uint16() + 1
	r.skip(10)
	if r.uint8()&0x20 != 0 {
		x.hideRows(row, row)
	}
}

func (x *xls) readColumns(r *record) {
	left := r.uint16() + 1
	right := r.uint16() + 1
	width := r.uint16()
	r.skip(2)
	if r.uint8()&1 != 0 || width == 0 {
		x.hideColumns(left, right)
	}
}

func (x *xls) readMerges(r *record) {
	for count := r.uint16(); count > 0 && !r.short; count-- {
		x.merge(area{top: r.uint16() + 1, bottom: r.uint16() + 1, left: r.uint16() + 1, right: r.uint16() + 1})
	}
}
