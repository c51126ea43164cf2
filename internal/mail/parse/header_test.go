package parse

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var fromLines = map[string]string{
	"Aiko <AIKO@Example.com>":                  "aiko@example.com",
	"aiko@example.com (Aiko, ken@example.com)": "aiko@example.com",
	"Sato, Aiko [Sales] <aiko@example.com>,":   "aiko@example.com",
	"Sato@Sales < aiko@example.com >":          "aiko@example.com",
	"aiko@example.com <aiko@example.com>":      "aiko@example.com",
	`"Sato \"A\" <x>" <aiko@example.com>`:      "aiko@example.com",
	`Aiko "Sato <aiko@example.com>`:            "aiko@example.com",
	"Aiko :-( <aiko@example.com>":              "aiko@example.com",
	"\"\x94\x5c\" <aiko@example.com>":          "aiko@example.com", // 能 in Shift_JIS ends in a backslash
	"Team: aiko@example.com;":                  "aiko@example.com",
	"Aiko\n <aiko@example.com>":                "aiko@example.com",
	"a..b.@example.com":                        "a..b.@example.com",
	`"a..b"@example.com`:                       "a..b@example.com",
	"root@localhost":                           "root@localhost",

	`"aiko@example.com" <x@example.net>`:           "x@example.net",
	`"<aiko@example.com>" <x@example.net>`:         "x@example.net",
	"=?utf-8?q?aiko@example.com?= <x@example.net>": "x@example.net",

	"aiko@example.com <x@example.net>":      "",
	"aiko@example.com, x@example.net":       "",
	"<aiko@example.com> <x@example.net>":    "",
	`"<aiko@example.com> <x@example.net>`:   "",
	"aiko@example.com\nFrom: x@example.net": "",
	`"aiko@example.com"`:                    "",
	`<"a b"@example.com>`:                   "",
	"<aiko@example.com@example.net>":        "",
	"<ai\u212ao@example.com>":               "",
	"<ai\x00ko@example.com>":                "",
	"<>":                                    "",
	"":                                      "",
}

func TestFrom(t *testing.T) {
	for value, want := range fromLines {
		if got := mustRead(t, "From: "+value+"\n\n").From; got != want {
			t.Errorf("From: %q gives %q, want %q", value, got, want)
		}
	}
}

var subjects = map[string]string{
	"=?utf-8?b?57WM?=\n =?UTF-8?B?55CGYQ?=":          "経理a",
	"=?utf-8?q?=E7=B5?= =?utf-8?b?jA==?=":            "経",
	"=?iso-2022-jp?B?GyRCNw==?= =?ISO-2022-JP?Q?P?=": "経",
	"Re: =?latin1*fr?Q?caf=E9_noir?= (2)":            "Re: café noir (2)",
	"=?latin1?Q?=E9?= =?utf-8?Q?=C3=A9 x?=y":         "éé xy",
	"=?utf-8?q?a=0D=0ABcc:_x?=":                      "a  Bcc: x",
	"=?x-unknown?q?run?=":                            "run",
	"is 1 =? 2, or =?utf-8?q?open":                   "is 1 =? 2, or =?utf-8?q?open",
	"RUN  ｉｎｖｏｉｃｅｓ\n\tnow":                           "RUN  ｉｎｖｏｉｃｅｓ now",
}

func TestSubject(t *testing.T) {
	for value, want := range subjects {
		if got := mustRead(t, "Subject: "+value+"\n\n").Subject; got != want {
			t.Errorf("Subject: %q gives %q, want %q", value, got, want)
		}
	}
}

func TestMessageID(t *testing.T) {
	for value, want := range map[string]string{
		"<a@b> (added by x)": "<a@b>", "a@b": "<a@b>", "<<a@b>>": "<a@b>", "<a\n @b>": "<a@b>", "<12345>": "<12345>",
		"<>": "", "<経@b>": "", "<a\x00@b>": "", "<" + strings.Repeat("a", 1000) + "@b>": "",
	} {
		if got := mustRead(t, "Message-ID: "+value+"\n\n").MessageID; got != want {
			t.Errorf("Message-ID: %q gives %q, want %q", value, got, want)
		}
	}
}

func TestThread(t *testing.T) {
	got := mustRead(t, "In-Reply-To: <b@x>\nReferences: <a@x>,<b@x>\n <c@x><a@x>\n\n").Thread
	if want := []string{"<a@x>", "<c@x>", "<b@x>"}; !slices.Equal(got, want) {
		t.Errorf("thread = %v, want %v", got, want)
	}
	long := "References:"
	for i := range 500 {
		long += fmt.Sprintf(" <%d@x>", i)
	}
	if got := mustRead(t, long).Thread; len(got) != maxThread || got[0] != "<0@x>" || got[maxThread-1] != "<499@x>" {
		t.Errorf("long thread = %v", got)
	}
}

func TestReadHeader(t *testing.T) {
	raw := "From aiko@example.com Fri Dec 25 09:00:00 2026\nX: 1\nX: 2\nDate: today\n" + envelope + "Content-Type: multipart/mixed; boundary=b\n\n"
	mail, err := ReadHeader(wire(raw), nil)
	if err != nil || mail.From != "aiko@example.com" || mail.Date != "today" || !slices.Equal(mail.Header.Values("x"), []string{"1", "2"}) {
		t.Errorf("got %+v, %v", mail, err)
	}
}
