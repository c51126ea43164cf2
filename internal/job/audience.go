package job

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Audience says who stands where the requester does.
type Audience struct {
	// Mute is set if the sender is never written to: the mail was automatic, or its process reports to others.
	Mute bool `json:"mute,omitempty"`
	// Quiet is set if the sender is only written to with questions, and with answers to their replies.
	Quiet bool `json:"quiet,omitempty"`
	// ReportTo is whom report_to last came to.
	ReportTo []string `json:"report_to,omitempty"`
}

// reader is someone whom a notice is written for. role is notice.Reporter, notice.Copied or "".
type reader struct{ address, role string }

// draft words a notice in a language.
type draft func(language string) notice.Content

// checkAudience finds whom the process reports to now. With an error, those of the last time stay.
func (j *Job) checkAudience() error {
	if j.IsRow() || j.IsChild() || j.Spec == nil || len(j.Spec.ReportTo) == 0 {
		return nil
	}
	j.Progress.Audience.Mute = true
	reportTo, err := j.resolve("report_to", j.Spec.ReportTo, false)
	if err == nil {
		j.Progress.Audience.ReportTo = reportTo
	}
	return err
}

// requesters returns those who get the requester's notices, and may reply as the requester.
func (j *Job) requesters() []reader {
	_ = j.checkAudience() // [Proceed] fails the job for it
	audience := j.Progress.Audience
	var readers []reader
	for _, address := range audience.ReportTo {
		if address == j.From {
			readers = append(readers, reader{address: address})
		} else {
			readers = append(readers, reader{address, notice.Reporter})
		}
	}
	if !audience.Mute && j.From != "" {
		readers = append(readers, reader{address: j.From})
	}
	return readers
}

// listeners returns those of the requesters who hear of an event.
func (j *Job) listeners(event string) []reader {
	if j.IsRow() || j.IsChild() || j.Spec != nil && !j.Spec.Tells(event) {
		return nil
	}
	return slices.DeleteFunc(j.requesters(), func(r reader) bool { return j.Progress.Audience.Quiet && r.role == "" })
}

// isUnheard reports whether the job has nobody to tell of a rejection, and no caller who would see it.
func (j *Job) isUnheard() bool {
	return !j.IsRow() && !j.IsChild() && j.Caller == "" && len(j.requesters()) == 0
}

// copied returns the people on Cc who get the outcome.
func (j *Job) copied() []reader {
	if j.Spec == nil || !j.Spec.CopyCc || j.IsChild() {
		return nil
	}
	told := append([]string{j.From}, j.Progress.Audience.ReportTo...)
	var readers []reader
	for _, address := range people.Unique(j.Progress.Origin.Cc) {
		if allowed, _ := j.settings.MayWrite(j.Mailbox, address); allowed && !people.Among(told, address) && !j.isRobot(address) {
			readers = append(readers, reader{address, notice.Copied})
		}
	}
	return readers
}

// tell posts one of the requester's notices.
func (j *Job) tell(event string, words draft) {
	for _, to := range j.listeners(event) {
		j.post(j.write(event, to, words))
	}
}

// tellOutcome is tell for the notices that people on Cc get too.
func (j *Job) tellOutcome(event string, words draft) {
	j.tell(event, words)
	for _, to := range j.copied() {
		j.post(j.write(event, to, words))
	}
}

// write returns a notice in its reader's language, with the names of the people in it.
func (j *Job) write(event string, to reader, words draft) queue.Notice {
	_, language := j.settings.Reader(to.address, j.Spec)
	c := words(language)
	c.Language = language
	c.Name = j.nameOf(to.address)
	c.Role = to.role
	if to.role == notice.Copied {
		c.Correctable = false
		c.Form = nil
	}
	for _, address := range mentioned(c) {
		if name := j.nameOf(address); name != "" {
			set(&c.People, address, name)
		}
	}
	written := c.To(event, j.ID, to.address)[0]
	written.Mailbox = mailboxOfNotice(j.Mailbox)
	return written
}

// mailboxOfNotice leaves out the name of the main mailbox, which is the default.
func mailboxOfNotice(name string) string {
	if name == settings.MainMailbox {
		return ""
	}
	return name
}

func mentioned(c notice.Content) []string {
	addresses := slices.Concat([]string{c.From, c.By}, c.Approvers, c.For)
	for _, result := range c.Results {
		addresses = append(addresses, result.By, result.For)
	}
	for _, ahead := range c.Ahead {
		addresses = append(addresses, ahead.People...)
	}
	for _, exchange := range c.Exchanges {
		addresses = append(addresses, exchange.By)
	}
	return addresses
}

// nameOf returns someone's name from the people file or, for the requester, from their mail.
func (j *Job) nameOf(address string) string {
	if address == "" {
		return ""
	}
	name, _ := j.settings.Reader(address, j.Spec)
	if name == "" && address == j.From {
		return j.Name
	}
	return name
}

// language is the one in which the job's own fields are worded for its requester.
func (j *Job) language() string {
	if j.Spec == nil {
		return j.settings.Language
	}
	return j.Spec.Language
}

// resolve returns the addresses that a list of people comes to. key is the list's name in the settings.
// It is an error if the list comes to nobody or, with every, if any of its entries does.
func (j *Job) resolve(key string, entries settings.Entries, every bool) ([]string, error) {
	directory, err := j.settings.People()
	if err != nil {
		return nil, err
	}
	var addresses []string
	var lacking []catalog.Text
	for _, entry := range entries {
		found, err := directory.Resolve(entry, people.Request{Requester: j.From, Values: j.Params})
		if err != nil {
			lacking = append(lacking, textOf(err))
		}
		addresses = append(addresses, found...)
	}
	if len(addresses) == 0 || every && len(lacking) > 0 {
		return nil, catalog.ListComesToNobody.With(key, catalog.JoinWith(lacking, catalog.HistorySeparator))
	}
	for _, address := range addresses {
		if !j.mayAsk(address) {
			return nil, catalog.ListHasOutsider.With(key, address)
		}
	}
	return people.Unique(addresses), nil
}

// mayAsk reports whether someone may be asked or told about a job. A mailbox that is open to more people does not
// widen that. The caller has made sure that the people file can be read.
func (j *Job) mayAsk(address string) bool {
	allowed, _ := j.settings.Admits(j.settings.Recipients.Allow, address)
	return allowed
}
