package people

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// Entry is an item of a list of people in the settings: an address, "@group", "{requester}" with any number of
// ".manager" after it, or "{name}" for a value of type email.
type Entry string

// Everyone is the entry for all who are in the people file. Settings cannot write it.
const Everyone Entry = "@"

const requester = "requester"

// Group returns the group that the entry names, if it names one.
func (e Entry) Group() (name string, ok bool) { return strings.CutPrefix(string(e), "@") }

// Managers returns how many managers above the requester the entry points, if it starts from the requester.
func (e Entry) Managers() (levels int, ok bool) {
	parts := strings.Split(e.placeholder(), ".")
	for _, part := range parts[1:] {
		if part != "manager" {
			return 0, false
		}
	}
	return len(parts) - 1, parts[0] == requester
}

// Value returns the name of the value that holds the address, if the entry is of that kind.
func (e Entry) Value() (name string, ok bool) {
	name = e.placeholder()
	return name, name != "" && name != requester && !strings.Contains(name, ".")
}

// NeedsFile reports whether the entry can only be understood with a people file.
func (e Entry) NeedsFile() bool {
	_, isGroup := e.Group()
	levels, fromRequester := e.Managers()
	return isGroup || fromRequester && levels > 0
}

// placeholder returns what stands between the entry's braces, or "" if it has none.
func (e Entry) placeholder() string {
	rest, opens := strings.CutPrefix(string(e), "{")
	name, closes := strings.CutSuffix(rest, "}")
	if !opens || !closes {
		return ""
	}
	return name
}

// Request is what an entry may depend on.
type Request struct {
	Requester string
	Values    map[string]string
}

// Resolve returns the addresses that an entry stands for. If it comes to nobody, the error is a [catalog.Text]
// that says whose entry to fix.
func (d *Directory) Resolve(entry Entry, request Request) ([]string, error) {
	if group, ok := entry.Group(); ok {
		members := d.Group(group)
		if len(members) == 0 {
			return nil, catalog.GroupIsEmpty.With(group)
		}
		return members, nil
	}
	if name, ok := entry.Value(); ok {
		if request.Values[name] == "" {
			return nil, catalog.NoAddressGiven.With(name)
		}
		return []string{strings.ToLower(request.Values[name])}, nil
	}
	if levels, ok := entry.Managers(); ok {
		return d.above(request.Requester, levels)
	}
	return []string{string(entry)}, nil
}

// above returns the manager who is so many levels above a person.
func (d *Directory) above(address string, levels int) ([]string, error) {
	if address == "" {
		return nil, catalog.NoRequester
	}
	for range levels {
		person, listed := d.Find(address)
		if !listed {
			return nil, catalog.NotInPeopleFile.With(address)
		}
		if person.Manager == "" {
			return nil, catalog.NoManager.With(person.Address, person.Row)
		}
		address = person.Manager
	}
	return []string{address}, nil
}
