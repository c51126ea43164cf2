package console

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

type jobPage struct {
	*engine.Job
	// Problem says why an action was not carried out.
	Problem  string
	Steps    []stepLine
	Timeline []moment
	Output   []queue.File
	Batch    *batchView
}

// moment is a line of the timeline: a change, or a notice that was sent.
type moment struct {
	queue.Line
	IsNotice bool
}

type batchView struct {
	Total    int
	Shares   []share
	Filter   queue.State
	Rows     []*engine.Job
	Pager    pager
	HasSheet bool
}

// share is a part of the bar that shows a batch's progress. X and Width are percentages.
type share struct {
	Name     string
	Rows     int
	X, Width float64
}

func (c *console) job(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	p, err := readJob(r, e)
	if err != nil {
		return err
	}
	v := p.view()
	if busy := p.State == queue.Queued || p.State == queue.Running; busy && time.Since(p.Updated) < 5*time.Second {
		v.Refresh = 2 // only while it moves, since a refresh closes a confirmation that is being read
	}
	c.render(w, r, v)
	return nil
}

func (p *jobPage) view() view {
	return view{Page: "job", Title: cmp.Or(brief(p.Subject), p.ID), Data: p}
}

func findJob(r *http.Request, e engine.Engine) (*engine.Job, error) {
	j, err := e.Job(r.Context(), r.PathValue("id"))
	if errors.Is(err, queue.ErrNotFound) {
		err = refuse(http.StatusNotFound, "There is no job %q. It may be past its retention.", brief(r.PathValue("id")))
	}
	return j, err
}

func readJob(r *http.Request, e engine.Engine) (*jobPage, error) {
	j, err := findJob(r, e)
	if err != nil {
		return nil, err
	}
	changes, sent, err := e.Queue.History(r.Context(), j.ID)
	if err != nil {
		return nil, err
	}
	p := &jobPage{Job: j, Steps: steps(j), Timeline: timeline(changes, sent)}
	_, p.Output = j.Progress.Output()
	if j.Rows != nil {
		p.Batch, err = readBatch(r, e, j)
	}
	return p, err
}

func timeline(changes []queue.Line, sent []queue.Sent) (moments []moment) {
	for _, change := range changes {
		moments = append(moments, moment{Line: change})
	}
	for _, notice := range sent {
		moments = append(moments, moment{queue.Line{At: notice.At, By: notice.To, What: notice.Event}, true})
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.At.Compare(b.At) })
	return moments
}

func readBatch(r *http.Request, e engine.Engine, j *engine.Job) (*batchView, error) {
	filter, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	filter.Parent = j.ID
	found, next, err := rows(r.Context(), e.Queue, filter)
	b := &batchView{Filter: filter.State, Pager: pagesAt("/jobs/"+j.ID, r, next), HasSheet: hasSheet(j)}
	b.Shares, b.Total = shares(j.Rows)
	for _, row := range found {
		b.Rows = append(b.Rows, e.Wrap(row))
	}
	return b, err
}

// hasSheet is false while rows are left, because the sheet would call those failed.
func hasSheet(j *engine.Job) bool {
	return j.Rows != nil && j.Rows.Left == 0 && j.Progress.Batch != nil && j.Progress.Batch.Sheet != nil
}

func shares(rows *queue.Rows) (parts []share, total int) {
	parts = slices.DeleteFunc([]share{
		{Name: "completed", Rows: rows.Completed}, {Name: "rejected", Rows: rows.Rejected}, {Name: "failed", Rows: rows.Failed},
		{Name: "cancelled", Rows: rows.Cancelled}, {Name: "left", Rows: rows.Left},
	}, func(s share) bool { return s.Rows <= 0 })
	for _, part := range parts {
		total += part.Rows
	}
	x := 0.0
	for i, part := range parts {
		parts[i].X, parts[i].Width = x, 100*float64(part.Rows)/float64(total)
		x += parts[i].Width
	}
	return parts, total
}
