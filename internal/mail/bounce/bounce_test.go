package bounce

import (
	"os"
	"strings"
	"testing"
)

// The samples were written for this test, after the layouts that those servers use.
func sample(t testing.TB, server string) string {
	t.Helper()
	raw, err := os.ReadFile("testdata/" + server + ".eml")
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func TestEachServersFormat(t *testing.T) {
	for server, cause := range map[string]string{
		"exchange": "550 5.1.10 RESOLVER.ADR.RecipientNotFound; Recipient not found",
		"gmail":    "5.1.3 The email account that you tried to reach does not exist.",
		"postfix":  `5.1.1 unknown user: "mori"`,
		"exim":     "550 5.1.1 no such user",
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			report, isBounce := Read(strings.NewReader(strings.ReplaceAll(sample(t, server), "\n", lineEnd)))
			failure, failed := report.FailureOf("boss@example.com")
			if !isBounce || !failed || failure.Cause != cause || report.MessageID != "<original@example.com>" || report.Subject != "pay" {
				t.Errorf("%s: got %+v", server, report)
			}
			if _, failed := report.FailureOf("aiko@example.com"); failed || failure.AboutContent() {
				t.Errorf("%s: it is taken for another recipient's, or for one about files", server)
			}
		}
	}
}

func TestAReportWithoutTheMailNamesItInItsOwnHeader(t *testing.T) {
	cut, _, _ := strings.Cut(sample(t, "exchange"), "Content-Type: message/rfc822")
	report, isBounce := Read(strings.NewReader(cut))
	if !isBounce || report.MessageID != "<original@example.com>" || report.Subject != "" {
		t.Errorf("got %+v", report)
	}
}

func TestWhatIsNoBounce(t *testing.T) {
	postfix := sample(t, "postfix")
	for name, raw := range map[string]string{
		"a delay":            strings.Replace(postfix, "Action: failed", "Action: delayed", 1),
		"a delay from Gmail": strings.Replace(sample(t, "gmail"), "Action: failed", "Action: delayed", 1),
		"a delivery":         strings.Replace(postfix, "Action: failed", "Action: delivered", 1),
		"a person's copy":    strings.Replace(postfix, "Return-Path: <>", "Return-Path: <aiko@example.com>", 1),
		"an absence note":    "Return-Path: <>\nFrom: boss@example.com\nIn-Reply-To: <original@example.com>\n\n550 people are away.",
		"nothing":            "",
	} {
		if report, isBounce := Read(strings.NewReader(raw)); isBounce {
			t.Errorf("%s: got %+v", name, report)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, server := range []string{"exchange", "gmail", "postfix", "exim"} {
		f.Add(sample(f, server))
	}
	f.Fuzz(func(t *testing.T, raw string) {
		report, _ := Read(strings.NewReader(raw))
		for _, failure := range report.Failures {
			if strings.ContainsAny(failure.Cause, "\r\n\x1b") || len(failure.Cause) > 4*longestCause+4 {
				t.Errorf("the cause is %q", failure.Cause)
			}
		}
	})
}
