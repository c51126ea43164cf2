package queue

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// String is the route's name, as [Queue.Beat] takes it.
func (r Route) String() string { return r.name() }

// Routes lists every queue with a tag or a licence that has ever held a job, in the order of their names.
func (q *Queue) Routes(ctx context.Context) ([]Route, error) {
	names, err := q.client.SMembers(ctx, q.key("queues")).Result()
	return parseRoutes(names), q.explain(err)
}

// parseRoutes returns the routes of these names in order, each once.
func parseRoutes(names []string) []Route {
	slices.Sort(names)
	var routes []Route
	for _, name := range slices.Compact(names) {
		process, rest, _ := strings.Cut(name, ":")
		tag, licence, _ := strings.Cut(rest, ":")
		routes = append(routes, Route{Process: process, Tag: tag, Licence: licence})
	}
	return routes
}

// RouteStatus is one of a process's queues. An empty Tag is the default one, and an empty Licence is none.
type RouteStatus struct {
	Route
	// Jobs counts those in the queue. A batch's queued rows count as one.
	Jobs int
	// Queued is when the next job or row joined it, and Served when a worker with its tag last served the process.
	Queued, Served time.Time
}

// addRoutes gives each process its queues, and sums them up.
func (q *Queue) addRoutes(ctx context.Context, processes []ProcessStatus) error {
	pipe := q.client.Pipeline()
	used := pipe.SMembers(ctx, q.key("queues"))
	served := pipe.HGetAll(ctx, q.key("served"))
	if err := q.exec(ctx, pipe); err != nil {
		return err
	}
	names := slices.AppendSeq(used.Val(), maps.Keys(served.Val()))
	for _, process := range processes {
		names = append(names, process.Name)
	}
	queues, err := q.readRoutes(ctx, parseRoutes(names), served.Val())
	for i := range processes {
		for _, route := range queues {
			if route.Process == processes[i].Name {
				processes[i].add(route)
			}
		}
	}
	return err
}

func (p *ProcessStatus) add(route RouteStatus) {
	p.Routes = append(p.Routes, route)
	if route.Served.After(p.Served) {
		p.Served = route.Served
	}
	if !route.Queued.IsZero() && (p.Queued.IsZero() || route.Queued.Before(p.Queued)) {
		p.Queued = route.Queued
	}
}

func (q *Queue) readRoutes(ctx context.Context, routes []Route, served map[string]string) ([]RouteStatus, error) {
	pipe := q.client.Pipeline()
	sizes := make([]*redis.IntCmd, len(routes))
	heads := make([]*redis.StringSliceCmd, len(routes))
	for i, route := range routes {
		sizes[i] = pipe.ZCard(ctx, q.key("queue", route.name()))
		heads[i] = pipe.ZRange(ctx, q.key("queue", route.name()), 0, 0)
	}
	if err := q.exec(ctx, pipe); err != nil {
		return nil, err
	}
	queues := make([]RouteStatus, len(routes))
	joined := map[int]*redis.StringCmd{}
	for i, route := range routes {
		ofTag := Route{Process: route.Process, Tag: route.Tag}
		queues[i] = RouteStatus{Route: route, Jobs: int(sizes[i].Val()), Served: moment(served[ofTag.name()])}
		for _, id := range heads[i].Val() {
			joined[i] = pipe.HGet(ctx, q.key("job", id), "updated_at")
		}
	}
	err := q.exec(ctx, pipe)
	for i, at := range joined {
		queues[i].Queued = moment(at.Val())
	}
	return queues, err
}

// seatsTaken counts the seats in use by licence. A session and the job that it works on share one.
func (q *Queue) seatsTaken(ctx context.Context, now time.Time) (map[string]int, error) {
	pipe := q.client.Pipeline()
	holders := pipe.HGetAll(ctx, q.key("seats"))
	sessions := pipe.ZRangeWithScores(ctx, q.key("sessions"), 0, -1)
	if err := q.exec(ctx, pipe); err != nil {
		return nil, err
	}
	seatOf := holders.Val()
	for _, session := range sessions.Val() {
		if name, _ := session.Member.(string); int64(session.Score) <= now.UnixMilli() { // its worker has died
			delete(seatOf, name)
		}
	}
	taken := map[string]int{}
	counted := map[string]bool{}
	for _, seat := range seatOf {
		if !counted[seat] {
			counted[seat] = true
			licence, _, _ := strings.Cut(seat, " ")
			taken[licence]++
		}
	}
	return taken, nil
}

// TagStatus is the queues of one tag, over all processes.
type TagStatus struct {
	// Jobs counts those that are queued for it. A batch's queued rows count as one.
	Jobs int
	// Served is when a worker with the tag last ran.
	Served time.Time
}

// Tag sums up the queues of a tag. The default tag is "" or "default".
func (s *Status) Tag(name string) TagStatus {
	if name == "default" {
		name = ""
	}
	var tag TagStatus
	for _, process := range s.Processes {
		for _, route := range process.Routes {
			if route.Tag != name {
				continue
			}
			tag.Jobs += route.Jobs
			if route.Served.After(tag.Served) {
				tag.Served = route.Served
			}
		}
	}
	return tag
}

// QueuedFor counts the jobs that are queued for a seat of a licence. A batch's queued rows count as one.
func (s *Status) QueuedFor(licence string) int {
	jobs := 0
	for _, process := range s.Processes {
		for _, route := range process.Routes {
			if route.Licence == licence {
				jobs += route.Jobs
			}
		}
	}
	return jobs
}
