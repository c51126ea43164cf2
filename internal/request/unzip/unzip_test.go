package unzip

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// pack stores the entries as they are, with the content in each. An entry that declares a size keeps it.
func pack(t *testing.T, content []byte, entries ...zip.FileHeader) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, entry := range entries {
		create := archive.CreateHeader
		if entry.UncompressedSize64 > 0 {
			entry.CompressedSize64 = uint64(len(content))
			create = archive.CreateRaw
		}
		w, err := create(&entry)
		if err == nil {
			_, err = w.Write(content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func called(names ...string) (entries []zip.FileHeader) {
	for _, name := range names {
		entries = append(entries, zip.FileHeader{Name: name})
	}
	return entries
}

func TestNamesAreSafeAndReadable(t *testing.T) {
	for _, c := range []struct{ packed, want []string }{
		{[]string{"../../a.pdf", `C:\Temp\b.pdf`, "/etc/c.pdf"}, []string{"a.pdf", "b.pdf", "c.pdf"}},
		{[]string{"osaka/bill.pdf", "kobe/bill.pdf"}, []string{"osaka_bill.pdf", "kobe_bill.pdf"}},
		{[]string{"\x88\xea\x97\x97\x95\x5c.csv"}, []string{"一覧表.csv"}},
		{[]string{"M\x81ller.pdf"}, []string{"Müller.pdf"}},
		{[]string{"__MACOSX/._a.pdf", ".DS_Store", "a.pdf"}, []string{"a.pdf"}},
	} {
		data := pack(t, []byte("content"), called(c.packed...)...)
		files, err := All(t.Context(), []File{{"mail.ZIP", data}})
		var got []string
		for _, file := range files {
			if string(file.Data) == "content" {
				got = append(got, file.Name)
			}
		}
		if err != nil || !slices.Equal(got, c.want) || !slices.Equal(Names(data), c.want) {
			t.Errorf("%q: unpacked %q, listed %q, error %v", c.packed, got, Names(data), err)
		}
	}
}

func TestRefusals(t *testing.T) {
	deep := pack(t, nil, called("a.pdf")...)
	for range maxDepth {
		deep = pack(t, deep, called("inner.zip")...)
	}
	var many []string
	for i := range maxFiles + 1 {
		many = append(many, fmt.Sprint(i))
	}
	for _, c := range []struct {
		data []byte
		want string
	}{
		{[]byte("<html>"), "damaged"},
		{pack(t, nil), "no files"},
		{pack(t, nil, zip.FileHeader{Name: "a.pdf", Flags: 1}), "password"},
		{pack(t, nil, zip.FileHeader{Name: "a.pdf", UncompressedSize64: maxBytes + 1}), "100 MB"},
		{pack(t, []byte("more than it declares"), zip.FileHeader{Name: "a.pdf", UncompressedSize64: 1}), "damaged"},
		{pack(t, nil, called(many...)...), "1000 files"},
		{deep, "3 deep"},
	} {
		_, err := All(t.Context(), []File{{"bills.zip", c.data}})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "bills.zip: ") || !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
