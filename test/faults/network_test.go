//go:build linux

package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/testbed"
)

const endOfMail = "\r\n.\r\n"

// cuts are the ways to lose a request: acted on but not answered, answered in part, and unseen.
var cuts = []testbed.Fault{{}, {Reply: 3}, {Before: true}}

// TestCutAtEachRequest cuts the first request of a round of work, then the second of the next round, and so on
// until a round has too few. The short form takes a sample. One cut must fail no job.
func TestCutAtEachRequest(t *testing.T) {
	t.Parallel()
	for server, stride := range map[string]int{"redis": 11, "imap": 2, "smtp": 5, "graph": 4} {
		t.Run(server, func(t *testing.T) {
			r := newRig(t, setup{proxied: true, graph: server == "graph"})
			stride, landed := byForm(stride, 1), 0
			for skip, before := r.dice.IntN(stride), -1; landed > before; skip += stride {
				before = landed
				for _, fault := range byForm(cuts[r.dice.IntN(len(cuts)):][:1], cuts) {
					if fault.Skip = skip; r.cutARound(server, fault) {
						landed++
					}
				}
			}
			t.Logf("cuts: %d", landed)
			if r.finish(allow{doubles: server == "smtp" || server == "graph"}); landed == 0 {
				t.Error("nothing was cut")
			}
		})
	}
}

func (r *rig) cutARound(server string, fault testbed.Fault) (landed bool) {
	r.ask(kinds...)
	struck := r.proxy[server].Arm(fault)
	r.tick()
	r.proxy[server].Heal()
	return closed(struck)
}

// TestFlakyNetwork cuts every server's connections over and over. Now and then a server stays away after a
// cut, so that no quick retry hides it.
func TestFlakyNetwork(t *testing.T) {
	onEachTransport(t, setup{lease: shortLease, proxied: true}, cutOverAndOver)
}

func cutOverAndOver(t *testing.T, s setup) {
	eachWayToRun(t, s, func(r *rig, load func()) {
		struck, landed := map[string]<-chan struct{}{}, 0
		for landed < byForm(30, 500) {
			for _, server := range slices.Sorted(maps.Keys(r.proxy)) {
				if struck[server] == nil || closed(struck[server]) {
					fault := testbed.Fault{Skip: r.dice.IntN(25), Before: r.dice.IntN(4) == 0, Reply: r.dice.IntN(2) * 3}
					struck[server], landed = r.proxy[server].Arm(fault), landed+1
					if r.dice.IntN(4) == 0 {
						go stayAway(r, r.proxy[server], struck[server])
					}
				}
			}
			load()
		}
		for _, proxy := range r.proxy {
			proxy.Heal()
		}
	})
}

func stayAway(r *rig, proxy *testbed.FaultProxy, struck <-chan struct{}) {
	select {
	case <-struck:
		proxy.Down()
		time.Sleep(300 * time.Millisecond)
		proxy.Up()
	case <-r.Context().Done():
	}
}

// eachWayToRun has trouble strike stages that stay up, and stages that cron starts again and again. trouble calls
// load to have more mail come, and time pass.
func eachWayToRun(t *testing.T, s setup, trouble func(r *rig, load func())) {
	t.Parallel()
	t.Run("staying up", func(t *testing.T) {
		r := newRig(t, s)
		up := []*process{r.start("dispatch", "--follow"), r.start("work", "--follow"), r.start("send", "--follow")}
		trouble(r, r.trickle)
		r.ask(kinds...)
		r.idle()
		r.finishUp(aCrash, up...)
	})
	t.Run("from cron", func(t *testing.T) {
		r := newRig(t, s)
		running := map[string]*process{}
		trouble(r, func() {
			for _, stage := range stages {
				if last := running[stage]; last == nil || closed(last.exited) {
					if last != nil {
						last.expectNoCrash()
					}
					running[stage] = r.start(stage)
				}
			}
			r.trickle()
		})
		r.ask(kinds...)
		for _, last := range running {
			last.expectNoCrash()
		}
		r.finish(aCrash)
	})
}

func (r *rig) trickle() {
	r.askAny(1)
	r.answer()
	time.Sleep(50 * time.Millisecond)
}

// Redis acts on each change and then says nothing. That costs time, and nothing else.
func TestRedisStallsAfterActing(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]string{
		"new jobs": adding, "a claim": claiming, "an attempt": beginning, "a result": finishing,
		"rows": queueing, "an approval": hearing, "sent notices": recording,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, setup{proxied: true, slow: true})
			r.warmUp()
			r.ask(kinds...)
			if request == claiming {
				r.run("dispatch")
			}
			up := r.stallAt("run", "redis", testbed.Fault{Request: request})
			r.idle()
			r.finishUp(allow{}, up)
		})
	}
}

// A silent mail server is given 45 s, or ten minutes to accept a mail. Only the long form waits out the first.
func TestMailServerStalls(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ stage, server, request string }{
		{"dispatch", "imap", "BODY.PEEK"}, {"dispatch", "imap", "UID MOVE"}, {"send", "smtp", "RCPT TO"}, {"send", "smtp", endOfMail},
	} {
		t.Run(fmt.Sprintf("%q", c.request), func(t *testing.T) {
			r := newRig(t, setup{proxied: true, slow: true})
			r.ask(kinds...)
			if c.stage == "send" {
				r.run("dispatch")
			}
			stalled := r.stallAt(c.stage+" --follow", c.server, testbed.Fault{Request: c.request})
			r.idle()
			up := []*process{stalled}
			if !long || c.request == endOfMail {
				stalled.stop()
				up = []*process{r.start(c.stage, "--follow")}
			}
			for _, other := range stages {
				if other != c.stage {
					up = append(up, r.start(other, "--follow"))
				}
			}
			got := r.finishUp(allow{doubles: c.request == endOfMail}, up...)
			if c.request == endOfMail && got.NoticesDoubled != 1 {
				t.Errorf("%d notices came twice, want the one that was not confirmed", got.NoticesDoubled)
			}
		})
	}
}

// SMTP is not tried silent: a server may rightly hold back its greeting (RFC 5321 4.5.3.2.1).
func TestStageKeepsTryingItsServer(t *testing.T) {
	t.Parallel()
	const promised, slack = 10 * time.Second, 4 * time.Second
	for _, name := range []string{"dispatch imap down", "dispatch imap silent", "work redis down", "work redis silent", "send smtp down", "dispatch graph down", "send graph down"} {
		t.Run(name, func(t *testing.T) {
			r, c := newRig(t, setup{proxied: true, slow: true, graph: strings.Contains(name, "graph")}), strings.Fields(name)
			stage, proxy := c[0], r.proxy[c[1]]
			r.ask(kinds...)
			r.run(stages[:slices.Index(stages, stage)]...)
			map[string]func(){"down": proxy.Down, "silent": proxy.Stall}[c[2]]()
			before := len(proxy.Dials())
			up := []*process{r.start(stage, "--follow")}
			r.idle()
			r.await("the first try", func() bool { return len(proxy.Dials()) > before })
			time.Sleep(byForm(19*time.Second, 3*time.Minute)) // long enough for the pauses to stop growing
			tries := append(proxy.Dials()[before:], time.Now())
			for i, try := range tries[1:] {
				if gap := try.Sub(tries[i]); gap > promised+slack {
					t.Errorf("%s between two tries", gap)
				}
			}
			proxy.Heal()
			for _, other := range stages {
				if other != stage {
					up = append(up, r.start(other, "--follow"))
				}
			}
			r.finishUp(allow{}, up...)
		})
	}
}
