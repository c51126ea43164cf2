package engine

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Approval is the request that a waiting job has out.
type Approval struct {
	// Token is random, and an answer counts only with it.
	Token     string    `json:"token"`
	Approvers []string  `json:"approvers"`
	Expires   time.Time `json:"expires"`
	// Remind is the next reminder, if one comes before Expires.
	Remind time.Time `json:"remind,omitzero"`
}

// NewID returns 80 random bits, in the form of a job's id.
func NewID() string {
	var id [10]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// AtApproval reports whether the job's current step is an approval.
func (j *Job) AtApproval() bool {
	step := j.currentStep()
	return j.Progress.Approval != nil || step != nil && step.IsApproval()
}

func (j *Job) currentStep() *settings.Step { return j.stepCalled(j.Progress.current()) }

// approvers lists who may decide the current step: whom an operator assigned, else whom the settings name now.
func (j *Job) approvers() []string {
	named := j.Progress.Assigned[j.Progress.current()]
	if step := j.currentStep(); named == nil && step != nil {
		named = step.Approvers.Addresses()
	}
	if approval := j.Progress.Approval; named == nil && approval != nil {
		named = approval.Approvers
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(named))), func(a string) bool { return a == j.From })
}

func (j *Job) ask(step *settings.Step) {
	p, approvers := &j.Progress, j.approvers()
	if len(approvers) == 0 {
		j.Fail(queue.NotStarted, "the only approver is the requester, who cannot approve their own request")
		return
	}
	kind := ""
	if j.Revision > 1 && len(p.Asked) > 0 {
		kind = notice.Changed
	}
	p.Asked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Asked, approvers))))
	p.Approval = &Approval{Token: NewID(), Approvers: approvers, Expires: j.Spec.Calendar.Add(time.Now(), step.Expires.Duration)}
	p.Dropped, j.State = 0, queue.Waiting
	j.announce()
	j.note("asked %s to approve %s", strings.Join(approvers, ", "), step.Name)
	j.request(kind)
}

// request mails the approvers, and sets when the job is next due.
func (j *Job) request(kind string) {
	approval := j.Progress.Approval
	approval.Remind, j.change.After = time.Time{}, max(time.Until(approval.Expires), time.Millisecond)
	if step := j.currentStep(); step != nil && step.Remind.Duration > 0 {
		if remind := j.Spec.Calendar.Add(time.Now(), step.Remind.Duration); remind.Before(approval.Expires) {
			approval.Remind, j.change.After = remind, time.Until(remind)
		}
	}
	_, output := j.Progress.attached()
	c := j.summary()
	c.Kind, c.Token, c.Step, c.Text = kind, approval.Token, j.Step, j.words()
	c.Files, c.Names = distinct(slices.Concat(j.Files, output)), nil
	for _, done := range j.Progress.Done {
		if done.Text != "" || done.How == Approved {
			c.Results = append(c.Results, notice.Result{Step: done.Step, Text: done.Text, By: done.By})
		}
	}
	j.post(c.To(notice.Approval, j.ID, approval.Approvers...))
}

// words is what the requester wrote. Once values have changed, it says that the first mail's are outdated.
func (j *Job) words() string {
	if j.Revision == 1 || j.Text == "" && len(j.Progress.Corrections) == 0 {
		return j.Text
	}
	parts := []string{j.say("[First mail. It has since been changed: the values above are the ones that count.]\n%s",
		"［最初のメール。その後に変更があり、上記の値が有効です］\n%s", j.Text)}
	for _, correction := range j.Progress.Corrections {
		if correction != "" {
			parts = append(parts, j.say("[Correction]\n%s", "［修正の返信］\n%s", correction))
		}
	}
	return strings.Join(parts, "\n\n")
}

// remindOrExpire deals with an approval whose time has come.
func (j *Job) remindOrExpire() {
	approval := j.Progress.Approval
	if !approval.Remind.IsZero() && time.Now().Before(approval.Expires) {
		if named := j.approvers(); len(named) > 0 {
			approval.Approvers = named
		}
		j.note("reminded %s", strings.Join(approval.Approvers, ", "))
		j.request(notice.Reminder)
		return
	}
	j.note("the approval of %s expired", j.Step)
	j.reject(notice.Content{
		Kind: notice.Expired, Approvers: approval.Approvers,
		Reason: j.say("The approval request expired without an answer.", "承認依頼に回答がないまま、期限が過ぎました。"),
	})
}

func (j *Job) approve(by string) {
	j.note("approved %s", j.Step)
	j.done(Done{How: Approved, By: by})
	j.State = queue.Queued
}

func (j *Job) decline(by, reason string) {
	j.note("rejected %s", strings.TrimSuffix(j.Step+": "+reason, ": "))
	j.reject(notice.Content{Kind: notice.ByPerson, By: by, Reason: reason})
	if j.Reason == "" {
		j.Reason = "rejected by " + by
	}
}

// voidApprovals makes the job ask its approvals again, and judge again the conditions that let it pass a step.
func (j *Job) voidApprovals() {
	j.advance()
	p := &j.Progress
	p.Done = slices.DeleteFunc(p.Done, func(done Done) bool {
		void := done.How == Approved || done.How == Passed
		if void && j.Spec.Step(done.Step) != nil {
			p.Again = append(p.Again, done.Step)
		}
		return void
	})
	slices.SortStableFunc(p.Again, func(a, b string) int { return j.Spec.Index(a) - j.Spec.Index(b) })
	p.Approval = nil
}
