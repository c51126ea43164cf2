package office

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// Notice is a notice that has not gone. One of no process is for those who read every process.
type Notice struct {
	engine.Undelivered
	Subject string
}

// Outbox returns the first unsent notices, or dead ones, oldest first. A limit of 0 returns all.
func (o *Office) Outbox(ctx context.Context, dead bool, limit int) ([]Notice, error) {
	if err := o.needReader(); err != nil {
		return nil, err
	}
	read := limit
	if !o.caller.Reads().All { // There is no index by process.
		read = 0
	}
	stored, err := o.engine.Queue.Notices(ctx, dead, read)
	if err != nil {
		return nil, err
	}
	notices, err := o.visibleNotices(ctx, stored)
	if limit > 0 && len(notices) > limit {
		notices = notices[:limit]
	}
	return notices, err
}

func (o *Office) visibleNotices(ctx context.Context, stored []queue.Notice) (visible []Notice, err error) {
	all, err := o.engine.Undelivered(ctx, stored)
	for _, n := range all {
		if o.Reads(n.Process) {
			content, _ := notice.Decode(n.Notice) // one that cannot be read is listed without its subject
			n.Content = ""                        // it may hold an approval's token
			visible = append(visible, Notice{n, notice.Untagged(content.Subject)})
		}
	}
	return visible, err
}

// SteerNotice gives a notice another try now or, with drop, deletes a dead one. It returns the notice as it was.
func (o *Office) SteerNotice(ctx context.Context, id string, drop bool) (Notice, error) {
	if err := o.MayChange(); err != nil {
		return Notice{}, err
	}
	gone := Refuse(http.StatusConflict, catalog.Console("Nothing was done: that notice has been sent, retried or dropped since you saw it."))
	stored, err := o.engine.Queue.NoticesByID(ctx, id)
	if err != nil {
		return Notice{}, err
	}
	found, err := o.visibleNotices(ctx, stored)
	switch {
	case err != nil:
		return Notice{}, err
	case len(found) == 0:
		return Notice{}, gone
	case !o.Changes(found[0].Process):
		return Notice{}, errRole()
	case found[0].Outdated && !drop:
		return Notice{}, wrong(catalog.Console("The job has moved on, so this notice would mislead its reader. Drop it instead."))
	}
	change := o.engine.Queue.Revive
	if drop {
		change = o.engine.Queue.Drop
	}
	changed, err := change(ctx, id)
	if err != nil {
		return Notice{}, err
	}
	if changed == 0 {
		return Notice{}, gone
	}
	zerolog.Ctx(ctx).Info().Str("notice", id).Str("by", o.caller.Signature()).Bool("dropped", drop).Msg("changed the outbox")
	return found[0], nil
}

// Fate is what became of a notice.
type Fate string

// The fates.
const (
	Sent    Fate = "sent" // the mail server took it
	Unsent  Fate = "unsent"
	Dead    Fate = "dead"    // it was blocked, refused or has bounced
	Dropped Fate = "dropped" // the job waits for an answer to it, and it will never be sent
)

// Delivery is a notice about a job, with its fate.
type Delivery struct {
	Fate      Fate
	At        time.Time
	Event, To string
	Error     string
}

// IsRequest reports whether the notice asks for an approval or a task.
func (d Delivery) IsRequest() bool { return d.Event == notice.Approval || d.Event == notice.Task }

// Deliveries lists the notices about a job, oldest first. There are none for someone who only started it.
func (o *Office) Deliveries(ctx context.Context, story Story) (all []Delivery, err error) {
	if !o.Reads(story.Process) || story.IsRow() {
		return nil, nil
	}
	sent := story.Record.Sent
	complete := false
	if !story.Purged {
		if all, complete, err = o.undelivered(ctx, story.Job); err != nil {
			return nil, err
		}
		// These are read after the outbox, so that a notice which leaves meanwhile is in both, not in neither.
		if _, sent, err = o.engine.Queue.History(ctx, story.ID); err != nil {
			return nil, err
		}
	}
	for _, n := range sent {
		all = append(all, Delivery{Fate: Sent, At: n.At, Event: n.Event, To: n.To})
	}
	if complete {
		all = append(all, droppedRequests(story.Job, all)...)
	}
	slices.SortStableFunc(all, func(a, b Delivery) int { return a.At.Compare(b.At) })
	return all, nil
}

func (o *Office) undelivered(ctx context.Context, j Job) (found []Delivery, complete bool, err error) {
	complete = true
	for _, fate := range []Fate{Unsent, Dead} {
		notices, all, err := o.engine.Queue.NoticesAbout(ctx, j.Job.Job, fate == Dead)
		if err != nil {
			return nil, false, err
		}
		complete = complete && all
		for _, n := range notices {
			found = append(found, Delivery{Fate: fate, At: n.Created, Event: n.Event, To: n.To, Error: n.Error})
		}
	}
	return found, complete, nil
}

// clockSlack allows for the difference between a worker's clock and Redis's.
const clockSlack = time.Minute

// droppedRequests finds the people whom a job waits for, and of whose request there is no trace.
func droppedRequests(j Job, known []Delivery) (dropped []Delivery) {
	if j.Progress.Ask == nil {
		return nil
	}
	since := j.WaitingSince()
	for _, address := range j.Progress.Ask.Pending() {
		isTheirs := func(d Delivery) bool {
			return d.IsRequest() && d.To == address && (j.Progress.Since.IsZero() || d.At.After(since.Add(-clockSlack)))
		}
		if !slices.ContainsFunc(known, isTheirs) {
			dropped = append(dropped, Delivery{Fate: Dropped, At: since, Event: string(j.WaitsFor), To: address})
		}
	}
	return dropped
}
