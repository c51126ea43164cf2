package alert

import (
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

func TestQueuedJobsAreAlertedByTheirTag(t *testing.T) {
	now := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	s := &settings.Settings{Zone: time.UTC, Licences: map[string]int{"robot": 1}}
	s.Alerts.StageAfter.Duration = 10 * time.Minute
	s.Alerts.BacklogAfter.Duration = time.Hour
	route := func(tag, licence string, waited time.Duration, served time.Time) queue.RouteStatus {
		return queue.RouteStatus{Route: queue.Route{Process: "pay", Tag: tag, Licence: licence}, Queued: now.Add(-waited), Served: served}
	}
	var never time.Time
	for name, c := range map[string]struct {
		routes     []queue.RouteStatus
		want, says string
	}{
		"only waiting jobs": {nil, "", ""},
		"not for long":      {[]queue.RouteStatus{route("windows", "", time.Minute, never)}, "", ""},
		"one tag unserved": {
			[]queue.RouteStatus{route("", "", 20*time.Minute, now), route("windows", "", time.Hour, never), route("windows", "robot", time.Hour, never)},
			"unserved:pay:windows", "No worker with the tag windows serves pay",
		},
		"the default tag unserved": {[]queue.RouteStatus{route("", "", time.Hour, now.Add(-time.Hour))}, "unserved:pay", "No worker serves pay"},
		"no seat":                  {[]queue.RouteStatus{route("", "robot", 2*time.Hour, now)}, "backlog:pay", "licence robot"},
	} {
		process := queue.ProcessStatus{Name: "pay", Jobs: map[queue.State]int{queue.Waiting: 3}, Routes: c.routes}
		var names, texts []string
		for _, problem := range queued(s, &queue.Status{Now: now, Seats: map[string]int{"robot": 1}}, process) {
			names = append(names, problem.Name())
			texts = append(texts, problem.Text.EN)
		}
		if strings.Join(names, " ") != c.want || !strings.Contains(strings.Join(texts, " "), c.says) {
			t.Errorf("%s: the problems are %q: %q", name, names, texts)
		}
	}
}
