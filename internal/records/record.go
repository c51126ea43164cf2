package records

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
)

// What can be wrong with an id, beside queue.ErrNotFound.
var (
	ErrAmbiguous = errors.New("more than one job's id starts so")
	ErrPurged    = errors.New("only the records still have it, so it cannot be changed")
)

// Decision is an approver's yes or no, with their words.
type Decision = database.Decision

// Record is all that is known of one job.
type Record struct {
	Job
	History []queue.Line
	Sent    []queue.Sent
	// Decisions has every yes and no, oldest first, also those that a later correction made void.
	Decisions []Decision
	// Mails are those that started the job or answered its notices, oldest first.
	Mails []queue.Mail
	// AllFiles has every file that the job has had: its input and output, and those that were replaced.
	// [queue.Queue.Load] reads them.
	AllFiles []queue.File
	// Incomplete says why the records could not be read, in which case this is only what Redis has.
	Incomplete error

	// request is the job itself, or a row's batch.
	request located
}

// located is a request, with its record if only the records have it.
type located struct {
	Job
	record database.Request
}

// ResolveKept returns the whole id of a job that is to be changed, given an id as [Reader.Record] takes it. It returns
// ErrPurged for one that only the records have.
func (r *Reader) ResolveKept(ctx context.Context, id string) (string, error) {
	start, row, isRow := strings.Cut(id, "-")
	request, err := r.locate(ctx, start)
	switch {
	case err != nil:
		return "", err
	case request.Purged:
		return "", fmt.Errorf("job %s: %w", request.ID, ErrPurged)
	case isRow:
		return request.ID + "-" + row, nil
	}
	return request.ID, nil
}

// locate finds a request by its id, or a unique start of it.
func (r *Reader) locate(ctx context.Context, id string) (located, error) {
	request, err := r.locateWhole(ctx, id)
	start := strings.ToLower(strings.TrimLeft(id, "#"))
	if !errors.Is(err, queue.ErrNotFound) || start == "" {
		return request, err
	}
	ids, searchErr := r.idsStarting(ctx, start)
	switch {
	case searchErr != nil:
		return located{}, searchErr
	case len(ids) == 0:
		return located{}, err
	case len(ids) > 1:
		return located{}, fmt.Errorf("job %s: %w: %s", id, ErrAmbiguous, strings.Join(ids[:min(len(ids), idsNamed)], ", "))
	}
	return r.locateWhole(ctx, ids[0])
}

func (r *Reader) locateWhole(ctx context.Context, id string) (request located, err error) {
	notFound := fmt.Errorf("job %s: %w", id, queue.ErrNotFound)
	request.Job.Job, err = r.q.Job(ctx, id)
	if errors.Is(err, queue.ErrNotFound) {
		var db *database.DB
		if db, err = r.db.get(ctx); err == nil {
			request.record, err = db.Latest(ctx, id)
			request.Job = Job{Job: jobOf(request.record), Purged: true}
		}
	}
	if err != nil && !isAbsent(err) && !errors.Is(err, queue.ErrNotFound) {
		return located{}, err
	}
	if request.Job.Job == nil || request.Parent != "" || !r.scope.has(request.Job.Job) {
		return located{}, notFound
	}
	return request, nil
}

// idsNamed is how many ids an ErrAmbiguous lists.
const idsNamed = 5

func (r *Reader) idsStarting(ctx context.Context, start string) (ids []string, err error) {
	kept, err := r.q.IDsStarting(ctx, start)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(kept, defaultLimit) {
		jobs, err := r.q.JobsByID(ctx, some...)
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			if r.scope.has(job) {
				ids = append(ids, job.ID)
			}
		}
		if len(ids) >= idsNamed {
			return ids, nil
		}
	}
	db, err := r.db.get(ctx)
	if isAbsent(err) {
		return ids, nil
	}
	if err != nil {
		return nil, err
	}
	recorded, err := db.IDsStarting(ctx, start, r.scope.Processes, r.scope.Caller, r.scope.Whole, idsNamed)
	return slices.Compact(slices.Sorted(slices.Values(append(ids, recorded...)))), err
}

// Record reads the job whose id is id, or starts with it. A row's id is its batch's, a hyphen and its number. It
// returns queue.ErrNotFound or ErrAmbiguous if there is no such job, or more than one.
func (r *Reader) Record(ctx context.Context, id string) (*Record, error) {
	start, row, isRow := strings.Cut(id, "-")
	request, err := r.locate(ctx, start)
	if err != nil {
		return nil, err
	}
	record := &Record{Job: request.Job, request: request}
	id = request.ID
	if isRow {
		id += "-" + row
	}
	snapshot, err := r.snapshot(ctx, request, id)
	if err != nil {
		return nil, err
	}
	if isRow || !request.Purged {
		if record.Job.Job, err = snapshot.Job(); err != nil {
			return nil, err
		}
	}
	record.History, record.Sent = snapshot.Lines()
	record.Decisions = decisionsOf(record.Job.Job)
	record.AllFiles = filesOf(record.Job.Job)
	if isRow {
		return record, nil
	}
	if err := r.addRecorded(ctx, record, snapshot); !isAbsent(err) {
		record.Incomplete = err
	}
	everything := r.Within(Scope{}) // Whoever may see the job may see its mails.
	err = everything.EachMail(ctx, MailQuery{Job: id, Period: Period{Since: record.Created}}, func(mail queue.Mail) error {
		record.Mails = append(record.Mails, mail)
		return nil
	})
	if errors.Is(err, ErrIncomplete) {
		return record, nil
	}
	return record, err
}

func (r *Reader) snapshot(ctx context.Context, request located, id string) (queue.Snapshot, error) {
	if !request.Purged {
		snapshots, err := r.q.Snapshots(ctx, id)
		if err != nil {
			return queue.Snapshot{}, err
		}
		return snapshots[0], nil
	}
	if id == request.ID {
		return request.record.Snapshot, nil
	}
	db, err := r.db.get(ctx)
	if err != nil {
		return queue.Snapshot{}, err
	}
	rows, err := db.Rows(ctx, request.record.Ordinal, int64(database.RowNumber(id))-1, false, 1)
	if err != nil || len(rows) == 0 || rows[0].ID != id {
		return queue.Snapshot{ID: id}, err
	}
	return rows[0], nil
}

// addRecorded adds what the records have of a request's past, and the job itself may have dropped.
func (r *Reader) addRecorded(ctx context.Context, record *Record, now queue.Snapshot) error {
	db, err := r.db.get(ctx)
	if err != nil {
		return err
	}
	recorded := record.request.record
	if !record.Purged {
		var found bool
		if recorded, found, err = db.RecordOf(ctx, record.Job.Job); err != nil || !found {
			return err
		}
		record.History, record.Sent = database.Merged(recorded.Snapshot, now).Lines()
	}
	decisions, err := db.Decisions(ctx, recorded.Ordinal)
	if err != nil {
		return err
	}
	for _, d := range record.Decisions {
		if !slices.ContainsFunc(decisions, d.Is) {
			decisions = append(decisions, d)
		}
	}
	record.Decisions = decisions
	files, err := db.Files(ctx, recorded.Ordinal)
	record.AllFiles = distinctFiles(append(record.AllFiles, files[0]...))
	return err
}

// distinctFiles leaves out the later mentions of a file.
func distinctFiles(files []queue.File) []queue.File {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file queue.File) bool {
		again := seen[file.ID]
		seen[file.ID] = true
		return again
	})
}
