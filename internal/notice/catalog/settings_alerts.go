package catalog

// Alerts about a change of the settings or the people file.
var (
	PeopleFileTitle  = Text{"The people file cannot be used", "名簿を読み取れません"}
	PeopleFileBroken = Text{
		"Whatever depends on the people file waits until it is fixed. Nothing is lost.\n%s",
		"名簿が修正されるまで、名簿を必要とする処理は待機します。依頼が失われることはありません。\n%s",
	}
	ProcessGoneTitle = Text{"%s has gone from the settings, but has jobs under way", "%s が設定からなくなりましたが、未完了のジョブがあります"}
	ProcessHasGone   = Text{
		"The process %q has gone from the settings, and its jobs cannot go on: %d. Put it back under that name, or cancel them. To rename it for readers, give it a label.",
		"プロセス %q が設定からなくなったため、ジョブ %d 件を続行できません。同じ名前で設定に戻すか、ジョブを取り消してください。表示名を変えるには label を使います。",
	}
)
