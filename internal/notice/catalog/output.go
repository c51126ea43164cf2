package catalog

// What stands in for a step's output.
var (
	OutputNotDecoded = Text{
		"[The step printed text here that is not %s, so it cannot be shown. An administrator can set the step's output_charset.]",
		"［この部分の出力は文字コードが %s ではないため、表示できません。管理者に output_charset の設定をご確認ください。］",
	}
)
