package queue

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	quotaScript      = script("quota")
	schedulesScript  = script("schedules")
	unansweredScript = script("unanswered")
)

// Spend counts a mail against the hourly quota called name, once however often it is called. If the quota is used
// up, it counts nothing and returns how much of the hour is left.
func (m Mailbox) Spend(ctx context.Context, name, mail string, limit int, now time.Time) (wait time.Duration, err error) {
	milliseconds, err := m.q.runNumber(ctx, quotaScript, args{"name": m.name + ":" + name, "mail": mail, "limit": limit, "at": now.UnixMilli()})
	return time.Duration(milliseconds) * time.Millisecond, err
}

// Schedules returns up to when each schedule has been followed, by name.
func (q *Queue) Schedules(ctx context.Context) (map[string]time.Time, error) {
	fields, err := q.client.HGetAll(ctx, q.key("schedules")).Result()
	marks := make(map[string]time.Time, len(fields))
	for name, at := range fields {
		marks[name] = moment(at)
	}
	return marks, q.explain(err)
}

// MarkSchedules notes that the named schedules have been followed up to at, and forgets others.
func (q *Queue) MarkSchedules(ctx context.Context, names []string, at time.Time, forget []string) error {
	if len(names)+len(forget) == 0 {
		return nil
	}
	arguments := args{"at": strconv.FormatInt(at.UnixMilli(), 10)}
	_, err := q.run(ctx, schedulesScript, arguments.with("names", names, len(names) > 0).with("forget", forget, len(forget) > 0))
	return err
}

// Unanswered counts the mails marked [Ignored.Unanswered] that the admins have yet to hear of, and returns the latest.
func (q *Queue) Unanswered(ctx context.Context) (count int, latest []Ignored, err error) {
	count, err = q.client.Get(ctx, q.key("unanswered:count")).Int()
	if errors.Is(err, redis.Nil) {
		return 0, nil, nil
	}
	if err != nil {
		return 0, nil, q.explain(err)
	}
	lines, err := q.client.LRange(ctx, q.key("unanswered"), 0, int64(count-1)).Result()
	for _, line := range lines {
		var mail Ignored
		if json.Unmarshal([]byte(line), &mail) == nil {
			latest = append(latest, mail)
		}
	}
	return count, latest, q.explain(err)
}

// TellUnanswered posts the notices about count unanswered mails, unless a call with this once already has.
func (q *Queue) TellUnanswered(ctx context.Context, once string, count int, notices []Notice) error {
	_, err := q.runDurably(ctx, unansweredScript, args{"once": once, "count": count}.with("notices", wireNotices(notices), len(notices) > 0))
	return err
}
