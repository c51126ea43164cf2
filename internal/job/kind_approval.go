package job

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// approval is a step at which people decide. ask.go has what it shares with a task.
type approval struct{}

func (approval) begin(j *Job, step *settings.Step) { j.ask(step, queue.ForApproval) }

func (approval) check(j *Job, step *settings.Step, due Due) {
	if !j.checkAsk(step, due) {
		return
	}
	waitedFor := j.Progress.Ask.Pending()
	j.closeAsk("") // their request said when it would expire
	j.note(catalog.ApprovalExpired.With(j.Step))
	j.reject(rejection{kind: notice.Expired, reason: catalog.NoAnswerInTime, approvers: waitedFor})
}

func (approval) setAlarm(j *Job) { j.setAskAlarm() }

// AtApproval reports whether the job waits at an approval, or is to ask for one next.
func (j *Job) AtApproval() bool { return j.isAt(settings.Approval) }

func (j *Job) isAt(stepKind settings.Kind) bool {
	if j.Progress.Ask != nil {
		return waits[j.WaitsFor] == stepKind
	}
	step := j.nextStep()
	return step != nil && step.Kind == stepKind && !j.atVanishedStep()
}

// handleApprover deals with an approver's reply to the request that is out.
func (j *Job) handleApprover(r Replied, asked Asked, reading reply.Reading) {
	ask := j.Progress.Ask
	switch {
	case reading.Word == reply.Reject:
		j.decline(r, reading.Said)
	case reading.Word == reply.Approve && (ask.hasVoted(r.From) || !ask.wouldCount(asked)):
		j.help(r, notice.Counted, nil)
	case reading.Word == reply.Approve:
		j.approve(r, asked, reading.Said)
	default:
		j.askAgain(r, reading, notice.ForApprover)
	}
}

func (j *Job) approve(r Replied, asked Asked, comment string) {
	ask := j.Progress.Ask
	ask.Votes = append(ask.Votes, Vote{Approval: j.decision(r, comment), Places: asked.For})
	what := catalog.StepApproved.With(j.Step)
	for _, counted := range ask.counted() {
		if counted.By == r.From && counted.For != "" {
			what = catalog.StepApprovedFor.With(j.Step, counted.For)
		}
	}
	j.note(withWords(what, comment))
	if ask.isApproved() {
		j.finishApproval(r.From)
	}
}

func (j *Job) decision(r Replied, comment string) Approval {
	return Approval{
		Step: j.Step, By: r.From, At: r.arrival(j.now), Comment: clip.Head(comment, wordsLimit),
		Words: clip.Head(r.words(), wordsLimit), AskedAt: j.Progress.Since,
	}
}

// finishApproval ends an approval that has all that it needs. by gave the last of them, or is "" if the settings
// have come to need fewer.
func (j *Job) finishApproval(by string) {
	ask := j.Progress.Ask
	approvals := ask.counted()
	last := approvals[len(approvals)-1].By
	if by == "" {
		j.note(catalog.EnoughApprovals.With(j.Step))
	}
	others := j.closeAsk(by)
	j.finishStep(Done{Kind: settings.Approval, How: Approved, By: last, Saw: ask.Saw, Approvals: approvals, Risked: len(j.Progress.Risked)})
	j.goOn()
	j.withdraw(others, notice.Decided, last)
}

// decline rejects the job at an approver's word.
func (j *Job) decline(r Replied, reason string) {
	var others []string
	if j.Progress.Ask != nil {
		others = j.closeAsk(r.From)
	}
	j.Progress.Refusal = new(j.decision(r, reason))
	j.note(withWords(catalog.StepDeclined.With(j.Step), reason))
	j.reject(rejection{kind: notice.ByPerson, by: r.From, reason: catalog.Plain(j.Progress.Refusal.Comment)})
	j.withdraw(others, notice.Decided, r.From)
}

// approvalBy returns the position in Done of the first step that someone has approved, or -1.
func (j *Job) approvalBy(address string) int {
	return slices.IndexFunc(j.Progress.Done, func(done Done) bool { return done.wasApprovedBy(address) })
}

// takeBack deals with a refusal from someone whose approval has let the job go on.
func (j *Job) takeBack(r Replied, reason string) {
	var latest Done
	for _, done := range j.Progress.Done {
		if done.wasApprovedBy(r.From) {
			latest = done
		}
	}
	if j.State == queue.Completed || len(j.Progress.Risked) > latest.Risked {
		alerts := j.takenBackAlarm(r.From, reason).Notices(j.settings, j.ID)
		j.post(capped(alerts)...)
		j.help(r, notice.TooLate, nil)
		return
	}
	j.void(func(done Done, _ *settings.Step) bool { return done.wasApprovedBy(r.From) })
	j.Step = latest.Step
	j.forgetTrouble()
	j.note(catalog.ApprovalTakenBack)
	j.decline(r, reason)
}

// wordsLimit bounds what is kept of one reply.
const wordsLimit = 4000

// withWords adds to a line of history what someone said, if they said anything.
func withWords(what catalog.Text, words string) catalog.Text {
	if words == "" {
		return what
	}
	return catalog.WithWords.With(what, clip.Head(words, wordsLimit))
}
