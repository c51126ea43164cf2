package alert

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// queued finds the tags of a process that no worker serves, and whether its other queues are falling behind.
// A job that waits for a person, a time or a child is in no queue, so it is no problem however long it waits.
func queued(s *settings.Settings, status *queue.Status, process queue.ProcessStatus) (problems []Problem) {
	calendar := calendarOf(s, process.Name)
	routes := slices.DeleteFunc(slices.Clone(process.Routes), func(route queue.RouteStatus) bool { return route.Queued.IsZero() })
	slices.SortFunc(routes, func(a, b queue.RouteStatus) int { return a.Queued.Compare(b.Queued) })
	for _, route := range routes {
		waited := calendar.Between(route.Queued, status.Now)
		limit := s.Alerts.StageAfter.Duration
		var problem Problem
		switch {
		case waited > limit && (route.Served.IsZero() || calendar.Between(route.Served, status.Now) > limit):
			problem = unserved(s, route)
		case waited > s.Alerts.BacklogAfter.Duration:
			problem = backlog(s, status, route)
		default:
			continue
		}
		if !slices.ContainsFunc(problems, func(known Problem) bool { return known.Name() == problem.Name() }) {
			problems = append(problems, problem)
		}
	}
	return problems
}

func unserved(s *settings.Settings, route queue.RouteStatus) Problem {
	since := clock(s, route.Queued)
	if route.Tag != "" {
		return Problem{Unserved, route.Process + ":" + route.Tag, catalog.TagUnserved.With(s.TitleOf(route.Process), route.Tag, since), "mailrun work --tags " + route.Tag}
	}
	return Problem{Unserved, route.Process, catalog.ProcessUnserved.With(s.TitleOf(route.Process), since), "mailrun work " + route.Process}
}

func backlog(s *settings.Settings, status *queue.Status, route queue.RouteStatus) Problem {
	since := clock(s, route.Queued)
	text := catalog.Backlog.With(s.TitleOf(route.Process), since)
	if seats := s.Licences[route.Licence]; seats > 0 && status.Seats[route.Licence] >= seats {
		text = catalog.LicenceBacklog.With(s.TitleOf(route.Process), since, route.Licence)
	}
	return Problem{Backlog, route.Process, text, "mailrun status"}
}
