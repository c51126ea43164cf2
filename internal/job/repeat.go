package job

import (
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
)

// fingerprintLength is that of the fingerprints which are stored.
const fingerprintLength = 24

// fingerprint is the same for equal requests: those with the same sender, values and files.
func (j *Job) fingerprint() string {
	return digest(j.From, j.Process, j.requested(), contents(j.Files))[:fingerprintLength]
}

func (j *Job) canBeRepeat() bool { return !j.IsRow() && !j.IsChild() && !j.Progress.Origin.Scheduled }

// addFingerprint notes how the same request would be known again while this one is failed. One with no files and
// only default values says too little to be taken for another.
func (j *Job) addFingerprint() {
	defaults := value.Resolve(j.fields(), nil, nil, j.Spec.Locale).Values
	if j.canBeRepeat() && (len(j.Files) > 0 || !maps.Equal(j.requested(), defaults)) {
		j.Twins = include(j.Twins, j.fingerprint())
	}
}

// Repeat says by what a queued request is known as the repeat of another, or is nil if it cannot be one.
func (j *Job) Repeat() *queue.Repeat {
	if j.State != queue.Queued || !j.canBeRepeat() {
		return nil
	}
	repeat := &queue.Repeat{Fingerprint: j.fingerprint(), Within: j.Spec.RepeatsWithin.Duration, Anyway: j.Progress.Anyway}
	repeat.OfFailed = slices.Contains(j.Twins, repeat.Fingerprint)
	return repeat
}

// rowRepeat is Repeat for a row of the job's sheet.
func (j *Job) rowRepeat(values map[string]string) *queue.Repeat {
	within := j.Spec.RepeatsWithin.Duration
	if within == 0 || !j.canBeRepeat() {
		return nil
	}
	return &queue.Repeat{
		Fingerprint: digest("row", j.From, j.Process, j.requested(), values)[:fingerprintLength], Within: within,
		Anyway: j.Progress.Anyway, Reason: catalog.RowRepeats.In(j.language()),
	}
}

// Repeated holds back a request, which has not been stored as queued yet, because it equals another.
type Repeated struct {
	First notice.First
	// Answering is the reply that corrected the request, if one did.
	Answering *Replied
}

func (e Repeated) apply(j *Job) error {
	why := rejection{kind: notice.Duplicate, first: &e.First, reason: catalog.EqualsEarlier.With(e.First.Job)}
	if e.First.State == queue.Failed {
		why.kind = notice.Twin
		why.reason = catalog.EqualsFailed.With(e.First.Job)
	}
	j.change.Notices = nil // its receipt
	j.change.Repeat = nil
	j.Progress.Repeats = e.First.Job
	j.note(catalog.HeldAsRepeat.With(e.First.Job))
	j.turnAway(why)
	answered := func(n queue.Notice) bool { return n.To == e.Answering.From }
	if e.Answering != nil && !slices.ContainsFunc(j.change.Notices, answered) {
		j.answer(*e.Answering, notice.Rejected, j.rejected(why))
	}
	return nil
}

// runAnyway starts a request that was held back as a repeat.
func (j *Job) runAnyway(r Replied) error {
	correctable, err := j.isCorrectable()
	if err != nil {
		return err
	}
	if !correctable {
		j.help(r, notice.Unchanged, j.offerAfresh(r))
		return nil
	}
	j.Progress.Anyway = true
	j.Progress.Thread = r.Thread
	j.note(catalog.RunsAnyway)
	j.Revision-- // the request is still the same
	j.restart(r, Checked{Result: j.rereadParams(j.requested(), nil)}.With(r.Sheet), notice.Anyway)
	return nil
}

// heldRows counts the rows that were held back as repeats, once the requester has been told of them.
func (j *Job) heldRows() int {
	if j.Spec == nil || j.State != queue.Completed && j.State != queue.Failed {
		return 0
	}
	return j.HeldRows
}

// HeldRowsRequest returns the request that runs the rows of a batch that were held back, and the values to give it.
// Its id follows from the batch's, so those rows start only once.
func (j *Job) HeldRowsRequest(r Reply, rows []int) (Request, []value.Pair) {
	origin := j.Progress.Origin
	return Request{
		ID: DeriveID(j.ID, "held rows"), Process: j.Spec, Follows: j, OnlyRows: rows,
		From: j.From, FromName: j.Name, Subject: j.Subject, Text: j.Text, Thread: r.Thread, Mailbox: j.Mailbox,
		To: origin.To, Cc: origin.Cc, ForwardedFrom: origin.ForwardedFrom, Arrived: r.Arrived,
	}, j.valuesFor(j.Spec)
}
