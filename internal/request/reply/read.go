package reply

import "strings"

// Read reads all that the sender wrote, with the signature and without quoted history.
func Read(written string, _ Known) Reading {
	word, reason := Reply(written)
	if word == None {
		return Reading{Leftover: strings.TrimSpace(written)}
	}
	return Reading{Word: word, Said: reason}
}
