package queue

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Status is the state of the whole namespace. Reading it costs the same however many jobs are kept.
type Status struct {
	// Now is Redis's clock, against which the other times are to be read.
	Now       time.Time
	Memory    Memory
	Processes []ProcessStatus
	// Seats counts the seats in use, by licence.
	Seats map[string]int
	// Stages has "dispatch", "work" and "send", once each has run.
	Stages map[string]Stage
	// Faults are the lasting faults that have been alerted, by name.
	Faults                     map[string]string
	Outbox, Dead               int
	Ignored                    int
	OldestNotice, OldestFailed time.Time // when the oldest unsent notice was posted, and the oldest failed job failed
}

// ProcessStatus is one process's queue.
type ProcessStatus struct {
	Name string
	// Jobs counts requests by state; rows are not among them.
	Jobs map[State]int
	// Slots counts the slots in use, by requests and rows.
	Slots int
	// Paused says by whom or why, if the queue is held.
	Paused string
	// Queued is when the next job or row joined the queue, and Served when a worker last looked at it.
	Queued, Served time.Time
	// Routes are its queues by tag and licence, the default one first.
	Routes []RouteStatus
}

// Stage is a stage's last run.
type Stage struct {
	Ran time.Time
	// Worked is the last run without Error or, if there was none, the first run.
	Worked time.Time
	Host   string
	Error  string
}

// Stages lists the stages in the order that a mail passes them.
func Stages() []string { return []string{"dispatch", "work", "send"} }

// Beat records that a stage ran on host: with problem nil, that it could do its work. A `send` that does not expect
// records turns them off.
func (q *Queue) Beat(ctx context.Context, stage, host string, serves []string, problem error) error {
	arguments := args{}.with("without_records", true, stage == "send" && !q.expectsRecords.Load())
	return q.beat(ctx, arguments, stage, host, serves, problem)
}

// GuestBeat is Beat for a user's own program, which cannot know whether there are records.
func (q *Queue) GuestBeat(ctx context.Context, stage, host string, serves []string, problem error) error {
	return q.beat(ctx, args{}, stage, host, serves, problem)
}

func (q *Queue) beat(ctx context.Context, arguments args, stage, host string, serves []string, problem error) error {
	arguments["stage"] = stage
	arguments["host"] = host
	arguments.with("serves", serves, len(serves) > 0)
	if problem != nil {
		arguments["error"] = problem.Error()
	}
	_, err := q.run(ctx, beatScript, arguments)
	return err
}

// Fault raises a lasting fault or, with an empty text, clears it. Only if that is news does it post the notices.
func (q *Queue) Fault(ctx context.Context, name, text string, notices []Notice) (news bool, err error) {
	changed, err := q.runNumber(ctx, faultScript, args{"name": name, "notices": wireNotices(notices)}.with("text", text, text != ""))
	return changed == 1, err
}

// FaultUnlessNews is Fault for a caller that has not worded its notices yet. If it reports news, it has done nothing.
func (q *Queue) FaultUnlessNews(ctx context.Context, name, text string) (news bool, err error) {
	changes, err := q.runNumber(ctx, faultScript, args{"name": name, "unless_news": true}.with("text", text, text != ""))
	return changes == 1, err
}

// Status reads the status. It covers the processes named and any other that has had a job.
func (q *Queue) Status(ctx context.Context, processes ...string) (*Status, error) {
	pipe := q.client.Pipeline()
	now := pipe.Time(ctx)
	known := pipe.SMembers(ctx, q.key("processes"))
	faults := pipe.HGetAll(ctx, q.key("faults"))
	ignored := pipe.Get(ctx, q.key("ignored", "count"))
	outbox := pipe.ZCard(ctx, q.key("outbox"))
	dead := pipe.ZCard(ctx, q.key("outbox", "dead"))
	notice := pipe.ZRangeWithScores(ctx, q.key("outbox"), 0, 0)
	failed := pipe.ZRangeWithScores(ctx, q.key("failed"), 0, 0)
	stages := map[string]*redis.MapStringStringCmd{}
	for _, name := range Stages() {
		stages[name] = pipe.HGetAll(ctx, q.key("stage", name))
	}
	if err := q.exec(ctx, pipe); err != nil {
		return nil, err
	}
	status := &Status{
		Now: now.Val(), Stages: map[string]Stage{}, Faults: faults.Val(), Outbox: int(outbox.Val()), Dead: int(dead.Val()),
		Ignored: number(ignored.Val()), OldestNotice: firstTime(notice), OldestFailed: firstTime(failed),
	}
	for name, stage := range stages {
		if h := stage.Val(); len(h) > 0 {
			status.Stages[name] = Stage{moment(h["ran_at"]), moment(h["worked_at"]), h["host"], h["error"]}
		}
	}
	status.Memory = q.Memory(ctx)
	var err error
	if status.Seats, err = q.seatsTaken(ctx, status.Now); err != nil {
		return nil, err
	}
	status.Processes, err = q.processes(ctx, slices.Compact(slices.Sorted(slices.Values(append(known.Val(), processes...)))))
	return status, err
}

func (q *Queue) processes(ctx context.Context, names []string) ([]ProcessStatus, error) {
	pipe := q.client.Pipeline()
	paused := pipe.HGetAll(ctx, q.key("paused"))
	slots := pipe.HVals(ctx, q.key("slots"))
	counts := make([]map[State]*redis.IntCmd, len(names))
	for i, name := range names {
		counts[i] = map[State]*redis.IntCmd{}
		for _, state := range States() {
			counts[i][state] = pipe.ZCard(ctx, q.key("index", string(state), name))
		}
	}
	if err := q.exec(ctx, pipe); err != nil {
		return nil, err
	}
	used := map[string]int{}
	for _, slot := range slots.Val() {
		process, _, _ := strings.Cut(slot, " ")
		used[process]++
	}
	processes := make([]ProcessStatus, len(names))
	for i, name := range names {
		processes[i] = ProcessStatus{Name: name, Jobs: map[State]int{}, Slots: used[name], Paused: paused.Val()[name]}
		for state, n := range counts[i] {
			processes[i].Jobs[state] = int(n.Val())
		}
	}
	return processes, q.addRoutes(ctx, processes)
}

// exec runs a pipeline in which keys may be absent.
func (q *Queue) exec(ctx context.Context, pipe redis.Pipeliner) error {
	commands, _ := pipe.Exec(ctx)
	for _, command := range commands {
		if err := command.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return q.explain(err)
		}
	}
	return nil
}

func firstTime(reply *redis.ZSliceCmd) time.Time {
	for _, first := range reply.Val() {
		return time.UnixMilli(int64(first.Score))
	}
	return time.Time{}
}

// Hour counts the requests that were completed, rejected, failed or cancelled in one hour.
type Hour struct {
	Start time.Time
	Jobs  map[State]int
}

// Day returns the last 24 hours, oldest first.
func (q *Queue) Day(ctx context.Context) ([]Hour, error) {
	now, err := q.client.Time(ctx).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	hours := make([]Hour, 24)
	names := make([]string, 24)
	for i := range hours {
		start := now.Truncate(time.Hour).Add(time.Duration(i-23) * time.Hour)
		hours[i] = Hour{start, map[State]int{}}
		names[i] = strconv.FormatInt(start.Unix()/3600, 10)
	}
	hashes, err := q.hashes(ctx, "outcomes", names)
	for i, hash := range hashes {
		for state, n := range hash {
			hours[i].Jobs[State(state)] = number(n)
		}
	}
	return hours, err
}

// ServerSettings returns those of Redis's own settings that decide what it keeps: appendonly, appendfsync and
// maxmemory-policy. A hosted server may forbid CONFIG; then it returns those that INFO shows.
func (q *Queue) ServerSettings(ctx context.Context) (map[string]string, error) {
	master, err := q.master(ctx)
	if err != nil {
		return nil, q.explain(err)
	}
	settings := map[string]string{}
	for _, pattern := range []string{"append*", "maxmemory*"} {
		found, err := master.ConfigGet(ctx, pattern).Result()
		if err != nil {
			return q.settingsInInfo(ctx, master)
		}
		maps.Copy(settings, found)
	}
	return settings, nil
}

func (q *Queue) settingsInInfo(ctx context.Context, master redis.UniversalClient) (map[string]string, error) {
	info, err := master.Info(ctx).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	fields := map[string]string{}
	for line := range strings.Lines(info) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	return map[string]string{
		"appendonly": map[string]string{"0": "no", "1": "yes"}[fields["aof_enabled"]],
		"maxmemory":  fields["maxmemory"], "maxmemory-policy": fields["maxmemory_policy"],
	}, nil
}
