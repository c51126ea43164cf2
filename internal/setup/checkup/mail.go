package checkup

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/mail/imap"
	"github.com/mailrun/mailrun/internal/mail/smtp"
	"github.com/mailrun/mailrun/internal/settings"
)

// mailbox counts the inbox's mail: what dispatch would take, and what is too old for it.
type mailbox struct{ due, old int }

func (r *report) imap(ctx context.Context, s *settings.Settings) (mail mailbox) {
	account := &s.IMAP.Account
	if !r.worthTrying(account, "dispatch") {
		return mail
	}
	box, err := imap.Open(ctx, imap.Options{Account: account, Inbox: s.IMAP.Inbox, ReadOnly: true})
	if err == nil {
		defer box.Close()
		mail, err = countMail(ctx, box, s.IMAP)
	}
	if err == nil {
		r.add(OK, "signed in to %s as %s; %s has %s for the robot", account.Addr(), account.Username, s.IMAP.Inbox, Count(mail.due, "mail"))
		err = r.folders(ctx, box, s.IMAP)
	}
	if err != nil {
		r.unreached(err, r.mailFix(account, err))
	}
	return mail
}

func countMail(ctx context.Context, box *imap.Inbox, imap settings.IMAP) (mail mailbox, err error) {
	earliest := slices.MaxFunc([]time.Time{imap.Since, time.Now().Add(-imap.MaxAge.Duration)}, time.Time.Compare)
	due, err := box.List(ctx, earliest, 0)
	if mail.due = len(due); err == nil {
		mail.old, err = box.Count(ctx, imap.Since, earliest)
	}
	return mail, err
}

func (r *report) folders(ctx context.Context, box *imap.Inbox, imap settings.IMAP) error {
	for _, folder := range slices.Compact([]string{imap.Archive, imap.Rejected}) {
		found, err := box.HasFolder(ctx, folder)
		if err != nil {
			return err
		}
		if !found {
			r.add(Warning, "there is no folder %q yet; dispatch makes it when it is needed, if this login may make folders", folder)
		}
	}
	return nil
}

func (r *report) oldMail(s *settings.Settings, mail mailbox, dispatched bool) {
	now := time.Now().In(s.Zone)
	if s.IMAP.Since.IsZero() && !dispatched && mail.due > 0 {
		r.add(Warning, "the first dispatch will act on %s already in the inbox; to leave earlier mail alone, write since = %s under [imap]",
			Count(mail.due, "mail"), now.Add(time.Second).Format(time.RFC3339))
	}
	if s.IMAP.Since.After(now.Add(time.Minute)) {
		r.add(Warning, "mail that arrives before %s is never taken; if the robot should start now, correct since", s.IMAP.Since.Format(time.RFC3339))
	}
	if mail.old > 0 {
		r.add(Warning, "the inbox has %s older than max_age, which dispatch leaves alone and alerts on; move old mail away, set since, or raise max_age to run it",
			Count(mail.old, "mail"))
	}
}

func (r *report) smtp(ctx context.Context, s *settings.Settings) {
	account := &s.SMTP.Account
	if !r.worthTrying(account, "send") {
		return
	}
	conn, err := smtp.Dial(ctx, account, s.SMTP.Helo)
	if err != nil {
		r.unreached(err, r.mailFix(account, err))
		return
	}
	defer conn.Close()
	if account.Username == "" {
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

// mailFix is for the errors that come without one. The others end in a semicolon and their fix.
func (r *report) mailFix(account *auth.Account, err error) string {
	_, unknownName := errors.AsType[*net.DNSError](err)
	switch silent := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, auth.ErrSilent); {
	case strings.Contains(err.Error(), "; "):
		return ""
	case strings.Contains(err.Error(), "OAuth token"):
		return "check the oauth table, and that this machine may reach the token endpoint"
	case unknownName:
		return fmt.Sprintf("check %s.host and this machine's DNS", r.topic)
	case silent && account.TLS != auth.ImplicitTLS:
		return fmt.Sprintf(`check %s.host and port, and any firewall; ports 993 and 465 stay silent without tls = "implicit"`, r.topic)
	}
	return fmt.Sprintf("check %s.host, port and tls, and that the server is up and no firewall is in the way", r.topic)
}

// unreached reports a server's error. One about a secret has its own fix.
func (r *report) unreached(err error, fix string) {
	text := strings.ReplaceAll(err.Error(), context.DeadlineExceeded.Error(), "no answer in time")
	if fix != "" && !settings.Wrong(err) {
		text += "; " + fix
	}
	r.add(Problem, "%s", strings.Join(strings.Fields(text), " "))
}
