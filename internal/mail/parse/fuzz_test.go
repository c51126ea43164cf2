package parse

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/charset"
)

func FuzzRead(f *testing.F) {
	files, _ := filepath.Glob(filepath.Join(samples, "*.eml"))
	for _, file := range files {
		f.Add(sample(f, filepath.Base(file)))
	}
	for _, c := range bodies {
		f.Add(wire(c.body))
	}
	for _, c := range unreadable {
		f.Add(wire(c.body))
	}
	f.Fuzz(checkPromises)
}

func FuzzHeader(f *testing.F) {
	for _, values := range []map[string]string{fromLines, subjects} {
		for value := range values {
			f.Add(value)
		}
	}
	f.Fuzz(func(t *testing.T, value string) {
		fields := []string{"From:", "Subject:", "Message-ID:", "References:", "Content-Type: a/b; name=", ""}
		checkPromises(t, wire(strings.Join(fields, value+"\n")))
	})
}

func FuzzText(f *testing.F) {
	for _, histories := range []map[string]string{plainHistories, htmlHistories} {
		for _, history := range histories {
			f.Add(history)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, body := range []string{plainPart(text), htmlPart(text), "Content-Type: text/plain; format=flowed\n\n" + text} {
			checkPromises(t, wire(body))
		}
		// Nothing below a line can take it away.
		if mail, err := Read(wire(plainPart("month: 4\n"+text)), nil); err == nil && !strings.HasPrefix(mail.Text, "month: 4") {
			t.Errorf("text = %q", mail.Text)
		}
	})
}

func FuzzSafeNames(f *testing.F) {
	f.Add("a.pdf|A.pdf|a (2).pdf|../x|con|" + strings.Repeat("経 ", 70))
	f.Fuzz(func(t *testing.T, list string) { checkNames(t, SafeNames(strings.Split(list, "|"))) })
}

func checkPromises(t *testing.T, raw []byte) {
	mail, err := Read(raw, nil)
	if err != nil && !errors.As(err, new(catalog.Text)) {
		t.Errorf("error %v is not for a sender", err)
	}
	if strings.ContainsFunc(mail.From, notPrintable) || strings.ContainsAny(mail.From, "<>") || mail.From != strings.ToLower(mail.From) {
		t.Errorf("from = %q", mail.From)
	}
	for _, id := range append(mail.Thread, mail.MessageID) {
		if strings.ContainsFunc(id, notPrintable) || id != "" && (strings.LastIndex(id, "<") != 0 || strings.Index(id, ">") != len(id)-1) {
			t.Errorf("id = %q", id)
		}
	}
	if strings.ContainsAny(mail.Subject, "\r\n") || strings.Contains(mail.Text, "\r") || err == nil && !charset.Clean(mail.Subject+mail.Text) {
		t.Errorf("subject = %q, text = %q", mail.Subject, mail.Text)
	}
	var names []string
	for _, file := range mail.Files {
		contents(t, file)
		names = append(names, file.Name)
	}
	checkNames(t, names)
}

func checkNames(t *testing.T, names []string) {
	for i, name := range names {
		if !filepath.IsLocal(name) || strings.ContainsAny(name, "/\\:*?\"<>|\x00\n") || !utf8.ValidString(name) ||
			len(name) > maxNameBytes || strings.Trim(name, ". ") != name || isDevice(name) ||
			slices.ContainsFunc(names[:i], func(other string) bool { return strings.EqualFold(name, other) }) {
			t.Errorf("name %d of %q is not safe and distinct", i, names)
		}
	}
}
