package layout

import (
	"net/url"
	"strings"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// tidy takes off what stands around a value and is no part of it. A value that is still wrong then stays as typed,
// so that the rejection quotes the sender.
func (r *reader) tidy(field value.Field, typed string) string {
	const longest = 200
	typed = withoutLinkTargets(typed)
	if parts := aside().FindStringSubmatch(typed); parts != nil && !takesProse(field) && looksLikeValue(parts[1]) && !changesScale(parts[2]) {
		typed = parts[1]
	}
	if field.IsFreeText() || len(typed) > longest || r.parses(field, typed) {
		return typed
	}
	if field.Default == "" && (dashes().MatchString(fold.String(typed)) || value.SaysNone(fold.String(typed))) {
		return ""
	}
	bare := politeEnd().ReplaceAllString(typed, "")
	bare = emphasis().ReplaceAllString(bare, "$1$2")
	if field.IsNumeric() && !r.parses(field, bare) {
		bare = withoutTaxRemark(bare)
	}
	if bare != "" && r.parses(field, bare) {
		return bare
	}
	return typed
}

var (
	// aside is a comment beside a value. One with a number in it may be a second value.
	aside     = lazy.Regexp(`^(.+?)[\s\x{3000}]*(?:←|<-|※)([^\p{Nd}]*)$`)
	dashes    = lazy.Regexp(`^[-‐–—―ー]+$`)
	emphasis  = lazy.Regexp(`^[*"'“「【金]+([^*"'”」】]+)[*"'”」】]*(円?)$`)
	politeEnd = lazy.Regexp(`(?:です|になります|となります|でお願い(?:します|いたします|致します)|也)?[.。．,、;!！]?$`)
)

// taxRemark matches, in folded text, the ways to say whether an amount has tax in it. It holds no number but a rate, or
// the part of the amount that is tax.
const (
	taxRate   = `(?: ?\d{1,2}(?:\.\d)? ?% ?)?`
	taxName   = taxRate + `(?:(?:sales|consumption) tax|tax(?:es)?|vat|gst|mwst\.?|ust\.?)` + taxRate
	taxRemark = `(?:(?:in[ck]l?\.?|including|inclusive of|excl?\.?|excluding|exclusive of|before|after|with|w/o?|without|plus|zzgl\.?|\+) ?` + taxName +
		`|` + taxName + `[ -](?:included|inclusive|incl\.?|excluded|exclusive|excl\.?|free)|gross|net|brutto|netto|ttc|ht` +
		`|(?:内|うち)、? ?(?:消費)?税(?:額|等)?` + taxRate + `[ :]?¥?[\d,]+円?|of which ` + taxName + ` \p{Sc}?[\d,.]+` +
		`|` + taxRate + `(?:消費)?税` + taxRate + `(?:込み?|抜き?|別|を?含む)(?:価格|金額)?` + taxRate + `|[内外]税|非課税|\+ ?(?:消費)?税)`
)

var taxAround = lazy.Regexp(`^\(?` + taxRemark + `\)? ?|,? ?[(\[※]? ?` + taxRemark + ` ?[)\]]?$`)

func withoutTaxRemark(typed string) string {
	folded := fold.String(typed)
	if strings.ContainsAny(typed, "⁰¹²³⁴⁵⁶⁷⁸⁹") || !taxAround().MatchString(folded) { // Folding would turn 10² into 102.
		return typed
	}
	return taxAround().ReplaceAllString(folded, "")
}

var linkTarget = lazy.Regexp(`([^\s<])( ?)<((?:mailto|tel|callto|sip|file|x-apple-data-detectors):|https?://)([^<>\s]+)>`)

// withoutLinkTargets drops the "<tel:…>" that Outlook's plain text puts straight after a link's words. After a space
// the sender may have typed it, so there it goes only if it repeats them.
func withoutLinkTargets(typed string) string {
	if before, target, found := strings.Cut(typed, " [mailto:"); found && strings.HasSuffix(before+"]", target) {
		return before
	}
	if !strings.Contains(typed, "<") {
		return typed
	}
	if words, target, _ := strings.Cut(typed, " <"); unescaped(target) == words+">" { // Gmail's, after a phone number
		return words
	}
	var kept strings.Builder
	from := 0
	for _, at := range linkTarget().FindAllStringSubmatchIndex(typed, -1) {
		words := typed[from:at[3]]
		target := strings.TrimSuffix(typed[at[8]:at[9]], "/")
		glued := at[4] == at[5]
		if glued || typed[at[6]:at[7]] == "tel:" || repeats(target, words) {
			kept.WriteString(words)
			from = at[1]
		}
	}
	return kept.String() + typed[from:]
}

// repeats reports whether a link's words end with its target, which a gateway may have wrapped in a link of its own.
func repeats(target, words string) bool {
	if _, wrapped, found := strings.Cut(target, "?url="); found {
		wrapped, _, _ = strings.Cut(wrapped, "&")
		_, target, _ = strings.Cut(unescaped(wrapped), "://")
	}
	return target != "" && strings.HasSuffix(strings.TrimSuffix(words, "/"), strings.TrimSuffix(target, "/"))
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
