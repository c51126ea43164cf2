package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads one TOML file into target, and returns its problems. They never quote the file, which may hold secrets.
func Decode(path string, target any) []string {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return []string{path + ": there is no such file: run `mailrun init`, or name the settings with --config or $MAILRUN_CONFIG"}
	}
	if err == nil { // Windows editors write a byte-order mark
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	var plain map[string]any
	if err == nil && toml.Unmarshal(data, &plain) == nil {
		if problems := wrongAmounts(path+": ", plain, reflect.TypeOf(target)); len(problems) > 0 {
			return problems
		}
	}
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(target)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return unknownKeys(path, unknown, target)
	}
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		row, column := wrong.Position()
		fix := plainly(wrong)
		if lines := strings.Split(string(data), "\n"); strings.ContainsAny(lines[min(row, len(lines))-1], "“”‘’＂　") {
			fix += `; write straight quotes (") and plain spaces, which a word processor may have changed`
		}
		return []string{fmt.Sprintf("%s:%d: %s%s", path, row, keyAt(data, row, column), fix)}
	}
	if err != nil {
		return []string{path + ": " + err.Error()}
	}
	return nil
}

// wrongAmounts checks counts and lengths of time before they are decoded, since go-toml would take 0 for an absent
// count, and would not say where a length of time lacks its unit.
func wrongAmounts(where string, table map[string]any, shape reflect.Type) (problems []string) {
	types := keysOf(shape)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		given := table[key]
		switch types[key] {
		case nil: // an unknown key, which decoding reports
		case reflect.TypeFor[Count]():
			if n, _ := given.(int64); n < 1 || n > math.MaxInt32 {
				problems = append(problems, where+key+": write a whole number of 1 or more, or leave the key out for its default")
			}
		case reflect.TypeFor[Duration]():
			text, _ := given.(string)
			if err := new(Duration).UnmarshalText([]byte(text)); err != nil {
				problems = append(problems, where+key+": "+err.Error())
			}
		default:
			inner, _ := given.(map[string]any)
			problems = append(problems, wrongAmounts(where+key+".", inner, types[key])...)
			blocks, _ := given.([]any)
			for _, block := range blocks {
				inner, _ = block.(map[string]any)
				problems = append(problems, wrongAmounts(fmt.Sprintf("%s%s %q: ", where, key, inner["name"]), inner, types[key])...)
			}
		}
	}
	return problems
}

func unknownKeys(path string, unknown *toml.StrictMissingError, target any) (problems []string) {
	for _, e := range unknown.Errors {
		row, _ := e.Position()
		key := e.Key()
		problems = append(problems, fmt.Sprintf("%s:%d: %s: unknown key: %s", path, row, strings.Join(key, "."), suggest(key, target)))
	}
	return problems
}

// keyAt returns "key: " for the last key on a line before a column.
func keyAt(data []byte, row, column int) string {
	lines := strings.Split(string(data), "\n")
	line := lines[min(row, len(lines))-1]
	keys := regexp.MustCompile(`(?:^|[{,])\s*([\w.-]+)\s*=`).FindAllStringSubmatch(line[:min(column, len(line))], -1)
	for row--; len(keys) == 0 && row > 0 && !strings.ContainsAny(line, "=["); row-- { // an array that began above
		line = lines[row-1]
		keys = regexp.MustCompile(`^\s*([\w.-]+)\s*=\s*\[\s*$`).FindAllStringSubmatch(line, -1)
	}
	if len(keys) == 0 {
		return ""
	}
	return keys[len(keys)-1][1] + ": "
}

// plainly words a mismatch of types without Go's names for them.
func plainly(err error) string {
	text := strings.TrimPrefix(err.Error(), "toml: ")
	if !strings.HasPrefix(text, "cannot decode") && !strings.HasPrefix(text, "cannot store") {
		return text
	}
	switch wanted := text[strings.LastIndex(text, " ")+1:]; {
	case wanted == "string":
		return "write the value in double quotes"
	case wanted == "[]string" || strings.HasSuffix(wanted, "Addresses") || strings.HasSuffix(wanted, "Entries"):
		return `write a list of quoted values, such as ["a", "b"]`
	case wanted == "bool":
		return "write true or false, without quotes"
	case wanted == "int":
		return "write a whole number, without quotes"
	}
	return "this kind of value does not belong here: see the manual's reference (" + text + ")"
}
