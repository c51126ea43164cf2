package imap

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/testbed"
)

const shortPatience = 100 * time.Millisecond

// drain is a whole dispatch. It moves only what it was given, and checks that each mail is whole.
func drain(ctx context.Context, t *testing.T, account *auth.Account) error {
	b, err := Open(ctx, Options{Account: account})
	if err != nil {
		return err
	}
	defer b.Close()
	entries, err := b.List(ctx, time.Time{}, 0)
	var uids, given []uint32
	for _, e := range entries {
		uids = append(uids, e.UID)
	}
	if err == nil {
		err = b.Fetch(ctx, uids, noLimit, func(uid uint32, raw []byte, _ bool) error {
			if string(raw) != string(sample(1)) {
				t.Errorf("mail %d came as %q", uid, raw)
			}
			given = append(given, uid)
			return nil
		})
	}
	if err == nil {
		err = b.Move(ctx, given, "Archive")
	}
	return err
}

func TestNoCutLosesMail(t *testing.T) {
	for name, c := range map[string]struct {
		caps     []imap.Cap
		commands []string
	}{
		"MOVE": {[]imap.Cap{imap.CapMove}, []string{"LOGIN", "SELECT", "SEARCH", "INTERNALDATE", "BODY.PEEK", "LIST", "MOVE"}},
		"COPY": {[]imap.Cap{imap.CapUIDPlus}, []string{"COPY", "STORE", "EXPUNGE"}},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
				proxy := testbed.Proxy(t, server.Addr)
				account := proxy.Reroute(server.Account)
				for _, command := range c.commands {
					for _, fault := range []testbed.Fault{{Before: true}, {}, {Reply: 5}} {
						archived := server.Count("Archive")
						server.Deliver(sample(1))
						fault.Request = command
						proxy.Arm(fault)
						wantError(t, drain(t.Context(), t, account), proxy.Addr)
						must(t, drain(t.Context(), t, account))
						if server.Count("Archive") == archived {
							t.Errorf("%+v lost the mail", fault)
						}
					}
				}
			}, testbed.Capabilities(c.caps...))
		})
	}
}

func TestCutOffMailIsNeverAMail(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		deliver(server, 1)
		never := func(uint32, []byte, bool) error { return errors.New("half a mail was handed on") }
		for _, call := range []func(*Inbox) error{
			func(b *Inbox) error { return b.Fetch(t.Context(), []uint32{1}, noLimit, never) },
			func(b *Inbox) error { return b.Fetch(t.Context(), []uint32{1}, 10, never) },
			func(b *Inbox) error { return b.Stream(t.Context(), 1, func(io.Reader) error { return nil }) },
		} {
			for _, stall := range []bool{false, true} {
				b, proxy := openByProxy(t, server)
				b.options.Patience = shortPatience
				proxy.Arm(testbed.Fault{Request: "BODY.PEEK", Reply: 500, Stall: stall})
				wantError(t, call(b), "fetching mail")
			}
		}
	})
}

func TestEveryWaitEnds(t *testing.T) {
	t.Parallel()
	server := testbed.IMAP(t)
	deliver(server, 1)
	for request, call := range map[string]func(context.Context, *Inbox) error{
		"SEARCH": func(ctx context.Context, b *Inbox) error { _, err := b.List(ctx, time.Time{}, 0); return err },
		"FETCH":  func(ctx context.Context, b *Inbox) error { return b.Headers(ctx, []uint32{1}, nil) },
		"MOVE":   func(ctx context.Context, b *Inbox) error { return b.Move(ctx, []uint32{9}, "Archive") },
		"IDLE":   func(ctx context.Context, b *Inbox) error { return b.Wait(ctx, time.Hour) },
	} {
		b, proxy := openByProxy(t, server)
		b.options.Patience = shortPatience
		proxy.Arm(testbed.Fault{Request: request, Stall: true})
		wantError(t, call(t.Context(), b), "no answer for 100ms")

		b, proxy = openByProxy(t, server)
		ctx, cancel := context.WithCancel(t.Context())
		struck := proxy.Arm(testbed.Fault{Request: request, Stall: true})
		go func() { <-struck; cancel() }()
		if err := call(ctx, b); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling %s gave %v", request, err)
		}
	}
}

func TestSilentGreetingEnds(t *testing.T) {
	for _, mode := range []string{auth.NoTLS, auth.StartTLS, auth.ImplicitTLS} {
		server := testbed.IMAP(t, testbed.Embedded(), testbed.TLS(mode))
		proxy := testbed.Proxy(t, server.Addr)
		proxy.Stall()
		_, err := Open(t.Context(), Options{Account: proxy.Reroute(server.Account), Patience: shortPatience})
		wantError(t, err, "no answer")
	}
}

func TestASlowCallerIsNotASilentServer(t *testing.T) {
	t.Parallel()
	server := testbed.IMAP(t, testbed.Embedded())
	deliver(server, 1)
	b := open(t, &server.Account)
	b.options.Patience = 5 * shortPatience
	must(t, b.Fetch(t.Context(), []uint32{1}, noLimit, func(uint32, []byte, bool) error {
		time.Sleep(7 * shortPatience)
		return nil
	}))
	wantUIDs(t, list(t, b, time.Time{}), 1)
}

// scripted is a server that answers each command by its text, for what real ones do only rarely.
// "$" in an answer stands for the command's tag.
func scripted(t *testing.T, answers map[string]string) *auth.Account {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprint(conn, "* PREAUTH [CAPABILITY IMAP4rev1] hello\r\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			tag, command, _ := strings.Cut(lines.Text(), " ")
			command, _, _ = strings.Cut(command, " (")
			fmt.Fprint(conn, strings.ReplaceAll(cmp.Or(answers[command], "$ OK done"), "$", tag), "\r\n")
		}
	}()
	return &auth.Account{Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: auth.NoTLS}
}

func TestUnreadableMailHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	b := open(t, scripted(t, map[string]string{
		"UID FETCH 1:6": "* 1 FETCH (UID 1 BODY[] {3}\r\none)\r\n$ NO cannot read",
		"UID FETCH 2":   "$ NO cannot read",
		"UID FETCH 3":   "* 3 FETCH (UID 3 BODY[] NIL)\r\n$ OK done",
		"UID FETCH 4":   "* 4 FETCH (UID 4 BODY[] {0}\r\n)\r\n$ OK done",
		"UID FETCH 5":   "$ NO [EXPUNGEISSUED] gone",
		"UID FETCH 6":   "* 6 FETCH (UID 6 BODY[] \"six\")\r\n$ OK done",
	}))
	var given []uint32
	each := func(uid uint32, _ []byte, _ bool) error {
		given = append(given, uid)
		return nil
	}
	must(t, b.Fetch(t.Context(), []uint32{1, 2, 3, 4, 5, 6}, noLimit, each))
	must(t, b.Fetch(t.Context(), []uint32{5}, noLimit, each))
	wantError(t, b.Fetch(t.Context(), []uint32{2}, noLimit, each), "cannot read")
	wantUIDs(t, given, 1, 6)
}

func TestInboxThatCannotBeEmptiedIsRefused(t *testing.T) {
	t.Parallel()
	_, err := Open(t.Context(), Options{Account: scripted(t, map[string]string{"SELECT INBOX": "$ OK [READ-ONLY] done"})})
	wantError(t, err, "read-only")
}
