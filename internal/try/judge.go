package try

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

// verdict gathers the expectations that are unmet, each with what happened instead.
type verdict struct {
	at    place
	unmet []string
}

func (v *verdict) want(holds bool, key, wanted, happened string) {
	if !holds {
		v.unmet = append(v.unmet, fmt.Sprintf("%s: wanted %s, but %s", v.at.of(key), wanted, happened))
	}
}

// judgeTurn also fails a turn that could not do what it says.
func (t *trial) judgeTurn(turn *turn, r result) []string {
	v := verdict{at: turn.at}
	if r.unanswerable {
		v.want(false, "reply", fmt.Sprintf("to answer a notice %q to %s", turn.Reply, turn.sender), describeNotices(noticesTo(turn.sender, t.Post.All())))
		return v.unmet
	}
	if r.call != nil && (turn.Expect == nil || turn.Expect.Status == nil) {
		key := "run"
		if turn.API != "" {
			key = "api"
		}
		v.want(r.call.succeeded, key, "it to succeed", fmt.Sprintf("its status is %d; if that is right, add expect = { status = %[1]d }", r.call.status))
	}
	return append(v.unmet, t.judge(turn.Expect, r)...)
}

func (t *trial) judge(e *expectation, r result) []string {
	if e == nil {
		return nil
	}
	v := verdict{at: e.at}
	j := t.chosen(r.job, e.Process)
	if r.startedNothing && e.Process == "" {
		j = nil
	}
	if j != nil {
		v.judgeJob(e, j)
	} else {
		isAboutJob := cmp.Or(e.State, noJob) != noJob || e.Step != nil || e.WaitingFor != "" || e.Params != nil || e.Rows != nil
		v.want(!isAboutJob, "state", strings.TrimSpace("a job "+e.State), "no job was started")
	}
	if e.Jobs != nil {
		others := func(j *engine.Job) bool { return e.Process != "" && j.Process != e.Process }
		count := len(slices.DeleteFunc(slices.Clone(t.jobs), others))
		v.want(count == *e.Jobs, "jobs", fmt.Sprint(*e.Jobs), fmt.Sprintf("there are %d", count))
	}
	v.judgeNotices(e, t.Post.All()[r.firstMail:])
	v.judgeCall(e, r.call)
	return v.unmet
}

func (v *verdict) judgeJob(e *expectation, j *engine.Job) {
	happened := "the job is " + describeJob(j)
	v.want(e.State == "" || e.State == string(j.State), "state", e.State, happened)
	if e.Step != nil {
		v.want(*e.Step == j.Step, "step", *e.Step, happened)
	}
	v.want(e.WaitingFor == "" || e.WaitingFor == string(j.JSON().WaitingFor), "waiting_for", e.WaitingFor, happened)
	for _, name := range slices.Sorted(maps.Keys(e.Params)) {
		wanted := plain(e.Params[name])
		v.want(j.Params[name] == wanted, "params", fmt.Sprintf("%s = %q", name, wanted), fmt.Sprintf("it is %q", j.Params[name]))
	}
	counts := rowCounts(cmp.Or(j.Rows, &queue.Rows{}))
	for _, outcome := range slices.Sorted(maps.Keys(e.Rows)) {
		v.want(counts[outcome] == e.Rows[outcome], "rows", fmt.Sprintf("%d %s", e.Rows[outcome], outcome), fmt.Sprintf("there are %d", counts[outcome]))
	}
}

func (v *verdict) judgeNotices(e *expectation, mails []sandbox.Mail) {
	for _, address := range slices.Sorted(maps.Keys(e.Notices)) {
		got := noticesTo(address, mails)
		wanted := cmp.Or(strings.Join(e.Notices[address], ", "), "nothing") + " to " + address
		v.want(slices.Equal(eventsOf(got), e.Notices[address]), "notices", wanted, describeNotices(got))
	}
	for _, address := range slices.Sorted(maps.Keys(e.Says)) {
		got := noticesTo(address, mails)
		for _, text := range list(e.Says[address]) {
			said := slices.ContainsFunc(got, func(m sandbox.Mail) bool { return strings.Contains(m.Subject+"\n"+m.Text, text) })
			v.want(said, "says", fmt.Sprintf("%q in a notice to %s", text, address), "it is in none: "+describeNotices(got))
		}
	}
}

func (v *verdict) judgeCall(e *expectation, c *call) {
	if c == nil {
		const happened = "this [[mail]] has neither run nor api"
		v.want(e.Status == nil, "status", "a status", happened)
		v.want(e.Output == nil, "output", "output", happened)
		return
	}
	if e.Status != nil {
		v.want(c.status == *e.Status, "status", fmt.Sprint(*e.Status), fmt.Sprintf("it is %d", c.status))
	}
	for _, text := range list(e.Output) {
		v.want(strings.Contains(c.output, text), "output", fmt.Sprintf("%q", text), "it is not in what was printed")
	}
}

func noticesTo(address string, mails []sandbox.Mail) []sandbox.Mail {
	return slices.DeleteFunc(slices.Clone(mails), func(m sandbox.Mail) bool { return m.Event == "" || !strings.EqualFold(m.To, address) })
}

func eventsOf(notices []sandbox.Mail) (all []string) {
	for _, m := range notices {
		all = append(all, m.Event)
	}
	return all
}

func describeNotices(notices []sandbox.Mail) string {
	return "they got " + cmp.Or(strings.Join(eventsOf(notices), ", "), "nothing")
}

// describeJob says where a job stands, and why.
func describeJob(j *engine.Job) string {
	text := string(j.State)
	if view := j.JSON(); view.WaitingFor != "" {
		text += " for " + string(view.WaitingFor)
		if len(view.Asked) > 0 {
			text += " by " + strings.Join(view.Asked, ", ")
		}
	}
	if j.Step != "" && j.State != queue.Completed {
		text += " at step " + j.Step
	}
	if j.Reason != "" {
		text += ": " + strings.Join(strings.Fields(j.Reason), " ")
	}
	return text
}
