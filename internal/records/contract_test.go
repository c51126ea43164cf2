package records

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/testbed"
)

// contract is what must hold for every database and store.
var contract = map[string]func(*testing.T, *rig){
	"a record outlives the purge":           outlivesPurge,
	"nothing is purged before its record":   purgeWaits,
	"files wait for notices":                filesWaitForNotices,
	"freed files come back for a retry":     filesComeBack,
	"a replaced file is kept":               keepsReplacedFile,
	"a hand-over may be cut or repeated":    handOverTwice,
	"recorders run beside each other":       recordersRace,
	"several make the tables at once":       createsAtOnce,
	"a late recorder puts nothing off":      lateRecorder,
	"a database that is down stops nothing": databaseDown,
	"rows are recorded":                     recordsRows,
	"any bytes are recorded":                recordsAnyBytes,
	"search":                                searchesEverywhere,
	"mails":                                 findsMails,
	"forget":                                forgets,
	"forget races with storing":             forgetRaces,
	"keep":                                  keeps,
	"reconcile after a restore":             reconcilesRestore,
	"reconcile after a loss":                reconcilesLoss,
	"reconcile a batch":                     reconcilesBatch,
	"reconcile after the stages have run":   reconcilesLate,
}

func TestSQLiteAndFolder(t *testing.T) {
	t.Parallel()
	for name, check := range contract {
		t.Run(name, func(t *testing.T) { check(t, newRig(t, sqliteAndFolder(t))) })
	}
}

func TestPostgresAndS3(t *testing.T) {
	t.Parallel()
	s3, postgres := testbed.S3(t), testbed.Postgres(t)
	for name, check := range contract {
		t.Run(name, func(t *testing.T) { check(t, newRig(t, postgresAndS3(t, postgres, s3))) })
	}
}

func outlivesPurge(t *testing.T, r *rig) {
	job := r.finish(queue.Job{Subject: "出張", Text: "please", Params: map[string]string{"amount": "5"}}, queue.Completed, "bill.txt=the bill", "empty.txt=")
	r.finish(queue.Job{}, queue.Completed, "copy.txt=the bill")
	r.record()
	equal(t, len(r.keys("file:*")), 0)
	var content strings.Builder
	must(t, r.q.Load(t.Context(), job.Files[0], &content))
	equal(t, content.String(), "the bill")

	r.purge()
	equal(t, len(r.keys("job:*"))+len(r.keys("freed:*"))+len(r.keys("un*")), 0)
	record := r.read(job.ID)
	equal(t, record.Purged, true)
	equal(t, record.Text+record.Params["amount"], "please5")
	equal(t, len(record.History), 3)
	equal(t, record.Mails[0].MessageID, job.ID+"@mail")
	files, err := r.evidence(job.ID)
	must(t, err)
	equal(t, files["input/bill.txt"], "the bill")
	equal(t, len(files), 5)
	for name, content := range files {
		if name != sumsName {
			contains(t, files[sumsName], sumOf(content)+"  "+name+"\n")
		}
	}
	_, err = r.reader().ResolveKept(t.Context(), job.ID)
	equal(t, errors.Is(err, ErrPurged), true)
}

func purgeWaits(t *testing.T, r *rig) {
	old := r.finish(queue.Job{}, queue.Completed)
	r.purge()
	equal(t, r.inRedis(old.ID), true)
	r.record()
	unrecorded := r.finish(queue.Job{}, queue.Completed)
	r.purge()
	equal(t, r.inRedis(old.ID), false)
	equal(t, r.inRedis(unrecorded.ID), true)
	equal(t, r.find(Query{}), old.ID+" "+unrecorded.ID)
}

func filesWaitForNotices(t *testing.T, r *rig) {
	failed := r.finish(queue.Job{}, queue.Failed, "a=of a failed job")
	job := r.add(queue.Job{}, "b=of an ended job")
	r.become(r.claim("pay"), queue.Completed, noticeOf(job, "completed"))
	r.record()
	equal(t, len(r.keys("file:*")), 2)
	r.send()
	r.record()
	equal(t, strings.Join(r.keys("file:*"), " "), "{mailrun}:file:"+failed.Files[0].ID)
	r.purge()
	equal(t, len(r.read(job.ID).Sent), 1)
}

func filesComeBack(t *testing.T, r *rig) {
	job := r.finish(queue.Job{}, queue.Rejected, "bill.txt=the bill")
	r.record()
	equal(t, len(r.keys("file:*")), 0)
	r.become(job, queue.Queued)
	r.record()

	onlyRedis, err := r.s.Queue(t.Context())
	must(t, err)
	defer onlyRedis.Close()
	must(t, onlyRedis.Load(t.Context(), job.Files[0], io.Discard))

	r.become(r.claim("pay"), queue.Completed)
	r.record()
	equal(t, len(r.keys("file:*")), 0)
	equal(t, r.find(Query{State: queue.Completed}), job.ID)
}

func keepsReplacedFile(t *testing.T, r *rig) {
	job := r.add(queue.Job{}, "bill.txt=first")
	replace := func(given string) {
		job.Files = []queue.File{r.file(given)}
		_, err := r.q.Update(t.Context(), job, queue.Change{Files: job.Files})
		must(t, err)
	}
	r.record()
	replace("bill.txt=never recorded")
	replace("bill.txt=last")
	r.become(r.claim("pay"), queue.Completed)
	r.record()
	r.purge()
	files, err := r.evidence(job.ID)
	must(t, err)
	equal(t, files["input/bill.txt"]+", "+files["other/2/bill.txt"]+", "+files["other/1/file"], "last, first, never recorded")
}

// handOverTwice plays a `send` that was killed after the commit, before it could tell Redis.
func handOverTwice(t *testing.T, r *rig) {
	r.record()
	job := r.finish(queue.Job{Key: "k"}, queue.Completed, "a=bytes")
	restore := r.backUp()
	r.record()
	restore()
	r.purge()
	equal(t, r.inRedis(job.ID), true)
	r.record()
	r.purge()
	equal(t, r.find(Query{}), job.ID)
	record := r.read(job.ID)
	equal(t, fmt.Sprint(record.Purged, len(record.History), len(record.Mails), len(record.AllFiles)), "true 3 1 1")
	equal(t, r.faults(), "")
}

func recordersRace(t *testing.T, r *rig) {
	var recorders sync.WaitGroup
	finished := make(chan struct{})
	for range 3 {
		recorders.Go(func() {
			for {
				select {
				case <-finished:
					return
				default:
					_ = Beside(t.Context(), r.s, r.q, func() error { return nil })
				}
			}
		})
	}
	var ids []string
	for n := range 20 {
		ids = append(ids, r.finish(queue.Job{}, queue.Completed, "shared=the same", fmt.Sprint("own=", n)).ID)
		r.purge()
	}
	close(finished)
	recorders.Wait()
	r.record()
	r.purge()
	equal(t, len(r.keys("job:*")), 0)
	equal(t, r.find(Query{State: queue.Completed}), strings.Join(ids, " "))
	for _, id := range ids {
		_, err := r.evidence(id)
		must(t, err)
	}
	equal(t, r.send(), "")
}

func createsAtOnce(t *testing.T, r *rig) {
	var creators sync.WaitGroup
	for range 8 {
		creators.Go(func() {
			db, err := database.Create(t.Context(), r.s.Records)
			if err != nil {
				t.Error(err)
				return
			}
			equal(t, db.Close(), nil)
		})
	}
	creators.Wait()
	job := r.finish(queue.Job{}, queue.Completed)
	r.record()
	r.purge()
	equal(t, r.find(Query{}), job.ID)
}

// lateRecorder plays one that listed a job's files before another recorded the job's last change.
func lateRecorder(t *testing.T, r *rig) {
	job := r.finish(queue.Job{}, queue.Completed, "a=bytes")
	other := newRecorder(r.s, r.q)
	defer other.close()
	_, err := other.catchUp(t.Context(), queue.Recording{})
	must(t, err)
	job.Version--
	equal(t, r.q.Free(t.Context(), job, nil, true), queue.ErrConflict)
	r.record()
	r.purge()
	equal(t, r.inRedis(job.ID), false)
}

func databaseDown(t *testing.T, r *rig) {
	purged := r.finish(queue.Job{}, queue.Completed)
	r.record()
	r.purge()
	start := r.stop()
	job := r.finish(queue.Job{}, queue.Completed, "a=bytes")
	sends := 0
	for range 3 {
		must(t, Beside(t.Context(), r.s, r.q, func() error { sends++; return nil }))
		r.purge()
	}
	equal(t, sends, 4) // one more, for the alert
	equal(t, r.send(), "alert ops@example.com")
	page, err := r.reader().Jobs(t.Context(), Query{})
	must(t, err)
	equal(t, len(page.Jobs) == 1 && page.Incomplete != nil, true)
	_, err = r.reader().Report(t.Context(), Period{})
	equal(t, errors.Is(err, ErrIncomplete), true)
	_, err = r.reader().Record(t.Context(), purged.ID)
	equal(t, err != nil && !errors.Is(err, queue.ErrNotFound), true)

	start()
	r.record()
	r.purge()
	equal(t, r.faults(), "")
	equal(t, r.read(job.ID).Purged && r.inStore("bytes"), true)
}

func recordsRows(t *testing.T, r *rig) {
	batch := r.batch(3)
	r.record()
	for range 3 {
		row := r.claim("pay")
		output := r.file("out.txt=" + row.ID)
		row.Progress = fmt.Sprintf(`{"format":2,"done":[{"step":"pay","how":"ran","text":"paid","files":[{"id":%q,"name":"out.txt","size":%d,"sha256":%q}]}]}`,
			output.ID, output.Size, output.SHA256)
		row.State = queue.Completed
		_, err := r.q.Update(t.Context(), row, queue.Change{What: "paid", Files: []queue.File{output}})
		must(t, err)
	}
	r.become(r.job(batch.ID), queue.Completed)
	r.record()
	r.purge()
	equal(t, len(r.keys("job:*"))+len(r.keys("file:*")), 0)
	id := batch.ID
	equal(t, r.find(Query{Parent: id}), id+"-1 "+id+"-2 "+id+"-3")
	equal(t, r.find(Query{Parent: id, Newest: true}), id+"-3 "+id+"-2 "+id+"-1")
	equal(t, r.find(Query{Parent: id, Search: "K2"}), id+"-2")
	equal(t, r.read(id).Rows.Completed, 3)
	files, err := r.evidence(id + "-2")
	must(t, err)
	equal(t, files["output/out.txt"], id+"-2")
	_, err = r.reader().Record(t.Context(), id+"-4")
	equal(t, errors.Is(err, queue.ErrNotFound), true)
}

func recordsAnyBytes(t *testing.T, r *rig) {
	odd := "a\x00b\xff'); DROP TABLE jobs; --"
	job := r.finish(queue.Job{Subject: odd, Name: odd, Text: odd, Key: strings.Repeat("長", 5000), Params: map[string]string{odd: odd}}, queue.Completed)
	damaged := r.add(queue.Job{})
	must(t, r.redis.Client().HSet(t.Context(), "{mailrun}:job:"+damaged.ID, "params", "{", "progress", "[").Err())
	r.record()
	r.purge()
	equal(t, r.faults(), "")
	equal(t, r.read(job.ID).Purged, true)
	equal(t, r.find(Query{Search: "a\x00b drop"}), job.ID)
	equal(t, r.find(Query{}), job.ID+" "+damaged.ID)
}

func forgets(t *testing.T, r *rig) {
	purged := r.finish(queue.Job{Key: "inv-1", Subject: "secret"}, queue.Completed, "a=her own", "b=in common")
	r.record()
	r.purge()
	r.finish(queue.Job{}, queue.Rejected, "a=her other")
	kens := r.finish(queue.Job{From: ken}, queue.Completed, "b=in common")
	open := r.finish(queue.Job{}, queue.Failed)
	r.mail(queue.Mail{From: aiko, Subject: "secret", Action: "ignore"})
	r.record()

	counted, err := Forget(t.Context(), r.s, r.q, "Aiko@example.com", true)
	must(t, err)
	equal(t, counted.Requests, 2)
	forgotten := r.forget(aiko)
	equal(t, fmt.Sprint(forgotten.Requests, forgotten.Mails, forgotten.Files, forgotten.Shared, forgotten.Keys), "2 1 2 1 1")
	equal(t, len(forgotten.Left) == 1 && forgotten.Left[0].Job.ID == open.ID, true)
	equal(t, r.find(Query{}), kens.ID+" "+open.ID)
	equal(t, r.mails(MailQuery{Search: "secret"}), "")
	equal(t, fmt.Sprint(r.inStore("her own"), r.inStore("her other"), r.inStore("in common")), "false false true")
	equal(t, r.holder("inv-1"), purged.ID)

	r.loseRedis()
	r.reconcile()
	equal(t, r.holder("inv-1"), purged.ID)
	equal(t, r.inRedis(purged.ID), false)
}

func forgetRaces(t *testing.T, r *rig) {
	for n := range 8 {
		content := fmt.Sprint("shared ", n)
		r.finish(queue.Job{}, queue.Completed, "a="+content)
		r.record()
		kens := r.finish(queue.Job{From: ken}, queue.Completed, "a="+content)
		r.finish(queue.Job{}, queue.Completed, "a=hers alone")
		var racing sync.WaitGroup
		racing.Go(func() { _ = Beside(t.Context(), r.s, r.q, func() error { return nil }) })
		r.forget(aiko)
		racing.Wait()
		r.record()
		files, err := r.evidence(kens.ID)
		must(t, err)
		equal(t, files["input/a"], content)
		equal(t, r.inStore("hers alone"), false)
	}
}

func keeps(t *testing.T, r *rig) {
	paid := r.finish(queue.Job{Key: "inv-1"}, queue.Completed, "a=its own", "b=in common")
	open := r.finish(queue.Job{}, queue.Failed)
	order := r.finish(queue.Job{Process: "order"}, queue.Completed, "b=in common")
	r.record()
	r.configure(`keep = "1ms"`)
	time.Sleep(3 * time.Millisecond)
	r.record()
	equal(t, r.find(Query{}), open.ID+" "+order.ID)
	equal(t, r.mails(MailQuery{Job: paid.ID}), "")
	equal(t, fmt.Sprint(r.inStore("its own"), r.inStore("in common")), "false true")
	equal(t, r.holder("inv-1"), paid.ID)
}
