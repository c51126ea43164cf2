package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Entries lists who approves, does or hears something. See [people.Entry].
type Entries []people.Entry

// Addresses returns the entries that are plain addresses.
func (e Entries) Addresses() []string {
	var addresses []string
	for _, entry := range e {
		if people.IsAddress(string(entry)) {
			addresses = append(addresses, string(entry))
		}
	}
	return addresses
}

// prepare lowers the entries' case and checks them. fields are the values that an entry may name.
func (e Entries) prepare(c checker, s *Settings, fields []value.Field) {
	for i, typed := range e {
		entry := people.Entry(strings.ToLower(strings.TrimSpace(string(typed))))
		e[i] = entry
		c.add(s.checkEntry(entry, fields))
	}
}

func (s *Settings) checkEntry(entry people.Entry, fields []value.Field) error {
	if entry.NeedsFile() && s.PeoplePath == "" {
		return fmt.Errorf(`%q needs the people file: add people = "people.csv" at the top of the settings`, entry)
	}
	if name, isValue := entry.Value(); isValue {
		isEmail := func(f value.Field) bool { return f.Name == name && f.Type == value.Email }
		if !slices.ContainsFunc(fields, isEmail) {
			return fmt.Errorf(`%q is not a param, or a value from an earlier step, with type = "email"`, entry)
		}
		return nil
	}
	group, _ := entry.Group()
	_, fromRequester := entry.Managers()
	isGroup := strings.HasPrefix(string(entry), "@") && isName(group)
	if !isGroup && !fromRequester && !people.IsAddress(string(entry)) {
		return fmt.Errorf(`%q is not a bare address: write one such as ops@example.com, a "@group", "{requester.manager}" or "{a_param}"`, entry)
	}
	return nil
}

// Addresses is an allow-list. Each entry is an address, *@domain (no subdomains), * or @group.
type Addresses []string

// Allows reports whether a bare address is on the list. It knows no groups: [Settings.Admits] does.
func (a Addresses) Allows(address string) bool {
	address = strings.ToLower(address)
	at := strings.LastIndexByte(address, '@')
	return at > 0 && slices.ContainsFunc(a, func(entry string) bool {
		return entry == "*" || entry == address || entry[0] == '*' && entry[1:] == address[at:]
	})
}

// Groups returns the groups on the list. The group "" is everyone in the people file.
func (a Addresses) Groups() []string {
	var groups []string
	for _, entry := range a {
		if group, ok := people.Entry(entry).Group(); ok {
			groups = append(groups, group)
		}
	}
	return groups
}

// tidy lowers the entries' case. With exact, wildcards are refused.
func (a Addresses) tidy(exact bool) error {
	for i, typed := range a {
		entry := strings.ToLower(strings.TrimSpace(typed))
		a[i] = entry
		group, isGroup := people.Entry(entry).Group()
		domain, isDomain := strings.CutPrefix(entry, "*@")
		switch {
		case people.IsAddress(entry), isGroup && isName(group):
		case exact:
			return fmt.Errorf("%q is not a bare address: write one such as ops@example.com", typed)
		case entry == "*", isDomain && people.IsAddress("x@"+domain):
		default:
			return fmt.Errorf("%q is not understood: write an address, *@domain, * or a @group of the people file", typed)
		}
	}
	return nil
}

// InDomain reports whether a host or an address is in one of the domains, or below one.
func InDomain(name string, domains ...string) bool {
	name = "." + strings.ToLower(name[strings.LastIndexByte(name, '@')+1:])
	return slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
}
