package job

import (
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// wait is a step that lets time pass: for a length of time, or until a date that the job has as a value.
type wait struct{}

func (wait) begin(j *Job, step *settings.Step) {
	if _, running := j.Progress.Timers[step.Name]; !running { // an edit does not start it afresh
		set(&j.Progress.Timers, step.Name, j.now)
	}
	end, err := j.endOfWait(step)
	if err != nil {
		j.stopFor(err)
		return
	}
	if !j.now.Before(end) {
		j.finishWait()
		return
	}
	j.waitFor(queue.ForTime)
	j.waitUntil(end)
	j.withdrawOutdated()
	j.tellOfWait()
}

func (wait) check(j *Job, step *settings.Step, _ Due) {
	if step != nil {
		if end, err := j.endOfWait(step); err == nil && !end.Equal(j.Progress.Until) {
			j.waitUntil(end)
		}
	}
	if !j.now.Before(j.Progress.Until) {
		j.finishWait()
		j.goOn()
	}
}

func (wait) setAlarm(j *Job) { j.ringAt(j.Progress.Until) }

// endOfWait returns when a step's wait is over. A wait for a date ends at the first working moment of that date.
func (j *Job) endOfWait(step *settings.Step) (time.Time, error) {
	if step.Until == "" {
		return j.Progress.Timers[step.Name].Add(step.Wait.Duration), nil
	}
	day, err := time.ParseInLocation(time.DateOnly, j.Params[step.Until], j.settings.Zone)
	if err != nil {
		return time.Time{}, catalog.NoDateToWaitFor.With(step.Until)
	}
	return j.Spec.Calendar.Next(day), nil
}

func (j *Job) waitUntil(end time.Time) {
	j.Progress.Until = end
	j.note(catalog.WaitsUntil.With(j.Step, end.In(j.settings.Zone).Format(time.DateTime)))
}

func (j *Job) finishWait() {
	j.note(catalog.WaitOver.With(j.Step))
	j.finishStep(Done{Kind: settings.Wait, How: Waited})
}
