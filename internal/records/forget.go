package records

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/settings"
)

// Forgotten is what [Forget] erased and left.
type Forgotten struct {
	// Requests counts the requests erased, with their rows and mails, and Mails the mails that went with none.
	Requests, Mails int
	// Files counts the contents removed from the store, and Shared those that stay because another job has them.
	Files, Shared int
	// Keys counts the erased requests that hold a business key, or whose rows may.
	Keys int
	// Decided counts other people's requests that the person approved or refused. They stay as they are.
	Decided int
	Left    []Left
}

// Left is a request that was not erased.
type Left struct {
	Job *queue.Job
	Why string
}

// Forget erases a person's ended requests and mails from Redis, the database and the store. With onlyCount it changes
// nothing, and counts the requests alone. If it is cut short, a second call finishes the work.
func Forget(ctx context.Context, s *settings.Settings, q *queue.Queue, address string, onlyCount bool) (Forgotten, error) {
	f := &forgetting{q: q, reader: NewReader(s, q), address: strings.ToLower(address)}
	defer f.reader.Close()
	if s.Records != nil && !onlyCount {
		f.recorder = newRecorder(s, q)
		defer f.recorder.close()
	}
	err := f.run(ctx, onlyCount)
	return f.Forgotten, err
}

type forgetting struct {
	Forgotten
	q       *queue.Queue
	reader  *Reader
	address string
	// These two are nil without records.
	recorder *recorder
	db       *database.DB
}

var errOtherRecords = errors.New("`send` keeps records, and these settings have no [records]: use the settings that it has")

func (f *forgetting) run(ctx context.Context, onlyCount bool) error {
	recording, err := f.q.Recording(ctx)
	if err != nil {
		return err
	}
	if recording.On && f.reader.s.Records == nil {
		return errOtherRecords
	}
	if f.recorder != nil { // The keys of these requests must be on record, since they outlast them.
		if f.db, err = f.recorder.catchUp(ctx, recording); err != nil {
			return err
		}
	}
	ended, err := f.survey(ctx)
	if err != nil || onlyCount {
		f.Requests = len(ended)
		return err
	}
	for some := range slices.Chunk(ended, erasedAtOnce) {
		if err := f.eraseRequests(ctx, some); err != nil {
			return err
		}
	}
	if err := f.eraseMails(ctx); err != nil {
		return err
	}
	if err := f.q.EraseAddress(ctx, f.address); err != nil || f.db == nil {
		return err
	}
	removed, err := f.recorder.removeReleased(ctx, f.db)
	f.Files = removed.Gone
	f.Shared = removed.Shared
	return errors.Join(err, f.db.Scrub(ctx))
}

// survey returns the person's ended requests, and notes what must stay.
func (f *forgetting) survey(ctx context.Context) (ended []*queue.Job, err error) {
	exactly := "<" + f.address + ">"
	err = f.reader.EachJob(ctx, Query{From: exactly}, func(job Job) error {
		switch {
		case job.From != f.address:
		case job.State.Ended():
			ended = append(ended, job.Job)
		case job.Purged:
			f.Left = append(f.Left, Left{job.Job, "Redis has lost it: run `mailrun reconcile` first"})
		default:
			f.Left = append(f.Left, Left{job.Job, "it is " + string(job.State) + ": let it end, or cancel it"})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ended, f.reader.EachJob(ctx, Query{Approver: exactly}, func(Job) error {
		f.Decided++
		return nil
	})
}

func (f *forgetting) eraseRequests(ctx context.Context, jobs []*queue.Job) error {
	left, err := erase(ctx, f.q, f.db, jobs)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		if why, stays := left[job.ID]; stays {
			f.Left = append(f.Left, Left{job, why})
			continue
		}
		f.Requests++
		if job.Key != "" || job.Rows != nil {
			f.Keys++
		}
	}
	return nil
}

// eraseMails erases the person's mails that go with no job that stays, and the dead answers to such mails.
func (f *forgetting) eraseMails(ctx context.Context) (err error) {
	var lookUp error
	f.Mails, err = f.q.EraseMails(ctx, func(mail queue.Mail) bool {
		if mail.From != f.address || mail.Job == "" {
			return mail.From == f.address
		}
		_, err := f.reader.locateWhole(ctx, mail.Job)
		if err != nil && !errors.Is(err, queue.ErrNotFound) {
			lookUp = err
		}
		return errors.Is(err, queue.ErrNotFound)
	})
	if err = errors.Join(err, lookUp); err != nil {
		return err
	}
	if f.db != nil { // It has every mail that Redis had.
		if f.Mails, err = f.db.EraseMailsFrom(ctx, f.address); err != nil {
			return err
		}
	}
	unsent, err := f.q.UnsentByJob(ctx)
	if err != nil {
		return err
	}
	return f.q.Discard(ctx, slices.DeleteFunc(unsent[""], func(n queue.Unsent) bool { return !n.Dead || n.To != f.address }))
}
