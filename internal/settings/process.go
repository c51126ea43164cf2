package settings

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings/hours"
)

// Process is a [[process]] block.
type Process struct {
	Name         string        `toml:"name"`
	Description  string        `toml:"description"`
	Subjects     []string      `toml:"subjects"`
	Pattern      string        `toml:"pattern"`
	Senders      Addresses     `toml:"senders"`
	Slots        Count         `toml:"slots"`
	Priority     int           `toml:"priority"`
	Hours        *string       `toml:"hours"`
	Holidays     []string      `toml:"holidays"`
	LocaleTag    string        `toml:"locale"`
	Charset      string        `toml:"charset"`
	Key          string        `toml:"key"`
	PauseAfter   Count         `toml:"pause_after"`
	Keep         Duration      `toml:"keep"`
	MinutesSaved float64       `toml:"minutes_saved"`
	Params       []value.Field `toml:"param"`
	Columns      []value.Field `toml:"column"`
	Steps        []*Step       `toml:"step"`
	Action                     // short for one step, which is named as the process is

	Calendar hours.Calendar    `toml:"-"`
	Locale   value.Locale      `toml:"-"`
	Encoding encoding.Encoding `toml:"-"`
	pattern  *regexp.Regexp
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

// Takes reports whether the process takes requests from an allowed sender.
func (p *Process) Takes(sender string) bool { return p.Senders == nil || p.Senders.Allows(sender) }

const nameFix = "give a name of letters, digits, - and _"

func isName(name string) bool {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	return name != "" && name[0] != '-' && !strings.ContainsFunc(name, odd)
}

func (p *Process) prepare(c checker, s *Settings) {
	c = c.in("process %q: ", p.Name)
	c.need(isName(p.Name), "name", nameFix)
	c.in("senders: ").add(p.Senders.tidy(false))
	p.Slots, p.Charset = cmp.Or(p.Slots, 1), cmp.Or(p.Charset, "utf-8")
	p.Encoding = c.encoding(p.Charset)
	p.prepareHours(c, s)
	p.prepareFields(c, s)
	p.preparePattern(c)
	p.prepareSteps(c)
}

func (p *Process) prepareHours(c checker, s *Settings) {
	if p.Calendar = s.Calendar; p.Hours == nil && p.Holidays == nil {
		return
	}
	if p.Holidays == nil {
		p.Holidays = s.Holidays
	}
	var err error
	p.Calendar, err = hours.Parse(*cmp.Or(p.Hours, &s.Hours), p.Holidays, s.Zone)
	c.add(err)
}

func (p *Process) prepareFields(c checker, s *Settings) {
	var err error
	if p.Locale, err = value.ParseLocale(cmp.Or(p.LocaleTag, s.Locale)); p.LocaleTag != "" {
		c.in("locale: ").add(err)
	}
	c.in("param ").add(value.Validate(p.Params, p.Locale))
	c.in("column ").add(value.Validate(p.Columns, p.Locale))
	for _, column := range p.Columns {
		c.need(!has(p.Params, column.Name), "column", "%q is also a param, and a step could not tell them apart: rename one", column.Name)
	}
	c.need(p.Key == "" || has(p.Params, p.Key) || has(p.Columns, p.Key), "key", "%q is not the name of a param or column", p.Key)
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

func (p *Process) prepareSteps(c checker) {
	if len(p.Steps) == 0 {
		p.Steps = []*Step{{Name: p.Name, Action: p.Action}}
		p.Steps[0].prepare(c, p)
	} else {
		c.need(reflect.ValueOf(p.Action).IsZero(), "step",
			"with steps, put command, function, when, timeout, repeatable, attempts, retry_delay and per_row on the steps")
		for _, step := range p.Steps {
			in := c.in("step %q: ", step.Name)
			in.need(isName(step.Name), "name", nameFix)
			in.need(p.Step(step.Name) == step, "name", "two steps have it: rename one")
			step.prepare(in, p)
		}
	}
	rows := p.RowSteps()
	c.need(len(rows) == 0 || len(p.Columns) > 0, "column", "a per_row step needs the sheet's columns: add [[process.column]]")
	c.need(len(rows) > 0 || len(p.Columns) == 0, "per_row", "columns are for a step with per_row = true: mark one")
	c.need(len(rows) == 0 || p.Index(rows[len(rows)-1].Name)-p.Index(rows[0].Name) < len(rows),
		"per_row", "per_row steps must follow one another: move the steps between them")
}
