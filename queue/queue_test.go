package queue_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	store "github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/queue"
)

var worker = queue.Worker{Name: "test", Host: "h", Serves: []queue.Served{{Process: "pay", Slots: 1}}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) *queue.Queue {
	q, err := queue.Open(t.Context(), queue.Options{URL: url})
	must(t, err)
	t.Cleanup(func() { _ = q.Close() })
	return q
}

func request(id string) queue.Entry {
	return queue.Entry{Job: &queue.Job{ID: id, Process: "pay", State: queue.Queued, From: "aiko@example.com"}}
}

func TestAJobFromStartToEnd(t *testing.T) {
	t.Parallel()
	q, ctx := open(t, testbed.Redis(t).URL), t.Context()
	bill, err := q.Store(ctx, "bill.txt", 4, strings.NewReader("bill"))
	must(t, err)
	first := request("first")
	first.Job.Files = []queue.File{bill}
	_, err = q.Add(ctx, "test", first, request("second"))
	must(t, err)

	job, err := q.Claim(ctx, worker)
	must(t, err)
	var content bytes.Buffer
	must(t, errors.Join(q.Renew(ctx, job), q.Load(ctx, job.Files[0], &content)))
	job.Step = "book"
	_, err = q.Update(ctx, job, queue.Change{By: "test", What: "began"})
	must(t, err)
	job.State = queue.Completed
	job.Step = ""
	done := []queue.Notice{{Event: "completed", Job: job.ID, To: job.From, Content: "{}"}}
	updated, err := q.Update(ctx, job, queue.Change{By: "test", What: "done", Notices: done, Next: &worker})
	must(t, err)
	must(t, q.Renew(ctx, updated.Next))
	if err := q.Renew(ctx, job); !errors.Is(err, queue.ErrConflict) {
		t.Errorf("renewing an ended job gave %v", err)
	}

	courier := q.MailCourier(0)
	notices, _, err := courier.Take(ctx, 5)
	must(t, err)
	courier.Sent(notices[0])
	_, _, err = courier.Take(ctx, 0)
	must(t, err)

	// A zero Upkeep purges nothing.
	_, err = q.Upkeep(ctx, queue.Upkeep{})
	must(t, err)
	stored, err := q.Job(ctx, "first")
	must(t, err)
	history, sent, err := q.History(ctx, "first")
	must(t, err)
	if stored.State != queue.Completed || stored.Step != "" || len(history) != 4 || len(sent) != 1 || content.String() != "bill" {
		t.Errorf("got %+v with the file %q, history %v and notices %v", stored, content.String(), history, sent)
	}
	status, err := q.Status(ctx)
	must(t, err)
	if jobs := status.Processes[0].Jobs; jobs[queue.Completed] != 1 || jobs[queue.Running] != 1 {
		t.Errorf("the status counts %v", jobs)
	}
}

func TestRowsRunOnceTheirBatchWaits(t *testing.T) {
	t.Parallel()
	q, ctx := open(t, testbed.Redis(t).URL), t.Context()
	_, err := q.Add(ctx, "test", request("batch"))
	must(t, err)
	batch, err := q.Claim(ctx, worker)
	must(t, err)
	entry := request("")
	entry.Job.Row = 2
	must(t, q.AddRows(ctx, batch, "test", []queue.Entry{entry}))
	batch.State = queue.Waiting
	updated, err := q.Update(ctx, batch, queue.Change{Next: &worker})
	must(t, err)

	row := updated.Next
	row.State = queue.Completed
	updated, err = q.Update(ctx, row, queue.Change{})
	must(t, err)
	due, err := q.Upkeep(ctx, queue.Upkeep{})
	must(t, err)
	if row.ID != entry.Job.ID || !updated.BatchDue || len(due) != 1 || due[0].Rows.Completed != 1 {
		t.Errorf("row %q of %q gave %+v, and %v is due", row.ID, entry.Job.ID, updated, due)
	}
}

func TestAnUpdateKeepsWhatIsNotShown(t *testing.T) {
	t.Parallel()
	url, ctx := testbed.Redis(t).URL, t.Context()
	stages, err := store.Open(ctx, store.Options{URL: url})
	must(t, err)
	defer stages.Close()
	_, err = stages.Add(ctx, "test", store.Entry{Job: &store.Job{ID: "j", Process: "pay", State: store.Queued, Tag: "windows", Mailbox: "invoices"}})
	must(t, err)

	q := open(t, url)
	job, err := q.Job(ctx, "j")
	must(t, err)
	job.Subject = "edited"
	_, err = q.Update(ctx, job, queue.Change{})
	must(t, err)

	claimed, err := stages.Claim(ctx, store.Worker{Serves: []store.Served{{Process: "pay", Tag: "windows", Slots: 1}}})
	must(t, err)
	if claimed == nil || claimed.Subject != "edited" || claimed.Mailbox != "invoices" {
		t.Errorf("the tagged worker got %+v", claimed)
	}
}
