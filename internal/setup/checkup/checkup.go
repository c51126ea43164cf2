// Package checkup tries what the stages will need, and says what is wrong and how to fix it.
//
// Run changes nothing: it opens the inbox read-only, sends no mail, runs no program and writes no Redis key.
// The one file that it puts in the records' store, it removes again.
package checkup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mailrun/mailrun/internal/settings"
)

// A Level says how much a finding matters.
type Level int

// The levels, from the least to the worst.
const (
	OK      Level = iota
	Note          // nothing to fix
	Warning       // the robot works, but may do harm or lose something
	Problem       // a stage or a job will fail
)

func (l Level) String() string { return [...]string{"ok", "note", "warning", "problem"}[l] }

// A Finding is one line of the report. The text of a warning or a problem ends with its fix.
type Finding struct {
	Level Level
	Topic string
	Text  string
}

// Run checks everything, the servers side by side. A server that has not answered when ctx ends is a problem.
func Run(ctx context.Context, s *settings.Settings) []Finding {
	redis := report{topic: "redis"}
	var dispatched map[string]bool
	var servers sync.WaitGroup
	servers.Go(func() { dispatched = redis.redis(ctx, s) })
	records := report{topic: "records"}
	servers.Go(func() { records.records(ctx, s) })
	checks := make([]*mailboxCheck, len(s.Mailboxes))
	for i, box := range s.Mailboxes {
		checks[i] = startMailboxCheck(ctx, &servers, box)
	}
	local := slices.Concat(overview(s), peopleFile(s), senders(s), recipients(s), mailboxes(s), schedules(s), secrets(s), certificates(s), templates(s), programs(s))
	servers.Wait()
	findings := slices.Concat(local, redis.findings, records.findings)
	for _, check := range checks {
		findings = append(findings, check.findings(s, dispatched[check.box.Name])...)
	}
	return findings
}

// report gathers the findings on one topic.
type report struct {
	topic    string
	findings []Finding
}

func (r *report) add(level Level, format string, args ...any) {
	r.findings = append(r.findings, Finding{level, r.topic, fmt.Sprintf(format, args...)})
}

// fail reports each line of an error that holds its own fix.
func (r *report) fail(err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		r.add(Problem, "%s", line)
	}
}

// orOK returns the findings or, if there are none, says what was found in order.
func (r *report) orOK(format string, args ...any) []Finding {
	if len(r.findings) == 0 {
		r.add(OK, format, args...)
	}
	return r.findings
}

// Count writes "1 mail" or "2 mails".
func Count(n int, thing string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(thing, "s"):
		thing += "es"
	default:
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}
