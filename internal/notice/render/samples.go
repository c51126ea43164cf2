package render

import (
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

type sample struct {
	Notice  queue.Notice
	Content notice.Content
	Files   Files
}

// kinds has every event, with its kinds besides the plain one.
func kinds() map[string][]string {
	asking := []string{notice.Reminder, notice.Changed, notice.Deputy, notice.Delegated, notice.Escalated}
	return map[string][]string{
		notice.Received: {notice.Corrected, notice.Anyway},
		notice.Started:  nil, notice.Completed: nil, notice.Failed: nil, notice.Cancelled: nil, notice.Status: nil,
		notice.Rejected: {notice.Invalid, notice.ByStep, notice.ByPerson, notice.Expired, notice.Twin, notice.Duplicate},
		notice.Approval: asking, notice.Task: asking, notice.Question: nil, notice.Answer: nil,
		notice.Withdrawn: {notice.Decided, notice.Reassigned, notice.Superseded},
		notice.Help: {
			notice.ForApprover, notice.ForAssignee, notice.ForRequester, notice.Unchanged, notice.Resend, notice.WhichFiles, notice.Late,
			notice.Stale, notice.Elsewhere, notice.Counted, notice.Refused, notice.TooLate, notice.Own, notice.Gone,
		},
		notice.Alert: {notice.Cleared}, notice.Message: nil,
	}
}

// samples has every event and kind in each situation twice: with every field set, and with none. Between them they
// take both ways at each of a template's plain conditions.
func samples() (all []sample) {
	for event, others := range kinds() {
		for _, kind := range append([]string{""}, others...) {
			for _, bare := range situations(event) {
				bare.Kind = kind
				full := fullSample()
				full.Notice.Event = event
				full.Content.Kind = kind
				full.Content.State = bare.State
				full.Content.WaitsFor = bare.WaitsFor
				full.Content.Role = bare.Role
				all = append(all, full, sample{Notice: queue.Notice{Event: event}, Content: bare})
			}
		}
	}
	return all
}

// situations lists the roles, states and waits that an event's wording may depend on.
func situations(event string) []notice.Content {
	all := []notice.Content{{}, {Role: notice.Reporter}, {Role: notice.Copied}}
	if !slices.Contains([]string{notice.Started, notice.Status, notice.Help, notice.Answer, notice.Withdrawn}, event) {
		return all
	}
	for _, state := range queue.States() {
		all = append(all, notice.Content{State: state})
	}
	for _, wait := range queue.Waits() {
		all = append(all, notice.Content{State: queue.Waiting, WaitsFor: wait})
	}
	return all
}

func fullSample() sample {
	at := time.Date(2026, 4, 1, 9, 0, 0, 0, time.UTC)
	form := []notice.Param{{Name: "amount", Hint: "whole number, such as 12000", Required: true}, {Name: "month", Value: "2026-04", Hint: "text"}}
	return sample{
		Notice: queue.Notice{ID: "0123456789abcdef0123", Job: "3f9c2a71d04be85566aa", To: "aiko@example.com", Created: at, Place: 3},
		Content: notice.Content{
			Subject: "Expense report - April", Thread: []string{"<1@example.com>"}, Token: "7be1c90a44d2f3856b10",
			Process: "expense", From: "aiko@example.com", Step: "book", By: "boss@example.com",
			Params: []notice.Param{{Name: "month", Value: "2026-04"}}, Text: "Booked.", Reason: "Over budget.", Log: "timeout",
			Results: []notice.Result{{Step: "check", Text: "All receipts found."}, {Step: "manager", By: "dee@example.com", For: "goro@example.com", Comment: "Book it to April."}},
			Names:   []string{"lines.csv"}, Correctable: true, Form: form, Touched: true,
			Offers: []notice.Offer{
				{Process: "expense", Description: "Files an expense report", Subjects: []string{"expense report"}, Form: form},
				{Process: "orders", Columns: form},
			},
			Approvers: []string{"boss@example.com", "dee@example.com"}, Need: 2, For: []string{"goro@example.com"},
			Expires: at, Opens: at, Until: at, Child: "Badge",
			Name: "Aiko Yamada", Title: "Expense report", StepTitle: "Booking",
			People: map[string]string{"aiko@example.com": "Aiko Yamada", "boss@example.com": "Tom Baker", "goro@example.com": "Goro Abe"},
			Said:   "Pay half only.", Question: "Is there a receipt?", Instructions: "Hand over the laptop.",
			Notes:     []string{"logo.png was taken for part of a signature."},
			Exchanges: []notice.Exchange{{By: "boss@example.com", Question: "Why a taxi?", Answer: "No trains ran."}, {By: "dee@example.com", Question: "Which client?"}},
			First:     &notice.First{Job: "91d0c4be27a35f6688cc", Subject: "Expense report", State: queue.Completed, Created: at},
			Ahead: []notice.Ahead{
				{Title: "Finance", WaitsFor: queue.ForApproval, People: []string{"goro@example.com"}},
				{Title: "Laptop", WaitsFor: queue.ForTask}, {Title: "Payday", WaitsFor: queue.ForTime, Until: at}, {Title: "Badge", WaitsFor: queue.ForChild},
			},
			Batch: &notice.Batch{
				Total: 11, Passed: 1, Wrong: 1, Repeats: 1, Resent: 1, Totals: []notice.Param{{Name: "amount", Value: "12,000"}},
				Sheet: &queue.File{Name: "lines.csv"},
				Rows:  &queue.Rows{Left: 1, Completed: 4, Rejected: 3, Failed: 1, Cancelled: 1},
			},
			Fixes: []notice.Fix{{When: "To run the step again", Command: "mailrun retry 3f9c2a71d04be85566aa"}},
		},
		Files: Files{Attached: []Attachment{{Name: "lines.csv"}}, TooLarge: []string{"scan.pdf"}, Blocked: []string{"macro.zip"}, Lost: []string{"map.png"}, NoSheet: true},
	}
}
