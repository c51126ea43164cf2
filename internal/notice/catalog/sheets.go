package catalog

// Why a whole sheet is refused.
var (
	SheetNone = Text{"No sheet is attached. Please attach one .xlsx or .csv file with these columns: %s.",
		"表のファイルが添付されていません。次の列がある .xlsx または .csv ファイルを 1 つ添付してください: %s"}
	SheetTwoFiles = Text{"More than one attached sheet has the columns: %s. Please send one sheet in each mail.",
		"必要な列のある表が複数添付されています（%s）。1 通につき 1 つずつお送りください。"}
	SheetOtherFormat = Text{"the %s format cannot be read. Please save it as .xlsx or .csv and send it again.",
		"%s 形式は読み取れません。.xlsx または .csv で保存し直してお送りください。"}
	SheetPassword = Text{"the workbook is protected by a password or a sensitivity label. Please save it without one and send it again.",
		"パスワードまたは秘密度ラベルで保護されています。保護を外して保存し直し、お送りください。"}
	SheetDamaged = Text{"the file is damaged, or is not an Excel workbook. Please open it, save it as .xlsx and send it again.",
		"ファイルが壊れているか、Excel ブックではありません。開いて .xlsx で保存し直し、お送りください。"}
	SheetCharset = Text{`the file cannot be read as text in the %s charset. Please save it as "CSV UTF-8" or as .xlsx and send it again.`,
		"文字コード %s のテキストとして読み取れません。「CSV UTF-8」または .xlsx で保存し直してお送りください。"}
	SheetOpenQuote = Text{`a quotation mark (") in row %d is not closed at the end of its cell, so the rows cannot be told apart. Please correct it, or send the sheet as .xlsx.`,
		`%d 行目の引用符（"）がセルの末尾で閉じられていないため、行の区切りを判断できません。修正するか、.xlsx でお送りください。`}
	SheetNoHeader = Text{"no row of a visible sheet names the columns. Please add a header row with: %s.",
		"表示されているシートに見出し行が見つかりません。次の列名の行を追加してください: %s"}
	SheetMissingColumns = Text{"the header in row %d is missing a required column: %s. Please add it, or correct its name.",
		"%d 行目の見出しに必須の列がありません: %s。列を追加するか、列名をご確認ください。"}
	SheetDoubledColumn = Text{"the column %s appears twice, in columns %s and %s. Please remove or rename one.",
		"%s の列が %s 列と %s 列に重複しています。一方を削除するか、列名を変えてください。"}
	SheetHiddenColumn = Text{"the column %s (%s) is hidden, so its values may not be the ones you mean. Please unhide or delete it.",
		"%s の列（%s 列）が非表示のため、意図した値か判断できません。再表示するか削除してください。"}
	SheetHiddenRows = Text{"some rows are hidden or filtered out (%s), so it is unclear whether they should run. Please clear the filter and unhide them, or delete them.",
		"非表示またはフィルターで隠れた行（%s 行目）があり、処理の対象か判断できません。フィルターを解除して再表示するか、行を削除してください。"}
	SheetSecondHeader = Text{"row %d is a second header, with the columns in other places. Please send one table in each sheet.",
		"%d 行目に列の並びが異なる見出しがあります。1 つのシートに 1 つの表でお送りください。"}
	SheetTwoTabs = Text{"more than one tab has rows under these columns (%s), so it is unclear which should run. Please hide or delete the others, or move all the rows to one tab.",
		"複数のシート（%s）にデータがあり、どれを処理するか判断できません。対象以外のシートを非表示にするか削除する、または 1 つのシートにまとめてお送りください。"}
	SheetTwoCharsets = Text{`the text can be read both as %s and as UTF-8, with different results. Please save it as "CSV UTF-8" or as .xlsx and send it again.`,
		"文字コードが %s と UTF-8 のどちらか判断できません。「CSV UTF-8」または .xlsx で保存し直してお送りください。"}
	SheetControlCharacter = Text{"row %d holds an invisible control character (%s) in column %s. Please type that cell again.",
		"%[1]d 行目の %[3]s 列に、目に見えない制御文字（%[2]s）が含まれています。そのセルを入力し直してください。"}
	SheetNoRows = Text{"there are no rows to run under the header in row %d. Please fill them in and send it again.",
		"%d 行目の見出しの下に、処理するデータがありません。ご記入のうえ、もう一度お送りください。"}
	SheetSimilarHeading = Text{`it is unclear whether column %s, "%s", holds %s. If it does, please head it "%s". If not, please give it a heading without that name.`,
		"%s 列「%s」が %s の列かどうか判断できません。該当する場合は見出しを「%s」に、該当しない場合はこの名前を含まない見出しに変更してください。"}
	SheetHeadingRemark = Text{`the heading of column %s, "%s", suggests another unit or meaning than %s has here. Please check the values, and head the column "%s".`,
		"%s 列の見出し「%s」は、%s とは単位または意味が異なる可能性があります。値をご確認のうえ、見出しを「%s」に変更してください。"}
	SheetValueAbove = Text{"cell %s gives %s above the table, where it is not read. If it holds for the rows, please add it as a column. If not, please remove it.",
		"セル %s に %s の記載がありますが、表の外の値は読み取れません。各行に適用する場合は列として追加し、不要な場合は削除してください。"}
	SheetScaleAbove = Text{`cell %s says "%s", but %s is read as it is written. Please write the amounts in full, and remove that remark.`,
		"セル %s に「%s」とありますが、%s は記入された数値のまま処理されます。桁を省略せずに記入し、この注記を削除してください。"}
	SheetTooLarge = Text{"the file is too large: the limit is %s. Please split it, or remove what is not needed.",
		"ファイルが大きすぎます（上限: %s）。分割するか、不要な部分を削除してお送りください。"}
)

// The limits that SheetTooLarge names.
var (
	SheetLimitRows     = Text{"%d rows", "%d 行"}
	SheetLimitValues   = Text{"%d values", "%d 個の値"}
	SheetLimitText     = Text{"%d MB of text", "%d MB の文字"}
	SheetLimitColumns  = Text{"%d columns, with the two for results", "%d 列、結果の 2 列を含む"}
	SheetLimitParts    = Text{"%d parts in a workbook", "%d 個の内部ファイル"}
	SheetLimitUnzipped = Text{"%d MB when unzipped", "%d MB、展開後"}
	SheetLimitMerges   = Text{"%d merged cells", "%d 個の結合セル"}
	SheetLimitRowText  = Text{"%d MB in one row", "%d MB、1 行あたり"}
	SheetLimitCellText = Text{"%d MB in one cell", "%d MB、1 セルあたり"}
)

// Why one row of a sheet is wrong.
var (
	SheetLongRow = Text{`This row has more cells than the header. Please put quotation marks around a value that holds the separator, as in "1,200".`,
		`この行は見出しより列が多くなっています。区切り文字を含む値は "1,200" のように引用符で囲んでください。`}
	CellError = Text{"the cell shows the error %s. Please correct it.",
		"セルがエラー（%s）になっています。修正してください。"}
	CellNoResult = Text{"the formula has no saved result. Please open the workbook, recalculate it and save it.",
		"数式の計算結果が保存されていません。ブックを開いて再計算し、保存し直してください。"}
	CellMerged = Text{"the cell is merged with another, so its own value is unclear. Please unmerge it and fill it in.",
		"セルが結合されているため、このセルの値を判断できません。結合を解除してご記入ください。"}
	CellLostDigits = Text{"the number has more than 15 digits, and a spreadsheet keeps only 15. Please format the cell as text and type it again.",
		"16 桁以上の数値は末尾の桁が失われます。セルの書式を文字列にして入力し直してください。"}
	CellRounded = Text{"%s is a long number that the spreadsheet has rounded. Please format the cell as text and type it again.",
		"「%s」は、表計算ソフトが桁を丸めた数値です。セルの書式を文字列にして入力し直してください。"}
	CellWrongFormat = Text{`the cell's format shows "%s", which does not suit this column (%s). Please change the format and check the value.`,
		"セルの表示形式（「%s」）がこの列に合いません。表示形式を変更し、値をご確認ください: %s"}
	SheetPerhapsTotal = Text{`This may be a subtotal, so it was not run. If it is an item, please write "run" as its mailrun_status. If not, please delete it.`,
		"小計の行の可能性があるため、処理していません。処理の対象であれば mailrun_status に「run」と記入し、対象でなければ行を削除してください。"}
	SheetPerhapsExample = Text{`This may be the form's example, so it was not run. If it is an item, please write "run" as its mailrun_status. If not, please delete it.`,
		"記入例の可能性があるため、処理していません。処理の対象であれば mailrun_status に「run」と記入し、対象でなければ行を削除してください。"}
	CellStruck = Text{"the value is struck out, but the rest of the row is not. Please correct the cell, or strike out the whole row.",
		"この値にだけ取り消し線が引かれています。セルを修正するか、行全体に取り消し線を引いてください。"}
	CellDitto = Text{`"%s" is a ditto mark, but the row above has no value to repeat. Please write the value itself.`,
		"「%s」とありますが、上の行に引き継げる値がありません。値をそのままご記入ください。"}
)

// What the returned sheet says on a row that was passed over.
var (
	SkippedExample = Text{`Not run: this is the form's example. If it is an item, write "run" as its mailrun_status and send the sheet again.`,
		"記入例のため処理していません。処理の対象であれば、mailrun_status に「run」と記入して再送してください。"}
	SkippedTotal = Text{`Not run: this is a total. If it is an item, write "run" as its mailrun_status and send the sheet again.`,
		"合計行のため処理していません。処理の対象であれば、mailrun_status に「run」と記入して再送してください。"}
	SkippedStruck   = Text{"Not run: this row is struck out.", "取り消し線が引かれているため処理していません。"}
	SkippedUnfilled = Text{"Not run: this row is not filled in.", "未記入の行のため処理していません。"}
	SkippedRemark   = Text{"Not run: this row is a remark.", "注記の行のため処理していません。"}
)

// What was understood of a sheet.
var (
	SheetTab           = Text{`%s, tab "%s"`, "%s のシート「%s」"}
	SheetInZip         = Text{"%s in %s", "%[2]s 内の %[1]s"}
	SheetReadFrom      = Text{"The rows were read from %s, under the headings in row %d.", "%s の %d 行目を見出しとして読み取りました。"}
	SheetReadColumn    = Text{`Column %s, "%s", was read as %s.`, "%s 列「%s」を %s として読み取りました。"}
	SheetUnreadColumns = Text{"These columns were not read: %s. The sheet has no column for: %s.", "次の列は読み取っていません: %s。また、次の項目の列はありませんでした: %s。"}
	SheetUnread        = Text{"No rows were taken from %s.", "%s は処理の対象にしていません。"}
	SheetUnreadCell    = Text{`Cell %s, "%s", stands above the table and was not applied to the rows.`, "セル %s「%s」は表の外にあるため、各行には適用していません。"}
	SheetRowCounts     = Text{"Rows to run: %d. Wrong: %d. From an earlier run: %d.", "処理する行: %d、不備のある行: %d、前回までに扱った行: %d"}
	SheetWrongRow      = Text{"Row %d: %s", "%d 行目: %s"}
	SheetExampleRows   = Text{"Passed over as an example: row %s.", "記入例のため対象外: %s 行目"}
	SheetTotalRows     = Text{"Passed over as a total: row %s.", "合計行のため対象外: %s 行目"}
	SheetStruckRows    = Text{"Passed over as struck out: row %s.", "取り消し線のため対象外: %s 行目"}
	SheetUnfilledRows  = Text{"Passed over as not filled in: row %s.", "未記入のため対象外: %s 行目"}
	SheetRemarkRows    = Text{"Passed over as a remark: row %s.", "注記のため対象外: %s 行目"}
)
