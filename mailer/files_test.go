package mailer

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"testing"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/testbed"
)

// complete sends a "completed" notice, and returns its text and files.
func (r *rig) complete(c notice.Content) (text string, files map[string]string) {
	r.t.Helper()
	r.post(c.To(notice.Completed, jobID(1), aiko)...)
	must(r.t, r.run())
	same(r.t, "waiting and dead", len(r.outbox(false))+len(r.outbox(true)), 0)
	read, files := r.lastMail(), map[string]string{}
	for _, file := range read.Files {
		data, err := io.ReadAll(file.Open())
		must(r.t, err)
		files[file.Name] = string(data)
	}
	return read.Text, files
}

func TestFilesPastTheLimitOrGoneAreNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "limits.attach_mb = 1", "")
	text, files := r.complete(notice.Content{Files: []queue.File{
		r.store("scan.pdf", make([]byte, 1<<20+1)), {ID: "gone", Name: "map.png", Size: 9}, r.store("領収書.txt", []byte("ok")),
	}})
	same(t, "files", files, map[string]string{"領収書.txt": "ok"})
	has(t, text, "Too large to send with this mail: scan.pdf", "mailrun job "+jobID(1)+" --save DIR", "not attached: map.png")
}

func TestFilesThatTheServerFindsTooLargeAreNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{MaxSize: 20_000}), "", "")
	text, files := r.complete(notice.Content{Files: []queue.File{
		r.store("a.pdf", make([]byte, 90_000)), r.store("b.pdf", make([]byte, 30_000)), r.store("c.txt", []byte("ok")),
	}})
	same(t, "files", files, map[string]string{"c.txt": "ok"})
	has(t, text, "Too large to send with this mail: a.pdf, b.pdf")
}

func TestAMailTooLargeWithoutFilesIsDead(t *testing.T) {
	t.Parallel()
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{MaxSize: 20_000}), "", "")
	c := notice.Content{Text: string(bytes.Repeat([]byte("long\n"), 9000)), Files: []queue.File{r.store("empty.txt", nil)}}
	r.post(c.To(notice.Message, "", aiko)...)
	must(t, r.run())
	same(t, "dead", len(r.outbox(true)), 1)
	same(t, "the admin's", r.events(ops), []string{notice.Alert})
}

func TestAMailHasNoMorePartsThanProvidersTake(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	var c notice.Content
	for i := range mostAttachments + 15 {
		c.Files = append(c.Files, r.store(strconv.Itoa(i)+".txt", []byte("ok")))
	}
	text, files := r.complete(c)
	same(t, "files", len(files), mostAttachments)
	has(t, text, "209.txt and 5 more")
}

// batch stores a sheet of one row, which was rejected.
func (r *rig) batch() *notice.Batch {
	r.t.Helper()
	ctx, data := r.t.Context(), []byte("code\nA\n")
	read, err := sheet.Read(ctx, []sheet.File{{Name: "orders.csv", Data: data}}, sheet.Spec{Columns: []value.Field{{Name: "code", Required: true}}})
	must(r.t, err)
	layout, err := json.Marshal(read.Layout)
	must(r.t, err)
	_, err = r.q.Add(ctx, "test", queue.Entry{Job: &queue.Job{ID: jobID(1), Process: "orders", State: queue.Queued, From: aiko}})
	must(r.t, err)
	job, err := r.q.Claim(ctx, queue.Worker{Name: "test", Serves: []queue.Served{{Process: "orders", Slots: 1}}})
	must(r.t, err)
	row := &queue.Job{Process: "orders", State: queue.Rejected, Reason: "no such code", From: aiko, Row: 2}
	must(r.t, r.q.AddRows(ctx, job, "test", []queue.Entry{{Job: row}}))
	return &notice.Batch{Total: 1, Rows: &queue.Rows{Rejected: 1}, Sheet: new(r.store("orders.csv", data)), Layout: layout}
}

func TestABatchGetsItsSheetBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	batch := r.batch()
	text, files := r.complete(notice.Content{Batch: batch, Files: []queue.File{r.store("orders.csv", []byte("a step's"))}})
	has(t, files["orders.csv"], "code,mailrun_status,mailrun_result", "A,rejected,no such code")
	same(t, "the step's namesake", files["orders (2).csv"], "a step's")
	has(t, text, "sheet, orders.csv, is attached")

	batch.Sheet.ID = "gone"
	text, files = r.complete(notice.Content{Batch: batch})
	same(t, "files", len(files), 0)
	has(t, text, "sheet could not be returned")
}
