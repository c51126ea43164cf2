package office_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/worker"
)

// processes makes one for each name, with whatever settings follow it.
func processes(blocks ...string) (text string) {
	for _, block := range blocks {
		name, extra, _ := strings.Cut(block, " ")
		text += fmt.Sprintf("[[process]]\nname = %q\nsubjects = [%[1]q]\nfunction = \"do\"\n%s\n", name, extra)
	}
	return text
}

func (o *office) request(subjects string) {
	for _, subject := range subjects {
		o.deliver(letter{from: aiko, subject: string(subject)})
	}
	o.must(o.dispatch())
}

func (o *office) problems() (kinds []string) {
	status, err := o.Queue.Status(o.ctx)
	o.must(err)
	for _, problem := range alert.Problems(o.Settings, status) {
		kinds = append(kinds, problem.Name())
	}
	return kinds
}

func TestPriorityThenAge(t *testing.T) {
	o := open(t, "slots = 1\n---\n"+processes("a", "b", "c priority = 5"))
	o.request("babc")
	o.tick()
	o.equal(o.lines(), "c", "b", "a", "b")
}

func TestSlotsHoldAcrossWorkers(t *testing.T) {
	for _, limit := range []string{"slots", "host_slots"} {
		t.Run(limit, func(t *testing.T) {
			o := open(t, limit+" = 2\n---\n"+processes("a slots = 4", "b slots = 4"))
			started, proceed := o.blocked()
			o.request("ababab")
			o.background(o.follow)
			<-started
			<-started
			o.must(o.work()) // finds no slot, and so does not block
			if running := len(o.jobs(queue.Filter{State: queue.Running})); running != 2 {
				t.Errorf("%d running, want 2", running)
			}
			close(proceed)
			o.waitFor("all", func() bool { return len(o.lines()) == 6 })
		})
	}
}

func TestAQueueThatWaitsBlocksNoOther(t *testing.T) {
	var days []string
	for n := -1; n <= 1; n++ {
		days = append(days, fmt.Sprintf("%q", time.Now().AddDate(0, 0, n).Format(time.DateOnly)))
	}
	o := open(t, "slots = 1\n---\n"+processes("a holidays = ["+strings.Join(days, ",")+"]", "b", "c", "d"))
	o.must(o.Queue.Pause(o.ctx, "b", "tester", true))
	o.request("abcd")
	o.must(worker.Run(o.ctx, worker.Options{Config: o.config(), Steps: o.steps, Processes: []string{"a", "b", "d"}}))
	o.must(o.Queue.Pause(o.ctx, "b", "tester", false))
	o.tick()
	o.equal(o.lines(), "d", "b", "c")
	opens := time.Now().AddDate(0, 0, 2).Format("2 Jan 2006")
	for _, n := range o.notices(aiko) {
		if n.job == o.job().ID {
			o.contains(n.text, opens)
		}
	}
}

func TestAnOutagePausesTheQueueWithOneAlert(t *testing.T) {
	o := open(t, processes("a pause_after = 2"))
	o.setBroken("a", true)
	o.request("aaaa")
	o.tick()
	o.tick()
	o.equal(o.states(), "failed", "failed", "queued", "queued")
	o.equal(o.problems(), "failed:a", "paused:a")
	o.equal(o.events(ops), "alert", "alert", "alert")
	o.setBroken("a", false)
	o.must(o.Queue.Pause(o.ctx, "a", "tester", false))
	o.tick()
	o.equal(o.lines(), "a", "a")
}

func TestADeadWorkerIsNoticedBySend(t *testing.T) {
	o := open(t, processes("a slots = 3", "b repeatable = true"))
	o.request("aab")
	for i, process := range []string{"a", "a", "b"} {
		claimed, err := o.Queue.Claim(o.ctx, queue.Worker{Name: "dead", Host: "h", Serves: []queue.Served{{Process: process, Slots: 3}}})
		o.must(err)
		if j := o.Wrap(claimed); i > 0 {
			o.must(o.Apply(j, job.Proceed{}))
			o.must(o.Apply(j, job.Begin{}))
			_, err = o.Queue.Update(o.ctx, j.Job, j.Change("dead"))
			o.must(err)
		}
	}
	o.must(o.send())
	o.equal(o.states(), "running", "running", "running")
	o.backdate("running")
	o.must(o.send())
	o.equal(o.states(), "queued", "failed", "delayed")
	o.contains(o.last(ops, "alert").text, "outcome is unknown")
}

func (o *office) age(key, field string) {
	o.must(o.redis.HSet(o.ctx, "{mailrun}:"+key, field, time.Now().Add(-2*time.Hour).UnixMilli()).Err())
}

func TestAStoppedStageAlertsOnceAndWhenItClears(t *testing.T) {
	o := open(t, "alert_command = [\"/bin/sh\", \"page.sh\"]\n---\n"+processes("a"))
	o.script("page.sh", "cat >> paged")
	o.tick()
	o.age("stage:dispatch", "worked_at")
	o.smtp.Refuse("*", "451 4.3.0 later")
	for range 2 {
		o.must(o.work())
		o.must(o.send())
	}
	o.equal(o.problems(), "stopped:dispatch")
	o.tick()
	o.equal(o.problems())
	var subjects []string
	for line := range strings.Lines(o.read("paged")) {
		if subject, ok := strings.CutPrefix(line, "[mailrun] "); ok {
			subjects = append(subjects, strings.TrimSpace(subject))
		}
	}
	o.equal(subjects, "The dispatch stage has stopped", "Cleared: The dispatch stage has stopped")
}

func TestUnservedThenBacklog(t *testing.T) {
	o := open(t, processes("a"))
	o.request("a")
	o.age("job:"+o.job().ID, "updated_at")
	o.must(worker.Run(o.ctx, worker.Options{Config: o.config()})) // it lacks the function
	o.equal(o.problems(), "unserved:a")
	o.must(o.Queue.Pause(o.ctx, "a", "tester", true))
	o.tick()
	o.equal(o.problems(), "backlog:a")
	o.equal(o.events(ops), "alert", "alert", "alert")
}

func TestFailedJobsAreRemindedDaily(t *testing.T) {
	o := open(t, processes("a"))
	o.setBroken("a", true)
	o.ask("a", "")
	o.backdate("failed")
	o.tick()
	o.tick()
	o.equal(o.events(ops), "alert", "alert")
	o.contains(o.last(ops, "alert").text, o.job().ID, "a is broken")
}

func TestRedisDownIsPagedOnce(t *testing.T) {
	o := open(t, "alert_command = [\"/bin/sh\", \"page.sh\"]\n---\n"+processes("a"))
	o.script("page.sh", "head -1 >> paged")
	o.deliver(letter{from: aiko, subject: "a"})
	o.store.Kill()
	o.contains(fmt.Sprint(o.dispatch(), o.work()), "Redis server "+o.store.Addr)
	o.store.Restart()
	o.tick()
	o.equal(append(o.lines(), o.read("paged")), "a", "[mailrun] Redis does not answer\n[mailrun] Redis answers again\n")
}

func TestAJobDeletedOrDamagedByHandBlocksNothing(t *testing.T) {
	o := open(t, processes("a"))
	o.request("aaa")
	jobs := o.jobs(queue.Filter{})
	o.must(o.redis.Del(o.ctx, "{mailrun}:job:"+jobs[0].ID).Err())
	o.must(o.redis.HSet(o.ctx, "{mailrun}:job:"+jobs[1].ID, "params", "{oops").Err())
	o.tick()
	o.equal(o.states(), "failed", "completed")
	o.contains(fmt.Sprint(o.notices(ops)), jobs[0].ID+" has vanished", "cannot be read")
	o.steered(o.Cancel(context.Background(), o.order()))
}
