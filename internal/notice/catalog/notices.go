package catalog

// The words of notices that their templates cannot give: subjects, names, times and what a button writes.
var (
	ApprovalSubject  = Text{"Approval needed: ", "【承認依頼】"}
	TaskSubject      = Text{"Task: ", "【作業依頼】"}
	WithdrawnSubject = Text{"No longer needed: ", "【対応不要】"}

	ApproveReply   = Text{"approve", "承認"}
	RejectReply    = Text{"reject: ", "却下: "}
	DoneReply      = Text{"done", "完了"}
	RunAnywayReply = Text{"run anyway", "再実行"}

	PoliteName     = Text{"%s", "%s 様"}
	NameAndAddress = Text{"%s (%s)", "%s（%s）"}
	AndLastPerson  = Text{"%s and %s", "%s、%s"}
	AndMoreNames   = Text{"%s and %d more", "%s ほか %d 件"}
	AndMorePeople  = Text{"%s and %d more", "%s ほか %d 名"}
)
