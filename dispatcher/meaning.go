package dispatcher

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/settings"
)

// notMeant says why a mail whose subject names a process is no request even so. It is zero if the mail is one, as
// any mail is that the process's match takes.
func (d decision) notMeant(s *settings.Settings) catalog.Text {
	if d.process.Match != nil {
		if key, _ := d.misfit(s, d.process); key == "" {
			return catalog.Text{}
		}
	}
	robot := strings.ToLower(d.mailbox.Robot.Address)
	switch {
	case d.mail.Invitation:
		return catalog.IsInvitation
	case slices.Contains(d.mail.Cc, robot) && !slices.Contains(d.mail.To, robot):
		return catalog.RobotOnlyOnCc
	}
	return catalog.Text{}
}

// isPasswordMail recognises the mail that a gateway sends after one whose files it has encrypted. It has the first
// mail's sender and subject, so it would start the same process again, by its subject or by `match`.
func (d decision) isPasswordMail() bool {
	attached := slices.ContainsFunc(d.mail.Files, isAttached)
	return !attached && route.IsPasswordMail(d.mail.Subject, d.mail.Written, len(d.reading.Values) > 0)
}
