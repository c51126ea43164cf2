package layout

import (
	"strings"
	"unicode"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/lazy"
	"github.com/mailrun/mailrun/internal/text/wide"
)

var (
	// stockPhrase is wording that gateways and lawyers use, and people who ask for something do not.
	stockPhrase = lazy.Regexp(`(?:e-?mail|message|communication|transmission|information)[^.]{0,70} (?:is|are|be|contains?) (?:strictly |private and )?(?:confidential|privileged|proprietary)` +
		`|intended (?:recipient|only|solely)|received (?:this|it)[^.]{0,20} (?:in error|by mistake)|consider the environment|don.t often get e-?mail` +
		`|originated (?:from )?outside|(?:do not|don.t) click|scanned for virus|誤って(?:受信|届)|機密情報[がを]含|お心当たりの[なの]い`)
	thisMail = lazy.Regexp(`\b(?:this|these) (?:e-?mails?|mail|message|communication|transmission|electronic)|(?:この|本|当)(?:電子|e-?)?(?:メール|メッセージ)|diese (?:e-?mail|nachricht)|ce (?:message|courriel)`)
	legalese = lazy.Regexp(`confidential|privileged|intended|addressee|recipient|in error|by mistake|unauthori[sz]ed|prohibited|virus|malware|scanned|liab|disclos|delete|monitor` +
		`|originated|outside|external|click|attachments|automatically|do not reply` +
		`|機密|秘密|誤って|誤送信|宛先|受信者|削除|破棄|禁じ|禁止|ウ[イィ]ルス|外部|社外|リンク|送信専用|自動|心当たり|vertraulich|irrtüm|empfänger|confidentiel|destinataire`)
	speaksOfMail = lazy.Regexp(`mail|message|communication|information|recipient|confidential|attachment|メール|情報|nachricht`)
	opensNotice  = lazy.Regexp(`^[^:：]{1,40}(?:[:：】\]]| [-–—] )`)
)

// disclaimer passes over a gateway's notice that opens like a value: "Note: This e-mail is confidential…". Above the
// signature, a label in lower case is the sender's own.
func (r *reader) disclaimer(at int) int {
	const mostLines, mostBytes = 12, 3000
	line := r.words(at)
	opening := opensNotice().FindString(line)
	if opening == "" || at < r.closing && unicode.IsLower(firstRune(line)) {
		return 0
	}
	first := at
	if opening == line {
		first = r.nextWords(at + 1)
		if r.endsValue(first) {
			return 0
		}
	}
	end := first + 1
	for end < first+mostLines && !r.endsValue(end) && goesOn(r.words(end-1), r.words(end)) {
		end++
	}
	text := strings.ToLower(clip.Prefix(strings.Join(r.lines[first:end], " "), mostBytes))
	if !isDisclaimer(text, at > r.closing) {
		return 0
	}
	if l, typed, found := r.labelled(line); found && !takesProse(l.Field) && r.fits(l.Field, firstWord(typed)) {
		return 0
	}
	r.passOver(r.place(at), catalog.IsDisclaimer)
	return end - at
}

// goesOn is false where next begins a notice of its own, straight below the sender's words.
func goesOn(line, next string) bool {
	const shortestWrapped = 45
	return unicode.IsLower(firstRune(next)) || wide.Columns(line) >= shortestWrapped && speaksOfMail().MatchString(strings.ToLower(line))
}

func isDisclaimer(text string, belowSignature bool) bool {
	const fewestBytes = 25
	if len(text) < fewestBytes {
		return false
	}
	enough := 2
	if belowSignature {
		enough = 1
	}
	return stockPhrase().MatchString(text) || thisMail().MatchString(text) && len(legalese().FindAllString(text, enough)) == enough
}
