package parse

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/text/charset"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// soleAddress returns the one address in a From header, or "". net/mail refuses what people do send: a bare
// comma or bracket in the name, a name in raw Shift_JIS, and carrier addresses such as a..b.@example.com.
func soleAddress(value string) string {
	words, balanced := addressWords(value, true)
	if !balanced { // with a stray quote or bracket, nothing can be told to be a mere name
		words, _ = addressWords(value, false)
	}
	var found []string
	for _, word := range words {
		if word[0] == '<' || word == "," && len(found) > 0 || looksLikeAddress(word, len(words) == 1) {
			found = append(found, word)
		}
	}
	if len(found) == 2 && (found[1] == "," || strings.EqualFold("<"+found[0]+">", found[1])) {
		found = found[:1] // a trailing comma, or the address doubling as its own unquoted name
	}
	if len(found) != 1 {
		return ""
	}
	return bareAddress(found[0])
}

// addressList returns each address in To or Cc headers once. It passes over those that cannot be read.
func addressList(values []string) []string {
	var addresses []string
	for _, value := range values {
		words, balanced := addressWords(value, true)
		if !balanced {
			words, _ = addressWords(value, false)
		}
		for i, word := range words {
			isName := word[0] != '<' && i+1 < len(words) && words[i+1][0] == '<'
			if address := bareAddress(word); address != "" && !isName {
				addresses = append(addresses, address)
			}
		}
	}
	return slices.Clip(distinct(addresses, nil))
}

// displayName returns the name in "Name <address>" or "address (Name)". A garbled one is no name.
func (r *reader) displayName(from string) string {
	var name string
	if at := strings.LastIndexByte(from, '<'); at >= 0 {
		name = from[:at]
	} else if _, comment, found := strings.Cut(from, "("); found {
		name = strings.TrimSuffix(strings.TrimSpace(comment), ")")
	}
	name, clean := r.decodeWords(name)
	name = strings.Join(strings.Fields(strings.ReplaceAll(name, `\"`, `"`)), " ")
	name = strings.Trim(name, `"' `)
	if !clean || !charset.Clean(name) || bareAddress(name) != "" {
		return ""
	}
	return clip.Prefix(name, maxNameBytes)
}

// addressWords splits a header into words, commas and <bracketed> addresses. With quoting, it leaves out
// comments and keeps quoted strings whole (RFC 5322 3.2.2, 3.2.4).
func addressWords(value string, quoting bool) (words []string, balanced bool) {
	for value != "" {
		size := 1
		keep := true
		switch c := value[0]; {
		case c == '(' && quoting:
			size = commentSize(value)
			keep = false
		case c == '<':
			size = strings.IndexByte(value, '>') + 1
		case strings.IndexByte(" \t:;>()", c) >= 0, c == '"' && !quoting:
			keep = false
		case c != ',':
			size = wordSize(value, quoting)
		}
		if size == 0 {
			return nil, false
		}
		if keep {
			words = append(words, value[:size])
		}
		value = value[size:]
	}
	return words, true
}

// commentSize is 0 if the comment that begins s never ends.
func commentSize(s string) int {
	for i, depth := 0, 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// wordSize is 0 if the word that begins s opens a quoted string that never ends.
func wordSize(s string, quoting bool) int {
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '"' && quoting:
			quoted = !quoted
		case c == '\\' && quoted:
			i++
		case !quoted && strings.IndexByte(" \t:;,<>()\"", c) >= 0:
			return i
		}
	}
	if quoted {
		return 0
	}
	return len(s)
}

// looksLikeAddress tells an address without brackets from a name such as Sato@Sales or an encoded word.
func looksLikeAddress(word string, alone bool) bool {
	at := strings.LastIndexByte(word, '@')
	domain := word[at+1:]
	return at > 0 && !strings.ContainsAny(domain, `"?`) && (alone || strings.Contains(domain, "."))
}

// bareAddress accepts ASCII only: other letters can look like, or fold into, somebody else's address.
func bareAddress(word string) string {
	local, domain, _ := strings.Cut(strings.Trim(strings.TrimSuffix(strings.TrimPrefix(word, "<"), ">"), " \t"), "@")
	if len(local) > 2 && local[0] == '"' && local[len(local)-1] == '"' {
		local = local[1 : len(local)-1]
	}
	address := local + "@" + domain
	if !madeOf(local, ".!#$%&'*+-/=?^_`{|}~") || !madeOf(domain, ".-_") || len(address) > 254 { // RFC 5321 4.5.3.1.3
		return ""
	}
	return strings.ToLower(address)
}

// madeOf reports whether s is one or more ASCII letters, digits and marks.
func madeOf(s, marks string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !isAlphanumeric(r) && !strings.ContainsRune(marks, r)
	})
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
