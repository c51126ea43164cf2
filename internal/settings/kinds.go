package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Count is a whole number of at least 1, so 0 means that the key is absent.
type Count int

// MB is the count, in megabytes, as bytes.
func (c Count) MB() int64 { return int64(c) << 20 }

// Duration is a length of time such as "90s".
type Duration struct {
	time.Duration
	given bool
}

// UnmarshalText reads a TOML string.
func (d *Duration) UnmarshalText(text []byte) error {
	length, err := time.ParseDuration(string(text))
	if err != nil || length < 0 {
		return errors.New(`write a length of time in quotes, such as "30s", "10m" or "168h" (a day is "24h")`)
	}
	*d = Duration{length, true}
	return nil
}

func (d *Duration) orElse(fallback time.Duration) {
	if !d.given {
		d.Duration = fallback
	}
}

// Addresses is an allow-list. Each entry is an address, *@domain (no subdomains) or *.
type Addresses []string

// Allows reports whether a bare address is on the list.
func (a Addresses) Allows(address string) bool {
	address = strings.ToLower(address)
	at := strings.LastIndexByte(address, '@')
	return at > 0 && slices.ContainsFunc(a, func(entry string) bool {
		return entry == "*" || entry == address || entry[0] == '*' && entry[1:] == address[at:]
	})
}

// tidy lowers the entries' case. With exact, wildcards are refused.
func (a Addresses) tidy(exact bool) error {
	for i, entry := range a {
		a[i] = strings.ToLower(strings.TrimSpace(entry))
		if exact && !IsAddress(a[i]) {
			return fmt.Errorf("%q is not a bare address: write one such as ops@example.com", entry)
		}
		if domain, wild := strings.CutPrefix(a[i], "*@"); a[i] != "*" && !IsAddress(a[i]) && (!wild || !IsAddress("x@"+domain)) {
			return fmt.Errorf("%q is not understood: write an address, *@domain or *", entry)
		}
	}
	return nil
}

// IsAddress reports whether text is one bare address. It lets through the odd local parts of Japanese carriers.
func IsAddress(text string) bool {
	local, domain, _ := strings.Cut(text, "@")
	odd := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`<>(),;:"\[]*@`, r) }
	return local != "" && domain != "" && !strings.ContainsFunc(local+domain, odd)
}
