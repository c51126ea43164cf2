package outlook

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/compound"
	"github.com/mailrun/mailrun/internal/text/charset"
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
func ReadMSG(data []byte, assumed encoding.Encoding) (Message, error) {
	streams, err := compound.Open(data)
	if err != nil {
		return Message{}, ErrUnreadable
	}
	root := newFolder()
	for _, stream := range streams {
		content, err := stream.Read()
		if err != nil || len(stream.Path) > 2*maxNesting {
			return Message{}, ErrUnreadable
		}
		root.at(stream.Path).addStream(stream.Name, content)
	}
	if len(root.properties)+len(root.folders) == 0 {
		return Message{}, ErrUnreadable
	}
	return root.message(assumed)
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
	page = charset.CodePage(int(f.properties.number(messageCodePage)), page)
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
