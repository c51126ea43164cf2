package office_test

import (
	"os"
	"slices"
	"testing"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

// The settings of the samples that have a job at each kind of step. Nothing in them expires for a century.
const everyKind = `retention = "900000h"
people = "people.csv"
licences = { rpa = 1 }
---
[[process]]
name = "hire"
subjects = ["hire"]
repeats_within = "36500d"
param = [{ name = "amount", type = "integer", required = true }]
step = [
  { name = "board", approvers = ["@board"], need = "all", when = "amount == 1", expires = "36500d", remind = "0s" },
  { name = "laptop", assignees = ["ken@example.com"], gives = [{ name = "code" }], when = "amount == 2", expires = "36500d", remind = "0s" },
  { name = "later", wait = "36500d", when = "amount == 3" },
  { name = "badge", process = "badge", when = "amount == 4" },
  { name = "robot", function = "do", on = "desktop", uses = "rpa", when = "amount == 5" },
  { name = "book", function = "do" },
]

[[process]]
name = "badge"
param = [{ name = "amount", type = "integer" }]
step = [{ name = "print", function = "do" }]
`

func openEveryKind(t *testing.T) *office {
	o := open(t, everyKind)
	o.write("people.csv", "address,groups\nboss@example.com,board\ncfo@example.com,board\n")
	return o
}

// TestRecordKindsSample makes the data that TestStoredKindsOpen expects, and with -record saves it.
func TestRecordKindsSample(t *testing.T) {
	o := openEveryKind(t)
	o.setBroken("print", true)
	for _, amount := range []string{"1", "2", "3", "4", "5", "6", "6"} {
		o.ask("hire", "amount: "+amount, "offer.txt", "offer "+amount)
	}
	o.answer(boss, "approval", "approve\ncomment: within budget")
	o.deliver(o.last(cfo, "approval").reply("ask: which team?"))
	o.must(o.dispatch())

	o.equal(o.states(), "waiting", "waiting", "waiting", "failed", "failed", "queued", "completed", "rejected")
	if *record != "" {
		o.must(os.WriteFile(*record, o.dump(), 0o600))
	}
}

// TestStoredKindsOpen is TestStoredDataOpens for what format 2 added. The sample is never edited.
func TestStoredKindsOpen(t *testing.T) {
	o := openEveryKind(t)
	o.restore("testdata/kinds-2.jsonl")
	o.equal(o.states(), "waiting", "waiting", "waiting", "failed", "failed", "queued", "completed", "rejected")
	jobs := o.jobs(queue.Filter{})
	order := func(i int) engine.Order { return engine.Order{ID: jobs[i].ID, By: "tester"} }

	o.tick()
	o.answer(aiko, "question", "Sales.")
	o.answer(cfo, "answer", "approve")
	o.steered(o.Reassign(o.ctx, order(1), []string{boss}))
	o.tick()
	o.answer(boss, "task", "done\ncode: PC")
	o.steered(o.Skip(o.ctx, order(2)))
	o.steered(o.Retry(o.ctx, order(3), ""))
	o.steered(o.Retry(o.ctx, order(7), ""))
	o.tick()
	o.must(o.workOn("desktop"))
	o.tick()

	o.equal(o.states(), slices.Repeat([]string{"completed"}, 8)...)
	o.equal(slices.Sorted(slices.Values(o.lines())), "book 1", "book 2PC", "book 3", "book 4", "book 5", "book 6", "print 4", "robot 5")
	o.contains(o.notices(aiko)[1].text, "within budget")
}

func TestRowsThatWereDoneBeforeWaitForRunAnyway(t *testing.T) {
	o := open(t, `[[process]]
name = "orders"
subjects = ["orders"]
repeats_within = "7d"
column = [{ name = "code", required = true }]
step = [{ name = "place", function = "do", per_row = true }]
`)
	o.ask("orders", "", "orders.csv", "code\nA\nB\n")
	o.ask("orders", "", "more.csv", "code\nB\nC\nC\n")
	o.equal(o.lines(), "place A", "place B", "place C", "place C")

	again := o.last(aiko, "completed")
	o.deliver(again.reply("run anyway"), again.reply("run anyway, please"))
	o.tick()
	o.equal(o.lines(), "place A", "place B", "place C", "place C", "place B")
}

func TestCancelReachesAWaitingChild(t *testing.T) {
	o := open(t, `[[process]]
name = "hire"
subjects = ["hire"]
step = [{ name = "badge", process = "badge" }, { name = "book", function = "do" }]

[[process]]
name = "badge"
step = [{ name = "guard", approvers = ["boss@example.com"] }, { name = "print", function = "do" }]
`)
	o.ask("hire", "")
	o.answer(aiko, "received", "cancel")
	o.answer(boss, "approval", "approve")
	o.equal(o.states(), "cancelled", "cancelled")
	o.equal(o.events(boss)[:2], "approval", "withdrawn")
	o.equal(o.lines())
}

func TestApprovalsCrossBetweenAJobAndItsChild(t *testing.T) {
	o := open(t, `[[process]]
name = "hire"
subjects = ["hire"]
step = [
  { name = "manager", approvers = ["boss@example.com"] },
  { name = "badge", process = "badge" },
  { name = "last", approvers = ["cfo@example.com", "ken@example.com"], distinct = true },
]

[[process]]
name = "badge"
step = [{ name = "guard", approvers = ["boss@example.com", "cfo@example.com"], distinct = true }]
`)
	o.ask("hire", "")
	o.answer(boss, "approval", "approve")
	o.contains(o.last(cfo, "approval").text, "Approved by boss@example.com (hire / manager)")
	o.answer(cfo, "approval", "approve\ncomment: blue lanyard")
	o.answer(ken, "approval", "approve")
	o.equal(slices.Concat(o.events(boss), o.events(cfo)), "approval", "approval")
	o.contains(o.last(aiko, "completed").text, "cfo@example.com (badge / guard)", "blue lanyard")
}

func TestOnlyThoseAskedBeforeHearOfAChange(t *testing.T) {
	o := open(t, `[[process]]
name = "pay"
subjects = ["pay"]
param = [{ name = "amount", type = "integer" }]
step = [{ name = "manager", approvers = ["boss@example.com"] }, { name = "finance", approvers = ["cfo@example.com"] }]
`)
	o.ask("pay", "amount: 9")
	o.answer(boss, "approval", "reject: too much")
	o.answer(aiko, "rejected", "amount: 5")
	o.contains(o.last(boss, "approval").text, "Changed: your approval is needed again")
	o.answer(boss, "approval", "approve")
	o.contains(o.last(cfo, "approval").text, "is waiting for your decision")
}

func TestEscalationToNobodyWhoMayApproveIsAlerted(t *testing.T) {
	o := open(t, `[[process]]
name = "pay"
subjects = ["pay"]
step = [{ name = "manager", approvers = ["boss@example.com"], escalate_after = "1ms", escalate_to = ["aiko@example.com"] }]
`)
	o.ask("pay", "")
	o.tick()
	o.tick()
	o.equal(o.events(ops), "alert")
	o.contains(o.last(ops, "alert").text, "aiko@example.com may not approve", "waiting for boss@example.com")
	o.equal(o.states(), "waiting")
}
