package mailer

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/smtp"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed"
)

const finalDot = "\r\n.\r\n"

func TestARefusalHoldsUpOnlyItsOwnRecipient(t *testing.T) {
	t.Parallel()
	server := testbed.SMTP(t)
	r := newRig(t, server.SMTP, "", "")
	server.Refuse(aiko, "451 4.3.0 later")
	server.Refuse("gone@example.com", "550 5.1.1 no such user")
	for job, to := range []string{"gone@example.com", aiko, ken} {
		r.tell(job, to, threeEvents...)
	}
	must(t, r.run())
	same(t, "ken's", r.events(ken), threeEvents)
	same(t, "the admin's", r.events(ops), []string{notice.Alert})
	same(t, "waiting and dead", [2]int{len(r.outbox(false)), len(r.outbox(true))}, [2]int{3, 3})
	same(t, "warnings", strings.Count(r.log.String(), `"warn"`), 4)

	server.Refuse(aiko, "")
	server.Refuse("gone@example.com", "")
	must(t, r.run())
	same(t, "before retry_delay", r.events(aiko), nil)
	r.revive()
	must(t, r.run())
	same(t, "aiko's", r.events(aiko), threeEvents)
	same(t, "the revived", len(r.events("gone@example.com")), 3)
}

func TestWhatMayNotOrCannotBeSentIsDeadWithAnAlert(t *testing.T) {
	t.Parallel()
	for cause, n := range map[string]queue.Notice{
		"recipients.allow": {Event: notice.Message, To: "outsider@example.net", Content: "{}"},
		"own address":      {Event: notice.Message, To: "Robot@example.com", Content: "{}"},
		"cannot be read":   {Event: notice.Started, To: aiko, Content: "{"},
		"does not know":    {Event: "later", To: aiko, Content: "{}"},
	} {
		r := newRig(t, testbed.SMTP(t).SMTP, "", "")
		r.post(n)
		must(t, r.run())
		same(t, "mails", len(r.smtp.Sent()), 1)
		same(t, "the admin's", r.events(ops), []string{notice.Alert})
		has(t, r.lastMail().Text, cause, n.To, "mailrun outbox retry", "mailrun outbox drop "+r.outbox(true)[0].ID)
	}
}

func TestOnlyTheAlertCommandHearsOfADeadAlert(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "sh")
	server := testbed.SMTP(t)
	r := newRig(t, server.SMTP, `alert_command = ["sh", "-c", "cat >> paged"]`+"\nlanguage = 'ja'", "")
	server.Refuse("*", "550 5.1.1 no such user")
	r.tell(1, aiko, threeEvents...)
	must(t, r.run())
	same(t, "waiting and dead", [2]int{len(r.outbox(false)), len(r.outbox(true))}, [2]int{0, 4})
	paged, err := os.ReadFile(filepath.Join(filepath.Dir(r.config), "paged"))
	must(t, err)
	has(t, string(paged), aiko+" 宛てのメールを送信できませんでした", ops+" 宛てのメールを送信できませんでした")
}

func TestAnUnreachableServerCostsNoAttempt(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	r.tell(1, aiko, threeEvents...)
	r.line.Down()
	if err := r.run(); err == nil || !strings.Contains(err.Error(), r.line.Addr) || mail.IsRefusal(err) {
		t.Fatalf("got %v", err)
	}
	for _, n := range r.outbox(false) {
		same(t, "attempts", n.Attempts, 0)
	}
	r.line.Heal()
	must(t, r.run())
	same(t, "events", r.events(aiko), threeEvents)
}

func TestAWrongPasswordIsTriedOnce(t *testing.T) {
	t.Setenv("ROBOT_PASSWORD", "wrong")
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{Password: "right"}), "", "username = 'robot'\npassword_env = 'ROBOT_PASSWORD'")
	for job := range 10 {
		r.tell(job, aiko, notice.Received)
	}
	same(t, "declined", mail.IsRefusal(r.run()), true)
	same(t, "logins", r.said("AUTH "), 1)
	same(t, "waiting", len(r.outbox(false)), 10)
}

func TestAQuotaKillsNothing(t *testing.T) {
	t.Parallel()
	server := testbed.SMTP(t)
	r := newRig(t, server.SMTP, "", "")
	server.Refuse("*", "550 5.4.5 Daily user sending limit exceeded")
	for job := range 10 {
		r.tell(job, aiko, notice.Received)
	}
	if err := r.run(); err == nil || !strings.Contains(err.Error(), "5.4.5") {
		t.Fatalf("got %v", err)
	}
	same(t, "waiting and dead", [2]int{len(r.outbox(false)), len(r.outbox(true))}, [2]int{10, 0})
	server.Refuse("*", "")
	must(t, r.run())
	same(t, "sent while the refused one waits", len(r.smtp.Sent()), 9)
}

func TestFollowingPausesAfterAQuota(t *testing.T) {
	t.Parallel()
	var first sync.Once
	var refused time.Time
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{Refuse: func(string) (reply string) {
		first.Do(func() { refused, reply = time.Now(), "550 5.4.5 Daily user sending limit exceeded" })
		return reply
	}}), "", "retry_delay = '1500ms'")
	r.tell(1, aiko, notice.Received)
	r.tell(2, ken, notice.Received)
	stop := r.follow()
	r.awaitMails(2)
	must(t, stop())
	if pause := r.smtp.Sent()[0].At.Sub(refused); pause < 1500*time.Millisecond {
		t.Errorf("the next mail came after %s", pause)
	}
}

func TestARefusedFurtherConnectionIsNoOutage(t *testing.T) {
	t.Parallel()
	var struck <-chan struct{}
	mails := 0
	r := newRig(t, startSMTP(t, embedded.SMTPOptions{Accept: func(embedded.Message) error {
		if mails++; mails == 2 {
			<-struck
		}
		return nil
	}}), "", "connections = 2")
	for job := range 20 {
		r.tell(job, aiko, notice.Received)
	}
	struck = r.line.Arm(testbed.Fault{Request: "EHLO", Skip: 1, Before: true})
	must(t, r.run())
	same(t, "sent", len(r.smtp.Sent()), 20)
}

func TestAMailWhoseAnswerWasCutIsResentAsTheSameMail(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	r.tell(1, aiko, threeEvents...)
	r.line.Arm(testbed.Fault{Request: finalDot})
	if r.run() == nil {
		t.Fatal("no error")
	}
	r.revive()
	must(t, r.run())
	same(t, "events", r.events(aiko), append([]string{notice.Received}, threeEvents...))
	ids, dates := r.headers(aiko, "Message-ID"), r.headers(aiko, "Date")
	if ids[0] != ids[1] || dates[0] != dates[1] || ids[1] == ids[2] {
		t.Errorf("got %q and %q", ids, dates)
	}
}

func TestALostAnswerFromRedisDoublesNoMail(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	r.tell(1, aiko, threeEvents...)
	struck := r.redis.Arm(testbed.Fault{Request: `"verdict":"sent"`})
	must(t, r.run())
	<-struck
	same(t, "events", r.events(aiko), threeEvents)
}

func TestASlowMailKeepsItsLease(t *testing.T) {
	t.Parallel()
	var r *rig
	r = newRig(t, startSMTP(t, embedded.SMTPOptions{Accept: func(embedded.Message) error {
		time.Sleep(1500 * time.Millisecond)
		taken, _, err := r.q.MailCourier(0).Take(t.Context(), 1)
		same(t, "taken by another mailer", len(taken), 0)
		return err
	}}), "lease = '1s'", "connections = 1")
	r.tell(1, aiko, notice.Received)
	must(t, r.run())
	same(t, "sent and left", [2]int{len(r.smtp.Sent()), len(r.outbox(false))}, [2]int{1, 0})
}

func TestNoMailStartsPastItsLease(t *testing.T) {
	t.Parallel()
	r := newRig(t, testbed.SMTP(t).SMTP, "", "")
	r.tell(1, aiko, notice.Received)
	c := r.connection()
	batch, _, err := c.courier.Take(t.Context(), 1)
	must(t, err)
	beforeAFreeze := time.Now().Add(-time.Minute)
	must(t, c.sendBatch(t.Context(), t.Context(), batch, beforeAFreeze))
	same(t, "SMTP traffic", len(r.line.Requests()), 0)
}

func TestPutOffForFiveDays(t *testing.T) {
	t.Parallel()
	server := testbed.SMTP(t)
	server.Refuse("*", "452 4.2.2 mailbox full")
	conn, err := smtp.Dial(t.Context(), &server.Account, "")
	must(t, err)
	defer conn.Close()
	later, old := conn.Send(t.Context(), mail.Message{From: ops, To: aiko}), time.Now().Add(-giveUpAfter-time.Hour)

	same(t, "young", fateOf(queue.Notice{Created: time.Now(), Attempts: 99}, later), putOff)
	same(t, "old, but hardly tried", fateOf(queue.Notice{Created: old}, later), putOff)
	same(t, "old", fateOf(queue.Notice{Created: old, Attempts: 99}, later), dead)
	same(t, "old, in an outage", fateOf(queue.Notice{Created: old, Attempts: 99}, errors.New("cut")), interrupted)
	for attempts, want := range map[int]time.Duration{0: time.Minute, 3: 8 * time.Minute, 6: time.Hour, 999: time.Hour} {
		same(t, "delay", delayAfter(time.Minute, attempts), want)
	}
}
