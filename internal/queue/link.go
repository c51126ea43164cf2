package queue

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

//go:embed lua
var sources embed.FS

// helpers has the source of each function and constant in lua/shared, by name and without its "local".
// A definition starts at a line that begins with "local", and runs to the next such line.
var helpers = sync.OnceValue(func() map[string]string {
	found := map[string]string{}
	paths, _ := fs.Glob(sources, "lua/shared/*.lua") // the pattern is well formed
	for _, path := range paths {
		for _, definition := range strings.Split("\n"+source(path), "\nlocal ")[1:] {
			name := strings.TrimPrefix(definition, "function ")
			found[name[:nameLength(name)]] = definition
		}
	}
	return found
})

// link returns a script with its start and the helpers that it names, directly or through other helpers. Redis
// defines a script's functions anew at every call, so those that it does not need would slow it down.
// The helpers are all declared first, so their order does not matter. That is even before the start, whose variables
// nearly every helper uses: Lua looks for a variable from the latest declaration back.
func link(name string) string {
	body := source("lua/" + name + ".lua")
	var names, definitions []string
	included := map[string]bool{}
	for pending := []string{body}; len(pending) > 0; pending = pending[1:] {
		for _, word := range namesIn(pending[0]) {
			if definition, isHelper := helpers()[word]; isHelper && !included[word] {
				included[word] = true
				names = append(names, word)
				definitions = append(definitions, definition)
				pending = append(pending, definition)
			}
		}
	}
	parts := slices.Concat([]string{source("lua/start.lua")}, definitions, []string{body})
	if len(names) > 0 {
		parts = slices.Insert(parts, 0, "local "+strings.Join(names, ", "))
	}
	return strings.Join(parts, "\n")
}

func source(path string) string {
	text, err := sources.ReadFile(path)
	if err != nil {
		panic(err) // the file is embedded, so its name is misspelt
	}
	return string(text)
}

// namesIn lists the names in Lua code. It leaves out comments, strings and the names of fields.
func namesIn(code string) (names []string) {
	for code != "" {
		length := nameLength(code)
		switch {
		case length > 0:
			names = append(names, code[:length])
			code = code[length:]
		case strings.HasPrefix(code, "--"):
			_, code, _ = strings.Cut(code, "\n")
		case code[0] == '\'' || code[0] == '"':
			_, code, _ = strings.Cut(code[1:], code[:1])
		case strings.HasPrefix(code, ".."):
			code = code[2:]
		case code[0] == '.':
			code = code[1+nameLength(code[1:]):]
		default:
			code = code[1:]
		}
	}
	return names
}

// nameLength measures the name that code starts with, if any.
func nameLength(code string) int {
	for i := range len(code) {
		c := code[i]
		if c != '_' && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			return i
		}
	}
	return len(code)
}
