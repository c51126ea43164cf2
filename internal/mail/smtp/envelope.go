package smtp

import (
	"errors"
	"fmt"
	netmail "net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// An envelope holds addresses as they go between the angle brackets.
type envelope struct {
	from, to string
	size     int
	utf8     bool
}

func (s *session) envelope(from, to string, size int) (e envelope, err error) {
	if e.from, err = s.path(from); err != nil {
		return e, fmt.Errorf("cannot send from %q: %w", from, err)
	}
	if e.to, err = s.path(to); err != nil {
		return e, &mail.Refusal{Kind: mail.Refused, Text: fmt.Sprintf("cannot send to %q: %v", to, err)}
	}
	if s.maxSize > 0 && size > s.maxSize {
		return e, &mail.Refusal{Kind: mail.TooLarge, Text: fmt.Sprintf("the mail has %d bytes, and it takes at most %d", size, s.maxSize)}
	}
	e.size, e.utf8 = size, !charset.IsASCII(e.from) || !charset.IsASCII(e.to)
	return e, nil
}

// path spells an address as RFC 5321 4.1.2 asks. Japanese carriers gave out local parts such as
// "a..b" and "ab.", which are legal only in quotes.
func (s *session) path(address string) (string, error) {
	at := strings.LastIndexByte(address, '@')
	if at < 1 || !utf8.ValidString(address) || strings.ContainsFunc(address, unicode.IsControl) {
		return "", errors.New("it is not a mail address")
	}
	local := address[:at]
	domain := address[at+1:]
	if !charset.IsASCII(local) && !s.utf8 {
		return "", errors.New("the server takes only ASCII addresses (it lacks SMTPUTF8)")
	}
	if !charset.IsASCII(domain) {
		var err error
		if domain, err = idna.Lookup.ToASCII(domain); err != nil {
			return "", err
		}
		address = local + "@" + domain
	}
	if domain == "" || strings.ContainsAny(domain, ` <>(),;"\`) {
		return "", errors.New("it has no proper domain")
	}
	if isDotString(local) {
		return address, nil
	}
	// Parsing first keeps a local part that came in quotes from getting a second pair.
	parsed, err := netmail.ParseAddress("<" + address + ">")
	if err != nil || local[0] != '"' {
		parsed = &netmail.Address{Address: address}
	}
	bracketed := parsed.String()
	return bracketed[1 : len(bracketed)-1], nil
}

func isDotString(local string) bool {
	return local[0] != '.' && local[len(local)-1] != '.' && !strings.Contains(local, "..") &&
		!strings.ContainsAny(local, ` "(),:;<>@[\]`)
}
