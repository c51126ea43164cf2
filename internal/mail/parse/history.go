package parse

import (
	"slices"
	"strings"
	"unicode"
)

// The rules in this file, own.go and signature.go are part of every job's id, and must keep their results.
// A new way to recognise history goes in habits.go.

// introduction returns how many lines at the start of lines introduce history: a separator, or an attribution
// such as "On …, Ken wrote:". If it is not certain, a person could have typed it, and only a quotation
// straight after it shows that it is one.
func introduction(lines []line) (size int, certain bool) {
	text := lines[0].words()
	if isSeparator(text) {
		return 1, true
	}
	if !startsWithDate(text) {
		if !endsAttribution(text) {
			return 0, false
		}
		if _, isParameter := parameterName(strings.TrimRight(text, ":：")); !isParameter {
			return 1, hasAddress(text) && saysWrote(text)
		}
		return 0, false
	}
	const mostLines = 4 // Gmail wraps a long one
	for size = 1; !endsAttribution(text); size++ {
		if size == len(lines) || size == mostLines {
			return 0, false
		}
		if lines[size].kind == quoted && strings.Contains(text, "<") && strings.Contains(text, "@") {
			return size, false // it was wrapped just before the ">" of the address
		}
		next := lines[size].words()
		if _, isParameter := parameterName(strings.TrimRight(next, ":：")); isParameter || next == "" || startsWithDate(next) {
			return 0, false
		}
		text += " " + next
	}
	return size, count(hasClock(text) && hasYear(text), saysWrote(text), hasAddress(text)) >= 2
}

func hasYear(text string) bool {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) })
	isYear := func(number string) bool { return len(number) == 4 && strings.HasPrefix(number, "20") }
	return slices.ContainsFunc(numbers, isYear) || strings.Count(text, "/") == 2 // 12/25/26
}

// isSeparator recognises "-----Original Message-----" and its kin. Dashes alone are the sender's own divider.
func isSeparator(text string) bool {
	title := strings.TrimFunc(text, isSeparatorMark)
	if len(title) == len(text) || len(title) > 50 {
		return false
	}
	dashed := !strings.HasPrefix(text, title)
	switch strings.ToLower(title) {
	case "begin forwarded message", "転送されたメッセージ", "anfang der weitergeleiteten nachricht",
		"début du message réexpédié", "inicio del mensaje reenviado":
		return true
	case "original message", "forwarded message", "reply message", "original appointment",
		"元のメッセージ", "元のメール", "オリジナルメッセージ", "オリジナル メッセージ", "転送メッセージ", "転送メール", "引用メッセージ",
		"ursprüngliche nachricht", "original-nachricht", "weitergeleitete nachricht", "message d'origine",
		"message transféré", "mensaje original", "mensaje reenviado", "原始邮件", "원본 메시지":
		return dashed
	}
	return dashed && hasAnyPrefix(title, "Forwarded by ", "Forwarded message from ")
}

func isSeparatorMark(r rune) bool {
	switch r {
	case '-', '_', '=', '—', '─', ' ', '　', ':', '：':
		return true
	}
	return false
}

// startsWithDate recognises how attributions begin: "On Fri, 25 Dec 2026", "2026年12月25日", "(2026/12/25".
func startsWithDate(text string) bool {
	if hasAnyPrefix(text, "On ", "At ", "Am ", "Le ", "El ", "Op ", "Il ", "Em ") {
		return hasClock(text) || hasYear(text)
	}
	text = strings.TrimPrefix(text, "(")
	return len(text) > 4 && strings.HasPrefix(text, "20") && isDigit(text[2]) && isDigit(text[3]) &&
		hasAnyPrefix(text[4:], "年", "/", "-", ".", "년") && (hasClock(text) || strings.Contains(text, "<"))
}

func endsAttribution(text string) bool {
	return hasAnySuffix(text, ":", "：") && (saysWrote(text) || hasAddress(text))
}

func saysWrote(text string) bool {
	return strings.Contains(text, " schrieb ") || hasAnySuffix(strings.TrimRight(text, ":： \u00a0"),
		"wrote", "writes", "のメール", "のメッセージ", "書きました", "書き込みました", "a écrit", "escribió", "escreveu",
		"ha scritto", "写道", "작성")
}

// hasAddress looks for an address as programs write it, after a name.
func hasAddress(text string) bool {
	return strings.Contains(text, "@") && containsAny(text, "<", "[mailto:")
}

// startsHeaderBlock reports whether lines begin with the From, Sent, To and Subject that Outlook puts above
// history. Parameters may have the same names, so each mark of a program's hand counts, and it takes five.
func startsHeaderBlock(lines, above []line, field func(line) (name, value string)) bool {
	const enough, longestBlock = 5, 30
	name, sender := field(lines[0])
	if name != "from" {
		return false
	}
	marks := max(2*count(hasAddress(sender), endsWithOutlookRule(above)), count(strings.Contains(sender, "@")))
	seen := map[string]bool{}
	for _, l := range lines[1:min(len(lines), longestBlock)] {
		name, value := field(l)
		if name == "from" || seen[name] || name == "" && endsHeaderBlock(l, seen["subject"]) {
			break
		}
		if name != "" {
			seen[name] = true
			marks += fieldMarks(name, value)
		}
	}
	return marks >= enough
}

// endsHeaderBlock passes over blank lines and the rest of a wrapped list of recipients.
func endsHeaderBlock(l line, subjectSeen bool) bool {
	words := l.words()
	return subjectSeen || l.kind == quoted || words != "" && !strings.ContainsAny(words, "@;")
}

func fieldMarks(name, value string) int {
	switch name {
	case "to", "subject":
		return 1
	case "sent", "date":
		weekday := containsAny(value, "day", "曜日") || hasAnyPrefix(value, "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
		return 2*count(name == "sent", hasClock(value)) + count(weekday)
	}
	return 0
}

func count(signs ...bool) (n int) {
	for _, sign := range signs {
		if sign {
			n++
		}
	}
	return n
}

func endsWithOutlookRule(lines []line) bool {
	i := lastShown(lines)
	return i >= 0 && (lines[i].kind == rule || strings.HasPrefix(lines[i].words(), "____________________"))
}

// headerField names a line of a quoted header. The case must be a program's: people type "from:".
func headerField(l line) (name, value string) {
	words := l.words()
	at := colonIn(words)
	if at < 0 || l.kind != written {
		return "", ""
	}
	value = strings.TrimLeft(words[at:], ":：* \t")
	switch strings.Trim(words[:at], "* \u00a0") { // bold becomes *From:* in plain text
	case "From", "差出人", "送信者", "送信元", "Von", "De", "Da", "Van", "发件人", "寄件者", "보낸 사람":
		name = "from"
	case "Sent", "送信日時", "送信済み", "Gesendet", "Envoyé", "Enviado", "Enviado el", "Inviato", "Verzonden", "发送时间", "寄件日期", "보낸 날짜":
		name = "sent"
	case "Date", "日付", "日時", "Datum", "Fecha", "Data", "日期", "날짜":
		name = "date"
	case "To", "宛先", "An", "À", "Para", "A", "Aan", "收件人", "收件者", "받는 사람":
		name = "to"
	case "Subject", "件名", "Betreff", "Objet", "Asunto", "Assunto", "Oggetto", "Onderwerp", "主题", "主旨", "제목":
		name = "subject"
	case "Cc", "CC", "ＣＣ":
		name = "cc"
	case "Reply-To", "返信先":
		name = "reply-to"
	}
	return name, value
}
