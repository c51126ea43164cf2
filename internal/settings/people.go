package settings

import (
	"cmp"
	"slices"

	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/request/value"
)

// People returns the people file as it is now. Without one, it lists nobody. An error wraps [people.ErrBroken].
func (s *Settings) People() (*people.Directory, error) {
	if s.peopleFile == nil {
		return &people.Directory{}, nil
	}
	return s.peopleFile.Directory()
}

// PeopleStamp is a text that changes when the people file does. It costs no reading.
func (s *Settings) PeopleStamp() string {
	if s.peopleFile == nil {
		return ""
	}
	return s.peopleFile.Stamp()
}

// Admits reports whether an address is on an allow-list, or in one of its groups. It returns an error only if the
// answer depends on a people file that is broken. The caller must then decide nothing, and ask again later.
func (s *Settings) Admits(list Addresses, address string) (bool, error) {
	if list.Allows(address) {
		return true, nil
	}
	groups := list.Groups()
	if len(groups) == 0 {
		return false, nil
	}
	directory, err := s.People()
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(groups, func(group string) bool { return directory.InGroup(address, group) }), nil
}

// Takes reports whether a process takes requests from a sender whom its mailbox allows. Its error is as for Admits.
func (s *Settings) Takes(p *Process, sender string) (bool, error) {
	if p.Senders == nil {
		return true, nil
	}
	return s.Admits(p.Senders, sender)
}

// AdminAddresses returns who gets alerts. While the people file is broken, groups among the admins are left out.
func (s *Settings) AdminAddresses() []string {
	var addresses []string
	for _, admin := range s.Admins {
		group, isGroup := people.Entry(admin).Group()
		if !isGroup {
			addresses = append(addresses, admin)
		} else if directory, err := s.People(); err == nil {
			addresses = append(addresses, directory.Group(group)...)
		}
	}
	return addresses
}

// Reader returns the name and language in which to address someone. p may be nil.
func (s *Settings) Reader(address string, p *Process) (name, language string) {
	language = s.Language
	if p != nil {
		language = p.Language
	}
	directory, err := s.People()
	if err != nil { // a notice in the usual language is better than none
		return "", language
	}
	person, _ := directory.Find(address)
	return person.Name, cmp.Or(person.Language, language)
}

// Named lists the plain addresses by which processes name their approvers, assignees and report_to.
func (s *Settings) Named() []string {
	var named []string
	for _, p := range s.Processes {
		named = append(named, p.ReportTo.Addresses()...)
		for _, step := range p.Steps {
			named = append(named, step.People().Addresses()...)
		}
	}
	return named
}

// NamedGroups lists the groups that the settings name, wherever they do.
func (s *Settings) NamedGroups() []string {
	lists := []Addresses{s.Admins, s.Recipients.Allow}
	for _, m := range s.Mailboxes {
		lists = append(lists, m.Senders.Allow, m.Recipients.Allow)
	}
	for _, access := range s.Access {
		lists = append(lists, access.People)
	}
	entries := Entries{}
	for _, p := range s.Processes {
		lists = append(lists, p.Senders)
		if p.Match != nil {
			lists = append(lists, p.Match.From)
		}
		entries = append(entries, p.ReportTo...)
		for _, step := range p.Steps {
			entries = append(entries, step.People()...)
		}
	}
	groups := slices.Concat(lists...).Groups()
	for _, entry := range entries {
		if group, isGroup := entry.Group(); isGroup {
			groups = append(groups, group)
		}
	}
	groups = slices.DeleteFunc(groups, func(group string) bool { return group == "" }) // That is everyone.
	return slices.Compact(slices.Sorted(slices.Values(groups)))
}

// ownPeople lists whom the robot may write to by default, apart from a mailbox's allowed senders.
func (s *Settings) ownPeople() Addresses {
	own := slices.Concat(s.Admins, s.Named())
	if s.PeoplePath != "" {
		own = append(own, string(people.Everyone))
	}
	return own
}

func (s *Settings) preparePeople(c checker) {
	s.Charset = cmp.Or(s.Charset, "utf-8")
	c.encoding("charset", s.Charset)
	if s.PeoplePath != "" {
		s.PeoplePath = s.absolute(s.PeoplePath)
		locale, _ := value.ParseLocale(s.Locale) // prepareTop reports a wrong one
		s.peopleFile = &people.File{Path: s.PeoplePath, Charset: s.Charset, Locale: locale}
	}
	s.needPeopleFor(c, "admins", s.Admins)
	for _, m := range s.Mailboxes {
		s.needPeopleFor(c, "senders.allow", m.Senders.Allow)
		if !m.IsMain() {
			s.needPeopleFor(c.in("mailbox %q: ", m.Name), "recipients.allow", m.Recipients.Allow)
		}
	}
	s.needPeopleFor(c, "recipients.allow", s.Recipients.Allow)
}

// needPeopleFor refuses a list with groups when there is no people file to say who is in them.
func (s *Settings) needPeopleFor(c checker, key string, list Addresses) {
	c.need(s.PeoplePath != "" || len(list.Groups()) == 0, key, `a @group needs the people file: add people = "people.csv" at the top of the settings`)
}
