package render

import (
	"net/url"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// view is what templates see. docs/notices.md promises every field.
type view struct {
	Event, Kind, Job, To, Robot              string
	Subject, Process, From, State, Step, By  string
	Text, Reason, Log                        string
	Place                                    int
	Opens, Expires                           string
	Params, Form                             []notice.Param
	Results                                  []notice.Result
	Offers                                   []notice.Offer
	Fixes                                    []notice.Fix
	Approvers                                []string
	Names, Attached, TooLarge, Blocked, Lost []string
	Correctable, Touched, NoSheet            bool
	Batch                                    *batchView
	ApproveLink, RejectLink                  string
}

type batchView struct {
	Total, Passed                                int
	Started                                      bool
	Left, Completed, Rejected, Failed, Cancelled int
	// Sheet names the returned sheet, if it is attached.
	Sheet string
}

func (w *Writer) view(n queue.Notice, c notice.Content, files Files) *view {
	v := &view{
		Event: n.Event, Kind: c.Kind, Job: n.Job, To: n.To, Robot: w.robot(n).Address,
		Subject: shorten(oneLine(notice.Untagged(c.Subject)), maxSubject), Process: c.Process, From: oneLine(c.From),
		State: string(c.State), Step: c.Step, By: oneLine(c.By), Text: said(c.Text), Reason: said(c.Reason), Log: said(c.Log),
		Place: n.Place, Opens: w.when(c.Opens), Expires: w.when(c.Expires),
		Params: c.Params, Form: c.Form, Offers: c.Offers, Results: c.Results, Fixes: c.Fixes, Approvers: c.Approvers,
		Names: c.Names, TooLarge: files.TooLarge, Blocked: files.Blocked, Lost: files.Lost,
		Correctable: c.Correctable, Touched: c.Touched, NoSheet: files.NoSheet,
	}
	for _, file := range files.Attached {
		v.Attached = append(v.Attached, file.Name)
	}
	if c.Batch != nil {
		v.Batch = viewBatch(c.Batch, files)
	}
	if c.Token != "" {
		subject := w.subject(n, c)
		v.ApproveLink = w.mailto(v.Robot, subject, catalog.Text{EN: "approve", JA: "承認"})
		v.RejectLink = w.mailto(v.Robot, subject, catalog.Text{EN: "reject: ", JA: "却下: "})
	}
	return v
}

// said makes blank text empty, for a template's "if".
func said(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

func viewBatch(b *notice.Batch, files Files) *batchView {
	v := &batchView{Total: b.Total, Passed: b.Passed}
	if r := b.Rows; r != nil {
		v.Started, v.Left, v.Completed, v.Rejected, v.Failed, v.Cancelled = true, r.Left, r.Completed, r.Rejected, r.Failed, r.Cancelled
	}
	if b.Sheet != nil && len(files.Attached) > 0 && files.Attached[0].Name == b.Sheet.Name {
		v.Sheet = oneLine(b.Sheet.Name)
	}
	return v
}

func (w *Writer) when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	t = t.In(w.s.Zone)
	if w.s.Language == "ja" {
		return t.Format("2006年1月2日（" + string([]rune("日月火水木金土")[t.Weekday()]) + "）15:04 MST")
	}
	return t.Format("Mon 2 Jan 2006, 15:04 MST")
}

// mailto keeps the link short, since Windows cuts one off at about 2,000 characters.
func (w *Writer) mailto(robot string, s subject, body catalog.Text) string {
	s.lead, s.words = "Re: ", shorten(s.words, 60)
	to := strings.ReplaceAll(percent(robot), "%40", "@")
	return "mailto:" + to + "?subject=" + percent(s.String()) + "&body=" + percent(body.In(w.s.Language))
}

// percent writes a space as %20: in a mailto link, "+" is a plus sign (RFC 6068 5).
func percent(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}
