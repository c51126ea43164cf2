package render

import (
	"cmp"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// view is what templates see. docs/reference/notices.md promises every exported field and method.
type view struct {
	Event, Kind, Job, To, Robot                      string
	Name, Role                                       string
	Subject, Process, From, State, Step, By          string
	Title, StepTitle                                 string
	Text, Reason, Log                                string
	Said, Question, Instructions                     string
	Notes                                            []string
	Exchanges                                        []notice.Exchange
	First                                            *firstView
	Place, Need                                      int
	Opens, Expires                                   string
	WaitsFor, Until, Child                           string
	Ahead                                            []aheadView
	Params, Form                                     []notice.Param
	FormLines                                        string
	Results, Approvals                               []notice.Result
	Offers                                           []notice.Offer
	Fixes                                            []notice.Fix
	Approvers, For                                   []string
	Names, Attached, TooLarge, Blocked, Lost         []string
	Correctable, Touched, NoSheet                    bool
	Batch                                            *batchView
	ApproveLink, RejectLink, DoneLink, RunAnywayLink string

	language string
	zone     *time.Location
	people   map[string]string
}

type firstView struct{ Job, Subject, State, Created string }

type aheadView struct {
	Title, WaitsFor, Until string
	People                 []string
}

type batchView struct {
	Total, Passed, Wrong                         int
	Totals                                       []notice.Param
	Started                                      bool
	Left, Completed, Rejected, Failed, Cancelled int
	// These three add up to Rejected.
	ToCorrect, Repeats, Resent int
	// Sheet names the returned sheet, if it is attached.
	Sheet string
}

func (w *Writer) view(n queue.Notice, c notice.Content, files Files) *view {
	v := &view{
		language: w.language(c), zone: w.s.Zone, people: c.People,
		Event: n.Event, Kind: c.Kind, Job: n.Job, To: n.To, Robot: w.robot(n).Address, Name: oneLine(c.Name), Role: c.Role,
		Subject: shownSubject(c.Subject), Process: c.Process, From: oneLine(c.From), State: string(c.State), Step: c.Step,
		By: oneLine(c.By), Title: cmp.Or(c.Title, c.Process), StepTitle: cmp.Or(c.StepTitle, c.Step),
		Text: said(c.Text), Reason: said(c.Reason), Log: said(c.Log),
		Said: said(c.Said), Question: said(c.Question), Instructions: said(c.Instructions), Notes: c.Notes, Exchanges: c.Exchanges,
		Place: n.Place, Need: c.Need, WaitsFor: string(c.WaitsFor), Child: oneLine(c.Child),
		Params: c.Params, Form: c.Form, FormLines: form(c.Form), Fixes: c.Fixes, Approvers: c.Approvers, For: c.For,
		Names: c.Names, TooLarge: files.TooLarge, Blocked: files.Blocked, Lost: files.Lost,
		Correctable: c.Correctable, Touched: c.Touched, NoSheet: files.NoSheet,
	}
	v.Opens = v.when(c.Opens)
	v.Expires = v.when(c.Expires)
	v.Until = v.when(c.Until)
	if wanted := wantedOfReader(n, c); wanted != "" {
		v.WaitsFor = string(wanted)
	}
	for _, file := range files.Attached {
		v.Attached = append(v.Attached, file.Name)
	}
	for _, offer := range c.Offers {
		offer.Title = cmp.Or(offer.Title, offer.Process)
		v.Offers = append(v.Offers, offer)
	}
	for _, step := range c.Ahead {
		v.Ahead = append(v.Ahead, aheadView{step.Title, string(step.WaitsFor), v.when(step.Until), step.People})
	}
	if first := c.First; first != nil {
		v.First = &firstView{first.Job, shownSubject(first.Subject), string(first.State), v.when(first.Created)}
	}
	if c.Batch != nil {
		v.Batch = viewBatch(c.Batch, files)
	}
	v.addResults(c.Results)
	v.addLinks(w.subject(n, c), c.Token != "")
	return v
}

// addResults also lists the approvals among them by themselves, with names in place of addresses.
func (v *view) addResults(results []notice.Result) {
	for _, result := range results {
		result.Title = cmp.Or(result.Title, result.Step)
		v.Results = append(v.Results, result)
		if result.By != "" {
			result.By = v.Who(result.By)
			result.For = v.Who(result.For)
			v.Approvals = append(v.Approvals, result)
		}
	}
}

func shownSubject(subject string) string {
	return clip.Characters(oneLine(notice.Untagged(subject)), maxSubject)
}

// said makes blank text empty, for a template's "if".
func said(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

func viewBatch(b *notice.Batch, files Files) *batchView {
	v := &batchView{Total: b.Total, Passed: b.Passed, Wrong: b.Wrong, Totals: b.Totals, Repeats: b.Repeats, Resent: b.Resent}
	if rows := b.Rows; rows != nil {
		v.Started = true
		v.Left = rows.Left
		v.Completed = rows.Completed
		v.Rejected = rows.Rejected
		v.Failed = rows.Failed
		v.Cancelled = rows.Cancelled
		v.ToCorrect = max(0, rows.Rejected-b.Repeats-b.Resent)
	}
	if b.Sheet != nil && len(files.Attached) > 0 && files.Attached[0].Name == b.Sheet.Name {
		v.Sheet = oneLine(b.Sheet.Name)
	}
	return v
}

// when writes a time as the reader's language does.
func (v *view) when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	t = t.In(v.zone)
	if v.language != catalog.Japanese {
		return t.Format("Mon 2 Jan 2006, 15:04 MST")
	}
	weekday := string([]rune("日月火水木金土")[t.Weekday()])
	zone, _ := t.Zone()
	if zone == "JST" {
		zone = "日本時間"
	}
	return t.Format("2006年1月2日（"+weekday+"）15:04") + "（" + zone + "）"
}
