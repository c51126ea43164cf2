package mailpage

import (
	"cmp"
	"slices"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/notice"
)

// conversation is a mail and all that followed from it.
type conversation []sandbox.Mail

func (c conversation) First() sandbox.Mail { return c[0] }
func (c conversation) Last() sandbox.Mail  { return c[len(c)-1] }

// News is the latest mail that says more than "received" or "started", or else the last.
func (c conversation) News() sandbox.Mail {
	for _, m := range slices.Backward(c) {
		if isOutcome(m) {
			return m
		}
	}
	return c.Last()
}

// Job is the id of the job that the conversation is about, if there is one.
func (c conversation) Job() (id string) {
	for _, m := range c {
		id = cmp.Or(id, m.Job)
	}
	return id
}

// Unfolded reports whether a mail is shown whole at first: one of a person's, or of the latest answers.
func (c conversation) Unfolded(m sandbox.Mail) bool {
	answered := slices.ContainsFunc(c, func(later sandbox.Mail) bool { return later.Number > m.Number && later.Event == "" })
	return m.Event == "" || !answered && isOutcome(m)
}

func isOutcome(m sandbox.Mail) bool {
	return !slices.Contains([]string{"", notice.Received, notice.Started}, m.Event)
}

func conversationOf(m sandbox.Mail, all []sandbox.Mail) conversation {
	return slices.DeleteFunc(slices.Clone(all), func(other sandbox.Mail) bool { return other.Root != m.Root })
}

// conversations has the latest first.
func conversations(mails []sandbox.Mail) (all []conversation) {
	byRoot := map[int]conversation{}
	for _, m := range mails {
		byRoot[m.Root] = append(byRoot[m.Root], m)
	}
	for _, m := range slices.Backward(mails) {
		if m.Number == m.Root {
			all = append(all, byRoot[m.Root])
		}
	}
	return all
}
