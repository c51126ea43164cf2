package console

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

func minute(s *settings.Settings, t time.Time) string { return t.In(s.Zone).Format("2006-01-02 15:04") }

// length says roughly how long a time is.
func length(d time.Duration) catalog.Text {
	d = max(d, 0)
	switch {
	case d < time.Minute:
		return say("%d s", int(d.Seconds()))
	case d < 2*time.Hour:
		return say("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return say("%d h", int(d.Hours()))
	}
	return say("%d days", int(d.Hours()/24))
}

func seconds(n float64) catalog.Text { return length(time.Duration(n * float64(time.Second))) }

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.0f KB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20))
}

func count(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

// brief fits a text in a table's cell, on one line. Marks that reverse the direction of text are left out.
func brief(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) })
	return clip.Characters(strings.Join(words, " "), 140)
}

// nameOf returns someone's name in the people file, or "".
func nameOf(s *settings.Settings, address string) string {
	name, _ := s.Reader(address, nil)
	return name
}

func stepTitle(j office.Job, name string) catalog.Text {
	if j.Spec != nil && j.Spec.Step(name) != nil {
		return j.Spec.Step(name).Title()
	}
	return catalog.Plain(name)
}

// valueTitle returns the label of one of a job's values.
func valueTitle(j office.Job, name string) catalog.Text {
	if j.Spec == nil {
		return catalog.Plain(name)
	}
	for _, field := range slices.Concat(j.Fields(), j.Spec.Given(j.IsRow())) {
		if field.Name == name {
			return field.Title()
		}
	}
	return catalog.Plain(name)
}

func titleOf(j office.Job) catalog.Text {
	switch {
	case j.IsRow():
		return say("Row %d", j.Row)
	case brief(j.Subject) == "":
		return say("No subject")
	}
	return catalog.Plain(brief(j.Subject))
}

// failedAtRows reports whether a batch has stopped for its failed rows. Its stored reason has their count as it was then.
func failedAtRows(j office.Job) bool {
	return j.State == queue.Failed && j.Rows != nil && j.Rows.Failed > 0 && !j.Progress.RowsDone()
}

// summary is the line under a job's title in a list.
func summary(j office.Job) catalog.Text {
	switch {
	case j.Progress.Ask != nil:
		return say("waiting for %s", catalog.List(j.Progress.Ask.Pending()))
	case failedAtRows(j):
		return catalog.Text{}
	case j.Reason == "" && j.IsRow():
		result, _ := j.Progress.Output()
		return catalog.Plain(result)
	}
	return j.Why()
}

func rowCounts(rows *queue.Rows) catalog.Text {
	var counts []catalog.Text
	parts, _ := shares(rows)
	for _, part := range parts {
		counts = append(counts, part.Label())
	}
	return say("Rows: %s", catalog.JoinWith(counts, catalog.Text{EN: ", ", JA: "、"}))
}

// pausedBy words what Redis keeps about a held queue.
func pausedBy(stored string) catalog.Text {
	if who, byPerson := strings.CutPrefix(stored, "by "); byPerson {
		return say("Paused by %s", who)
	}
	return catalog.Text{EN: "Paused " + stored, JA: say("Paused after failures in a row").JA}
}

func wordsOfChange(line queue.Line) catalog.Text { return catalog.Change(line.What, line.WhatJA) }

// eventName is a notice's event. In English it is the word that X-Mailrun-Event has.
func eventName(event string) catalog.Text {
	for _, known := range []catalog.Text{
		say("received"), say("started"), say("status"), say("approval"), say("task"), say("question"), say("answer"),
		say("withdrawn"), say("help"), say("alert"), say("message"),
		catalog.State(notice.Completed), catalog.State(notice.Rejected), catalog.State(notice.Failed), catalog.State(notice.Cancelled),
	} {
		if event == known.EN {
			return known
		}
	}
	return catalog.Plain(event)
}

func fateOfMail(action string) catalog.Text {
	switch action {
	case "queue":
		return say("started a job")
	case "reply":
		return say("a reply")
	case "reject":
		return say("refused")
	case "ignore":
		return say("ignored")
	}
	return catalog.Plain(action)
}
