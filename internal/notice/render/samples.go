package render

import (
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

type sample struct {
	Notice  queue.Notice
	Content notice.Content
	Files   Files
}

// samples has every event, kind and state twice: with every field set, and with none. Between them they take
// both ways at each of a template's plain conditions.
func samples() (all []sample) {
	kinds := map[string][]string{
		notice.Received: {notice.Corrected},
		notice.Rejected: {notice.Invalid, notice.ByStep, notice.ByPerson, notice.Expired, notice.Twin},
		notice.Approval: {notice.Reminder, notice.Changed},
		notice.Help:     {notice.ForApprover, notice.ForRequester, notice.Unchanged, notice.Late, notice.Stale, notice.Own, notice.Gone},
		notice.Alert:    {notice.Cleared},
	}
	for _, event := range events() {
		states := []queue.State{""}
		if event == notice.Status || event == notice.Help {
			states = queue.States()
		}
		for _, kind := range append(kinds[event], "") {
			for _, state := range states {
				full := fullSample()
				full.Notice.Event, full.Content.Kind, full.Content.State = event, kind, state
				all = append(all, full, sample{Notice: queue.Notice{Event: event}, Content: notice.Content{Kind: kind, State: state}})
			}
		}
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
			Results: []notice.Result{{Step: "check", Text: "All receipts found."}, {Step: "manager", By: "boss@example.com"}},
			Names:   []string{"lines.csv"}, Correctable: true, Form: form, Touched: true,
			Offers: []notice.Offer{
				{Process: "expense", Description: "Files an expense report", Subjects: []string{"expense report"}, Form: form},
				{Process: "orders", Columns: form},
			},
			Approvers: []string{"boss@example.com"}, Expires: at, Opens: at,
			Batch: &notice.Batch{
				Total: 9, Passed: 1, Sheet: &queue.File{Name: "lines.csv"},
				Rows: &queue.Rows{Left: 1, Completed: 4, Rejected: 1, Failed: 1, Cancelled: 1},
			},
			Fixes: []notice.Fix{{When: "To run the step again", Command: "mailrun retry 3f9c2a71d04be85566aa"}},
		},
		Files: Files{Attached: []Attachment{{Name: "lines.csv"}}, TooLarge: []string{"scan.pdf"}, Blocked: []string{"macro.zip"}, Lost: []string{"map.png"}, NoSheet: true},
	}
}
