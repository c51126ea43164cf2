package compound

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"
)

// nested makes a container whose folders lie one inside another, with an empty stream in the last.
func nested(entries int) []byte {
	const none, endOfChain, entryBytes, perTable = 0xffffffff, 0xfffffffe, 128, sectorBytes / 4
	put := binary.LittleEndian.PutUint32
	directory := entries * entryBytes / sectorBytes
	tables := directory/(perTable-1) + 1
	data := make([]byte, (1+tables+directory)*sectorBytes)
	copy(data, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	copy(data[26:], "\x03\x00\xfe\xff\x09\x00\x06")
	put(data[44:], uint32(tables))
	put(data[48:], uint32(tables))
	for table := range tables {
		put(data[76+4*table:], uint32(table))
	}
	last := tables + directory - 1
	for sector := tables; sector < last; sector++ {
		put(data[sectorBytes+4*sector:], uint32(sector+1))
	}
	put(data[sectorBytes+4*last:], endOfChain)
	for i := range entries {
		entry := data[(1+tables)*sectorBytes+i*entryBytes:]
		entry[0] = 'a'
		copy(entry[64:], []byte{4, 0, 1})
		copy(entry[68:], bytes.Repeat([]byte{0xff}, 8))
		put(entry[76:], uint32(i+1))
		if i == entries-1 {
			entry[66] = 2
			put(entry[76:], none)
		}
	}
	return data
}

func TestOpenListsStreams(t *testing.T) {
	streams, err := Open(nested(4))
	if err != nil || len(streams) != 1 || streams[0].Name != "a" || len(streams[0].Path) != 2 {
		t.Errorf("got %+v, %v", streams, err)
	}
}

func TestOpenRefusesWhatWouldBeCostly(t *testing.T) {
	tooManyTables := nested(4)
	tooManyTables[47] = 1
	for name, data := range map[string][]byte{"a long directory": nested(5000), "a wrong count": tooManyTables, "nothing": nil} {
		if _, err := Open(data); !errors.Is(err, ErrUnreadable) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
