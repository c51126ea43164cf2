package job

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/layout"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Reply is a verified mail that answers a notice.
type Reply struct {
	ID, From, FromName, Subject, Mailbox string
	// Text is the sender's own words. Written also has the signature, and whatever stands in or below it.
	Text, Written string
	Thread        []string // its own Message-ID last
	Files         []Attachment
	Ref           notice.Ref
	Arrived       time.Time
	// Allowed is false for someone who is not an allowed sender, and so can only answer what they were sent.
	Allowed bool
	// Request says that the subject is that of a new request, although the mail is in an old thread.
	Request bool
	// Wanted says that a process would have taken the mail, were it not in this thread. If it gets no answer, the admins hear.
	Wanted bool
	// Unreadable is the cause, if the mail could not be read.
	Unreadable string
	// Read returns the values that the mail gives for fields, and what must be asked about them.
	// If it is nil, they are read from Text alone.
	Read func(fields []value.Field, locale value.Locale) ([]value.Pair, []catalog.Text)
}

// Replied is the arrival of a reply.
type Replied struct {
	Reply
	// Stored are the reply's Files, in the same order, as they have been uploaded.
	Stored []queue.File
	// Sheet is the sheet among [Job.FilesAfter].
	Sheet Reading
}

// What can come of a reply, besides a change or an answer.
var (
	// ErrStranger means that its sender is neither allowed nor anyone whom the job has written to.
	ErrStranger = errors.New("the sender is neither allowed nor an approver of that job")
	// ErrNotAboutJob means that it is to be answered as if it named no job: see [AnswerWithoutJob].
	ErrNotAboutJob = errors.New("the reply is not about the job that it names")
	// ErrForOwner means that it is for the job whose child this one is.
	ErrForOwner = errors.New("the reply is for the job that started this one")
	// ErrRunHeldRows means that it starts the request of [Job.HeldRowsRequest].
	ErrRunHeldRows = errors.New("the reply starts the rows that were held back")
)

// Unanswered means that a reply changes nothing and gets no answer. It says why.
type Unanswered string

func (u Unanswered) Error() string { return string(u) }

func (r Replied) apply(j *Job) error {
	if j.Progress.Ask != nil {
		j.refreshAsk()
	}
	reading := reply.Read(r.words(), j.known(r))
	asked := slices.Contains(j.Progress.Asked, r.From)
	role, isRequester := j.roleOf(r.From)
	switch {
	case !j.Knows(r.From) && !r.Allowed:
		return ErrStranger
	case !j.Knows(r.From) && r.Request && !j.Progress.Audience.Mute:
		return ErrNotAboutJob
	case !j.Knows(r.From), isRequester && role == "" && !asked && !r.Allowed:
		return Unanswered("a reply about job " + j.ID + " from neither its requester nor an approver")
	case r.Unreadable != "":
		j.help(r, notice.Unchanged, func(c *notice.Content, _ string) { c.Reason = r.Unreadable })
		return nil
	case asked && (!isRequester || j.speaksAsAsked(r, reading)):
		return j.handleAsked(r, reading)
	case isRequester:
		return j.handleRequester(r, reading)
	}
	return j.handleCopied(r, reading)
}

// Knows reports whether the job writes to someone, and so listens to them.
func (j *Job) Knows(address string) bool {
	role, isRequester := j.roleOf(address)
	return isRequester || role == notice.Copied || slices.Contains(j.Progress.Asked, address)
}

// roleOf returns how someone stands to the requester's notices, and whether they may reply as the requester.
func (j *Job) roleOf(address string) (role string, isRequester bool) {
	for _, r := range slices.Concat(j.requesters(), j.copied()) {
		if r.address == address {
			return r.role, r.role != notice.Copied
		}
	}
	return "", false
}

// speaksAsAsked tells apart the replies of someone who is both a requester and asked to approve or do a task.
func (j *Job) speaksAsAsked(r Replied, reading reply.Reading) bool {
	switch {
	case reading.Word == reply.Cancel, reading.Word == reply.Status, j.questionWith(r.Ref.Token) != nil:
		return false
	case r.Ref.Token != "":
		return true
	}
	return j.Progress.Ask != nil && decides(reading)
}

func decides(reading reply.Reading) bool {
	return slices.Contains([]reply.Word{reply.Approve, reply.Reject, reply.Done, reply.Ask, reply.Delegate}, reading.Word)
}

func (j *Job) handleCopied(r Replied, reading reply.Reading) error {
	if reading.Word != reply.Status {
		return Unanswered("a reply about job " + j.ID + " from someone on Cc, who may only ask for its status")
	}
	j.answer(r, notice.Status, j.summary)
	return nil
}

// known lists the names that a reply may mention without saying anything by them.
func (j *Job) known(r Replied) reply.Known {
	known := reply.Known{Names: []string{r.From, r.FromName, j.nameOf(r.From), j.From, j.Name, j.nameOf(j.From)}, Labels: []string{j.Process}}
	if j.Spec != nil {
		known.Labels = append(known.Labels, j.Spec.Label.EN, j.Spec.Label.JA)
	}
	isEmpty := func(text string) bool { return text == "" }
	known.Names = slices.DeleteFunc(known.Names, isEmpty)
	known.Labels = slices.DeleteFunc(known.Labels, isEmpty)
	return known
}

func (r Reply) words() string { return cmp.Or(r.Written, r.Text) }

func (r Reply) arrival(now time.Time) time.Time {
	if r.Arrived.IsZero() {
		return now
	}
	return r.Arrived
}

func (r Reply) values(fields []value.Field, locale value.Locale) ([]value.Pair, []catalog.Text) {
	if r.Read == nil {
		reading := layout.Form{Fields: fields, Locale: locale}.Text(r.Text)
		return reading.Pairs(), nil
	}
	return r.Read(fields, locale)
}

// attachments returns the reply's files, with or without the pictures in its text. It leaves out the vCard that
// some people's mail programs attach to every mail.
func (r Replied) attachments(withEmbedded bool) []queue.File {
	var files []queue.File
	for i, file := range r.Stored {
		if !isCard(file) && (withEmbedded || !r.Files[i].Embedded) {
			files = append(files, file)
		}
	}
	return files
}

func isCard(file queue.File) bool { return strings.HasSuffix(strings.ToLower(file.Name), ".vcf") }

// answer posts a notice to the sender of a reply, in the reply's thread and within the hourly cap.
func (j *Job) answer(r Replied, event string, words draft) {
	role, _ := j.roleOf(r.From)
	written := j.write(event, reader{r.From, role}, func(language string) notice.Content {
		c := words(language)
		c.Thread = r.Thread
		return c
	})
	j.post(capped([]queue.Notice{written})...)
}

// help answers a reply with a kind of help. add, unless it is nil, fills in what the job itself does not say.
func (j *Job) help(r Replied, kind string, add func(c *notice.Content, language string)) {
	j.answer(r, notice.Help, func(language string) notice.Content {
		c := j.content(language)
		c.Kind = kind
		if _, isRequester := j.roleOf(r.From); isRequester && j.State == queue.Rejected {
			c = j.withForm(c, language)
		}
		if j.isCurrent(r) {
			c = j.withTask(c, language)
			c.Token = r.Ref.Token
		}
		if add != nil {
			add(&c, language)
		}
		return c
	})
}

// hint is help that is given once for each notice, so that a chatty reader is not nagged.
func (j *Job) hint(r Replied, kind string, add func(c *notice.Content, language string)) {
	j.help(r, kind, add)
	hint := &j.change.Notices[len(j.change.Notices)-1]
	hint.Once = "hint:" + j.ID + ":" + r.From + ":" + cmp.Or(r.Ref.Notice, r.Ref.Token, r.ID)
}

func (j *Job) hasEndedSilently() error {
	return Unanswered("a reply about job " + j.ID + ", which has ended")
}
