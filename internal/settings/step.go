package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/mailrun/mailrun/internal/value"
)

// Step is a [[process.step]] block: a command, a Go function or an approval.
type Step struct {
	Name      string   `toml:"name"`
	Approvers []string `toml:"approvers"`
	Expires   Duration `toml:"expires"`
	Remind    Duration `toml:"remind"`
	Action

	fields    []value.Field
	condition *vm.Program
}

// Action holds the step settings that a process of one step may give itself.
type Action struct {
	Command    []string `toml:"command"`
	Function   string   `toml:"function"`
	When       string   `toml:"when"`
	Timeout    Duration `toml:"timeout"`
	Repeatable bool     `toml:"repeatable"`
	Attempts   Count    `toml:"attempts"`
	RetryDelay Duration `toml:"retry_delay"`
	PerRow     bool     `toml:"per_row"`
}

// IsApproval reports whether the step waits for a person.
func (s *Step) IsApproval() bool { return s.Approvers != nil }

// Applies judges the step's `when` over a job's parameters. An absent one is nil, which cannot be ordered or negated.
func (s *Step) Applies(params map[string]string) (bool, error) {
	if s.condition == nil {
		return true, nil
	}
	typed := value.Typed(s.fields, params)
	for _, field := range s.fields {
		if _, fits := typed[field.Name]; !fits && params[field.Name] != "" {
			return false, fmt.Errorf("the value of %s is no longer a valid %s", field.Name, field.Type)
		}
	}
	result, err := expr.Run(s.condition, typed)
	if err != nil {
		return false, firstLine(err)
	}
	verdict, judged := result.(bool)
	if !judged {
		return false, errors.New("a parameter that it needs has no value")
	}
	return verdict, nil
}

const commandFix = `give the program and its arguments as a list, as in ["./job.sh"]`

func isCommand(command []string) bool { return len(command) > 0 && command[0] != "" }

func (s *Step) prepare(c checker, p *Process) {
	kinds := slices.DeleteFunc([]bool{s.Command != nil, s.Function != "", s.IsApproval()}, func(given bool) bool { return !given })
	c.need(len(kinds) == 1, "command", "give one of command, function and approvers")
	c.need(s.Command == nil || isCommand(s.Command), "command", commandFix)
	if s.IsApproval() {
		c.need(len(s.Approvers) > 0, "approvers", "list at least one address")
		c.in("approvers: ").add(Addresses(s.Approvers).tidy(true))
		c.need(!s.PerRow, "per_row", "an approval is asked once for the whole request: remove per_row")
		c.need(!s.Timeout.given, "timeout", "an approval ends by expires: write that instead")
	} else {
		c.need(!s.Expires.given && !s.Remind.given, "expires", "expires and remind are for approvals; a command has timeout")
	}
	s.Attempts = cmp.Or(s.Attempts, 3)
	s.Timeout.orElse(time.Hour)
	s.RetryDelay.orElse(time.Minute)
	s.Expires.orElse(168 * time.Hour)
	s.Remind.orElse(min(24*time.Hour, s.Expires.Duration/2))
	c.positive("timeout", s.Timeout)
	c.positive("expires", s.Expires)
	if s.fields = p.Params; s.PerRow {
		s.fields = slices.Concat(p.Params, p.Columns)
	}
	if s.When != "" {
		c.in("when: ").add(s.compile())
	}
}

// compile checks the condition against the parameters' types, then compiles it to run with some of them absent.
func (s *Step) compile() (err error) {
	samples, names := map[string]any{}, []string{}
	for _, field := range s.fields {
		samples[field.Name] = cmp.Or(map[string]any{value.Integer: 0, value.Number: 0.0, value.Boolean: false}[field.Type], any(""))
		names = append(names, field.Name)
	}
	if _, err = expr.Compile(s.When, expr.Env(samples), expr.AsBool()); err == nil {
		options := []expr.Option{}
		for _, name := range names {
			options = append(options, expr.DisableBuiltin(name))
		}
		s.condition, err = expr.Compile(s.When, options...)
	}
	if err != nil {
		return fmt.Errorf("%w; write a true-or-false condition over: %s", firstLine(err), strings.Join(names, ", "))
	}
	return nil
}

func firstLine(err error) error {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(line)
}
