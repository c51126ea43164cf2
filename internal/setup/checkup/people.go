package checkup

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/settings"
)

func overview(s *settings.Settings) []Finding {
	r := report{topic: "settings"}
	r.add(OK, "%s: %s", s.Path, Count(len(s.Processes), "process"))
	if len(s.Processes) == 0 {
		r.add(Warning, "there is nothing to ask for, so every request is rejected; add a [[process]]")
	}
	var unedited []string
	for key, addresses := range map[string][]string{"address": {s.Robot.Address}, "admins": s.Admins, "senders.allow": s.Senders.Allow} {
		if slices.ContainsFunc(addresses, isExample) {
			unedited = append(unedited, key)
		}
	}
	if slices.Sort(unedited); len(unedited) > 0 {
		r.add(Warning, "example.com is nobody's domain; write your own in %s", strings.Join(unedited, ", "))
	}
	return r.findings
}

// isExample reports whether a host or an address is still as `init` wrote it (RFC 2606 3).
func isExample(name string) bool { return settings.InDomain(name, "example.com") }

// peopleFile reads the people file, which loading the settings does not.
func peopleFile(s *settings.Settings) []Finding {
	if s.PeoplePath == "" {
		return nil
	}
	r := report{topic: "people"}
	directory, err := s.People()
	if err != nil {
		r.fail(err)
		return r.findings
	}
	for _, doubt := range directory.Doubts() {
		r.add(Warning, "%s; correct %s", doubt, s.PeoplePath)
	}
	for _, group := range s.NamedGroups() {
		if len(directory.Group(group)) == 0 {
			r.add(Warning, "nobody is in the group @%s; correct its name, or add it to someone's groups in %s", group, s.PeoplePath)
		}
	}
	return r.orOK("%s: %s", s.PeoplePath, Count(len(directory.All()), "address"))
}

func senders(s *settings.Settings) (findings []Finding) {
	for _, box := range s.Mailboxes {
		findings = append(findings, about(box, sendersOf(box))...)
	}
	return findings
}

func sendersOf(box *settings.Mailbox) []Finding {
	r := report{topic: "senders"}
	microsoft := box.HasMicrosoftServer()
	switch verify := box.Senders.Verify; {
	case verify == "none":
		r.add(Warning, `verify = "none" lets anyone who can mail the robot start and approve work under any name; `+
			`write "dmarc", "microsoft365" or "dkim" (docs/reference/senders.md)`)
	case verify == "microsoft365" && !microsoft && box.IMAP.Host != "":
		r.add(Warning, `verify = "microsoft365" believes headers that anyone can forge outside Microsoft 365; `+
			`unless %s leads there, write "dmarc" or "dkim"`, box.IMAP.Host)
	case verify != "microsoft365" && microsoft:
		r.add(Warning, `inside Microsoft 365, colleagues' mail does not pass verify = %q and is ignored; write "microsoft365"`, verify)
	case verify == "dmarc" && isExample(box.Senders.AuthservID):
		r.add(Warning, "authserv_id is still %q, so no mail is verified; "+
			"write the first word of the topmost Authentication-Results header of a mail in the inbox", box.Senders.AuthservID)
	}
	for _, p := range box.Processes {
		for _, entry := range p.Senders {
			if !mayOverlap(box.Senders.Allow, entry) {
				r.add(Warning, "process %q is open to %s, whose mail is ignored; add that to senders.allow", p.Name, entry)
			}
		}
	}
	return r.orOK("%s, verified by %s", strings.Join(box.Senders.Allow, ", "), box.Senders.Verify)
}

func recipients(s *settings.Settings) []Finding {
	r := report{topic: "recipients"}
	r.reachable(s, "admin", "alerts", s.AdminAddresses())
	r.reachable(s, "approver", "requests for approval", s.Named())
	for _, entry := range s.Senders.Allow {
		if !answerable(s, entry) {
			r.add(Warning, "the sender %s can start work, but answers may be blocked; add it to recipients.allow", entry)
		}
	}
	return r.orOK("every admin, approver and sender may be written to")
}

// answerable reports whether the main mailbox may write to everyone whom an entry of senders.allow stands for.
func answerable(s *settings.Settings, entry string) bool {
	main := s.Mailboxes[0]
	addresses := []string{entry}
	if group, isGroup := people.Entry(entry).Group(); isGroup {
		directory, err := s.People()
		if err != nil {
			return true
		}
		addresses = directory.Group(group)
	}
	return !slices.ContainsFunc(addresses, func(address string) bool {
		allowed, err := s.MayWrite(main.Name, address)
		return err == nil && !allowed && !covers(slices.Concat(s.Recipients.Allow, main.Recipients.Allow), address)
	})
}

func (r *report) reachable(s *settings.Settings, role, mail string, addresses []string) {
	for _, address := range slices.Compact(slices.Sorted(slices.Values(addresses))) {
		allowed, err := s.Admits(s.Recipients.Allow, address)
		if s.IsRobot(address) {
			r.add(Problem, "the %s %s is the robot, which never mails itself, so gets no %s; name a person", role, address, mail)
		} else if !allowed && err == nil { // A broken people file is reported by itself.
			r.add(Problem, "the %s %s would get no %s; add the address to recipients.allow", role, address, mail)
		}
	}
}

// covers reports whether list allows everyone that an entry of another list stands for.
func covers(list settings.Addresses, entry string) bool {
	return slices.Contains(list, "*") || list.Allows(entry)
}

// overlaps reports whether list allows anyone that an entry of another list stands for.
func overlaps(list settings.Addresses, entry string) bool {
	return covers(list, entry) || slices.ContainsFunc(list, func(own string) bool { return covers(settings.Addresses{entry}, own) })
}
