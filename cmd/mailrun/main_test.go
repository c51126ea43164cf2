package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mailrun/mailrun/internal/testbed"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mailrun": main})
}

// TestScripts runs the commands as an operator types them. A script's processes.toml holds its processes.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			imap, smtp := testbed.IMAP(t), testbed.SMTP(t)
			env.Values["imap"], env.Values["smtp"] = imap, smtp
			return os.WriteFile(filepath.Join(env.WorkDir, "mailrun.toml"), fmt.Appendf(nil, `address = "robot@example.com"
admins = ["ops@example.com"]
include = ["processes.toml"]
redis.url = %q
imap = { host = "127.0.0.1", port = %d, tls = "none", username = %q, password_file = %q }
smtp = { host = "127.0.0.1", port = %d, tls = "none" }
senders = { allow = ["*@example.com"], verify = "none" }
`, testbed.Redis(t).URL, imap.Account.Port, imap.Account.Username, imap.Account.PasswordFile, smtp.Account.Port), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// deliver FILE puts a mail in the inbox.
			"deliver": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Value("imap").(*testbed.IMAPServer).Deliver([]byte(strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")))
			},
			// sent prints every mail sent so far.
			"sent": func(ts *testscript.TestScript, _ bool, _ []string) {
				for _, message := range ts.Value("smtp").(*testbed.SMTPServer).Sent() {
					_, _ = ts.Stdout().Write(message.Raw)
				}
			},
			// keep NAME sets a variable to the last command's output.
			"keep": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
			// exits CODE ARGS... runs mailrun and checks how it exits.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := fmt.Sprint(ts.Exec("mailrun", args[1:]...)); got != "exit status "+args[0] {
					ts.Fatalf("got %s, want exit %s", got, args[0])
				}
			},
		},
	})
}

func TestTablesLineUpAndStayText(t *testing.T) {
	var rows table
	rows.add("経費", "\x1b[2Jx\ny")
	rows.add("a", 1)
	if got, want := rows.String(), "経費  �[2Jx y\na     1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
