package parse

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// maxLogoBytes divides the pictures shown in a mail's text into logos and icons, and photos or screenshots.
const maxLogoBytes = 50 << 10

// File is an attachment.
type File struct {
	Name   string // safe as a file name, and distinct within the mail
	Size   int64
	SHA256 string // in hex
	// Embedded marks a picture shown in the text. It does not look like a logo, but may be one.
	Embedded bool

	encoded  []byte
	transfer transfer
}

// Open returns the file's exact bytes, decoded from the raw mail as they are read.
func (f File) Open() io.Reader { return f.transfer.open(f.encoded) }

// attachment is a file that may yet turn out to be decoration.
type attachment struct {
	File
	pictureID string // its Content-ID, if it is a picture
	embedded  bool   // it is a picture that was sent as part of the text (RFC 2387)
	unpacked  bool   // it was inside winmail.dat or a saved mail
}

// readFile returns nothing if the file is damaged.
func (r *reader) readFile(p part, name string, at place) []attachment {
	file := File{Name: cmp.Or(name, defaultName(p.mediaType())), encoded: p.body, transfer: parseTransfer(p.transfer)}
	hash := sha256.New()
	size, err := io.CopyBuffer(hash, file.Open(), make([]byte, min(len(p.body)+1, 32<<10)))
	if err != nil || file.transfer == unsupported {
		r.fail(catalog.MailPartDamaged.With(catalog.TheAttachedFile.With(safeName(file.Name))))
		return nil
	}
	file.Size = size
	file.SHA256 = hex.EncodeToString(hash.Sum(nil))
	found := attachment{File: file}
	if isPicture(p.mediaType(), name) {
		found.pictureID = strings.Trim(p.id, "<> ")
		found.embedded = at.parent == "multipart/related" && !p.isAttachment()
	}
	return []attachment{found}
}

func isPicture(mediaType, name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".png", ".jpg", ".jpeg", ".gif":
		return true
	}
	return strings.HasPrefix(mediaType, "image/")
}

// defaultName does not ask package mime, whose answer depends on the machine.
func defaultName(mediaType string) string {
	switch _, subtype, _ := strings.Cut(mediaType, "/"); subtype {
	case "pdf", "csv", "zip", "json", "xml", "html", "png", "jpeg", "gif", "tiff", "heic":
		return "attachment." + subtype
	case "plain":
		return "attachment.txt"
	case "calendar":
		return "attachment.ics"
	case "vnd.openxmlformats-officedocument.spreadsheetml.sheet":
		return "attachment.xlsx"
	}
	return "attachment"
}

// fileName returns the first name that decodes. Mail programs give up to four, for the sake of older ones.
func (r *reader) fileName(p part) string {
	var garbled string
	for _, source := range [][2]string{{p.disposition, "filename"}, {p.contentType, "name"}} {
		field := source[0]
		key := source[1]
		if !strings.Contains(strings.ToLower(field), key) {
			continue
		}
		for _, name := range r.spellings(parseParams(field), key) {
			// Other control characters are no sign of a wrong charset, and SafeNames replaces them.
			if strings.ContainsAny(name, "\ufffd\x1b\x0e") {
				garbled = name
			} else if strings.TrimSpace(name) != "" {
				return name
			}
		}
	}
	if garbled != "" {
		r.fail(catalog.MailUndecodable.With(catalog.TheAttachedFileName.With(safeName(garbled))))
	}
	return garbled
}

// spellings decodes a parameter's RFC 2231 form and its plain form, which may hold encoded words.
func (r *reader) spellings(found params, key string) [2]string {
	var extended string
	if label, data, labelled := found.extended(key); labelled {
		extended, _ = r.decode(label, data)
	} else {
		extended, _ = r.decodeWords(string(data))
	}
	plain, _ := r.decodeWords(found[key])
	return [2]string{extended, plain}
}

// chooseFiles leaves out logos, and pictures that belong to a signature or to quoted history, and names them.
// A screenshot among the pasted pictures stays, however few bytes it has.
func chooseFiles(found []attachment, all, own []line, pastedPictures []pasted) (files []File, logos []string) {
	if len(found) == 0 {
		return nil, nil
	}
	pastedAs := map[string]pasted{}
	for _, p := range pastedPictures {
		pastedAs[p.id] = p
	}
	shown := pictures(all)
	shownInOwn := pictures(own)
	var names []string
	for _, file := range found {
		id := file.pictureID
		small := (file.embedded || shown[id]) && file.Size <= maxLogoBytes
		foreign := shown[id] && !shownInOwn[id]
		if p, isPasted := pastedAs[id]; (small || foreign) && (!isPasted || !p.isScreenshot(file.File)) {
			logos = append(logos, safeName(file.Name))
			continue
		}
		file.Embedded = file.embedded || shown[id]
		files = append(files, file.File)
		names = append(names, file.Name)
	}
	for i, name := range SafeNames(names) {
		files[i].Name = name
	}
	return files, logos
}

func pictures(lines []line) map[string]bool {
	ids := map[string]bool{}
	for _, l := range lines {
		if l.kind == picture || l.kind == foreignPicture {
			ids[l.text] = true
		}
	}
	return ids
}
