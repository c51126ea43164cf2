package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/emersion/go-message/textproto"
	"github.com/emersion/go-msgauth/dkim"
)

const (
	maxSignatures = 10
	dnsTimeout    = 10 * time.Second
)

// checkDKIM looks for a valid signature by the sender's own domain. The library refuses one that does not
// cover From (RFC 6376 5.4), covers only part of the body, or uses SHA-1.
func (p Policy) checkDKIM(header textproto.Header, domain string, raw io.Reader) (Verdict, error) {
	signatures := header.Values("DKIM-Signature")
	if len(signatures) == 0 {
		return refuse("", "The mail has no DKIM signature."), nil
	}
	if name := doubledField(header); name != "" {
		return refuse("", "The mail has two %s headers, and a DKIM signature may cover only the lower one.", name), nil
	}
	checks, err := dkim.VerifyWithOptions(raw, &dkim.VerifyOptions{LookupTXT: p.keysOf(domain), MaxVerifications: maxSignatures})
	if err != nil && !errors.Is(err, dkim.ErrTooManySignatures) {
		return refuse("", "The mail could not be read for DKIM: %v.", err), nil
	}
	verdict := refuse("DKIM-Signature: "+signatures[0], "The mail has no DKIM signature by %s.", domain)
	var temporary error
	for i, check := range checks[:min(len(checks), len(signatures))] {
		signature := "DKIM-Signature: " + signatures[i]
		switch {
		case strings.Map(lowerASCII, check.Domain) != domain:
		case check.Err == nil:
			return accept(signature, "The mail has a valid DKIM signature by %s.", domain), nil
		case dkim.IsTempFail(check.Err):
			temporary = check.Err
		default:
			verdict = refuse(signature, "The DKIM signature by %s is not valid: %s.", domain, strings.TrimPrefix(check.Err.Error(), "dkim: "))
		}
	}
	if temporary != nil {
		return refuse("", "The DKIM key of %s could not be fetched just now.", domain),
			fmt.Errorf("fetching the DKIM key of %s: %w", domain, temporary)
	}
	return verdict, nil
}

// doubledField finds a field that could have been put on top of a signed mail, to change what it asks for
// (RFC 6376 8.15).
func doubledField(header textproto.Header) string {
	for _, name := range []string{"Subject", "Date", "Message-ID", "In-Reply-To", "References", "Content-Type", "Content-Transfer-Encoding"} {
		if header.FieldsByKey(name).Len() > 1 {
			return name
		}
	}
	return ""
}

// keysOf asks only for the keys of domain, so that a third party's slow DNS cannot hold a mail up.
func (p Policy) keysOf(domain string) func(string) ([]string, error) {
	lookup := p.LookupTXT
	if lookup == nil {
		lookup = systemTXT
	}
	return func(name string) ([]string, error) {
		if !strings.HasSuffix(strings.ToLower(name), "._domainkey."+domain) {
			return nil, nil
		}
		records, err := lookup(name)
		if err == nil {
			return records, nil
		}
		if dnsErr, ok := errors.AsType[*net.DNSError](err); ok && dnsErr.IsNotFound {
			return nil, nil
		}
		// The library takes every error for permanent unless it says otherwise.
		return nil, &net.DNSError{Err: err.Error(), Name: name, IsTemporary: true}
	}
}

func systemTXT(name string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), dnsTimeout)
	defer cancel()
	return net.DefaultResolver.LookupTXT(ctx, name+".") // the dot keeps the machine's search domains out of it
}
