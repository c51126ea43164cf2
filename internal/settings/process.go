package settings

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings/hours"
)

// Process is a [[process]] block.
type Process struct {
	Name        string        `toml:"name"`
	Label       catalog.Label `toml:"label"`
	Description string        `toml:"description"`
	Subjects    []string      `toml:"subjects"`
	Pattern     string        `toml:"pattern"`
	Senders     Addresses     `toml:"senders"`
	Triggers
	Slots        Count    `toml:"slots"`
	Priority     int      `toml:"priority"`
	Hours        *string  `toml:"hours"`
	Holidays     []string `toml:"holidays"`
	Country      *string  `toml:"calendar"`
	LocaleTag    string   `toml:"locale"`
	Charset      string   `toml:"charset"`
	Key          string   `toml:"key"`
	PauseAfter   Count    `toml:"pause_after"`
	Keep         Duration `toml:"keep"`
	MinutesSaved float64  `toml:"minutes_saved"`
	Language     string   `toml:"language"`
	// Notices lists the events that the requester hears of. It is nil for all of them.
	Notices       []string      `toml:"notices"`
	ReportTo      Entries       `toml:"report_to"`
	CopyCc        bool          `toml:"copy_cc"`
	RepeatsWithin Duration      `toml:"repeats_within"`
	Params        []value.Field `toml:"param"`
	Columns       []value.Field `toml:"column"`
	Steps         []*Step       `toml:"step"`
	Action                      // short for one step, which is named as the process is

	Calendar hours.Calendar    `toml:"-"`
	Locale   value.Locale      `toml:"-"`
	Encoding encoding.Encoding `toml:"-"`
	pattern  *regexp.Regexp
	checker  checker // says where the process is, in its problems
}

// Title is what people read for the process: its label, or else its name.
func (p *Process) Title() catalog.Text { return p.Label.Or(p.Name) }

// Tells reports whether the requester hears of an event in the job's life.
func (p *Process) Tells(event string) bool {
	return p.Notices == nil || slices.Contains(p.Notices, event)
}

// StepOnceCalled returns the step that has this name now, or had it before a rename. It is nil if there is none.
func (p *Process) StepOnceCalled(name string) *Step {
	for _, step := range p.Steps {
		if step.Name == name || slices.Contains(step.Was, name) {
			return step
		}
	}
	return nil
}

// Index returns the position of the step called name, or -1.
func (p *Process) Index(name string) int {
	return slices.IndexFunc(p.Steps, func(step *Step) bool { return step.Name == name })
}

// Step returns the step called name, or nil.
func (p *Process) Step(name string) *Step {
	if i := p.Index(name); i >= 0 {
		return p.Steps[i]
	}
	return nil
}

// RowSteps returns the per_row steps, which stand together.
func (p *Process) RowSteps() []*Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(step *Step) bool { return !step.PerRow })
}

const nameFix = "give a name of letters, digits, - and _"

func isName(name string) bool {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	return name != "" && name[0] != '-' && !strings.ContainsFunc(name, odd)
}

func (p *Process) prepare(c checker, s *Settings) {
	c = c.in("process %q: ", p.Name)
	p.checker = c
	c.need(isName(p.Name), "name", nameFix)
	c.in("senders: ").add(p.Senders.tidy(false))
	s.needPeopleFor(c, "senders", p.Senders)
	p.Slots = cmp.Or(p.Slots, 1)
	p.Charset = cmp.Or(p.Charset, s.Charset)
	p.Encoding = c.encoding("charset", p.Charset)
	p.prepareHours(c, s)
	p.prepareFields(c, s)
	p.preparePattern(c)
	p.prepareAudience(c, s)
	p.prepareSteps(c, s)
	p.prepareTriggers(c, s)
}

func (p *Process) prepareAudience(c checker, s *Settings) {
	c.need(p.Language == "" || catalog.IsLanguage(p.Language), "language", languageFix)
	p.Language = cmp.Or(p.Language, s.Language)
	events := []string{"received", "started", "status", "completed", "rejected", "failed", "cancelled"}
	for _, event := range p.Notices {
		c.need(slices.Contains(events, event), "notices", "%q is not an event: choose among %s", event, strings.Join(events, ", "))
	}
}

const languageFix = `write "en" or "ja"`

// checkerFor says where a step is, in its problems. A process that is its own step has no other place.
func (p *Process) checkerFor(step *Step) checker {
	if !reflect.ValueOf(p.Action).IsZero() && len(p.Steps) == 1 && step.Name == p.Name {
		return p.checker
	}
	return p.checker.in("step %q: ", step.Name)
}

func (p *Process) prepareHours(c checker, s *Settings) {
	p.Calendar = s.Calendar
	if p.Hours == nil && p.Holidays == nil && p.Country == nil {
		return
	}
	if p.Holidays == nil {
		p.Holidays = s.Holidays
	}
	var err error
	p.Calendar, err = hours.Parse(*cmp.Or(p.Hours, &s.Hours), p.Holidays, s.Zone)
	c.add(err)
	p.Calendar, err = p.Calendar.WithCountry(*cmp.Or(p.Country, &s.Country), s.Zone)
	c.add(err)
}

func (p *Process) prepareFields(c checker, s *Settings) {
	var err error
	p.Locale, err = value.ParseLocale(cmp.Or(p.LocaleTag, s.Locale))
	if p.LocaleTag != "" {
		c.in("locale: ").add(err)
	}
	c.in("param ").add(value.Validate(p.Params, p.Locale))
	c.in("column ").add(value.Validate(p.Columns, p.Locale))
	for _, column := range p.Columns {
		c.need(!has(p.Params, column.Name), "column", "%q is also a param, and a step could not tell them apart: rename one", column.Name)
	}
}

func has(fields []value.Field, name string) bool {
	return slices.ContainsFunc(fields, func(f value.Field) bool { return f.Name == name })
}

// preparePattern makes a text parameter of each named group that is not declared.
func (p *Process) preparePattern(c checker) {
	if p.Pattern == "" {
		return
	}
	var err error
	if p.pattern, err = regexp.Compile(p.Pattern); err != nil {
		c.in("pattern: ").add(err)
		return
	}
	for _, group := range p.pattern.SubexpNames() {
		if _, declared := value.Named(p.Params, group); group != "" && !declared {
			p.Params = append(p.Params, value.Field{Name: group})
			c.in("pattern: group ").add(value.Validate(p.Params[len(p.Params)-1:], p.Locale))
		}
	}
}

func (p *Process) prepareSteps(c checker, s *Settings) {
	if len(p.Steps) == 0 {
		p.Steps = []*Step{{Name: p.Name, Label: p.Label, Action: p.Action}}
		p.Steps[0].prepare(c, s)
	} else {
		c.need(reflect.ValueOf(p.Action).IsZero(), "step",
			"with steps, put command, function, when, timeout, repeatable, attempts, retry_delay, per_row and the like on the steps")
		for _, step := range p.Steps {
			in := c.in("step %q: ", step.Name)
			in.need(isName(step.Name), "name", nameFix)
			in.need(p.Step(step.Name) == step, "name", "two steps have it: rename one")
			for _, old := range step.Was {
				in.need(p.Step(old) == nil && p.StepOnceCalled(old) == step, "was", "%q is, or was, another step's name too: a job could not tell which is meant", old)
			}
			step.prepare(in, s)
		}
	}
	rows := p.RowSteps()
	c.need(len(rows) == 0 || len(p.Columns) > 0, "column", "a per_row step needs the sheet's columns: add [[process.column]]")
	c.need(len(rows) > 0 || len(p.Columns) == 0, "per_row", "columns are for a step with per_row = true: mark one")
	c.need(len(rows) == 0 || p.Index(rows[len(rows)-1].Name)-p.Index(rows[0].Name) < len(rows),
		"per_row", "per_row steps must follow one another: move the steps between them")
}
