package reply

import (
	"strings"

	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// pastBanner drops a gateway's warning about outside mail. Every sentence must read like one, so that the sender's
// own "The attachment is wrong." is never taken for its second line.
func pastBanner(text string) string {
	begun, unfinished := false, false
	rest := text
	for rest != "" && len(text)-len(rest) < courtesyRoom {
		sentence, after := cutAfter(rest, ".．。!！")
		s := strings.Trim(fold.String(sentence[:min(len(sentence), courtesyRoom)]), "*#=-_~─━■□◆★※!|<>[]【】⚠\ufe0f ")
		switch {
		case s == "":
		case bannerStart().MatchString(s), begun && bannerAdvice().MatchString(s), unfinished && bannerWrap().MatchString(s):
			begun, unfinished = true, !strings.HasSuffix(s, ".") && !strings.HasSuffix(s, "。")
		default:
			return rest
		}
		rest = after
	}
	return rest
}

const (
	bannerLabel = `(?:(?:caution|warning|attention|notice|alert|security|ext|external|e-?mail|mail|message|sender` +
		`|ご?注意(?:喚起)?|警告|外部|社外|送信者|(?:からの)?メール(?:です)?)[-:\]】*!.。 \[【]*)`
	outside   = `(?:outside|external(?:ly)?)`
	outsideJa = `(?:外部|社外|組織外|学外|庁外)`
)

var (
	bannerStart = lazy.Regexp(`^` + bannerLabel + `+$|^` + bannerLabel + `*(?:` +
		`(?:the sender of )?(?:this|the following) (?:e-?mail|mail|message|sender) (?:(?:is|was|has|been|came|come|comes|originated|originates|sent|received|from|an?|someone|sender|source|address) )+` + outside +
		`|this is an external (?:e-?mail|mail|message)|(?:e-?mail|mail|message|sent) from (?:an )?` + outside +
		`|external (?:e-?mail|sender)[-:,. ]+(?:please )?(?:use|exercise|be|do not|think)\b` +
		`|(?:you|some people who received this message) don['’]t often get e-?mail from|zjqcmqryfpfptbanner` +
		`|(?:この|本)(?:電子)?(?:メール|メッセージ)は.{0,12}(?:` + outsideJa + `|組織の外).{0,16}(?:送信|送ら|届|発信|受信|配信|メール|です)` +
		`|(?:これは)?` + outsideJa + `.{0,10}から.{0,10}メール(?:です|。|$)` +
		`|これは` + outsideJa + `メールです|.*からのメールを受け取る頻度は高くありません)` +
		`|^` + bannerLabel + `+(?:.*(?:e-?mail|message|sender).*` + outside + `|(?:do not|don['’]t) click|(?:リンク|添付).*(?:注意|開かない))`)

	bannerAdvice = lazy.Regexp(`^` + bannerLabel + `*(?:please )?(?:` +
		`(?:do not|don['’]t|never|avoid|only) (?:click|open|reply|respond|follow|provide|share|enter|give)` +
		`|(?:use|exercise|take|be|proceed with) (?:extra |extreme )?(?:caution|care|careful|cautious|vigilant|wary)|think before|learn why this is|(?:allow|block) sender` +
		`|(?:report|forward|if|verify|check|make sure|unless|when|beware).*(?:suspicious|phish|the sender|sender['’]s|help ?desk|in doubt)` +
		`|https?://\S+$)` +
		`|(?:リンク|url|添付|送信者|送信元|差出人|不審|心当たり|フィッシング).*(?:注意|開かない|クリックしない|開封しない|控え|削除|報告|場合を除き|限り)` +
		`|(?:送信者|送信元|差出人|不審|安全).*(?:確認|連絡)|これが重要(?:である|な)理由`)

	// bannerWrap is the rest of a banner's sentence that was wrapped onto a new line.
	bannerWrap = lazy.Regexp(`^(?:(?:the|of|or|and|on|any|is|are|to|be|in|it|you|your|our|this|that|unless|know|click|clicking|open|opening|links?|attachments?` +
		`|recogni[sz]e|trust|expect|verify|sender|source|contents?|safe|organi[sz]ation|company|important|e-?mail|from|unknown|senders|especially` +
		`)[,. ]*)+$|^(?:.*(?:リンク|添付ファイル).*)?(?:ご?注意|開かないで|クリックしないで).{0,8}$`)
)
