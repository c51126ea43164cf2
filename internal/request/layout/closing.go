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

var greeting = lazy.Regexp(`^(?:(?:(?:with )?(?:best|kind|kindest|warm|warmest|many|yours) )?(?:regards|wishes|thanks|thank you|sincerely|faithfully|cheers|best|br|thx|rgds)` +
	`(?: (?:very much|so much|a lot|again|in advance|(?:and|&) (?:best |kind )?regards|for your \pL+))?(?:[,!.] ?\pL+(?: \pL+)?)?` +
	`|.*grü(?:ß|ss)en?|danke|vielen dank|cordialement|merci|saludos|gracias` +
	`|以上(?:です|になります|となります)?|敬具|(?:.*(?:よろしく|宜しく)|(?:以上、?)?(?:ご(?:確認|対応|査収|手配|承認)を?)?)お?(?:願い|ねがい)(?:します|いたします|致します|申し上げます)` +
	`|ありがとうございま(?:す|した))[,.!、。 ]*$`)

// isGreeting recognises the words that people end a mail with.
func isGreeting(line string) bool {
	const longest = 150
	return len(line) <= longest && greeting().MatchString(fold.String(line))
}

// findClosing returns the index of the last greeting, below which the signature stands. A greeting that opens the
// mail, or leads straight to values, is not one.
func (r *reader) findClosing() int {
	const reach = 60
	for at := len(r.lines) - 1; at > max(len(r.lines)-reach, 0); at-- {
		if isGreeting(r.words(at)) && !r.opensWithName(r.words(r.nextWords(at+1))) {
			return at
		}
	}
	return len(r.lines)
}

// inSignature reports whether a line that names the field may well be part of the sender's signature.
func (r *reader) inSignature(field value.Field, at int) bool {
	return at > r.closing && (isOnCards(field) || takesProse(field))
}

// isSender reports whether a line is the sender's name, or a part of it.
func (r *reader) isSender(line string) bool {
	if len(line) > maxLabel || r.Sender == "" {
		return false
	}
	parts := strings.Fields(strings.ReplaceAll(fold.String(r.Sender), ",", " "))
	words := strings.Fields(strings.Trim(fold.String(line), "-–—. "))
	return len(words) > 0 && (strings.Join(words, "") == strings.Join(parts, "") ||
		!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(parts, word) }))
}

var (
	thisMail = lazy.Regexp(`\b(?:this|these) (?:e-?mails?|mail|message|communication|transmission|electronic)|\bintended (?:recipient|only|solely)|(?:この|本|当)(?:電子|e-?)?(?:メール|メッセージ)|diese (?:e-?mail|nachricht)|ce (?:message|courriel)`)
	legalese = lazy.Regexp(`confidential|privileged|intended|addressee|recipient|in error|by mistake|unauthori[sz]ed|prohibited|virus|malware|scanned|liab|disclos|delete|monitor` +
		`|originated|outside|external|click|attachments|environment|printing|automatically|do not reply` +
		`|機密|秘密|誤って|誤送信|宛先|受信者|削除|破棄|禁じ|禁止|ウ[イィ]ルス|外部|社外|リンク|送信専用|自動|心当たり|vertraulich|irrtüm|empfänger|confidentiel|destinataire`)
)

// disclaimer passes over a gateway's notice that opens like a value: "Note: This e-mail is confidential…". Above the
// signature, where the sender may have written it, it must have more of a lawyer's words.
func (r *reader) disclaimer(at int) int {
	const mostLines, mostBytes = 12, 3000
	l, typed, found := r.labelled(r.lines[at])
	if !found {
		return 0
	}
	start := at
	if typed == "" {
		start = r.nextWords(at + 1)
	}
	end := min(start+1, len(r.lines))
	for end < start+mostLines && r.words(end) != "" && !r.isLabelLine(end) {
		end++
	}
	text := strings.ToLower(clip.Prefix(strings.Join(r.lines[start:end], " "), mostBytes))
	enough := 2
	if at > r.closing {
		enough = 1
	}
	if !isSentence(text) || !thisMail().MatchString(text) || len(legalese().FindAllString(text, enough)) < enough ||
		!takesProse(l.Field) && r.fits(l.Field, typed) {
		return 0
	}
	r.passOver(r.place(at), catalog.IsDisclaimer)
	return end - at
}
