package office

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Values are a caller's values by name. Text is read as in a mail. A value may also be a json.Number, a bool or nil.
type Values map[string]any

func (values Values) pairs(fields []value.Field, locale value.Locale) (given []value.Pair, problems []catalog.Text) {
	names := value.Index(fields)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field, _ := names.Find(name) // the engine names a value that is of no field
		text, readable := spell(values[name], field, locale)
		if readable {
			given = append(given, value.Pair{Name: name, Value: text})
		} else {
			problems = append(problems, catalog.Console("%s: give text, true or false, or a plain number of the right kind.", quoted(name)))
		}
	}
	return given, problems
}

func spell(given any, field value.Field, locale value.Locale) (text string, readable bool) {
	switch given := given.(type) {
	case nil:
		return "", true
	case string:
		return given, true
	case bool:
		return strconv.FormatBool(given), true
	case json.Number:
		return spellNumber(given.String(), field, locale)
	}
	return "", false
}

// spellNumber writes a number of JSON's as the process's people would, since in some locales 1.200 is over a thousand.
func spellNumber(number string, field value.Field, locale value.Locale) (text string, readable bool) {
	if strings.ContainsAny(number, "eE") {
		return "", false
	}
	if !strings.Contains(number, ".") || !field.IsNumeric() {
		return number, true
	}
	number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	if !strings.Contains(number, ".") {
		return number, true
	}
	return locale.Spell(field, number), field.Type == value.Number
}
