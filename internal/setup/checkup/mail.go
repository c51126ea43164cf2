package checkup

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/mail/transport"
	"github.com/mailrun/mailrun/internal/settings"
)

// A mailboxCheck tries one mailbox's servers.
type mailboxCheck struct {
	box              *settings.Mailbox
	reading, sending report
	mail             inboxCount
}

// inboxCount is the mail that dispatch would take, and the mail that is too old for it.
type inboxCount struct{ due, old int }

func startMailboxCheck(ctx context.Context, servers *sync.WaitGroup, box *settings.Mailbox) *mailboxCheck {
	c := &mailboxCheck{box: box, reading: report{topic: "imap"}, sending: report{topic: "smtp"}}
	if box.Graph != nil {
		c.reading.topic = "graph"
		c.sending.topic = "graph"
	} else {
		servers.Go(func() { c.sending.smtp(ctx, box) })
	}
	servers.Go(func() {
		c.mail = c.reading.inbox(ctx, box)
		if box.Graph != nil {
			c.sending.graph(ctx, box)
		}
	})
	return c
}

// findings is for when the servers have answered.
func (c *mailboxCheck) findings(s *settings.Settings, dispatched bool) []Finding {
	c.reading.oldMail(s, c.box, c.mail, dispatched)
	return about(c.box, slices.Concat(c.reading.findings, c.sending.findings))
}

// about names the mailbox in each finding, unless it is the main one.
func about(box *settings.Mailbox, findings []Finding) []Finding {
	for i := range findings {
		if !box.IsMain() {
			findings[i].Text = "mailbox " + box.Name + ": " + findings[i].Text
		}
	}
	return findings
}

func (r *report) inbox(ctx context.Context, box *settings.Mailbox) (count inboxCount) {
	account := &box.IMAP.Account
	login := account.Addr() + " as " + account.Username
	if box.Graph != nil {
		login = box.Graph.URL + " for " + box.Graph.User
	} else if !r.worthTrying(account, "dispatch") {
		return count
	}
	inbox, err := transport.Open(ctx, box, true)
	if err == nil {
		defer inbox.Close()
		count, err = countMail(ctx, inbox, box)
	}
	if err == nil {
		r.add(OK, "signed in to %s; %s has %s for the robot", login, box.Reading.Inbox, Count(count.due, "mail"))
		err = r.folders(ctx, inbox, box.Reading)
	}
	switch {
	case err == nil:
	case box.Graph != nil:
		r.unreached(err, graphFix(err))
	default:
		r.unreached(err, r.mailFix(account, err))
	}
	return count
}

func countMail(ctx context.Context, inbox mail.Mailbox, box *settings.Mailbox) (count inboxCount, err error) {
	earliest := box.Reading.Earliest()
	listing, err := inbox.List(ctx, earliest, "")
	count.due = len(listing.Entries)
	if err == nil && !box.Leaves() { // Where people read too, old mail is theirs.
		count.old, err = inbox.Count(ctx, box.Reading.Since, earliest)
	}
	return count, err
}

func (r *report) folders(ctx context.Context, inbox mail.Mailbox, reading settings.Reading) error {
	for _, folder := range slices.Compact([]string{reading.Archive, reading.Rejected}) {
		found, err := inbox.HasFolder(ctx, folder)
		if err != nil {
			return err
		}
		if !found {
			r.add(Warning, "there is no folder %q yet; dispatch makes it when it is needed, if this login may make folders", folder)
		}
	}
	return nil
}

func (r *report) oldMail(s *settings.Settings, box *settings.Mailbox, count inboxCount, dispatched bool) {
	now := time.Now().In(s.Zone)
	since := box.Reading.Since
	// Another mailbox may have inherited a since from long before it was added.
	if (since.IsZero() || !box.IsMain()) && !dispatched && count.due > 0 {
		r.add(Warning, "the first dispatch will act on %s already in the inbox; to leave earlier mail alone, write since = %s under [%s]",
			Count(count.due, "mail"), now.Add(time.Second).Format(time.RFC3339), r.topic)
	}
	if since.After(now.Add(time.Minute)) {
		r.add(Warning, "mail that arrives before %s is never taken; if the robot should start now, correct since", since.Format(time.RFC3339))
	}
	if count.old > 0 {
		r.add(Warning, "the inbox has %s older than max_age, which dispatch leaves alone and alerts on; move old mail away, set since, or raise max_age to run it",
			Count(count.old, "mail"))
	}
}

func (r *report) smtp(ctx context.Context, box *settings.Mailbox) {
	account := &box.SMTP.Account
	if !r.worthTrying(account, "send") {
		return
	}
	conn, err := transport.Dial(ctx, box)
	if err != nil {
		r.unreached(err, r.mailFix(account, err))
		return
	}
	defer conn.Close()
	if err := conn.Probe(ctx, box.Robot.Address); err != nil {
		r.unreached(err, "check that this account may send as "+box.Robot.Address)
	} else if account.Username == "" {
		r.add(OK, "%s answers; there is no login to try", account.Addr())
	} else {
		r.add(OK, "signed in to %s as %s", account.Addr(), account.Username)
	}
}

// worthTrying keeps a real password from going to a host that nobody chose.
func (r *report) worthTrying(account *auth.Account, stage string) bool {
	switch {
	case account.Host == "":
		r.add(Warning, "there is no [%s] host, so %s cannot run here; add one, unless this is a worker's machine", r.topic, stage)
	case isExample(account.Host):
		r.add(Problem, "%s is only an example; write your server's name as %s.host", account.Host, r.topic)
	default:
		return true
	}
	return false
}

// mailFix is for the errors that come without one.
func (r *report) mailFix(account *auth.Account, err error) string {
	_, unknownName := errors.AsType[*net.DNSError](err)
	switch silent := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, auth.ErrSilent); {
	case hasFix(err):
		return ""
	case errors.Is(err, auth.ErrNoToken):
		return "check the oauth table, and that this machine may reach the token endpoint"
	case unknownName:
		return fmt.Sprintf("check %s.host and this machine's DNS", r.topic)
	case silent && account.TLS != auth.ImplicitTLS:
		return fmt.Sprintf(`check %s.host and port, and any firewall; ports 993 and 465 stay silent without tls = "implicit"`, r.topic)
	}
	return fmt.Sprintf("check %s.host, port and tls, and that the server is up and no firewall is in the way", r.topic)
}

// hasFix reports whether an error says what to do, or is a server's own refusal, which no advice on connecting helps.
func hasFix(err error) bool { return auth.HasAdvice(err) || mail.IsRefusal(err) }

// unreached reports a server's error. One about a secret has its own fix.
func (r *report) unreached(err error, fix string) {
	text := strings.ReplaceAll(err.Error(), context.DeadlineExceeded.Error(), "no answer in time")
	if fix != "" && !settings.Wrong(err) {
		text += "; " + fix
	}
	r.add(Problem, "%s", strings.Join(strings.Fields(text), " "))
}
