package job

import (
	"cmp"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// alertLog is how much of a job's log an alert shows.
const alertLog = 4 << 10

func (j *Job) alert(alarm notice.Alarm) { j.post(alarm.Notices(j.settings, j.ID)...) }

func (j *Job) introduction() catalog.Text {
	if j.From == "" {
		return catalog.JobWithoutRequester.With(j.ID, j.Subject)
	}
	return catalog.JobOfRequester.With(j.ID, j.Subject, j.From)
}

func (j *Job) failedAlarm() notice.Alarm {
	outcome := map[queue.Failure]catalog.Text{
		queue.NotStarted: catalog.StepDidNotRun,
		queue.Errored:    catalog.StepReportedError,
		queue.Unknown:    catalog.StepOutcomeUnknown,
	}[j.Failure]
	var told catalog.Text
	if len(j.listeners(notice.Failed)) > 0 {
		told = catalog.RequesterTold
	}
	return notice.Alarm{
		Subject:  catalog.FailedAlertSubject.With(j.Process, j.Step),
		Text:     catalog.FailedAlert.With(j.introduction(), j.Why(), outcome, told),
		Log:      clip.Tail(j.Log, alertLog),
		Remedies: j.Remedies(),
	}
}

func (j *Job) notEscalatedAlarm(barred []string) notice.Alarm {
	return notice.Alarm{
		Subject:  catalog.NotEscalatedSubject.With(j.Process, j.Step),
		Text:     catalog.NotEscalated.With(j.introduction(), catalog.List(barred), catalog.List(j.Progress.Ask.Pending())),
		Remedies: []notice.Remedy{{When: catalog.ToAskSomeoneElse, Command: "mailrun reassign " + j.ID + " ADDRESS"}},
	}
}

// Remedies lists the commands that can settle a failed job.
func (j *Job) Remedies() []notice.Remedy {
	remedies := []notice.Remedy{{When: catalog.OnceFixed, Command: "mailrun retry " + j.ID}}
	add := func(when catalog.Text, command string) {
		remedies = append(remedies, notice.Remedy{When: when, Command: command})
	}
	step := j.stepCalled(j.Step)
	switch {
	case step != nil && !j.doubtAbout(step).IsZero():
		add(catalog.IfWorkIsDone, "mailrun skip "+j.ID)
		add(catalog.IfWorkIsNotDone, "mailrun retry "+j.ID+" --from-step "+j.Step)
	case j.AtApproval():
		add(catalog.ToChangeValue, "mailrun edit "+j.ID+" --set NAME=VALUE")
		add(catalog.ToAskSomeoneElse, "mailrun reassign "+j.ID+" ADDRESS")
	case j.atRows():
		add(catalog.ToListFailedRows, "mailrun jobs --state failed --parent "+j.ID)
		add(catalog.ToGoOnWithoutRows, "mailrun skip "+j.ID)
	case step != nil && len(step.Gives) > 0:
		add(catalog.IfWorkIsDone, "mailrun skip "+j.ID+" --set "+step.Gives[0].Name+"=VALUE")
	default:
		add(catalog.IfWorkIsDone, "mailrun skip "+j.ID)
	}
	if j.AtTask() {
		add(catalog.ToAskSomeoneElse, "mailrun reassign "+j.ID+" ADDRESS")
	}
	add(catalog.ToGiveUp, "mailrun cancel "+j.ID)
	return remedies
}

// Fixes is Remedies in the language of the settings.
func (j *Job) Fixes() []notice.Fix {
	var fixes []notice.Fix
	for _, remedy := range j.Remedies() {
		fixes = append(fixes, notice.Fix{When: remedy.When.In(j.settings.Language), Command: remedy.Command})
	}
	return fixes
}

func (j *Job) pausedAlarm() notice.Alarm {
	again := notice.Remedy{When: catalog.ToRetryFailedJobs, Command: "mailrun retry --failed --process " + j.Process}
	if j.IsRow() {
		again = notice.Remedy{When: catalog.ToRetryFailedRows, Command: "mailrun retry " + j.Parent}
	}
	return notice.Alarm{
		Subject:  catalog.PausedAlertSubject.With(j.Process),
		Text:     catalog.PausedAlert.With(j.Spec.PauseAfter, j.ID, j.Why()),
		Log:      clip.Tail(j.Log, alertLog),
		Remedies: []notice.Remedy{{When: catalog.OnceFixed, Command: "mailrun resume " + j.Process}, again},
	}
}

func (j *Job) toSeeIt() notice.Remedy {
	return notice.Remedy{When: catalog.ToSeeHowFar, Command: "mailrun job " + j.ID}
}

func (j *Job) cancelledAlarm() notice.Alarm {
	return notice.Alarm{
		Subject:  catalog.CancelledAlertSubject.With(j.Process),
		Text:     catalog.CancelledAlert.With(j.introduction(), j.Step),
		Log:      clip.Tail(j.Log, alertLog),
		Remedies: []notice.Remedy{j.toSeeIt()},
	}
}

func (j *Job) keptKeyAlarm() notice.Alarm {
	return notice.Alarm{
		Subject:  catalog.KeptKeyAlertSubject.With(j.Process),
		Text:     catalog.KeptKeyAlert.With(j.introduction(), j.Step, j.Key),
		Remedies: []notice.Remedy{j.toSeeIt()},
	}
}

func (j *Job) unheardAlarm() notice.Alarm {
	return notice.Alarm{
		Subject:  catalog.UnheardAlertSubject.With(j.Process),
		Text:     catalog.UnheardAlert.With(j.introduction(), j.Why()),
		Remedies: []notice.Remedy{j.toSeeIt(), {When: catalog.ToRunItAllTheSame, Command: "mailrun retry " + j.ID}},
	}
}

func (j *Job) takenBackAlarm(by, reason string) notice.Alarm {
	alarm := notice.Alarm{
		Subject:  catalog.TakenBackAlertSubject.With(j.Process),
		Text:     catalog.TakenBackAlert.With(j.introduction(), by, cmp.Or(reason, "-")),
		Remedies: []notice.Remedy{j.toSeeIt()},
	}
	if !j.State.Ended() {
		alarm.Remedies = append(alarm.Remedies, notice.Remedy{When: catalog.ToGiveUp, Command: "mailrun cancel " + j.ID})
	}
	return alarm
}
