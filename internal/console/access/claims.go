package access

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
)

// claims are what an issuer says about a person's address. Names such as preferred_username and upn look like
// addresses, but no issuer promises that their holder owns the mailbox, so they are not read.
type claims struct {
	Email string `json:"email"`
	// EmailVerified is the standard's word for it (OpenID Connect Core 5.1).
	EmailVerified any `json:"email_verified"`
	// DomainVerified is Entra ID's, which sends no email_verified and lets a tenant write any address into email.
	DomainVerified any `json:"xms_edov"`
	// HostedDomain is set by Google for a Workspace account.
	HostedDomain string `json:"hd"`
}

// vouchedAddress returns the person's address if the issuer stands behind it.
func (c claims) vouchedAddress(issuer string) (string, error) {
	address := strings.ToLower(c.Email)
	vouched := isTrue(c.EmailVerified)
	if c.EmailVerified == nil {
		vouched = isTrue(c.DomainVerified)
	}
	// A private Google account can be opened under a work address, and stays "verified" after its holder has left.
	if isGoogle(issuer) && c.HostedDomain == "" && !strings.HasSuffix(address, "@gmail.com") {
		vouched = false
	}
	// Lower case turns a few signs, such as the kelvin's, into plain letters, and so into someone else's address.
	if len(address) != len(c.Email) {
		vouched = false
	}
	switch {
	case vouched && people.IsAddress(address):
		return address, nil
	case isEntra(issuer):
		return "", catalog.AddressNotVouchedByEntra
	}
	return "", catalog.AddressNotVouched
}

// isTrue reads a claim that some issuers send as a boolean, and others as text.
func isTrue(claim any) bool { return claim == true || claim == "true" || claim == "1" }

func isGoogle(issuer string) bool { return issuer == "https://accounts.google.com" }

func isEntra(issuer string) bool { return strings.HasPrefix(issuer, "https://login.microsoftonline.") }
