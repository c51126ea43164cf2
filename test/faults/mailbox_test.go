//go:build linux

package faults

import (
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	"github.com/mailrun/mailrun/internal/testbed"
)

func TestDovecotRestartsDuringIdle(t *testing.T) {
	r := newRig(t, setup{proxied: true})
	up := r.start("run")
	for range byForm(2, 10) {
		r.awaitIdle()
		r.imap.Restart()
		r.ask(kinds...)
		r.await("the new mail to be dealt with", r.settled)
	}
	r.finishUp(allow{}, up)
}

// awaitIdle returns once the last thing that dispatch has sent is IDLE.
func (r *rig) awaitIdle() {
	r.Helper()
	r.await("IDLE", func() bool {
		requests := r.proxy["imap"].Requests()
		return len(requests) > 0 && strings.Contains(requests[len(requests)-1], "IDLE")
	})
}

// The mailbox is rebuilt between the storing of some mails and their move. Their UIDs then belong to other mails.
func TestUIDValidityChanges(t *testing.T) {
	r := newRig(t, setup{proxied: true, inbox: "Requests", poll: "2s"})
	client := r.imap.Client()
	must(t, client.Create("Requests", nil).Wait())
	validity := func() uint32 {
		status, err := client.Status("Requests", &imap.StatusOptions{UIDValidity: true}).Wait()
		must(t, err)
		return status.UIDValidity
	}
	r.ask(single, report, batch)
	r.moveAll("INBOX", "Requests")
	was := validity()
	up := r.stallAt("run", "imap", testbed.Fault{Request: "UID MOVE", Before: true})
	r.proxy["imap"].Down()
	must(t, client.Rename("Requests", "Old", nil).Wait())
	must(t, client.Create("Requests", nil).Wait())
	r.ask(single, report, batch)
	r.moveAll("INBOX", "Requests")
	r.moveAll("Old", "Requests")
	if validity() == was {
		t.Fatal("UIDVALIDITY has not changed")
	}
	r.proxy["imap"].Heal()
	r.await("the mail to be dealt with", r.settled)

	// And once more under a connection that lives on. Dovecot may tell of that only when IDLE ends.
	r.awaitIdle()
	r.imap.SetValidity("Requests", 7)
	r.ask(single, report, batch)
	r.moveAll("INBOX", "Requests")
	r.finishUp(allow{}, up)
}

func (r *rig) moveAll(from, to string) {
	r.Helper()
	client := r.imap.Client()
	defer client.Close()
	_, err := client.Select(from, nil).Wait()
	must(r, err)
	_, err = client.Move(imap.UIDSet{{Start: 1}}, to).Wait()
	must(r, err)
}

func TestArchiveGoesMissing(t *testing.T) {
	r := newRig(t, setup{})
	up := r.start("run")
	r.ask(kinds...)
	r.await("the first mail to be dealt with", r.settled)
	must(t, r.imap.Client().Rename("Archive", "Last year", nil).Wait())
	r.ask(kinds...)
	r.await("the later mail to be dealt with", r.settled)
	r.moveAll("Last year", "Archive")
	r.finishUp(allow{}, up)
}

func TestInboxIsMissing(t *testing.T) {
	r := newRig(t, setup{inbox: "Requests"})
	r.ask(single, report)
	r.start("dispatch").expect(1)
	r.expectLogged("check the inbox setting")
	up := r.start("run")
	r.await("the stage to say that it waits", func() bool { return r.logged("will keep trying") })
	must(t, r.imap.Client().Create("Requests", nil).Wait())
	r.moveAll("INBOX", "Requests")
	r.finishUp(allow{}, up)
}

func (r *rig) logged(text string) bool {
	return slices.ContainsFunc(r.lines("log"), func(line string) bool { return strings.Contains(line, text) })
}

func (r *rig) expectLogged(text string) {
	r.Helper()
	if !r.logged(text) {
		r.Errorf("no stage logged %q", text)
	}
}
