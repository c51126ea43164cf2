//go:build linux

package faults

import (
	"testing"

	"github.com/mailrun/mailrun/internal/testbed"
)

// Graph throttles, fails before and after it has acted, and ends tokens early.
func TestGraphMisbehaves(t *testing.T) {
	failures := []testbed.GraphFailure{
		{Status: 429, RetryAfter: "0.2"}, {Status: 429}, {Status: 503, RetryAfter: "0.1"}, {Status: 500},
		{Status: 504, Acted: true}, {Status: 502, Acted: true}, {Status: 401},
	}
	calls := []string{"/mailFolders", "$value", "/move", "/sendMail"}
	eachWayToRun(t, setup{lease: shortLease, graph: true}, func(r *rig, load func()) {
		for range byForm(20, 300) {
			failure := failures[r.dice.IntN(len(failures))]
			failure.Call = calls[r.dice.IntN(len(calls))]
			failure.Times = 1
			r.tenant.Fail(failure)
			if r.dice.IntN(5) == 0 {
				r.tenant.Tokens.Revoke()
			}
			for range 3 {
				load()
			}
		}
		r.tenant.Heal()
	})
}

func TestKilledWhileGraphIsSilent(t *testing.T) {
	t.Parallel()
	for request, stage := range map[string]string{"$value": "dispatch", "/move": "dispatch", "/sendMail": "send"} {
		t.Run(request, func(t *testing.T) {
			r := newRig(t, setup{lease: shortLease, proxied: true, slow: true, graph: true})
			r.ask(kinds...)
			if stage == "send" {
				r.run("dispatch")
			}
			r.killAt(stage, "graph", testbed.Fault{Request: request})
			r.finish(allow{doubles: stage == "send"})
		})
	}
}
