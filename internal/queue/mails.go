package queue

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

var mailsScript = script("mails")

// Mail is what became of one mail. Redis keeps the last 20,000 or, with records, those not yet recorded.
type Mail struct {
	// ID is the same whenever the same mail meets the same fate, so that it is listed once.
	ID string `json:"-"`
	// Ordinal orders the mails, and At is when the mail was dealt with. Both are filled in when it is read.
	Ordinal int64     `json:"-"`
	At      time.Time `json:"-"`

	Mailbox   string `json:"mailbox,omitempty"`
	From      string `json:"from"`
	Name      string `json:"name,omitempty"`
	Subject   string `json:"subject"`
	MessageID string `json:"message_id,omitempty"`
	// Action is queue, reply, reject or ignore, as `explain` has them.
	Action string `json:"action"`
	Reason string `json:"reason"`
	// Job is the job that the mail started or concerns, if any. Process is filled in from it.
	Job     string `json:"job,omitempty"`
	Process string `json:"process,omitempty"`
	// Once is the name under which the mail acted, if it made no job. It is held again after Redis is lost.
	Once string `json:"once,omitempty"`
}

// MailOrdinal is the lowest ordinal of a mail that was dealt with at t.
func MailOrdinal(t time.Time) int64 { return t.UnixMicro() }

// NoteMails lists what became of mails. Call it before they leave the inbox; a second call is harmless.
func (q *Queue) NoteMails(ctx context.Context, mails ...Mail) error {
	for chunk := range slices.Chunk(mails, entriesPerScript) {
		wire := make([]args, len(chunk))
		for i, mail := range chunk {
			lookUp := mail.Job != "" && mail.Process == ""
			wire[i] = args{"id": mail.ID, "fate": Compact(mail)}.with("job", mail.Job, lookUp)
		}
		if _, err := q.run(ctx, mailsScript, args{"mails": wire}); err != nil {
			return err
		}
	}
	return nil
}

// MailRange chooses mails whose ordinals lie between After and Before, which are themselves left out.
type MailRange struct {
	After, Before int64
	Newest        bool
	Limit         int
}

// Mails returns up to Limit fates. It returns none only at the end of the range.
func (q *Queue) Mails(ctx context.Context, within MailRange) ([]Mail, error) {
	bounds := &redis.ZRangeBy{
		Min: "(" + strconv.FormatInt(within.After, 10), Max: "(" + strconv.FormatInt(within.Before, 10), Count: int64(within.Limit),
	}
	read := q.client.ZRangeByScoreWithScores
	if within.Newest {
		read = q.client.ZRevRangeByScoreWithScores
	}
	entries, err := read(ctx, q.key("mails"), bounds).Result()
	if err != nil || len(entries) == 0 {
		return nil, q.explain(err)
	}
	fates, err := q.client.HMGet(ctx, q.key("mails", "fates"), members(entries)...).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	mails := make([]Mail, len(entries))
	for i, entry := range entries {
		fate, _ := fates[i].(string)
		_ = json.Unmarshal([]byte(fate), &mails[i]) // one that has just been trimmed keeps an empty Action
		mails[i].ID, _ = entry.Member.(string)
		mails[i].Ordinal = int64(entry.Score)
		mails[i].At = time.UnixMilli(mails[i].Ordinal / 1000)
	}
	return mails, nil
}

func members(entries []redis.Z) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i], _ = entry.Member.(string)
	}
	return names
}
