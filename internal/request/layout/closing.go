package layout

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

var greeting = lazy.Regexp(`^(?:(?:(?:with )?(?:best|kind|kindest|warm|warmest|many|yours) )?(?:regards|wishes|thanks|thank you|sincerely|faithfully|cheers|best|br|thx|rgds)` +
	`(?: (?:very much|so much|a lot|again|in advance|(?:and|&) (?:best |kind )?regards|for your \pL+))?(?:[,!.] ?\pL+(?: \pL+)?)?` +
	`|sent from my .*|.*grü(?:ß|ss)en?|danke|vielen dank|cordialement|merci|saludos|gracias` +
	`|以上(?:です|になります|となります)?|敬具|(?:.*(?:よろしく|宜しく)|(?:以上、?)?(?:ご(?:確認|対応|査収|手配|承認)を?)?)お?(?:願い|ねがい)(?:します|いたします|致します|申し上げます)` +
	`|ありがとうございま(?:す|した))[,.!、。 ]*$`)

// isGreeting recognises the words that people end a mail with.
func isGreeting(line string) bool {
	const longest = 150
	return len(line) <= longest && greeting().MatchString(fold.String(line))
}

// findClosing returns the index of the last greeting or of the sender's name, below which the signature stands. One
// that opens the mail, or has more of the request below it, does not count.
func (r *reader) findClosing() int {
	const reach = 60
	for at := len(r.lines) - 1; at > max(len(r.lines)-reach, 0); at-- {
		if r.isOfTheRequest(r.words(at)) {
			break
		}
		if (isGreeting(r.words(at)) || r.isSender(r.words(at)) && r.words(at-1) == "") && !r.opensRequest(r.words(r.nextWords(at+1))) {
			return at
		}
	}
	return len(r.lines)
}

var heading = lazy.Regexp(`^(?:[<＜【《■●◆▼]\s*\pL|記$)|[:：]$`)

// opensRequest reports whether the line below a greeting is a label or a heading, where a signature would have a name.
func (r *reader) opensRequest(line string) bool {
	return r.opensWithName(line) || isHeading(line)
}

func isHeading(line string) bool {
	return heading().MatchString(line) && !companyMark().MatchString(fold.String(line))
}

// isSmallPrint reports whether a line below the closing names a company, or stands in one paragraph with the sender's name.
func (r *reader) isSmallPrint(at int) bool {
	if at <= r.closing || untagged(r.words(at)) != r.words(at) {
		return false
	}
	for above := at - 1; above >= r.closing && r.words(above) != ""; above-- {
		if r.isSender(r.words(above)) {
			return true
		}
	}
	return companyMark().MatchString(fold.String(r.words(at))) && slices.ContainsFunc(r.lines[r.closing:at], r.isSender)
}

// isOfTheRequest reports whether a line gives a field that neither a signature nor a disclaimer would name. A postscript
// does not count, since it stands below the signature.
func (r *reader) isOfTheRequest(line string) bool {
	if len(line) > maxLabel || !r.names.AnyIn(line) || untagged(line) != line {
		return false
	}
	l, found := r.givenBy(line)
	return found && !isOnCards(l.Field) && !takesProse(l.Field)
}

// givenBy returns the field that a line is a label of, or plainly gives a value of.
func (r *reader) givenBy(line string) (l label, found bool) {
	l, found = r.label(line)
	if found {
		return l, true
	}
	l, _, found = r.labelled(line)
	if found {
		return l, true
	}
	l, rest, found := r.cutName(trim(line))
	return l, found && (gap().MatchString(rest) || r.fits(l.Field, trim(rest)))
}

// inSignature reports whether a line that names the field may well be part of the sender's signature.
func (r *reader) inSignature(field value.Field, at int) bool {
	return at > r.closing && (isOnCards(field) || takesProse(field))
}

// isSender reports whether a line is the sender's name, or a part of it. A title may follow, after a bar.
func (r *reader) isSender(line string) bool {
	if len(line) > maxLabel || r.Sender == "" {
		return false
	}
	line, _, _ = strings.Cut(line, " | ")
	parts := strings.Fields(strings.ReplaceAll(fold.String(r.Sender), ",", " "))
	words := strings.Fields(strings.Trim(fold.String(line), "-–—. "))
	return len(words) > 0 && (strings.Join(words, "") == strings.Join(parts, "") ||
		!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(parts, word) }))
}
