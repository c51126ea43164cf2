package catalog

// What to write for a value.
var (
	HintPattern = Text{
		"%s, matching %s",
		"%s、形式: %s",
	}
	HintInteger = Text{
		"whole number, such as 12000",
		"整数（例: 12000）",
	}
	HintNumber = Text{
		"number, such as 1234.5",
		"数値（例: 1234.5）",
	}
	HintDate = Text{
		"date, such as 2026-04-01",
		"日付（例: 2026-04-01）",
	}
	HintBoolean = Text{
		"yes or no",
		"はい／いいえ",
	}
	HintEmail = Text{
		"mail address, such as ken@example.com",
		"メールアドレス（例: ken@example.com）",
	}
	HintText = Text{
		"text",
		"文字列",
	}
	HintChoices = Text{
		"one of: %s",
		"次のいずれか: %s",
	}
)

// What is wrong with a value.
var (
	ValueProblem = Text{
		"%s: %s",
		"%s: %s",
	}
	ValueRefused = Text{
		`"%s" %s`,
		"「%s」%s",
	}
	ValueTooLong = Text{
		"the value is longer than %d characters. Please shorten it, or attach it as a file.",
		"値が %d 文字を超えています。短くするか、ファイルとして添付してください。",
	}
	ValueNotText = Text{
		"the value holds a NUL or another character that is not text. Please type it again.",
		"値に NUL など文字として扱えないものが含まれています。入力し直してください。",
	}
	NoParameters = Text{
		"%s: this process takes no parameters.",
		"%s: この処理に指定できる項目はありません。",
	}
	NoSuchParameter = Text{
		"%s: there is no such parameter. Please use one of: %s.",
		"%s: この項目はありません。指定できる項目: %s",
	}
	ValueGivenTwice = Text{
		`it was given twice, as "%s" and as "%s". Please give one value.`,
		"「%s」と「%s」の 2 つの値が指定されています。1 つだけご記入ください。",
	}
	ValueMissing = Text{
		"a value is required, but it is missing. Please fill it in (%s).",
		"必須項目ですが、記入がありません。ご記入ください（%s）。",
	}
)

// Why a value is refused. Each is the rest of a sentence that begins with the value.
var (
	NotYesOrNo = Text{
		"is neither yes nor no. Please write one of the two.",
		"はどちらの意味か判断できません。「はい」か「いいえ」でご記入ください。",
	}
	DateWrongWeekday = Text{
		"has the wrong day of the week: %[1]s is a %[2]s. Please check the date.",
		"は曜日が合いません（%[1]s は%[2]s曜日です）。日付をご確認ください。",
	}
	NotADate = Text{
		"is not a date with a year, month and day. Please write one such as 2026-04-01.",
		"は年月日として読み取れません。2026-04-01 のようにご記入ください。",
	}
	DateYearUnclear = Text{
		"can be read in more than one way. Please write the year in four digits, such as 2026-04-01.",
		"は複数の読み方ができます。2026-04-01 のように、年を西暦 4 桁でご記入ください。",
	}
	DateOrderUnclear = Text{
		"is ambiguous: it could be %s or %s. Please write the year first, then the month and the day.",
		"は %s とも %s とも読めます。年、月、日の順でご記入ください。",
	}
	DateNotInCalendar = Text{
		"is not a day in the calendar. Please check the date.",
		"は存在しない日付です。日付をご確認ください。",
	}
	NumberSeparatorUnclear = Text{
		"could mean %s or %s. Please write it with no thousands separator, and not with exactly three decimals (add a 0).",
		"は %s とも %s とも読めます。桁区切りを付けず、小数点以下がちょうど 3 桁のときは末尾に 0 を足してください。",
	}
	SeveralAddresses = Text{
		"holds more than one mail address. Please write one.",
		"には複数のメールアドレスがあります。1 つだけご記入ください。",
	}
	NotAnAddress = Text{
		"is not a mail address. Please write one such as ken@example.com.",
		"はメールアドレスとして読み取れません。ken@example.com のようにご記入ください。",
	}
	NotAChoice = Text{
		"is not a choice. Please write %s.",
		"は選択肢にありません。%s をご記入ください。",
	}
	NotThePattern = Text{
		"does not have the expected form. It must match %s",
		"は所定の形式と異なります。次の形式でご記入ください: %s",
	}
	NotAWholeNumber = Text{
		"is not a whole number. Please write one such as 12000.",
		"は整数ではありません。12000 のようにご記入ください。",
	}
	NumberTooLarge = Text{
		"is too large. A whole number may have 18 digits.",
		"は大きすぎます。整数は 18 桁までです。",
	}
	NumberSignUnclear = Text{
		"has an unclear sign. Please put one minus sign in front, or none.",
		"は符号がはっきりしません。負の数は先頭にマイナスを 1 つ付けてください。",
	}
	NotANumber = Text{
		"is not a number. Please write it in digits, such as 12000.",
		"は数値として読み取れません。12000 のように数字でご記入ください。",
	}
	NumberInOtherUnit = Text{
		"is not plainly in %s. Please write the number alone, in that unit.",
		"は単位が%sかどうかを判断できません。その単位での数字だけをご記入ください。",
	}
	NumberIsPercentage = Text{
		"is a percentage, and 15%% could mean 15 or 0.15. Please write the number without the %% sign.",
		"は百分率のため、15%% が 15 か 0.15 かを判断できません。%% を付けずにご記入ください。",
	}
	NumberIsScientific = Text{
		"is in scientific notation, which may have lost digits. Please write all the digits.",
		"は指数表記のため、桁が失われているおそれがあります。すべての桁をご記入ください。",
	}
)
