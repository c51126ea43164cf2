package records

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
)

func TestEvidenceTellsWhoApprovedAndInWhichWords(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqliteAndFolder(t))
	job := r.finish(queue.Job{Subject: "<script>x</script>", Progress: approvedByBoss}, queue.Waiting)
	r.record()
	job.Progress = `{"format":2}` // a correction has made the approval void
	r.become(job, queue.Cancelled)
	r.record()
	r.purge()
	files, err := r.evidence(job.ID)
	must(t, err)
	contains(t, files[pageName], "deputy@example.com", "on behalf of boss@example.com", "2026-12-01 19:00:00", "within &lt;budget&gt;", "承認します", "no longer counts")
	contains(t, files[documentName], `"comment": "within <budget>"`, `"void": true`)
	equal(t, strings.Contains(files[pageName], "<script"), false)
	equal(t, r.find(Query{Approver: boss}), job.ID)
}

func TestDamagedFileIsNamedAndLeftOut(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqliteAndFolder(t))
	job := r.finish(queue.Job{}, queue.Completed, "bill.txt=100 yen", "note.txt=sound")
	r.record()
	sum := sumOf("100 yen")
	must(t, os.WriteFile(filepath.Join(r.s.Records.Folder, sum[:2], sum), []byte("900 yen"), 0o600))

	var zipped bytes.Buffer
	err := r.reader().WriteZip(t.Context(), &zipped, r.read(job.ID))
	equal(t, errors.Is(err, queue.ErrNotFound), true)
	contains(t, err.Error(), "bill.txt", "damaged")
	archive, err := zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
	must(t, err)
	var names []string
	for _, file := range archive.File {
		names = append(names, file.Name)
	}
	equal(t, strings.Join(names, " "), "input/note.txt record.json record.html SHA256SUMS")

	r.finish(queue.Job{}, queue.Completed, "again.txt=100 yen") // The same content mends it.
	r.record()
	equal(t, r.inStore("100 yen"), true)
}

func TestBrokenStoreKeepsFilesInRedis(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqliteAndFolder(t))
	r.record()
	must(t, os.WriteFile(r.s.Records.Folder, nil, 0o600))
	job := r.finish(queue.Job{}, queue.Completed, "a=bytes")
	plain := r.finish(queue.Job{}, queue.Completed)
	for range 3 {
		r.record()
		r.purge()
	}
	equal(t, r.send(), "alert ops@example.com")
	equal(t, fmt.Sprint(r.inRedis(job.ID), r.inRedis(plain.ID), len(r.keys("file:*"))), "true false 1")
	must(t, os.Remove(r.s.Records.Folder))
	r.record()
	equal(t, r.faults(), "")
	equal(t, r.inStore("bytes"), true)
}

func TestTurningRecordsOnAndOff(t *testing.T) {
	t.Parallel()
	r := newRig(t, pair{})
	before := r.finish(queue.Job{}, queue.Completed, "a=from before")
	batch := r.batch(2)
	equal(t, len(r.keys("unrecorded*")), 0)
	on := sqliteAndFolder(t)
	r.pair = on
	r.configure("")
	r.record()
	r.purge()
	equal(t, r.read(before.ID).Purged && r.inStore("from before"), true)
	equal(t, r.mails(MailQuery{Job: before.ID}), "<>")

	r.pair = pair{}
	r.configure("")
	must(t, r.q.GuestBeat(t.Context(), "send", "host", nil, nil))
	equal(t, len(r.keys("records")), 1)
	must(t, r.q.Beat(t.Context(), "send", "host", nil, nil))
	unrecorded := r.finish(queue.Job{Process: "order"}, queue.Completed)
	r.purge()
	equal(t, r.inRedis(unrecorded.ID), false)

	r.pair = on
	r.configure("")
	r.record()
	equal(t, r.faults(), "")
	r.loseRedis()
	equal(t, r.find(Query{Parent: batch.ID}), batch.ID+"-1 "+batch.ID+"-2")
}

func TestNewDatabaseTakesInWhatRedisHas(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqliteAndFolder(t))
	recorder := newRecorder(r.s, r.q)
	defer recorder.close()
	job := r.finish(queue.Job{}, queue.Completed, "a=bytes")
	recorder.tend(t.Context())
	files, err := filepath.Glob(filepath.Join(filepath.Dir(filepath.Dir(r.s.Records.SQLite)), "*", "records.db*"))
	must(t, err)
	for _, file := range files {
		if os.Remove(file) != nil {
			t.Skip("this system cannot remove a file that is open")
		}
	}
	recorder.tend(t.Context())
	r.purge()
	evidence, err := r.evidence(job.ID)
	must(t, err)
	equal(t, evidence["input/a"], "bytes")
	equal(t, r.inRedis(job.ID), false)
}

func TestForgetLeavesNoTextInTheDatabaseFile(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqliteAndFolder(t))
	r.finish(queue.Job{Subject: "通院のため", Text: "a private matter"}, queue.Completed)
	r.finish(queue.Job{From: ken}, queue.Completed)
	r.record()
	r.read("j0001") // A console keeps the database open.
	r.forget(aiko)
	files, err := filepath.Glob(filepath.Join(filepath.Dir(filepath.Dir(r.s.Records.SQLite)), "*", "records.db*"))
	must(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		for _, text := range []string{aiko, "通院", "private matter"} {
			if bytes.Contains(content, []byte(text)) {
				t.Errorf("%s still has %q", file, text)
			}
		}
	}
	equal(t, len(files) > 0 && len(r.keys("*"+aiko+"*")) == 0, true)
}

func TestReport(t *testing.T) {
	t.Parallel()
	r := newRig(t, sqliteAndFolder(t))
	addSamples(r)
	r.finish(queue.Job{Process: "gone"}, queue.Waiting)
	r.record()
	r.purge()
	report, err := r.reader().Report(t.Context(), Period{})
	must(t, err)
	pay := report.Lines[0]
	equal(t, fmt.Sprintf("%s %v", pay.Process, []int{pay.Requests, pay.Completed, pay.Rejected, pay.Failed, pay.Cancelled, pay.Open}), "pay [4 1 1 1 1 0]")
	equal(t, pay.Approval, Spread{Count: 1, Median: 3600, Mean: 3600, Longest: 3600})
	equal(t, pay.HoursSaved, 0.25)
	equal(t, fmt.Sprintf("%s %d", report.Lines[2].Process, report.Lines[2].Open), "gone 1")
}

func TestCSVKeepsTextAsText(t *testing.T) {
	t.Parallel()
	r := newRig(t, pair{})
	subjects := map[string]string{"=1+1": "'=1+1", "＠SUM(A1)": "'＠SUM(A1)", "0012": "'0012", "1-2": "'1-2", "a;=b": "a;'=b", `出張, "大阪"`: `出張, "大阪"`}
	for subject := range subjects {
		r.add(queue.Job{Subject: subject, Text: subject, Params: map[string]string{"amount": "-5", "code": "007"}})
	}
	var out strings.Builder
	must(t, r.reader().WriteCSV(t.Context(), &out, Query{Process: "pay"}))
	text, hasMark := strings.CutPrefix(out.String(), byteOrderMark)
	equal(t, hasMark, true)
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	equal(t, len(rows), len(subjects)+1)
	for _, row := range rows[1:] {
		equal(t, row[8], subjects[r.job(row[0]).Subject])
		equal(t, row[11]+"|"+row[12], "amount: -5\ncode: 007|-5")
	}
}
