package console

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

func TestActionsCarryTheVersion(t *testing.T) {
	r := started(t)
	for action, want := range map[string]queue.State{"retry": queue.Failed, "skip": queue.Completed, "cancel": queue.Cancelled} {
		job := r.run("pay", action)
		seen := strconv.Itoa(r.job(job).Version)
		r.admin().post(job+"/"+action).is(400, "Nothing was done")
		r.admin().post(job+"/"+action, "version", seen).leadsTo(job)
		r.admin().post(job+"/"+action, "version", seen).is(409, "has changed since you saw it", "by console")
		r.work()
		r.wantState(job, want)
	}
}

func TestAConflictNamesTheColleagueAndNotTheWorker(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	page := r.get(job)
	r.signedIn(olga).act(job, "retry").leadsTo(job)
	r.work()
	r.admin().submitForm(page, job+"/retry").is(409, "The first change was by "+olga)
}

func TestADoubleClickActsOnceAndSaysSo(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	browser := r.signedIn(olga)
	page := browser.get(job)
	seen := r.job(job).Version
	var clicks sync.WaitGroup
	answers := make([]answer, 2)
	for i := range answers {
		clicks.Go(func() { answers[i] = browser.submitForm(page, job+"/retry") })
	}
	clicks.Wait()
	answers[0].leadsTo(job)
	browser.follow(answers[1]).is(200, "The job was retried.")
	browser.get(job).lacks("The job was retried.")
	browser.get(job + "/retry").leadsTo(job)
	if now := r.job(job).Version; now != seen+1 {
		t.Errorf("version %d became %d", seen, now)
	}
}

func TestAWaitingJobIsReassignedAndEdited(t *testing.T) {
	r := started(t)
	browser := r.signedIn(olga)
	job := r.run("order", "toner\namount: 5000\nrate: 1.25")
	page := browser.get(job).is(200, "Waiting for approval by "+boss, "Since 20").lacks("/skip", r.job(job).Progress.Ask.Token)
	browser.act(job, "skip").is(422, "an approval cannot be skipped")

	form := browser.get(page.link("Ask someone else"))
	browser.submitForm(form, job+"/reassign", "people", aiko).is(422, "their own request", `value="`+aiko)
	browser.follow(browser.submitForm(form, job+"/reassign", "people", "deputy@example.com、"+vera)).is(200, "approval by deputy@example.com, "+vera)

	form = browser.get(page.link("Edit values")).is(200, `name="value.amount" value="5000"`)
	browser.submitForm(form, job+"/edit", "value.amount", "lots").is(422, `value="lots"`)
	browser.follow(browser.submitForm(form, job+"/edit", "value.amount", "7,000", "value.rate", "1.25")).is(200, "The values were saved.", "7,000", "1.25")
}

func TestAnExpiredApprovalCanBeRetried(t *testing.T) {
	r := newRig(t, "")
	r.rewrite("mailrun.toml", `approvers = ["boss@example.com"] }`, `approvers = ["boss@example.com"], expires = "1s", remind = "0s" }`)
	r.reload()
	r.serve(r.Settings)
	job := r.run("ask", "leave")
	r.until("the approval expires", func() bool {
		_, err := r.Queue.MarkRead(t.Context(), "", time.Now()) // as dispatch does: no answer is left unread
		r.must(err)
		return r.job(job).State == queue.Rejected
	})
	form := r.get(r.get(job).link("Retry")).is(200, "may have sent it again")
	r.admin().submitForm(form, job+"/retry").leadsTo(job)
	r.work()
	r.wantState(job, queue.Waiting)
}

func TestAnUnknownOutcomeIsSkippedWithValuesOrGoneBackOn(t *testing.T) {
	r := started(t)
	r.erpIsDown.Store(true)
	job := r.run("order", "toner\namount: 13")
	page := r.get(job).is(200, "The outcome is unknown").lacks(`method="post" action="` + job)
	r.get(page.link("Retry")).is(200, "it will be done twice")

	form := r.get(page.link("Go back")).is(200, "Check the budget", "Finished steps that run again: 1.")
	r.admin().submitForm(form, job+"/rewind").is(422, "Choose a step")
	r.admin().submitForm(form, job+"/rewind", "from_step", "check").leadsTo(job)
	r.work()

	form = r.get(page.link("Skip…")).is(200, "Voucher")
	r.admin().submitForm(form, job+"/skip", "value.voucher", "").is(422, "oucher")
	r.admin().submitForm(form, job+"/skip", "value.voucher", "V-42").leadsTo(job)
	r.work()
	r.get(job).is(200, "Completed at", "skipped by console", "Voucher: V-42")
}

func TestManyJobsAreRetriedAtOnceButDoubtfulOnesOnlyIfChecked(t *testing.T) {
	r := started(t)
	r.erpIsDown.Store(true)
	var jobs []string // by amount
	for amount := range 15 {
		jobs = append(jobs, r.submit("order", fmt.Sprint("toner\namount: ", amount)))
	}
	r.work()
	r.erpIsDown.Store(false)
	browser := r.signedIn(olga)
	all := browser.get("/jobs?state=failed").link("Retry all")
	form := browser.get(all).is(200, "at which they stopped: 14.", "may do their work twice: 1.")
	r.admin().act(jobs[0], "cancel").leadsTo(jobs[0])
	browser.follow(browser.submitForm(form, "/many/retry")).is(200, "Retried: 13.", "Left as they were: 1.")
	r.work()
	r.wantState(jobs[0], queue.Cancelled)
	r.wantState(jobs[1], queue.Completed)
	r.wantState(jobs[13], queue.Failed)

	browser.get("/many/cancel?job="+r.job(jobs[13]).ID+"&job="+r.job(jobs[1]).ID).is(200, "stop for good: 1.", "may have been done: 1.", "already completed")
	browser.follow(browser.submitForm(browser.get(all), "/many/retry", "checked", "yes")).is(200, "Retried: 1.")
	r.as("hr").post("/many/cancel", "job", fmt.Sprint(r.job(jobs[13]).ID, ":", r.job(jobs[13]).Version)).is(303)
	r.wantState(jobs[13], queue.Queued)
}

func TestSkippingABatchSaysWhatItGivesUp(t *testing.T) {
	r := started(t)
	r.erpIsDown.Store(true)
	batch := r.run("rows", "sheet", file("a.csv", "n\n1\n2\n13\n"))
	page := r.get(batch).is(200, "3 failed", "outcome unknown", "Rows whose outcome is unknown: 1.")
	r.get(page.link("Retry…")).is(200, "will run again: 3. The outcome of 1 of them is unknown")

	r.admin().act(batch+"-2", "cancel").is(303)
	r.work()
	r.get(batch).is(200, "Rows: 2 failed, 1 cancelled").lacks("3 failed</")

	form := r.get(page.link("Skip…")).is(200, "given up for good: 2.")
	r.admin().submitForm(form, batch+"/skip").leadsTo(batch)
	r.work()
	r.get(batch).is(200, "without its failed rows").lacks("banner completed", `type="checkbox"`)
	r.get(batch+"-3").is(200).lacks("/retry", "/skip", "/cancel")
}

func TestRetryingRowsOneByOneSendsNoMoreFailureMail(t *testing.T) {
	r := started(t)
	r.erpIsDown.Store(true)
	batch := r.run("rows", "sheet", file("a.csv", "n\n1\n2\n3\n4\n5\n"))
	r.deliver()
	r.erpIsDown.Store(false)
	for row := 2; row <= 6; row++ {
		r.admin().act(fmt.Sprint(batch, "-", row), "retry").is(303)
		r.work()
	}
	r.wantState(batch, queue.Completed)
	if sent := r.notices(false); len(sent) != 1 || sent[0].Event != notice.Completed {
		t.Errorf("sent %+v", sent)
	}
}
