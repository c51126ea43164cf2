package engine

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// ErrOnceUsed means that a request came with a key that another request has used.
var ErrOnceUsed = errors.New("that key was used for another request")

// Check reads a new request's parameters and sheet. An error is a failure to read a file, not a problem in it.
func Check(ctx context.Context, s *settings.Settings, p *settings.Process, given []value.Pair, files []Attachment) (Checked, error) {
	checked := Checked{Result: value.Resolve(p.Params, nil, given, p.Locale)}
	files, problem, err := Unpack(ctx, p, files)
	if err != nil || !problem.IsZero() {
		return checked.With(job.Reading{Problem: problem}), err
	}
	reading, err := readSheet(ctx, s, p, files)
	return checked.With(reading), err
}

// Entry uploads a request's files and returns its job, queued or rejected, for [Engine.Add].
// An error that wraps people.ErrBroken means that the request must wait.
func (e Engine) Entry(ctx context.Context, r Request) (queue.Entry, error) {
	files, err := e.uploadFor(ctx, r.Process, r.Files)
	if err != nil {
		return queue.Entry{}, err
	}
	return job.New(r, files, e.Settings, e.Settings.Now())
}

// entryFrom is Entry for a request that another job makes, with that job's files.
func (e Engine) entryFrom(ctx context.Context, source *Job, r Request, given []value.Pair) (queue.Entry, error) {
	var err error
	r.Files = e.stored(ctx, source.Files)
	if r.Checked, err = Check(ctx, e.Settings, r.Process, given, r.Files); err != nil {
		return queue.Entry{}, err
	}
	if unpacks(r.Process, r.Files) {
		return e.Entry(ctx, r)
	}
	return job.New(r, source.Files, e.Settings, e.Settings.Now())
}

// Add stores entries in the name of by, and returns an outcome for each. A request that repeats another is kept as
// a rejected job, and is [queue.Refused].
func (e Engine) Add(ctx context.Context, by string, entries ...queue.Entry) ([]queue.Outcome, error) {
	outcomes, err := e.Queue.Add(ctx, by, entries...)
	if err != nil {
		return nil, err
	}
	for i, outcome := range outcomes {
		first, repeats := outcome.Repeats()
		if !repeats {
			continue
		}
		if err := e.holdBack(ctx, by, e.Wrap(entries[i].Job), first); err != nil {
			return nil, err
		}
		outcomes[i] = queue.Refused
	}
	return outcomes, nil
}

func (e Engine) holdBack(ctx context.Context, by string, j *Job, firstID string) error {
	first, err := e.describeFirst(ctx, firstID)
	if err == nil {
		err = e.Apply(j, job.Repeated{First: first})
	}
	if err == nil {
		_, err = e.Queue.Add(ctx, by, queue.Entry{Job: j.Job, Notices: j.Change(by).Notices})
	}
	return err
}

func (e Engine) describeFirst(ctx context.Context, id string) (notice.First, error) {
	first, err := e.Queue.Job(ctx, id)
	if errors.Is(err, queue.ErrNotFound) {
		return notice.First{Job: id}, nil
	}
	if err != nil {
		return notice.First{}, err
	}
	return notice.First{Job: id, Subject: first.Subject, State: first.State, Created: first.Created}, nil
}

// Submit stores one request in the name of by, and returns its job, which is rejected if it is wrong, its business
// key is taken, or it is a repeat. A request with no ID gets one. created is false if the job was there already;
// if it has since been purged, only its ID and Process are set.
func (e Engine) Submit(ctx context.Context, by string, r Request) (j *Job, created bool, err error) {
	if r.Once != "" {
		r.ID = job.DeriveID("once", r.Caller, r.Once)
	} else if r.ID == "" {
		r.ID = queue.NewID()
	}
	entry, err := e.Entry(ctx, r)
	if err != nil {
		return nil, false, err
	}
	_, err = e.Queue.Job(ctx, r.ID)
	isNew := errors.Is(err, queue.ErrNotFound)
	outcomes, err := e.Add(ctx, by, entry)
	if err != nil {
		return nil, false, err
	}
	j, err = e.Job(ctx, r.ID)
	if errors.Is(err, queue.ErrNotFound) {
		return e.Wrap(&queue.Job{ID: r.ID, Process: r.Process.Name}), false, nil
	}
	if err == nil && j.Progress.Origin.Digest != e.Wrap(entry.Job).Progress.Origin.Digest {
		return nil, false, ErrOnceUsed
	}
	return j, isNew && outcomes[0] != queue.Duplicate, err
}

// Offers lists what a sender may ask a mailbox for.
func Offers(s *settings.Settings, mailbox, sender string) []notice.Offer {
	return job.Offers(s, mailbox, sender)
}

// Answer returns the capped notice for a mail that belongs to no job.
func Answer(event, to string, content notice.Content) []queue.Notice {
	return job.Answer(event, to, content)
}
