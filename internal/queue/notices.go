package queue

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// AlertCommand is the recipient of an alert that goes to the alert command instead of a mailbox.
const AlertCommand = "alert_command"

// Notice is one mail to one recipient. Those of one job and recipient are sent in order.
type Notice struct {
	Event string
	Job   string // may be empty
	To    string
	// Content is the stages' own JSON: all that the mailer needs to write the mail.
	Content string
	// Mailbox names the mailbox that sends it. Default: the main one.
	Mailbox string
	// Urgent lets it leave before other notices, though not before those of its own job and recipient.
	Urgent bool

	// Files from [Queue.Store] are kept until the notice is sent. They are for notices that belong to no job.
	Files []File
	// Once, if set, posts the notice once under that name.
	Once string
	// Starts is a token for a clock that runs from when the notice first leaves the outbox, sent or dead. That time
	// is then in [Job.Mailed], and the job is due if it is waiting.
	Starts string
	// Caps drop the notice if any named count has reached its limit within the hour.
	Caps map[string]int

	// The rest is filled in when a notice is read.

	ID      string
	Created time.Time
	// Place is the job's place in its queue when the notice was posted, or 0.
	Place    int
	Attempts int
	Error    string
	// Blocked says that it has bounced because of its files, and is to go without them.
	Blocked bool
	// Dead says that it will not be tried again unless a person says so. Only lists of the outbox fill it in.
	Dead bool
}

type wireNotice struct {
	ID      string         `json:"id"`
	Event   string         `json:"event"`
	Job     string         `json:"job,omitempty"`
	To      string         `json:"to"`
	Content string         `json:"content"`
	Mailbox string         `json:"mailbox,omitempty"`
	Urgent  bool           `json:"urgent,omitempty"`
	Files   []File         `json:"files,omitempty"`
	Once    string         `json:"once,omitempty"`
	Caps    map[string]int `json:"caps,omitempty"`
	Starts  string         `json:"starts,omitempty"`
}

func wireNotices(notices []Notice) []wireNotice {
	wire := make([]wireNotice, len(notices))
	for i, n := range notices {
		wire[i] = wireNotice{
			ID: NewID(), Event: n.Event, Job: n.Job, To: n.To, Content: n.Content,
			Mailbox: storedMailbox(n.Mailbox), Urgent: n.Urgent, Files: n.Files, Once: n.Once, Caps: n.Caps, Starts: n.Starts,
		}
	}
	return wire
}

func decodeNotice(id string, h map[string]string) Notice {
	return Notice{
		ID: id, Event: h["event"], Job: h["job"], To: h["to"], Content: h["content"], Created: moment(h["created_at"]),
		Place: number(h["place"]), Attempts: number(h["attempts"]), Error: h["error"],
		Mailbox: h["mailbox"], Urgent: h["urgent"] != "", Blocked: h["blocked"] != "",
	}
}

// storedMailbox gives the main mailbox one spelling, the empty one.
func storedMailbox(name string) string {
	if name == mainMailbox {
		return ""
	}
	return name
}

// Notices returns up to limit unsent notices, or dead ones, oldest first. A limit of 0 returns all.
func (q *Queue) Notices(ctx context.Context, dead bool, limit int) ([]Notice, error) {
	key := q.key("outbox")
	if dead {
		key += ":dead"
	}
	ids, err := q.client.ZRange(ctx, key, 0, int64(limit)-1).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	var notices []Notice
	for chunk := range slices.Chunk(ids, 500) {
		hashes, err := q.hashes(ctx, "notice", chunk)
		if err != nil {
			return nil, err
		}
		for i, hash := range hashes {
			n := decodeNotice(chunk[i], hash)
			n.Dead = dead
			notices = append(notices, n)
		}
	}
	slices.SortStableFunc(notices, func(a, b Notice) int { return a.Created.Compare(b.Created) })
	return notices, nil
}

// noticesSearched bounds the search for one job's notices, of which there is no index.
const noticesSearched = 2000

// NoticesAbout returns a job's unsent notices, or its dead ones. It looks at a limited number of the notices since the
// job was created, and all is false if there were more.
func (q *Queue) NoticesAbout(ctx context.Context, job *Job, dead bool) (notices []Notice, all bool, err error) {
	key := q.key("outbox")
	if dead {
		key += ":dead"
	}
	since := strconv.FormatInt(job.Created.UnixMilli(), 10)
	ids, err := q.client.ZRangeByScore(ctx, key, &redis.ZRangeBy{Min: since, Max: "+inf", Count: noticesSearched}).Result()
	if err != nil {
		return nil, false, q.explain(err)
	}
	pipe := q.client.Pipeline()
	jobs := make([]*redis.StringCmd, len(ids))
	for i, id := range ids {
		jobs[i] = pipe.HGet(ctx, q.key("notice", id), "job")
	}
	if err := q.exec(ctx, pipe); err != nil {
		return nil, false, err
	}
	var own []string
	for i, id := range ids {
		if jobs[i].Val() == job.ID {
			own = append(own, id)
		}
	}
	notices, err = q.NoticesByID(ctx, own...)
	return notices, len(ids) < noticesSearched, err
}

// NoticesByID reads those of the notices that are still unsent or dead.
func (q *Queue) NoticesByID(ctx context.Context, ids ...string) (notices []Notice, err error) {
	pipe := q.client.Pipeline()
	hashes := make([]*redis.MapStringStringCmd, len(ids))
	deaths := make([]*redis.FloatCmd, len(ids))
	for i, id := range ids {
		hashes[i] = pipe.HGetAll(ctx, q.key("notice", id))
		deaths[i] = pipe.ZScore(ctx, q.key("outbox", "dead"), id)
	}
	if err := q.exec(ctx, pipe); err != nil {
		return nil, err
	}
	for i, id := range ids {
		if hash := hashes[i].Val(); len(hash) > 0 {
			n := decodeNotice(id, hash)
			n.Dead = deaths[i].Err() == nil
			notices = append(notices, n)
		}
	}
	return notices, nil
}

// Revive gives notices, dead or in backoff, another try now. It returns how many it changed.
func (q *Queue) Revive(ctx context.Context, ids ...string) (int, error) {
	return q.revive(ctx, ids, false)
}

// Drop deletes dead notices, and returns how many.
func (q *Queue) Drop(ctx context.Context, ids ...string) (int, error) {
	return q.revive(ctx, ids, true)
}

func (q *Queue) revive(ctx context.Context, ids []string, drop bool) (changed int, err error) {
	for chunk := range slices.Chunk(ids, entriesPerScript) {
		n, err := q.runNumber(ctx, reviveScript, args{"ids": chunk, "drop": drop})
		changed += n
		if err != nil {
			return changed, err
		}
	}
	return changed, nil
}
