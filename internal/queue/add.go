package queue

import (
	"context"
	"slices"
	"strconv"
	"time"
)

// Entry is what one mail or command brings: a job with its notices, notices alone, or a mail to list as ignored.
type Entry struct {
	// Job is new, and Queued or Rejected. Its ID makes a second Add harmless. Its files come from [Queue.Store].
	Job     *Job
	Notices []Notice
	// Taken replaces Notices, and TakenReason the job's reason, if another job holds its key. It is stored as rejected.
	Taken       []Notice
	TakenReason string
	// Twin replaces Notices if a failed job has the job's first fingerprint. No job is stored.
	Twin []Notice
	// Repeat takes the place of Twin. If the job repeats another, nothing is stored: see [Outcome.Repeats].
	// A row is stored as rejected instead.
	Repeat *Repeat
	// Once names an entry that has no job, so that it acts once. Default: a random name.
	Once string
	// Ignored is listed if the entry has no job and posts no notice, because it has none or a cap is reached.
	// Beside a job, it is listed only if it is marked Unanswered.
	Ignored *Ignored
}

// Ignored is a mail that got no answer, and why.
type Ignored struct {
	At      time.Time `json:"at,omitzero"`
	From    string    `json:"from"`
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	// Unanswered marks a refused mail that the admins are to hear of, since its sender cannot. See [Queue.Unanswered].
	Unanswered bool `json:"-"`
}

// Outcome is what Add did with an entry.
type Outcome string

// The outcomes of Add.
const (
	Added     Outcome = "added"
	Duplicate Outcome = "duplicate" // it was added before
	Refused   Outcome = "refused"   // its key is taken, or it is the twin of a failed job
	Capped    Outcome = "capped"    // a cap held back its notice
)

type wireEntry struct {
	Once       string       `json:"once,omitempty"`
	Job        *wireJob     `json:"job,omitempty"`
	Files      []File       `json:"files,omitempty"`
	Notices    []wireNotice `json:"notices,omitempty"`
	Taken      []wireNotice `json:"taken_notices,omitempty"`
	Twin       []wireNotice `json:"twin_notices,omitempty"`
	Ignored    string       `json:"ignored,omitempty"`
	Unanswered bool         `json:"unanswered,omitempty"`
}

type wireJob struct {
	ID      string      `json:"id"`
	Process string      `json:"process"`
	State   State       `json:"state"`
	What    string      `json:"what"`
	Set     []string    `json:"set"`
	Twin    string      `json:"twin,omitempty"`
	Taken   string      `json:"taken,omitempty"`
	Row     int         `json:"row,omitempty"`
	Repeats *wireRepeat `json:"repeats,omitempty"`
}

// entriesPerScript keeps Redis from being busy for more than some milliseconds at a time.
const entriesPerScript = 100

// Add stores entries in order, in the name of by, and returns an outcome for each.
func (q *Queue) Add(ctx context.Context, by string, entries ...Entry) ([]Outcome, error) {
	var outcomes []Outcome
	for chunk := range slices.Chunk(entries, entriesPerScript) {
		wire := make([]wireEntry, len(chunk))
		for i, entry := range chunk {
			wire[i] = entry.wire()
		}
		reply, err := q.runDurably(ctx, addScript, args{"by": by, "entries": wire})
		if err != nil {
			return nil, err
		}
		for _, outcome := range texts(reply) {
			outcomes = append(outcomes, Outcome(outcome))
		}
	}
	return outcomes, nil
}

func (e Entry) wire() wireEntry {
	wire := wireEntry{Once: e.Once, Notices: wireNotices(e.Notices), Taken: wireNotices(e.Taken), Twin: wireNotices(e.Twin)}
	e.name(wire.Notices)
	if e.Ignored != nil {
		wire.Ignored = Compact(Ignored{From: e.Ignored.From, Subject: e.Ignored.Subject, Reason: e.Ignored.Reason})
		wire.Unanswered = e.Ignored.Unanswered
	}
	if e.Job != nil {
		wire.Job = e.wireJob()
		wire.Files = e.Job.Files
		return wire
	}
	if wire.Once == "" {
		wire.Once = "call:" + NewID()
	}
	for _, notice := range e.Notices {
		wire.Files = append(wire.Files, notice.Files...)
	}
	return wire
}

// name gives the notices of a new job ids that follow from the job's. If a failover forgets the job and its mail
// is read again, they then keep their Message-IDs.
func (e Entry) name(notices []wireNotice) {
	for i := 0; e.Job != nil && i < len(notices); i++ {
		notices[i].ID = IDOf([]byte(e.Job.ID + " " + notices[i].Event + " " + strconv.Itoa(i)))
	}
}

func (e Entry) wireJob() *wireJob {
	j := e.Job
	wire := &wireJob{ID: j.ID, Process: j.Process, State: j.State, What: "received", Taken: e.TakenReason, Row: j.Row}
	wire.Repeats = e.Repeat.wire()
	wire.Set, _ = new(Job).changes(j.fields())
	if j.State == Rejected {
		wire.What = "received and rejected"
	} else if len(j.Twins) > 0 && e.Repeat == nil {
		wire.Twin = j.Twins[0]
	}
	return wire
}

// Room returns how many more bytes fit before Redis passes 80% of its maxmemory, and whether it has such a limit.
func (q *Queue) Room(ctx context.Context) (bytes int64, limited bool, err error) {
	reply, err := q.run(ctx, roomScript, args{"any_format": true})
	bytes, limited = reply.(int64)
	return bytes, limited, err
}

// Seen reports whether an [Entry] or [Change] with this Once has acted.
func (q *Queue) Seen(ctx context.Context, once string) (bool, error) {
	scores, err := q.client.ZMScore(ctx, q.key("seen"), once).Result()
	return err == nil && scores[0] != 0, q.explain(err)
}
