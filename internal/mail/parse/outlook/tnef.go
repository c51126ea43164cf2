package outlook

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/text/charset"
)

const tnefSignature = "\x78\x9f\x3e\x22"

// The attributes of a winmail.dat that are read (MS-OXTNEF 2.1.3.3), without their type.
const (
	attSubject          = 0x8004
	attMessageClass     = 0x8008
	attBody             = 0x800c
	attAttachData       = 0x800f
	attAttachTitle      = 0x8010
	attAttachRenderData = 0x9002 // begins each attachment
	attMessageProps     = 0x9003
	attAttachmentProps  = 0x9005
	attCodePage         = 0x9007
)

// ReadTNEF opens a winmail.dat. Text that names no code page is read as assumed. The files refer to data.
func ReadTNEF(data []byte, assumed encoding.Encoding) (Message, error) {
	return readTNEF(data, assumed, 0)
}

func readTNEF(data []byte, page encoding.Encoding, depth int) (Message, error) {
	if !bytes.HasPrefix(data, []byte(tnefSignature)) || depth > maxNesting {
		return Message{}, ErrUnreadable
	}
	own, attachments, err := readAttributes(data[len(tnefSignature):])
	if err != nil {
		return Message{}, err
	}
	page = charset.CodePage(int(own.number(messageCodePage)), page)
	m := newMessage(own, page)
	for _, attachment := range attachments {
		const interfaceIDBytes = 16
		if object := attachment[attachedData]; object.kind == objectType && len(object.data) > interfaceIDBytes {
			var inner Message
			inner, err = readTNEF(object.data[interfaceIDBytes:], page, depth+1)
			m.Attached = append(m.Attached, inner)
		} else {
			err = m.addFile(attachment, page)
		}
		if err != nil {
			return Message{}, err
		}
	}
	return m, nil
}

// readAttributes sorts the attributes into the properties of the message and those of each attachment.
func readAttributes(data []byte) (own properties, attachments []properties, err error) {
	const attachmentLevel = 2
	in := &cursor{rest: data}
	in.take(2) // a key that nothing uses
	own = properties{}
	// Some servers leave a line end after the last attribute.
	for len(bytes.TrimLeft(in.rest[:min(len(in.rest), 4)], "\r\n\x00")) > 0 {
		level := in.number(1)
		id := uint16(in.number(4))
		content := in.take(in.number(4))
		if sum := in.number(2); in.failed || id == attAttachData && sum != checksum(content) {
			return nil, nil, ErrUnreadable
		}
		if id == attAttachRenderData {
			attachments = append(attachments, properties{})
		}
		target := own
		if level == attachmentLevel && len(attachments) > 0 {
			target = attachments[len(attachments)-1]
		}
		if len(attachments) > maxAttachments || !target.addAttribute(id, content) {
			return nil, nil, ErrUnreadable
		}
	}
	if _, stray := own[attachedData]; stray || in.failed || len(in.rest) > 4 && len(bytes.Trim(in.rest, "\r\n\x00")) > 0 {
		return nil, nil, ErrUnreadable
	}
	return own, attachments, nil
}

func checksum(data []byte) (sum uint32) {
	for _, b := range data {
		sum += uint32(b)
	}
	return sum & 0xffff
}

// addAttribute files an attribute under the property that it stands for, and reports whether it could be read.
func (p properties) addAttribute(id uint16, content []byte) bool {
	switch id {
	case attSubject:
		p[subject] = property{string8Type, content}
	case attMessageClass:
		p[messageClass] = property{string8Type, content}
	case attBody:
		p[plainBody] = property{string8Type, content}
	case attAttachTitle:
		p[shortName] = property{string8Type, content}
	case attAttachData:
		p[attachedData] = property{binaryType, content}
	case attCodePage:
		p[messageCodePage] = property{data: content}
	case attMessageProps, attAttachmentProps:
		return p.addList(&cursor{rest: content})
	}
	return true
}

// addList reads a list of properties (MS-OXTNEF 2.1.3.4). Of one with several values it keeps the last.
func (p properties) addList(in *cursor) bool {
	const multiple, firstNamed, guidBytes = 0x1000, 0x8000, 16
	for left := in.number(4); left > 0 && !in.failed; left-- {
		kind := uint16(in.number(2))
		id := uint16(in.number(2))
		if id >= firstNamed {
			in.take(guidBytes)
			if byString, idOrLength := in.number(4), in.number(4); byString != 0 {
				in.takePadded(idOrLength)
			}
		}
		size, known := fixedSize(kind &^ multiple)
		if !known {
			return false
		}
		values := uint32(1)
		if size == 0 || kind&multiple != 0 {
			values = in.number(4)
		}
		for ; values > 0 && !in.failed; values-- {
			length := size
			if length == 0 {
				length = in.number(4)
			}
			p[id] = property{kind, in.takePadded(length)}
		}
	}
	return !in.failed
}

// fixedSize is 0 for a type whose values each state their own length.
func fixedSize(kind uint16) (size uint32, known bool) {
	switch kind {
	case 0x0001, 0x0002, 0x0003, 0x0004, 0x000a, 0x000b:
		return 4, true
	case 0x0005, 0x0006, 0x0007, 0x0014, 0x0040:
		return 8, true
	case 0x0048:
		return 16, true
	case objectType, string8Type, unicodeType, binaryType:
		return 0, true
	}
	return 0, false
}

// cursor reads bytes in order. Once it has run past their end it is failed, and gives nothing.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(size uint32) []byte {
	if uint64(size) > uint64(len(c.rest)) {
		c.rest = nil
		c.failed = true
		return nil
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

// takePadded also passes the padding up to a multiple of four, which the last value may lack.
func (c *cursor) takePadded(size uint32) []byte {
	taken := c.take(size)
	c.rest = c.rest[min(int(-size%4), len(c.rest)):]
	return taken
}

// number reads a little-endian number of up to four bytes.
func (c *cursor) number(size uint32) uint32 {
	var padded [4]byte
	copy(padded[:], c.take(size))
	return binary.LittleEndian.Uint32(padded[:])
}
