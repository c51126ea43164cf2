package job

import (
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// kind is what one kind of step does.
type kind interface {
	// begin is called when a running job reaches the step and its condition holds. It ends the step with
	// [Job.finishStep], makes the job wait with [Job.waitFor], fails it, or leaves it running with a [Todo].
	begin(j *Job, step *settings.Step)
	// check is called when a job that waits at the step may be able to go on. step is nil if the settings lack it.
	check(j *Job, step *settings.Step, due Due)
	// setAlarm says in j.change when the waiting job is next to be checked.
	setAlarm(j *Job)
}

// rowsKind is the kind of all per_row steps together, as their request sees them.
const rowsKind settings.Kind = "rows"

var kinds = map[settings.Kind]kind{
	settings.Work:     work{},
	settings.Approval: approval{},
	settings.Task:     task{},
	settings.Wait:     wait{},
	settings.Child:    child{},
	rowsKind:          rows{},
}

// waits has the kind of step that waits for each thing.
var waits = map[queue.Wait]settings.Kind{
	queue.ForApproval: settings.Approval,
	queue.ForTask:     settings.Task,
	queue.ForTime:     settings.Wait,
	queue.ForChild:    settings.Child,
	queue.ForRows:     rowsKind,
}

// kindOf returns the kind that a step has for this job.
func (j *Job) kindOf(step *settings.Step) settings.Kind {
	if step.PerRow && !j.IsRow() {
		return rowsKind
	}
	return step.Kind
}
