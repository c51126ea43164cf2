// Package people knows who is who in the office: the people file, and the entries by which settings name people.
package people

import (
	"slices"
	"strings"
)

// Person is a row of the people file.
type Person struct {
	Address string
	Name    string
	Manager string
	Deputy  string
	// AwayUntil is the last day of an absence, as YYYY-MM-DD.
	AwayUntil string
	Language  string
	Groups    []string
	// Columns has every cell of the row by its heading, the ones above included.
	Columns map[string]string
	// Row is the row's number in the file.
	Row int
}

// Away reports whether the person is away on a day, given as YYYY-MM-DD.
func (p Person) Away(day string) bool { return day <= p.AwayUntil }

// Directory is the people file as it was read. The zero value lists nobody.
type Directory struct {
	// Columns are the file's headings.
	Columns []string

	people []Person
	places map[string]int      // each person's place in people, by Identity
	groups map[string][]string // each group's addresses, in the file's order
}

// Find returns the person with an address. A +tag makes no difference.
func (d *Directory) Find(address string) (Person, bool) {
	place, listed := d.places[Identity(address)]
	if !listed {
		return Person{}, false
	}
	return d.people[place], true
}

// All returns everyone, in the file's order. The caller must not change the list.
func (d *Directory) All() []Person { return d.people }

// Group returns the addresses of a group's members.
func (d *Directory) Group(name string) []string { return slices.Clone(d.groups[strings.ToLower(name)]) }

// InGroup reports whether the person with exactly this address is in a group.
func (d *Directory) InGroup(address, group string) bool {
	person, listed := d.Find(address)
	if !listed || !strings.EqualFold(person.Address, address) {
		return false
	}
	return group == "" || slices.Contains(person.Groups, strings.ToLower(group))
}

// Identity is an address without its +tag, in lower case. Addresses of one identity are one person.
func Identity(address string) string {
	local, domain, _ := strings.Cut(strings.ToLower(address), "@")
	name, _, tagged := strings.Cut(local, "+")
	if !tagged || name == "" {
		name = local
	}
	return name + "@" + domain
}

// Same reports whether two addresses are one person's. An empty address is nobody's.
func Same(a, b string) bool { return a != "" && Identity(a) == Identity(b) }

// Among reports whether the person with an address is in a list.
func Among(list []string, address string) bool {
	return slices.ContainsFunc(list, func(listed string) bool { return Same(listed, address) })
}

// Unique returns a list with each person once, in the order in which they first appear.
func Unique(addresses []string) []string {
	var unique []string
	seen := map[string]bool{}
	for _, address := range addresses {
		if identity := Identity(address); !seen[identity] {
			seen[identity] = true
			unique = append(unique, address)
		}
	}
	return unique
}

// IsAddress reports whether text is one bare address. It lets through the odd local parts of Japanese carriers.
func IsAddress(text string) bool {
	local, domain, _ := strings.Cut(text, "@")
	odd := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`<>(),;:"\[]*@`, r) }
	return local != "" && domain != "" && !strings.ContainsFunc(local+domain, odd)
}
