package dispatcher

import (
	"fmt"
	"strings"

	"github.com/mailrun/mailrun/internal/settings"
)

// Rule says why one process is the one that a mail is for, or why it is not.
type Rule struct {
	Process string `json:"process"`
	Fits    bool   `json:"fits"`
	Reason  string `json:"reason"`
}

// rules accounts for every process, in file order.
func (d decision) rules(s *settings.Settings) []Rule {
	asked, _ := d.askedFor(s) // It gave no error when the mail was decided.
	rules := make([]Rule, len(s.Processes))
	for i, p := range s.Processes {
		fits, reason := d.account(s, p, asked)
		rules[i] = Rule{Process: p.Name, Fits: fits, Reason: reason}
	}
	return rules
}

func (d decision) account(s *settings.Settings, p *settings.Process, asked choice) (fits bool, reason string) {
	switch {
	case !p.IsOffered() && p.Match == nil:
		return false, "it starts by its schedule alone"
	case p.Mailbox != d.mailbox.Name:
		return false, "it takes mail from mailbox " + p.Mailbox
	case d.answers:
		return false, "the mail answers a notice"
	case d.automatic != "" && !d.mayMatch(s):
		return false, "bounces, receipts and a robot's own mail start nothing"
	case p == d.process && d.byMatch:
		return true, "its match fits"
	case p == d.process && !d.closed && d.automatic == "":
		return true, "the mail asks for it"
	}
	var reasons []string
	switch {
	case p == asked.process && asked.closed:
		return false, "the mail asks for it, but its senders do not have " + d.mail.From
	case p == asked.process:
		reasons = append(reasons, "the mail asks for it, but is automatic")
	case p.IsOffered():
		reasons = append(reasons, "the mail does not ask for it")
	}
	if p.Match != nil {
		reasons = append(reasons, d.accountMatch(s, p))
	}
	return false, strings.Join(reasons, ", and ")
}

// accountMatch says why a process's match did not take the mail.
func (d decision) accountMatch(s *settings.Settings, p *settings.Process) string {
	key, err := d.misfit(s, p)
	switch {
	case err != nil:
		return err.Error()
	case key == bySenders:
		return "its senders do not have " + d.mail.From
	case key == byFrom:
		return fmt.Sprintf("%s does not have %s", key, d.mail.From)
	case key == byTo:
		return fmt.Sprintf("nobody on To or Cc is in %s (%s)", key, strings.Join(p.Match.To, ", "))
	case key == bySubject:
		return fmt.Sprintf("the subject does not fit %s (%s)", key, p.Match.Subject)
	case key == byFiles:
		return fmt.Sprintf("no file fits %s (%s)", key, strings.Join(p.Match.Files, ", "))
	case d.automatic != "" && !p.Automatic:
		return "its match fits, but the mail is automatic, and it lacks automatic = true"
	}
	return "its match fits, but " + d.process.Name + " comes first"
}
