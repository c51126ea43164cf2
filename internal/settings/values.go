package settings

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/request/value"
)

// Given returns the values that the process's steps give: to the request, or with perRow to each row.
func (p *Process) Given(perRow bool) []value.Field {
	var given []value.Field
	for _, step := range p.Steps {
		if step.PerRow == perRow {
			given = append(given, step.Gives...)
		}
	}
	return given
}

// givenBefore returns the given values that a step can count on.
func (p *Process) givenBefore(step *Step) []value.Field {
	var given []value.Field
	for _, earlier := range p.Steps[:slices.Index(p.Steps, step)] {
		if !earlier.PerRow || step.PerRow {
			given = append(given, earlier.Gives...)
		}
	}
	return given
}

// linkProcesses checks what can only be checked once every process has been read: children, and then all that
// depends on which values there are, since a child gives its own to its parent.
func (s *Settings) linkProcesses() {
	linked := map[*Process]bool{}
	for _, p := range s.Processes {
		s.link(p, nil, linked)
	}
}

// link links a process after its children. path has the names of the processes that led to it.
func (s *Settings) link(p *Process, path []string, linked map[*Process]bool) {
	if linked[p] {
		return
	}
	path = append(slices.Clip(path), p.Name)
	for _, step := range p.Steps {
		if step.Kind != Child {
			continue
		}
		c := p.checkerFor(step)
		child := s.Process(step.Process)
		switch {
		case child == nil:
			c.need(false, "process", "there is no process %q", step.Process)
		case slices.Contains(path, child.Name):
			c.need(false, "process", "these would start each other for ever: %s → %s", strings.Join(path, " → "), child.Name)
		default:
			s.link(child, path, linked)
			p.linkChild(c, step, child)
		}
	}
	linked[p] = true
	p.checkValues(s)
}

// linkChild checks that a child gets the values that it needs, and lets the step give what the child gives.
func (p *Process) linkChild(c checker, step *Step, child *Process) {
	known := slices.Concat(p.Params, p.givenBefore(step))
	for _, param := range child.Params {
		c.need(!param.IsNeeded() || has(known, param.Name), "process", "%s requires %q, which is not a param here and no earlier step gives", child.Name, param.Name)
	}
	given := child.Given(false)
	for _, field := range step.Gives {
		c.need(has(given, field.Name), "gives", "no step of %s gives %q", child.Name, field.Name)
	}
	if step.Gives == nil {
		step.Gives = given
		for i := range step.Gives {
			step.Gives[i].Required = false // the child's step may be passed over; if it runs, it insists
		}
	}
}

// checkValues checks that each value has one source, and that each use of one comes after it.
func (p *Process) checkValues(s *Settings) {
	all := slices.Concat(p.Params, p.Columns)
	for _, step := range p.Steps {
		c := p.checkerFor(step)
		c.in("gives ").add(value.Validate(step.Gives, p.Locale))
		for _, field := range step.Gives {
			_, taken := value.Named(all, field.Name)
			c.need(!taken, "gives", "%q is also a param, a column or another step's value: each name has one source", field.Name)
		}
		all = append(all, step.Gives...)
		p.checkUses(c, s, step)
	}
	p.checker.need(p.Key == "" || has(all, p.Key), "key", "%q is not the name of a param, a column or a value that a step gives", p.Key)
	p.ReportTo.prepare(p.checker.in("report_to: "), s, p.Params)
}

func (p *Process) checkUses(c checker, s *Settings, step *Step) {
	given := p.givenBefore(step)
	known := slices.Concat(p.Params, given)
	step.Approvers.prepare(c.in("approvers: "), s, known)
	step.Assignees.prepare(c.in("assignees: "), s, known)
	step.EscalateTo.prepare(c.in("escalate_to: "), s, known)
	isDate := func(f value.Field) bool { return f.Name == step.Until && f.Type == value.Date }
	c.need(step.Until == "" || slices.ContainsFunc(known, isDate), "until", `%q is not a param, or a value from an earlier step, with type = "date"`, step.Until)
	if step.When == "" {
		return
	}
	if step.PerRow {
		known = slices.Concat(known, p.Columns)
	}
	var err error
	step.condition, err = compileCondition(step.When, scope{
		fields:    known,
		given:     given,
		columns:   p.Columns,
		locale:    p.Locale,
		hasPeople: s.PeoplePath != "",
		strict:    step.IsApproval(),
	})
	c.in("when: ").add(err)
}
