package office_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/request/value"

	"github.com/mailrun/mailrun/internal/job"
)

const approved = pay + `step = [
  { name = "prepare", function = "do", repeatable = true },
  { name = "manager", approvers = ["boss@example.com", "aiko@example.com"] },
  { name = "finance", approvers = ["cfo@example.com"], when = "amount > 1000" },
  { name = "book", function = "do" },
]
`

func (o *office) at() []string { return []string{string(o.job().State), o.job().Step} }

func TestApproversAreAskedOnce(t *testing.T) {
	o := open(t, approved)
	o.setBroken("book", true)
	o.ask("pay", "amount: 5000", "bill.txt", "the bill")
	request := o.last(boss, "approval")
	o.contains(request.text+request.files["bill.txt"], "5000", "did prepare", "the bill", aiko)
	o.equal(o.redis.HKeys(o.ctx, "{mailrun}:slots").Val())
	o.answer(boss, "approval", "Approved.")
	o.answer(cfo, "approval", "山田様\nお疲れ様です。\n承認いたします。")
	o.setBroken("book", false)
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.equal(o.lines(), "prepare 5000", "book 5000")
	o.equal(append(o.events(boss), o.events(cfo)...), "approval", "approval")
	o.equal(o.events(aiko), "received", "started", "failed", "completed")
}

func TestWhatIsNoApproval(t *testing.T) {
	o := open(t, approved)
	o.ask("pay", "amount: 1")
	request := o.last(boss, "approval")
	as := func(from string) letter { l := request.reply("approve"); l.from = from; return l }
	tokenless := o.last(aiko, "received").reply("approve")
	tokenless.from = boss
	o.deliver(as(aiko), as(ken), as(cfo), as("boss@example.net"), tokenless, request.reply("Approve?"), request.reply("approve if it adds up"), request.reply(""))
	o.tick()
	o.equal(o.at(), "waiting", "manager")
	o.equal(o.events(boss), "approval", "help", "help", "help", "help") // each is answered
	o.equal(append(o.events(ken), o.events(cfo)...))
	o.refused("approval cannot be skipped")(o.Skip(o.ctx, o.order()))

	o.answer(boss, "help", "approve")
	o.equal(o.states(), "completed")
	o.answer(boss, "approval", "reject")
	o.equal(append(o.states(), o.events(boss)[5:]...), "completed", "help")
}

func TestEitherTheThreadOrTheSubjectWillDo(t *testing.T) {
	o := open(t, approved)
	o.ask("pay", "amount: 5000")
	button := letter{from: boss, subject: o.last(boss, "approval").subject, text: "approve"}
	o.deliver(button)
	o.tick()
	retitled := o.last(cfo, "approval").reply("approve")
	retitled.subject = "fine by me"
	o.deliver(retitled)
	o.tick()
	o.equal(o.states(), "completed")
}

func TestAnEditVoidsApprovalsAndJudgesConditionsAgain(t *testing.T) {
	o := open(t, approved)
	o.setBroken("book", true)
	o.ask("pay", "amount: 1")
	old := o.last(boss, "approval")
	o.answer(boss, "approval", "approve")
	o.setBroken("book", false)
	o.steered(o.Edit(o.ctx, o.order(), []value.Pair{{Name: "amount", Value: "9000"}}))
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.deliver(old.reply("approve"))
	o.tick()
	o.equal(o.at(), "waiting", "manager")
	o.contains(o.last(boss, "approval").text, "9000")
	o.answer(boss, "approval", "approve")
	o.equal(o.at(), "waiting", "finance")
	o.answer(cfo, "approval", "approve")
	o.equal(o.lines(), "prepare 1", "book 9000")
}

func TestSkippingAfterAnEditStillAsks(t *testing.T) {
	o := open(t, approved)
	o.setBroken("book", true)
	o.ask("pay", "amount: 1")
	o.answer(boss, "approval", "approve")
	o.steered(o.Edit(o.ctx, o.order(), []value.Pair{{Name: "amount", Value: "2"}}))
	o.steered(o.Skip(o.ctx, o.order()))
	o.tick()
	o.equal(o.at(), "waiting", "manager")
	o.answer(boss, "approval", "approve")
	o.equal(append(o.states(), o.lines()...), "completed", "prepare 1")
}

func TestAConditionThatCannotBeJudgedSkipsNothing(t *testing.T) {
	o := open(t, strings.Replace(approved, "amount > 1000", "rate > 0.5", 1))
	o.ask("pay", "amount: 1")
	o.answer(boss, "approval", "approve")
	o.equal(o.at(), "failed", "finance")
	o.contains(o.job().Reason, "cannot be judged")
	o.refused("approval cannot be skipped")(o.Skip(o.ctx, o.order()))
}

func TestRemindersThenExpiry(t *testing.T) {
	o := open(t, approved)
	o.ask("pay", "amount: 1")
	o.tick()
	backdate := func(change func(*job.Ask)) {
		j := o.job()
		change(j.Progress.Ask)
		j.Change("")
		o.must(o.redis.HSet(o.ctx, "{mailrun}:job:"+j.ID, "progress", j.Job.Progress).Err())
		o.backdate("waiting")
	}
	backdate(func(ask *job.Ask) { ask.Remind = time.Now().Add(-time.Hour) })
	o.tick()
	o.equal(o.events(boss), "approval", "approval")

	backdate(func(ask *job.Ask) { ask.Expires = time.Now().Add(-time.Hour) })
	o.answer(boss, "approval", "approve") // heard before the upkeep, and late all the same
	o.equal(append(o.states(), o.events(boss)[2:]...), "rejected", "help")
	o.contains(o.last(aiko, "rejected").text, boss)
}

func TestExpiryCountsWorkingTime(t *testing.T) {
	now := time.Now().UTC()
	holidays := `holidays = ["` + now.AddDate(0, 0, 2).Format(time.DateOnly) + `", "` + now.AddDate(0, 0, 3).Format(time.DateOnly) + `"]`
	o := open(t, "timezone = \"UTC\"\n"+holidays+"\n---\n"+approved)
	o.ask("pay", "amount: 1")
	if days := time.Until(o.job().Progress.Ask.Expires).Round(24 * time.Hour); days != 9*24*time.Hour {
		t.Errorf("expires in %s, want seven days and two holidays", days)
	}
}

func TestReassigning(t *testing.T) {
	o := open(t, "recipients.allow = [\"*@example.com\", \"*@example.org\"]\n---\n"+approved)
	o.ask("pay", "amount: 1")
	o.refused("requester")(o.Reassign(o.ctx, o.order(), []string{aiko}))
	o.refused("recipients.allow")(o.Reassign(o.ctx, o.order(), []string{"x@example.net"}))
	o.steered(o.Reassign(o.ctx, o.order(), []string{"Deputy@example.org"}))
	o.answer(boss, "approval", "approve")
	o.equal(o.at(), "waiting", "manager")
	o.answer("deputy@example.org", "approval", "approve") // not an allowed sender
	o.equal(o.states(), "completed")
}

func TestNobodyApprovesTheirOwnRequest(t *testing.T) {
	o := open(t, strings.Replace(approved, `"boss@example.com", `, "", 1))
	o.ask("pay", "amount: 1")
	o.equal(o.at(), "failed", "manager")
	o.contains(o.last(ops, "alert").text, "mailrun reassign")
}

func TestRefusalThenCorrection(t *testing.T) {
	o := open(t, approved)
	o.ask("pay", "amount: 900", "bill.txt", "old")
	o.answer(boss, "approval", "却下 予算超過のため")
	o.contains(o.last(aiko, "rejected").text, "予算超過のため", boss)
	o.answer(aiko, "rejected", "amount: 900")
	o.equal(append(o.states(), o.events(aiko)[3:]...), "rejected", "help")
	o.answer(aiko, "rejected", "amount: 500", "new.txt", "new")
	if files := o.last(boss, "approval").files; len(files) != 1 || files["new.txt"] != "new" {
		t.Errorf("the new files replace the old: %v", files)
	}
	o.answer(boss, "approval", "approve")
	o.equal(o.lines(), "prepare 900", "prepare 500", "book 500")
}

func TestNoCorrectionAfterUnrepeatableWork(t *testing.T) {
	o := open(t, strings.Replace(approved, ", repeatable = true", "", 1))
	o.ask("pay", "amount: 900")
	o.answer(boss, "approval", "reject: no")
	o.answer(aiko, "rejected", "amount: 500")
	o.equal(append(o.lines(), o.events(aiko)[3:]...), "prepare 900", "help")
}

func TestEveryProblemAtOnceAndOneAtATime(t *testing.T) {
	o := open(t, "locale = \"de\"\n---\n"+simple)
	o.ask("pay", "rate: 1\nrate: 2")
	o.contains(o.last(aiko, "rejected").text, "amount: a value is required", "given twice")
	o.answer(aiko, "rejected", "amount: 1")
	o.contains(o.job().Reason, "rate")
	o.refused("still wrong")(o.Retry(o.ctx, o.order(), ""))
	o.answer(aiko, "rejected", "rate: 1,234\namount: x")
	o.contains(o.last(aiko, "rejected").text, "rate: 1,234") // as this locale writes it, so a copy reads the same
	o.answer(aiko, "rejected", "amount: 2")
	o.equal([]string{string(o.job().State), o.job().Params["rate"]}, "completed", "1.234")
}

func TestTheThreadIsTheInterface(t *testing.T) {
	o := open(t, "language = \"ja\"\n---\n"+approved)
	o.ask("支払", "金額: 1")
	status := o.last(aiko, "received").reply("状況").bytes()
	o.imap.Deliver(status)
	o.imap.Deliver(status)
	o.answer(aiko, "received", "いつ頃になりますか")
	o.answer(aiko, "received", "まだでしょうか")
	o.contains(o.last(aiko, "status").text, "manager", boss)
	o.answer(aiko, "status", "キャンセルしてください")
	o.answer(aiko, "cancelled", "ありがとうございました。")
	o.answer(aiko, "cancelled", "金額: 2")
	o.equal(o.events(aiko), "received", "started", "status", "help", "cancelled", "help")
	o.equal(append(o.states(), o.events(ops)...), "cancelled")
}

func TestAKeyStaysHeldOnceWorkMayHaveBeenDone(t *testing.T) {
	o := open(t, approved+"key = \"amount\"\n")
	o.setBroken("book", true)
	o.ask("pay", "amount: 1")
	o.answer(boss, "approval", "approve")
	o.steered(o.Edit(o.ctx, o.order(), []value.Pair{{Name: "amount", Value: "2"}}))
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.contains(o.last(boss, "approval").text, "since been changed")
	o.answer(boss, "approval", "reject")
	o.contains(o.last(ops, "alert").text, "stays held")
	o.ask("pay", "amount: 1")
	o.ask("pay", "amount: 2")
	o.equal(o.states(), "rejected", "rejected", "rejected")
}

func TestGoingBackDoesNotLetAReplyRepeatFinishedWork(t *testing.T) {
	o := open(t, strings.TrimSuffix(approved, "]\n")+"  { name = \"file\", function = \"do\" },\n]\n")
	o.setBroken("file", true)
	o.ask("pay", "amount: 1")
	o.answer(boss, "approval", "approve")
	o.steered(o.Retry(o.ctx, o.order(), "manager"))
	o.tick()
	o.answer(boss, "approval", "reject")
	o.answer(aiko, "rejected", "amount: 2")
	o.equal(append(o.states(), o.lines()...), "rejected", "prepare 1", "book 1")
}

func TestACorrectionKeepsItsFilesAndRepeatsNoFailedJob(t *testing.T) {
	o := open(t, simple)
	o.setBroken("pay 1", true)
	o.ask("pay", "amount: 1", "bill.txt", "the bill")
	o.ask("pay", "amount: 1x", "bill.txt", "the bill")
	o.answer(aiko, "rejected", "amount: 1", "Aiko Sato.vcf", "BEGIN:VCARD")
	o.contains(o.last(aiko, "rejected").text, "the same request is with the operators")
	o.equal(o.states(), "failed", "rejected")
}
