package records

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/store"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
)

const (
	aiko = "aiko@example.com"
	ken  = "ken@example.org"
	boss = "boss@example.com"
)

// A pair is a database and a store.
type pair struct {
	// table is the [records] table, or "" for none.
	table string
	// stop makes the database unusable, and returns what undoes that.
	stop func() (start func())
}

func sqliteAndFolder(t testing.TB) pair {
	dir := filepath.Join(t.TempDir(), "記録 #1?")
	path := filepath.Join(dir, "records.db")
	return pair{
		table: fmt.Sprintf("[records]\ndatabase = %q\nfiles = %q\n", "sqlite:"+path, filepath.Join(dir, "records")),
		stop: func() func() {
			must(t, os.Rename(path, path+".aside"))
			must(t, os.Mkdir(path, 0o700))
			return func() { must(t, errors.Join(os.Remove(path), os.Rename(path+".aside", path))) }
		},
	}
}

func postgresAndS3(t testing.TB, postgres *testbed.PostgresServer, s3 *testbed.S3Server) pair {
	name := postgres.Database(t)
	return pair{
		table: fmt.Sprintf("[records]\ndatabase = %q\nfiles = \"s3://%s/%s\"\ns3 = { endpoint = %q, access_key = %q, secret_key_file = \"password\" }\n",
			postgres.URL(name), testbed.Bucket, name, s3.Endpoint, testbed.AccessKey),
		stop: func() func() {
			postgres.Exec(t, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false")
			return func() { postgres.Exec(t, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true") }
		},
	}
}

// A rig plays dispatch, work and send by hand, on a Redis of its own.
type rig struct {
	t testing.TB
	pair
	redis *testbed.RedisServer
	s     *settings.Settings
	q     *queue.Queue
	added int
}

func newRig(t testing.TB, p pair) *rig {
	r := &rig{t: t, pair: p, redis: testbed.Redis(t)}
	r.configure("")
	return r
}

// configure loads settings in which the process pay has these further keys.
func (r *rig) configure(pay string) {
	dir := r.t.TempDir()
	text := fmt.Sprintf(`address = "robot@example.com"
admins = ["ops@example.com"]
timezone = "Asia/Tokyo"
redis.url = %q
senders = { allow = ["*@example.com"], verify = "none" }
%s
[[process]]
name = "pay"
command = ["pay"]
minutes_saved = 15
param = [{ name = "amount", type = "integer" }, { name = "code" }]
%s
[[process]]
name = "order"
command = ["order"]
`, r.redis.URL, r.table, pay)
	must(r.t, os.WriteFile(filepath.Join(dir, "mailrun.toml"), []byte(text), 0o600))
	must(r.t, os.WriteFile(filepath.Join(dir, "password"), []byte(testbed.Password), 0o600))
	var err error
	r.s, err = settings.Load(filepath.Join(dir, "mailrun.toml"))
	must(r.t, err)
	q, err := r.s.Queue(r.t.Context())
	must(r.t, err)
	r.t.Cleanup(func() { _ = q.Close() })
	r.q = q
	store.Attach(r.s, q)
	if r.s.Records != nil {
		must(r.t, q.ExpectRecords(r.t.Context()))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

// file uploads a file whose name and content are given as "name=content".
func (r *rig) file(given string) queue.File {
	name, content, _ := strings.Cut(given, "=")
	file, err := r.q.Store(r.t.Context(), name, int64(len(content)), strings.NewReader(content))
	must(r.t, err)
	return file
}

// add queues a request with its mail, and fills in what the test has left out.
func (r *rig) add(job queue.Job, files ...string) *queue.Job {
	r.t.Helper()
	r.added++
	fill := func(field *string, usual string) {
		if *field == "" {
			*field = usual
		}
	}
	fill(&job.ID, fmt.Sprintf("j%04d", r.added))
	fill(&job.Process, "pay")
	fill(&job.From, aiko)
	fill(&job.Progress, `{"format":2}`)
	job.State = queue.Queued
	for _, file := range files {
		job.Files = append(job.Files, r.file(file))
	}
	_, err := r.q.Add(r.t.Context(), "dispatch", queue.Entry{Job: &job})
	must(r.t, err)
	r.mail(queue.Mail{From: job.From, Subject: job.Subject, Action: "queue", Job: job.ID, MessageID: job.ID + "@mail"})
	return r.job(job.ID)
}

func (r *rig) mail(mail queue.Mail) {
	r.added++
	mail.ID = fmt.Sprint("m", r.added)
	must(r.t, r.q.NoteMails(r.t.Context(), mail))
}

func (r *rig) job(id string) *queue.Job {
	r.t.Helper()
	job, err := r.q.Job(r.t.Context(), id)
	must(r.t, err)
	return job
}

func (r *rig) inRedis(id string) bool {
	_, err := r.q.Job(r.t.Context(), id)
	return err == nil
}

func (r *rig) claim(process string) *queue.Job {
	r.t.Helper()
	job, err := r.q.Claim(r.t.Context(), queue.Worker{Name: "worker", Host: "h", Serves: []queue.Served{{Process: process, Slots: 99}}})
	must(r.t, err)
	if job == nil {
		r.t.Fatal("there is no job to claim")
	}
	return job
}

func (r *rig) become(job *queue.Job, state queue.State, notices ...queue.Notice) *queue.Job {
	r.t.Helper()
	job.State = state
	job.Touched = job.Touched || state == queue.Completed
	_, err := r.q.Update(r.t.Context(), job, queue.Change{By: "test", What: string(state), Notices: notices})
	must(r.t, err)
	return r.job(job.ID)
}

// finish adds a request and takes it to a state. No other of its process may be queued.
func (r *rig) finish(job queue.Job, state queue.State, files ...string) *queue.Job {
	r.t.Helper()
	return r.become(r.claim(r.add(job, files...).Process), state)
}

// batch adds a request that waits for rows, each of which has the key and the code k<number>.
func (r *rig) batch(rows int) *queue.Job {
	r.add(queue.Job{})
	batch := r.claim("pay")
	var entries []queue.Entry
	for n := 1; n <= rows; n++ {
		key := fmt.Sprint("k", n)
		entries = append(entries, queue.Entry{Job: &queue.Job{Process: "pay", State: queue.Queued, From: aiko, Row: n, Key: key, Params: map[string]string{"code": key}}})
	}
	must(r.t, r.q.AddRows(r.t.Context(), batch, "test", entries))
	return r.become(batch, queue.Waiting)
}

// record does what a `send` with nothing to send does.
func (r *rig) record() { must(r.t, Beside(r.t.Context(), r.s, r.q, func() error { return nil })) }

// purge purges all that may be.
func (r *rig) purge() {
	time.Sleep(3 * time.Millisecond)
	_, err := r.q.Upkeep(r.t.Context(), queue.Upkeep{Retention: time.Millisecond})
	must(r.t, err)
}

// send empties the outbox, and returns each notice's event and recipient.
func (r *rig) send() string {
	r.t.Helper()
	var sent []string
	for courier := r.q.Courier(queue.CourierOptions{}); ; {
		notices, _, err := courier.Take(r.t.Context(), 100)
		must(r.t, err)
		if len(notices) == 0 {
			return strings.Join(sent, ", ")
		}
		for _, notice := range notices {
			courier.Sent(notice)
			sent = append(sent, notice.Event+" "+notice.To)
		}
	}
}

func noticeOf(job *queue.Job, event string) queue.Notice {
	return queue.Notice{Event: event, Job: job.ID, To: job.From, Content: "{}"}
}

func (r *rig) faults() string {
	recording, err := r.q.Recording(r.t.Context())
	must(r.t, err)
	return strings.Join(slices.Sorted(maps.Keys(recording.Faults)), " ")
}

func (r *rig) reader() *Reader {
	reader := NewReader(r.s, r.q)
	r.t.Cleanup(func() { _ = reader.Close() })
	return reader
}

// find lists the ids that a query chooses, reading them two to a page.
func (r *rig) find(query Query) string { return findWith(r.t, r.reader(), query) }

func findWith(t testing.TB, reader *Reader, query Query) string {
	t.Helper()
	defer reader.Close()
	var ids []string
	query.Limit = 2
	for {
		page, err := reader.Jobs(t.Context(), query)
		must(t, errors.Join(err, page.Incomplete))
		for _, job := range page.Jobs {
			ids = append(ids, job.ID)
		}
		if query.Cursor = page.Next; page.Next == 0 {
			return strings.Join(ids, " ")
		}
	}
}

func (r *rig) read(id string) *Record {
	r.t.Helper()
	record, err := r.reader().Record(r.t.Context(), id)
	must(r.t, err)
	return record
}

// evidence returns a job's folder.
func (r *rig) evidence(id string) (map[string]string, error) {
	files := map[string]string{}
	err := r.reader().WriteEvidence(r.t.Context(), func(name string, write func(io.Writer) error) error {
		var content bytes.Buffer
		err := write(&content)
		files[name] = content.String()
		return err
	}, r.read(id))
	return files, err
}

func sumOf(content string) string {
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:])
}

func (r *rig) inStore(content string) bool {
	r.t.Helper()
	err := store.New(r.s.Records).Load(r.t.Context(), queue.File{Size: int64(len(content)), SHA256: sumOf(content)}, io.Discard)
	if !errors.Is(err, queue.ErrNotFound) {
		must(r.t, err)
	}
	return err == nil
}

// keys lists the namespace's keys that fit a pattern.
func (r *rig) keys(pattern string) []string {
	keys, err := r.redis.Client().Keys(r.t.Context(), "{mailrun}:"+pattern).Result()
	must(r.t, err)
	return keys
}

func (r *rig) holder(key string) string {
	holder, err := r.q.KeyHolder(r.t.Context(), "pay", key)
	must(r.t, err)
	return holder
}

// backUp returns what restores Redis to how it is now. Only the real server can do that.
func (r *rig) backUp() (restore func()) {
	if !r.redis.Real {
		r.t.Skip("this needs the real redis-server")
	}
	ctx, client := r.t.Context(), r.redis.Client()
	dumps := map[string]string{}
	for _, key := range r.keys("*") {
		dumps[key] = client.Dump(ctx, key).Val()
	}
	return func() {
		r.loseRedis()
		for key, dump := range dumps {
			must(r.t, client.Restore(ctx, key, 0, dump).Err())
		}
	}
}

func (r *rig) loseRedis() { must(r.t, r.redis.Client().FlushAll(r.t.Context()).Err()) }

func (r *rig) reconcile() Reconciled {
	r.t.Helper()
	done, err := Reconcile(r.t.Context(), r.s, r.q, "operator")
	must(r.t, err)
	return done
}

func (r *rig) forget(address string) Forgotten {
	r.t.Helper()
	forgotten, err := Forget(r.t.Context(), r.s, r.q, address, false)
	must(r.t, err)
	return forgotten
}
