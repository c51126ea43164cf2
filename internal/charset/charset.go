// Package charset turns bytes into text by their label. Nothing is guessed.
package charset

import (
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// aliases are labels that mail programs write and the WHATWG index lacks.
var aliases = map[string]string{
	"cp932": "shift_jis", "x-ms-cp932": "shift_jis", "windows-932": "shift_jis",
	"cp50220": "iso-2022-jp", "cp50221": "iso-2022-jp", "iso-2022-jp-1": "iso-2022-jp",
	"iso-2022-jp-2": "iso-2022-jp", "iso-2022-jp-3": "iso-2022-jp", "iso-2022-jp-ms": "iso-2022-jp",
	"eucjp": "euc-jp", "cp51932": "euc-jp", "eucjp-ms": "euc-jp",
	"cp936": "gbk", "cp949": "euc-kr", "cp950": "big5", "cp65001": "utf-8", "latin-1": "latin1",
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

// Decode returns data as text, and whether it decoded cleanly: with no replacement or control characters.
func Decode(enc encoding.Encoding, data []byte) (text string, clean bool) {
	decoded, err := enc.NewDecoder().Bytes(data)
	text = string(decoded)
	return text, err == nil && !strings.ContainsFunc(text, unclean)
}

func unclean(r rune) bool {
	return r == unicode.ReplacementChar || unicode.IsControl(r) && !strings.ContainsRune("\t\n\v\f\r", r)
}
