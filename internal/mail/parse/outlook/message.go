// Package outlook opens the two containers in which Outlook packs a mail: winmail.dat (MS-OXTNEF) and a saved
// .msg file (MS-OXMSG). Both hold the same numbered properties (MS-OXPROPS).
package outlook

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/text/charset"
)

// ErrUnreadable means that a container is damaged, is past a limit, or holds something that is not a file, such as
// an OLE object. Nothing of it is returned then, since a part could be taken for the whole.
var ErrUnreadable = errors.New("the Outlook container cannot be read in full")

const (
	maxAttachments = 1000
	maxNesting     = 10
)

// Message is a mail, or as much of it as its container holds.
type Message struct {
	From, Subject string
	Text, HTML    string
	// Formatted reports that there is a body in RTF, which is not read.
	Formatted bool
	// Meeting reports that it is an invitation, or an answer to one.
	Meeting  bool
	Files    []File
	Attached []Message
}

// File is an attachment.
type File struct {
	Name, ContentID string
	Data            []byte
	// Hidden marks a file that Outlook shows in the text, and not in its list of attachments.
	Hidden bool
}

// The numbers of the properties that are read.
const (
	messageClass    = 0x001a
	subject         = 0x0037
	senderAddress   = 0x0c1f
	plainBody       = 0x1000
	rtfBody         = 0x1009
	htmlBody        = 0x1013
	displayName     = 0x3001
	attachedData    = 0x3701
	shortName       = 0x3704
	longName        = 0x3707
	contentID       = 0x3712
	htmlCodePage    = 0x3fde
	messageCodePage = 0x3ffd
	senderSMTP      = 0x5d01
	hidden          = 0x7ffe
)

// The types of properties that need more than their bytes (MS-OXCDATA 2.11.1).
const (
	objectType  = 0x000d
	string8Type = 0x001e
	unicodeType = 0x001f
	binaryType  = 0x0102
)

type property struct {
	kind uint16
	data []byte
}

// properties are those of one message or one attachment, by number.
type properties map[uint16]property

func (p properties) number(id uint16) uint32 {
	var padded [4]byte
	copy(padded[:], p[id].data)
	return binary.LittleEndian.Uint32(padded[:])
}

// text returns "" for a property that is absent or does not decode.
func (p properties) text(id uint16, codePage encoding.Encoding) string {
	data := p[id].data
	if p[id].kind == unicodeType {
		codePage = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	text, _ := charset.Decode(codePage, data)
	text = strings.TrimRight(text, "\x00")
	if !charset.Clean(text) {
		return ""
	}
	return text
}

func newMessage(p properties, page encoding.Encoding) Message {
	m := Message{
		From:    cmp.Or(p.text(senderSMTP, page), p.text(senderAddress, page)),
		Subject: p.text(subject, page),
		Text:    p.text(plainBody, page),
		HTML:    p.text(htmlBody, charset.CodePage(int(p.number(htmlCodePage)), page)),
		Meeting: bytes.Contains(bytes.ReplaceAll(p[messageClass].data, []byte{0}, nil), []byte("Schedule.M")),
	}
	m.Formatted = len(p[rtfBody].data) > 0
	return m
}

// addFile fails for a name that does not decode, which would also lose the file's type.
func (m *Message) addFile(p properties, page encoding.Encoding) error {
	data, found := p[attachedData]
	name := cmp.Or(p.text(longName, page), p.text(shortName, page), p.text(displayName, page))
	named := len(bytes.Trim(p[longName].data, "\x00"))+len(bytes.Trim(p[shortName].data, "\x00")) > 0
	if !found || data.kind != binaryType || named && name == "" || len(m.Files) == maxAttachments {
		return ErrUnreadable
	}
	m.Files = append(m.Files, File{Name: name, ContentID: p.text(contentID, page), Data: data.data, Hidden: p.number(hidden)&0xff != 0})
	return nil
}
