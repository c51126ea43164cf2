package parse

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/internal/text/charset"
)

const samples = "testdata"

// answer is an entry in expected.json.
type answer struct {
	Action, From, Subject, Charset string
	Text                           *string
	OrRejectNaming                 string `json:"or_reject_naming"`
	Attachments                    []struct {
		NameEnds string `json:"name_ends"`
		SHA256   string
	}
}

func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(samples, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSamples(t *testing.T) {
	var answers map[string]answer
	if err := json.Unmarshal(sample(t, "expected.json"), &answers); err != nil {
		t.Fatal(err)
	}
	for name, want := range answers {
		t.Run(name, func(t *testing.T) {
			raw := sample(t, name+".eml")
			mail, err := Read(raw, nil)
			want.check(t, mail, err)
			if assumed, ok := charset.Lookup(want.Charset); ok {
				want.OrRejectNaming = ""
				mail, err = Read(raw, assumed)
				want.check(t, mail, err)
			}
		})
	}
}

func (want answer) check(t *testing.T, mail *Mail, err error) {
	t.Helper()
	if want.Text == nil {
		if (err != nil) != (want.Action == "reject") {
			t.Errorf("error = %v, for a mail to %s", err, want.Action)
		}
		return
	}
	if err != nil {
		if want.OrRejectNaming == "" || !regexp.MustCompile("(?i)"+want.OrRejectNaming).MatchString(err.Error()) {
			t.Errorf("error = %v", err)
		}
		return
	}
	if diff := cmp.Diff([]string{want.From, want.Subject, squeeze(*want.Text)}, []string{mail.From, mail.Subject, squeeze(mail.Text)}); diff != "" {
		t.Error(diff)
	}
	if len(mail.Files) != len(want.Attachments) {
		t.Fatalf("got %d files, want %d", len(mail.Files), len(want.Attachments))
	}
	for i, file := range mail.Files {
		contents(t, file)
		if w := want.Attachments[i]; !strings.HasSuffix(file.Name, w.NameEnds) || !strings.HasPrefix(file.SHA256, w.SHA256) {
			t.Errorf("file %d is %s %s, want %v", i, file.Name, file.SHA256, w)
		}
	}
}

// squeeze drops blank lines.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), "\n")
}

// contents reads a file, and checks it against its size and hash.
func contents(t testing.TB, file File) string {
	t.Helper()
	data, err := io.ReadAll(file.Open())
	if err != nil || int64(len(data)) != file.Size || fmt.Sprintf("%x", sha256.Sum256(data)) != file.SHA256 {
		t.Fatalf("%s: read %d bytes of %d, or not the ones hashed: %v", file.Name, len(data), file.Size, err)
	}
	return string(data)
}
