package settings

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Kind says what a step is.
type Kind string

// The kinds of step.
const (
	Work     Kind = "work"     // a command or a Go function, which a worker runs
	Approval Kind = "approval" // people decide
	Task     Kind = "task"     // a person does something
	Wait     Kind = "wait"     // time passes
	Child    Kind = "child"    // another process runs
)

// DefaultTag is the tag of a step without `on`, and of a worker without --tags.
const DefaultTag = "default"

// Step is a [[process.step]] block.
type Step struct {
	Name  string        `toml:"name"`
	Label catalog.Label `toml:"label"`
	// Was lists the step's earlier names.
	Was []string `toml:"was"`
	Action

	// An approval.
	Approvers Entries `toml:"approvers"`
	Need      Need    `toml:"need"`
	Distinct  bool    `toml:"distinct"`

	// A task.
	Assignees    Entries       `toml:"assignees"`
	Instructions catalog.Label `toml:"instructions"`

	// An approval or a task.
	Expires       Duration `toml:"expires"`
	Remind        Duration `toml:"remind"`
	EscalateAfter Duration `toml:"escalate_after"`
	EscalateTo    Entries  `toml:"escalate_to"`

	// A wait.
	Wait  Duration `toml:"wait"`
	Until string   `toml:"until"`

	// A child.
	Process string `toml:"process"`

	Kind      Kind `toml:"-"`
	condition *condition
}

// Action holds the step settings that a process of one step may give itself.
type Action struct {
	Command    []string      `toml:"command"`
	Function   string        `toml:"function"`
	When       string        `toml:"when"`
	Timeout    Duration      `toml:"timeout"`
	Repeatable bool          `toml:"repeatable"`
	Attempts   Count         `toml:"attempts"`
	RetryDelay Duration      `toml:"retry_delay"`
	PerRow     bool          `toml:"per_row"`
	Gives      []value.Field `toml:"gives"`
	// On is the tag of the workers that may run the step. It is "" for the default tag.
	On            string            `toml:"on"`
	Uses          string            `toml:"uses"`
	Stop          []string          `toml:"stop"`
	Secrets       map[string]string `toml:"secrets"`
	OutputCharset string            `toml:"output_charset"`
	Session       bool              `toml:"session"`
}

// Need is how many people must approve: a number, or [NeedAll].
type Need int

// NeedAll asks for the approval of everyone who is listed.
const NeedAll Need = -1

// UnmarshalText reads a TOML number or the string "all".
func (n *Need) UnmarshalText(text []byte) error {
	if string(text) == "all" {
		*n = NeedAll
		return nil
	}
	number, err := strconv.Atoi(string(text))
	if err != nil || number < 1 {
		return errors.New(`write "all", or a whole number of 1 or more`)
	}
	*n = Need(number)
	return nil
}

// IsApproval reports whether the step is an approval.
func (s *Step) IsApproval() bool { return s.Kind == Approval }

// Title is what people read for the step: its label, or else its name.
func (s *Step) Title() catalog.Text { return s.Label.Or(s.Name) }

// CanRepeat reports whether the step may be gone through twice without harm.
func (s *Step) CanRepeat() bool {
	return s.Kind == Approval || s.Kind == Wait || s.Kind == Work && s.Repeatable
}

// People returns the entries that say who is asked at the step, sooner or later.
func (s *Step) People() Entries { return slices.Concat(s.Approvers, s.Assignees, s.EscalateTo) }

const commandFix = `give the program and its arguments as a list, as in ["./job.sh"]`

func isCommand(command []string) bool { return len(command) > 0 && command[0] != "" }

func (s *Step) prepare(c checker, top *Settings) {
	s.findKind(c)
	s.refuseKeysOfOtherKinds(c)
	switch s.Kind {
	case Work:
		s.prepareWork(c, top)
	case Approval:
		c.need(len(s.Approvers) > 0, "approvers", "list at least one address")
		s.Need = cmp.Or(s.Need, 1)
	case Task:
		c.need(len(s.Assignees) > 0, "assignees", "list at least one address")
	case Wait, Child:
	}
	s.Attempts = cmp.Or(s.Attempts, 3)
	s.Timeout.orElse(time.Hour)
	s.RetryDelay.orElse(time.Minute)
	s.Expires.orElse(168 * time.Hour)
	s.Remind.orElse(min(24*time.Hour, s.Expires.Duration/2))
	c.positive("timeout", s.Timeout)
	c.positive("expires", s.Expires)
	c.need(s.EscalateAfter.given == (len(s.EscalateTo) > 0), "escalate_after", "give it and escalate_to together")
	c.need(s.EscalateAfter.Duration < s.Expires.Duration || !s.EscalateAfter.given, "escalate_after", "must be shorter than expires")
}

func (s *Step) findKind(c checker) {
	keys := []struct {
		given bool
		kind  Kind
	}{
		{s.Command != nil, Work},
		{s.Function != "", Work},
		{s.Approvers != nil, Approval},
		{s.Assignees != nil, Task},
		{s.Wait.given, Wait},
		{s.Until != "", Wait},
		{s.Process != "", Child},
	}
	found := 0
	for _, key := range keys {
		if key.given {
			s.Kind = key.kind
			found++
		}
	}
	c.need(found == 1, "command", "give one of command, function, approvers, assignees, wait, until and process")
}

// refuseKeysOfOtherKinds names the keys that would do nothing on this kind of step.
func (s *Step) refuseKeysOfOtherKinds(c checker) {
	only := func(given bool, key, fix string, kinds ...Kind) {
		c.need(!given || s.Kind == "" || slices.Contains(kinds, s.Kind), key, "%s", fix)
	}
	const forWork = "is for a command or function: remove it"
	only(s.PerRow, "per_row", "this kind of step happens once for the whole request: remove per_row", Work)
	only(s.Timeout.given, "timeout", "is for a command or function; an approval or a task ends by expires: write that instead", Work)
	only(s.On != "", "on", forWork, Work)
	only(s.Uses != "", "uses", forWork, Work)
	only(s.Stop != nil, "stop", forWork, Work)
	only(s.Secrets != nil, "secrets", forWork, Work)
	only(s.OutputCharset != "", "output_charset", forWork, Work)
	only(s.Session, "session", forWork, Work)
	only(s.Repeatable, "repeatable", forWork, Work, Approval)
	only(s.Gives != nil, "gives", "is for a command, a function, a task or a child process: remove it", Work, Task, Child)
	only(s.Expires.given || s.Remind.given, "expires", "expires and remind are for approvals and tasks; a command has timeout", Approval, Task)
	only(s.EscalateTo != nil, "escalate_to", "is for an approval or a task: remove it", Approval, Task)
	only(s.Need != 0, "need", "is for an approval: remove it", Approval)
	only(s.Distinct, "distinct", "is for an approval: remove it", Approval)
	only(s.Instructions != catalog.Label{}, "instructions", "are for a task, which has assignees", Task)
}

func (s *Step) prepareWork(c checker, top *Settings) {
	c.need(s.Command == nil || isCommand(s.Command), "command", commandFix)
	c.need(s.On == "" || isName(s.On), "on", nameFix)
	if s.On == DefaultTag {
		s.On = ""
	}
	c.need(s.Uses == "" || top.Licences[s.Uses] > 0, "uses", "[licences] has no %q: add a line such as %s = 1", s.Uses, s.Uses)
	s.prepareRobot(c)
}
