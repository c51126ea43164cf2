package route

import (
	"strings"

	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

const passwordWord = `(?:pass ?words?|passcode|\bpwd?\b|パスワード|passwort|kennwort|mot de passe|contraseña|密码|密碼|비밀번호|decryption key|(?:復号|解凍)キー)`

var (
	// passwordRemark is a remark in a subject that says nothing but "this is the password".
	passwordRemark = lazy.Regexp(`\| (?:(?:the|your|zip|file|files|attachment|attached|download|decryption|添付|ファイル|解凍|開封|復号化?|ダウンロード|暗号化?|用|の) ?)*` +
		passwordWord + `(?: ?(?:notice|notification|information|info|e?mail|for(?: [^|]*)?|の|ご|通知|連絡|送付|案内|お知らせ|メール|です))* \|`)
	passwordAtEnd = lazy.Regexp(`\S (?:password|pw|パスワード)(?: notice| notification|通知|のご?連絡|の?送付)?$`)
	aboutPassword = lazy.Regexp(`reset|new pass|change|forgot|unlock|expired|再発行|再設定|初期化|変更|リセット|忘れ`)

	passwordNamed = lazy.Regexp(passwordWord)
	// passwordShown is a password itself: after its label, or alone on a line.
	passwordShown = lazy.Regexp(`(?m)` + passwordWord + `[^\n:]{0,80}(?:[:\]】は=]| is)[ 「"\[]*[!-~]{4,64}(?:[ 」]*です)?[。 ]*$|^[!-~]*(?:\d[!-~]*[a-z]|[a-z][!-~]*\d)[!-~]*$`)
	earlierMail   = lazy.Regexp(`(?:previous|earlier|separate|last|preceding|prior) (?:e-?mail|mail|message)|(?:sent|e?mailed)(?: to)?(?: you)? (?:earlier|separately|previously|just now)|(?:just|previously) sent` +
		`|先ほど|先程|さきほど|先に|別途|別メール|別送|前の?メール|直前|送(?:付|信)(?:いた|致)?し(?:まし)?た|お送り(?:いた|致)?し(?:まし)?た|vorherige|separate[rn]`)
	lockedFile = lazy.Regexp(`\b(?:files?|attachments?|zip|archive|documents?|download)\b|添付|ファイル|解凍|anhang|datei`)
	isLocked   = lazy.Regexp(`encrypted|protected|to (?:open|unzip|extract)|暗号化|保護|開くには|verschlüsselt`)
	// secretShown is a password that no word could be, since it mixes letters and digits.
	secretShown = lazy.Regexp(passwordWord + `(?:[^\n]{0,40}(?:[:\]】は=]| is)|[^\n]*\n)\s*[「"\[]?[!-~]*(?:\d[!-~]*[a-z]|[a-z][!-~]*\d)`)
	opensFile   = lazy.Regexp(passwordWord + ` (?:for|of|to (?:open|unzip|extract|decrypt)) (?:the |your )?(?:attach|zip|encrypted)|(?:添付ファイル|解凍|開封|復号)(?:の|用)*パスワード`)
)

// IsPasswordMail reports whether a mail without files only gives the password for an earlier mail's files. A request
// that is about a password, such as to reset one, is not such a mail. hasValues says whether it gives any parameter.
func IsPasswordMail(subject, text string, hasValues bool) bool {
	const longest = 4000
	subject = fold.String(clip.Prefix(subject, maxSubject))
	tagged := mentionsPassword(subject) && (passwordRemark().MatchString(remarksOf(subject)) || passwordAtEnd().MatchString(subject)) &&
		!aboutPassword().MatchString(subject)
	text = clip.Prefix(text, longest)
	if !tagged && !mentionsPassword(strings.ToLower(text)) {
		return false
	}
	var folded strings.Builder
	for line := range strings.Lines(text) {
		folded.WriteString(fold.String(line) + "\n")
	}
	text = folded.String()
	shown := passwordNamed().MatchString(text) && passwordShown().MatchString(text)
	forFile := lockedFile().MatchString(text) && earlierMail().MatchString(text)
	switch {
	case hasValues:
		return tagged && shown && forFile
	case tagged:
		return passwordShown().MatchString(text) || forFile || opensFile().MatchString(text)
	}
	return shown && (forFile || opensFile().MatchString(text) || givesOnlyASecret(subject, text))
}

// givesOnlyASecret knows a password by its look, in a mail that says little else, or speaks of a locked file or of an
// earlier mail.
func givesOnlyASecret(subject, text string) bool {
	const fewWords = 120 // bytes
	if !secretShown().MatchString(text) || aboutPassword().MatchString(subject+"\n"+text) {
		return false
	}
	return len(text) <= fewWords || earlierMail().MatchString(text) || lockedFile().MatchString(text) && isLocked().MatchString(text)
}

// mentionsPassword spares most mails the patterns.
func mentionsPassword(lower string) bool {
	for _, part := range [...]string{"pass", "pw", "ｐｗ", "パスワード", "ﾊﾟｽﾜｰﾄﾞ", "kennwort", "contraseña", "密", "비밀번호", "decryption", "キー"} {
		if strings.Contains(lower, part) {
			return true
		}
	}
	return false
}
