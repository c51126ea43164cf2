package parse

import (
	"slices"
	"strings"
	"testing"
)

var unreadable = []struct{ body, naming string }{
	{plainPart("\x8co\x97\x9d"), "charset"},
	{"Content-Type: text/plain; charset=us-ascii\n\ncaf\xe9", "charset"},
	{"Content-Type: text/plain; charset=utf-7\n\n+fUx0Bg-", "charset"},
	{htmlPart("a&#1;b"), "charset"},
	{pdf("\x8co.pdf"), "name of the file"},
	{pdf("a.pdf") + "\n-- a footer", `"a.pdf" is damaged`},
	{"Content-Transfer-Encoding: base64\n\nYWJjZ", "damaged"},
	{"Content-Transfer-Encoding: x-uuencode\n\nbegin 644 a", "uuencode"},
	{"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nmonth: 4", "cut off"},
	{"Content-Type: multipart/mixed\n\nmonth: 4", "cut off"},
	{multi("mixed", "Content-Type: message/rfc822\n\nContent-Type: multipart/mixed; boundary=in\n\n--in\n"+pdf("a.pdf")), "cut off"},
	{"Content-Type: message/partial; number=1\n\nx", "cut off"},
	{multi("mixed", plainPart("a"), pdf("WINMAIL.DAT")), "winmail.dat"},
	{filePart("Content-Type: application/x-pkcs7-mime; smime-type=enveloped-data", "x"), "S/MIME"},
	{multi("encrypted", plainPart("x")), "encrypted"},
	{plainPart("-----BEGIN PGP MESSAGE-----\nx"), "encrypted"},
	{multi("mixed", plainPart("a"), pdf("message_v2.rpmsg")), "encrypted"},
	{"a line that is no field\n\nmonth: 4", "header line"},
}

func TestUnreadableMailNamesItsCauseAndKeepsItsSender(t *testing.T) {
	for _, c := range unreadable {
		mail, err := Read(wire(envelope+c.body), nil)
		wantProblem(t, err, c.naming)
		if mail.From != "aiko@example.com" || mail.Subject != "run invoices" {
			t.Errorf("%q: from %q, subject %q", c.body, mail.From, mail.Subject)
		}
	}
}

func TestUndecodableSubjectKeepsTheRest(t *testing.T) {
	mail, err := Read(wire("Subject: \x1b$B7P\x1b(B\n"+multi("mixed", plainPart("a"), pdf("a.pdf"))), nil)
	wantProblem(t, err, "The subject")
	if mail.Text != "a" || len(mail.Files) != 1 || strings.Contains(mail.Subject, "\x1b") {
		t.Errorf("got %+v", mail)
	}
}

func TestFilesThatAreNoMail(t *testing.T) {
	for raw, naming := range map[string]string{"": "cut off", "From: aiko@example.com\rSubject: a\r\rb\r": "carriage return"} {
		_, err := Read([]byte(raw), nil)
		wantProblem(t, err, naming)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		naming string
		limit  int
		body   func(n int) string
	}{
		{"header", maxHeaderBytes, func(n int) string {
			return "X: " + strings.Repeat("a", n-len(wire(envelope+"X: \n"))) + "\n\n"
		}},
		{"parts", maxParts, func(n int) string { return multi("mixed", slices.Repeat([]string{pdf("a.pdf")}, n-1)...) }},
		{"nested", maxNesting, func(n int) string { return strings.Repeat("Content-Type: message/rfc822\n\n", n-1) + pdf("a.pdf") }},
		{"too large", maxTextBytes, func(n int) string { return plainPart(strings.Repeat("a", n)) }},
		{"too large", maxLines, func(n int) string { return plainPart(strings.Repeat("a\n", n)) }},
		{"too large", maxLines, func(n int) string { return htmlPart(strings.Repeat("<br>", n)) }},
		{"HTML is nested", maxHTMLNesting, func(n int) string { return htmlPart(strings.Repeat("<div>", n)) }},
	} {
		if _, err := Read(wire(envelope+c.body(c.limit)), nil); err != nil {
			t.Errorf("%s, at the limit: %v", c.naming, err)
		}
		_, err := Read(wire(envelope+c.body(c.limit+1)), nil)
		wantProblem(t, err, c.naming)
	}
}
