package try

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// longestLog is how much of a failed step's log is shown, in bytes.
const longestLog = 2000

// transcript writes a trial down as the conversation that it was.
type transcript struct {
	options Options
	box     *sandbox.Sandbox
	// unwritten is held back until flush, which in a quiet trial comes only if it fails.
	unwritten bytes.Buffer
	// mails and ignored count those that have been written.
	mails, ignored int
	// shownTime is the last that was written.
	shownTime time.Time
}

func newTranscript(options Options, box *sandbox.Sandbox) *transcript {
	return &transcript{options: options, box: box}
}

func (t *transcript) printf(format string, args ...any) {
	fmt.Fprintf(&t.unwritten, format, args...)
	if !t.options.Quiet {
		t.flush()
	}
}

func (t *transcript) flush() { _, _ = t.unwritten.WriteTo(t.options.Out) }

func (t *transcript) title(path string) { t.printf("=== %s\n\n", path) }

func (t *transcript) note(format string, args ...any) { t.printf("("+format+")\n\n", args...) }

// quote sets text off from the line that says whose it is.
func (t *transcript) quote(text string) {
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		t.printf("%s\n", strings.TrimRight("  | "+line, " \r\n"))
	}
}

// showTime writes the time if the clock has been moved.
func (t *transcript) showTime(now time.Time) {
	if now.Sub(t.shownTime) >= time.Minute {
		t.printf("--- %s\n\n", now.In(t.box.Settings.Zone).Format("Mon 2006-01-02 15:04"))
		t.shownTime = now
	}
}

// catchUp writes the mails that have been carried since the last time, and why any got no answer.
func (t *transcript) catchUp(ctx context.Context) error {
	for _, m := range t.box.Post.All()[t.mails:] {
		t.mail(m)
		t.mails++
	}
	ignored, err := t.box.Queue.Ignored(ctx, t.mails)
	if err != nil {
		return err
	}
	for _, m := range slices.Backward(ignored[:max(len(ignored)-t.ignored, 0)]) {
		t.note("%s gets no answer: %s", m.From, m.Reason)
	}
	t.ignored = len(ignored)
	return nil
}

func (t *transcript) mail(m sandbox.Mail) {
	t.showTime(m.At)
	event := ""
	if m.Event != "" {
		event = "[" + m.Event + "] "
	}
	t.printf("%s -> %s  %s%s\n", m.From, m.To, event, notice.Untagged(m.Subject))
	t.quote(m.Text)
	for _, file := range m.Files {
		t.printf("  + %s (%d bytes)\n", file.Name, len(file.Data))
	}
	t.printf("\n")
}

func (t *transcript) call(c *call) {
	t.showTime(t.box.Settings.Now())
	t.printf("%s\n", c.what)
	t.quote(c.output)
	t.printf("\n")
}

// end lists the jobs, and gives the verdict.
func (t *transcript) end(sc *scenario, jobs []*engine.Job, unmet []string) {
	if !sc.expectsSomething() && len(unmet) == 0 {
		t.unwritten.Reset() // even a quiet trial then lists the jobs, since nothing else says how they ended
	}
	for _, j := range jobs {
		t.printf("job %s  %s  %s\n", j.ID, j.Process, describeJob(j))
		if j.State == queue.Failed || j.State == queue.Delayed {
			t.quote(clip.Tail(j.Log, longestLog))
		}
	}
	if len(unmet) > 0 {
		t.printf("\n%s\nFAIL  %s\n\n", strings.Join(unmet, "\n"), sc.path)
		t.flush()
		return
	}
	if sc.expectsSomething() {
		t.unwritten.Reset()
		t.printf("ok    %s\n", sc.path)
	} else {
		t.printf("played %s, which expects nothing\n", sc.path)
	}
	t.flush()
}

// save writes each mail as a file that a mail program opens.
func (t *transcript) save(scenario string) error {
	if t.options.Save == "" {
		return nil
	}
	if err := os.MkdirAll(t.options.Save, 0o700); err != nil {
		return err
	}
	stem := strings.TrimSuffix(filepath.Base(scenario), filepath.Ext(scenario))
	for _, m := range t.box.Post.All() {
		event := ""
		if slices.Contains(events, m.Event) { // a saved mail's header could be anything
			event = m.Event
		}
		name := fmt.Sprintf("%s-%02d-%s.eml", stem, m.Number+1, cmp.Or(event, "mail"))
		if err := os.WriteFile(filepath.Join(t.options.Save, name), m.Raw, 0o600); err != nil {
			return err
		}
	}
	return nil
}
