package records

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

// Report says what became of the requests that came in a period.
type Report struct {
	// Lines has the settings' processes in their order, and then any other that had a request.
	Lines []ReportLine
	// Partial is set if there are no records, and Redis may have purged some of the period's jobs.
	Partial bool
}

// ReportLine is one process's requests, by the state that they are in now.
type ReportLine struct {
	Process   string `json:"process"`
	Requests  int    `json:"requests"`
	Completed int    `json:"completed"`
	Rejected  int    `json:"rejected"`
	Failed    int    `json:"failed"`
	Cancelled int    `json:"cancelled"`
	// Open counts those that are queued, running, delayed or waiting.
	Open          int `json:"open"`
	RowsCompleted int `json:"rows_completed"`
	RowsFailed    int `json:"rows_failed"`
	// Finish is the time from arrival to completion, of those that completed.
	Finish Spread `json:"seconds_to_finish"`
	// Approval is the time spent waiting for approvers, of those that had an answer.
	Approval Spread `json:"seconds_waiting_for_approval"`
	// MinutesSaved is the process's minutes_saved for each completed request.
	MinutesSaved float64 `json:"minutes_saved"`
	HoursSaved   float64 `json:"hours_saved"`
}

// Spread sums up lengths of time, in seconds.
type Spread struct {
	Count   int     `json:"count"`
	Median  float64 `json:"median"`
	Mean    float64 `json:"mean"`
	Longest float64 `json:"longest"`
}

// A tally gathers one line.
type tally struct {
	ReportLine
	finished, waited []time.Duration
}

// Report counts the requests that were created in a period. It reads each of them.
func (r *Reader) Report(ctx context.Context, period Period) (Report, error) {
	var order []*tally
	tallies := map[string]*tally{}
	tallyOf := func(process string) *tally {
		if tallies[process] == nil {
			tallies[process] = &tally{ReportLine: ReportLine{Process: process}}
			order = append(order, tallies[process])
		}
		return tallies[process]
	}
	for _, process := range r.s.Processes {
		if r.scope.hasProcess(process.Name) {
			tallyOf(process.Name)
		}
	}
	err := r.EachJob(ctx, Query{Period: period}, func(job Job) error {
		tallyOf(job.Process).add(job.Job)
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	report := Report{Partial: r.s.Records == nil && time.Since(period.Since) > r.s.Retention.Duration}
	for _, t := range order {
		t.Finish = spreadOf(t.finished)
		t.Approval = spreadOf(t.waited)
		if process := r.s.Process(t.Process); process != nil {
			t.MinutesSaved = rounded(process.MinutesSaved * float64(t.Completed))
			t.HoursSaved = rounded(t.MinutesSaved / 60)
		}
		report.Lines = append(report.Lines, t.ReportLine)
	}
	return report, nil
}

func (t *tally) add(job *queue.Job) {
	t.Requests++
	switch job.State {
	case queue.Completed:
		t.Completed++
		t.finished = append(t.finished, job.Ended.Sub(job.Created))
	case queue.Rejected:
		t.Rejected++
	case queue.Failed:
		t.Failed++
	case queue.Cancelled:
		t.Cancelled++
	default:
		t.Open++
	}
	if job.Rows != nil {
		t.RowsCompleted += job.Rows.Completed
		t.RowsFailed += job.Rows.Failed
	}
	if waited, known := approvalTime(decisionsOf(job)); known {
		t.waited = append(t.waited, waited)
	}
}

// approvalTime adds up, over the steps, the time from the first asking to the last answer.
func approvalTime(decisions []Decision) (total time.Duration, known bool) {
	byStep := map[string]Period{}
	for _, d := range decisions {
		if d.Asked.IsZero() || d.At.IsZero() {
			continue
		}
		step := byStep[d.Step]
		if step.Since.IsZero() || d.Asked.Before(step.Since) {
			step.Since = d.Asked
		}
		if d.At.After(step.Until) {
			step.Until = d.At
		}
		byStep[d.Step] = step
	}
	for _, step := range byStep {
		total += max(step.Until.Sub(step.Since), 0) // A mail server's clock counts whole seconds.
	}
	return total, len(byStep) > 0
}

func spreadOf(lengths []time.Duration) Spread {
	count := len(lengths)
	if count == 0 {
		return Spread{}
	}
	slices.Sort(lengths)
	var sum float64
	for _, length := range lengths {
		sum += length.Seconds()
	}
	median := (lengths[(count-1)/2] + lengths[count/2]) / 2
	return Spread{Count: count, Median: rounded(median.Seconds()), Mean: rounded(sum / float64(count)), Longest: rounded(lengths[count-1].Seconds())}
}

func rounded(n float64) float64 { return math.Round(n*100) / 100 }
