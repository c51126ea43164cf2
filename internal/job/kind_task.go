package job

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// task is a step that a person does. ask.go has what it shares with an approval.
type task struct{}

func (task) begin(j *Job, step *settings.Step) { j.ask(step, queue.ForTask) }

func (task) check(j *Job, step *settings.Step, due Due) {
	if j.checkAsk(step, due) {
		j.fail(queue.NotStarted, catalog.TaskExpired.With(catalog.List(j.Progress.Ask.Pending())))
	}
}

func (task) setAlarm(j *Job) { j.setAskAlarm() }

// AtTask reports whether the job waits for a person's task, or is to ask for one next.
func (j *Job) AtTask() bool { return j.isAt(settings.Task) }

// Report is what a task's assignees have sent, while that is not yet all that the task needs.
type Report struct {
	// Done is set once one of them has said that the task is done.
	Done   bool              `json:"done,omitempty"`
	Text   string            `json:"text,omitempty"`
	Values map[string]string `json:"values,omitempty"`
	Wrong  map[string]string `json:"wrong,omitempty"`
	Files  []queue.File      `json:"files,omitempty"`
}

// withTask adds a task's instructions, and the form for its values, if the job waits for one.
func (j *Job) withTask(c notice.Content, language string) notice.Content {
	step := j.waitingStep()
	if step == nil || step.Kind != settings.Task {
		return c
	}
	var report Report
	if j.Progress.Ask.Report != nil {
		report = *j.Progress.Ask.Report
	}
	c.Instructions = step.Instructions.Or(step.Instructions.EN + step.Instructions.JA).In(language) // one language is better than none
	c.Form = j.filledForm(step.Gives, report.Values, report.Wrong, language)
	return c
}

// handleAssignee deals with an assignee's reply to the task that is out.
func (j *Job) handleAssignee(r Replied, reading reply.Reading) {
	ask := j.Progress.Ask
	step := j.waitingStep()
	if step == nil {
		step = &settings.Step{} // it has gone from the settings, and so have its values
	}
	given, problems := r.values(step.Gives, j.Spec.Locale)
	files := r.attachments(true)
	bringsSomething := len(given)+len(problems)+len(r.attachments(false)) > 0
	if reading.Word != reply.Done && !bringsSomething {
		j.askAgain(r, reading, notice.ForAssignee)
		return
	}
	if ask.Report == nil {
		ask.Report = &Report{}
	}
	report := ask.Report
	report.Files = withNamesakes(report.Files, files)
	j.keep(files)
	if reading.Word == reply.Done {
		report.Done = true
		report.Text = clip.Head(r.Text, wordsLimit)
	}
	if len(step.Gives) > 0 {
		read := j.reread(step.Gives, report.Values, report.Wrong, given)
		report.Values = read.Values
		report.Wrong = read.Wrong
		problems = slices.Concat(problems, read.Problems)
	}
	if !report.Done || len(problems) > 0 {
		j.note(withWords(catalog.TaskNotComplete.With(j.Step), r.Text))
		j.help(r, notice.ForAssignee, func(c *notice.Content, language string) { c.Reason = catalog.Join(problems).In(language) })
		return
	}
	j.finishTask(r.From)
}

func (j *Job) finishTask(by string) {
	report := j.Progress.Ask.Report
	_, output := j.Progress.Output()
	others := j.closeAsk(by)
	j.note(catalog.TaskDone.With(j.Step))
	j.finishStep(Done{
		Kind: settings.Task, How: Handled, By: by, Once: true,
		Text: report.Text, Files: withNamesakes(output, report.Files), Values: report.Values,
	})
	j.goOn()
	j.withdraw(others, notice.Decided, by)
}
