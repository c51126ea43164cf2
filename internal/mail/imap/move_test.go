package imap

import (
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/mailrun/mailrun/internal/testbed"
)

func wantCounts(t *testing.T, server *testbed.IMAPServer, counts map[string]int) {
	t.Helper()
	for folder, want := range counts {
		if got := server.Count(folder); got != want {
			t.Errorf("%s holds %d mails, want %d", folder, got, want)
		}
	}
}

func TestMoveSparesOtherMailWhateverTheServerOffers(t *testing.T) {
	for name, c := range map[string]struct {
		caps []imap.Cap
		left int // the other client's flagged mail, and ours if it cannot be expunged alone
	}{
		"MOVE":    {[]imap.Cap{imap.CapMove}, 2},
		"UIDPLUS": {[]imap.Cap{imap.CapUIDPlus}, 2},
		"neither": {nil, 4},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
				deliver(server, 3)
				server.DeliverAt(sample(4), time.Now(), imap.FlagDeleted)
				b := open(t, &server.Account)
				must(t, b.Move(t.Context(), []uint32{1, 3, 99}, "処理済み&x"))
				must(t, b.Move(t.Context(), []uint32{98}, "処理済み&x"))
				must(t, b.Move(t.Context(), nil, "Unused"))
				wantCounts(t, server, map[string]int{"INBOX": c.left, "処理済み&x": 2})
				wantUIDs(t, list(t, b, time.Time{}), 2)
				for folder, want := range map[string]bool{"処理済み&x": true, "Unused": false, "*": false} {
					if found, err := b.HasFolder(t.Context(), folder); found != want || err != nil {
						t.Errorf("HasFolder(%q) = %v, %v", folder, found, err)
					}
				}
			}, testbed.Capabilities(c.caps...))
		})
	}
}

func TestMoveAllowsForOtherClients(t *testing.T) {
	for name, caps := range map[string][]imap.Cap{"MOVE": {imap.CapMove, imap.CapUIDPlus}, "COPY": {imap.CapUIDPlus}} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
				deliver(server, 4)
				b, rival := open(t, &server.Account), open(t, &server.Account)
				must(t, b.Move(t.Context(), []uint32{1}, "Archive"))
				must(t, server.Client().Rename("Archive", "Old", nil).Wait())
				must(t, b.Move(t.Context(), []uint32{2}, "Archive"))
				must(t, rival.Move(t.Context(), []uint32{3}, "Archive"))
				var fetched []uint32
				must(t, b.Fetch(t.Context(), []uint32{3, 4}, noLimit, func(uid uint32, raw []byte, _ bool) error {
					if string(raw) != string(sample(int(uid))) {
						t.Errorf("mail %d is %q", uid, raw)
					}
					fetched = append(fetched, uid)
					return nil
				}))
				must(t, b.Move(t.Context(), []uint32{3, 4}, "Archive"))
				if kept := server.Count("Archive") + server.Count("Old"); kept < 4 || server.Count("INBOX") != 0 || len(fetched) == 0 {
					t.Errorf("%d mails kept, %d left, %v fetched", kept, server.Count("INBOX"), fetched)
				}
			}, testbed.Capabilities(caps...))
		})
	}
}

func TestFoldersAreSpeltAsTheServerWants(t *testing.T) {
	t.Parallel()
	server := testbed.IMAP(t, testbed.Dovecot("namespace inbox {\n inbox = yes\n prefix = INBOX.\n separator = .\n}"))
	deliver(server, 3)
	b := open(t, &server.Account)
	for i, folder := range []string{"Archive", "Robot/却下", "INBOX/Archive"} {
		must(t, b.Move(t.Context(), []uint32{uint32(i + 1)}, folder))
	}
	wantCounts(t, server, map[string]int{"INBOX": 0, "INBOX.Archive": 2, "INBOX.Robot.却下": 1})
	sub, err := Open(t.Context(), Options{Account: &server.Account, Inbox: "Robot/却下"})
	must(t, err)
	defer sub.Close()
	wantUIDs(t, list(t, sub, time.Time{}), 1)
}

func TestIMAP4rev2IsEnabledBeforeNamesGoAsUTF8(t *testing.T) {
	t.Parallel()
	server := testbed.IMAP(t, testbed.Embedded(), testbed.Capabilities(imap.CapIMAP4rev2))
	deliver(server, 1)
	proxy := testbed.Proxy(t, server.Addr)
	b := open(t, proxy.Reroute(server.Account))
	must(t, b.Move(t.Context(), list(t, b, time.Time{}), "処理済み"))
	wantCounts(t, server, map[string]int{"INBOX": 0, "処理済み": 1})
	if commands := sent(proxy); !strings.Contains(commands, "ENABLE IMAP4rev2") {
		t.Errorf("no ENABLE in:\n%s", commands)
	}
}

func TestMailStaysWhenItCannotBeCopied(t *testing.T) {
	t.Parallel()
	server := testbed.IMAP(t, testbed.Capabilities(imap.CapUIDPlus),
		testbed.Dovecot("mail_plugins = quota\nplugin {\n quota = count:q\n quota_vsizes = yes\n quota_rule = *:messages=1\n}"))
	deliver(server, 1)
	b := open(t, &server.Account)
	wantError(t, b.Move(t.Context(), []uint32{1}, "Archive"), "Archive", "Quota")
	wantError(t, b.Move(t.Context(), []uint32{1}, "inbox"), "the inbox itself")
	wantUIDs(t, list(t, b, time.Time{}), 1)
}

func TestReadOnlyChangesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		deliver(server, 1)
		proxy := testbed.Proxy(t, server.Addr)
		b, err := Open(t.Context(), Options{Account: proxy.Reroute(server.Account), ReadOnly: true})
		must(t, err)
		defer b.Close()
		wantError(t, b.Move(t.Context(), list(t, b, time.Time{}), "Archive"), "read-only")
		if commands := sent(proxy); !strings.Contains(commands, "EXAMINE") || strings.Contains(commands, "CREATE") {
			t.Errorf("sent:\n%s", commands)
		}
	})
}
