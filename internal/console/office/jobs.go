package office

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
)

// Job is a job that the caller may see.
type Job struct {
	*engine.Job
	// Purged is set if only the records have it, so that it can no longer be changed.
	Purged bool
}

// wrap keeps the log from someone who only started the job, as the notices keep it from a requester.
func (o *Office) wrap(found records.Job) Job {
	if !o.Reads(found.Process) {
		found.Log = ""
	}
	return Job{o.engine.Wrap(found.Job), found.Purged}
}

// Page is some of the jobs that a query chooses. Its other fields are those of a [records.Page].
type Page struct {
	Jobs       []Job
	Next       int64
	Incomplete error
}

// Jobs returns a page of requests, or of a batch's rows.
func (o *Office) Jobs(ctx context.Context, query records.Query) (Page, error) {
	found, err := o.jobs.Jobs(ctx, query)
	if err != nil {
		return Page{}, lookupError(query.Parent, err)
	}
	page := Page{Next: found.Next, Incomplete: found.Incomplete}
	for _, j := range found.Jobs {
		page.Jobs = append(page.Jobs, o.wrap(j))
	}
	return page, nil
}

// Story is a job with all that is known of it.
type Story struct {
	Job
	Record *records.Record
}

// Story reads the job whose id is id, or starts with it.
func (o *Office) Story(ctx context.Context, id string) (Story, error) {
	record, err := o.jobs.Record(ctx, id)
	if err != nil {
		return Story{}, lookupError(id, err)
	}
	return Story{o.wrap(record.Job), record}, nil
}

// Kept reads a job that is to be changed. It costs less than its story.
func (o *Office) Kept(ctx context.Context, id string) (Job, error) {
	whole, err := o.jobs.ResolveKept(ctx, id)
	if err != nil {
		return Job{}, lookupError(id, err)
	}
	stored, err := o.engine.Queue.Job(ctx, whole)
	if err != nil {
		return Job{}, lookupError(id, err)
	}
	return o.wrap(records.Job{Job: stored}), nil
}

// NoSuchJob is the answer for a job that does not exist, or that the caller may not see.
func NoSuchJob(id string) error {
	return notFound(catalog.Console("There is no job %q. It may be past its retention.", quoted(id)))
}

func lookupError(id string, err error) error {
	switch {
	case errors.Is(err, queue.ErrNotFound):
		return NoSuchJob(id)
	case errors.Is(err, records.ErrAmbiguous):
		return notFound(catalog.Console("More than one job's id starts with %q. Give more of it.", quoted(id)))
	case errors.Is(err, records.ErrPurged):
		return errPurged()
	}
	return err
}

func errPurged() error {
	return wrong(catalog.Console("Only the records still have this job, so it cannot be changed."))
}

// Mails returns a page of mails' fates. Mail that asked for no process is for those who read every process.
func (o *Office) Mails(ctx context.Context, query records.MailQuery) (records.MailPage, error) {
	if err := o.needReader(); err != nil {
		return records.MailPage{}, err
	}
	return o.whole.Mails(ctx, query)
}

// Ignored returns the latest mails that got no answer. They belong to no process.
func (o *Office) Ignored(ctx context.Context) ([]queue.Ignored, error) {
	if !o.caller.Reads().All {
		return nil, errRole()
	}
	mails, err := o.engine.Queue.Ignored(ctx, 0)
	for i := range mails {
		mails[i].Subject = notice.WithoutToken(mails[i].Subject) // An earlier release stored it.
	}
	return mails, err
}

// Report counts the requests of a period, by process.
func (o *Office) Report(ctx context.Context, period records.Period) (records.Report, error) {
	if err := o.needReader(); err != nil {
		return records.Report{}, err
	}
	return o.whole.Report(ctx, period)
}

// IsMissing reports whether an error says that there is no such thing for this caller.
func IsMissing(err error) bool { return HasStatus(err, http.StatusNotFound) }

// OtherFiles lists the files that are neither the job's input nor its output now: those that were replaced, came
// with an answer, or were left by an earlier step.
func (s Story) OtherFiles() []queue.File {
	_, output := s.Progress.Output()
	listed := map[string]bool{}
	for _, file := range slices.Concat(s.Files, output) {
		listed[file.Name+file.SHA256] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Record.AllFiles), func(file queue.File) bool {
		again := listed[file.Name+file.SHA256]
		listed[file.Name+file.SHA256] = true
		return again
	})
}
