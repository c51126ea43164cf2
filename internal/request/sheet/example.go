package sheet

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/fold"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// exampleWords mark a form's example. The others may as well be what is ordered: a sample.
const (
	exampleWords = `(?:for )?example|e\.g\.?|eg\.|ex\.|(?:記入|入力|記載|作成|申請)(?:例|見本|サンプル)|例|beispiel|bsp\.?|z\. ?b\.|exemple|ejemplo|esempio|exemplo|voorbeeld|示例|范例|範例|예시`
	sampleWords  = `sample|ex|eg|見本|サンプル|muster|demo|dummy|template|ダミー`
	deleteWords  = `(?:delete|remove|overwrite|do not|削除|消して|上書き)`
	opening      = `^[(\[【<《※*←→↓↑ ]*`
	closing      = ` ?\d?[)\]】>》:←→⇒▶↓↑*。. ]*$`
)

var (
	// The mark is all of a cell: "記入例", "Example row - please delete".
	exampleMark = lazy.Regexp(opening + `(?:(?:this (?:row |line )?is )?(?:just |only )?(?:an? )?|この行は|これは)(?:(?:` + exampleWords + `)(?: row| line| only|です|行)?|sample (?:row|line|data|entry))` +
		`(?:\W.*` + deleteWords + `.*)?` + closing)
	// The cell tells the sender what to do with the row: "Please delete this sample row".
	exampleAdvice = lazy.Regexp(opening + `(?:(?:please )?(?:delete|remove|overwrite) this (?:example|sample)\b|sample\W+(?:please )?(?:delete|remove|overwrite|do not (?:edit|delete|change))` +
		`|(?:この行は|これは)?(?:サンプル|見本)です|この(?:ように|例のように)(?:入力|記入))`)
	// The value only shows where one goes: "XXXX", "○○商事", "<code>", "EXAMPLE-001".
	placeholder = lazy.Regexp(`^(?:x{3,}(?:[ -]x+)*$|[○〇◯●×]{2}|<[^<>@]+>$|example[-_ ]?\d+$)|\S *[(\[【](?:` + sampleWords + `)[)\]】]$`)
	sampleMark  = lazy.Regexp(opening + `(?:` + sampleWords + `)` + closing)
	// The mark is part of a value: "例) A-1", "e.g. A-1", "A-1 (example)".
	markedValue = lazy.Regexp(opening + `(?:(?:` + exampleWords + `|ex) ?\d?[)\]】>》:]|e\.g\.|例 |z\. ?b\.) *\S|\S *[(\[【](?:` + exampleWords + `)[)\]】]$`)
	exampleTab  = lazy.Regexp(`(?:^|[^\pL])(?:examples?|samples?|例|見本|サンプル|beispiel|muster|exemple|ejemplo|示例|范例|範例|예시)(?:$|[)】]| ?\d| sheet| data)` +
		`|(?:記入|入力|記載|作成)(?:例|見本|方法|要領|サンプル)|^examples? ?[(_-]|^sample ?(?:\(|sheet)|^(?:instructions?$|how to |書き方)`)
	// The heading of a column that numbers the rows.
	numberHeading = lazy.Regexp(`^(?:no\.?|nr\.?|#|row|line|item|pos\.?|番号|項番|行|連番|)$`)
)

func isExampleTab(name string) bool { return exampleTab().MatchString(fold.String(name)) }

// Text without one of the exampleStems is spared the patterns.
var exampleStems = strings.Fields("例 見本 サンプル 예시 ex eg e.g sample beispiel bsp z. ejemplo esempio voorbeeld muster demo dummy template ダミー このように")

// example knows a form's example by its mark. Among the items, a mark counts only in the first cell or a required
// one, since a note may say anything.
func (r *reading) example(e entry) verdict {
	if e.number <= r.exampleUntil {
		return verdict{skip: exampleRow}
	}
	var doubt verdict
	if r.exampleLabel == e.number-1 {
		doubt.ask = catalog.SheetPerhapsExample
	}
	atTop := len(r.rows) == 0
	if atTop && r.hasPlaceholder(e) {
		doubt.ask = catalog.SheetPerhapsExample
	}
	for i, c := range labelCells(r.written(e)) {
		is := r.marksOf(c)
		if !is.example && !is.sample && !is.markedValue {
			continue
		}
		declared := r.columnAt(c.column)
		leads := i == 0 && (declared != nil || c.column == e.cells[0].column) || declared != nil && declared.IsNeeded()
		inMargin := declared == nil && numberHeading().MatchString(label(r.headings.at(c.column).text))
		switch {
		case is.example && (leads || atTop || inMargin),
			is.markedValue && leads,
			is.sample && inMargin && i == 0:
			r.exampleUntil = r.merges.bottom(c.column, e.number)
			r.noteExampleLabel(e)
			return verdict{skip: exampleRow}
		case is.sample && atTop && declared != nil && leads && len(declared.Choices) == 0:
			doubt.ask = catalog.SheetPerhapsExample
		}
	}
	return doubt
}

func (r *reading) hasPlaceholder(e entry) bool {
	for i, c := range e.declared {
		if f := r.columns[i].Field; f.IsNeeded() && f.IsFreeText() && placeholder().MatchString(label(c.text)) {
			return true
		}
	}
	return false
}

// noteExampleLabel knows a row that only announces an example. The row under it may be that, or the first item.
func (r *reading) noteExampleLabel(e entry) {
	if len(e.cells) == 0 || len(e.cells) > 3 {
		return
	}
	written := r.written(e)
	if len(written) != 1 || !r.marksOf(written[0]).example {
		return
	}
	text := label(written[0].text)
	// In the column of row numbers, it marks its own row, which the sender has emptied.
	emptied := r.columnAt(written[0].column) == nil && !strings.Contains(text, "↓")
	if !emptied && !strings.Contains(text, "↑") {
		r.exampleLabel = e.number
	}
}
