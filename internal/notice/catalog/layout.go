package catalog

// Questions about a value that a mail seems to give. AskForLine frames each of the others.
var (
	AskForLine = Text{
		`%s Please write it on one line of its own, as "%s: …".`,
		"%sお手数ですが、「%s: …」の形で 1 行にご記入ください。",
	}
	OrLeaveItOut = Text{
		"%s If you meant to give none, send a new mail without those words.",
		"%s指定しない場合は、その記載を除いて新しいメールでお送りください。",
	}
	LineUnclear = Text{
		`the line "%s" seems to give it, but could not be read for certain.`,
		"「%s」の行に記載があるようですが、確実には読み取れませんでした。",
	}
	RemarkUnclear = Text{
		`in the line "%s", the remark "%s" may change what the value means.`,
		"「%s」の行は、「%s」という注記によって値の意味が変わるおそれがあります。",
	}
	BelowUnclear = Text{
		`the line "%s" has no value, and "%s" below it may or may not be one.`,
		"「%s」の行に値がなく、その下の「%s」が値かどうか判断できませんでした。",
	}
	SeveralBelow = Text{
		`there is more than one value below the line "%s".`,
		"「%s」の行の下に複数の値があります。",
	}
	WrapUnclear = Text{
		`the line "%s" may or may not be the rest of the value. If it is not, put a blank line above it.`,
		"「%s」の行が値の続きかどうか判断できませんでした。続きでない場合は、間に空行を入れてください。",
	}
	TableUnclear = Text{
		`in the table that begins "%s", it is not clear which value is under which heading.`,
		"「%s」で始まる表は、見出しと値の対応を判断できませんでした。",
	}
	TableHasRows = Text{
		`the table that begins "%s" has %d rows of values, and a request takes one.`,
		"「%s」で始まる表には値が %d 行ありますが、1 件のご依頼で指定できるのは 1 行です。",
	}
	CellsUnclear = Text{
		`in the table row "%s", it is not clear which cell is the value.`,
		"表の「%s」の行は、どのセルが値か判断できませんでした。",
	}
	OnlyInForward = Text{
		`the forwarded mail says "%s", but your own values leave it out.`,
		"転送されたメールには「%s」とありますが、ご自身で記入された値には含まれていません。",
	}
	InSeveralForwards = Text{
		`more than one forwarded mail has values, such as "%s", and a request takes one set.`,
		"転送された複数のメールに値（「%s」など）があり、どれを使うか判断できませんでした。",
	}
	OnlyInHistory = Text{
		`"%s" stands only in quoted text, which is not read as your own words.`,
		"「%s」は引用部分にのみ記載されています。引用部分はご依頼の内容として読み取りません。",
	}
	OnlyInSignature = Text{
		`"%s" stands in or below your signature, which is not read.`,
		"「%s」は署名の中またはその下に記載されています。署名以降は読み取りません。",
	}
	ForwardUnreadable = Text{
		"The text of the forwarded mail could not be read. Please write the values in your own mail.",
		"転送されたメールの本文を読み取れませんでした。お手数ですが、ご自身のメールの本文に値をご記入ください。",
	}
)

// Why a line that looks like a value was passed over.
var (
	GivenElsewhere = Text{
		"%s is given plainly elsewhere",
		"%s は別の箇所で指定されています",
	}
	IsDisclaimer = Text{
		"it is a disclaimer or a gateway's notice",
		"免責文またはメールシステムの注意書きです",
	}
	IsSignature = Text{
		"it is in or below the signature",
		"署名の中またはその下にあります",
	}
	IsExample = Text{
		"it is marked as an example",
		"記入例です",
	}
	IsLogo = Text{
		"it is a logo, or a picture in a signature or in history",
		"ロゴ、または署名や引用部分の画像です",
	}
	IsHistory = Text{
		"it is quoted history",
		"過去のメールの引用です",
	}
	OwnValueWins = Text{
		"the sender's own values win",
		"送信者ご自身が記入した値を優先します",
	}
	NotPartOfValue = Text{
		"it does not read as the rest of %s",
		"%s の続きとは読めません",
	}
)

// What a sender is told about how their request was read.
var (
	NoteFromForward = Text{
		"The values were read from the forwarded mail.",
		"値は、転送されたメールから読み取りました。",
	}
	NoteForwardUnused = Text{
		`You gave values of your own, so "%s" in the forwarded mail was not used.`,
		"ご自身で値を記入されているため、転送されたメールの「%s」は使用していません。",
	}
	NoteValueEnds = Text{
		`%s ends with its line: "%s" was not taken as part of it.`,
		"%s はその行までを値としました。次の行の「%s」は含めていません。",
	}
	NoteSignature = Text{
		`"%s" stands below your signature, and was not taken as %s.`,
		"「%s」は署名の下にあるため、%s の値としていません。",
	}
	NoteLogos = Text{
		"Pictures taken for logos and left out: %s. If one is needed, please send it as an attached file.",
		"次の画像はロゴと判断し、添付ファイルに含めていません: %s。必要な場合は、ファイルとして添付してください。",
	}
	NoteUnopened = Text{
		"These saved mails could not be opened, so the words and files inside them were not read: %s.",
		"次の保存メールは開けなかったため、中の本文と添付ファイルは読み取っていません: %s。",
	}
)

// Why a mail that names a process is not taken for a request.
var (
	IsInvitation = Text{
		"This is an invitation to a meeting, or an answer to one, so nothing was started. To ask for the process, please send an ordinary mail.",
		"会議の招待またはその返答のため、処理は開始しておりません。ご依頼の場合は、通常のメールでお送りください。",
	}
	RobotOnlyOnCc = Text{
		"The robot is only on Cc, so it is not clear that this mail asks it for anything, and nothing was started. " +
			"To ask for the process, please send the mail again with the robot in To.",
		"ロボットが Cc にのみ指定されており、ご依頼かどうか判断できないため、処理は開始しておりません。" +
			"ご依頼の場合は、ロボットを宛先（To）に指定して再送してください。",
	}
	IsPasswordMail = Text{
		"This mail seems only to give the password for an earlier mail's files, so nothing was started. " +
			"The robot does not open files with a password: if it needs them, please send them without one.",
		"先のメールの添付ファイルのパスワード通知と判断したため、処理は開始しておりません。" +
			"ロボットはパスワード付きのファイルを開きません。必要なファイルは、パスワードを付けずにお送りください。",
	}
)
