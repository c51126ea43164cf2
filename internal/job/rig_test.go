package job_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	aiko   = "aiko@example.com" // her manager is boss
	amy    = "amy@example.com"  // her manager is goro, who is away
	boss   = "boss@example.com"
	fumi   = "fumi@example.com"
	goro   = "goro@example.com"
	deputy = "deputy@example.com"
	ken    = "ken@example.com" // he has no manager
	ops    = "ops@example.com"
)

const staff = `address,name,manager,deputy,away_until,language,groups
aiko@example.com,山田 愛子,boss@example.com,,,ja,
amy@example.com,Amy Reed,goro@example.com,,,,
ken@example.com,Ken Ito,,,,,
boss@example.com,Tom Baker,fumi@example.com,,,,
fumi@example.com,Fumi Oda,,,,,finance
goro@example.com,Goro Abe,,deputy@example.com,2030-01-31,,finance
deputy@example.com,Dee Park,,,,,
`

const top = `address = "robot@example.com"
admins = ["ops@example.com"]
timezone = "UTC"
people = "people.csv"
senders = { allow = ["*@example.com"], verify = "none" }
licences = { robot = 1 }
`

// The steps that most tests are made of.
const (
	amount  = `param = [{ name = "amount", type = "integer" }]`
	manager = `{ name = "manager", approvers = ["boss@example.com"] }`
	pay     = `{ name = "pay", function = "pay" }`
	ship    = `{ name = "ship", function = "ship" }`
	read    = `{ name = "read", function = "read", repeatable = true, gives = [{ name = "total", type = "integer", required = true }] }`
)

func process(keys string, steps ...string) string {
	return fmt.Sprintf("[[process]]\nname = \"pay\"\n%s\nstep = [\n%s\n]\n", keys, strings.Join(steps, ",\n"))
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// rig holds one job as Redis would, on a stub clock. Each event meets the job as it was stored.
type rig struct {
	t        failer
	dir      string
	s        *settings.Settings
	now      time.Time
	stored   queue.Job
	last     queue.Change
	sent     []sentNotice
	history  []string
	seeds    int
	mailDown bool

	// ran has the function of each attempt. outcomes has what a function reports, if not success.
	ran      []string
	outcomes map[string]job.Event
}

type sentNotice struct {
	event, to string
	notice.Content
}

func newRig(t *testing.T, processes string) *rig {
	t.Parallel()
	r := rigIn(t, t.TempDir())
	r.people(staff)
	r.configure(processes)
	return r
}

func rigIn(t failer, dir string) *rig {
	return &rig{t: t, dir: dir, now: time.Date(2030, 1, 7, 9, 0, 0, 0, time.UTC), outcomes: map[string]job.Event{}}
}

// started returns a rig in which aiko has asked, and a worker has done what it can.
func started(t *testing.T, processes string, values ...string) *rig {
	r := newRig(t, processes)
	r.request(aiko, values...)
	r.work()
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("%v\n%s", err, strings.Join(r.history, "\n"))
	}
}

func (r *rig) people(csv string) {
	r.must(os.WriteFile(filepath.Join(r.dir, "people.csv"), []byte(csv), 0o600))
}

func (r *rig) configure(processes string) {
	r.t.Helper()
	path := filepath.Join(r.dir, "mailrun.toml")
	r.must(os.WriteFile(path, []byte(top+processes), 0o600))
	var err error
	r.s, err = settings.Load(path)
	r.must(err)
}

func pairs(assignments ...string) (given []value.Pair) {
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		given = append(given, value.Pair{Name: name, Value: text})
	}
	return given
}

// file makes a stored file from "name" or "name=content".
func file(spec string) queue.File {
	name, _, _ := strings.Cut(spec, "=")
	return queue.File{ID: spec, Name: name, Size: 1, SHA256: spec}
}

func (r *rig) request(from string, values ...string) {
	r.submit(job.Request{From: from}, nil, values...)
}

func (r *rig) submit(request job.Request, files []queue.File, values ...string) {
	r.t.Helper()
	request.ID = "00000000000000000001"
	request.Process = r.s.Processes[0]
	request.Result = value.Resolve(request.Process.Params, nil, pairs(values...), request.Process.Locale)
	entry, err := job.New(request, files, r.s, r.now)
	r.must(err)
	r.stored = *entry.Job
	r.post(entry.Notices)
}

func (r *rig) job() *job.Job {
	stored := r.stored
	stored.Params = maps.Clone(stored.Params)
	stored.Twins = slices.Clone(stored.Twins)
	r.seeds++
	return job.Open(&stored, r.s, fmt.Sprint(r.seeds))
}

func (r *rig) post(notices []queue.Notice) {
	for _, n := range notices {
		content, err := notice.Decode(n)
		r.must(err)
		r.sent = append(r.sent, sentNotice{n.Event, n.To, content})
		if _, known := r.stored.Mailed[n.Starts]; n.Starts != "" && !known && !r.mailDown {
			r.stored.Mailed = map[string]time.Time{n.Starts: r.now}
		}
	}
}

// try stores what an event does, unless it is refused.
func (r *rig) try(event job.Event) error {
	j := r.job()
	if err := j.Apply(event, r.now); err != nil {
		return err
	}
	_, isReply := event.(job.Replied)
	onlyAnswers := isReply && !j.Changed()
	change := j.Change("test")
	if !onlyAnswers {
		r.stored = *j.Job
		r.last = change
		r.history = append(r.history, change.What)
	}
	r.post(change.Notices)
	return nil
}

func (r *rig) do(event job.Event) {
	r.t.Helper()
	r.must(r.try(event))
}

func (r *rig) refuses(event job.Event, words string) {
	r.t.Helper()
	if err := r.try(event); err == nil || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("%T gave %v, want %q", event, err, words)
	}
}

// claim lets a worker proceed, and returns the step that it is to run.
func (r *rig) claim() *settings.Step {
	if r.stored.State == queue.Queued || r.stored.State == queue.Delayed {
		r.stored.State = queue.Running
	}
	for r.stored.State == queue.Running {
		r.do(job.Proceed{})
		switch todo, step := r.job().Todo(); todo {
		case job.RunStep:
			return step
		case job.StoreKey:
			r.do(job.ClaimKey{})
		default:
			return nil
		}
	}
	return nil
}

// work runs steps until the job stops.
func (r *rig) work() {
	for step := r.claim(); step != nil; step = r.claim() {
		r.do(job.Begin{})
		r.ran = append(r.ran, step.Function)
		outcome := r.outcomes[step.Function]
		if outcome == nil {
			outcome = success(step, r.stored.Params)
		}
		r.do(outcome)
		if r.stored.State == queue.Delayed {
			return
		}
	}
}

// success gives "total" as twice the amount.
func success(step *settings.Step, values map[string]string) job.Finished {
	finished := job.Finished{Text: "did " + step.Function}
	if len(step.Gives) > 0 {
		var n int
		_, _ = fmt.Sscan(values["amount"], &n)
		finished.Values = map[string]string{step.Gives[0].Name: fmt.Sprint(2 * n)}
	}
	return finished
}

var crash = job.AttemptFailed{Failure: queue.Unknown, Reason: errors.New("crashed")}

// pass lets time pass, with the mailbox read up to the end of it.
func (r *rig) pass(length time.Duration) {
	r.now = r.now.Add(length)
	if r.stored.State == queue.Waiting {
		r.do(job.Due{ReadUpTo: r.now})
	}
	r.work()
}

// latest returns the last notice of one of some events that someone got.
func (r *rig) latest(to string, events ...string) sentNotice {
	r.t.Helper()
	for _, n := range slices.Backward(r.sent) {
		if n.to == to && slices.Contains(events, n.event) {
			return n
		}
	}
	r.t.Fatalf("%s got none of %v, but %v\n%s", to, events, r.events(to), strings.Join(r.history, "\n"))
	return sentNotice{}
}

// reply is an answer to a notice. A file whose name starts with "image" is a picture in the text.
func (r *rig) reply(to sentNotice, text string, files ...string) job.Replied {
	reply := job.Replied{Reply: job.Reply{From: to.to, Text: text, Allowed: true, Arrived: r.now, Ref: notice.Ref{Job: r.stored.ID, Token: to.Token}}}
	for _, spec := range files {
		reply.Stored = append(reply.Stored, file(spec))
		reply.Files = append(reply.Files, job.Attachment{Name: file(spec).Name, Embedded: strings.HasPrefix(spec, "image")})
	}
	return reply
}

// say has someone answer their latest request or, if they are not asked, their latest notice.
func (r *rig) say(from, text string, files ...string) {
	r.t.Helper()
	events := []string{notice.Approval, notice.Task}
	if !slices.Contains(r.job().Progress.Asked, from) {
		events = []string{notice.Received, notice.Rejected, notice.Question, notice.Completed}
	}
	err := r.try(r.reply(r.latest(from, events...), text, files...))
	if _, unanswered := errors.AsType[job.Unanswered](err); !unanswered {
		r.must(err)
	}
}

// answer is say, and then the work that it lets go on.
func (r *rig) answer(from, text string, files ...string) {
	r.t.Helper()
	r.say(from, text, files...)
	r.work()
}

// events lists what someone got, each as "event" or "event/kind".
func (r *rig) events(to string) (events []string) {
	for _, n := range r.sent {
		if n.to == to {
			events = append(events, strings.TrimSuffix(n.event+"/"+n.Kind, "/"))
		}
	}
	return events
}

func (r *rig) equal(got []string, want ...string) {
	r.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.t.Fatalf("-want +got:\n%s\n%s", diff, strings.Join(r.history, "\n"))
	}
}

// is checks the job's state, and the functions that have run.
func (r *rig) is(state queue.State, ran ...string) {
	r.t.Helper()
	r.equal(append([]string{string(r.stored.State)}, r.ran...), append([]string{string(state)}, ran...)...)
}

func (r *rig) contains(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Fatalf("%q is not in %q", part, text)
		}
	}
}

func (r *rig) approvers() (by []string) {
	for _, approval := range r.job().Progress.Approvals() {
		by = append(by, strings.TrimSuffix(approval.By+" for "+approval.For, " for "))
	}
	return by
}

func (r *rig) files() (specs []string) {
	for _, f := range r.stored.Files {
		specs = append(specs, f.ID)
	}
	return specs
}
