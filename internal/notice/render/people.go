package render

import (
	"cmp"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// Who returns what a sentence calls an address, or a list of them: by name if it is known, and in Japanese with 様.
func (v *view) Who(addresses any) string {
	list, isList := addresses.([]string)
	if !isList {
		list = []string{textOf(addresses)}
	}
	var shown []string
	for _, address := range list[:min(len(list), namesShown)] {
		if address != "" {
			shown = append(shown, catalog.PoliteName.With(cmp.Or(v.nameOf(address), oneLine(address))).In(v.language))
		}
	}
	switch last := len(shown) - 1; {
	case len(list) > namesShown:
		return catalog.AndMorePeople.With(catalog.List(shown), len(list)-namesShown).In(v.language)
	case last > 0:
		return catalog.AndLastPerson.With(catalog.List(shown[:last]), shown[last]).In(v.language)
	}
	return strings.Join(shown, "")
}

// NameAndAddress shows both, for a reader who must be sure which person is meant.
func (v *view) NameAndAddress(address string) string {
	name := v.nameOf(address)
	if name == "" {
		return address
	}
	return catalog.NameAndAddress.With(name, address).In(v.language)
}

func (v *view) nameOf(address string) string {
	return oneLine(cmp.Or(v.people[address], v.people[strings.ToLower(address)]))
}
