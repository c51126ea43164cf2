package parse

import "strings"

// saysForwarded looks for the stem of "forwarded" in the languages that mail programs come in.
func saysForwarded(title string) bool {
	return containsAny(strings.ToLower(title),
		"forward", "転送", "转发", "轉寄", "轉發", "전달", "weitergeleitet", "doorgestuurd", "transféré", "transmis", "réexpédié",
		"reenvia", "encaminhad", "inoltrat", "vidarebefordra", "videresend", "välitetty", "edelleenlähetetty", "edastatud",
		"przekaz", "przesłana dalej", "přeposl", "přeposíl", "preposl", "proslijeđ", "továbbított", "redirecționat", "redirecţionat",
		"letilen", "letilmiş", "leti başlangıcı", "пересыла", "переадресов", "перенаправл", "переслан", "пересила",
		"προωθ", "diteruskan", "chuyển tiếp", "ส่งต่อ")
}

// saysOriginal looks for the stem of "original", as in "Original Message".
func saysOriginal(title string) bool {
	return containsAny(strings.ToLower(title),
		"original", "origine", "元のメ", "オリジナル", "原始", "原邮件", "원본", "ursprüngl", "ursprungl", "oorspronkelijk",
		"oprindelig", "opprinnelig", "alkuperäinen", "oryginaln", "původní", "pôvodná", "eredeti", "izvorna", "özgün", "orijinal",
		"исходное", "αρχικό", "pesan asli", "thư gốc", "ข้อความต้นฉบับ")
}

func saysWroteInAnyLanguage(text string) bool {
	return containsAny(text,
		"wrote", "書きました", "のメール", "写道", "寫道", "작성", "schrieb", "schreef", "geschreven", "écrit", "escribió", "escriure",
		"escreveu", "scritto", "skrev", "kirjoitti", "kirjutas", "napisa", "pisze", "napsal", "napísal", "írta", "a scris", "yazdı",
		"написа", "пишет", "пише", "έγραψε", "menulis", "đã viết", "เขียนว่า")
}

// anyHeaderField is headerField for more languages. A field that says nothing about the mail is named "other".
func anyHeaderField(l line) (name, value string) {
	name, value = headerField(l)
	if name != "" {
		return name, value
	}
	words := l.words()
	at := colonIn(words)
	if at < 0 || l.kind != written {
		return "", ""
	}
	return fieldInAnyLanguage(strings.Trim(words[:at], "* \u00a0\u3000\u200e\u200f\u202b")), value
}

func fieldInAnyLanguage(label string) string {
	switch label {
	case "Från", "Fra", "Od", "Nadawca", "Lähettäjä", "Saatja", "Feladó", "Šalje", "De la", "de la", "Expeditorul", "Expéditeur",
		"Mittente", "Kimden", "Gönderen", "От", "От кого", "Отправитель", "Від", "Від кого", "Από", "Dari", "Từ", "จาก",
		"보낸사람", "寄件人", "發件人", "מאת", "من", "FROM":
		return "from"
	case "Skickat", "Sendt", "Wysłano", "Wysłane", "Odesláno", "Odoslané", "Lähetetty", "Saadetud", "Elküldve", "Poslano", "Trimis",
		"Gönderildi", "Gönderilen", "Enviada", "Enviada em", "Envoyé le", "Отправлено", "Надіслано", "Στάλθηκε", "Dikirim", "Đã gửi",
		"ส่ง", "보낸날짜", "傳送時間", "送信日", "נשלח", "تم الإرسال", "SENT":
		return "sent"
	case "Dato", "Päivämäärä", "Päiväys", "Kuupäev", "Dátum", "Dată", "Tarih", "Дата", "Ημερομηνία", "Tanggal", "Ngày", "วันที่", "时间", "תאריך", "التاريخ":
		return "date"
	case "Till", "Til", "Do", "Adresat", "Komu", "Pre", "Vastaanottaja", "Adressaat", "Címzett", "Prima", "Către", "Destinatarul",
		"Pour", "Kime", "Кому", "Προς", "Kepada", "Đến", "Tới", "ถึง", "받는사람", "送信先", "אל", "إلى", "TO":
		return "to"
	case "Ämne", "Emne", "Temat", "Předmět", "Predmet", "Naslov", "Aihe", "Teema", "Tárgy", "Subiect", "Subiectul", "Sujet", "Konu",
		"Тема", "Θέμα", "Subjek", "Perihal", "Chủ đề", "เรื่อง", "主題", "題名", "נושא", "الموضوع", "SUBJECT":
		return "subject"
	case "cc", "Kopia", "Kopie", "Kopi", "Kopio", "DW", "Copie à", "Másolat", "Másolatot kap", "Bilgi", "Копия", "Копія", "抄送", "副本", "참조", "עותק", "نسخة":
		return "cc"
	case "Bcc", "Importance", "Attachments", "重要度", "添付ファイル", "Wichtigkeit", "Anlagen", "Organization", "Sent by":
		return "other"
	}
	return ""
}
