package dispatcher

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const meaningSettings = `
address = "Robot@example.com"
admins = ["ops@example.com"]
senders = { allow = ["*@example.com"], verify = "none" }
recipients = { allow = ["*@example.com"] }

[[process]]
name = "invoices"
subjects = ["run invoices"]
command = ["true"]
param = [{ name = "month" }, { name = "yen", type = "integer", default = "1" }]

[[process]]
name = "archive"
subjects = ["archive"]
match = { subject = "^archive|^order" }
command = ["true"]
`

func explainSample(t *testing.T, header, body string) Verdict {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mailrun.toml")
	if err := os.WriteFile(path, []byte(meaningSettings), 0o600); err != nil {
		t.Fatal(err)
	}
	verdict, err := Explain(path, strings.NewReader("From: aiko@example.com\n"+header+"\n\n"+body))
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func TestAMailThatIsNoRequestStartsNothing(t *testing.T) {
	const (
		subject  = "Subject: run invoices\n"
		password = "The password for the file in my previous mail is: Xk29mPq7"
	)
	for name, c := range map[string]struct{ header, body, action, reason string }{
		"only on Cc":        {subject + "To: ken@example.com\nCc: ROBOT@example.com", "", reject, "only on Cc"},
		"in To and Cc":      {subject + "To: robot@example.com\nCc: robot@example.com", "", enqueue, ""},
		"through an alias":  {subject + "To: payables@example.com", "", enqueue, ""},
		"on Cc, by match":   {"Subject: archive\nTo: ken@example.com\nCc: robot@example.com", "", enqueue, ""},
		"invitation":        {subject + "Content-Type: text/calendar; method=REQUEST", "BEGIN:VCALENDAR\nEND:VCALENDAR", reject, "invitation"},
		"confidential mode": {subject + "X-Gm-Locker: abc", "View the email", reject, "confidential mode"},
		"password":          {"Subject: [Password] run invoices", password, reject, "password"},
		"password by match": {"Subject: order 12", password, reject, "password"},
		"trouble":           {"Subject: run invoices failed again", "", reject, "report of trouble"},
	} {
		if got := explainSample(t, c.header, c.body); got.Action != c.action || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s: %s, %s", name, got.Action, got.Reason)
		}
	}
}

func TestExplainAccountsForEachValue(t *testing.T) {
	got := explainSample(t, "Subject: run invoices", "Hi,\nMonth:\n2026-04\n\n-- \nAiko\nmonth: May")
	want := []Source{{Name: "month", In: "text", Line: 3, Text: "2026-04", Layout: "value below"}, {Name: "yen", In: "default"}}
	if diff := cmp.Diff(want, got.Sources); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]PassedOver{{"month: May", "it is in or below the signature"}}, got.PassedOver); diff != "" {
		t.Error(diff)
	}
}

func TestAValueInDoubtDoesNotRunOnItsDefault(t *testing.T) {
	got := explainSample(t, "Subject: run invoices", "Total yen: 5000")
	if got.Action != reject || !strings.Contains(got.Reason, `"Total yen: 5000"`) || len(got.Params) > 0 {
		t.Errorf("got %s, %s, %v", got.Action, got.Reason, got.Params)
	}
}
