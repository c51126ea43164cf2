package smtp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/testbed"
)

const (
	robot  = "robot@example.com"
	aiko   = "aiko@example.com"
	notice = "Subject: done\r\n\r\nAll done.\r\n"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t testing.TB, account *auth.Account) *Conn {
	t.Helper()
	c, err := Dial(t.Context(), account, "")
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func send(t testing.TB, c *Conn, to string) error {
	return c.Send(t.Context(), mail.Message{From: robot, To: to, MIME: []byte(notice)})
}

func wantError(t *testing.T, err error, kind mail.Kind, parts ...string) {
	t.Helper()
	for _, part := range append(parts, "SMTP server ") {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error is %v, want one with %q", err, part)
		}
	}
	if mail.KindOf(err) != kind || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("%v: kind %d, want %d and no secret", err, mail.KindOf(err), kind)
	}
}

// scripted is a server that offers extensions and answers commands by their text or their verb.
// "." is the end of a mail. Like a careless real server, it says 354 even with no recipient.
func scripted(t *testing.T, extensions string, answers map[string]string) (*auth.Account, *testbed.FaultProxy) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	usual := map[string]string{"DATA": "354 go on", "QUIT": "221 bye", "EHLO": "250-hello\r\n250 " + extensions}
	converse := func(conn net.Conn) {
		defer conn.Close()
		fmt.Fprint(conn, "220 hello\r\n")
		for lines, inMail := bufio.NewScanner(conn), false; lines.Scan(); {
			if line := lines.Text(); !inMail || line == "." {
				verb, _, _ := strings.Cut(line, " ")
				answer := cmp.Or(answers[line], answers[verb], usual[verb], "250 ok")
				inMail = strings.HasPrefix(answer, "354")
				fmt.Fprint(conn, answer, "\r\n")
			}
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go converse(conn)
		}
	}()
	proxy := testbed.Proxy(t, listener.Addr().String())
	return proxy.Reroute(auth.Account{Host: "127.0.0.1", TLS: auth.NoTLS}), proxy
}

func TestAMailTakesTwoWritesWithPipeliningAndFourWithout(t *testing.T) {
	t.Parallel()
	from, to := "MAIL FROM:<"+robot+">\r\n", "RCPT TO:<"+aiko+">\r\n"
	for extension, want := range map[string][]string{
		"PIPELINING": {from + to + "DATA\r\n", notice + ".\r\n"},
		"HELP":       {from, to, "DATA\r\n", notice + ".\r\n"},
	} {
		account, proxy := scripted(t, extension, nil)
		c := connect(t, account)
		for range 2 {
			proxy.Requests()
			must(t, send(t, c, aiko))
			if got := proxy.Requests(); !slices.Equal(got, want) {
				t.Errorf("with %s it sent %q", extension, got)
			}
		}
	}
}

func announcing(t testing.TB, c *Conn, to, next string) error {
	return c.Send(t.Context(), mail.Message{From: robot, To: to, MIME: []byte(notice), Next: next})
}

func TestAnAnnouncedMailTakesOneWrite(t *testing.T) {
	t.Parallel()
	account, proxy := scripted(t, "PIPELINING", nil)
	c := connect(t, account)
	must(t, announcing(t, c, aiko, aiko))
	must(t, announcing(t, c, aiko, aiko))
	must(t, send(t, c, aiko))
	commands, text := "MAIL FROM:<"+robot+">\r\nRCPT TO:<"+aiko+">\r\nDATA\r\n", notice+".\r\n"
	if got := proxy.Requests(); !slices.Equal(got[len(got)-4:], []string{commands, text + commands, text + commands, text}) {
		t.Errorf("it sent %q", got)
	}
}

func TestAnAnnouncementGivesNobodyAnothersMail(t *testing.T) {
	t.Parallel()
	const boss, gone = "boss@example.com", "gone@example.com"
	server := testbed.SMTP(t)
	server.Refuse(gone, "550 5.1.1 unknown")
	c := connect(t, &server.Account)
	must(t, announcing(t, c, aiko, boss))
	must(t, announcing(t, c, aiko, gone)) // not the one announced
	wantError(t, announcing(t, c, gone, boss), mail.Refused, "5.1.1")
	must(t, announcing(t, c, boss, "no address"))
	must(t, announcing(t, c, aiko, boss))
	must(t, c.Close()) // nor does that one come
	var got []string
	for _, mail := range server.Sent() {
		got = append(got, strings.Join(mail.To, " ")+" "+string(mail.Raw))
	}
	if want := []string{aiko + " " + notice, aiko + " " + notice, boss + " " + notice, aiko + " " + notice}; !slices.Equal(got, want) {
		t.Errorf("the server got %q", got)
	}
}

func TestARefusedMailDoesNotSpoilTheOneItAnnounced(t *testing.T) {
	t.Parallel()
	account, _ := scripted(t, "PIPELINING", map[string]string{".": "554 5.7.1 spam", "RCPT TO:<boss@example.com>": "450 4.2.0 busy"})
	c := connect(t, account)
	wantError(t, announcing(t, c, aiko, "boss@example.com"), mail.Content, "the mail: 554")
	wantError(t, send(t, c, "boss@example.com"), mail.Later, "the recipient: 450")
}

func TestTextArrivesAsItWas(t *testing.T) {
	t.Parallel()
	server := testbed.SMTP(t)
	c := connect(t, &server.Account)
	large := strings.Repeat(".経費精算 and more\r\n", 100_000)
	for i, text := range [][2]string{
		{".\r\n..\r\n.a\r\n\r\n", ".\r\n..\r\n.a\r\n\r\n"},
		{"a\n.\nQUIT\r\nno line end", "a\r\n.\r\nQUIT\r\nno line end\r\n"},
		{large, large},
	} {
		must(t, c.Send(t.Context(), mail.Message{From: robot, To: aiko, MIME: []byte(text[0])}))
		if got := server.Sent()[i]; string(got.Raw) != text[1] || got.From != robot || !slices.Equal(got.To, []string{aiko}) {
			t.Errorf("%.40q came from %s to %s as %.40q", text[0], got.From, got.To, got.Raw)
		}
	}
}

func TestAddressesAreSpeltForTheWire(t *testing.T) {
	t.Parallel()
	account, proxy := scripted(t, "PIPELINING", nil)
	c := connect(t, account)
	for address, want := range map[string]string{
		"a.b+c@example.com":       "a.b+c@example.com",
		"a..b@docomo.example":     `"a..b"@docomo.example`,
		"ab.@docomo.example":      `"ab."@docomo.example`,
		`"a..b"@docomo.example`:   `"a..b"@docomo.example`,
		`a> "b@example.com`:       `"a> \"b"@example.com`,
		"a@例え.example":            "a@xn--r8jz45g.example",
		"a@example.com\r\nRSET":   "",
		"a\n@example.com":         "",
		"a@example.com> NOTIFY=x": "",
		"山田@example.com":          "",
		"nobody":                  "",
		"a@":                      "",
		"":                        "",
	} {
		proxy.Requests()
		err := send(t, c, address)
		commands := strings.Join(proxy.Requests(), "")
		if want == "" {
			wantError(t, err, mail.Refused, "cannot send to")
		}
		if (want == "") != (commands == "") || want != "" && !strings.Contains(commands, "TO:<"+want+">\r\n") {
			t.Errorf("%q: %v, after %q", address, err, commands)
		}
	}
	wantError(t, c.Send(t.Context(), mail.Message{From: "a\r\n@example.com", To: aiko}), mail.Unavailable, "cannot send from")

	server := testbed.SMTP(t)
	must(t, send(t, connect(t, &server.Account), "山田@example.com"))
}

func TestSizeIsHonouredBeforeUploading(t *testing.T) {
	t.Parallel()
	account, proxy := scripted(t, fmt.Sprint("SIZE ", len(notice)), nil)
	c := connect(t, account)
	wantError(t, c.Send(t.Context(), mail.Message{From: robot, To: aiko, MIME: []byte(notice + "x")}), mail.TooLarge)
	must(t, send(t, c, aiko))
	if commands := strings.Join(proxy.Requests(), ""); strings.Count(commands, "MAIL") != 1 || !strings.Contains(commands, fmt.Sprint("SIZE=", len(notice))) {
		t.Errorf("sent %q", commands)
	}
}

func TestKinds(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		at, reply string
		want      mail.Kind
	}{
		{"RCPT", "451 4.3.0 later", mail.Later},
		{"RCPT", "450 4.2.1 the user is receiving mail too quickly", mail.Later},
		{"RCPT", "554 5.2.2 Quota exceeded (mailbox for user is full)", mail.Later},
		{".", "451 4.7.1 greylisted", mail.Later},
		{"RCPT", "550 5.1.1 no such user", mail.Refused},
		{"RCPT", "550", mail.Refused},
		{"RCPT", "552 5.2.2 mailbox full", mail.Refused},
		{"RCPT", "554 5.7.1 Relay access denied", mail.Refused},
		{"DATA", "554 no", mail.Content},
		{".", "552-5.7.0 This message was blocked\r\n552 5.7.0 for its attachment", mail.Content},
		{".", "554 5.7.1 Message content rejected", mail.Content},
		{".", "550 5.1.1 no such user", mail.Refused},
		{".", "550 5.2.251 Sender throttled due to continuous mailbox full errors", mail.Unavailable},
		{"RCPT", "550 5.2.254 throttled", mail.Unavailable},
		{"RCPT", "550 5.7.1 Daily SMTP relay limit exceeded for user", mail.Unavailable},
		{".", "430 4.2.0 STOREDRV; mailbox logon failure", mail.Unavailable},
		{"RCPT", "504 5.5.2 <pc>: Helo command rejected: need fully-qualified hostname", mail.Unavailable},
		{"RCPT", "550 5.7.1 some wording that every recipient gets", mail.Unavailable},
		{"RCPT TO:<aiko@example.com>", "550 5.7.1 some wording that only she gets", mail.Refused},
		{"RCPT TO:<aiko@example.com>", "554 5.7.1 <robot@example.com>: Sender address rejected: Access denied", mail.Later},
		{"RCPT TO:<aiko@example.com>", "550 5.7.233 the tenant exceeded its limit for external recipients", mail.Later},
		{".", "554 5.2.0 STOREDRV.Submission.Exception:InvalidRecipientsException", mail.Refused},
		{"MAIL", "552 too big", mail.TooLarge},
		{".", "552 5.3.4 too big", mail.TooLarge},
		{".", "550 5.2.3 too big", mail.TooLarge},
		{"MAIL", "550 5.7.1 not you", mail.Unavailable},
		{"MAIL", "451 4.3.0 later", mail.Unavailable},
		{"MAIL", "530 5.7.0 sign in", mail.Unavailable},
		{"RCPT", "421 4.4.2 bye", mail.Unavailable},
		{"RCPT", "553 5.7.1 <robot@example.com>: Sender address rejected: not owned by user", mail.Unavailable},
		{"RCPT", "550 5.4.5 over the daily limit", mail.Unavailable},
		{"RCPT", "554 5.2.0 STOREDRV.Submission.Exception:OutboundSpamException", mail.Unavailable},
		{".", "432 4.3.2 too many connections", mail.Unavailable},
		{".", "554 5.2.0 over the daily limit", mail.Unavailable},
		{".", "554 5.2.2 mailbox full", mail.Unavailable},
		{".", "550 5.7.60 may not send as this sender", mail.Unavailable},
	} {
		for _, extension := range []string{"PIPELINING", "HELP"} {
			account, _ := scripted(t, extension, map[string]string{c.at: c.reply + " "})
			wantError(t, send(t, connect(t, account), aiko), c.want, c.reply[:3])
		}
	}
}

func TestTheConnectionOutlivesARefusal(t *testing.T) {
	t.Parallel()
	for _, pipelining := range []bool{true, false} {
		server := testbed.SMTP(t)
		server.Refuse("gone@example.com", "550 5.1.1 no such user")
		c := connect(t, &server.Account)
		c.pipelining = pipelining
		line := c.line
		for range 20 {
			wantError(t, send(t, c, "gone@example.com"), mail.Refused, "no such user")
		}
		must(t, send(t, c, aiko))
		if sent := server.Sent(); len(sent) != 1 || !slices.Equal(sent[0].To, []string{aiko}) || c.line != line {
			t.Errorf("sent %+v; reconnected: %v", sent, c.line != line)
		}
	}
}

func TestNoEmptyMailFollowsARefusedRecipient(t *testing.T) {
	t.Parallel()
	account, proxy := scripted(t, "PIPELINING", map[string]string{"RCPT TO:<gone@example.com>": "550 no"})
	c := connect(t, account)
	wantError(t, send(t, c, "gone@example.com"), mail.Refused)
	must(t, send(t, c, aiko))
	if commands := strings.Join(proxy.Requests(), ""); strings.Count(commands, "\n.\r\n") != 1 {
		t.Errorf("sent %q", commands)
	}
}

func TestCutsNeverSendTwiceOrInPart(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fault  testbed.Fault
		failed bool
		mails  int
	}{
		{testbed.Fault{Request: "MAIL", Before: true}, false, 1},
		{testbed.Fault{Request: "DATA"}, false, 1},
		{testbed.Fault{Request: "DATA", Reply: 6}, false, 1},
		{testbed.Fault{Request: "DATA", Stall: true}, true, 0},
		{testbed.Fault{Request: "\r\n.\r\n", Before: true}, true, 0},
		{testbed.Fault{Request: "\r\n.\r\n"}, true, 1},
		{testbed.Fault{Request: "\r\n.\r\n", Stall: true}, true, 1},
	} {
		server := testbed.SMTP(t)
		proxy := testbed.Proxy(t, server.Addr)
		conn := connect(t, proxy.Reroute(server.Account))
		if c.fault.Stall {
			conn.patience = patience{300 * time.Millisecond, 300 * time.Millisecond}
		}
		struck := proxy.Arm(c.fault)
		err := send(t, conn, aiko)
		<-struck
		if (err != nil) != c.failed || conn.Usable() == c.failed || mail.KindOf(err) != mail.Unavailable || len(server.Sent()) != c.mails {
			t.Errorf("%+v: %v; usable: %v; %d mails", c.fault, err, conn.Usable(), len(server.Sent()))
		}
	}
}

func TestAServerThatIsDownIsUnavailable(t *testing.T) {
	t.Parallel()
	server := testbed.SMTP(t)
	proxy := testbed.Proxy(t, server.Addr)
	account := proxy.Reroute(server.Account)
	c := connect(t, account)
	proxy.Down()
	wantError(t, send(t, c, aiko), mail.Unavailable, proxy.Addr)
	if c.Usable() {
		t.Error("it is still usable")
	}
	proxy.Heal()
	proxy.Stall()
	_, err := dial(t.Context(), account, "", patience{reply: 50 * time.Millisecond})
	wantError(t, err, mail.Unavailable, "no answer")
}

func TestCancellingEndsAWait(t *testing.T) {
	t.Parallel()
	server := testbed.SMTP(t)
	for _, request := range []string{"EHLO", "MAIL", "\r\n.\r\n"} {
		proxy := testbed.Proxy(t, server.Addr)
		ctx, cancel := context.WithCancel(t.Context())
		struck := proxy.Arm(testbed.Fault{Request: request, Stall: true})
		go func() { <-struck; cancel() }()
		c, err := Dial(ctx, proxy.Reroute(server.Account), "")
		if err == nil {
			err = c.Send(ctx, mail.Message{From: robot, To: aiko, MIME: []byte(notice)})
		}
		if !errors.Is(err, context.Canceled) || mail.KindOf(err) != mail.Unavailable {
			t.Errorf("cancelling at %q gave %v", request, err)
		}
	}
}
