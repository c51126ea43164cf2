package console

import (
	"net/http"
	"net/url"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

type overview struct {
	*queue.Status
	Problems         []problem
	Queues           []queueLine
	StageLines       []stageLine
	Chart            chart
	SlotsUsed, Slots int
	// Totals counts the requests of all processes, by state.
	Totals map[string]int
}

type problem struct{ Text, Fix, Link string }

type queueLine struct {
	queue.ProcessStatus
	// Spec is nil if these settings lack the process.
	Spec  *settings.Process
	Opens time.Time
}

type stageLine struct {
	queue.Stage
	Name    string
	Stopped bool
}

func (c *console) overview(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	status, err := e.Queue.Status(r.Context(), e.Settings.Names()...)
	if err != nil {
		return err
	}
	day, err := e.Queue.Day(r.Context())
	if err != nil {
		return err
	}
	o := summarise(e.Settings, status)
	o.Chart = draw(day, e.Settings.Zone)
	c.render(w, r, view{Page: "overview", Title: "Overview", Data: o, Refresh: 30})
	return nil
}

func summarise(s *settings.Settings, status *queue.Status) *overview {
	o := &overview{Status: status, Slots: int(s.Slots), Totals: map[string]int{}}
	problems := alert.Problems(s, status)
	for _, p := range problems {
		o.Problems = append(o.Problems, problem{p.Text.EN, p.Fix, linkTo(p)})
	}
	for _, name := range alert.Stages() {
		o.StageLines = append(o.StageLines, stageLine{status.Stages[name], name, has(problems, alert.Stopped, name)})
	}
	for _, p := range status.Processes {
		line := queueLine{ProcessStatus: p, Spec: s.Process(p.Name)}
		if line.Spec != nil && !line.Spec.Calendar.Open(status.Now) {
			line.Opens = line.Spec.Calendar.Next(status.Now)
		}
		for state, n := range p.Jobs {
			o.Totals[string(state)] += n
		}
		o.Queues, o.SlotsUsed = append(o.Queues, line), o.SlotsUsed+p.Slots
	}
	return o
}

// linkTo returns the page that shows more about a problem, if there is one.
func linkTo(p alert.Problem) string {
	switch p.Kind {
	case alert.Failed, alert.Paused:
		return "/jobs?state=failed&process=" + url.QueryEscape(p.Of)
	case alert.Unserved, alert.Backlog:
		return "/jobs?state=queued&process=" + url.QueryEscape(p.Of)
	case alert.Dead:
		return "/outbox?state=dead"
	case alert.Outbox:
		return "/outbox?state=unsent"
	}
	return ""
}

func (c *console) steerQueue(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	name, action := r.PathValue("name"), r.PathValue("action")
	if e.Settings.Process(name) == nil || action != "pause" && action != "resume" {
		return refuse(http.StatusNotFound, "A process in these settings can be paused or resumed, and nothing else.")
	}
	if err := e.Queue.Pause(r.Context(), name, operator(r), action == "pause"); err != nil {
		return err
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
	return nil
}
