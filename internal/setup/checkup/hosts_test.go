package checkup

import (
	"testing"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/settings"
)

func TestAnExampleHostIsNotTried(t *testing.T) {
	for host, want := range map[string]bool{"mail.example.com": false, "EXAMPLE.com": false, "myexample.com": true, "example.com.test": true} {
		r := report{topic: "imap"}
		if tried := r.worthTrying(&auth.Account{Host: host}, "dispatch"); tried != want || !tried && r.findings[0].Level != Problem {
			t.Errorf("%s: tried is %v, with %v", host, tried, r.findings)
		}
	}
}

func TestVerificationMustSuitMicrosoft(t *testing.T) {
	for verify, want := range map[string]Level{"microsoft365": OK, "dkim": Warning, "dmarc": Warning} {
		box := &settings.Mailbox{Senders: settings.Senders{Verify: verify}}
		box.IMAP.Host = "outlook.office365.com"
		if found := sendersOf(box); len(found) != 1 || found[0].Level != want {
			t.Errorf("%s: %v", verify, found)
		}
	}
}
