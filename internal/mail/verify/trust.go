// Package verify decides whether a mail comes from the address in its From line, and whether a person sent it.
package verify

import (
	"fmt"
	"io"
	"strings"

	"github.com/emersion/go-message/textproto"
)

// Policy says what counts as proof of a sender.
type Policy struct {
	Verify     string // "dmarc", "microsoft365", "dkim" or "none"; anything else verifies nobody
	AuthservID string // for "dmarc": whose Authentication-Results to believe

	// LookupTXT finds DKIM keys, and may be called from several goroutines. If nil, the system's DNS is asked,
	// with a timeout. Any error but a *net.DNSError with IsNotFound set counts as temporary.
	LookupTXT func(name string) ([]string, error)
}

// Verdict is the answer about one mail.
type Verdict struct {
	Verified bool
	Reason   string // one English sentence for the operator, either way
	Header   string // the header behind the verdict, as "Name: value", if there is one
}

// Check decides whether a mail is from the bare address from, which is "" if the mail has no single one.
// raw is the whole mail, and is read only for "dkim". An error is a temporary DNS failure: there is no verdict
// yet, and the mail should be tried again later.
func (p Policy) Check(header textproto.Header, from string, raw io.Reader) (Verdict, error) {
	if !strings.Contains(from, "@") || domainOf(from) == "" || header.FieldsByKey("From").Len() > 1 {
		return refuse("", "The mail does not have exactly one readable From address."), nil
	}
	domain := domainOf(from)
	switch p.Verify {
	case "none":
		return accept("", `Senders are not checked, because verify is "none".`), nil
	case "dmarc":
		return checkDMARC(header, p.AuthservID, domain), nil
	case "microsoft365":
		return checkMicrosoft(header, domain), nil
	case "dkim":
		return p.checkDKIM(header, domain, raw)
	}
	return refuse("", "%q is not a way to verify senders.", p.Verify), nil
}

// domainOf takes an address, "@domain" or a domain.
func domainOf(address string) string {
	return strings.Map(lowerASCII, strings.TrimSuffix(address[strings.LastIndexByte(address, '@')+1:], "."))
}

// lowerASCII leaves other letters alone: Unicode's rules would turn the Kelvin sign into a "k".
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

func accept(header, reason string, args ...any) Verdict {
	verdict := refuse(header, reason, args...)
	verdict.Verified = true
	return verdict
}

func refuse(header, reason string, args ...any) Verdict {
	return Verdict{Reason: printable(fmt.Sprintf(reason, args...)), Header: printable(header)}
}

// printable makes what a stranger wrote fit for a log and a terminal.
func printable(text string) string {
	const longest = 2000
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r < ' ' || r > '~':
			return '?'
		}
		return r
	}, text)
}
