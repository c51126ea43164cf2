package settings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/settings"
)

const least = `address = "Robot <robot@example.com>"
admins = ["Ops@example.org"]
senders = { allow = ["*@example.com"], verify = "none" }
`

const process = "[[process]]\nname = \"a\"\ncommand = [\"a\"]\n"

func load(t *testing.T, text string, others ...string) (*settings.Settings, error) {
	dir := t.TempDir()
	for pair := range slices.Chunk(append(others, "mailrun.toml", text), 2) {
		if err := os.WriteFile(filepath.Join(dir, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return settings.Load(filepath.Join(dir, "mailrun.toml"))
}

func mustLoad(t *testing.T, text string, others ...string) *settings.Settings {
	t.Helper()
	s, err := load(t, text, others...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDefaults(t *testing.T) {
	s := mustLoad(t, "\ufeff"+strings.ReplaceAll(least+process, "\n", "\r\n"))
	step := s.Processes[0].Steps[0]
	got := fmt.Sprint(s.Lease, s.Retention, s.IMAP.Port, s.IMAP.MaxAge, s.SMTP.Port, s.SMTP.Connections, s.Limits.MailMB, s.Processes[0].Slots, step.Timeout, step.Attempts, s.Recipients.Allow)
	if want := "30s 2160h0m0s 993 168h0m0s 587 3 50 1 1h0m0s 3 [*@example.com ops@example.org]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestProblemsNameTheKeyAndTheFix(t *testing.T) {
	steps := "[[process]]\nname = \"a\"\nparam = [{ name = \"n\", type = \"integer\" }]\nstep = [%s]\n"
	for text, want := range map[string]string{
		process + `timeuot = "1s"`:           `:7: process.timeuot: unknown key: did you mean "timeout"?`,
		process + `lease = "1s"`:             "lease: unknown key: it belongs in another table",
		"[imap]\npassword = \"hunter2\"":     "imap.password: unknown key: keep it out of this file",
		`lease = "soon"`:                     `mailrun.toml: lease: write a length of time`,
		`lease = 30`:                         `lease: write a length of time`,
		`slots = 0`:                          "slots: write a whole number of 1 or more",
		`language = 5`:                       "language: write the value in double quotes",
		`alert_command = "./page.sh"`:        "alert_command: write a list",
		`timezone = "Tokyo"`:                 `timezone: "Tokyo" is not known`,
		`hours = "weekdays"`:                 "hours: ",
		`include = ["absent.toml"]`:          "include: there is no file",
		`recipients.allow = ["example.com"]`: "recipients.allow: \"example.com\" is not understood",
		`imap.charset = "klingon"`:           "imap.charset: ",
		`imap.archive = "inbox"`:             "imap.archive: must be another folder",
		`smtp = { host = "h", tls = "ssl" }`: "smtp.tls: ",
		process + "param = [{ name = \"k\", choices = [\"Meal\"] }]\nwhen = \"k in ['meal']\"": `when: k never arrives as "meal"`,
		process + "param = [{ name = \"d\", type = \"date\" }]\nwhen = \"'2027/4/1' < d\"":     `when: d never arrives as "2027/4/1"`,
		process + process:                                                         `two processes are called "a"`,
		process + `key = "x"`:                                                     `process "a": key: `,
		process + `pattern = "("`:                                                 `process "a": pattern: `,
		process + `per_row = true`:                                                "column: a per_row step needs",
		process + `step = [{ name = "s", command = ["x"] }]`:                      "with steps, put command",
		fmt.Sprintf(steps, `{ name = "s" }`):                                      `step "s": command: give one of`,
		fmt.Sprintf(steps, `{ name = "s", approvers = ["*"] }`):                   "approvers: \"*\" is not a bare address",
		fmt.Sprintf(steps, `{ name = "s", command = ["x"], timeout = 5 }`):        "timeout: write a length of time",
		fmt.Sprintf(steps, `{ name = "s", command = ["x"], when = "m > 1" }`):     "when: unknown name m",
		fmt.Sprintf(steps, `{ name = "s", command = ["x"], when = "n + 1" }`):     "when: expected bool",
		fmt.Sprintf(steps, `{ name = "s", command = ["x"], when = "n > 'ten'" }`): "when: invalid operation",
	} {
		_, err := load(t, least+text)
		if got := fmt.Sprint(err); !settings.Wrong(err) || !strings.Contains(got, want) || !strings.Contains(got, "mailrun.toml") || strings.Contains(got, "hunter2") {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestEveryProblemAtOnce(t *testing.T) {
	_, err := load(t, "")
	for _, key := range []string{"address", "admins", "senders.allow", "senders.verify"} {
		if !strings.Contains(fmt.Sprint(err), ": "+key+": ") {
			t.Errorf("%s is not named in:\n%v", key, err)
		}
	}
}

func TestIncludedProcessesInheritHours(t *testing.T) {
	s := mustLoad(t, least+"timezone = \"Asia/Tokyo\"\nhours = \"Mon-Fri 09:00-17:00\"\ninclude = [\"p*.toml\"]\n",
		"p1.toml", process, "p2.toml", strings.Replace(process, `"a"`, `"b"`, 1)+`hours = ""`)
	night := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	if s.Process("a").Calendar.Open(night) || !s.Process("b").Calendar.Open(night) {
		t.Error("a has the office's hours, and b its own")
	}
	if _, err := load(t, least+`include = ["p.toml"]`, "p.toml", process+"slotz = 1"); !strings.Contains(fmt.Sprint(err), "p.toml:4") {
		t.Errorf("the included file is not named: %v", err)
	}
}

func TestConditions(t *testing.T) {
	params := `param = [{ name = "count", type = "integer" }, { name = "urgent", type = "boolean" }, { name = "date", type = "date" }, { name = "type" }]`
	for _, c := range []struct{ when, given, want string }{
		{"count > 10", "count=11", "true"}, {"count > 10.5", "count=10", "false"}, {"count > 10", "", "error"}, {"count > 10", "count=x", "error"},
		{"count != nil && count > 10", "", "false"}, {"urgent", "urgent=true", "true"}, {"urgent", "", "error"}, {"not urgent", "", "error"},
		{"urgent && count > 1", "count=5", "error"}, {"date >= '2027-01-01'", "date=2027-04-01", "true"}, {"type in ['a', 'b']", "type=b", "true"},
	} {
		step := mustLoad(t, least+process+params+"\nwhen = \""+c.when+"\"").Processes[0].Steps[0]
		given := map[string]string{}
		if name, text, ok := strings.Cut(c.given, "="); ok {
			given[name] = text
		}
		applies, err := step.Applies(settings.Facts{Values: given})
		if got := map[bool]string{true: fmt.Sprint(applies), false: "error"}[err == nil]; got != c.want {
			t.Errorf("%s with %s: %s (%v), want %s", c.when, c.given, got, err, c.want)
		}
	}
}

func TestAllowLists(t *testing.T) {
	list := settings.Addresses{"*@example.com", "ken@example.org"}
	for address, want := range map[string]bool{
		"Aiko@Example.com": true, "ken@example.org": true, "aiko@example.org": false, "a@sub.example.com": false,
		"a@notexample.com": false, "a@example.com@example.net": false, "@example.com": false, "": false,
	} {
		if list.Allows(address) != want {
			t.Errorf("%q: want %t", address, want)
		}
	}
}

func TestStepsInheritNoMailSecret(t *testing.T) {
	for _, name := range []string{"A", "B", "MAILRUN_CONSOLE_TOKEN", "MAILRUN_PARAM_OUTER", "MAILRUN_ROW"} {
		t.Setenv(name, "hunter2")
	}
	t.Setenv("KEPT", "1")
	s := mustLoad(t, least+`imap = { host = "h", username = "u", password_env = "A" }
oauth = { flow = "client_credentials", tenant = "t", client_id = "c", client_secret_env = "B" }`)
	env := s.Environment()
	if strings.Contains(fmt.Sprint(env), "hunter2") || !slices.Contains(env, "KEPT=1") || !slices.Contains(env, "MAILRUN_CONFIG="+s.Path) {
		t.Error("want all but the secrets, and the settings' path")
	}
}
