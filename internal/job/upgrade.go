package job

import (
	"cmp"
	"encoding/json"
	"maps"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// format is the version of [Progress] that is written.
const format = 2

// format1 has the fields of format 1 that format 2 has not kept.
type format1 struct {
	Next     string   `json:"next"`
	Again    []string `json:"again"`
	Approval *struct {
		Token     string    `json:"token"`
		Approvers []string  `json:"approvers"`
		Expires   time.Time `json:"expires"`
		Remind    time.Time `json:"remind"`
	} `json:"approval"`
}

// Upgrade rewrites a stored job of format 1. It leaves alone any other, and one that cannot be read.
func Upgrade(stored *queue.Job) {
	if j, err := Read(stored); err == nil {
		stored.Progress = j.Progress.encode()
	}
}

// readProgress reads either format. A job with no progress at all starts from its first step.
func (j *Job) readProgress() error {
	stored := []byte(cmp.Or(j.Job.Progress, "{}"))
	if err := json.Unmarshal(stored, &j.Progress); err != nil || j.Progress.Format >= format {
		return err
	}
	var old format1
	if err := json.Unmarshal(stored, &old); err != nil {
		return err
	}
	j.upgradeSteps(old)
	j.upgradeWait(old)
	j.Progress.Why = catalog.Plain(j.Reason)
	j.Progress.Revised = j.Revision > 1 && len(j.Progress.Asked) > 0
	return nil
}

// upgradeSteps gives the job the steps that it has reached. Format 1 did not note the others, so they count as new.
func (j *Job) upgradeSteps(old format1) {
	p := &j.Progress
	for i := range p.Done {
		done := &p.Done[i]
		p.Steps = include(p.Steps, done.Step)
		switch done.How {
		case Ran:
			done.Kind = settings.Work
		case RanRows:
			done.Kind = rowsKind
		case Approved:
			done.Kind = settings.Approval
			done.Saw = maps.Clone(j.Params)
			done.Approvals = []Approval{{Step: done.Step, By: done.By}}
		}
		done.Once = p.Final && done.How != Approved && done.How != Passed // it did not note which step was final
	}
	p.Steps = include(p.Steps, old.Again...)
	if old.Next != "" {
		p.Steps = include(p.Steps, old.Next)
	}
	if j.Touched {
		p.Risked = []string{j.Step}
	}
}

func (j *Job) upgradeWait(old format1) {
	if j.State != queue.Waiting {
		return
	}
	j.Progress.Since = j.Updated
	if old.Approval == nil {
		j.WaitsFor = queue.ForRows
		return
	}
	j.WaitsFor = queue.ForApproval
	ask := &Ask{
		Token: old.Approval.Token, Listed: old.Approval.Approvers, Need: 1, Saw: maps.Clone(j.Params),
		Mailed: j.Updated, Expires: old.Approval.Expires.Truncate(time.Millisecond), Remind: old.Approval.Remind,
	}
	for _, approver := range ask.Listed {
		ask.People = append(ask.People, Asked{Address: approver, For: []string{approver}})
	}
	j.Progress.Ask = ask
}
