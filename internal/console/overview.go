package console

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	// waitingRead is how many waiting jobs the overview reads to see who is holding them.
	waitingRead = 1000
	// linesShown is the length of its lists of people and of jobs.
	linesShown = 10
)

type overview struct {
	Status           office.Status
	Problems         []problem
	Queues           []queueLine
	Stages           []stageLine
	Mailboxes        []office.Mailbox
	Robots           office.Robots
	Schedules        []nextRun
	Chart            *chart
	SlotsUsed, Slots int
	// Totals counts the requests of all processes, by state.
	Totals map[string]int

	// Holders are those whom jobs wait for, the longest wait first. HoldersPartial is set if not every job was read.
	Holders        []holder
	HoldersPartial bool
	// Running has the jobs that run, and the batches whose rows do.
	Running jobTable
}

type problem struct {
	Text      catalog.Text
	Fix, Link string
}

type queueLine struct {
	queue.ProcessStatus
	// Spec is nil if these settings lack the process.
	Spec      *settings.Process
	Opens     time.Time
	CanChange bool
}

type stageLine struct {
	queue.Stage
	Name    string
	Stopped bool
}

type nextRun struct {
	Process string
	At      time.Time
}

type holder struct {
	Address, Name string
	Jobs          int
	Since         time.Time
}

func showOverview(v *visit) error {
	if v.caller.Reads().IsEmpty() {
		return v.redirect("/jobs")
	}
	status, err := v.office.Status(v.ctx)
	if err != nil {
		return err
	}
	o := &overview{Status: status, Totals: map[string]int{}, Problems: needs(v.Settings, status)}
	o.addQueues(v)
	if o.Mailboxes, err = v.office.Mailboxes(v.ctx); err != nil {
		return err
	}
	o.addFailingMailboxes()
	if o.Robots, err = v.office.Robots(v.ctx, status); err != nil {
		return err
	}
	if err := o.addJobs(v); err != nil {
		return err
	}
	day, err := v.office.Day(v.ctx)
	if err != nil {
		return err
	}
	if day != nil {
		o.Chart = new(draw(day, v.Settings.Zone))
	}
	v.render(view{Page: "overview", Title: say("Overview"), Data: o, Refresh: 15})
	return nil
}

// needs adds to the alerts' problems what is no fault, and yet will not pass without a person.
func needs(s *settings.Settings, status office.Status) (problems []problem) {
	for _, p := range status.Problems {
		problems = append(problems, problem{p.Text, p.Fix, linkTo(p)})
	}
	for _, p := range status.Processes {
		isHeld := p.Paused != "" && (p.Jobs[queue.Queued] > 0 || !p.Queued.IsZero())
		if isHeld && !has(status.Problems, alert.Paused, p.Name) {
			text := say("The queue of %s is paused, and work is held in it.", s.TitleOf(p.Name))
			problems = append(problems, problem{text, "mailrun resume " + p.Name, jobsOf(p.Name, queue.Queued)})
		}
	}
	for _, name := range queue.Stages() {
		switch stage, hasRun := status.Stages[name]; {
		case !hasRun:
			problems = append(problems, problem{Text: say("The %s stage has never run.", name), Fix: "mailrun run"})
		case stage.Error != "" && !has(status.Problems, alert.Stopped, name):
			problems = append(problems, problem{Text: say("The %s stage failed on its last run.", name), Fix: "mailrun check"})
		}
	}
	return problems
}

// addFailingMailboxes adds those that have not been failing for long enough to be alerted.
func (o *overview) addFailingMailboxes() {
	for _, box := range o.Mailboxes {
		if !box.FailingSince.IsZero() && !has(o.Status.Problems, alert.Mailbox, box.Name) {
			o.Problems = append(o.Problems, problem{Text: catalog.MailboxTrouble.With(box.Name), Fix: "mailrun check"})
		}
	}
}

func jobsOf(process string, state queue.State) string {
	return address("/jobs", url.Values{"state": {string(state)}, "process": {process}})
}

// subjectOf returns the stage, mailbox or process that a problem is about, without the tag that may follow a process.
func subjectOf(p alert.Problem) string {
	name, _, _ := strings.Cut(p.Of, ":")
	return name
}

func has(problems []alert.Problem, kind, of string) bool {
	return slices.ContainsFunc(problems, func(p alert.Problem) bool { return p.Kind == kind && subjectOf(p) == of })
}

// linkTo returns the page that shows more about a problem, if there is one.
func linkTo(p alert.Problem) string {
	switch p.Kind {
	case alert.Failed, alert.Paused:
		return jobsOf(p.Of, queue.Failed)
	case alert.Unserved, alert.Backlog:
		return jobsOf(subjectOf(p), queue.Queued)
	case alert.Gone:
		return jobsOf(p.Of, "")
	case alert.Dead:
		return "/outbox?state=dead"
	case alert.Outbox:
		return "/outbox?state=unsent"
	}
	return ""
}

func (o *overview) addQueues(v *visit) {
	status := o.Status
	if status.IsWhole {
		o.Slots = int(v.Settings.Slots)
	}
	for _, name := range queue.Stages() {
		o.Stages = append(o.Stages, stageLine{status.Stages[name], name, has(status.Problems, alert.Stopped, name)})
	}
	for _, p := range status.Processes {
		line := queueLine{ProcessStatus: p, Spec: v.Settings.Process(p.Name), CanChange: v.office.Changes(p.Name)}
		if line.Spec != nil && !line.Spec.Calendar.Open(status.Now) {
			line.Opens = line.Spec.Calendar.Next(status.Now)
		}
		if line.Spec != nil && line.Spec.Timetable != nil {
			o.Schedules = append(o.Schedules, nextRun{p.Name, line.Spec.Timetable.After(v.Settings.Now())})
		}
		for state, n := range p.Jobs {
			o.Totals[string(state)] += n
		}
		o.Queues = append(o.Queues, line)
		o.SlotsUsed += p.Slots
	}
	o.Schedules = slices.DeleteFunc(o.Schedules, func(run nextRun) bool { return run.At.IsZero() })
	slices.SortFunc(o.Schedules, func(a, b nextRun) int { return a.At.Compare(b.At) })
}

func (o *overview) addJobs(v *visit) error {
	running, _, err := v.office.UnderWay(v.ctx, queue.Running, linesShown)
	if err != nil {
		return err
	}
	waiting, more, err := v.office.UnderWay(v.ctx, queue.Waiting, waitingRead)
	if err != nil {
		return err
	}
	for _, j := range waiting {
		if j.WaitsFor == queue.ForRows {
			running = append(running, j)
		}
	}
	o.Running = v.tableOf(running[:min(len(running), linesShown)], nil)
	all := holders(v.Settings, waiting)
	o.Holders = all[:min(len(all), linesShown)]
	o.HoldersPartial = more || len(all) > linesShown
	return nil
}

func holders(s *settings.Settings, waiting []office.Job) []holder {
	byAddress := map[string]holder{}
	for _, j := range waiting {
		if j.Progress.Ask == nil {
			continue
		}
		for _, asked := range j.Progress.Ask.Pending() {
			h, counted := byAddress[asked]
			if !counted {
				h = holder{Address: asked, Name: nameOf(s, asked), Since: j.WaitingSince()}
			}
			if j.WaitingSince().Before(h.Since) {
				h.Since = j.WaitingSince()
			}
			h.Jobs++
			byAddress[asked] = h
		}
	}
	return slices.SortedFunc(maps.Values(byAddress), func(a, b holder) int {
		if a.Since.Equal(b.Since) {
			return strings.Compare(a.Address, b.Address)
		}
		return a.Since.Compare(b.Since)
	})
}

func steerQueue(v *visit) (outcome, error) {
	name := v.r.PathValue("name")
	action := v.r.PathValue("action")
	if action != "pause" && action != "resume" {
		return outcome{}, noSuchPage(v)
	}
	news := say("The queue of %s runs again.", v.Settings.TitleOf(name))
	if action == "pause" {
		news = say("The queue of %s is paused. Requests are still taken, and wait.", v.Settings.TitleOf(name))
	}
	return outcome{next: "/", news: news}, v.office.Pause(v.ctx, name, action == "pause")
}
