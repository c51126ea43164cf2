package catalog

// AboutSheetOrZip puts the name of a file in front of what is said about it.
var AboutSheetOrZip = Text{"%s: %s", "%s: %s"}

// Why a zip is refused.
var (
	ZipPassword = Text{"the zip is protected by a password, so it cannot be opened. Please attach the files themselves, or a zip without a password.",
		"パスワード付きの ZIP ファイルは開けません。ファイルをそのまま添付するか、パスワードなしの ZIP でお送りください。"}
	ZipDamaged = Text{"the file is damaged, or is not a zip. Please attach the files themselves, or zip them again.",
		"ファイルが壊れているか、ZIP 形式ではありません。ファイルをそのまま添付するか、圧縮し直してお送りください。"}
	ZipMethod = Text{"the zip is compressed by a method that cannot be read. Please attach the files themselves, or zip them with the usual method (Deflate).",
		"対応していない圧縮方式です。ファイルをそのまま添付するか、標準の方式（Deflate）で圧縮してお送りください。"}
	ZipEmpty = Text{"the zip has no files in it. Please check it and send it again.",
		"ZIP の中にファイルがありません。ご確認のうえ、もう一度お送りください。"}
	ZipTooLarge = Text{"the limit is %d MB when unzipped, for all the zips of one mail. Please send the files in several mails.",
		"展開後のサイズが上限（1 通あたり %d MB）を超えています。複数のメールに分けてお送りください。"}
	ZipTooManyFiles = Text{"the limit is %d files, for all the zips of one mail. Please send the files in several mails.",
		"ファイル数が上限（1 通あたり %d 個）を超えています。複数のメールに分けてお送りください。"}
	ZipStillRefused = Text{`%s: these were not unzipped. Please reply with "replace" on the first line, and attach all the files again.`,
		"%s: 展開できていません。1 行目に「差し替え」と書き、すべてのファイルを添付し直してご返信ください。"}
	ZipTooDeep = Text{"zips lie inside zips more than %d deep. Please put the files in one zip.",
		"ZIP の入れ子が上限（%d 段）を超えています。1 つの ZIP にまとめてお送りください。"}
)
