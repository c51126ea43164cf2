package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// tell posts a notice to the requester.
func (j *Job) tell(event string, content notice.Content) {
	if !j.IsRow() {
		j.post(content.To(event, j.ID, j.From))
	}
}

// announce posts `started`, the first time that a worker does anything with the job.
func (j *Job) announce() {
	if !j.Progress.Announced && !j.IsRow() && j.damaged == nil {
		j.Progress.Announced = true
		j.tell(notice.Started, j.content())
	}
}

// content is what every notice about the job says.
func (j *Job) content() notice.Content {
	c := notice.Content{Subject: j.Subject, Thread: j.Progress.Thread, Process: j.Process, From: j.From, State: j.State}
	if j.Spec == nil || len(j.Spec.Steps) > 1 {
		c.Step = j.Step
	}
	if approval := j.Progress.Approval; approval != nil {
		c.Approvers, c.Expires = approval.Approvers, approval.Expires
	}
	if batch := j.Progress.Batch; batch != nil {
		c.Batch = &notice.Batch{Total: batch.Total, Passed: batch.Passed, Rows: j.Rows}
	}
	return c
}

// summary is content with the request's values and files, and when work will start if that is not now.
func (j *Job) summary() notice.Content {
	c := j.content()
	c.Params = j.Values()
	for _, file := range j.Files {
		c.Names = append(c.Names, file.Name)
	}
	if j.State == queue.Rejected {
		c.Reason = j.Reason
		c = j.withForm(c)
	}
	if now := time.Now(); j.State == queue.Queued && j.Spec != nil && !j.Spec.Calendar.Open(now) {
		c.Opens = j.Spec.Calendar.Next(now)
	}
	return c
}

// Values lists the parameters as the requester would write them, in the order of the settings.
func (j *Job) Values() (values []notice.Param) {
	rest := maps.Clone(j.Params)
	for _, field := range j.fields() {
		if given, ok := rest[field.Name]; ok {
			values = append(values, notice.Param{Name: field.Spelling(j.s.Language), Value: j.Spec.Locale.Spell(field, given)})
			delete(rest, field.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		values = append(values, notice.Param{Name: name, Value: rest[name]})
	}
	return values
}

// fields are what the job's parameters are read by.
func (j *Job) fields() []value.Field {
	switch {
	case j.Spec == nil:
		return nil
	case j.IsRow():
		return j.Spec.Columns
	}
	return j.Spec.Params
}

func (j *Job) rejection(why notice.Content) notice.Content {
	c := j.content()
	c.Kind, c.Reason, c.By, c.Approvers, c.State = why.Kind, why.Reason, why.By, why.Approvers, queue.Rejected
	return j.withForm(c)
}

// withForm adds the form to fill in, if a reply can correct the job.
func (j *Job) withForm(c notice.Content) notice.Content {
	if c.Correctable = j.Spec != nil && !j.Progress.Final; c.Correctable {
		c.Form = form(j.Spec.Params, j.s.Language)
		for i, field := range j.Spec.Params {
			c.Form[i].Value = cmp.Or(j.Progress.Wrong[field.Name], j.Spec.Locale.Spell(field, j.Params[field.Name]))
		}
	}
	return c
}

func form(fields []value.Field, language string) []notice.Param {
	lines := make([]notice.Param, len(fields))
	for i, field := range fields {
		lines[i] = notice.Param{Name: field.Spelling(language), Hint: field.Hint().In(language), Required: field.Required && field.Default == ""}
	}
	return lines
}

// Offers lists what a sender may ask for.
func Offers(s *settings.Settings, sender string) (offers []notice.Offer) {
	for _, p := range s.Processes {
		if takes, _ := s.Takes(p, sender); takes {
			offers = append(offers, offer(p, s.Language))
		}
	}
	return offers
}

func offer(p *settings.Process, language string) notice.Offer {
	return notice.Offer{
		Process: p.Name, Description: p.Description, Subjects: p.Subjects, Form: form(p.Params, language), Columns: form(p.Columns, language),
	}
}

// The hourly caps on answers, which make a responder that shows no sign of being one run dry.
const (
	answersPerSender = 10
	answersInAll     = 200
)

// Answer returns the capped notice for a mail that belongs to no job.
func Answer(event, to string, content notice.Content) []queue.Notice {
	notices := content.To(event, "", to)
	notices[0].Caps = map[string]int{"sender:" + to: answersPerSender, "all": answersInAll}
	return notices
}

// capReply applies the cap on answers to one person's replies about one job.
func capReply(notices []queue.Notice) []queue.Notice {
	for i, n := range notices {
		notices[i].Caps = map[string]int{"reply:" + n.Job + ":" + n.To: answersPerSender}
	}
	return notices
}
