package checkup

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/schedule/timetable"
	"github.com/mailrun/mailrun/internal/settings"
)

const runsShown = 3

func schedules(s *settings.Settings) []Finding {
	r := report{topic: "schedule"}
	for _, p := range s.Processes {
		if p.Timetable != nil {
			r.schedule(s, p)
		}
	}
	if len(r.findings) > 0 && s.Timezone == "" {
		r.add(Warning, `schedules follow each machine's own zone; write one for all, as in timezone = "Asia/Tokyo"`)
	}
	return r.findings
}

func (r *report) schedule(s *settings.Settings, p *settings.Process) {
	var runs []string
	for run := p.Timetable.After(s.Now()); !run.IsZero() && len(runs) < runsShown; run = p.Timetable.After(run) {
		runs = append(runs, run.Format("Mon 2006-01-02 15:04 MST"))
	}
	if runs == nil {
		r.add(Problem, `process %q never runs, since all its days are holidays; write on_holiday = "previous" or "next"`, p.Name)
		return
	}
	r.add(OK, "%s runs next on %s", p.Name, strings.Join(runs, ", "))
	if moves := p.OnHoliday == timetable.Previous || p.OnHoliday == timetable.Next; moves && p.Calendar.WorksAllWeek() {
		r.add(Note, `for %s, Saturday and Sunday are working days; if they are not, write hours = "Mon-Fri"`, p.Name)
	}
	if len(p.ReportTo) == 0 {
		r.add(Note, "%s has no report_to, so only its failures are mailed, to the admins", p.Name)
	}
	for _, step := range p.Steps {
		if entries := step.People(); len(entries) > 0 && !slices.ContainsFunc(entries, needsNoRequester) {
			r.add(Warning, "a scheduled job of %s has no requester, so step %q would find nobody to ask; name a person or a group", p.Name, step.Name)
		}
	}
}

func needsNoRequester(entry people.Entry) bool {
	_, fromRequester := entry.Managers()
	return !fromRequester
}

// mailboxes says what each mailbox is for, unless there is just one and it is asked by subject alone.
func mailboxes(s *settings.Settings) []Finding {
	r := report{topic: "mailbox"}
	for _, box := range s.Mailboxes {
		var names []string
		for _, p := range box.Processes {
			names = append(names, p.Name)
			if p.Match != nil {
				r.match(box, p)
			}
		}
		switch {
		case names == nil && !box.IsMain():
			r.add(Warning, `no process takes mail from %s; write mailbox = %[1]q on one`, box.Name)
		case names != nil && (len(s.Mailboxes) > 1 || box.Leaves()):
			r.add(OK, "%s (%s) takes mail for %s; unmatched = %q", box.Name, box.Robot.Address, strings.Join(names, ", "), box.Unmatched)
		}
	}
	return r.findings
}

func (r *report) match(box *settings.Mailbox, p *settings.Process) {
	for _, entry := range p.Match.From {
		if !mayOverlap(box.Senders.Allow, entry) {
			r.add(Warning, "process %q matches mail from %s, which mailbox %s ignores; add that to its senders.allow", p.Name, entry, box.Name)
		}
	}
	takesAnyone := slices.Contains(box.Senders.Allow, "*") && p.Senders == nil && (p.Match.From == nil || slices.Contains(p.Match.From, "*"))
	if takesAnyone && len(p.ReportTo) == 0 {
		r.add(Warning, "process %q takes mail from anyone, and tells the sender its steps' results; name your own people in report_to", p.Name)
	}
}

// mayOverlap gives groups the benefit of the doubt, since who is in them changes.
func mayOverlap(list settings.Addresses, entry string) bool {
	_, isGroup := people.Entry(entry).Group()
	return isGroup || entry == "*" || len(list.Groups()) > 0 || overlaps(list, entry)
}
