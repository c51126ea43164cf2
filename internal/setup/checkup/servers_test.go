package checkup_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/setup/checkup"
	"github.com/mailrun/mailrun/internal/testbed"
)

const request = "From: aiko@office.test\r\nSubject: a\r\n\r\nPlease.\r\n"

func (r *rig) redisClient() *redis.Client {
	options, err := redis.ParseURL(r.redis)
	must(r.t, err)
	client := redis.NewClient(options)
	r.t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestItChangesNothing(t *testing.T) {
	r := newRig(t)
	box, out := testbed.IMAP(t), testbed.SMTP(t, testbed.TLS(auth.StartTLS))
	box.Deliver([]byte(request))
	line := testbed.Proxy(t, box.Addr)
	r.imap, r.smtp = table("imap", *line.Reroute(box.Account)), table("smtp", out.Account)
	r.top += "\nalert_command = [\"./page.sh\"]"
	r.write("page.sh", "#!/bin/sh\nexit 1\n", 0o755)

	found := r.check()
	found.has(checkup.OK, "imap", "1 mail for the robot")
	found.has(checkup.OK, "smtp", "signed in")
	found.has(checkup.Warning, "imap", `no folder "Archive"`)
	found.has(checkup.Warning, "imap", `no folder "Rejected"`)
	found.atMost(checkup.Warning, "imap", "smtp", "redis")

	said := strings.Join(line.Requests(), "")
	for _, command := range []string{" SELECT ", " CREATE ", " STORE ", " MOVE ", "BODY["} {
		if strings.Contains(said, command) || !strings.Contains(said, " EXAMINE ") {
			t.Errorf("it should EXAMINE, and not%s:\n%s", command, said)
		}
	}
	if keys, err := r.redisClient().Keys(t.Context(), "*").Result(); err != nil || len(keys) > 0 || len(out.Sent()) > 0 {
		t.Errorf("Redis has %q (%v), and %d mails were sent", keys, err, len(out.Sent()))
	}
}

func TestASoundRobotHasNoWarning(t *testing.T) {
	r := newRig(t, "--appendfsync", "always", "--maxmemory", "1gb")
	box := testbed.IMAP(t, testbed.TLS(auth.ImplicitTLS))
	for _, folder := range []string{"Archive", "Rejected"} {
		must(t, box.Client().Create(folder, nil).Wait())
	}
	r.imap, r.smtp = table("imap", box.Account), table("smtp", testbed.SMTP(t).Account)
	r.check().atMost(checkup.Note, "settings", "senders", "recipients", "secrets", "programs", "redis", "imap", "smtp")
}

func TestEveryRefusedLoginIsListedWithoutItsPassword(t *testing.T) {
	r := newRig(t, "--requirepass", "right")
	box, out := testbed.IMAP(t).Account, testbed.SMTP(t, testbed.TLS(auth.StartTLS)).Account
	box.PasswordFile = r.write("password", "wrong-s3cret", 0o600)
	out.PasswordFile = box.PasswordFile
	r.imap, r.smtp = table("imap", box), table("smtp", out)
	r.redis = strings.Replace(r.redis, "//", "//:wrong-s3cret@", 1)

	found := r.check()
	for _, topic := range []string{"imap", "smtp", "redis"} {
		found.has(checkup.Problem, topic, "127.0.0.1", "; check", "password")
	}
	found.omits("s3cret")
}

func TestServersThatAreDownOrSilent(t *testing.T) {
	for name, fault := range map[string]func(*testbed.FaultProxy){"down": (*testbed.FaultProxy).Down, "silent": (*testbed.FaultProxy).Stall} {
		t.Run(name, func(t *testing.T) {
			r, box := newRig(t), testbed.IMAP(t, testbed.Embedded())
			line := testbed.Proxy(t, box.Addr)
			fault(line)
			r.imap, r.smtp, r.redis = table("imap", *line.Reroute(box.Account)), table("smtp", *line.Reroute(box.Account)), "redis://"+line.Addr
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()

			found := r.checkWithin(ctx)
			found.has(checkup.Problem, "imap", line.Addr, "; check imap.host")
			found.has(checkup.Problem, "smtp", line.Addr, "; check smtp.host")
			found.has(checkup.Problem, "redis", line.Addr, "; start Redis")
		})
	}
}

func TestAMissingInboxOrSecret(t *testing.T) {
	r, box := newRig(t), testbed.IMAP(t).Account
	r.imap = table("imap", box) + `inbox = "Requests"`
	box.PasswordFile = r.write("password", "", 0o600)
	r.smtp = table("smtp", box)
	found := r.check()
	found.has(checkup.Problem, "imap", `"Requests"`, "check the inbox setting")
	found.has(checkup.Problem, "smtp", "is empty; put the secret in it")
}

func TestAWorkersMachineNeedsNoMailServers(t *testing.T) {
	found := newRig(t).check()
	found.has(checkup.Warning, "imap", "dispatch cannot run here")
	found.has(checkup.Warning, "smtp", "send cannot run here")
	found.atMost(checkup.Warning, "settings", "programs", "redis", "imap", "smtp")
}

func TestMailThatIsAlreadyInTheInbox(t *testing.T) {
	r, box := newRig(t), testbed.IMAP(t)
	ago := func(days int) time.Time { return time.Now().AddDate(0, 0, -days) }
	for _, days := range []int{30, 10, 2, 1} {
		box.DeliverAt([]byte(request), ago(days))
	}
	box.DeliverAt([]byte(request), ago(1), imap.FlagDeleted)
	since := func(days int) results {
		r.imap = table("imap", box.Account) + "since = " + ago(days).Format(time.RFC3339)
		return r.check()
	}
	since(20).has(checkup.Warning, "imap", "1 mail older than max_age")
	since(5).omits("max_age")
	since(5).omits("first dispatch")
	since(-1).has(checkup.Warning, "imap", "is never taken", "correct since")

	r.imap = table("imap", box.Account)
	found := r.check()
	found.has(checkup.Warning, "imap", "first dispatch will act on 2 mails", "since = 2")
	found.has(checkup.Warning, "imap", "2 mails older than max_age")

	q, err := r.settings().Queue(t.Context())
	must(t, err)
	defer q.Close()
	must(t, q.Beat(t.Context(), "dispatch", "here", nil, nil))
	r.check().omits("first dispatch")
}

func TestRedisThatCanForget(t *testing.T) {
	for arguments, want := range map[string]string{
		"--appendonly no":        "appendonly yes",
		"--maxmemory 0":          "maxmemory with",
		"--appendfsync everysec": "appendfsync always",
		"--maxmemory 64mb --maxmemory-policy allkeys-lru":  "maxmemory-policy noeviction",
		"--maxmemory 64mb --maxmemory-policy volatile-ttl": "maxmemory-policy noeviction",
	} {
		t.Run(arguments, func(t *testing.T) {
			found := newRig(t, strings.Fields(arguments)...).check()
			found.has(checkup.Warning, "redis", "CONFIG SET "+want)
			found.atMost(checkup.Warning, "redis")
		})
	}
}

func TestRedisThatHidesItsSettings(t *testing.T) {
	found := newRig(t, "--rename-command", "CONFIG", "", "--maxmemory", "1gb").check()
	found.has(checkup.Note, "redis", "appendfsync always")
	found.atMost(checkup.Note, "redis")
}

func TestRedisWithNewerData(t *testing.T) {
	r := newRig(t)
	must(t, r.redisClient().Set(t.Context(), "{mailrun}:format", "99", 0).Err())
	found := r.check()
	found.has(checkup.Problem, "redis", "upgrade mailrun")
	found.omits("start Redis")
}

func TestGraphsMissingPermissionIsNamed(t *testing.T) {
	r, graph := newRig(t), testbed.Graph(t)
	r.imap = graph.Table(graph.Addr)
	r.check().atMost(checkup.Warning, "graph")
	for _, permission := range []string{"Mail.ReadWrite", "Mail.Send"} {
		graph.Deny(permission)
		found := r.check()
		found.has(checkup.Problem, "graph", "403", permission)
		found.omits("s3cret")
	}
	if len(graph.Sent()) > 0 {
		t.Error("a mail was sent")
	}
}

func TestARefusedAccountIsFoundWithoutAMail(t *testing.T) {
	r, out := newRig(t), testbed.SMTP(t)
	r.smtp = table("smtp", out.Account) + `helo = "robot.office.test"`
	out.Refuse("*", "550 5.1.1 a relay need not know the robot")
	r.check().atMost(checkup.OK, "smtp")
	out.Refuse("*", "430 4.2.0 STOREDRV; mailbox logon failure")
	r.check().has(checkup.Problem, "smtp", "mailbox logon failure")
}

func TestTheTestMailGoesOnlyWhereNoticesMay(t *testing.T) {
	r, out := newRig(t), testbed.SMTP(t)
	r.smtp = table("smtp", out.Account)
	out.Refuse("gone@office.test", "550 5.1.1 no such user")
	s := r.settings()
	send := func(to string) results { return results{t, checkup.SendTest(t.Context(), s, s.Mailboxes[0], to)} }
	send("aiko@office.test").has(checkup.OK, "test mail", "aiko@office.test")
	send("gone@office.test").has(checkup.Problem, "test mail", "no such user")
	send("someone@elsewhere.test").has(checkup.Problem, "test mail", "recipients.allow")
	send("robot@office.test").has(checkup.Problem, "test mail", "is the robot")
	if sent := out.Sent(); len(sent) != 1 || sent[0].To[0] != "aiko@office.test" {
		t.Errorf("%d mails were sent", len(sent))
	}
}

func TestRedisThatHidesItsSettingsButCanForget(t *testing.T) {
	found := newRig(t, "--rename-command", "CONFIG", "", "--appendonly", "no", "--maxmemory-policy", "allkeys-lru").check()
	found.has(checkup.Warning, "redis", "appendonly no")
	found.has(checkup.Warning, "redis", "allkeys-lru")
}

func TestRedisUnderAPrivateCA(t *testing.T) {
	r := newRig(t)
	addr, caFile := testbed.BehindTLS(t, r.redisClient().Options().Addr)
	r.redis = "rediss://" + addr
	r.check().has(checkup.Problem, "redis", "redis.ca_file")
	r.imap = "ca_file = '" + caFile + "'" // This part of the settings follows [redis].
	r.check().has(checkup.OK, "redis", "it answers")
}
