package job

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/request/sheet"
)

// handleRequester deals with a reply from the requester, or from someone whom the process reports to.
func (j *Job) handleRequester(r Replied, reading reply.Reading) error {
	word := reading.Word
	question := j.questionWith(r.Ref.Token)
	switch {
	case question != nil && j.State == queue.Waiting && word != reply.Cancel && word != reply.Status && word != reply.Help:
		j.answerQuestion(r, question)
	case j.IsChild():
		return ErrForOwner
	case word == reply.Cancel && !j.State.Ended():
		j.cancel(r.From)
	case word == reply.Status, word == reply.Cancel, question != nil && j.State != queue.Rejected:
		j.answer(r, notice.Status, j.summary)
	case word == reply.Help:
		j.help(r, "", func(c *notice.Content, language string) { c.Offers = offersIn(j.settings, r.Mailbox, r.From, language) })
	case word == reply.RunAnyway && j.heldRows() > 0:
		return ErrRunHeldRows
	case word == reply.RunAnyway && j.State == queue.Rejected && j.Progress.Repeats != "":
		return j.runAnyway(r)
	default:
		return j.handleRequestersWords(r, reading)
	}
	return nil
}

// handleRequestersWords deals with a reply that is none of the requester's commands.
func (j *Job) handleRequestersWords(r Replied, reading reply.Reading) error {
	word := reading.Word
	correctable, err := j.isCorrectable()
	if err != nil {
		return err
	}
	correction := j.correctionIn(r, word)
	switch {
	case correction.isSomething() && correctable:
		j.correct(r, correction)
	case j.HasRows() && j.Progress.RowsDone() || j.HasRows() && j.State == queue.Failed:
		return j.handleAfterRows(r, correction, word)
	default:
		return j.changeNothing(r, correction, word, correctable)
	}
	return nil
}

// handleAfterRows advises someone who answers a batch's outcome with their corrected sheet.
func (j *Job) handleAfterRows(r Replied, c correction, word reply.Word) error {
	if !slices.ContainsFunc(r.Stored, func(file queue.File) bool { return sheet.Candidate(file.Name) }) {
		return j.changeNothing(r, c, word, false)
	}
	j.help(r, notice.Resend, j.offerAfresh(r))
	return nil
}

func (j *Job) changeNothing(r Replied, c correction, word reply.Word, correctable bool) error {
	switch {
	case c.isSomething() || r.Request || word == reply.RunAnyway:
		j.help(r, notice.Unchanged, j.offerAfresh(r))
	case (word == reply.Approve || word == reply.Reject) && j.WaitsFor == queue.ForApproval:
		j.help(r, notice.Own, nil)
	case j.State.Ended() && (word == reply.Thanks || !correctable):
		return j.hasEndedSilently()
	default:
		j.hint(r, notice.ForRequester, nil)
	}
	return nil
}

// offerAfresh has help say how to ask afresh.
func (j *Job) offerAfresh(r Replied) func(*notice.Content, string) {
	return func(c *notice.Content, language string) {
		if j.Spec == nil || r.Request {
			c.Offers = offersIn(j.settings, r.Mailbox, r.From, language)
		} else {
			c.Offers = []notice.Offer{offer(j.Spec, language)}
		}
	}
}
