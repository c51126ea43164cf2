package notice

// The events, as X-Mailrun-Event gives them.
const (
	Received  = "received"
	Started   = "started"
	Completed = "completed"
	Rejected  = "rejected"
	Failed    = "failed"
	Cancelled = "cancelled"
	Status    = "status"
	Approval  = "approval"
	Task      = "task"      // to an assignee: please do Instructions, and reply "done" with Form filled in
	Question  = "question"  // to the requester: By asks Text. Their reply is the answer
	Answer    = "answer"    // to the one who asked: By answered Question with Text and Files. With Token, they can decide by replying
	Withdrawn = "withdrawn" // to someone who was asked: their approval or task is no longer needed
	Help      = "help"
	Alert     = "alert"
	Message   = "message"
)

// The kinds of received.
const (
	Corrected = "corrected" // a correction was accepted, and the job starts again. Names are the files now in force
	Anyway    = "anyway"    // a request that was held back as a repeat starts after all
)

// The kinds of rejected. With no kind, no job was made: Reason is the cause, and Offers say what the sender may ask for.
const (
	Invalid   = "invalid"  // parameters or sheet are wrong, or the key is taken; Reason has a problem on each line
	ByStep    = "step"     // a step exited 65; Reason is its output
	ByPerson  = "approver" // By refused it; Reason is theirs, and may be empty
	Expired   = "expired"  // none of Approvers answered in time
	Twin      = "twin"     // it equals First, which has failed and is with the operators; "run anyway" starts it
	Duplicate = "repeat"   // it equals First, which is open or completed; "run anyway" starts it
)

// The kinds of approval and of task. With no kind, it is the first request. For says whom the reader stands in for.
const (
	Reminder  = "reminder"
	Changed   = "changed"   // the values have changed, so earlier approvals and requests no longer count
	Deputy    = "deputy"    // For is away, and the reader is their deputy
	Delegated = "delegated" // By has passed it on to the reader
	Escalated = "escalated" // For has not answered in time, so the reader is asked too
)

// The kinds of withdrawn. With no kind, the job has ended or failed, as State says.
const (
	Decided    = "decided"    // By has approved or rejected it, or done the task, as State says
	Reassigned = "reassigned" // other people are asked instead
	Superseded = "superseded" // the request was changed or moved on by an operator; a new request follows if one is needed
)

// The kinds of help. With no kind, it is the list of Offers, for the subject or reply "help".
const (
	ForApprover  = "approver"  // the reply decided nothing: it quotes Said, and shows the forms. Token is set if theirs was current
	ForAssignee  = "assignee"  // the task is still open: Reason lists what is wrong, or Said was not understood. Form is what to fill in
	ForRequester = "requester" // the reply was not understood: what they can say in this State
	Unchanged    = "unchanged" // nothing was started or changed: how to ask afresh (Offers). Reason may say why
	Resend       = "resend"    // a sheet came in reply to a batch's outcome: please send it as a new mail, with Subject
	WhichFiles   = "files"     // do the files in Said add to Names, or replace them? Please reply "add" or "replace"
	Late         = "late"      // the approval or task is over: the job is now in State, and By decided it, if known
	Stale        = "stale"     // they answered an outdated request: please answer the latest one
	Elsewhere    = "elsewhere" // they answered someone else's notice: please answer the request that was sent to them
	Counted      = "counted"   // they have approved already; Approvers are still to answer
	Refused      = "refused"   // their question or delegation could not be passed on, because of Reason; they are still asked
	TooLate      = "too_late"  // they took their approval back after work had begun; the admins have been told
	Own          = "own"       // a requester cannot decide their own request
	Gone         = "gone"      // the job is past retention
)

// The kinds of alert. With no kind, something needs a person.
const (
	Cleared = "cleared" // a lasting fault is over
)

// How the reader of a requester's notice stands to the job. The requester's own is "".
const (
	Reporter = "reporter" // listed in report_to: they may reply as the requester, but did not send the request
	Copied   = "copied"   // on Cc: they may only ask for the status
)
