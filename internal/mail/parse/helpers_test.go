package parse

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

const envelope = "From: aiko@example.com\nSubject: run invoices\n"

func wire(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }

func plainPart(text string) string { return "Content-Type: text/plain; charset=utf-8\n\n" + text }
func htmlPart(text string) string  { return "Content-Type: text/html; charset=utf-8\n\n" + text }

func filePart(header, data string) string {
	return header + "\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(data))
}

func pdf(name string) string {
	return filePart("Content-Type: application/pdf\nContent-Disposition: attachment; filename="+name, "%PDF "+name)
}

func multi(subtype string, parts ...string) string {
	boundary := fmt.Sprint("b", len(strings.Join(parts, ""))) // a shorter one may be a prefix of it
	return fmt.Sprintf("Content-Type: multipart/%s; boundary=%s\n\n--%[2]s\n%s\n--%[2]s--\n",
		subtype, boundary, strings.Join(parts, "\n--"+boundary+"\n"))
}

func mustRead(t *testing.T, text string) *Mail {
	t.Helper()
	mail, err := Read(wire(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return mail
}

func wantProblem(t *testing.T, err error, naming string) {
	t.Helper()
	var text catalog.Text
	if !errors.As(err, &text) || !strings.Contains(text.EN, naming) || !strings.Contains(text.EN, "Please") ||
		!strings.Contains(text.JA, "再送") || strings.Contains(text.EN+text.JA, "%!") {
		t.Errorf("error = %#v, want one that names %q and says how to resend", err, naming)
	}
}
