package flow

import (
	"context"
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/intent"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/value"
	"github.com/mailrun/mailrun/queue"
)

func (f Flow) hearRequester(ctx context.Context, j *Job, r Reply) (response, error) {
	word, _ := intent.Reply(r.Text)
	given := value.Lines(r.Text, j.fields())
	correctable := j.State == queue.Rejected && j.Spec != nil && j.Spec.Takes(j.From) && !j.Progress.irreversible()
	switch {
	case word == intent.Cancel && !j.State.Ended():
		j.cancel(r.From)
		return response{changed: true}, nil
	case word == intent.Status || word == intent.Cancel:
		c := j.summary()
		c.Thread = r.Thread
		return response{answer: capReply(c.To(notice.Status, j.ID, r.From))}, nil
	case word == intent.Help:
		return j.help(r, notice.Content{Offers: Offers(j.s, r.From)}), nil
	case len(given)+len(r.Files) > 0 && correctable:
		return f.correct(ctx, j, r, given)
	case len(given)+len(r.Files) > 0 || r.Request:
		return j.unchanged(r), nil
	case (word == intent.Approve || word == intent.Reject) && j.Progress.Approval != nil:
		return j.help(r, notice.Content{Kind: notice.Own}), nil
	case j.State.Ended() && (word == intent.Thanks || !correctable):
		return response{silence: "a reply about job " + j.ID + ", which has ended"}, nil
	}
	return j.hint(r, notice.Content{Kind: notice.ForRequester}), nil
}

// unchanged says that nothing was started, and how to ask afresh.
func (j *Job) unchanged(r Reply) response {
	offers := Offers(j.s, r.From)
	if j.Spec != nil && !r.Request {
		offers = []notice.Offer{offer(j.Spec, j.s.Language)}
	}
	return j.help(r, notice.Content{Kind: notice.Unchanged, Offers: offers})
}

// correct starts a rejected job again: parameters replace their namesakes, and files, if any, replace all files.
func (f Flow) correct(ctx context.Context, j *Job, r Reply, given []value.Pair) (response, error) {
	attachments, files := f.stored(ctx, j.Files), j.Files
	var err error
	if len(r.Files) > 0 {
		if files, err = f.Upload(ctx, r.Files); err != nil {
			return response{}, err
		}
		attachments = r.Files
	}
	checked, err := j.recheck(given).withSheet(j.s, j.Spec, attachments)
	if err != nil {
		return response{}, err
	}
	sameFiles := slices.EqualFunc(files, j.Files, func(a, b queue.File) bool { return a.Name == b.Name && a.SHA256 == b.SHA256 })
	if sameFiles && maps.Equal(checked.Values, j.Params) && maps.Equal(checked.Wrong, j.Progress.Wrong) {
		return j.unchanged(r), nil
	}
	if len(r.Files) > 0 {
		j.Files, j.change.Files = files, files
	}
	j.Progress.Thread = r.Thread
	j.note("corrected by reply")
	if j.start(checked, notice.Corrected); j.State == queue.Rejected {
		j.note("rejected again")
		capReply(j.change.Notices)
	}
	return response{changed: true}, nil
}

// answerTaken refuses a correction that asks for a key which another job holds.
func (j *Job) answerTaken(r Reply) []queue.Notice {
	c := j.rejection(notice.Content{Kind: notice.Invalid, Reason: taken(j.Spec, j.Params).In(j.s.Language)})
	return capReply(c.To(notice.Rejected, j.ID, r.From))
}
