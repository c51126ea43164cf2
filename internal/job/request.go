package job

import (
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// Request asks for a job. A mail, `submit`, a schedule, an API call and a child all become one.
type Request struct {
	ID      string
	Process *settings.Process
	// From is the requester. It is empty if there is none.
	From, FromName string
	Subject, Text  string
	Files          []Attachment
	Checked

	// Thread has the Message-IDs under which notices go, the request's own last.
	Thread        []string
	Mailbox       string
	To, Cc        []string
	ForwardedFrom string
	Arrived       time.Time

	// Automatic mail is never answered.
	Automatic bool
	// A Scheduled request is never a repeat.
	Scheduled bool
	// Quiet spares the requester all notices but questions.
	Quiet bool
	// Caller is the API access that made the request.
	Caller string
	// Once is a key of the caller's, under which the request starts only one job.
	Once string

	// Owner is the job whose step makes the request.
	Owner *Job
	// Follows is the batch whose held rows the request runs, and OnlyRows has their numbers.
	Follows  *Job
	OnlyRows []int
}

// Checked is a request's parameters and sheet, read by its process's rules.
type Checked struct {
	value.Result
	// Notes say how the request was read, and what was passed over.
	Notes []catalog.Text
	sheet *sheet.Sheet
}

// With adds what came of reading the request's sheet.
func (c Checked) With(reading Reading) Checked {
	if !reading.Problem.IsZero() {
		c.Problems = append(slices.Clip(c.Problems), reading.Problem)
	}
	c.sheet = reading.Sheet
	if c.sheet != nil {
		c.Notes = slices.Concat(c.Notes, c.sheet.Notes)
	}
	return c
}

// Sheet returns the rows that were read, or nil.
func (c Checked) Sheet() *sheet.Sheet { return c.sheet }

// Reason lists every problem, one on each line.
func (c Checked) Reason(language string) string { return catalog.Join(c.Problems).In(language) }

// New makes the job for a request whose files are stored. It is queued, or rejected with its problems.
// The only error is that of a people file which is needed and cannot be read.
func New(r Request, files []queue.File, s *settings.Settings, now time.Time) (queue.Entry, error) {
	stored := &queue.Job{
		ID: r.ID, Process: r.Process.Name, From: r.From, Name: r.FromName, Subject: r.Subject, Text: r.Text, Files: files,
		Mailbox: r.Mailbox, Caller: r.Caller,
	}
	j := &Job{Job: stored, Spec: r.Process, settings: s, now: now}
	j.Progress = Progress{
		Thread:   r.Thread,
		Origin:   Origin{To: r.To, Cc: r.Cc, ForwardedFrom: r.ForwardedFrom, Arrived: r.Arrived, Scheduled: r.Scheduled},
		Audience: Audience{Mute: r.Automatic, Quiet: r.Quiet},
	}
	if r.Once != "" {
		j.Progress.Origin.Digest = digest(j.Process, j.From, j.Subject, j.Text, r.Values, fileNames(files), contents(files))
	}
	j.inherit(r)
	if err := j.checkAudience(); isPeopleError(err) {
		return queue.Entry{}, err
	}
	j.start(r.Checked)
	if j.State == queue.Rejected {
		j.turnAway(rejection{kind: notice.Invalid, reason: j.Why()})
	} else {
		j.tell(notice.Received, j.received(r.Checked, kindOfReceipt(r)))
	}
	return j.entry(), nil
}

func kindOfReceipt(r Request) string {
	if r.Follows != nil {
		return notice.Anyway
	}
	return ""
}

// inherit gives a child, or the job that runs a batch's held rows, the people of the job that it comes from.
func (j *Job) inherit(r Request) {
	source := r.Follows
	if r.Owner != nil {
		source = r.Owner
		j.Owner = source.ID
		j.Progress.OwnersApprovals = slices.Concat(source.Progress.OwnersApprovals, source.approvalsForOthers())
	}
	if source != nil {
		j.Progress.Audience = source.Progress.Audience
		j.Progress.Correctors = source.Progress.Correctors
	}
	if r.Follows != nil {
		j.Progress.Anyway = true
		j.Progress.Batch = &Batch{Only: r.OnlyRows}
	}
}

// entry returns a new job with its notices, and those that it gets instead if another job holds its key.
func (j *Job) entry() queue.Entry {
	entry := queue.Entry{Job: j.Job, Repeat: j.Repeat(), Notices: j.Change("").Notices}
	if j.Key == "" {
		return entry
	}
	taken := *j
	taken.Job = new(*j.Job)
	taken.turnAway(rejection{kind: notice.Invalid, reason: keyTaken(j.Spec, j.Params)})
	entry.TakenReason = taken.Reason
	entry.Taken = taken.change.Notices
	return entry
}

// start puts a new or corrected request at its first step, or marks it rejected for its problems. It tells nobody.
func (j *Job) start(checked Checked) {
	p := &j.Progress
	p.Steps = stepNames(j.Spec.Steps)
	p.Declared = names(j.Spec.Params)
	p.Wrong = checked.Wrong
	p.Gone = nil
	p.Done = nil
	p.Timers = nil
	p.Offered = nil
	p.Refusal = nil
	p.Repeats = ""
	j.startBatch(checked.sheet)
	j.Params = checked.Values
	j.dropUndeclared()
	j.Key = ""
	j.Twins = nil
	j.Step = ""
	j.Revision++
	j.forgetTrouble()
	j.advance()
	j.addFingerprint()
	if len(checked.Problems) > 0 {
		j.State = queue.Rejected
		j.setReason(catalog.Join(checked.Problems), j.language())
		return
	}
	j.State = queue.Queued
	j.Key = j.businessKey()
	j.change.Repeat = j.Repeat()
}

func (j *Job) startBatch(s *sheet.Sheet) {
	p := &j.Progress
	earlier := p.Batch
	p.Batch = nil
	if earlier != nil && (earlier.Discard || j.Rows != nil) { // the rows of the sheet that this one replaces
		p.Batch = &Batch{Discard: true}
		j.Rows = nil
		j.HeldRows = 0
	}
	if earlier != nil && earlier.Only != nil && j.Progress.Anyway {
		p.Batch = &Batch{Only: earlier.Only}
	}
	if s != nil {
		j.countSheet(s)
	}
}

// received words the receipt of a request.
func (j *Job) received(checked Checked, kind string) draft {
	return func(language string) notice.Content {
		c := j.summary(language)
		c.Kind = kind
		for _, note := range checked.Notes {
			c.Notes = append(c.Notes, note.In(language))
		}
		return c
	}
}
