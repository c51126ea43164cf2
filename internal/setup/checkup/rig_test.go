package checkup_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/setup/checkup"
	"github.com/mailrun/mailrun/internal/testbed"
)

// A rig is a robot's settings in parts, each of which a test may replace. It has a Redis and no mail servers.
type rig struct {
	t                                      *testing.T
	dir                                    string
	top, redis, imap, smtp, senders, steps string
}

func newRig(t *testing.T, redisArguments ...string) *rig {
	t.Parallel()
	return &rig{
		t: t, dir: t.TempDir(), top: `admins = ["ops@office.test"]`, redis: testbed.Redis(t, redisArguments...).URL,
		senders: "allow = [\"*@office.test\"]\nverify = \"dkim\"", steps: `function = "book"`,
	}
}

func table(name string, a auth.Account) string {
	return fmt.Sprintf("[%s]\nhost = %q\nport = %d\ntls = %q\nca_file = %q\nusername = %q\npassword_file = %q\n",
		name, a.Host, a.Port, a.TLS, a.CAFile, a.Username, a.PasswordFile)
}

func (r *rig) write(name, content string, mode os.FileMode) string {
	r.t.Helper()
	path := filepath.Join(r.dir, name)
	must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(r.t, os.WriteFile(path, []byte(content), mode))
	must(r.t, os.Chmod(path, mode))
	return path
}

func (r *rig) settings() *settings.Settings {
	r.t.Helper()
	s, err := settings.Load(r.write("mailrun.toml", fmt.Sprintf(
		"address = \"robot@office.test\"\n%s\n[redis]\nurl = %q\n%s\n%s\n[senders]\n%s\n[[process]]\nname = \"a\"\n%s\n",
		r.top, r.redis, r.imap, r.smtp, r.senders, r.steps), 0o644))
	must(r.t, err)
	return s
}

func (r *rig) check() results { return r.checkWithin(r.t.Context()) }

func (r *rig) checkWithin(ctx context.Context) results {
	return results{r.t, checkup.Run(ctx, r.settings())}
}

type results struct {
	t        *testing.T
	findings []checkup.Finding
}

func (r results) String() (text string) {
	for _, f := range r.findings {
		text += fmt.Sprintln(f.Level, f.Topic, f.Text)
	}
	return text
}

// has wants a finding with all these words.
func (r results) has(level checkup.Level, topic string, words ...string) {
	r.t.Helper()
	if !slices.ContainsFunc(r.findings, func(f checkup.Finding) bool {
		lacks := func(word string) bool { return !strings.Contains(f.Text, word) }
		return f.Level == level && f.Topic == topic && !slices.ContainsFunc(words, lacks)
	}) {
		r.t.Errorf("no %s on %s with %q in:\n%s", level, topic, words, r)
	}
}

// atMost wants nothing worse than level on these topics.
func (r results) atMost(level checkup.Level, topics ...string) {
	r.t.Helper()
	if slices.ContainsFunc(r.findings, func(f checkup.Finding) bool { return f.Level > level && slices.Contains(topics, f.Topic) }) {
		r.t.Errorf("something on %q is worse than %s:\n%s", topics, level, r)
	}
}

func (r results) omits(word string) {
	r.t.Helper()
	if strings.Contains(r.String(), word) {
		r.t.Errorf("%q is in:\n%s", word, r)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
