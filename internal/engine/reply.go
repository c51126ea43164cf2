package engine

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
)

// Reply is a verified mail that answers a notice.
type Reply struct {
	ID, From, Subject, Text string
	Thread                  []string // its own Message-ID last
	Files                   []Attachment
	Ref                     notice.Ref
	Arrived                 time.Time
	// Allowed is false for someone who is not an allowed sender, and so can only be an approver.
	Allowed bool
	// Request says that the subject is that of a new request, although the mail is in an old thread.
	Request bool
	// Unreadable is the cause, if the mail could not be read.
	Unreadable string
}

// response is what a reply gets: a change to its job, an answer, or a reason for neither.
type response struct {
	changed bool
	answer  []queue.Notice
	silence string
}

// ErrStranger means that a reply's sender is neither allowed nor one of the job's approvers.
var ErrStranger = errors.New("the sender is neither allowed nor an approver of that job")

// conflictTries bounds how often a decision is made again because the job changed meanwhile.
const conflictTries = 10

// Hear acts on a reply, once however often it is delivered. It returns what came of it, for the log.
func (f Flow) Hear(ctx context.Context, r Reply) (outcome string, err error) {
	once := "reply:" + r.ID
	if heard, err := f.Queue.Seen(ctx, once); err != nil {
		return "", err
	} else if heard { // perhaps by a run that then waited for replicas in vain
		return "heard before", f.Queue.Replicated(ctx)
	}
	for range conflictTries {
		if outcome, err = f.hear(ctx, r, once); !errors.Is(err, queue.ErrConflict) {
			break
		}
	}
	return outcome, err
}

func (f Flow) hear(ctx context.Context, r Reply, once string) (string, error) {
	j, err := f.Job(ctx, r.Ref.Job)
	var res response
	switch {
	case errors.Is(err, queue.ErrNotFound):
		res, err = f.withoutJob(r)
	case err == nil:
		res, err = f.respond(ctx, j, r)
	}
	if err != nil {
		return "", err
	}
	if res.changed {
		change := j.Change(r.From)
		change.Once, change.Durable = once, true
		if _, err = f.Queue.Update(ctx, j.Job, change); !errors.Is(err, queue.ErrKeyTaken) && !errors.Is(err, queue.ErrTwin) {
			return change.What, err
		}
		res = response{answer: j.answerRepeat(r, err)}
	}
	ignored := &queue.Ignored{From: r.From, Subject: r.Subject, Reason: cmp.Or(res.silence, "a reply, past the hourly cap on answers")}
	outcomes, err := f.Queue.Add(ctx, r.From, queue.Entry{Once: once, Notices: res.answer, Ignored: ignored})
	if err != nil || res.silence != "" || outcomes[0] == queue.Capped {
		return "no answer: " + ignored.Reason, err
	}
	return "answered with " + res.answer[0].Event, nil
}

// withoutJob answers a reply to a notice whose job is purged, or that never had one.
func (f Flow) withoutJob(r Reply) (response, error) {
	c := notice.Content{Kind: notice.Unchanged, Subject: r.Subject, Thread: r.Thread, Offers: Offers(f.Settings, r.From)}
	switch word, _ := reply.Reply(r.Text); {
	case !r.Allowed:
		return response{}, ErrStranger
	case word == reply.Thanks && len(r.Files) == 0:
		return response{silence: "thanks need no answer"}, nil
	case word == reply.Help:
		c.Kind = ""
	case r.Ref.Job != "":
		c.Kind = notice.Gone
	}
	return response{answer: Answer(notice.Help, r.From, c)}, nil
}

func (f Flow) respond(ctx context.Context, j *Job, r Reply) (response, error) {
	approver := slices.Contains(j.Progress.Asked, r.From) || j.Progress.Approval != nil && slices.Contains(j.approvers(), r.From)
	switch {
	case !approver && !r.Allowed:
		return response{}, ErrStranger
	case !approver && r.From != j.From && r.Request:
		return f.withoutJob(Reply{From: r.From, Subject: r.Subject, Thread: r.Thread, Allowed: true})
	case !approver && r.From != j.From:
		return response{silence: fmt.Sprintf("a reply about job %s from neither its requester nor an approver", j.ID)}, nil
	case r.Unreadable != "":
		return j.help(r, notice.Content{Kind: notice.Unchanged, Reason: r.Unreadable}), nil
	case approver:
		return j.hearApprover(r), nil
	}
	return f.hearRequester(ctx, j, r)
}

func (j *Job) hearApprover(r Reply) response {
	approval := j.Progress.Approval
	named := !j.State.Ended() && j.AtApproval() && slices.Contains(j.approvers(), r.From)
	current := named && approval != nil && subtle.ConstantTimeCompare([]byte(r.Ref.Token), []byte(approval.Token)) == 1
	over := notice.Content{Kind: notice.Late, By: j.lastApprover()}
	if named && !current {
		over = notice.Content{Kind: notice.Stale}
	}
	word, reason := reply.Reply(r.Text)
	decides := word == reply.Approve || word == reply.Reject
	switch {
	case decides && current && r.Arrived.After(approval.Expires):
		return j.help(r, notice.Content{Kind: notice.Late, State: queue.Rejected})
	case decides && !current:
		return j.help(r, over)
	case word == reply.Approve:
		j.approve(r.From)
	case word == reply.Reject:
		j.decline(r.From, reason)
	case current:
		return j.hint(r, notice.Content{Kind: notice.ForApprover, Token: approval.Token})
	case j.State.Ended():
		return response{silence: "a reply about job " + j.ID + ", which has ended"}
	default:
		return j.hint(r, over)
	}
	return response{changed: true}
}

func (j *Job) lastApprover() string {
	for _, done := range slices.Backward(j.Progress.Done) {
		if done.How == Approved && j.State != queue.Rejected && j.State != queue.Cancelled {
			return done.By
		}
	}
	return ""
}

// help answers a reply in its own thread. what gives the kind and whatever the job itself does not.
func (j *Job) help(r Reply, what notice.Content) response {
	c := j.content()
	c.Kind, c.Thread, c.Token, c.By, c.Reason, c.Offers = what.Kind, r.Thread, what.Token, what.By, what.Reason, what.Offers
	if c.State = cmp.Or(what.State, c.State); j.State == queue.Rejected && r.From == j.From {
		c = j.withForm(c)
	}
	return response{answer: capReply(c.To(notice.Help, j.ID, r.From))}
}

// hint is help that is given once for each notice, so that a chatty reader is not nagged.
func (j *Job) hint(r Reply, what notice.Content) response {
	res := j.help(r, what)
	res.answer[0].Once = "hint:" + j.ID + ":" + r.From + ":" + cmp.Or(r.Ref.Notice, r.Ref.Token, r.ID)
	return res
}
