package console

import (
	"errors"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

const green = "Nothing needs a person"

// healthy has each stage run.
func (r *rig) healthy() {
	r.must(r.Queue.Beat(r.Context(), "dispatch", "here", nil, nil))
	r.work()
	r.deliver()
}

func TestTheOverviewIsGreenOnlyWhenNothingNeedsAPerson(t *testing.T) {
	r := started(t)
	r.get("/").is(200, "The work stage has never run.").lacks(green)
	r.healthy()
	r.get("/").is(200, green)

	r.admin().post("/processes/ask/pause").leadsTo("/")
	r.admin().post("/processes/nothing/pause").is(404)
	job := r.run("ask", "leave")
	r.get("/").is(200, "work is held in it", "Paused by console", "/processes/ask/resume").lacks(green)
	r.get(job).is(200, "Held, because its queue is paused")

	r.admin().post("/processes/ask/resume").leadsTo("/")
	r.work()
	page := r.get("/").is(200, "Who has yet to answer", "森 健一").lacks(green)
	r.get(page.link("<b>森 健一")).is(200, job)

	r.reply(job, boss, "approve")
	r.work()
	r.get("/").is(200, green)
	r.must(r.Queue.Beat(t.Context(), "dispatch", "here", nil, errors.New("wrong password")))
	r.get("/").is(200, "wrong password").lacks(green)
	r.as("hr").get("/").is(200, "failed on its last run").lacks(green, "wrong password")
}

func TestTheOverviewShowsWorkersLicencesAndSchedules(t *testing.T) {
	r := started(t)
	job := r.run("badge", "visitor")
	r.get("/").is(200, "Tags: default", "Tag windows", "1 queued", "No worker has had this tag yet", "0 of 2 in use", "Next scheduled runs", " 09:00<")
	r.get(job).is(200, "No worker is serving its queue", "the tag windows")
	r.work("windows")
	r.get("/").is(200, "Tags: windows").lacks("No worker has had")
}

func TestMetrics(t *testing.T) {
	r := started(t)
	r.get("/metrics").is(200, "mailrun_redis_up 1", `mailrun_problems{kind="failed"} 0`, `mailrun_stage_last_run_timestamp_seconds{stage="work"} 0`)
	r.run("pay", "salary")
	r.admin().post("/processes/ask/pause").is(303)
	r.get("/").is(200, "Failed jobs of pay: 1", `<rect class="failed"`)
	r.get("/metrics").is(200, `mailrun_jobs{process="pay",state="failed"} 1`, `mailrun_problems{kind="failed"} 1`,
		`mailrun_queue_paused{process="ask"} 1`, `mailrun_slots{process="pay"} 1`, "mailrun_shared_slots 2", "mailrun_unsent_notices 4")
}

func TestMetricsShowWhatHasStalled(t *testing.T) {
	r := newRig(t, `alerts.stage_after = "1ms"`)
	r.submit("pay", "salary")
	r.submit("badge", "visitor")
	r.must(r.Queue.Beat(t.Context(), "dispatch", "here", nil, nil))
	r.serve(r.Settings)
	time.Sleep(5 * time.Millisecond) // the time itself is the fault
	r.get("/metrics").is(200, `mailrun_stage_stopped{stage="dispatch"} 1`, `mailrun_stage_stopped{stage="send"} 0`,
		`mailrun_queue_unserved{process="pay"} 1`, `mailrun_queue_unserved{process="badge"} 1`, `mailrun_backlog_age_seconds{process="ask"} 0`+"\n").
		lacks(`mailrun_backlog_age_seconds{process="pay"} 0` + "\n")
	r.get("/").is(200, "The dispatch stage has not run since", "No worker serves pay", "/jobs?process=badge&amp;state=queued")
}

func TestChartKeepsOneFailureVisible(t *testing.T) {
	day := make([]queue.Hour, 24)
	day[3].Jobs = map[queue.State]int{queue.Completed: 5000, queue.Failed: 1}
	c := draw(day, time.UTC)
	if bars := c.Columns[3].Bars; c.Total != 5001 || c.Lines[2].Jobs != 6000 || len(bars) != 2 || bars[1].Height != leastBar || bars[1].Y+leastBar != bars[0].Y {
		t.Errorf("got %+v", c)
	}
}

func TestTheReportCountsTheMonth(t *testing.T) {
	withAndWithoutRecords(t, func(r *rig) {
		for range 3 {
			r.submit("order", "toner\namount: 5")
		}
		r.run("pay", "salary")
		r.deliver()
		r.get("/report").is(200, "<b>4</b> requests", "<b>3</b> completed", "<b>1</b> failed", "<b>1.0</b> hours saved", "Purchase order")
		r.get("/report?month=2020-01").is(200, "<b>0</b> requests", "month=2019-12").lacks("NaN")
		r.get("/report?month=soon").is(400)
	})
}
