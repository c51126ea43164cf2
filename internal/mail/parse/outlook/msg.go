package outlook

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding"
)

// The names of a .msg file's folders and streams (MS-OXMSG 2.2).
const (
	attachmentFolder = "__attach_version1.0_#"
	messageFolder    = "__substg1.0_3701000D"
	propertyStream   = "__substg1.0_"
	numbersStream    = "__properties_version1.0"
)

// folder is a storage in a .msg file: the message itself, an attachment, or a message that is attached.
type folder struct {
	properties properties
	folders    map[string]*folder
}

func newFolder() *folder { return &folder{properties{}, map[string]*folder{}} }

// ReadMSG opens a saved Outlook mail. Text that names no code page is read as assumed.
func ReadMSG(data []byte, assumed encoding.Encoding) (m Message, err error) {
	defer func() {
		if recover() != nil { // The library trusts some of the numbers in a file.
			m, err = Message{}, ErrUnreadable
		}
	}()
	if !plausibleHeader(data) {
		return Message{}, ErrUnreadable
	}
	file, err := mscfb.New(&meteredReader{bytes.NewReader(data), 8*len(data) + 1<<16})
	if err != nil {
		return Message{}, ErrUnreadable
	}
	root, room := newFolder(), int64(len(data))
	for _, entry := range file.File {
		if entry.FileInfo().IsDir() {
			continue
		}
		if room -= entry.Size; room < 0 || entry.Size < 0 || len(entry.Path) > 2*maxNesting {
			return Message{}, ErrUnreadable
		}
		content := make([]byte, entry.Size)
		if _, err := io.ReadFull(entry, content); err != nil {
			return Message{}, ErrUnreadable
		}
		root.at(entry.Path).addStream(entry.Name, content)
	}
	if len(root.properties)+len(root.folders) == 0 {
		return Message{}, ErrUnreadable
	}
	return root.message(assumed)
}

// plausibleHeader checks the counts of sectors, for which the library sets memory aside unseen (MS-CFB 2.2).
func plausibleHeader(data []byte) bool {
	const smallestSector = 512
	if len(data) < smallestSector {
		return false
	}
	for _, at := range []int{40, 44, 64, 72} {
		if int64(binary.LittleEndian.Uint32(data[at:])) > int64(len(data)/smallestSector) {
			return false
		}
	}
	return true
}

// meteredReader fails once it has given more bytes than a sound file needs, as it does when sectors form a loop.
type meteredReader struct {
	source io.ReaderAt
	room   int
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if m.room -= len(p); m.room < 0 {
		return 0, ErrUnreadable
	}
	return m.source.ReadAt(p, offset)
}

func (f *folder) at(path []string) *folder {
	for _, name := range path {
		if f.folders[name] == nil {
			f.folders[name] = newFolder()
		}
		f = f.folders[name]
	}
	return f
}

func (f *folder) addStream(name string, content []byte) {
	if name == numbersStream {
		f.addNumbers(content)
		return
	}
	digits, found := strings.CutPrefix(name, propertyStream)
	if tag, err := strconv.ParseUint(digits, 16, 32); found && err == nil {
		f.properties[uint16(tag>>16)] = property{uint16(tag), content}
	}
}

// addNumbers reads the short properties. They are 16 bytes each, after a header whose size depends on the folder,
// so they are counted from the end (MS-OXMSG 2.4).
func (f *folder) addNumbers(content []byte) {
	const size = 16
	for entry := range slices.Chunk(content[len(content)%size:], size) {
		switch id := binary.LittleEndian.Uint16(entry[2:]); id {
		case htmlCodePage, messageCodePage, hidden:
			f.properties[id] = property{data: entry[8:]}
		}
	}
}

func (f *folder) message(page encoding.Encoding) (Message, error) {
	page = codePage(f.properties.number(messageCodePage), page)
	m := newMessage(f.properties, page)
	for _, name := range slices.Sorted(maps.Keys(f.folders)) {
		if !strings.HasPrefix(name, attachmentFolder) {
			continue
		}
		var err error
		if inner := f.folders[name].folders[messageFolder]; inner != nil {
			var attached Message
			attached, err = inner.message(page)
			m.Attached = append(m.Attached, attached)
		} else {
			err = m.addFile(f.folders[name].properties, page)
		}
		if err != nil {
			return Message{}, err
		}
	}
	return m, nil
}
