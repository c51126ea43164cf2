package verify

import (
	"bufio"
	"strings"
	"testing"

	"github.com/emersion/go-message/textproto"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/mail/parse"
)

const (
	aiko   = "aiko@example.com"
	ar     = "Authentication-Results: "
	ours   = ar + "mx.example.com; "
	pass   = "dmarc=pass header.from=example.com"
	signed = "dkim=pass header.d=example.com"
	authAs = "X-MS-Exchange-Organization-AuthAs: "
)

func headerOf(t *testing.T, lines string) textproto.Header {
	t.Helper()
	header, err := textproto.ReadHeader(bufio.NewReader(strings.NewReader(lines + "\n\n")))
	if err != nil {
		t.Fatal(err)
	}
	return header
}

var stamps = []struct {
	verify, lines string
	verified      bool
	reason        string
}{
	{"none", "", true, "not checked"},
	{"none", "From: a@example.com\nFrom: " + aiko, false, "exactly one"},
	{"", ours + pass, false, "not a way"},

	{"dmarc", ours + "spf=pass; " + pass, true, "DMARC pass"},
	{"dmarc", ours + "spf=pass\n" + ours + pass + "\nReceived: from outside", true, "DMARC pass"},
	{"dmarc", ours + "spf=pass\nReceived: from outside\n" + ours + pass, false, "Only the topmost"},
	{"dmarc", "Received: from outside\n" + ours + "spf=pass\n" + ours + pass, false, "Only the topmost"},
	{"dmarc", ours + "spf=softfail\n" + ours + pass, false, "Only the topmost"},
	{"dmarc", ar + "mx.example.net; dmarc=fail\n" + ours + pass, true, "DMARC pass"},
	{"dmarc", ar + `(a) "MX.example.com" 1;` + "\n\t" + `DMARC/1 = Pass (p=none; (x\))) header.from = "Example.COM";`, true, "DMARC pass"},
	{"dmarc", ours + `spf=pass (domain of "a b"@example.com) smtp.mailfrom=SRS0=x=y@example.com; ` + pass, true, "DMARC pass"},
	{"dmarc", ours + "dkim=pass header.i=@example.com header.s=s header.b=ab/c+d==", true, "DKIM pass"},
	{"dmarc", ours + "dkim=fail header.d=example.com; " + signed + "; dmarc=none header.from=example.com", true, "DKIM pass"},
	{"dmarc", ours + "dkim=pass header.d=example.net\n" + ours + signed, false, "Only the topmost"},
	{"dmarc", "", false, "no Authentication-Results"},
	{"dmarc", authAs + "Internal", false, "no Authentication-Results"},
	{"dmarc", "ARC-" + ours + pass, false, "no Authentication-Results"},
	{"dmarc", ar + pass, false, "authserv_id"},
	{"dmarc", ar + "mx.example.com.example.net; " + pass, false, "authserv_id"},
	{"dmarc", ours + "dmarc=pass header.from=mail.example.com", false, "but the mail is from"},
	{"dmarc", ours + "dmarc=pass", false, "no named domain"},
	{"dmarc", ours + pass + " header.from=example.net", false, "no named domain"},
	{"dmarc", ours + "dmarc=fail header.from=example.com\n" + ours + pass, false, "dmarc=fail"},
	{"dmarc", ours + "dmarc=none header.from=example.com\n" + ours + pass, false, "neither"},
	{"dmarc", ours + signed + "; dmarc=temperror header.from=example.com", false, "temperror"},
	{"dmarc", ours + pass + "; dmarc=fail header.from=example.com", false, "more than one"},
	{"dmarc", ours + `spf=fail smtp.mailfrom="x\"; ` + pass + ` y"@example.net`, false, "neither"},
	{"dmarc", ours + "spf=fail (x (y); " + pass + " )", false, "neither"},
	{"dmarc", ours + `spf=pass (domain of "x); ` + pass + ` ("@example.net)`, false, "unbalanced"},
	{"dmarc", ours + "spf=fail (x\n" + ours + pass, false, "unbalanced"},
	{"dmarc", ours + "dkim=pass header.d=example.net header.i=@example.com", false, "neither"},
	{"dmarc", ours + "dkim=pass header.i=example.com@example.net", false, "neither"},
	{"dmarc", ours + "dkim=none\n" + ours + signed, false, "neither"},

	{"microsoft365", ar + "dkim=none (message not signed) header.d=none;dmarc=none action=none header.from=example.com;\n" + authAs + "Internal", true, "inside"},
	{"microsoft365", ar + "spf=pass smtp.mailfrom=example.com; example.org; dmarc=pass action= header.from=example.com;compauth=pass\n" + authAs + "Anonymous", true, "DMARC pass"},
	{"microsoft365", "authentication-results: mx.microsoft.com 1; spf=pass;" + pass + ";", true, "DMARC pass"},
	{"microsoft365", ar + signed + ";dmarc=bestguesspass header.from=example.com", true, "DKIM pass"},
	{"microsoft365", ar + "dkim=none;dmarc=bestguesspass header.from=example.com", false, "neither"},
	{"microsoft365", ar + "spf=fail\n" + ar + "mx.microsoft.com 1; " + pass, false, "neither"},
	{"microsoft365", ours + pass, false, "not from Microsoft"},
	{"microsoft365", authAs + "Anonymous\n" + authAs + "Internal", false, "not marked Internal"},
	{"microsoft365", "X-MS-Exchange-CrossTenant-AuthAs: Internal", false, "not marked Internal"},
}

func TestStamps(t *testing.T) {
	for _, c := range stamps {
		got, err := Policy{Verify: c.verify, AuthservID: "mx.example.com"}.Check(headerOf(t, c.lines), aiko, nil)
		if err != nil || got.Verified != c.verified || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s with %q: %+v, %v", c.verify, c.lines, got, err)
		}
	}
}

func TestVerdictShowsTheHeaderThatDecided(t *testing.T) {
	got, _ := Policy{Verify: "dmarc", AuthservID: "mx.example.com"}.Check(headerOf(t, ar+"mx.example.net; spf=pass\n"+ours+pass+" (\x1b)"), aiko, nil)
	if got.Header != ours+pass+" (?)" {
		t.Errorf("header = %q", got.Header)
	}
}

func TestNoSenderIsNeverVerified(t *testing.T) {
	for _, verify := range []string{"none", "dmarc", "microsoft365", "dkim"} {
		if got, _ := (Policy{Verify: verify}).Check(headerOf(t, authAs+"Internal"), "", nil); got.Verified {
			t.Errorf("%s: %+v", verify, got)
		}
	}
}

// FuzzStamp checks that no envelope sender, copied into a failing header as servers do it, makes it pass.
func FuzzStamp(f *testing.F) {
	for _, c := range stamps {
		f.Add(c.lines)
	}
	f.Add(`x) ; ` + pass + `; a=b (`)
	f.Fuzz(func(t *testing.T, text string) {
		sender := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"@example.net`
		s := parseStamp("mx.example.com; spf=fail (domain of " + sender + ") smtp.mailfrom=" + sender)
		if got := judge(s, "mx.example.com", "example.com"); got.Verified {
			t.Errorf("%+v", got)
		}
		if got := judge(parseStamp(text), "mx.example.com", "example.com"); got.Reason == "" {
			t.Error("no reason")
		}
	})
}

func TestAutomatic(t *testing.T) {
	for lines, want := range map[string]string{
		"X-Mailrun-Event: received\nAuto-Submitted: auto-replied": "mailrun's own",
		"Auto-Submitted: (away) Auto-Replied; owner=x":            "auto-reply",
		"Auto-Submitted: no\nAuto-Submitted: auto-generated":      "auto-reply",
		"X-Autoreply: yes":                                                     "auto-reply",
		"Precedence: auto_reply":                                               "auto-reply",
		"X-Auto-Response-Suppress: All":                                        "auto-reply",
		"Subject: Automatic reply: run invoices":                               "auto-reply",
		"Subject: =?iso-2022-jp?B?GyRCPCtGMDF+RXobKEI6IHg=?=":                  "auto-reply",
		"Return-Path: < >":                                                     "bounce",
		"Return-Path: <MAILER-DAEMON>":                                         "bounce",
		"X-Failed-Recipients: a@example.com":                                   "bounce",
		"Content-Type: Multipart/Report;report-type=delivery-status":           "bounce",
		"Content-Type: multipart/report; report-type=disposition-notification": "read receipt",
		"List-Id: <all.example.com>":                                           "list mail",
		"Precedence: Bulk":                                                     "list mail",

		"Auto-Submitted: No (a person)":                     "",
		"Return-Path: < aiko@example.com >":                 "",
		"Precedence: first-class":                           "",
		"X-Auto-Response-Suppress: DR, RN, OOF, AutoReply":  "",
		"Disposition-Notification-To: " + aiko:              "",
		"Subject: Out of office: 1 to 5 May":                "",
		"Subject: Re: Automatic reply: run invoices":        "",
		"Content-Type: multipart/mixed; boundary=report":    "",
		"X-MS-Exchange-Inbox-Rules-Loop: robot@example.com": "",
	} {
		read, _ := parse.ReadHeader([]byte(lines+"\r\n\r\n"), unicode.UTF8)
		if got := Automatic(headerOf(t, lines), aiko, read.Subject); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q is %q, want %q", lines, got, want)
		}
	}
	for from, automatic := range map[string]bool{
		"mailer-daemon@example.com": true, "postmaster@example.com": true, "no-reply@example.com": true,
		"postmaster.ken@example.com": false, "ken@noreply.example.com": false,
	} {
		if got := Automatic(textproto.Header{}, from, ""); (got != "") != automatic {
			t.Errorf("mail from %s is %q", from, got)
		}
	}
	if Automatic(headerOf(t, "From: MAILER-DAEMON (Mail Delivery System)"), "", "") == "" {
		t.Error("a daemon without a domain passed for a person")
	}
}
