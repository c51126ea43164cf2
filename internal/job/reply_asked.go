package job

import (
	"cmp"
	"crypto/subtle"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// handleAsked deals with a reply from someone who is, or once was, asked to approve or to do a task.
func (j *Job) handleAsked(r Replied, reading reply.Reading) error {
	if j.peopleBroken { // who may answer cannot be told, so the mail must wait
		_, err := j.settings.People()
		return cmp.Or(err, people.ErrBroken)
	}
	if !j.isCurrent(r) {
		return j.handleOutdated(r, reading)
	}
	ask := j.Progress.Ask
	asked, _ := ask.find(r.From)
	switch {
	case !ask.Mailed.IsZero() && r.arrival(j.now).After(ask.Expires):
		j.tellExpired(r)
	case reading.Word == reply.Ask:
		j.askQuestion(r, reading.Said)
	case reading.Word == reply.Delegate:
		j.delegate(r, strings.ToLower(reading.Said))
	case j.WaitsFor == queue.ForTask:
		j.handleAssignee(r, reading)
	default:
		j.handleApprover(r, asked, reading)
	}
	return nil
}

// isCurrent reports whether a reply answers the request that is out, and comes from someone who is being asked.
func (j *Job) isCurrent(r Replied) bool {
	ask := j.Progress.Ask
	if ask == nil {
		return false
	}
	_, isAsked := ask.find(r.From)
	return isAsked && subtle.ConstantTimeCompare([]byte(r.Ref.Token), []byte(ask.Token)) == 1
}

// tellExpired answers a reply that came too late, in the state that the next upkeep will give the job.
func (j *Job) tellExpired(r Replied) {
	j.help(r, notice.Late, func(c *notice.Content, _ string) {
		c.Token = ""
		c.State = queue.Rejected
		if j.WaitsFor == queue.ForTask {
			c.State = queue.Failed
		}
	})
}

// handleOutdated deals with a reply that does not answer the request that is out.
func (j *Job) handleOutdated(r Replied, reading reply.Reading) error {
	stillCounts := j.approvalBy(r.From) >= 0 && j.State != queue.Rejected && j.State != queue.Cancelled
	if reading.Word == reply.Reject && stillCounts {
		j.takeBack(r, reading.Said)
		return nil
	}
	kind := notice.Late
	if j.isOrWillBeAsked(r.From) {
		kind = notice.Stale
	}
	if kind == notice.Stale && r.Ref.Token == "" && j.Progress.Ask != nil {
		kind = notice.Elsewhere
	}
	decidedBy := func(c *notice.Content, _ string) {
		if kind == notice.Late {
			c.By = j.lastDecider()
		}
	}
	switch {
	case decides(reading):
		j.help(r, kind, decidedBy)
	case j.State.Ended():
		return j.hasEndedSilently()
	case reading.Word == reply.Thanks && kind == notice.Late:
		return Unanswered("thanks need no answer")
	default:
		j.hint(r, kind, decidedBy)
	}
	return nil
}

func (j *Job) isOrWillBeAsked(address string) bool {
	if ask := j.Progress.Ask; ask != nil {
		_, isAsked := ask.find(address)
		return isAsked
	}
	if j.State.Ended() || !j.AtApproval() && !j.AtTask() {
		return false
	}
	listed, _, _ := j.listed(j.nextStep())
	return slices.Contains(listed, address)
}

func (j *Job) lastDecider() string {
	if refusal := j.Progress.Refusal; refusal != nil {
		return refusal.By
	}
	for _, done := range slices.Backward(j.Progress.Done) {
		if (done.How == Approved || done.How == Handled) && j.State != queue.Rejected && j.State != queue.Cancelled {
			return done.By
		}
	}
	return ""
}

// askAgain answers a reply that decides nothing. Its words are kept, and quoted back with the forms that do decide.
func (j *Job) askAgain(r Replied, reading reply.Reading, kind string) {
	var said string
	if reading.Word != reply.Help && reading.Word != reply.Status {
		said = clip.Head(cmp.Or(reading.Leftover, r.Text), wordsLimit)
		j.note(withWords(catalog.ReplyNotUnderstood, cmp.Or(r.words(), "-")))
	}
	j.help(r, kind, func(c *notice.Content, _ string) { c.Said = said })
}

// delegate has someone else asked in the place of a reply's sender.
func (j *Job) delegate(r Replied, to string) {
	if refusal := j.mayDelegate(r.From, to); !refusal.IsZero() {
		j.note(catalog.DelegationRefused.With(to, refusal))
		j.help(r, notice.Refused, func(c *notice.Content, language string) { c.Reason = refusal.In(language) })
		return
	}
	ask := j.Progress.Ask
	ask.Handovers = append(ask.Handovers, Handover{From: r.From, To: to})
	j.note(catalog.Delegated.With(j.Step, to))
	j.refreshPeople(j.waitingStep())
}

func (j *Job) mayDelegate(from, to string) catalog.Text {
	step := j.waitingStep()
	after := *j.Progress.Ask
	after.People = handOver(after.People, Handover{From: from, To: to}, true)
	switch {
	case step == nil:
		return catalog.CannotDelegateNow
	case after.hasVoted(from):
		return catalog.CannotDelegateAfterApproving
	case people.Same(from, to):
		return catalog.CannotDelegateToSelf
	case !people.IsAddress(to) || !j.mayAsk(to) || j.isRobot(to):
		return catalog.CannotWriteTo.With(to)
	case j.isBarred(to, step):
		return catalog.MayNotApprove.With(to)
	case !after.isReachable():
		return catalog.WouldCountTwice.With(to)
	}
	return catalog.Text{}
}

// isRobot also knows the robot's addresses with a +tag, since no person would read what is sent there.
func (j *Job) isRobot(address string) bool {
	return j.settings.IsRobot(address) || j.settings.IsRobot(people.Identity(address))
}
