package sheet

import (
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// Why a whole sheet is refused.

func noSheet(columns catalog.Text) catalog.Text {
	return catalog.New("No sheet is attached. Please attach one .xlsx or .csv file with these columns: %s.",
		"表のファイルが添付されていません。次の列がある .xlsx または .csv ファイルを 1 つ添付してください: %s", columns)
}

func twoSheets(names []string) catalog.Text {
	return catalog.New("More than one attached sheet has the columns: %s. Please send one sheet in each mail.",
		"必要な列のある表が複数添付されています（%s）。1 通につき 1 つずつお送りください。", strings.Join(names, ", "))
}

func otherFormat(extension string) catalog.Text {
	return catalog.New("the %s format cannot be read. Please save it as .xlsx or .csv and send it again.",
		"%s 形式は読み取れません。.xlsx または .csv で保存し直してお送りください。", extension)
}

func encrypted() catalog.Text {
	return catalog.New("the workbook is protected by a password or a sensitivity label. Please save it without one and send it again.",
		"パスワードまたは秘密度ラベルで保護されています。保護を外して保存し直し、お送りください。")
}

func damaged() catalog.Text {
	return catalog.New("the file is damaged, or is not an Excel workbook. Please open it, save it as .xlsx and send it again.",
		"ファイルが壊れているか、Excel ブックではありません。開いて .xlsx で保存し直し、お送りください。")
}

func undecodable(charset string) catalog.Text {
	return catalog.New(`the file cannot be read as text in the %s charset. Please save it as "CSV UTF-8" or as .xlsx and send it again.`,
		"文字コード %s のテキストとして読み取れません。「CSV UTF-8」または .xlsx で保存し直してお送りください。", charset)
}

func strayQuote(row int) catalog.Text {
	return catalog.New(`a quotation mark (") in row %d is not closed at the end of its cell, so the rows cannot be told apart. Please correct it, or send the sheet as .xlsx.`,
		`%d 行目の引用符（"）がセルの末尾で閉じられていないため、行の区切りを判断できません。修正するか、.xlsx でお送りください。`, row)
}

func tooLarge(limit int, en, ja string) catalog.Text {
	return catalog.New("the file is too large: the limit is %d %s. Please split it, or remove what is not needed.",
		"ファイルが大きすぎます（上限: %d %s）。分割するか、不要な部分を削除してお送りください。", limit, catalog.Text{EN: en, JA: ja})
}

func tooMuchText() catalog.Text { return tooLarge(maxText>>20, "MB of text", "MB の文字") }

func tooWide() catalog.Text {
	return tooLarge(maxColumns, "columns, with the two for results", "列、結果の 2 列を含む")
}

func noHeader(columns catalog.Text) catalog.Text {
	return catalog.New("no row of a visible sheet names the columns. Please add a header row with: %s.",
		"表示されているシートに見出し行が見つかりません。次の列名の行を追加してください: %s", columns)
}

func missingColumns(row int, columns catalog.Text) catalog.Text {
	return catalog.New("the header in row %d is missing a required column: %s. Please add it, or correct its name.",
		"%d 行目の見出しに必須の列がありません: %s。列を追加するか、列名をご確認ください。", row, columns)
}

func doubledColumn(name catalog.Text, first, second int) catalog.Text {
	return catalog.New("the column %s appears twice, in columns %s and %s. Please remove or rename one.",
		"%s の列が %s 列と %s 列に重複しています。一方を削除するか、列名を変えてください。", name, columnName(first), columnName(second))
}

func hiddenColumn(name catalog.Text, column int) catalog.Text {
	return catalog.New("the column %s (%s) is hidden, so its values may not be the ones you mean. Please unhide or delete it.",
		"%s の列（%s 列）が非表示のため、意図した値か判断できません。再表示するか削除してください。", name, columnName(column))
}

func hiddenRows(rows []int) catalog.Text {
	const most = 10
	var list []string
	for _, row := range rows[:min(len(rows), most)] {
		list = append(list, strconv.Itoa(row))
	}
	if len(rows) > most {
		list = append(list, "…")
	}
	return catalog.New("some rows are hidden or filtered out (%s), so it is unclear whether they should run. Please clear the filter and unhide them, or delete them.",
		"非表示またはフィルターで隠れた行（%s 行目）があり、処理の対象か判断できません。フィルターを解除して再表示するか、行を削除してください。", strings.Join(list, ", "))
}

func secondHeader(row int) catalog.Text {
	return catalog.New("row %d is a second header, with the columns in other places. Please send one table in each sheet.",
		"%d 行目に列の並びが異なる見出しがあります。1 つのシートに 1 つの表でお送りください。", row)
}

func noRows(layout Layout) catalog.Text {
	var tab catalog.Text
	if layout.Worksheet != "" {
		tab = catalog.New(` of the sheet "%s"`, "シート「%s」の ", layout.Worksheet)
	}
	return catalog.New("there are no rows under the header in row %[1]d%[2]s. Please fill them in and send it again.",
		"%[2]s%[1]d 行目の見出しの下にデータがありません。ご記入のうえ、もう一度お送りください。", layout.HeaderRow, tab)
}

// Why one row is wrong.

func totalsRow() catalog.Text {
	return catalog.New("This looks like a totals row, so it was not run. If it is an item, please give it another name, and plain values.",
		"合計行と思われるため、処理していません。処理の対象であれば、名称を変え、数式ではなく値をご記入ください。")
}

func longRow() catalog.Text {
	return catalog.New(`This row has more cells than the header. Please put quotation marks around a value that holds the separator, as in "1,200".`,
		`この行は見出しより列が多くなっています。区切り文字を含む値は "1,200" のように引用符で囲んでください。`)
}

func errorCell(shown string) catalog.Text {
	return catalog.New("the cell shows the error %s. Please correct it.", "セルがエラー（%s）になっています。修正してください。", shown)
}

func noResult() catalog.Text {
	return catalog.New("the formula has no saved result. Please open the workbook, recalculate it and save it.",
		"数式の計算結果が保存されていません。ブックを開いて再計算し、保存し直してください。")
}

func mergedCell() catalog.Text {
	return catalog.New("the cell is merged with another, so its own value is unclear. Please unmerge it and fill it in.",
		"セルが結合されているため、このセルの値を判断できません。結合を解除してご記入ください。")
}

func lostDigits() catalog.Text {
	return catalog.New("the number has more than 15 digits, and a spreadsheet keeps only 15. Please format the cell as text and type it again.",
		"16 桁以上の数値は末尾の桁が失われます。セルの書式を文字列にして入力し直してください。")
}

func roundedCode(shown string) catalog.Text {
	return catalog.New("%s is a long number that the spreadsheet has rounded. Please format the cell as text and type it again.",
		"「%s」は、表計算ソフトが桁を丸めた数値です。セルの書式を文字列にして入力し直してください。", shown)
}

func wrongFormat(shown string, hint catalog.Text) catalog.Text {
	return catalog.New(`the cell's format shows "%s", which does not suit this column (%s). Please change the format and check the value.`,
		"セルの表示形式（「%s」）がこの列に合いません。表示形式を変更し、値をご確認ください: %s", shown, hint)
}
