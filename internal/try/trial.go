package try

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// trial is one scenario while it is played.
type trial struct {
	*sandbox.Sandbox
	options    Options
	scenario   *scenario
	transcript *transcript
	// jobs has every request as it was last seen, oldest first, so that one which has been purged can still be asked about.
	jobs []*engine.Job
	// latest is the id of the job that a turn last started or answered.
	latest string
}

func begin(ctx context.Context, options Options, sc *scenario) (*trial, error) {
	box, err := sandbox.Open(ctx, sandbox.Options{Settings: options.Settings, Start: sc.start, Unscheduled: sc.unscheduled})
	if err != nil {
		return nil, err
	}
	t := &trial{Sandbox: box, options: options, scenario: sc, transcript: newTranscript(options, box)}
	box.Watch = t.watch
	return t, nil
}

// play returns ErrUnmet if the scenario fails. It stops at the first turn that does, since the later ones build on it.
func (t *trial) play(ctx context.Context) error {
	t.transcript.title(t.scenario.path)
	unmet, err := t.playTurns(ctx)
	if err != nil {
		t.transcript.flush()
		return err
	}
	t.transcript.end(t.scenario, t.jobs, unmet)
	if err := t.transcript.save(t.scenario.path); err != nil {
		return err
	}
	if len(unmet) > 0 {
		return ErrUnmet
	}
	return nil
}

func (t *trial) playTurns(ctx context.Context) (unmet []string, err error) {
	if err := t.stub(t.scenario.stubs); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(t.Settings.Processes, func(p *settings.Process) bool { return p.Timetable != nil }) {
		if err := t.Settle(ctx); err != nil { // a schedule counts from when it is first seen
			return nil, err
		}
	}
	var last result
	for _, turn := range t.scenario.Turns {
		if last, err = t.playTurn(ctx, turn); err != nil {
			return nil, err
		}
		if unmet := t.judgeTurn(turn, last); len(unmet) > 0 {
			return unmet, nil
		}
	}
	last.job = t.latest
	last.firstMail = 0
	last.startedNothing = false
	return t.judge(t.scenario.Expect, last), nil
}

// result is what came of a turn.
type result struct {
	// job is the id of the job that the turn started, or whose notice it answered.
	job            string
	startedNothing bool
	// firstMail is the number of the first mail that was carried in the turn.
	firstMail int
	// call is set if the turn ran a command or called the API.
	call *call
	// unanswerable says that the notice which the turn answers never came.
	unanswerable bool
}

func (t *trial) playTurn(ctx context.Context, turn *turn) (r result, err error) {
	r.firstMail = len(t.Post.All())
	if err := t.stub(turn.stubs); err != nil {
		return r, err
	}
	missed, err := t.Advance(ctx, turn.after.Duration)
	if err != nil {
		return r, err
	}
	for _, process := range missed {
		t.transcript.note("The clock stopped for %d runs of %s, and the rest were missed. schedules = [] turns schedules off.", sandbox.MostRuns, process)
	}
	known := len(t.jobs)
	if err := t.act(ctx, turn, &r); err != nil {
		return r, err
	}
	if err := t.Settle(ctx); err != nil {
		return r, err
	}
	if err := t.AwaitOpening(ctx); err != nil {
		return r, err
	}
	if i := slices.IndexFunc(t.jobs[known:], isAskedFor); i >= 0 {
		r.job = t.jobs[known+i].ID
	}
	r.startedNothing = r.job == "" && turn.isMail()
	t.latest = cmp.Or(r.job, t.latest)
	return r, nil
}

func isAskedFor(j *engine.Job) bool { return !j.IsChild() && !j.Progress.Origin.Scheduled }

func (t *trial) act(ctx context.Context, turn *turn, r *result) (err error) {
	switch {
	case turn.Run != nil:
		r.call, err = t.runCommand(ctx, turn.Run)
	case turn.API != "":
		r.call, err = t.callAPI(ctx, turn)
	case turn.Saved != "":
		err = t.Post.SendRaw(turn.saved, turn.Mailbox)
	case turn.From != "":
		answered, found := t.Post.Latest(turn.Reply, turn.sender)
		r.unanswerable = turn.Reply != "" && !found
		if turn.Reply != "" {
			r.job = t.requestOf(answered.Job)
		}
		if !r.unanswerable {
			_, err = t.Post.Send(turn.draft(answered))
		}
	}
	if r.call != nil {
		t.transcript.call(r.call)
	}
	return err
}

func (t *trial) stub(stubs map[string]stub) error {
	for name, s := range stubs {
		if err := t.Stub(name, s.run); err != nil {
			return fmt.Errorf("stubbing %s: %w", name, err)
		}
	}
	return nil
}

// watch takes in what the stages have done.
func (t *trial) watch(ctx context.Context) error {
	err := t.Queue.Each(ctx, queue.Filter{}, func(stored *queue.Job) error {
		if i := t.indexOf(stored.ID); i >= 0 {
			t.jobs[i] = t.Wrap(stored)
		} else {
			t.jobs = append(t.jobs, t.Wrap(stored))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return t.transcript.catchUp(ctx)
}

func (t *trial) indexOf(id string) int {
	return slices.IndexFunc(t.jobs, func(j *engine.Job) bool { return j.ID == id })
}

// requestOf returns the id of the request that a job is, or is a child of.
func (t *trial) requestOf(id string) string {
	if i := t.indexOf(id); i >= 0 && t.jobs[i].IsChild() {
		return t.requestOf(t.jobs[i].Owner)
	}
	return id
}

// chosen returns the job with an id, unless a process is named: then that process's latest. Failing both, it is the
// one that a turn last concerned, or the latest that the clock started. It is nil if there is none.
func (t *trial) chosen(id, process string) *engine.Job {
	if i := t.indexOf(cmp.Or(id, t.latest)); i >= 0 && (process == "" || process == t.jobs[i].Process) {
		return t.jobs[i]
	}
	for _, j := range slices.Backward(t.jobs) {
		if j.Process == process || process == "" && !j.IsChild() {
			return j
		}
	}
	return nil
}
