package catalog

// Why a step's condition cannot be judged.
var (
	ValueNoLongerFits    = Text{EN: "the value of %s is no longer a valid %s", JA: "%s の値が、現在の型（%s）に合いません"}
	NoValueFor           = Text{EN: "no value was given for %s", JA: "%s の値がありません"}
	NeitherTrueNorFalse  = Text{EN: "it is neither true nor false", JA: "結果が真でも偽でもありません"}
	NoPeopleColumn       = Text{EN: "the people file has no column %q", JA: "名簿に %q の列がありません"}
	PeopleCellIsNoNumber = Text{
		EN: "the %s of %s in the people file is not a number: fix row %d",
		JA: "名簿の %[2]s の %[1]s が数値ではありません。%[3]d 行目を修正してください",
	}
)
