// Package compound opens the container of Office's older files, .xls and .msg among them (MS-CFB). The library
// mscfb reads it, within limits that keep a damaged file from taking the machine's time or memory.
package compound

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/richardlehane/mscfb"
)

// ErrUnreadable means that a container is damaged or past a limit.
var ErrUnreadable = errors.New("the compound file cannot be read")

const (
	sectorBytes = 512 // the smallest
	// maxDirectory allows some 4,000 entries. The library gives each a copy of its path, which for entries that are
	// nested in one another takes memory by the square of their number.
	maxDirectory = 1000 * sectorBytes
)

// Stream is a file in a container.
type Stream struct {
	// Path names the folders that it is in, from the top.
	Path []string
	Name string
	file *mscfb.File
}

// Is reports whether data begins as a container does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) }

// Open lists a container's streams.
func Open(data []byte) (streams []Stream, err error) {
	defer refusePanic(&err)
	// Some programs leave out the unused end of the last sector.
	data = append(data[:len(data):len(data)], make([]byte, -len(data)&(sectorBytes-1))...)
	if !hasPlausibleHeader(data) {
		return nil, ErrUnreadable
	}
	source := &meteredReader{source: bytes.NewReader(data), sectorsLeft: maxDirectory, left: 8*len(data) + 1<<16}
	container, err := mscfb.New(source)
	if err != nil {
		return nil, ErrUnreadable
	}
	source.sectorsLeft = source.left
	room := int64(len(data))
	for _, file := range container.File {
		if file.FileInfo().IsDir() {
			continue
		}
		room -= file.Size
		if room < 0 || file.Size < 0 {
			return nil, ErrUnreadable
		}
		streams = append(streams, Stream{Path: file.Path, Name: file.Name, file: file})
	}
	return streams, nil
}

// Read returns the stream's content. It can be called once.
func (s Stream) Read() (content []byte, err error) {
	defer refusePanic(&err)
	content = make([]byte, s.file.Size)
	if _, err := io.ReadFull(s.file, content); err != nil {
		return nil, ErrUnreadable
	}
	return content, nil
}

// refusePanic is there because the library trusts some of the numbers in a file.
func refusePanic(err *error) {
	if recover() != nil {
		*err = ErrUnreadable
	}
}

// hasPlausibleHeader checks the counts of sectors, for which the library sets memory aside unseen (MS-CFB 2.2).
func hasPlausibleHeader(data []byte) bool {
	if len(data) < sectorBytes {
		return false
	}
	for _, at := range []int{40, 44, 64, 72} {
		if int64(binary.LittleEndian.Uint32(data[at:])) > int64(len(data)/sectorBytes) {
			return false
		}
	}
	return true
}

// meteredReader fails once it has given more bytes than a sound file needs, as it does when sectors form a loop.
// Whole sectors are also counted apart, since while a file is opened they are its directory.
type meteredReader struct {
	source            io.ReaderAt
	left, sectorsLeft int
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	m.left -= len(p)
	if len(p) >= sectorBytes {
		m.sectorsLeft -= len(p)
	}
	if m.left < 0 || m.sectorsLeft < 0 {
		return 0, ErrUnreadable
	}
	return m.source.ReadAt(p, offset)
}
