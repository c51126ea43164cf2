package office

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Robots are the machines and licences that run the steps.
type Robots struct {
	// Workers is empty for a caller who is limited to some processes, since a worker may serve others.
	Workers []Worker
	// Tags is empty unless a step asks for one.
	Tags     []Tag
	Licences []Licence
}

// Worker is a machine's workers with the same tags.
type Worker struct {
	queue.WorkerStatus
	IsSilent bool
}

// Tag is the queues of the steps that have one tag.
type Tag struct {
	Name string
	queue.TagStatus
	IsSilent bool
}

// Licence is a licence that steps use. Its seats are shared, so Used and Seats are 0 for a limited caller.
type Licence struct {
	Name                string
	Used, Seats, Queued int
}

// Robots lists what the steps of the caller's processes run on.
func (o *Office) Robots(ctx context.Context, status Status) (robots Robots, err error) {
	tags, licences := o.needsOfSteps()
	for _, name := range tags {
		tag := status.Tag(name)
		robots.Tags = append(robots.Tags, Tag{name, tag, o.isSilent(status.Status, tag.Served)})
	}
	for _, name := range licences {
		licence := Licence{Name: name, Queued: status.QueuedFor(name)}
		if status.IsWhole {
			licence.Used = status.Seats[name]
			licence.Seats = o.engine.Settings.Licences[name]
		}
		robots.Licences = append(robots.Licences, licence)
	}
	if !status.IsWhole {
		return robots, nil
	}
	workers, err := o.engine.Queue.Workers(ctx)
	for _, worker := range workers {
		robots.Workers = append(robots.Workers, Worker{worker, o.isSilent(status.Status, worker.Seen)})
	}
	return robots, err
}

func (o *Office) needsOfSteps() (tags, licences []string) {
	for _, p := range o.engine.Settings.Processes {
		if !o.Reads(p.Name) {
			continue
		}
		for _, step := range p.Steps {
			if step.On != "" && step.On != settings.DefaultTag {
				tags = append(tags, step.On)
			}
			if step.Uses != "" {
				licences = append(licences, step.Uses)
			}
		}
	}
	slices.Sort(tags)
	slices.Sort(licences)
	return slices.Compact(tags), slices.Compact(licences)
}

// isSilent reports whether a worker that last ran then has been away for longer than the alerts allow.
func (o *Office) isSilent(status *queue.Status, seen time.Time) bool {
	s := o.engine.Settings
	return seen.IsZero() || s.Calendar.Between(seen, status.Now) > s.Alerts.StageAfter.Duration
}

// Holdup is what may keep a queued job from running.
type Holdup struct {
	// Paused says by whom or why its queue is held, if it is.
	Paused string
	// Unserved is set if no worker with the tag that it needs has looked at its queue lately.
	Unserved bool
}

// HoldupOf says what keeps a queued job from running.
func (o *Office) HoldupOf(ctx context.Context, j Job) (Holdup, error) {
	status, err := o.engine.Queue.Status(ctx, j.Process)
	if err != nil {
		return Holdup{}, err
	}
	status.Processes = slices.DeleteFunc(status.Processes, func(p queue.ProcessStatus) bool { return p.Name != j.Process })
	served := status.Tag(cmp.Or(j.Tag, settings.DefaultTag)).Served
	return Holdup{Paused: status.Processes[0].Paused, Unserved: o.isSilent(status, served)}, nil
}
