package console

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

func TestOneBoxFindsJobsAndMails(t *testing.T) {
	withAndWithoutRecords(t, func(r *rig) {
		const approvalToken = "aaaaaaaaaabbbbbbbbbb"
		inbox := testbed.IMAP(r.TB)
		r.write("password", testbed.Password)
		r.rewrite("mailrun.toml", "smtp =", fmt.Sprintf(`imap = { host = "127.0.0.1", port = %d, tls = "none", username = %q, password_file = "password" }
smtp =`, inbox.Account.Port, testbed.Username))
		for _, mail := range [][2]string{
			{"Kenji Ito <kenji@example.com>", "order: Osaka 大阪出張"}, {aiko, "=Osaka, what is this"}, {aiko, "Re: Osaka"}, {"x@other.example", "Osaka offer"},
			{boss, "Re: leave [#0123456789abcdef0123-" + approvalToken + "]"},
			{"x@other.example", "Fwd: leave [#0123456789abcdef0123-" + approvalToken + "]"},
		} {
			inbox.Deliver(fmt.Appendf(nil, "From: %s\r\nTo: robot@example.com\r\nSubject: %s\r\n\r\namount: 68400\r\nnumber: PO-77\r\n", mail[0], mail[1]))
		}
		r.must(dispatcher.Run(r.Context(), dispatcher.Options{Config: r.Settings.Path}))
		r.deliver()

		job := r.get("/search?search=osaka").is(200, "what is this", "Re: Osaka", "Osaka offer", ">refused<", ">ignored<").find(`href="(/jobs/\w+)"`)[0]
		id := r.job(job).ID
		for _, words := range []string{"大阪", "ＯＳＡＫＡ kenji", "ito", "Kenji <kenji@example.com>", "68400", "68,400円", "¥68,400 kenji", "po-77", id[:6]} {
			r.get("/search?search="+url.QueryEscape(words)).is(200, "<code>"+id)
		}
		for _, from := range []string{"kenji", "Kenji <kenji@example.com>", "*@example.com", " KENJI@example.com"} {
			r.get("/jobs?from="+url.QueryEscape(from)).is(200, job)
		}
		r.get("/search?search=" + url.QueryEscape(`%' "_* \`)).is(200).lacks(job)
		r.get("/search?search=" + id).leadsTo(job)
		r.get("/jobs?id=Re:+pay+[%23" + id + "]").leadsTo(job)
		r.get("/jobs?id=osaka").leadsTo("/search?search=osaka")

		r.get("/search?search=佐藤愛子").is(200, "what is this").lacks(job) // the name is only in the people file
		for _, path := range []string{"/mails", "/mails.csv", "/ignored", "/api/v1/mails"} {
			r.get(path).is(200, "leave [#0123456789abcdef0123]").lacks(approvalToken)
		}
		r.get("/mails?action=reject").is(200, "what is this").lacks("Osaka offer")
		r.get("/ignored?search=offer").is(200, "x@other.example")
		today := r.Settings.Now().In(r.Settings.Zone).Format("2006-01-02")
		r.get(r.get("/jobs?process=order&until="+today).link("Export")).is(200, id, "大阪出張", ",68400")
		r.get(r.get("/jobs?until=2020").is(200, "No job matches").link("Export")).is(200).lacks(id)
		r.get(r.get("/mails?from=aiko").link("Export")).is(200, "what is this").lacks("kenji", `,"=Osaka`)
	})
}

func TestAPurgedJobIsReadFromTheRecords(t *testing.T) {
	r := started(t, withRecords, `retention = "1ms"`)
	job := r.run("order", "toner\namount: 5000", file("quote.txt", "5,000 yen"))
	r.reply(job, boss, "Looks good, approved.")
	r.until("it is purged", func() bool {
		_, err := r.Queue.Job(t.Context(), strings.TrimPrefix(job, "/jobs/"))
		return err != nil
	})
	r.get("/search?search=toner").is(200, job)
	page := r.get(job).is(200, "Only the records still have this job", "Looks good, approved.", "completed to "+aiko).lacks("/retry")
	r.get(page.link("quote.txt")).is(200, "5,000 yen")
	r.get(page.link("Download the evidence")).is(200, "record.json")
	r.admin().post(job+"/cancel", "version", "1").is(422, "Only the records")
	r.as("hr").post(job+"/cancel", "version", "1").is(404)
}

func TestJobsAreFilteredAndPaged(t *testing.T) {
	r := started(t)
	want := map[string][]string{"state=failed": nil, "process=gone": nil}
	for i := range 130 {
		process := []string{"pay", "ask"}[i%2]
		from := []string{aiko, "b+c@example.com"}[i%10/9]
		entry := r.entry(process, from, "job")
		r.add(entry)
		for query, matches := range map[string]bool{
			"": true, "state=queued&process=pay": process == "pay", "from=+B%2BC@example.com": from != aiko, "process=ask&from=" + aiko: process == "ask" && from == aiko,
		} {
			if matches {
				want[query] = slices.Insert(want[query], 0, entry.Job.ID)
			}
		}
	}
	for query, ids := range want {
		if diff := cmp.Diff(ids, r.admin().walk("/jobs?"+query, `href="/jobs/(\w+)"`)); diff != "" {
			t.Errorf("%s: %s", query, diff)
		}
	}
	r.get("/jobs?state=broken").is(400, "There is no state")
	r.get("/jobs?cursor=-1").is(400)
}

func TestIgnoredMailIsPaged(t *testing.T) {
	r := started(t)
	for i := range 70 {
		r.add(queue.Entry{Ignored: &queue.Ignored{From: "x@other.example", Subject: fmt.Sprintf("<offer %d>", i), Reason: "not allowed"}})
	}
	if found := r.admin().walk("/ignored", `&lt;offer (\d+)&gt;`); len(found) != 70 || found[0] != "69" || found[69] != "0" {
		t.Errorf("listed %v", found)
	}
	r.get("/ignored?cursor=9007199254740991").is(200, "No ignored mail")
}
