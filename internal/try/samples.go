package try

import (
	"cmp"
	"strings"

	"github.com/mailrun/mailrun/internal/demo/mailpage"
	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/settings"
)

// samples gives the mail page a form for each process that mail can start, and one for "help".
func samples(s *settings.Settings) (all []mailpage.Sample) {
	from := someone(s)
	for _, box := range s.Mailboxes {
		for _, p := range box.Processes {
			var text strings.Builder
			for _, param := range p.Params {
				text.WriteString(param.Name + ": " + param.Default + "\n")
			}
			subject := p.Name
			if len(p.Subjects) > 0 {
				subject = p.Subjects[0]
			}
			all = append(all, mailpage.Sample{
				Name: "process-" + p.Name, Title: p.Title().In(s.Language),
				Draft: sandbox.Draft{From: from, To: []string{box.Robot.Address}, Subject: subject, Text: text.String()},
			})
		}
	}
	return append(all, mailpage.Sample{Name: "help", Title: "Help", Draft: sandbox.Draft{From: from, Subject: "help"}})
}

// someone returns an address that may start work, as far as the settings show one.
func someone(s *settings.Settings) string {
	if directory, err := s.People(); err == nil {
		for _, person := range directory.All() {
			if allowed, _ := s.Admits(s.Senders.Allow, person.Address); allowed {
				return person.Address
			}
		}
	}
	for _, entry := range s.Senders.Allow {
		local, domain, _ := strings.Cut(entry, "@")
		if local == "*" {
			return "you@" + cmp.Or(domain, "example.com")
		}
		if local != "" {
			return entry
		}
	}
	return ""
}
