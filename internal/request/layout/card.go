package layout

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

var (
	contactName = lazy.Regexp(`(?:^|[_ ])(?:tel|phone|mobile|fax|e?-?mail|address|web|url|ext|extension)$|電話|携帯|内線|メール|住所`)
	companyMark = lazy.Regexp(`会社|\(株\)|〒|\b(?:inc|ltd|llc|gmbh|corp|plc)\b`)
)

// isContact reports whether a field has the name of a way to get in touch.
func isContact(field value.Field) bool { return isCalled(field, contactName().MatchString) }

// businessCard passes over the "Phone:" and "Email:" in a signature that nothing marks as one.
func (r *reader) businessCard(at int) int {
	l, _, found := r.cutName(r.words(at))
	if !found || !isContact(l.Field) || !r.isInCard(at) {
		return 0
	}
	r.passOver(r.place(at), catalog.IsSignature)
	if !r.given[l.Name] {
		r.note(catalog.NoteSignature.With(r.place(at).Text, l.Title()))
	}
	return 1
}

// isInCard reports whether the paragraph around a line is the sender's card: it comes after other words, opens with a
// name and not a label, gives no field but contact details, and is known for the sender's.
func (r *reader) isInCard(at int) bool {
	const longestCard = 15
	isInside := func(i int) bool { return r.words(i) != "" && !isDivider(r.words(i)) }
	first, end := at, at+1
	for first > 0 && at-first < longestCard && isInside(first-1) {
		first--
	}
	for end-first <= longestCard && isInside(end) {
		end++
	}
	card := r.lines[first:end]
	if first == 0 || len(card) > longestCard || r.isLabelLine(first) || slices.ContainsFunc(card, r.givesMoreThanContact) {
		return false
	}
	text := fold.String(strings.Join(card, " "))
	hasAddress := r.Address != "" && strings.Contains(text, r.Address)
	hasName := slices.ContainsFunc(card, r.isSender)
	if at > r.closing {
		return hasAddress || hasName || companyMark().MatchString(text)
	}
	return hasAddress && (hasName || isDivider(r.words(first-1)) && !isSentence(r.words(first)))
}

func (r *reader) givesMoreThanContact(line string) bool {
	l, found := r.givenBy(line)
	return found && !isContact(l.Field)
}
