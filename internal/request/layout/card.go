package layout

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/clip"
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

// isInCard reports whether a line is among contact details that are the sender's own, and give no other field.
func (r *reader) isInCard(at int) bool {
	first, end := r.paragraphAround(at)
	if at > r.closing {
		first = r.closing
	}
	card := r.lines[first:end]
	if first == 0 || slices.ContainsFunc(card, r.givesMoreThanContact) || untagged(r.words(at)) != r.words(at) {
		return false
	}
	text := fold.String(clip.Prefix(strings.Join(card, " "), longestSplit))
	hasAddress := r.Address != "" && strings.Contains(text, r.Address)
	isNamed := slices.ContainsFunc(card, r.isSender) || companyMark().MatchString(text)
	if at > r.closing {
		return hasAddress || isNamed
	}
	// With no greeting above it, it must open as a card does: with a name, and not a label or a sentence.
	opensAsCard := !r.isLabelLine(first) && !isSentence(r.words(first))
	return opensAsCard && hasAddress && (isNamed || isDivider(r.words(first-1)))
}

// paragraphAround returns the range of the lines that stand together with one, as far as a card may reach.
func (r *reader) paragraphAround(at int) (first, end int) {
	const reach = 15
	isInside := func(i int) bool { return r.words(i) != "" && !isDivider(r.words(i)) }
	first = at
	for first > max(at-reach, 0) && isInside(first-1) {
		first--
	}
	end = at + 1
	for end < at+reach && isInside(end) {
		end++
	}
	return first, end
}

func (r *reader) givesMoreThanContact(line string) bool {
	l, found := r.givenBy(line)
	return found && !isContact(l.Field)
}
