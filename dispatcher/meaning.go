package dispatcher

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/settings"
)

// notMeant says why a mail whose subject names a process is no request even so. It is zero if the mail is one.
func notMeant(mail *parse.Mail, box *settings.Mailbox) catalog.Text {
	robot := strings.ToLower(box.Robot.Address)
	switch {
	case mail.Invitation:
		return catalog.IsInvitation
	case slices.Contains(mail.Cc, robot) && !slices.Contains(mail.To, robot):
		return catalog.RobotOnlyOnCc
	}
	return catalog.Text{}
}

// isPasswordMail recognises the mail that a gateway sends after one whose files it has encrypted. It has the first
// mail's sender and subject, so it would start the same process again, by its subject or by `match`.
func (d decision) isPasswordMail() bool {
	attached := slices.ContainsFunc(d.mail.Files, func(file parse.File) bool { return !file.Embedded })
	return !attached && route.IsPasswordMail(d.mail.Subject, d.mail.Written, len(d.reading.Values) > 0)
}
