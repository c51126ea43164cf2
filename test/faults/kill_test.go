//go:build linux

package faults

import (
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/testbed"
)

// Text by which a proxy knows a request to Redis.
const (
	adding    = `"entries"`
	claiming  = `"queues"`
	beginning = `began `
	finishing = `finished `
	queueing  = `"rows":[`
	hearing   = `"once":"reply:`
	recording = `"verdict":"sent"`
)

// A killer kills a stage at a random moment within its window. The window follows how long the stage's runs take,
// so that on any machine the kills are spread over the whole of a run.
type killer struct {
	window, longest time.Duration
	landed          int
}

// newKiller times one whole run. A fixed first window would, on a busy machine, kill only programs that are starting.
func newKiller(r *rig, stage string) *killer {
	began := time.Now()
	r.run(stage)
	took := time.Since(began)
	return &killer{window: took, longest: max(2*took, time.Second)}
}

func (k *killer) strike(p *process, at float64) {
	select {
	case <-p.exited:
	case <-time.After(time.Duration(at * float64(k.window))):
	}
	if p.kill() {
		k.landed++
		k.window = min(k.window*21/20, k.longest)
	} else {
		k.window = k.window * 17 / 20
	}
}

func TestRandomKills(t *testing.T) {
	killAtRandom(t, func(r *rig, round int) {
		r.askAny(2)
		if round%100 == 0 {
			r.askSized(batch, 150) // more than one call to Redis can queue
		}
	})
}

// killAtRandom has ask mail a round's requests, and kills every stage in each round.
func killAtRandom(t *testing.T, ask func(r *rig, round int)) {
	onEachTransport(t, setup{lease: shortLease, hook: "sleep 0.01"}, func(t *testing.T, s setup) { killInRounds(newRig(t, s), ask) })
}

func killInRounds(r *rig, ask func(r *rig, round int)) {
	t := r.T
	// Dead workers keep their slots for a lease. With few, most workers would be killed with nothing to do.
	r.write("mailrun.toml", strings.ReplaceAll(strings.Join(r.lines("mailrun.toml"), "\n"), "slots = 4", "slots = 100"))
	options := map[string][]string{"work": {"--concurrency", "4"}}
	killers := map[string]*killer{}
	ask(r, 1)
	for _, stage := range stages {
		killers[stage] = newKiller(r, stage)
	}
	for round, left := 0, true; left; round++ {
		ask(r, round)
		left = len(r.lines("ran")) < kills // Kills that meet no step prove little.
		var striking sync.WaitGroup
		for _, stage := range stages {
			p, at := r.start(append([]string{stage}, options[stage]...)...), r.dice.Float64()
			left = left || killers[stage].landed < kills
			striking.Go(func() { killers[stage].strike(p, at) })
		}
		striking.Wait()
		// As if the lease had passed. Otherwise the next dispatchers would find the mailbox locked, and do nothing.
		for _, lock := range r.db.Keys(t.Context(), key("lock:"+testbed.Username+"@*")).Val() {
			must(t, r.db.Del(t.Context(), lock).Err())
		}
		r.answer()
	}
	t.Logf("kills: dispatch %d, work %d, send %d", killers["dispatch"].landed, killers["work"].landed, killers["send"].landed)
	t.Logf("steps begun during the kills: %d", len(r.lines("ran")))
	if got := r.finish(aCrash); got.Completed == 0 {
		t.Error("no job was completed")
	}
}

// killAt kills a stage while it waits for the answer to a request.
func (r *rig) killAt(stage, server string, fault testbed.Fault) {
	r.Helper()
	p := r.stallAt(stage, server, fault)
	p.kill()
}

// stallAt starts a stage, and returns it once the fault has silenced its connection.
func (r *rig) stallAt(stage, server string, fault testbed.Fault) *process {
	r.Helper()
	fault.Stall = true
	struck := r.proxy[server].Arm(fault)
	p := r.start(strings.Fields(stage)...)
	r.await(stage+" to send "+fault.Request, func() bool {
		r.answer()
		return closed(struck)
	})
	return p
}

// warmUp has Redis learn the scripts. Until then the first request for each does nothing.
func (r *rig) warmUp() {
	r.ask(single, batch)
	r.run(stages...)
}

func TestJobThatNeverBeganNeedsNoOperator(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]testbed.Fault{
		"claimed":        {Request: claiming},
		"about to begin": {Request: beginning, Before: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, setup{lease: shortLease, slow: true, proxied: true})
			r.warmUp()
			r.ask(single)
			r.run("dispatch")
			r.killAt("work", "redis", fault)
			r.expectStates("completed", "completed", "running")
			r.finish(allow{})
		})
	}
}

func TestKillBetweenStepsResumesAtTheNext(t *testing.T) {
	r := newRig(t, setup{lease: shortLease, slow: true, proxied: true})
	r.warmUp()
	r.ask(report)
	r.run("dispatch")
	r.killAt("work", "redis", testbed.Fault{Request: finishing + "stamp"})
	r.finish(allow{})
}

func TestKillsWhileRowsAreQueued(t *testing.T) {
	r := newRig(t, setup{lease: shortLease, slow: true, proxied: true})
	r.warmUp()
	r.askSized(batch, 210)
	r.run("dispatch")
	for _, fault := range []testbed.Fault{
		{Request: queueing}, {Request: queueing, Skip: 2, Before: true}, {Request: "waits for its rows", Before: true},
	} {
		r.killAt("work --follow", "redis", fault)
	}
	if len(r.lines("ran")) != r.requests[1].rows+2 {
		t.Error("rows ran before all were queued")
	}
	r.finish(allow{})
}

func TestKilledWorkerTakesItsStepAlong(t *testing.T) {
	r := newRig(t, setup{lease: shortLease, hook: `sleep 600 & sh -c 'sleep 600 & echo $!; wait' >> pids & echo $$ >> pids; echo $! >> pids; wait`})
	r.ask(single)
	r.run("dispatch")
	worker := r.start("work")
	r.await("the step, its child and its grandchild", func() bool { return len(r.lines("pids")) == 3 })
	worker.kill()
	r.awaitDeaths()
	r.finish(allow{failures: "unknown"})
	r.expectStates("failed unknown")
}

func (r *rig) awaitDeaths() {
	r.Helper()
	for _, pid := range r.lines("pids") {
		r.await("process "+pid+" to end", func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func TestFrozenWorkerCannotFinishAJobItLost(t *testing.T) {
	r := newRig(t, setup{lease: shortLease, hook: `[ -e open ] || { echo $$ >> pids; ` + gate + `; echo late > "$MAILRUN_OUTPUT/late"; }`})
	r.ask(single, report)
	r.run("dispatch")
	frozen := r.start("work")
	r.await("both steps to start", func() bool { return len(r.lines("pids")) == 2 })
	frozen.signal(syscall.SIGSTOP)
	r.write("open", "")
	r.awaitDeaths()
	r.await("another worker to deal with both jobs", func() bool {
		r.tick()
		return r.settled()
	})
	frozen.signal(syscall.SIGCONT)
	frozen.expect(0)
	r.expectStates("failed unknown", "completed")
	if got := r.finish(allow{failures: "unknown"}); got.RepeatableAgain != 1 {
		t.Errorf("the repeatable step ran again %d times, want once", got.RepeatableAgain)
	}
	for _, l := range r.letters {
		if l.files["late"] != nil {
			t.Errorf("%s carries the frozen worker's file", l.event)
		}
	}
}

func TestStepEndsWhenItsLeaseCannotBeRenewed(t *testing.T) {
	r := newRig(t, setup{lease: shortLease, slow: true, proxied: true, hook: `sleep 600 & echo $! >> pids; wait`})
	r.ask(single)
	up := r.start("run")
	r.await("the step to start", func() bool { return len(r.lines("pids")) == 1 })
	r.idle()
	r.proxy["redis"].Stall()
	r.awaitDeaths()
	r.proxy["redis"].Heal()
	r.proxy["redis"].Cut()
	r.finishUp(aCrash, up)
	r.expectStates("failed unknown")
}

func TestSIGTERMLetsRunningStepsFinish(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"work", "run"} {
		t.Run(command, func(t *testing.T) {
			r := newRig(t, setup{hook: gate})
			r.ask(report, single, single, single, single, single) // one more than there are slots
			r.run("dispatch")
			worker := r.start(strings.Fields(command)...)
			r.await("five steps to start", func() bool { return len(r.lines("ran")) == 5 })
			worker.signal(syscall.SIGTERM)
			r.idle()
			time.Sleep(2 * time.Second) // nothing shows that the signal was heard; a step that it stopped would be dead by now
			r.write("open", "")
			worker.expect(0)
			r.expectStates("queued", "completed", "completed", "completed", "completed", "queued")
			if got := r.finish(allow{}); got.RepeatableAgain != 0 {
				t.Error("the step that finished ran again")
			}
		})
	}
}
