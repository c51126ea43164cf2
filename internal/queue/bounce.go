package queue

import (
	"context"
	"encoding/json"
	"slices"
	"time"
)

// bouncesWithin is how long a sent notice is kept. A mail server gives up after five days (RFC 5321 4.5.4.1).
const bouncesWithin = 6 * 24 * time.Hour

var bounceScript = script("bounce")

// A Bounce says that a notice which its server took was not delivered after all.
type Bounce struct {
	// Once names the report, so that a second copy of it changes nothing.
	Once string
	// Notice is the id of the notice.
	Notice string
	Cause  string
	// WithoutFiles has the notice sent again as [Notice.Blocked]. Otherwise it becomes dead, and the Alerts are posted.
	WithoutFiles bool
	Alerts       []Notice
}

// SentNotice returns a notice that may still bounce, or ErrNotFound. It may also be one whose mailer has yet to
// report, or one that has bounced already.
func (q *Queue) SentNotice(ctx context.Context, id string) (Notice, error) {
	// In this order, a notice that is settled between the two reads is found by the second.
	for _, kind := range []string{"notice", "delivered"} {
		hashes, err := q.hashes(ctx, kind, []string{id})
		if err != nil {
			return Notice{}, err
		}
		if len(hashes) == 1 && hashes[0]["to"] != "" {
			return decodeNotice(id, hashes[0]), nil
		}
	}
	return Notice{}, ErrNotFound
}

// SentNotices returns those of a job's last 100 sent notices that may still bounce, the latest first.
func (q *Queue) SentNotices(ctx context.Context, job string) ([]Notice, error) {
	lines, err := q.client.LRange(ctx, q.key("sent", job), -100, -1).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	var ids []string
	for _, line := range slices.Backward(lines) {
		var sent struct{ Notice string }
		if json.Unmarshal([]byte(line), &sent) == nil && sent.Notice != "" {
			ids = append(ids, sent.Notice)
		}
	}
	hashes, err := q.hashes(ctx, "delivered", ids)
	var notices []Notice
	for i, hash := range hashes {
		if hash["to"] != "" {
			notices = append(notices, decodeNotice(ids[i], hash))
		}
	}
	return notices, err
}

// Bounce stores a bounce. It does nothing if the notice is dead already, or no longer known.
func (q *Queue) Bounce(ctx context.Context, b Bounce) error {
	_, err := q.run(ctx, bounceScript, args{
		"once": b.Once, "id": b.Notice, "error": b.Cause, "without_files": b.WithoutFiles, "alerts": wireNotices(b.Alerts),
	})
	return err
}
