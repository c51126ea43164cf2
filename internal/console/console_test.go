package console

import (
	"fmt"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/mailer"
)

func TestOverviewAndMetrics(t *testing.T) {
	r := started(t)
	r.get("/").is(200, "Nothing needs a person", "has never run")
	r.get("/metrics").is(200, "mailrun_redis_up 1", `mailrun_problems{kind="failed"} 0`, `mailrun_stage_last_run_timestamp_seconds{stage="work"} 0`)

	r.run("pay", "salary")
	r.post("/processes/ask/pause", 0).is(303)
	r.post("/processes/nothing/pause", 0).is(404)
	r.get("/").is(200, "Failed jobs of pay: 1", `<rect class="failed"`, "Paused by console", "/processes/ask/resume")
	r.get("/metrics").is(200, `mailrun_jobs{process="pay",state="failed"} 1`, `mailrun_problems{kind="failed"} 1`,
		`mailrun_queue_paused{process="ask"} 1`, `mailrun_slots{process="pay"} 1`, "mailrun_shared_slots 2", "mailrun_unsent_notices 4")
	r.post("/processes/ask/resume", 0).is(303)
	r.get("/metrics").is(200, `mailrun_queue_paused{process="ask"} 0`)
}

func TestMetricsShowWhatHasStalled(t *testing.T) {
	r := newRig(t, `alerts.stage_after = "1ms"`)
	r.add(r.entry("pay", aiko, "salary"))
	r.must(r.Queue.Beat(t.Context(), "dispatch", "here", nil, nil))
	r.serve(r.Settings)
	time.Sleep(5 * time.Millisecond) // the time itself is the fault
	r.get("/metrics").is(200, `mailrun_stage_stopped{stage="dispatch"} 1`, `mailrun_stage_stopped{stage="send"} 0`,
		`mailrun_queue_unserved{process="pay"} 1`, `mailrun_backlog_age_seconds{process="ask"} 0`+"\n").
		lacks(`mailrun_backlog_age_seconds{process="pay"} 0` + "\n")
	r.get("/").is(200, "The dispatch stage has not run since", "No worker serves pay")
}

func TestStaysUpWhileRedisIsDown(t *testing.T) {
	r := newRig(t, "")
	proxy := testbed.Proxy(t, r.redis)
	proxy.Down()
	r.serve(r.load(proxy.Addr, ""))
	for range 2 { // down from the start, then down after it has worked
		r.send(http.MethodGet, "/healthz", nil).is(503, "Redis is not available").lacks(proxy.Addr)
		r.get("/").is(503, "Redis is not available", proxy.Addr)
		r.get("/jobs/any").is(503)
		r.get("/metrics").is(200, "mailrun_redis_up 0").lacks("mailrun_jobs")
		proxy.Heal()
		r.get("/").is(200)
		r.get("/healthz").is(200)
		proxy.Down()
	}
}

func TestWrongSettingsAreRefusedAtOnce(t *testing.T) {
	r := &rig{TB: t}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	if err := Serve(t.Context(), listener, Options{Settings: r.load("not a host", ""), Token: token}); !settings.Wrong(err) {
		t.Errorf("got %v", err)
	}
}

func TestIgnoredMail(t *testing.T) {
	r := started(t)
	for i := range 70 {
		r.add(queue.Entry{Ignored: &queue.Ignored{From: "x@other.example", Subject: fmt.Sprintf("<offer %d>", i), Reason: "not allowed"}})
	}
	if found := r.walk("/ignored", `&lt;offer (\d+)&gt;`); len(found) != 70 || found[0] != "69" || found[69] != "0" {
		t.Errorf("listed %v", found)
	}
	r.get("/ignored?cursor=9007199254740991").is(200, "No ignored mail")
}

func TestDeadNotices(t *testing.T) {
	smtp := testbed.SMTP(t)
	r := newRig(t, fmt.Sprintf(`smtp = {host = "127.0.0.1", port = %d, tls = "none"}`, smtp.Account.Port))
	r.serve(r.Settings)
	smtp.Refuse(aiko, "550 5.1.1 no such <user>")
	r.add(queue.Entry{Notices: notice.Content{Subject: "お知らせ"}.To(notice.Message, "", aiko, aiko)})
	r.must(mailer.Run(t.Context(), mailer.Options{Config: r.Settings.Path}))
	r.get("/metrics").is(200, "mailrun_dead_notices 2")

	dead := find(r.get("/outbox").is(200, "お知らせ", "no such &lt;user&gt;"), `formaction="(/outbox/\w+)/drop"`)
	r.get("/").is(200, "<b>2</b> dead notices")
	r.post(dead[0]+"/drop", 0).is(303)
	r.post(dead[0]+"/retry", 0).is(409, "Nothing was done")
	r.post(dead[1]+"/retry", 0).is(303)
	r.get("/outbox").is(200, "1 unsent", "0 dead", "お知らせ")
}

func TestChartKeepsOneFailureVisible(t *testing.T) {
	day := make([]queue.Hour, 24)
	day[3].Jobs = map[queue.State]int{queue.Completed: 5000, queue.Failed: 1}
	c := draw(day, time.UTC)
	if bars := c.Columns[3].Bars; c.Total != 5001 || c.Lines[2].Jobs != 6000 || len(bars) != 2 || bars[1].Height != leastBar || bars[1].Y+leastBar != bars[0].Y {
		t.Errorf("got %+v", c)
	}
}
