package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/schedule/timetable"
)

// Triggers are the keys of a process that say what starts it, beside its subjects.
type Triggers struct {
	// Mailbox names the mailbox whose mail the process takes. Once loaded it is never empty.
	Mailbox   string `toml:"mailbox"`
	Match     *Match `toml:"match"`
	Automatic bool   `toml:"automatic"`
	Unpack    bool   `toml:"unpack"`
	Schedule  string `toml:"schedule"`
	OnHoliday string `toml:"on_holiday"`

	// Timetable is nil without a schedule.
	Timetable *timetable.Timetable `toml:"-"`
}

// Match describes the mail that a process takes whatever its subject asks for. Every key that is given must fit.
type Match struct {
	To      Addresses `toml:"to"`
	From    Addresses `toml:"from"`
	Files   []string  `toml:"files"`
	Subject string    `toml:"subject"`

	// Expression is Subject compiled, or nil.
	Expression *regexp.Regexp `toml:"-"`
}

// IsOffered reports whether people can ask for the process by mail, by a subject or by its name. One that has only
// a match or a schedule starts by those alone.
func (p *Process) IsOffered() bool {
	return len(p.Subjects) > 0 || p.Pattern != "" || p.Match == nil && p.Schedule == ""
}

// HasOffers is false for a mailbox whose processes all take their mail by match alone.
func (m *Mailbox) HasOffers() bool {
	return len(m.Processes) == 0 || slices.ContainsFunc(m.Processes, (*Process).IsOffered)
}

func (p *Process) prepareTriggers(c checker, s *Settings) {
	p.Mailbox = cmp.Or(p.Mailbox, MainMailbox)
	c.need(s.Mailbox(p.Mailbox) != nil, "mailbox", "there is none called %q: add a [[mailbox]] of that name, or leave the key out", p.Mailbox)
	if p.Match != nil {
		p.Match.prepare(c, s)
	}
	c.need(!p.Automatic || p.Match != nil && p.Match.From != nil,
		"automatic", `say whose automatic mail is wanted, as in match = { from = ["reports@bank.example"] }`)
	c.need(p.OnHoliday == "" || p.Schedule != "", "on_holiday", "is for a process with a schedule: add one, or remove this key")
	if p.Schedule != "" {
		p.prepareSchedule(c, s)
	}
}

func (m *Match) prepare(c checker, s *Settings) {
	c.need(m.To != nil || m.From != nil || m.Files != nil || m.Subject != "",
		"match", `give to, from, files or subject; to take every mail, write match = { from = ["*"] }`)
	c = c.in("match.")
	const emptyFix = "an empty list fits no mail: fill it, or leave the key out"
	c.need(m.To == nil || len(m.To) > 0, "to", emptyFix)
	c.need(m.From == nil || len(m.From) > 0, "from", emptyFix)
	c.need(m.Files == nil || len(m.Files) > 0, "files", emptyFix)
	c.in("to: ").add(m.To.tidy(false))
	c.in("from: ").add(m.From.tidy(false))
	s.needPeopleFor(c, "to", m.To)
	s.needPeopleFor(c, "from", m.From)
	for _, pattern := range m.Files {
		c.need(route.IsFilePattern(pattern) && !strings.HasPrefix(pattern, "."), "files", `%q is not a pattern for a file's name: write one such as "*.pdf"`, pattern)
	}
	if m.Subject != "" {
		var err error
		m.Expression, err = regexp.Compile(m.Subject)
		c.in("subject: ").add(err)
	}
}

func (p *Process) prepareSchedule(c checker, s *Settings) {
	var err error
	p.Timetable, err = timetable.Parse(p.Schedule, p.OnHoliday, p.Calendar, s.Zone)
	c.add(err)
	for _, param := range p.Params {
		c.need(!param.IsNeeded(), "schedule", "the clock gives no values, and param %q is required: give it a default", param.Name)
	}
	c.need(len(p.Columns) == 0, "schedule", "the clock brings no sheet: schedule another process, whose step runs `mailrun submit --attach`")
}

// prepareRoutes gathers the processes that take this mailbox's mail.
func (m *Mailbox) prepareRoutes(all []*Process) (err error) {
	var routes []route.Route
	for _, p := range all {
		if p.Mailbox != m.Name || !p.IsOffered() && p.Match == nil {
			continue
		}
		m.Processes = append(m.Processes, p)
		if p.IsOffered() {
			routes = append(routes, route.Route{Process: p.Name, Phrases: p.Subjects, Pattern: p.pattern})
		}
	}
	m.Router, err = route.NewRouter(routes)
	return err
}
