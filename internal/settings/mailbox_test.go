package settings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/settings"
)

const (
	mailServers = `imap = { host = "imap.example.com", username = "robot", password_env = "ROBOT", archive = "Done", max_age = "24h" }
smtp = { host = "smtp.example.com", username = "robot", password_env = "ROBOT", per_minute = 30 }
`
	graphServer = `graph = { user = "robot@example.com", archive = "Done" }
oauth = { flow = "client_credentials", tenant = "t", client_id = "c", client_secret_env = "SECRET" }
`
	invoices = "[[mailbox]]\nname = \"invoices\"\naddress = \"invoices@example.com\"\n"
)

func TestMailboxInheritsWhatItLeavesOut(t *testing.T) {
	s := mustLoad(t, least+mailServers+invoices+`imap = { username = "invoices", password_file = "/pw" }
smtp = { per_minute = 5 }
senders = { allow = ["*"] }
`)
	m := s.Mailbox("invoices")
	got := fmt.Sprintln(m.IMAP.Addr(), m.IMAP.Username, m.IMAP.PasswordEnv == "", m.Reading.Archive, m.Reading.MaxAge,
		m.SMTP.Username, m.SMTP.PasswordEnv, m.Sending.PerMinute, m.Senders.Verify, m.Senders.Allow)
	if want := "imap.example.com:993 invoices true Done 24h0m0s robot ROBOT 5 none [*]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if main := s.Mailbox(""); main != s.Mailboxes[0] || main.Sending.PerMinute != 30 || s.Mailbox("other") != nil {
		t.Errorf("the main mailbox is %+v", main)
	}
}

func TestGraphMailboxReadsItsOwnAddress(t *testing.T) {
	t.Setenv("OTHER", "secret")
	s := mustLoad(t, least+graphServer+invoices+`oauth = { client_id = "d", client_secret_env = "OTHER" }`)
	m := s.Mailbox("invoices")
	got := fmt.Sprintln(m.Graph.User, m.Graph.URL, m.Reading.Archive, m.Graph.OAuth.Tenant, m.Graph.OAuth.ClientID)
	if want := "invoices@example.com https://graph.microsoft.com Done t d\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if slices.Contains(s.Environment(), "OTHER=secret") {
		t.Error("steps inherit a mailbox's secret")
	}
}

func TestOpenMailboxWidensNoOther(t *testing.T) {
	const supplier = "billing@supplier.test"
	other := invoices + `imap = { username = "invoices" }` + "\n"
	for name, c := range map[string]struct {
		text        string
		main, other bool
	}{
		"the other is open":   {least + mailServers + other + `senders = { allow = ["*"] }`, false, true},
		"main is open":        {strings.Replace(least, "*@example.com", "*", 1) + mailServers + other + `senders = { allow = ["*@example.com"] }`, true, false},
		"recipients is given": {least + mailServers + "recipients.allow = [\"*@example.org\"]\n" + other + `senders = { allow = ["*"] }`, false, false},
		"its own recipients":  {least + mailServers + other + `recipients = { allow = ["*@supplier.test"] }`, false, true},
	} {
		s := mustLoad(t, c.text)
		if mayWrite(t, s, "", supplier) != c.main || mayWrite(t, s, "invoices", supplier) != c.other || s.Recipients.Allow.Allows(supplier) {
			t.Errorf("%s: main %v, invoices %v, top level %v", name, mayWrite(t, s, "", supplier), mayWrite(t, s, "invoices", supplier), s.Recipients.Allow)
		}
		if !mayWrite(t, s, "invoices", "ops@example.org") {
			t.Errorf("%s: the admins are out of reach", name)
		}
	}
}

func TestMailboxProblems(t *testing.T) {
	for text, want := range map[string]string{
		mailServers + invoices:                               `mailbox "invoices": imap: it would read the same inbox as mailbox "main"`,
		strings.Replace(invoices, `"invoices"`, `"main"`, 1): "name: another mailbox has it",
		"[[mailbox]]\nname = \"a\"":                          `mailbox "a": address: give`,
		invoices + `unmatched = "keep"`:                      `unmatched: write "leave"`,
		mailServers + graphServer:                            "graph: it stands in for",
		"[graph]":                                            "graph.oauth: is missing",
		strings.Replace(graphServer, "archive = \"Done\"", `url = "http://graph.example.com"`, 1): "graph.url: must be",
	} {
		if _, err := load(t, least+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func mayWrite(t *testing.T, s *settings.Settings, mailbox, address string) bool {
	t.Helper()
	may, err := s.MayWrite(mailbox, address)
	if err != nil {
		t.Fatal(err)
	}
	return may
}
