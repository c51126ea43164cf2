package unzip

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"

	"github.com/mailrun/mailrun/internal/text/charset"
)

// fileNames returns each entry's name without its folders. Namesakes keep their own folder in front, as in
// "osaka_bill.pdf", since it is all that tells them apart.
func fileNames(entries []*zip.File) []string {
	paths := make([][]string, len(entries))
	uses := map[string]int{}
	for i, name := range decodeNames(entries) {
		paths[i] = splitPath(name)
		uses[strings.ToLower(paths[i][len(paths[i])-1])]++
	}
	names := make([]string, len(entries))
	for i, parts := range paths {
		names[i] = parts[len(parts)-1]
		if uses[strings.ToLower(names[i])] > 1 && len(parts) > 1 {
			names[i] = parts[len(parts)-2] + "_" + names[i]
		}
	}
	return names
}

// splitPath returns at least one part. It needs decoded text: in Shift_JIS, the second byte of 表 is a backslash.
func splitPath(name string) []string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." })
	if len(parts) == 0 {
		return []string{""}
	}
	return parts
}

// isClutter knows the files that macOS, Windows and Office leave in a folder unasked.
func isClutter(name string) bool {
	folderEnds := "/"
	if utf8.ValidString(name) { // Otherwise a backslash may be the second byte of a character.
		folderEnds += `\`
	}
	last := strings.ToLower(name[strings.LastIndexAny(name, folderEnds)+1:])
	switch last {
	case ".ds_store", "thumbs.db", "desktop.ini":
		return true
	}
	return strings.HasPrefix(name, "__MACOSX/") || strings.HasPrefix(last, "._") || strings.HasPrefix(last, "~$")
}

// decodeNames returns the names as text. Windows writes them in the computer's own code page, with no label.
func decodeNames(entries []*zip.File) []string {
	names := make([]string, len(entries))
	var unlabelled []string
	for i, entry := range entries {
		names[i] = unicodeName(entry)
		if !utf8.ValidString(names[i]) {
			unlabelled = append(unlabelled, names[i])
		}
	}
	page := codePage(unlabelled)
	for i, name := range names {
		if !utf8.ValidString(name) {
			names[i], _ = charset.Decode(page, []byte(name))
		}
	}
	return names
}

// codePage tells Japanese Windows from Western. The ü of "Müller" and the letter after it also make one character
// of Shift_JIS, but that character then stands alone among small letters.
func codePage(names []string) encoding.Encoding {
	text, clean := charset.Decode(japanese.ShiftJIS, []byte(strings.Join(names, "/")))
	if !clean {
		return charmap.CodePage850
	}
	letters := []rune("/" + text + "/")
	small := func(r rune) bool { return 'a' <= r && r <= 'z' }
	for i := 1; i < len(letters)-1; i++ {
		before := letters[i-1]
		after := letters[i+1]
		if letters[i] >= utf8.RuneSelf && (after >= utf8.RuneSelf || !small(before) && !small(after)) {
			return japanese.ShiftJIS
		}
	}
	return charmap.CodePage850
}

// unicodeName prefers the name in the Unicode Path field, which 7-Zip and WinZip add (APPNOTE 4.6.9).
func unicodeName(entry *zip.File) string {
	const unicodePath = 0x7075
	for extra := entry.Extra; len(extra) >= 4; {
		id := binary.LittleEndian.Uint16(extra)
		end := min(4+int(binary.LittleEndian.Uint16(extra[2:])), len(extra))
		field := extra[4:end]
		if id == unicodePath && len(field) > 5 && binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(entry.Name)) {
			return string(field[5:])
		}
		extra = extra[end:]
	}
	return entry.Name
}
