package imap

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/testbed"
)

const noLimit = 1 << 30

// onBoth runs a test on Dovecot, where it is installed, and on the demo's server.
func onBoth(t *testing.T, test func(*testing.T, *testbed.IMAPServer), options ...testbed.Option) {
	t.Helper()
	t.Parallel()
	for name, choice := range map[string][]testbed.Option{"installed": nil, "embedded": {testbed.Embedded()}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, testbed.IMAP(t, slices.Concat(options, choice)...))
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, account *auth.Account) *Inbox {
	t.Helper()
	b, err := Open(t.Context(), Options{Account: account})
	must(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func openByProxy(t *testing.T, server *testbed.IMAPServer) (*Inbox, *testbed.FaultProxy) {
	t.Helper()
	proxy := testbed.Proxy(t, server.Addr)
	b := open(t, proxy.Reroute(server.Account))
	proxy.Requests()
	return b, proxy
}

func header(n int) string { return fmt.Sprintf("Subject: mail %d\r\n\r\n", n) }
func sample(n int) []byte { return []byte(header(n) + strings.Repeat("some words\r\n", 100)) }

func deliver(server *testbed.IMAPServer, count int) {
	for n := 1; n <= count; n++ {
		server.Deliver(sample(n))
	}
}

func list(t *testing.T, b *Inbox, since time.Time) (uids []uint32) {
	t.Helper()
	entries, err := b.List(t.Context(), since, 0)
	must(t, err)
	for _, e := range entries {
		uids = append(uids, e.UID)
	}
	return uids
}

func wantUIDs(t *testing.T, got []uint32, want ...uint32) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("UIDs are %v, want %v", got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range append(parts, "IMAP server ") {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error is %v, want one with %q", err, part)
		}
	}
	if strings.Contains(err.Error(), "s3cret") {
		t.Errorf("the error shows a secret: %v", err)
	}
}

func sent(proxy *testbed.FaultProxy) string { return strings.Join(proxy.Requests(), "") }

func TestEmptyInboxCostsOnlyLoginAndSelect(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		proxy := testbed.Proxy(t, server.Addr)
		b := open(t, proxy.Reroute(server.Account))
		b.openedAt = time.Now().Add(time.Hour) // however slow this machine is
		wantUIDs(t, list(t, b, time.Time{}))
		_, err := b.Count(t.Context(), time.Time{}, time.Now())
		must(t, err)
		if commands := sent(proxy); strings.Count(commands, "\n") != 2 || b.Validity() == 0 {
			t.Errorf("validity %d, after:\n%s", b.Validity(), commands)
		}
		deliver(server, 1)
		wantUIDs(t, list(t, b, time.Time{}), 1)
	})
}

func TestListIsOldestFirstAndLeavesOutDeleted(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		now := time.Now().Truncate(time.Second)
		server.DeliverAt(sample(1), now, imap.FlagSeen)
		server.DeliverAt(sample(2), now, imap.FlagDeleted)
		server.DeliverAt(sample(3), now.Add(-time.Hour))
		b := open(t, &server.Account)
		entries, err := b.List(t.Context(), time.Time{}, 0)
		must(t, err)
		if e := entries[0]; e.Size != int64(len(sample(3))) || !e.Arrived.Equal(now.Add(-time.Hour)) {
			t.Errorf("the first entry is %+v", e)
		}
		server.DeliverAt(sample(4), now)
		wantUIDs(t, list(t, b, time.Time{}), 3, 1, 4)
	})
}

func TestOldMailIsNotFetched(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		since := time.Date(2026, 4, 10, 0, 30, 0, 0, time.FixedZone("JST", 9*3600))
		west := time.FixedZone("", -11*3600)
		for _, arrived := range []time.Time{since.Add(-30 * day), since.Add(-time.Second), since.In(west), since.Add(day)} {
			server.DeliverAt(sample(0), arrived)
		}
		b, proxy := openByProxy(t, server)
		wantUIDs(t, list(t, b, since.Add(time.Millisecond)), 3, 4)
		if commands := sent(proxy); !strings.Contains(commands, "FETCH 2:4 ") {
			t.Errorf("want a FETCH of only the last three:\n%s", commands)
		}
		wantUIDs(t, list(t, b, since), 3, 4)
		if commands := sent(proxy); strings.Contains(commands, "FETCH") {
			t.Errorf("the same mails were fetched again:\n%s", commands)
		}
	})
}

func TestCountIsExactInAnyZone(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		const step = 7 * time.Hour
		at := func(n int) time.Time { return time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(n) * step) }
		for n := range 60 {
			server.DeliverAt(sample(n), at(n).In(time.FixedZone("", (n%3-1)*12*3600)))
		}
		server.DeliverAt(sample(0), at(30), imap.FlagDeleted)
		b := open(t, &server.Account)
		check := func(from, before time.Time, want int) {
			if got, err := b.Count(t.Context(), from, before); got != want || err != nil {
				t.Errorf("from %v before %v: %d, %v; want %d", from, before, got, err, want)
			}
		}
		for from := 0; from < 60; from += 11 {
			check(time.Time{}, at(from), from)
			for before := 0; before <= 60; before += 6 {
				check(at(from), at(before), max(0, before-from))
			}
		}
	})
}

func TestFetchGivesWholeMailsOrHeaders(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		large := append(sample(2), strings.Repeat("more\r\n", 50_000)...)
		for _, raw := range [][]byte{sample(1), large, sample(3)} {
			server.Deliver(raw)
		}
		b := open(t, &server.Account)
		var got []string
		must(t, b.Fetch(t.Context(), []uint32{1, 2, 3, 99}, int64(len(sample(1))), func(uid uint32, raw []byte, whole bool) error {
			got = append(got, fmt.Sprint(uid, whole, string(raw)))
			return nil
		}))
		want := []string{fmt.Sprint(1, true, string(sample(1))), fmt.Sprint(2, false, header(2)), fmt.Sprint(3, true, string(sample(3)))}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		got = nil
		must(t, b.Headers(t.Context(), []uint32{2, 99}, func(_ uint32, raw []byte) error {
			got = append(got, string(raw))
			return nil
		}))
		if !slices.Equal(got, []string{header(2)}) {
			t.Errorf("the headers are %q", got)
		}
		must(t, b.Stream(t.Context(), 2, func(r io.Reader) error {
			raw, err := io.ReadAll(r)
			if !slices.Equal(raw, large) {
				t.Errorf("streamed %d bytes of %d", len(raw), len(large))
			}
			return err
		}))
		wantError(t, b.Stream(t.Context(), 99, nil), mail.ErrGone.Error())
		if seen, err := b.search(&imap.SearchCriteria{Flag: []imap.Flag{imap.FlagSeen}}); len(seen) > 0 || err != nil {
			t.Errorf("marked as read: %v, %v", seen, err)
		}
	})
}

func TestCallersErrorEndsAFetchAndKeepsTheConnection(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		deliver(server, 3)
		b, calls := open(t, &server.Account), 0
		must(t, b.Fetch(t.Context(), nil, noLimit, nil))
		err := b.Fetch(t.Context(), []uint32{1, 2, 3}, noLimit, func(uint32, []byte, bool) error {
			calls++
			return io.ErrShortBuffer
		})
		if !errors.Is(err, io.ErrShortBuffer) || strings.Contains(err.Error(), "IMAP") || calls != 1 {
			t.Errorf("%d calls, then %v", calls, err)
		}
		must(t, b.Stream(t.Context(), 1, func(io.Reader) error { return nil }))
		wantUIDs(t, list(t, b, time.Time{}), 1, 2, 3)
	})
}

func TestLongListsGoInBatches(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		deliver(server, 601)
		b, proxy := openByProxy(t, server)
		uids, fetched := list(t, b, time.Time{}), 0
		proxy.Requests()
		must(t, b.Fetch(t.Context(), uids, noLimit, func(uint32, []byte, bool) error {
			fetched++
			return nil
		}))
		must(t, b.Move(t.Context(), uids, "Archive"))
		commands := sent(proxy)
		if fetched != 601 || server.Count("Archive") != 601 || strings.Count(commands, "FETCH") != 2 || strings.Count(commands, "MOVE") != 2 {
			t.Errorf("fetched %d and moved %d with:\n%s", fetched, server.Count("Archive"), commands)
		}
	})
}
