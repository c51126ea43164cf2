package value

import (
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// addressForm is RFC 5322 3.4.1's dot-atom form, with dots allowed anywhere in the local part: Japanese
// carriers gave out such addresses, and net/mail refuses them.
const addressForm = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]+@(?:[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?\\.)+[A-Za-z0-9-]{2,}"

// maxAddressLength is RFC 5321 4.5.3.1.3's limit on a path, less its brackets.
const maxAddressLength = 254

var (
	address = lazy.Regexp(addressForm)
	// What may stand around the address, here shown as @: a name, and the link that Outlook adds.
	addressFrame = sync.OnceValue(func() *regexp.Regexp {
		const linked = `(?:mailto:)?@(?: ?[<\[(](?:mailto:)?@[>\])])?`
		return regexp.MustCompile(`(?i)^(?:` + linked + `(?: ?\([^()@]*\))?|[^<>]*< ?` + linked + ` ?>|[^()@]*\(` + linked + `\)|[^\[@]*\[` + linked + `\])[.,;。]?$`)
	})
)

func readEmail(typed string) (string, refusal) {
	s := strings.Join(strings.Fields(norm.NFKC.String(typed)), " ")
	found := address().FindAllString(s, -1)
	for _, other := range found {
		if !strings.EqualFold(strings.TrimLeft(other, "'"), strings.TrimLeft(found[0], "'")) {
			return "", because(catalog.SeveralAddresses)
		}
	}
	if found == nil || len(found[0]) > maxAddressLength || strings.Count(s, "@") != len(found) ||
		!addressFrame().MatchString(address().ReplaceAllString(s, "@")) {
		return "", because(catalog.NotAnAddress)
	}
	// Only the domain ignores case (RFC 5321 2.4).
	local, domain, _ := strings.Cut(found[len(found)-1], "@")
	return local + "@" + strings.ToLower(domain), nil
}
