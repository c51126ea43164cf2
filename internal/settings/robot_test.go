package settings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRobotSettingsAreChecked(t *testing.T) {
	for keys, want := range map[string]string{
		`command = ["a"], stop = []`:                                  "stop: give the program",
		`function = "f", session = true`:                              "session: is for a step with a command",
		`command = ["a"], output_charset = "klingon"`:                 `output_charset: "klingon" is not known`,
		`command = ["a"], output_charset = "utf-16", session = true`:  "cannot answer in UTF-16",
		`command = ["a"], secrets = { "A=B" = "file" }`:               "cannot name a variable",
		`command = ["a"], secrets = { MAILRUN_JOB = "file" }`:         "mailrun's own",
		`command = ["a"], secrets = { A = "" }`:                       "give the file that holds A",
		`command = ["a"], output_charset = "cp932", session = true  `: "<nil>",
	} {
		_, err := load(t, least+`process = [{ name = "p", step = [{ name = "s", `+keys+` }] }]`)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}

func TestSecretsAreFoundInEveryTable(t *testing.T) {
	for _, name := range []string{"MAIN", "INVOICES", "API", "REDIS"} {
		t.Setenv(name, "secret of "+name)
	}
	s := mustLoad(t, `address = "robot@example.com"
admins = ["ops@example.com"]
senders = { allow = ["*@example.com"], verify = "none" }
redis = { url = "redis://:in-url@127.0.0.1", password_env = "REDIS" }
imap = { host = "h", username = "u", password_env = "MAIN", ca_file = "ca" }
smtp = { host = "h", username = "u", password_file = "smtp" }
mailbox = [{ name = "invoices", address = "invoices@example.com", imap = { username = "i", password_env = "INVOICES" } }]
access = [{ name = "erp", token_env = "API", role = "view" }]
process = [{ name = "p", subjects = ["p"], command = ["a"], secrets = { ERP = "erp" } }]`,
		"ca", "public", "smtp", "secret of smtp\n", "erp", `{"type": "x", "private_key": "the key"}`)
	got := slices.Compact(slices.Sorted(slices.Values(s.SecretValues())))
	want := []string{"in-url", "secret of API", "secret of INVOICES", "secret of MAIN", "secret of REDIS", "secret of smtp", "the key"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	inherited := slices.DeleteFunc(s.Environment(), func(variable string) bool { return !strings.Contains(variable, "=secret of") })
	if !slices.Equal(inherited, []string{"REDIS=secret of REDIS"}) {
		t.Errorf("steps inherit %q", inherited)
	}
}
