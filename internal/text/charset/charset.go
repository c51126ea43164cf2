// Package charset turns bytes into text by their label. Nothing is guessed.
package charset

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// aliases are labels that mail programs write and the WHATWG index lacks.
var aliases = map[string]string{
	"cp932": "shift_jis", "x-ms-cp932": "shift_jis", "windows-932": "shift_jis",
	"cp50220": "iso-2022-jp", "cp50221": "iso-2022-jp", "iso-2022-jp-1": "iso-2022-jp",
	"iso-2022-jp-2": "iso-2022-jp", "iso-2022-jp-3": "iso-2022-jp", "iso-2022-jp-ms": "iso-2022-jp",
	"eucjp": "euc-jp", "cp51932": "euc-jp", "eucjp-ms": "euc-jp",
	"cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "cp65001": "utf-8", "latin-1": "latin1",
	"shiftjis": "shift_jis", "sjis-win": "shift_jis", "x-windows-31j": "shift_jis", "cp943c": "shift_jis",
	"iso2022jp": "iso-2022-jp", "iso2022-jp": "iso-2022-jp", "iso_2022_jp": "iso-2022-jp", "jis": "iso-2022-jp",
	"cp50222": "iso-2022-jp", "x-windows-iso2022jp": "iso-2022-jp", "euc_jp": "euc-jp", "eucjp-win": "euc-jp",
	"ms936": "gbk", "euc-cn": "gbk", "ms949": "euc-kr", "uhc": "euc-kr", "ms950": "big5", "cp874": "windows-874",
	"utf_8": "utf-8", "utf-8n": "utf-8", "utf-8-sig": "utf-8", "latin9": "iso-8859-15", "latin-9": "iso-8859-15",
}

// Lookup finds the encoding that label names.
func Lookup(label string) (encoding.Encoding, bool) {
	label = strings.ToLower(strings.TrimSpace(label))
	if name, ok := aliases[label]; ok {
		label = name
	}
	enc, err := htmlindex.Get(label)
	return enc, err == nil
}

// CodePage returns the encoding that Windows knows by a number, or else fallback.
func CodePage(number int, fallback encoding.Encoding) encoding.Encoding {
	switch number {
	case 437:
		return charmap.CodePage437
	case 850:
		return charmap.CodePage850
	case 10000, 32768:
		return charmap.Macintosh
	case 367, 28591, 32769: // ASCII and Latin-1, which Windows-1252 extends
		return charmap.Windows1252
	case 28592:
		return charmap.ISO8859_2
	case 28605:
		return charmap.ISO8859_15
	}
	if found, known := Lookup("cp" + strconv.Itoa(number)); known {
		return found
	}
	return fallback
}

// Decode returns data as text, and whether it decoded cleanly. A byte-order mark is a label too: it outranks
// enc, and is not part of the text.
func Decode(enc encoding.Encoding, data []byte) (text string, clean bool) {
	decoded, _, err := transform.Bytes(utf.BOMOverride(enc.NewDecoder()), data)
	text = string(decoded)
	return text, err == nil && Clean(text)
}

// Clean reports whether text is free of replacement characters, and of control characters other than white space.
func Clean(text string) bool {
	for _, r := range text {
		isSpace := '\t' <= r && r <= '\r'
		if r == unicode.ReplacementChar || unicode.IsControl(r) && !isSpace {
			return false
		}
	}
	return true
}

// IsASCII reports whether text is all ASCII.
func IsASCII(text string) bool {
	var all byte
	for i := range len(text) {
		all |= text[i]
	}
	return all < utf8.RuneSelf
}
