package settings

import (
	"cmp"
	"slices"
	"time"

	"github.com/expr-lang/expr/vm"

	"github.com/mailrun/mailrun/internal/request/value"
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
