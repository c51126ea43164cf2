package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/request/value"
)

func (f Flow) hearRequester(ctx context.Context, j *Job, r Reply) (response, error) {
	word, _ := reply.Reply(r.Text)
	given := value.Lines(r.Text, j.fields())
	if !slices.ContainsFunc(j.Files, func(file queue.File) bool { return isCard(file.Name) }) {
		r.Files = slices.DeleteFunc(slices.Clone(r.Files), func(file Attachment) bool { return isCard(file.Name) })
	}
	correctable := j.State == queue.Rejected && j.Spec != nil && (j.Spec.Senders == nil || j.Spec.Senders.Allows(j.From)) && !j.Progress.Final
	switch {
	case word == reply.Cancel && !j.State.Ended():
		j.cancel(r.From)
		return response{changed: true}, nil
	case word == reply.Status || word == reply.Cancel:
		c := j.summary()
		c.Thread = r.Thread
		return response{answer: capReply(c.To(notice.Status, j.ID, r.From))}, nil
	case word == reply.Help:
		return j.help(r, notice.Content{Offers: Offers(j.s, r.From)}), nil
	case len(given)+len(r.Files) > 0 && correctable:
		return f.correct(ctx, j, r, given)
	case len(given)+len(r.Files) > 0 || r.Request:
		return j.unchanged(r), nil
	case (word == reply.Approve || word == reply.Reject) && j.Progress.Approval != nil:
		return j.help(r, notice.Content{Kind: notice.Own}), nil
	case j.State.Ended() && (word == reply.Thanks || !correctable):
		return response{silence: "a reply about job " + j.ID + ", which has ended"}, nil
	}
	return j.hint(r, notice.Content{Kind: notice.ForRequester}), nil
}

// isCard recognises the vCard that some people's mail programs attach to every mail, as a signature.
func isCard(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".vcf") }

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
		if len(given) > 0 && !slices.ContainsFunc(r.Files, func(file Attachment) bool { return !file.Embedded }) {
			files = distinct(slices.Concat(j.Files, unknown(files, j.Files))) // a logo must not displace the receipts
		} else {
			attachments = r.Files
		}
	}
	checked, err := j.recheck(given).withSheet(j.s, j.Spec, attachments)
	if err != nil {
		return response{}, err
	}
	sameFiles := slices.EqualFunc(files, j.Files, func(a, b queue.File) bool { return a.Name == b.Name && a.SHA256 == b.SHA256 })
	if sameFiles && maps.Equal(checked.Values, j.Params) && maps.Equal(checked.Wrong, j.Progress.Wrong) {
		return j.help(r, notice.Content{Kind: notice.Unchanged, Offers: []notice.Offer{offer(j.Spec, j.s.Language)},
			Reason: j.say("Your reply has the same values and files as before.", "ご返信の内容と添付ファイルは、前回と同じでした。")}), nil
	}
	if len(r.Files) > 0 {
		j.Files, j.change.Files = files, files
	}
	j.Progress.Thread, j.Progress.Corrections = r.Thread, append(j.Progress.Corrections, head(r.Text))
	j.note("corrected by reply")
	if j.start(checked, notice.Corrected); j.State == queue.Rejected {
		j.note("rejected again")
		capReply(j.change.Notices)
	}
	return response{changed: true}, nil
}

// unknown returns those of files whose content is not among known.
func unknown(files, known []queue.File) []queue.File {
	return slices.DeleteFunc(files, func(file queue.File) bool { return slices.Contains(contents(known), file.SHA256) })
}

// answerRepeat refuses a correction that would repeat another job: one that holds its key, or has failed.
func (j *Job) answerRepeat(r Reply, refusal error) []queue.Notice {
	c := j.rejection(notice.Content{Kind: notice.Twin})
	if errors.Is(refusal, queue.ErrKeyTaken) {
		c.Kind, c.Reason = notice.Invalid, taken(j.Spec, j.Params).In(j.s.Language)
	}
	return capReply(c.To(notice.Rejected, j.ID, r.From))
}
