package catalog

// Alerts about queues, machines and licences.
var (
	ProcessUnserved = Text{
		"No worker serves %s, whose next job has waited since %s.",
		"%s を担当するワーカーがありません。次のジョブは %s から待機しています。",
	}
	Backlog = Text{
		"The queue of %s is falling behind: its next job has waited since %s.",
		"%s のキューが滞留しています。次のジョブは %s から待機しています。",
	}
	TagUnservedTitle = Text{"No worker with the tag %[2]s serves %[1]s", "%[1]s を担当する、タグ %[2]s のワーカーがありません"}
	TagUnserved      = Text{
		"No worker with the tag %[2]s serves %[1]s, whose next job has waited for one since %[3]s.",
		"%[1]s を担当する、タグ %[2]s のワーカーがありません。次のジョブは %[3]s から待機しています。",
	}
	LicenceBacklog = Text{
		"The queue of %[1]s is falling behind: its next job has waited since %[2]s, and every seat of the licence %[3]s is in use.",
		"%[1]s のキューが滞留しています。次のジョブは %[2]s から待機しており、ライセンス %[3]s はすべて使用中です。",
	}
)
