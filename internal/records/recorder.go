package records

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/records/store"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/service/backoff"
	"github.com/mailrun/mailrun/internal/settings"
)

// pauses lie between the rounds of a `send` that stays up. They grow while the records are down.
var pauses = backoff.Doubling{First: time.Second, Longest: 8 * time.Second}

// Beside calls send, and records while it runs and once more after it. If that last round raises or clears an alert,
// it calls send again. It returns send's error: trouble with the records is logged and alerted, and stops nothing.
func Beside(ctx context.Context, s *settings.Settings, q *queue.Queue, send func() error) error {
	if s.Records == nil {
		return send()
	}
	r := newRecorder(s, q)
	defer r.close()
	sending, sent := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for service.Sleep(sending, pauses.After(r.failures)) {
			r.tend(ctx) // A round under way outlasts the sending.
		}
	}()
	err := send()
	sent()
	<-stopped
	if ctx.Err() == nil {
		r.tend(ctx)
	}
	if err == nil && ctx.Err() == nil && r.alerted {
		return send()
	}
	return err
}

// A recorder hands changes, mails and files over from Redis to the records. Any number may run at once.
type recorder struct {
	s     *settings.Settings
	q     *queue.Queue
	db    *connection
	store *store.Store

	// failures counts the rounds in a row that failed, and alerted is set once one has posted a notice.
	failures int
	alerted  bool
	// expired is when the records were last checked against `keep`.
	expired time.Time
}

func newRecorder(s *settings.Settings, q *queue.Queue) *recorder {
	return &recorder{s: s, q: q, db: &connection{settings: s.Records, open: database.Create}, store: store.New(s.Records)}
}

// close has no error to report, since all that counts was committed.
func (r *recorder) close() { _ = r.db.close() }

// tend does one round, and tells the admins when the records stop or start working.
func (r *recorder) tend(ctx context.Context) {
	recording, err := r.q.Recording(ctx)
	if err != nil {
		return // The sending reports trouble with Redis.
	}
	_, wasDown := recording.Faults[alert.Records]
	err = r.round(ctx, recording)
	if err == nil && wasDown {
		err = r.store.Try(ctx) // The round may have had no file to store.
	}
	switch {
	case ctx.Err() != nil || errors.Is(err, queue.ErrOutage):
		return
	case err == nil:
		r.failures = 0
		if wasDown {
			r.posted(ctx, alert.Clear(ctx, r.s, r.q, alert.Records))
		}
		return
	}
	r.failures++
	if r.failures == 1 {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("the records are delayed")
	}
	if !wasDown {
		problem := alert.Problem{Kind: alert.Records, Text: catalog.RecordsDown.With(err.Error()), Fix: "mailrun check"}
		r.posted(ctx, alert.Raise(ctx, r.s, r.q, problem))
	}
}

func (r *recorder) posted(ctx context.Context, err error) {
	if err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("could not tell the admins about the records")
		return
	}
	r.alerted = true
}

// round brings the records up to date with Redis, and erases those that are past their `keep`.
func (r *recorder) round(ctx context.Context, recording queue.Recording) error {
	db, err := r.catchUp(ctx, recording)
	if err != nil {
		return err
	}
	return errors.Join(r.storeFiles(ctx, db), r.expire(ctx, db))
}
