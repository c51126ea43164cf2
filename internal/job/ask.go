package job

import (
	"cmp"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Ask is an approval or a task that is out. The two are asked for, reminded, escalated and withdrawn alike.
type Ask struct {
	// Token is secret, and an answer counts only with it.
	Token string `json:"token"`
	// Listed are the people whom the step names, of whom Need must answer.
	Listed []string `json:"listed"`
	Need   int      `json:"need"`
	// People are all who are being asked: those listed, and those who stand in for them.
	People      []Asked    `json:"people"`
	Handovers   []Handover `json:"handovers,omitempty"`
	EscalatedTo []string   `json:"escalated_to,omitempty"`

	// Mailed is when the first request left the outbox. Until then no time passes, and Expires is a forecast.
	Mailed   time.Time `json:"mailed,omitzero"`
	Expires  time.Time `json:"expires"`
	Remind   time.Time `json:"remind,omitzero"`
	Escalate time.Time `json:"escalate,omitzero"`

	// For an approval: the values that it shows, and the approvals so far.
	Saw   map[string]string `json:"saw,omitempty"`
	Votes []Vote            `json:"votes,omitempty"`
	// For a task: what its assignees have sent so far.
	Report *Report `json:"report,omitempty"`
}

// ask sends out the request for an approval or a task, and makes the job wait for it.
func (j *Job) ask(step *settings.Step, waitsFor queue.Wait) {
	p := &j.Progress
	ask := &Ask{Token: j.newToken()}
	if err := j.findPeople(ask, step); err != nil {
		j.stopFor(err)
		return
	}
	if step.IsApproval() {
		ask.Saw = j.shown()
	} else {
		j.risk()
	}
	j.outdateAsk()
	p.Ask = ask
	j.setClock(step, j.now)
	j.waitFor(waitsFor)
	j.tellOfWait()
	j.noteAsked(ask.People)
	j.sendRequests(ask.People, "")
	j.withdrawOutdated()
}

func (j *Job) noteAsked(asked []Asked) {
	what := catalog.AskedToApprove
	if j.WaitsFor == queue.ForTask {
		what = catalog.AskedToDo
	}
	j.note(what.With(catalog.List(addresses(asked)), j.Step))
}

// sendRequests mails the request to people. With no kind, each is told why they are asked.
func (j *Job) sendRequests(to []Asked, kind string) {
	p := &j.Progress
	event := notice.Approval
	if j.WaitsFor == queue.ForTask {
		event = notice.Task
	}
	for _, asked := range to {
		why := cmp.Or(kind, asked.Why)
		isAskedAfresh := kind == "" && (why == "" || why == notice.Deputy)
		if isAskedAfresh && p.Revised && slices.Contains(p.Asked, asked.Address) {
			why = notice.Changed
		}
		request := j.write(event, reader{address: asked.Address}, func(language string) notice.Content {
			c := j.request(language)
			c.Kind = why
			c.By = asked.By
			c.For = p.Ask.standsInFor(asked)
			return c
		})
		request.Urgent = true
		if p.Ask.Mailed.IsZero() {
			request.Starts = p.Ask.Token
		}
		j.post(request)
		p.Asked = include(p.Asked, asked.Address)
		p.Outdated = exclude(p.Outdated, asked.Address)
	}
}

// request is all that someone needs in order to approve, or to do a task.
func (j *Job) request(language string) notice.Content {
	c := j.summary(language)
	_, output := j.Progress.Attached()
	c.Token = j.Progress.Ask.Token
	c.Step = j.Step
	c.StepTitle = j.stepLabel(j.Step, language)
	c.Text = j.requestersWords(language)
	c.Files = Distinct(slices.Concat(j.Files, output))
	c.Names = nil
	c.Results = j.results(language)
	for _, question := range j.Progress.Questions {
		c.Exchanges = append(c.Exchanges, notice.Exchange{By: question.By, Question: question.Text, Answer: question.Answer})
	}
	return j.withTask(c, language)
}

// setClock sets when the request expires, is reminded and is escalated, counting working time from a start.
func (j *Job) setClock(step *settings.Step, start time.Time) {
	ask := j.Progress.Ask
	ask.Expires = j.Spec.Calendar.Add(start, step.Expires.Duration).Truncate(time.Millisecond) // as Redis keeps times
	j.setReminder(step, start)
}

func (j *Job) setReminder(step *settings.Step, start time.Time) {
	j.Progress.Ask.Remind = time.Time{}
	if step != nil && step.Remind.Duration > 0 {
		j.Progress.Ask.Remind = j.Spec.Calendar.Add(start, step.Remind.Duration)
	}
}

// refreshAsk brings the request into line with the outbox, the settings and the people file. That may end the wait,
// or put another request in its place.
func (j *Job) refreshAsk() {
	ask := j.Progress.Ask
	step := j.waitingStep()
	if mailed, gone := j.Mailed[ask.Token]; gone && ask.Mailed.IsZero() {
		ask.Mailed = mailed
		if step != nil {
			j.setClock(step, mailed)
		}
	}
	ask.Escalate = time.Time{}
	if step == nil { // it goes on with the people whom it has asked
		return
	}
	if len(step.EscalateTo) > 0 && ask.EscalatedTo == nil && !ask.Mailed.IsZero() {
		ask.Escalate = j.Spec.Calendar.Add(ask.Mailed, step.EscalateAfter.Duration)
	}
	if step.IsApproval() && j.differsFrom(ask.Saw, step) {
		j.Progress.Revised = true
		j.note(catalog.ApprovalVoid.With(j.Step))
		j.resume()
		return
	}
	j.refreshPeople(step)
}

// refreshPeople asks those who are to be asked now and were not before, and withdraws the request from the others.
func (j *Job) refreshPeople(step *settings.Step) {
	ask := j.Progress.Ask
	before := *ask
	err := j.findPeople(ask, step)
	if isPeopleError(err) {
		j.peopleBroken = true
		return
	}
	if err != nil {
		j.fail(queue.NotStarted, textOf(err))
		return
	}
	dropped := without(before.unanswered(), ask.People)
	if len(dropped) > 0 {
		j.note(catalog.NoLongerAsked.With(catalog.List(addresses(dropped))))
		j.withdraw(addresses(dropped), notice.Reassigned, "")
	}
	if ask.isApproved() {
		j.finishApproval("")
		return
	}
	added := without(ask.People, before.People)
	if len(added) == 0 {
		return
	}
	if !slices.ContainsFunc(ask.Listed, func(address string) bool { return people.Among(before.Listed, address) }) {
		ask.Token = j.newToken() // those who are listed now get the whole time
		ask.Mailed = time.Time{}
		j.setClock(step, j.now)
		added = ask.People
	}
	j.noteAsked(added)
	j.sendRequests(added, "")
}

// checkAsk reminds or escalates a request whose time for that has come, and reports whether it has expired.
// It expires only once every answer that arrived in time has been read.
func (j *Job) checkAsk(step *settings.Step, due Due) (expired bool) {
	j.refreshAsk()
	ask := j.Progress.Ask
	if ask == nil || ask.Mailed.IsZero() || j.peopleBroken {
		return false
	}
	if !j.now.Before(ask.Expires) {
		return !due.ReadUpTo.Before(ask.Expires)
	}
	if j.hasCome(ask.Remind) {
		waitedFor := ask.pending()
		j.setReminder(step, j.now)
		j.note(catalog.Reminded.With(catalog.List(addresses(waitedFor))))
		j.sendRequests(waitedFor, notice.Reminder)
	}
	if j.hasCome(ask.Escalate) {
		j.escalate(step)
	}
	return false
}

func (j *Job) hasCome(at time.Time) bool { return !at.IsZero() && !j.now.Before(at) }

func (j *Job) escalate(step *settings.Step) {
	ask := j.Progress.Ask
	escalatedTo, err := j.resolve("escalate_to", step.EscalateTo, false)
	if err != nil {
		j.fail(queue.NotStarted, textOf(err))
		return
	}
	ask.EscalatedTo = escalatedTo
	ask.Escalate = time.Time{}
	j.note(catalog.Escalated.With(j.Step))
	if !slices.ContainsFunc(escalatedTo, func(address string) bool { return !j.isBarred(address, step) }) {
		j.alert(j.notEscalatedAlarm(escalatedTo))
	}
	j.refreshPeople(step)
}

func (j *Job) setAskAlarm() {
	ask := j.Progress.Ask
	switch {
	case ask.Mailed.IsZero():
		j.change.AwaitMailed = []string{ask.Token}
	case !j.now.Before(ask.Expires):
		j.change.AwaitRead = ask.Expires
	default:
		times := slices.DeleteFunc([]time.Time{ask.Expires, ask.Remind, ask.Escalate}, time.Time.IsZero)
		j.ringAt(slices.MinFunc(times, time.Time.Compare))
	}
}

// closeAsk ends the request because by has decided it. It returns the others who had not answered.
func (j *Job) closeAsk(by string) []string {
	others := addresses(j.Progress.Ask.unanswered())
	j.Progress.Ask = nil
	return exclude(others, by)
}

// outdateAsk ends the request, if one is out. Its people are told once it is clear that they are not asked again.
func (j *Job) outdateAsk() {
	if j.Progress.Ask != nil {
		j.Progress.Outdated = include(j.Progress.Outdated, j.closeAsk("")...)
	}
}

func (j *Job) withdrawOutdated() {
	kind := notice.Superseded
	if j.State.Ended() || j.State == queue.Failed {
		kind = ""
	}
	j.withdraw(j.Progress.Outdated, kind, "")
	j.Progress.Outdated = nil
}

// withdraw tells people that their answer is no longer needed. by is who decided without them, if anyone did.
func (j *Job) withdraw(addresses []string, kind, by string) {
	for _, address := range addresses {
		j.post(j.write(notice.Withdrawn, reader{address: address}, func(language string) notice.Content {
			c := j.content(language)
			c.Kind = kind
			c.By = by
			c.Step = ""
			c.StepTitle = ""
			return c
		}))
	}
}
