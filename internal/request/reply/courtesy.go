package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// pastOpening drops the addressee, greetings and self-introduction.
func pastOpening(text string) string {
	rest, hailing, greeted := text, false, false
	for rest != "" && len(text)-len(rest) < courtesyRoom {
		c, after := nextClause(rest)
		if named := hailing && isName(c.typed) || greeted && c.introduces(); !named && !c.opens() {
			break
		}
		hailing = hello().MatchString(c.folded+" ") && strings.HasSuffix(rest[:len(rest)-len(after)], ",") && !c.hails // "Hello, Aiko"
		greeted, rest = greeting().MatchString(c.folded) || greeted && c.folded == "", after
	}
	return rest
}

// withoutClosing drops closing greetings, and the name signed under them.
func withoutClosing(text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	keep := max(len(text)-courtesyRoom, 0)
	signing := false
	for rest := text[keep:]; rest != ""; {
		c, after := nextClause(rest)
		rest = after
		switch {
		case c.folded == "" || signing && isName(c.typed):
		case c.closes():
			signing = true
		default:
			keep, signing = len(text)-len(rest), false
		}
	}
	return strings.TrimRight(strings.TrimSpace(text[:keep]), ",、- ")
}

// onlyThanks reports whether text thanks or acknowledges, and is otherwise all courtesy.
func onlyThanks(text string) bool {
	if len(text) > courtesyRoom {
		return false
	}
	thanked, body := false, pastOpening(text)
	for text != "" {
		var c clause
		c, text = nextClause(text)
		switch {
		case c.thanks() || acknowledgement().MatchString(c.folded):
			thanked = true
		case len(text) >= len(body) || c.opens() || c.closes() || thanked && isName(c.typed):
		default:
			return false
		}
	}
	return thanked
}

func (c clause) opens() bool {
	return c.folded == "" || greeting().MatchString(c.folded) || c.thanks() || c.greetsByName(hello) ||
		c.hails && isName(c.typed) || addressee().MatchString(c.folded) && !telling().MatchString(c.folded)
}

// introduces reports whether the clause could be "小泉です", which is taken for a name only after a greeting.
func (c clause) introduces() bool {
	name, polite := strings.CutSuffix(c.folded, "です")
	return polite && utf8.RuneCountInString(name) <= 8 && isName(name)
}

func (c clause) closes() bool { return closing().MatchString(c.folded) || c.thanks() }

func (c clause) thanks() bool { return thanks().MatchString(c.folded) || c.greetsByName(thankYou) }

// greetsByName reports whether the clause is a greeting and then a name, as in "Hi Aiko".
func (c clause) greetsByName(greeting lazy.Pattern) bool {
	said := greeting().FindString(c.folded)
	words, n := strings.Fields(strings.TrimRight(c.typed, ":：")), strings.Count(said, " ")
	return n > 0 && n < len(words) && isName(strings.Join(words[n:], " "))
}

// isName reports whether text could be a name: one word, or a few with capitals or in kanji, that tell nothing.
func isName(text string) bool {
	words := strings.Fields(text)
	if len(words) > 4 || !nameLetters().MatchString(text) || telling().MatchString(strings.ToLower(text)) {
		return false
	}
	for _, word := range words {
		if len(words) > 1 && unicode.IsLower([]rune(word)[0]) && word != "team" && word != "san" {
			return false
		}
	}
	return true
}

const (
	// noun is Japanese with no grammar in it. Hiragana would make it a sentence.
	noun = `[\p{Han}\p{Katakana}ーa-z0-9・&.() ]`
	// unit ends the name of a company or a part of one.
	unit = `(?:[部課室係局]|会社|\(株\)|支[店社]|本[店社]|営業所|工場|チーム|グループ|センター|担当|経理|総務|人事|営業|財務|法務|購買|情シス)`
	// surname has one of the kanji that most Japanese surnames have, which tells 佐藤です from 高額です.
	surname = `\p{Han}{0,2}[田藤山川木井野村本原林橋島嶋崎沢澤谷松森池岡宮石浦辺邊部水口瀬尾西東北南久堀坂塚内上吉佐河菅関馬子永江宅柳杉竹畑岩浜濱丸戸沼倉城塩須平根見]\p{Han}{0,2}(?: ?\p{Han}{1,3})?`
	humbly  = `(?:(?:いた|致)?します|申し上げます)`
)

var (
	hello    = lazy.Regexp(`^(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)) `)
	thankYou = lazy.Regexp(`^(?:(?:many )?thanks|thank you)(?: (?:very|so) much| a lot| again)? `)

	greeting = lazy.Regexp(`^(?:(?:hi|hello|hey|greetings|(?:good )?(?:morning|afternoon|evening)|good day|dear sir(?: or |/)madam):?|yes|はい` +
		`|(?:i )?hope (?:you are|you['’]re|this finds you|all is) (?:doing )?well` +
		`|(?:いつも)?(?:大変)?(?:お(?:疲|つか)れ(?:様|さま)?|ご苦労(?:様|さま))(?:です|でした|でございます)?` +
		`|(?:いつも)?(?:大変|たいへん)?お(?:世話|せわ)(?:に(?:なって(?:おり|い)ます|なります)|(?:様|さま)です)` +
		`|いつも|おはよう(?:ございます)?|こんにちは|こんばんは|恐れ入ります|お手数(?:です|をおかけします)が|恐れ入りますが|本件|上記(?:の件)?|[-=_*─━]+)$`)

	addressee = lazy.Regexp(`^(?:(?:` + noun + `{1,30}の?)?(?:ご?担当者?|皆|みな|` + noun + `{1,20}|\p{Hiragana}{2,4}) ?(?:様|さま|さん|殿|御中|くん|先生|[部課社係室次]長)(?:各位|へ)?` +
		`|` + noun + `{0,20}各位|` + noun + `{1,30}` + unit + `|(?:株式|有限|合同)会社` + noun + `{1,20}|[a-z]+[- ](?:san|sama)` +
		`|(?:` + noun + `{0,30}` + unit + `[の ]?` + noun + `{1,8}|(?:` + noun + `{1,30}[の ])?` + surname + `)(?:です|でございます)` +
		`|(?:` + noun + `{1,30}の)?` + noun + `{1,12}と申します)$`)

	thanks = lazy.Regexp(`^(?:(?:(?:ok|okay|great) )?(?:(?:many )?thanks|thank you|thankyou|thx|ty|cheers|much appreciated)(?: (?:very|so) much| a lot| again| in advance)?` +
		`(?: for (?:this|that|letting me know|(?:the|your) (?:quick |prompt )?(?:help|update|reply|response|e?-?mail|message|request|work|support|report)))?` +
		`|(?:いつも|早速の|迅速な|早々の)?(?:ご?(?:対応|連絡|確認|返信|報告|申請|処理)(?:を?(?:いただき|頂き|くださり))? ?)?(?:どうも|誠に|本当に)?` +
		`(?:ありがとう|有り?難う)(?:(?:ござ|御座)いま(?:す|した))?)(?: ?(?:[👍🙏😊🙂\x{1f3fb}-\x{1f3ff}]|:-?\)))*$`)

	acknowledgement = lazy.Regexp(`^(?:ok(?:ay|です)?|(?:well |duly )?(?:noted|received)(?: with thanks)?|got it|understood|acknowledged|great|perfect|excellent` +
		`|all good|looks good|(?:i )?appreciate it|will do|[👍🙏👌\x{1f3fb}-\x{1f3ff}]+` +
		`|(?:内容を?)?(?:了解|承知|確認|受領|拝受)(?:です|(?:いた|致)?しました)?|かしこまりました|[わ分]かりました|受け取りました|(?:大変)?助かりま(?:す|した)` +
		`|(?:ご?(?:対応|連絡)(?:いただき|頂き))|感謝` + humbly + `)$`)

	closing = lazy.Regexp(`^(?:(?:(?:thanks (?:and|&) )?(?:best|kind|warm|many) |thanks (?:and|&) )?(?:regards|wishes)|best|br|(?:yours )?sincerely|please|sorry` +
		`|have a (?:good|nice|great) (?:day|weekend)|sent from my \w+|get outlook for \w+|(?:iphone|ipad|android)から送信` +
		`|(?:以上|引き続き|今後とも|何卒|どうぞ|(?:ご確認|ご対応)(?:の(?:ほど|程))?| )*(?:よろしく|宜しく)(?:お(?:願い|ねがい)` + humbly + `)?` +
		`|お願い` + humbly + `|以上(?:です)?|引き続き|今後とも|何卒|どうぞ|お手数(?:です|を?お(?:かけ|掛け)(?:いた|致)?します)が|恐れ入りますが|失礼` + humbly + `|[-=_*─━]+)$`)

	nameLetters = lazy.Regexp(`^[\p{Latin}\p{Han}\p{Katakana}ー・ 　.'’-]{1,40}$`)

	// telling finds words that say something, in what would otherwise pass for a name.
	telling = lazy.Regexp(`\b(?:no|not|nope|never|don['’]?t|can['’]?t|cannot|wait|hold|stop|if|but|unless|only|maybe|perhaps|probably|possibly|however|otherwise` +
		`|later|tomorrow|anyway|first|then|once|please|wrong|error|missing|failed|again|resend|retry|redo|duplicate|too|over|ng` +
		`|approved?|reject(?:ed)?|cancel\w*|status|help)\b` +
		`|承認|却下|差戻|取消|キャンセル|状況|保留|不[要可明足備正]|未[定確着完承提]|[確否]認|検討|超過|重複|反対|無[理効]|中止|再[送提実]|[修訂]正|必要|条件|問題` +
		`|ミス|エラー|ダメ|駄目|[一全]部|[仕同模]様|[金高]額|予算|内容|以上|以内|本[日当件]|原[因本則]|たくさん`)
)
