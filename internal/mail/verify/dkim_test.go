package verify

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"net"
	"strings"
	"testing"

	"github.com/emersion/go-msgauth/dkim"
)

func TestDKIM(t *testing.T) {
	const mail = "From: aiko@example.com\r\nSubject: run invoices\r\n\r\nmonth: 4\r\n"
	edKey := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	policy := Policy{Verify: "dkim", LookupTXT: func(name string) ([]string, error) {
		selector, domain, _ := strings.Cut(name, "._domainkey.")
		if domain != "example.com" {
			t.Errorf("looked up %s, which cannot vouch for the sender", name)
		}
		switch selector {
		case "ed":
			return []string{"v=DKIM1; k=ed25519; p=" + base64.StdEncoding.EncodeToString(edKey[ed25519.SeedSize:])}, nil
		case "rsa":
			public, err := x509.MarshalPKIXPublicKey(rsaKey.Public())
			return []string{"v=DKIM1; p=" + base64.StdEncoding.EncodeToString(public)}, err
		case "slow":
			return nil, &net.DNSError{Err: "i/o timeout", IsTimeout: true}
		}
		return nil, &net.DNSError{Err: "no such host", IsNotFound: true}
	}}
	sign := func(mail, selector, domain string) string {
		options := dkim.SignOptions{Domain: domain, Selector: selector, Signer: edKey, HeaderKeys: []string{"From", "Subject"}}
		if selector == "rsa" {
			options.Signer = rsaKey
		}
		var out strings.Builder
		if err := dkim.Sign(&out, strings.NewReader(mail), &options); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	good := sign(mail, "ed", "example.com")

	for _, c := range []struct {
		name, raw, reason   string
		verified, temporary bool
	}{
		{name: "ed25519", raw: good, verified: true},
		{name: "rsa", raw: sign(mail, "rsa", "example.com"), verified: true},
		{name: "saved with LF", raw: strings.ReplaceAll(good, "\r\n", "\n"), verified: true},
		{name: "also signed by others", raw: sign(sign(good, "slow", "example.com"), "slow", "example.net"), verified: true},
		{name: "unsigned", raw: mail, reason: "no DKIM signature"},
		{name: "another domain", raw: sign(mail, "slow", "example.net"), reason: "no DKIM signature by example.com"},
		{name: "text changed", raw: good + "month: 5\r\n", reason: "body hash"},
		{name: "subject changed", raw: strings.Replace(good, "invoices", "payroll", 1), reason: "did not verify"},
		{name: "subject added", raw: "Subject: run payroll\r\n" + good, reason: "two Subject"},
		{name: "From not covered", raw: strings.Replace(good, "h=From:", "h=", 1), reason: "From field not signed"},
		{name: "no key", raw: sign(mail, "gone", "example.com"), reason: "no valid key"},
		{name: "DNS down", raw: sign(mail, "slow", "example.com"), temporary: true},
	} {
		got, err := policy.Check(headerOf(t, c.raw), aiko, strings.NewReader(c.raw))
		if got.Verified != c.verified || (err != nil) != c.temporary || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s: %+v, %v", c.name, got, err)
		}
	}
}
