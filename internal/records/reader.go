package records

import (
	"math"
	"slices"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/settings"
)

// endless is above every ordinal.
const endless = math.MaxInt64

// Reader finds jobs and mails, in Redis and in the records if there are any. It is safe for concurrent use.
type Reader struct {
	s     *settings.Settings
	q     *queue.Queue
	db    *connection
	scope Scope
}

// NewReader returns a reader of all jobs and mails. It opens the database when it first needs it.
func NewReader(s *settings.Settings, q *queue.Queue) *Reader {
	return &Reader{s: s, q: q, db: &connection{settings: s.Records, open: database.Open}}
}

// Close ends the connections to the database, also those of the readers from [Reader.Within].
func (r *Reader) Close() error { return r.db.close() }

// Scope is what a caller may see. Its zero value is everything.
type Scope struct {
	// Processes is nil for all. Otherwise mail that asked for no process is hidden too.
	Processes []string
	// Caller, if set, leaves only the jobs whose Caller it is, and the mails about them in their records.
	Caller string
	// Whole lists processes of which every job is left, whatever Caller says.
	Whole []string
}

// Within returns a reader to which nothing outside scope exists. It shares r's connections, and needs no Close.
func (r *Reader) Within(scope Scope) *Reader {
	return &Reader{s: r.s, q: r.q, db: r.db, scope: scope}
}

func (s Scope) hasProcess(name string) bool {
	return s.Processes == nil || slices.Contains(s.Processes, name)
}

func (s Scope) has(request *queue.Job) bool {
	isOwn := s.Caller == "" || s.Caller == request.Caller
	return s.hasProcess(request.Process) && (isOwn || slices.Contains(s.Whole, request.Process))
}

// narrowed returns the processes to look in, for a query that may name one. It is nil for all.
func (s Scope) narrowed(process string) []string {
	switch {
	case process == "":
		return s.Processes
	case s.hasProcess(process):
		return []string{process}
	}
	return []string{}
}

// Job is a request or a row.
type Job struct {
	*queue.Job
	// Purged is set if only the records have the job, which can then no longer be changed.
	Purged bool
}

// lostReason is the reason of a job that Redis lost before its end.
const lostReason = "Redis lost it before it had ended"

// jobOf decodes a record. It returns nil for one that was damaged by hand.
func jobOf(record database.Request) *queue.Job {
	job, err := record.Job()
	if err != nil {
		return nil
	}
	if record.Lost {
		job.State = queue.Cancelled
		job.Reason = lostReason
		job.Ended = job.Updated
	}
	return job
}

func jobsOf(records []database.Request) (jobs []*queue.Job) {
	for _, record := range records {
		if job := jobOf(record); job != nil {
			jobs = append(jobs, job)
		}
	}
	return jobs
}
