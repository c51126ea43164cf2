package settings

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// suggest says what to do about an unknown key, which comes with the names of the tables around it.
func suggest(key []string, target any) string {
	typed := key[len(key)-1]
	if typed == "password" {
		return "keep it out of this file, with password_env or password_file"
	}
	root := reflect.TypeOf(target)
	known := keysAround(root, key[:len(key)-1])
	if len(known) > 0 {
		nearest := slices.MinFunc(known, func(a, b string) int { return distance(a, typed) - distance(b, typed) })
		if edits := distance(nearest, typed); edits == 1 || edits == 2 && len(typed) > 3 && !slices.Contains(allKeys(root), typed) {
			return fmt.Sprintf("did you mean %q?", nearest)
		}
	}
	if places := placesOf(typed, root, ""); len(places) > 0 {
		return "it belongs in another table; a key goes with the last [table] line above it, and this one " + strings.Join(places, " or ")
	}
	if len(known) > 0 && len(known) <= mostListed {
		return "remove it, or write one of " + strings.Join(slices.Compact(known), ", ")
	}
	return "remove it; the manual's reference lists the keys"
}

// mostListed is how many keys a message may offer.
const mostListed = 20

// placesOf says where a key may stand, in a table and those within it. path is that table's, or "" at the top.
func placesOf(key string, table reflect.Type, path string) (places []string) {
	keys := keysOf(table)
	switch _, found := keys[key]; {
	case found && path == "":
		return []string{"stands at the top, above all of them"}
	case found && table.Kind() == reflect.Slice:
		return []string{"goes under [[" + path + "]]"}
	case found:
		return []string{"goes under [" + path + "]"}
	}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		places = append(places, placesOf(key, keys[name], strings.TrimPrefix(path+"."+name, "."))...)
	}
	return places[:min(len(places), 3)]
}

// keysAround lists the keys that may stand in the table at a path. The decoder leaves inline tables out of a path,
// so the keys of a list of tables within it, or of a match, count too.
func keysAround(table reflect.Type, path []string) []string {
	for _, name := range path {
		table = keysOf(table)[name]
	}
	keys := keysOf(table)
	around := slices.Collect(maps.Keys(keys))
	for _, inner := range keys {
		if inner.Kind() == reflect.Slice || inner == reflect.TypeFor[*Match]() {
			around = append(around, allKeys(inner)...)
		}
	}
	slices.Sort(around)
	return around
}

// allKeys lists the keys of a table and of every table within it.
func allKeys(table reflect.Type) []string {
	var all []string
	for key, inner := range keysOf(table) {
		all = append(all, key)
		all = append(all, allKeys(inner)...)
	}
	return all
}

// keysOf returns the type of each key of a table, or of a list of tables. It is empty for anything else.
func keysOf(table reflect.Type) map[string]reflect.Type {
	for table != nil && (table.Kind() == reflect.Pointer || table.Kind() == reflect.Slice) {
		table = table.Elem()
	}
	if table == nil || table.Kind() != reflect.Struct {
		return nil
	}
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(table) {
		if name := field.Tag.Get("toml"); name != "" && name != "-" {
			keys[name] = field.Type
		}
	}
	return keys
}

// distance counts the edits that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
