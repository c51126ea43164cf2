//go:build linux

package faults

import (
	"testing"

	"github.com/mailrun/mailrun/internal/testbed"
)

func TestSentinelFailsOver(t *testing.T) { failOverUnderLoad(t, testbed.Sentinel) }
func TestClusterFailsOver(t *testing.T)  { failOverUnderLoad(t, testbed.Cluster) }

func failOverUnderLoad(t *testing.T, pair func(testing.TB) *testbed.RedisPair) {
	eachWayToRun(t, setup{pair: pair, lease: shortLease, hook: "sleep 0.02"}, func(r *rig, load func()) {
		for range byForm(1, 4) {
			r.askAny(20)
			r.loadUntilStepsRun(load)
			r.idle()
			r.failOver(load)
			r.servers.Rejoin()
		}
		r.loadUntilStepsRun(load)
	})
}

func (r *rig) failOver(meanwhile func()) {
	r.servers.FailOver(meanwhile)
	r.db = r.servers.Master.Client()
}

// The old master stays dead, so nothing tells the worker where the new one is.
func TestStepOutlastsAFailover(t *testing.T) {
	t.Parallel()
	for name, pair := range map[string]func(testing.TB) *testbed.RedisPair{"sentinel": testbed.Sentinel, "cluster": testbed.Cluster} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, setup{pair: pair, hook: gate})
			r.ask(single)
			r.run("dispatch")
			worker := r.start("work")
			r.await("the step to start", func() bool { return len(r.lines("ran")) == 1 })
			r.idle()
			r.failOver(func() {})
			r.write("open", "")
			worker.expect(1) // it cannot claim another job without a replica
			r.expectStates("completed")
			r.finish(allow{})
		})
	}
}

func TestNothingMovesWithoutTheReplica(t *testing.T) {
	t.Parallel()
	for name, pair := range map[string]func(testing.TB) *testbed.RedisPair{
		"plain": testbed.Replicated, "sentinel": testbed.Sentinel, "cluster": testbed.Cluster,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, setup{pair: pair})
			r.ask(purchase)
			r.run(stages...)
			r.ask(single)
			r.run("dispatch")
			r.servers.Replica.Kill()
			r.idle()

			r.answer()
			for range 2 { // the second run finds the reply stored, but still on one server only
				r.start("dispatch").expect(1)
			}
			r.ask(report)
			r.start("dispatch").expect(1)
			r.start("work").expect(1)
			r.run("send")
			r.expectLogged("wait_replicas")
			if inbox, ran := r.imap.Count("INBOX"), r.lines("ran"); inbox != 2 || len(ran) != 1 {
				t.Fatalf("%d of 2 mails are in the inbox, and the steps so far are %q", inbox, ran)
			}
			r.answer()
			for _, l := range r.letters {
				if l.event == "started" && l.job != r.letters[0].job {
					t.Error("a requester was told of a start that did not happen")
				}
			}

			up := r.start("run")
			r.await("the stages to say that they wait", func() bool { return r.logged("will keep trying") })
			r.servers.Replica.Restart()
			r.finishUp(allow{}, up)
		})
	}
}

// A job that waited, begun, for a replica would be left to an operator if its worker were then killed.
func TestWorkerGivesBackAJobWhenTheReplicaGoes(t *testing.T) {
	r := newRig(t, setup{pair: testbed.Replicated, hook: gate})
	r.ask(report)
	r.run("dispatch")
	worker := r.start("work", "--follow")
	r.await("the first step to start", func() bool { return len(r.lines("ran")) == 1 })
	r.servers.Replica.Kill()
	r.write("open", "")
	r.idle()
	id := r.jobs()[0].ID
	r.await("the job to be queued again", func() bool { return r.db.HGet(t.Context(), key("job:"+id), "state").Val() == "queued" })
	worker.kill()
	if ran := r.lines("ran"); len(ran) != 1 {
		t.Errorf("the steps so far are %q", ran)
	}
	r.servers.Replica.Restart()
	r.finish(allow{})
}

// The master dies with jobs that its replica never got. Their mail is still in the inbox.
func TestFailoverForgetsOnlyWhatWasNotConfirmed(t *testing.T) {
	r := newRig(t, setup{pair: testbed.Sentinel})
	r.ask(kinds...)
	r.run("dispatch")
	r.servers.Replica.Kill()
	r.idle()
	r.ask(kinds...)
	r.start("dispatch").expect(1)
	r.start("work").expect(1)
	r.run("send")
	r.servers.Master.Kill()
	r.servers.Replica.Restart()
	r.failOver(func() {})
	r.servers.Rejoin()
	r.expectStates("queued", "queued", "queued", "queued")
	r.finish(allow{doubles: true})
}
