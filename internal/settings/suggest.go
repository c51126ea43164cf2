package settings

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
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
	if slices.Contains(allKeys(root), typed) {
		return "it belongs in another table; a key goes with the last [table] line above it"
	}
	return "remove it; the manual's reference lists the keys"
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
