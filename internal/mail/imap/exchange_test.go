package imap

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
)

func TestThrottlingEndsAFetchAtOnce(t *testing.T) {
	t.Parallel()
	b := open(t, scripted(t, map[string]string{
		"UID FETCH 1:2": "$ BAD Request is throttled. Suggested Backoff Time: 299961 milliseconds",
		"UID FETCH 1":   "* 1 FETCH (UID 1 BODY[] {3}\r\none)\r\n$ OK done",
	}))
	err := b.Fetch(t.Context(), []uint32{1, 2}, noLimit, func(uint32, []byte, bool) error {
		t.Error("it asked again")
		return nil
	})
	wantError(t, err, "throttled")
	if pause := mail.PauseOf(err); pause != 299961*time.Millisecond {
		t.Errorf("the pause is %s", pause)
	}
}

func TestMailWithoutADateIsStillListed(t *testing.T) {
	t.Parallel()
	b := open(t, scripted(t, map[string]string{
		"SELECT INBOX":         "* 3 EXISTS\r\n$ OK done",
		"UID SEARCH UNDELETED": "* SEARCH 1 2 3\r\n$ OK done",
		"UID FETCH 1:3":        "* 1 FETCH (UID 1 RFC822.SIZE 9)\r\n* 3 FETCH (UID 3 RFC822.SIZE 9 INTERNALDATE \"01-Apr-2026 10:00:00 +0000\")\r\n$ OK done",
	}))
	entries, err := b.List(t.Context(), time.Time{}, 0)
	if err != nil || len(entries) != 3 || !entries[0].Arrived.IsZero() || !entries[1].Arrived.IsZero() || entries[2].Arrived.IsZero() {
		t.Errorf("listed %v, %v", entries, err)
	}
}

func TestOddResponseCodesDoNotEndTheConnection(t *testing.T) {
	t.Parallel()
	b := open(t, scripted(t, map[string]string{
		"SELECT INBOX":         `$ OK [Error="Microsoft.Exchange.Data.Storage.WrongServerException: Cross Server access is not allowed" AuthResult=0] completed.`,
		`UID COPY 1 "Archive"`: "* OK [COPYUID 14  ]\r\n$ OK [COPYUID 14  ] COPY completed.",
		"UID FETCH 2":          `$ NO [Error="AuthFailed:LogonDenied" Proxy=a:993:SSL] FETCH failed.`,
	}))
	must(t, b.Move(t.Context(), []uint32{1}, "Archive"))
	wantError(t, b.Fetch(t.Context(), []uint32{2}, noLimit, nil), "AuthFailed:LogonDenied")
}

func TestMendingLeavesMailAlone(t *testing.T) {
	const odd = "* OK [Error=\"x\"] fine {3}\r\n"
	for _, padding := range []int{0, 16<<10 - 24, 16<<10 - 20, 40_000} {
		fetch := fmt.Sprintf("* 1 FETCH (%s BODY[] {%d}\r\n%s)\r\n", strings.Repeat("x", padding), 2*len(odd), odd+odd)
		client, server := net.Pipe()
		go func() {
			_, _ = io.WriteString(server, odd+fetch+odd)
			_ = server.Close()
		}()
		got, err := io.ReadAll(iotest.HalfReader(mended(client, "")))
		if repaired := strings.Replace(odd, "[", "(", 1); string(got) != repaired+fetch+repaired || err != nil {
			t.Errorf("padding %d: %v\n%s", padding, err, strings.ReplaceAll(string(got), "xx", ""))
		}
	}
}
