package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// tagJSON is the machines of one tag. Queued counts the jobs that wait for them, a batch's rows as one.
type tagJSON struct {
	Name     string     `json:"name"`
	Queued   int        `json:"queued"`
	ServedAt *time.Time `json:"served_at"`
}

type licenceJSON struct {
	Name      string `json:"name"`
	SeatsUsed int    `json:"seats_used"`
	Seats     int    `json:"seats"`
	Queued    int    `json:"queued"`
}

// waitJSON is the jobs that wait at one step. Since is when the first of them began to.
type waitJSON struct {
	Process    string     `json:"process"`
	Step       string     `json:"step"`
	WaitingFor queue.Wait `json:"waiting_for"`
	Jobs       int        `json:"jobs"`
	Since      time.Time  `json:"since"`
}

func tagsOf(s *settings.Settings, status *queue.Status) []tagJSON {
	tags := []tagJSON{}
	for _, name := range s.Tags() {
		tag := status.Tag(name)
		tags = append(tags, tagJSON{Name: name, Queued: tag.Jobs, ServedAt: orNull(tag.Served)})
	}
	return tags
}

func licencesOf(s *settings.Settings, status *queue.Status) []licenceJSON {
	licences := []licenceJSON{}
	for _, name := range slices.Sorted(maps.Keys(s.Licences)) {
		licences = append(licences, licenceJSON{Name: name, SeatsUsed: status.Seats[name], Seats: s.Licences[name], Queued: status.QueuedFor(name)})
	}
	return licences
}

// countWaiting adds a waiting job to the line of its step.
func (v *statusJSON) countWaiting(j *job.Job) {
	since := j.WaitingSince()
	i := slices.IndexFunc(v.Waiting, func(w waitJSON) bool {
		return w.Process == j.Process && w.Step == j.Step && w.WaitingFor == j.WaitsFor
	})
	if i < 0 {
		v.Waiting = append(v.Waiting, waitJSON{Process: j.Process, Step: j.Step, WaitingFor: j.WaitsFor, Jobs: 1, Since: since})
		return
	}
	v.Waiting[i].Jobs++
	if since.Before(v.Waiting[i].Since) {
		v.Waiting[i].Since = since
	}
}

// waitWords has nothing for rows, since each batch has a line of its own.
var waitWords = map[queue.Wait]string{
	queue.ForApproval: "approval",
	queue.ForTask:     "a person's task",
	queue.ForTime:     "a time",
	queue.ForChild:    "a child job",
	queue.ForPeople:   "the people file",
}

// addRobots adds the lines that say what jobs are waiting and queued for.
func (v *statusJSON) addRobots(lines *table, zone *time.Location) {
	for _, w := range v.Waiting {
		if w.WaitingFor != queue.ForRows {
			what := cmp.Or(waitWords[w.WaitingFor], string(w.WaitingFor))
			lines.add("waiting", fmt.Sprintf("%s / %s: %d for %s, since %s", w.Process, w.Step, w.Jobs, what, clock(w.Since, zone)))
		}
	}
	for _, tag := range v.Tags {
		served := "no worker has served it yet"
		if tag.ServedAt != nil {
			served = "last served at " + clock(*tag.ServedAt, zone)
		}
		if len(v.Tags) > 1 { // The default tag alone is as well as the work stage is.
			lines.add("tag", fmt.Sprintf("%s: %d queued, %s", tag.Name, tag.Queued, served))
		}
	}
	for _, licence := range v.Licences {
		lines.add("licence", fmt.Sprintf("%s: %d of %d in use, %d queued", licence.Name, licence.SeatsUsed, licence.Seats, licence.Queued))
	}
}
