package checkup

import (
	"slices"
	"strings"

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
func isExample(name string) bool { return inDomain(name, "example.com") }

func inDomain(name string, domains ...string) bool {
	name = "." + strings.ToLower(name[strings.LastIndexByte(name, '@')+1:])
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
}

func senders(s *settings.Settings) (findings []Finding) {
	for _, box := range s.Mailboxes {
		findings = append(findings, about(box, sendersOf(box))...)
	}
	return findings
}

func sendersOf(box *settings.Mailbox) []Finding {
	r := report{topic: "senders"}
	microsoft := box.Graph != nil || inDomain(box.IMAP.Host, "office365.com", "office.com", "outlook.com", "office365.us", "outlook.cn")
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
	r.reachable(s, "admin", "alerts", s.Admins)
	r.reachable(s, "approver", "requests for approval", s.Named())
	for _, entry := range s.Senders.Allow {
		if !covers(slices.Concat(s.Recipients.Allow, s.Mailboxes[0].Recipients.Allow), entry) {
			r.add(Warning, "the sender %s can start work, but answers may be blocked; add it to recipients.allow", entry)
		}
	}
	return r.orOK("every admin, approver and sender may be written to")
}

func (r *report) reachable(s *settings.Settings, role, mail string, addresses []string) {
	for _, address := range slices.Compact(slices.Sorted(slices.Values(addresses))) {
		if strings.EqualFold(address, s.Robot.Address) {
			r.add(Problem, "the %s %s is the robot, which never mails itself, so gets no %s; name a person", role, address, mail)
		} else if !s.Recipients.Allow.Allows(address) {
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
