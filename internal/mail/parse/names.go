package parse

import (
	"cmp"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// SafeNames returns, in order, a name for each file that is safe in one folder on Linux, macOS and Windows.
// Names that differ only in case count as the same; later ones get a number, as in "a (2).pdf".
func SafeNames(names []string) []string {
	safe := make([]string, len(names))
	first := make(map[string]int, len(names)) // a name that needs no number keeps it, wherever it stands
	for i, name := range names {
		safe[i] = safeName(name)
		if _, taken := first[caseless(safe[i])]; !taken {
			first[caseless(safe[i])] = i
		}
	}
	repeats := map[string]int{}
	for i, name := range safe {
		for key, taken := caseless(name), first[caseless(name)] != i; taken; {
			repeats[key]++
			safe[i] = fit(name, " ("+strconv.Itoa(repeats[key]+1)+")")
			_, taken = first[caseless(safe[i])]
			if !taken {
				first[caseless(safe[i])] = i
			}
		}
	}
	return safe
}

func caseless(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func safeName(name string) string {
	name = norm.NFC.String(strings.Map(safeRune, name)) // macOS sends が as か and a combining mark
	name = strings.TrimFunc(name, isDotOrSpace)         // a leading dot hides a file; Windows drops trailing ones
	if strings.HasPrefix(name, "-") || isDevice(name) { // a step's command would take "-rf" for an option
		name = "_" + name
	}
	return fit(cmp.Or(name, "attachment"), "")
}

func isDotOrSpace(r rune) bool { return r == '.' || unicode.IsSpace(r) }

func safeRune(r rune) rune {
	switch {
	case unicode.Is(unicode.Cf, r): // invisible, and a right-to-left override can disguise the extension
		return -1
	case unicode.IsControl(r), strings.ContainsRune("/\\:*?\"<>|\ufffd\u2028\u2029", r):
		return '_'
	}
	return r
}

// isDevice reports whether Windows would open a device instead of a file, whatever the extension.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " ")
	switch stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	return (strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT")) &&
		utf8.RuneCountInString(stem) == 4 && strings.Contains("0123456789¹²³", stem[3:])
}

// fit puts suffix before the extension, and shortens the rest to stay within maxNameBytes.
func fit(name, suffix string) string {
	extension := path.Ext(name)
	if len(extension) > 16 {
		extension = ""
	}
	stem := strings.TrimSuffix(name, extension)
	if room := maxNameBytes - len(suffix) - len(extension); len(stem) > room {
		stem = strings.ToValidUTF8(stem[:room-1], "") + "_" // whatever the cut left at the end, it is not last now
	}
	return stem + suffix + extension
}
