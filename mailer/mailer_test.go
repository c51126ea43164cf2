package mailer

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
)

func TestAnIdleRunIsSilentAndDialsNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	must(t, r.run())
	same(t, "log", r.log.String(), "")
	same(t, "SMTP traffic", len(r.line.Requests()), 0)
	status, err := r.q.Status(t.Context())
	must(t, err)
	same(t, "no heartbeat", status.Stages["send"].Worked.IsZero(), false)
}

func TestOverlappingMailersSendEachNoticeOnceAndInOrder(t *testing.T) {
	t.Parallel()
	const jobs = 100
	r := newRig(t, testbed.SMTP(t).SMTP, "", "connections = 2")
	for job := range jobs {
		r.tell(job, aiko, threeEvents...)
	}
	var mailers sync.WaitGroup
	var done [3]int
	for i := range done {
		mailers.Go(func() {
			same(t, "error", Run(t.Context(), Options{Config: r.config, Progress: func(n int) { done[i] = n }}), nil)
		})
	}
	mailers.Wait()

	byJob, events := map[string][]string{}, r.events(aiko)
	for i, job := range r.headers(aiko, "X-Mailrun-Job") {
		byJob[job] = append(byJob[job], events[i])
	}
	for job := range jobs {
		same(t, "events", byJob[jobID(job)], threeEvents)
	}
	same(t, "progress", done[0]+done[1]+done[2], 3*jobs)
	same(t, "outbox", len(r.outbox(false)), 0)
	if connections := r.said("EHLO "); connections > 6 {
		t.Errorf("%d connections", connections)
	}
}

func TestMailersShareTheRate(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "per_minute = 7")
	for job := range 20 {
		r.tell(job, aiko, notice.Received)
	}
	var mailers sync.WaitGroup
	for range 2 {
		mailers.Go(func() { same(t, "error", Run(t.Context(), Options{Config: r.config}), nil) })
	}
	mailers.Wait()
	must(t, r.run())
	same(t, "sent and left", [2]int{len(r.smtp.Sent()), len(r.outbox(false))}, [2]int{7, 13})
}

func TestFollowingOutlastsOutages(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	stop := r.follow()
	r.tell(1, aiko, notice.Received)
	r.awaitEmptyOutbox()

	r.line.Cut() // as a server does to an idle connection
	r.redis.Cut()
	r.tell(1, aiko, notice.Started)
	r.awaitEmptyOutbox()
	must(t, stop())

	failed := r.line.Arm(testbed.Fault{Request: "EHLO", Before: true})
	stop = r.follow()
	r.tell(1, aiko, notice.Completed)
	<-failed
	r.awaitMails(3)
	must(t, stop())
	same(t, "events", r.events(aiko), threeEvents)
}

func TestStoppingFinishesTheMailUnderWayAndRecordsIt(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	mails := 0
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{Accept: func(embedded.Message) error {
		if mails++; mails == 5 { // inside the third batch
			stop()
		}
		return nil
	}}), "", "connections = 1")
	for job := range 20 {
		r.tell(job, aiko, notice.Received)
	}
	must(t, Run(ctx, Options{Config: r.config}))
	same(t, "sent and left", [2]int{len(r.smtp.Sent()), len(r.outbox(false))}, [2]int{5, 15})
	must(t, r.run())
	same(t, "sent, with no wait for a lease", len(r.smtp.Sent()), 20)
}

func TestSettingsWithoutAServer(t *testing.T) {
	t.Parallel()
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{}), "", "")
	text, err := os.ReadFile(r.config)
	must(t, err)
	without, _, _ := strings.Cut(string(text), "[smtp]")
	must(t, os.WriteFile(r.config, []byte(without), 0o600))
	if err := r.run(); !settings.Wrong(err) || !strings.Contains(err.Error(), "smtp.host") {
		t.Errorf("got %v", err)
	}
}
