package catalog

// Why a mail cannot be read. Each says how to send it again.
var (
	TheSubject = Text{
		"The subject",
		"件名",
	}
	TheMailText = Text{
		"The text of the mail",
		"メール本文",
	}
	TheAttachedMail = Text{
		"An attached mail",
		"添付されたメール",
	}
	TheAttachedFile = Text{
		`The file "%s"`,
		"添付ファイル「%s」",
	}
	TheAttachedFileName = Text{
		`The name of the file "%s"`,
		"添付ファイル「%s」の名前",
	}
	MailUndecodable = Text{
		"%s could not be read: its character encoding (charset) is missing or wrong, or it holds control characters. " +
			"Please set your mail program's encoding to UTF-8, retype anything garbled, and send it again.",
		"%sの文字コード（charset）が未指定または内容と不一致であるか、制御文字が含まれているため、読み取れませんでした。" +
			"お手数ですが、メールソフトの文字コードを UTF-8 に設定し、文字化けした箇所を入力し直して再送してください。",
	}
	MailPartDamaged = Text{
		"%s is damaged, incomplete, or in a transfer encoding that cannot be read, such as uuencode. " +
			"Please send it again in a new mail, in the usual MIME format.",
		"%sが破損しているか、読み取れない形式（uuencode など）で送信されています。" +
			"お手数ですが、通常の MIME 形式の新しいメールで再送してください。",
	}
	MailHeaderDamaged = Text{
		"A header line of the mail is damaged, so the mail could not be read for certain. Please send it again as a new mail.",
		"メールのヘッダーが破損しているため、正しく読み取れませんでした。お手数ですが、新しいメールとして再送してください。",
	}
	MailLineEnds = Text{
		"The mail's lines end in a carriage return alone, so its header could not be read. Please save or send it again with CRLF line ends.",
		"メールの改行コードが CR のみのため、ヘッダーを読み取れませんでした。お手数ですが、改行コードを CRLF にして再送してください。",
	}
	MailCutOff = Text{
		"The mail arrived cut off, so its text or files may be incomplete. Please send it again, whole, in one mail.",
		"メールが途中で切れており、本文または添付ファイルが欠けているおそれがあります。お手数ですが、分割せずに 1 通で再送してください。",
	}
	MailInRichText = Text{
		"The mail came in Outlook's Rich Text format, and not all that is packed into its winmail.dat could be read. " +
			"Please choose Format Text > HTML or Plain Text in Outlook and send it again.",
		"メールが Outlook のリッチテキスト形式（winmail.dat）で送信されたため、読み取れませんでした。" +
			"お手数ですが、［書式設定］で「HTML」または「テキスト」形式を選び、再送してください。",
	}
	MailInSMIME = Text{
		"The mail is encrypted or opaquely signed with S/MIME, so it could not be read. " +
			"Please send it again without encryption, and either unsigned or signed as clear text.",
		"メールが S/MIME で暗号化または不透明署名されているため、読み取れませんでした。" +
			"お手数ですが、暗号化せず、署名なしまたはクリアテキスト署名で再送してください。",
	}
	MailEncrypted = Text{
		"The mail is encrypted, so it could not be read. Please send it again without encryption.",
		"メールが暗号化されているため、読み取れませんでした。お手数ですが、暗号化せずに再送してください。",
	}
	MailConfidential = Text{
		"The mail was sent in Gmail's confidential mode, which leaves a link in place of its text and files. " +
			"Please turn confidential mode off and send it again.",
		"メールが Gmail の情報保護モードで送信されたため、本文と添付ファイルの代わりにリンクだけが届きました。" +
			"お手数ですが、情報保護モードをオフにして再送してください。",
	}
	MailTooSlow = Text{
		"The mail and its files could not be read within the limit of %d seconds. " +
			"Please send it again with smaller files, or with only the sheets and columns that are needed.",
		"メールと添付ファイルを制限時間（%d 秒）内に読み取れませんでした。" +
			"お手数ですが、ファイルを小さくするか、必要なシートと列だけにして再送してください。",
	}
	MailBrokeReader = Text{
		"Something in the mail or its files made the robot's reader fail. " +
			"Please save the files afresh and send them again in a new mail, and tell the operators if that fails too.",
		"メールまたは添付ファイルの読み取り中にエラーが発生しました。" +
			"お手数ですが、ファイルを保存し直して新しいメールで再送し、解決しない場合は運用担当者にご連絡ください。",
	}
	MailHeaderTooLarge = Text{
		"The mail's header is over the limit of %d KB. Please send it as a new mail, to fewer recipients.",
		"メールのヘッダーが上限の %d KB を超えています。お手数ですが、宛先を減らし、新しいメールとして再送してください。",
	}
	MailTooManyParts = Text{
		"The mail has too many parts and files: the limit is %d. Please put the files in a zip file, or send several mails.",
		"添付ファイルなどの数が上限の %d 個を超えています。お手数ですが、zip にまとめるか、複数のメールに分けて再送してください。",
	}
	MailNestedTooDeep = Text{
		"The mail's parts or attached mails are nested deeper than the limit. Please attach the files directly to a new mail.",
		"添付されたメールなどの入れ子が上限を超えています。お手数ですが、新しいメールにファイルを直接添付して再送してください。",
	}
	MailTextTooLarge = Text{
		"The text of the mail is too large: the limit is %d MB and %d lines. Please send a new mail, with long data as an attached file.",
		"メール本文が上限（%d MB、%d 行）を超えています。お手数ですが、長いデータは添付ファイルにして、新しいメールで再送してください。",
	}
	MailHTMLTooDeep = Text{
		"The mail's HTML is nested deeper than the limit of %d levels. Please send it again as plain text.",
		"メールの HTML の入れ子が上限の %d 段を超えています。お手数ですが、テキスト形式で再送してください。",
	}
)
