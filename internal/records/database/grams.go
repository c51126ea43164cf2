package database

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// Japanese has no spaces between words, and many of its words have two characters, which SQLite's own trigram index
// cannot find. So the index is given each pair of neighbouring characters as a word, and each character beyond ASCII.
// It narrows a search down, and LIKE then decides. The words are stored data: changing them needs a new version.

const (
	// searchedBytes is how much of one field is searched.
	searchedBytes = 32 << 10
	// mostGrams narrows a search enough, however long its text.
	mostGrams = 24
)

// SearchText is what a search of jobs looks in: sender, name, subject and values, folded, one on each line.
func SearchText(job *queue.Job) string {
	values := make([]string, 0, len(job.Params))
	for _, value := range job.Params {
		values = append(values, value)
	}
	slices.Sort(values)
	return searchable(append([]string{job.From, job.Name, job.Subject}, values...))
}

// MailSearchText is what a search of mails looks in.
func MailSearchText(mail queue.Mail) string {
	return searchable([]string{mail.From, mail.Name, mail.Subject})
}

func searchable(fields []string) string {
	for i, field := range fields {
		fields[i] = fold.String(clip.Prefix(field, searchedBytes))
	}
	return strings.ReplaceAll(strings.Join(fields, "\n"), "\x00", "\uFFFD")
}

// indexed returns the index's words for a job. The process is one, so that a search within it need not visit others.
func indexed(process, search string) string {
	var words strings.Builder
	words.WriteString(processGram(process))
	previous := '\n'
	for _, r := range search {
		if r >= utf8.RuneSelf {
			words.WriteByte(' ')
			words.WriteRune(r)
		}
		if r != '\n' && previous != '\n' {
			words.WriteByte(' ')
			words.WriteRune(asLetter(previous))
			words.WriteRune(asLetter(r))
		}
		previous = r
	}
	return words.String()
}

// gramsOf returns words that the index has for every job that holds text. It has none for one ASCII character.
func gramsOf(text string) (grams []string) {
	runes := []rune(text)
	if len(runes) == 1 && runes[0] >= utf8.RuneSelf {
		return []string{text}
	}
	for i := 1; i < len(runes); i++ {
		gram := string([]rune{asLetter(runes[i-1]), asLetter(runes[i])})
		if len(grams) < mostGrams && !slices.Contains(grams, gram) {
			grams = append(grams, gram)
		}
	}
	return grams
}

// asLetter moves spaces and punctuation beyond ASCII, where the index takes every character for a letter. No word
// can thus be query syntax.
func asLetter(r rune) rune {
	if r >= utf8.RuneSelf || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return r + utf8.RuneSelf
}

func processGram(process string) string { return hashOf(process)[:12] }

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
