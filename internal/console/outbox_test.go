package console

import (
	"testing"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

func TestDeadNoticesAreRetriedOrDropped(t *testing.T) {
	r := started(t)
	r.smtp.Refuse(aiko, "550 5.1.1 no such <user>")
	r.add(queue.Entry{Notices: notice.Content{Subject: "お知らせ"}.To(notice.Message, "", aiko, aiko)})
	r.deliver()
	r.get("/metrics").is(200, "mailrun_dead_notices 2")
	r.get("/").is(200, "<b>2</b> dead notices")

	browser := r.signedIn(olga)
	dead := browser.get("/outbox").is(200, "お知らせ", "no such &lt;user&gt;").find(`formaction="(/outbox/\w+)/drop"`)
	browser.follow(browser.post(dead[0]+"/drop")).is(200, "was dropped")
	browser.post(dead[0]+"/retry").is(409, "Nothing was done")
	browser.get(dead[0] + "/retry").leadsTo("/outbox")
	browser.follow(browser.post(dead[1]+"/retry")).is(200, "will be tried at the next send", "1 unsent", "0 dead")
}

func (r *rig) deadNotice(event string) string {
	r.Helper()
	for _, n := range r.notices(true) {
		if n.Event == event {
			return "/outbox/" + n.ID
		}
	}
	r.Fatalf("no %s notice is dead", event)
	return ""
}

func TestAJobShowsThatItsApprovalMailDidNotArrive(t *testing.T) {
	r := started(t)
	r.smtp.Refuse(boss, "550 5.2.2 mailbox full")
	job := r.run("ask", "leave")
	secret := r.job(job).Progress.Ask.Token
	r.get(job).is(200, "not sent yet").lacks("dropped")
	r.get("/outbox").is(200, boss).lacks(secret)
	r.get("/api/v1/outbox").is(200, boss).lacks(secret)
	r.deliver()
	r.get(job).is(200, "did not reach "+boss, "mailbox full", "not delivered")
	r.admin().post(r.deadNotice(notice.Approval) + "/drop").is(303)
	r.get(job).is(200, "The request to "+boss+" was dropped")
	r.admin().act(job, "reassign", "people", boss).leadsTo(job)
	r.work()
	r.get(job).is(200, "not sent yet").lacks("was dropped")
}

func TestAnOldFailureIsNotToldOfACompletedJob(t *testing.T) {
	r := started(t)
	r.smtp.Refuse(aiko, "550 5.2.2 mailbox full")
	job := r.run("pay", "salary")
	r.deliver()
	failed := r.deadNotice(notice.Failed)
	r.get("/outbox").is(200, failed+"/retry")
	r.admin().act(job, "skip").leadsTo(job)
	r.work()
	r.get("/outbox").is(200, "would mislead", failed+"/drop").lacks(failed + "/retry")
	r.admin().post(failed+"/retry").is(422, "would mislead")
}
