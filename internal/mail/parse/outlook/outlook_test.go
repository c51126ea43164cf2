package outlook

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// pack writes numbers in little-endian order, and strings and bytes as they are.
func pack(parts ...any) (data []byte) {
	for _, part := range parts {
		if text, ok := part.(string); ok {
			part = []byte(text)
		}
		data, _ = binary.Append(data, binary.LittleEndian, part)
	}
	return data
}

func wide(text string) []byte { return pack(utf16.Encode([]rune(text))) }

func attribute(level uint8, id uint32, content []byte) []byte {
	return pack(level, id, uint32(len(content)), content, uint16(checksum(content)))
}

func propertyList(kind, id uint16, content []byte) []byte {
	return pack(uint32(1), kind, id, uint32(1), uint32(len(content)), content, make([]byte, -len(content)&3))
}

func tnef(attributes ...[]byte) []byte {
	return pack(tnefSignature, uint16(1), slices.Concat(attributes...))
}

func sampleTNEF() []byte {
	begin := attribute(2, attAttachRenderData, make([]byte, 14))
	return tnef(
		attribute(1, attCodePage, pack(uint32(932), uint32(0))),
		attribute(1, attBody, []byte("\x8b\xe0\x8az: 5\x00")),
		begin,
		attribute(2, attAttachTitle, []byte("A~1.PDF\x00")),
		attribute(2, attAttachData, []byte("%PDF")),
		attribute(2, attAttachmentProps, propertyList(unicodeType, longName, wide("請求書.pdf\x00"))),
		begin,
		attribute(2, attAttachmentProps, propertyList(objectType, attachedData, pack(make([]byte, 16), tnef(attribute(1, attSubject, []byte("inner")))))),
	)
}

func sampleMessage() Message {
	return Message{Text: "金額: 5", Files: []File{{Name: "請求書.pdf", Data: []byte("%PDF")}}, Attached: []Message{{Subject: "inner"}}}
}

// entry is a stream of a compound file or, with children, a storage.
type entry struct {
	name     string
	data     []byte
	children []entry
}

// compoundFile writes a compound file (MS-CFB) of small streams: the header, a sector for each of the two allocation tables,
// the directory, and the mini stream. Each stream takes one mini sector, the one with its entry's number.
func compoundFile(children ...entry) []byte {
	const sector, entrySize, miniSector, end, none = 512, 128, 64, uint32(0xfffffffe), uint32(0xffffffff)
	const directorySectors, miniSectors = 4, 2
	directory := make([]byte, directorySectors*sector)
	mini := make([]byte, miniSectors*sector)
	count := uint32(0)
	var add func(siblings []entry) uint32
	add = func(siblings []entry) uint32 {
		if len(siblings) == 0 {
			return none
		}
		e, id := siblings[0], count
		count++
		kind, start, size := uint8(2), id, uint64(len(e.data))
		switch {
		case id == 0:
			kind, start, size = 5, 2+directorySectors, uint64(len(mini))
		case e.children != nil:
			kind, start = 1, 0
		}
		copy(mini[id*miniSector:], e.data)
		name := wide(e.name + "\x00")
		copy(directory[id*entrySize:], pack(name, make([]byte, 64-len(name)), uint16(len(name)), kind, uint8(1),
			none, add(siblings[1:]), add(e.children), make([]byte, 36), start, size))
		return id
	}
	add([]entry{{name: "Root Entry", children: children}})
	fill := func(data []byte, with uint32) []byte {
		return append(data, bytes.Repeat(pack(with), (sector-len(data))/4)...)
	}
	header := pack("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", make([]byte, 16), []uint16{0x3e, 3, 0xfffe, 9, 6}, make([]byte, 6),
		[]uint32{0, 1, 2, 0, 4096, 1, 1, end, 0, 0})
	table := pack([]uint32{0xfffffffd, end, 3, 4, 5, end, 7, end})
	return slices.Concat(fill(header, none), fill(table, none), fill(nil, end), directory, mini)
}

func sampleMSG() []byte {
	return compoundFile(
		entry{name: propertyStream + "1000001E", data: []byte("\x8b\xe0\x8az: 5")},
		entry{name: numbersStream, data: pack(make([]byte, 32), uint16(3), uint16(messageCodePage), uint32(0), uint64(932))},
		entry{name: attachmentFolder + "00000000", children: []entry{
			{name: propertyStream + "3707001F", data: wide("請求書.pdf")},
			{name: propertyStream + "37010102", data: []byte("%PDF")},
		}},
		entry{name: attachmentFolder + "00000001", children: []entry{
			{name: messageFolder, children: []entry{{name: propertyStream + "0037001F", data: wide("inner")}}},
		}},
	)
}

func TestBothContainersGiveTextFilesAndAttachedMails(t *testing.T) {
	fromTNEF, errTNEF := ReadTNEF(sampleTNEF(), unicode.UTF8)
	fromMSG, errMSG := ReadMSG(sampleMSG(), unicode.UTF8)
	if err := errors.Join(errTNEF, errMSG); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]Message{sampleMessage(), sampleMessage()}, []Message{fromTNEF, fromMSG}); diff != "" {
		t.Error(diff)
	}
}

func TestADamagedContainerGivesNothing(t *testing.T) {
	whole := sampleTNEF()
	for name, data := range map[string][]byte{
		"cut off":        whole[:len(whole)-9],
		"a changed file": bytes.Replace(whole, []byte("%PDF"), []byte("%PDG"), 1),
		"no signature":   whole[1:],
		"an OLE object":  tnef(attribute(2, attAttachRenderData, nil), attribute(2, attAttachmentProps, propertyList(objectType, attachedData, make([]byte, 40)))),
	} {
		if _, err := ReadTNEF(data, unicode.UTF8); !errors.Is(err, ErrUnreadable) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := ReadMSG(sampleMSG()[:1600], unicode.UTF8); !errors.Is(err, ErrUnreadable) {
		t.Errorf("a .msg that is cut off: %v", err)
	}
}

func FuzzContainers(f *testing.F) {
	f.Add(sampleTNEF())
	f.Add(sampleMSG())
	f.Fuzz(func(t *testing.T, data []byte) {
		fromTNEF, _ := ReadTNEF(data, unicode.UTF8)
		fromMSG, _ := ReadMSG(data, unicode.UTF8)
		size := 0
		for _, file := range slices.Concat(fromTNEF.Files, fromMSG.Files) {
			size += len(file.Data)
		}
		if size > len(data) {
			t.Errorf("%d bytes gave files of %d", len(data), size)
		}
	})
}
