package office

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/unzip"
	"github.com/mailrun/mailrun/internal/settings"
)

// The limits of a submission. Its files together are also limited by limits.mail_mb.
const (
	longestSubject = 1000 // bytes
	longestText    = 64 << 10
	mostFiles      = 1000
)

// Submission asks for a job.
type Submission struct {
	Process, From, Subject, Text string
	Values                       Values
	Files                        []unzip.File
	// Once is a key under which the caller starts only one job.
	Once string
	// Problems are those found in reading it. They are reported along with the others.
	Problems []catalog.Text
}

// MaySubmit refuses a caller who may start nothing, so that their request need not be read.
func (o *Office) MaySubmit() error {
	if o.caller.Starts().IsEmpty() {
		return errRole()
	}
	return nil
}

// LargestFiles is how many bytes a submission's files may have together.
func (o *Office) LargestFiles() int64 { return o.engine.Settings.Limits.MailMB.MB() }

// Submit starts a job in the caller's name. created is false if its key had started it already.
func (o *Office) Submit(ctx context.Context, s Submission) (j Job, created bool, err error) {
	request, err := o.request(ctx, s)
	if err != nil {
		return Job{}, false, err
	}
	by := o.caller.Signature()
	if request.From != "" && request.From != o.caller.Address {
		by += " for " + request.From
	}
	stored, created, err := o.engine.Submit(ctx, by, request)
	switch {
	case errors.Is(err, engine.ErrOnceUsed):
		return Job{}, false, wrong(catalog.Console("That Idempotency-Key was used for another request."))
	case err != nil:
		return Job{}, false, err
	case stored.State == "":
		return o.recall(ctx, stored), false, nil
	case stored.State == queue.Rejected && stored.Version == 1: // It never started: its key is held, or it is a repeat.
		refusal := wrong(stored.Why())
		refusal.Job = stored.ID
		return Job{}, false, refusal
	}
	return Job{Job: stored}, created, nil
}

// recall returns what is still known of a job that Redis has purged.
func (o *Office) recall(ctx context.Context, purged *engine.Job) Job {
	if story, err := o.Story(ctx, purged.ID); err == nil {
		return story.Job
	}
	purged.Params = map[string]string{}
	return Job{Job: purged, Purged: true}
}

// request checks a submission as a mail is checked, and refuses it with every problem.
func (o *Office) request(ctx context.Context, s Submission) (engine.Request, error) {
	p := o.engine.Settings.Process(s.Process)
	if p == nil || !o.caller.Knows().Has(p.Name) {
		return engine.Request{}, wrong(append(s.Problems, noSuchProcess(s.Process))...)
	}
	if !o.caller.Starts().Has(p.Name) {
		return engine.Request{}, errRole()
	}
	r := engine.Request{
		Process: p, From: cmp.Or(strings.ToLower(strings.TrimSpace(s.From)), o.caller.Address),
		Subject: cmp.Or(strings.Join(strings.Fields(s.Subject), " "), p.Name), Text: s.Text,
		Mailbox: o.engine.Settings.Mailbox(p.Mailbox).Key(), Caller: o.caller.Name, Once: s.Once,
	}
	problems := append(s.Problems, lengthProblems(r)...)
	note := func(err error) error {
		if problem, isWrong := errors.AsType[catalog.Text](err); isWrong {
			problems = append(problems, problem)
			return nil
		}
		return err
	}
	if err := note(o.checkRequester(p, r.From)); err != nil {
		return r, err
	}
	var err error
	r.Files, err = o.attachments(ctx, s.Files)
	if err := note(err); err != nil {
		return r, err
	}
	given, unreadable := s.Values.pairs(p.Params, p.Locale)
	r.Checked, err = engine.Check(ctx, o.engine.Settings, p, given, r.Files)
	if err != nil {
		return r, err
	}
	problems = append(problems, unreadable...)
	problems = append(problems, r.Problems...)
	if len(problems) > 0 {
		return r, wrong(problems...)
	}
	return r, nil
}

func lengthProblems(r engine.Request) (problems []catalog.Text) {
	if len(r.Subject) > longestSubject {
		problems = append(problems, catalog.Console("%s is too long: the limit is %d bytes.", "subject", longestSubject))
	}
	if len(r.Text) > longestText {
		problems = append(problems, catalog.Console("%s is too long: the limit is %d bytes.", "text", longestText))
	}
	return problems
}

// checkRequester returns a catalog.Text unless the process would take a mail from that address. A job may have none.
func (o *Office) checkRequester(p *settings.Process, from string) error {
	s := o.engine.Settings
	switch {
	case from == "":
		return nil
	case o.caller.Address != "" && from != o.caller.Address:
		return catalog.Console("from: someone who has signed in can only ask in their own name, %s.", o.caller.Address)
	case !people.IsAddress(from):
		return catalog.Console("from: %q is not a bare mail address.", quoted(from))
	}
	allowed, err := s.Admits(s.Mailbox(p.Mailbox).Senders.Allow, from)
	if allowed {
		allowed, err = s.Takes(p, from)
	}
	if err == nil && (!allowed || s.IsRobot(from)) {
		return catalog.Console("from: %s is not an allowed sender of %s.", quoted(from), p.Name)
	}
	return err
}

// attachments holds the files to their limits.
func (o *Office) attachments(ctx context.Context, files []unzip.File) ([]engine.Attachment, error) {
	if len(files) > mostFiles || sizeOf(files) > o.LargestFiles() {
		limit := int(o.engine.Settings.Limits.MailMB)
		return nil, Refuse(http.StatusRequestEntityTooLarge, catalog.Console("A request can have %d files, of %d MB together.", mostFiles, limit))
	}
	attached, err := o.engine.Attach(ctx, files)
	if errors.Is(err, queue.ErrFull) {
		return nil, Refuse(http.StatusServiceUnavailable, catalog.Console("Redis is too full to take these files just now."))
	}
	return attached, err
}

func sizeOf(files []unzip.File) (size int64) {
	for _, file := range files {
		size += int64(len(file.Data))
	}
	return size
}
