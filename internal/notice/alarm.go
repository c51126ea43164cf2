package notice

import (
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// Alarm is an alert in both languages, before it is addressed to anyone.
type Alarm struct {
	Kind     string
	Subject  catalog.Text
	Text     catalog.Text
	Process  string
	Log      string
	Remedies []Remedy
}

// Remedy is a command for an operator, and when to run it.
type Remedy struct {
	When    catalog.Text
	Command string
}

// Notices returns the alert for each admin in their own language, and for the alert command if there is one.
// job may be empty.
func (a Alarm) Notices(s *settings.Settings, job string) []queue.Notice {
	var notices []queue.Notice
	for _, admin := range s.AdminAddresses() {
		name, language := s.Reader(admin, nil)
		content := a.in(language)
		content.Name = name
		notices = append(notices, content.To(Alert, job, admin)...)
	}
	if s.AlertCommand != nil {
		notices = append(notices, a.in(s.Language).To(Alert, job, queue.AlertCommand)...)
	}
	return notices
}

func (a Alarm) in(language string) Content {
	content := Content{Kind: a.Kind, Language: language, Subject: a.Subject.In(language), Text: a.Text.In(language), Process: a.Process, Log: a.Log}
	for _, remedy := range a.Remedies {
		content.Fixes = append(content.Fixes, Fix{When: remedy.When.In(language), Command: remedy.Command})
	}
	return content
}
