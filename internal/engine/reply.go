package engine

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// ErrStranger means that a reply's sender is neither allowed nor anyone whom the job has written to.
var ErrStranger = job.ErrStranger

// HandleReply acts on a reply, once however often it is delivered. It returns what came of it, for the log.
// An error that wraps people.ErrBroken means that the reply must wait.
func (e Engine) HandleReply(ctx context.Context, r Reply) (outcome string, err error) {
	handled, err := e.Queue.Seen(ctx, onceFor(r))
	if err != nil {
		return "", err
	}
	if handled { // perhaps by a run that then waited for replicas in vain
		return "heard before", e.Queue.Replicated(ctx)
	}
	replied := &job.Replied{Reply: r}
	for range conflictTries {
		outcome, err = e.applyReply(ctx, r.Ref.Job, replied)
		if !errors.Is(err, queue.ErrConflict) {
			break
		}
	}
	if reason, unanswered := errors.AsType[job.Unanswered](err); unanswered {
		return e.answer(ctx, r, nil, string(reason))
	}
	return outcome, err
}

func onceFor(r Reply) string { return "reply:" + r.ID }

func (e Engine) applyReply(ctx context.Context, id string, r *job.Replied) (string, error) {
	j, err := e.Job(ctx, id)
	if errors.Is(err, queue.ErrNotFound) {
		return e.answerWithoutJob(ctx, r.Reply)
	}
	if err == nil {
		err = e.fetchFor(ctx, j, r)
	}
	if err != nil {
		return "", err
	}
	child := j.OpenChild()
	switch err := e.Apply(j, *r); {
	case errors.Is(err, job.ErrForOwner):
		return e.applyReply(ctx, j.Owner, r)
	case errors.Is(err, job.ErrNotAboutJob):
		return e.answerWithoutJob(ctx, Reply{ID: r.ID, From: r.From, Subject: r.Subject, Thread: r.Thread, Mailbox: r.Mailbox, Allowed: true})
	case errors.Is(err, job.ErrRunHeldRows):
		return e.runHeldRows(ctx, j, r.Reply)
	case err != nil:
		return "", err
	case !j.Changed():
		return e.answer(ctx, r.Reply, j.Change("").Notices, "")
	}
	outcome, err := e.storeReply(ctx, j, r.Reply, child)
	if repeat, repeats := errors.AsType[queue.RepeatError](err); repeats {
		return e.holdBackCorrection(ctx, id, *r, repeat.First)
	}
	if errors.Is(err, queue.ErrKeyTaken) {
		return e.refuseCorrection(ctx, id, job.CorrectionRefused{Replied: *r, Values: j.Params})
	}
	return outcome, err
}

// fetchFor uploads the files of a reply from someone whom the job listens to, and reads the sheet that it may need.
// An upload that the job does not keep expires.
func (e Engine) fetchFor(ctx context.Context, j *Job, r *job.Replied) (err error) {
	if r.Stored == nil && j.Knows(r.From) {
		if err := e.unpackCorrection(ctx, j, r); err != nil {
			return err
		}
		if r.Stored, err = e.Upload(ctx, r.Files); err != nil {
			return err
		}
	}
	if files, needed := j.FilesAfter(*r); needed {
		r.Sheet, err = e.sheetOf(ctx, j.Spec, files)
	}
	return err
}

func (e Engine) storeReply(ctx context.Context, j *Job, r Reply, child string) (string, error) {
	change, err := e.changeWithChild(ctx, j, r.From, child)
	if err != nil {
		return "", err
	}
	change.Once = onceFor(r)
	change.Durable = true
	_, err = e.Queue.Update(ctx, j.Job, change)
	return summarise(j), err
}

// summarise says for the log what a reply has done. The history has its words, which are not for a log.
func summarise(j *Job) string {
	if j.Step == "" || j.State.Ended() {
		return string(j.State)
	}
	return string(j.State) + " at " + j.Step
}

// holdBackCorrection stores a correction that makes a request equal to another, without starting it.
func (e Engine) holdBackCorrection(ctx context.Context, id string, r job.Replied, firstID string) (string, error) {
	first, err := e.describeFirst(ctx, firstID)
	if err != nil {
		return "", err
	}
	j, err := e.Job(ctx, id)
	if err != nil {
		return "", err
	}
	if err := e.Apply(j, r); err != nil || j.State != queue.Queued {
		return "", errors.Join(err, queue.ErrConflict)
	}
	if err := e.Apply(j, job.Repeated{First: first, Answering: &r}); err != nil {
		return "", err
	}
	return e.storeReply(ctx, j, r.Reply, "")
}

func (e Engine) refuseCorrection(ctx context.Context, id string, refusal job.CorrectionRefused) (string, error) {
	j, err := e.Job(ctx, id)
	if err == nil {
		err = e.Apply(j, refusal)
	}
	if err != nil {
		return "", err
	}
	return e.answer(ctx, refusal.Reply, j.Change("").Notices, "")
}

// runHeldRows starts a job for the rows of a batch that were held back as repeats.
func (e Engine) runHeldRows(ctx context.Context, batch *Job, r Reply) (string, error) {
	var held []int
	err := e.Queue.Each(ctx, queue.Filter{Parent: batch.ID, State: queue.Rejected}, func(row *queue.Job) error {
		if row.Repeats != "" {
			held = append(held, row.Row)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	request, given := batch.HeldRowsRequest(r, held)
	entry, err := e.entryFrom(ctx, batch, request, given)
	if err == nil {
		_, err = e.Queue.Add(ctx, r.From, entry, queue.Entry{Once: onceFor(r)})
	}
	return "started job " + request.ID + " for the rows that were held back", err
}

func (e Engine) answerWithoutJob(ctx context.Context, r Reply) (string, error) {
	notices, err := job.AnswerWithoutJob(e.Settings, r)
	if err != nil {
		return "", err
	}
	return e.answer(ctx, r, notices, "")
}

// answer posts the notices for a reply that changes no job. With none, the reply is listed as ignored for a reason.
func (e Engine) answer(ctx context.Context, r Reply, notices []queue.Notice, reason string) (string, error) {
	if reason == "" {
		reason = "a reply, past the hourly cap on answers"
	}
	ignored := &queue.Ignored{From: r.From, Subject: notice.WithoutToken(r.Subject), Reason: reason, Unanswered: r.Wanted}
	outcomes, err := e.Queue.Add(ctx, r.From, queue.Entry{Once: onceFor(r), Notices: notices, Ignored: ignored})
	if err != nil || len(notices) == 0 || outcomes[0] == queue.Capped {
		return "no answer: " + reason, err
	}
	return "answered with " + notices[len(notices)-1].Event, nil
}
