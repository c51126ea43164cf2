package catalog

// Why an entry in a list of people comes to nobody.
var (
	GroupIsEmpty = Text{
		EN: "nobody in the people file is in the group %q: add it to someone's groups",
		JA: "名簿にグループ %q の人がいません。groups の列に追加してください",
	}
	NoAddressGiven = Text{
		EN: "the request has no value for %s, which should be an address",
		JA: "依頼に %s（メールアドレス）の値がありません",
	}
	NoRequester = Text{
		EN: "the job has no requester",
		JA: "このジョブには依頼者がいません",
	}
	NotInPeopleFile = Text{
		EN: "%s is not in the people file: add a row for them",
		JA: "%s が名簿にありません。行を追加してください",
	}
	NoManager = Text{
		EN: "%s has no manager in the people file: fill it in at row %d",
		JA: "名簿の %s に上長が登録されていません。%d 行目の manager に記入してください",
	}
)
