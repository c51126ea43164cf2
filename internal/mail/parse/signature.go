package parse

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/text/fold"
)

// startsSignature recognises "-- " (RFC 3676 4.3). HTML and some editors lose the space, but then the two
// dashes may also be the sender's divider above parameters.
func startsSignature(lines []line) bool {
	if lines[0].words() != "--" {
		return false
	}
	if lines[0].text == "-- " {
		return true
	}
	_, isParameter := parameterName(nextWords(lines[1:]).words())
	return !isParameter
}

// rescueFromSignature keeps an HTML signature that has parameters in it when nothing is written outside it.
// The cursor was in the signature as the sender began to type, which no mail program shows.
func rescueFromSignature(lines []line) {
	typedInto := func(l line) bool {
		if l.kind != signature {
			return false
		}
		name, isParameter := parameterName(fold.String(l.text))
		return isParameter && !isContactLabel(name)
	}
	if !slices.ContainsFunc(lines, typedInto) || join(ownWords(lines)) != "" {
		return
	}
	for i := range lines {
		if lines[i].kind == signature {
			lines[i].kind = written
		}
	}
}

// isAppSignature recognises the line that a phone or a mail program adds about itself.
func isAppSignature(text string) bool {
	text, _, _ = strings.Cut(text, "<http") // Outlook's link, in plain text
	switch strings.TrimSpace(text) {
	case "Sent from my iPhone", "Sent from my iPad", "Sent from my Android", "Sent from my Galaxy",
		"Sent from Gmail Mobile", "Sent from Outlook", "Sent from Mail", "Sent from Mail for Windows",
		"Get Outlook for iOS", "Get Outlook for Android", "Get Outlook for Mac",
		"Sent from Outlook for iOS", "Sent from Outlook for Android", "Sent from Outlook for Mac",
		"iPhoneから送信", "iPadから送信", "iPhone から送信", "iPad から送信", "Gmail モバイルから送信",
		"Outlook for iOS", "Outlook for Android", "Outlook for iOS を入手", "Outlook for Android を入手",
		"Outlook for iOS を取得", "Outlook for Android を取得", "Von meinem iPhone gesendet", "Envoyé de mon iPhone":
		return true
	}
	return false
}

// longestCard is how many lines a signature that nothing marks may have.
const longestCard = 15

// trimRuledSignature removes the business card that Japanese mail ends with: a rule, a name and company,
// ways to get in touch, and often another rule. In doubt it stays, since a signature left in is only prose.
func trimRuledSignature(own []line) []line {
	card := trimRule(own)
	for i, shown := len(card)-1, 0; i >= 0 && shown <= longestCard; i-- {
		if isRule(card[i]) {
			if c := readCard(card[i+1:]); c.phone && c.company || c.contact && len(card) < len(own) {
				return own[:i]
			}
			break
		}
		shown += count(card[i].hasWords())
	}
	return own
}

// trimSignedCard removes the name and contact details below a closing greeting, where "Tel:" and "Email:" would
// otherwise pass for parameters. Pictures stay, since people paste them last.
func trimSignedCard(own []line) []line {
	for i, shown := len(own)-1, 0; i >= 0 && shown <= longestCard; i-- {
		if isSignOff(own[i].words()) {
			if readCard(own[i+1:]).contact {
				return append(own[:i+1], slices.DeleteFunc(own[i+1:], func(l line) bool { return l.kind != picture })...)
			}
			break
		}
		shown += count(own[i].hasWords())
	}
	return own
}

func isSignOff(text string) bool {
	const longest = 120
	if len(text) > longest {
		return false
	}
	text = strings.ToLower(strings.TrimRight(text, ",.!、。！"))
	return hasAnySuffix(text, "regards", "sincerely", "best wishes", "grüße", "お願いします", "お願いいたします", "お願い致します", "お願い申し上げます") ||
		slices.Contains([]string{"thanks", "many thanks", "thank you", "best", "cheers", "以上", "以上です", "ありがとうございます", "ありがとうございました"}, text)
}

// card says what a business card has. It is empty for lines that are anything more.
type card struct{ phone, contact, company bool }

func readCard(lines []line) (c card) {
	if _, isParameter := parameterName(nextWords(lines).words()); isParameter {
		return card{}
	}
	const longestLine = 300
	for _, l := range lines {
		if len(l.text) > longestLine {
			return card{}
		}
		text := fold.String(l.words())
		name, isParameter := parameterName(text)
		if isParameter && !isContactLabel(name) || hasAnySuffix(text, "。", "?", "ます", "です", "ください") || strings.Contains(text, "please") {
			return card{}
		}
		c.phone = c.phone || hasAnyPrefix(text, "tel", "phone", "mobile", "電話", "携帯", "内線") && strings.ContainsAny(text, "0123456789")
		c.contact = c.contact || c.phone || isParameter
		c.company = c.company || containsAny(text, "会社", "(株)", "〒", "inc.", "ltd", "llc", "gmbh", "corp")
	}
	return c
}

func isContactLabel(name string) bool {
	switch strings.TrimSuffix(name, ".") {
	case "tel", "phone", "mobile", "fax", "tel/fax", "mail", "email", "e-mail", "web", "url", "hp", "website",
		"電話", "電話番号", "携帯", "内線", "直通", "メール", "住所":
		return true
	}
	return false
}
