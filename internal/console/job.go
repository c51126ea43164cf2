package console

import (
	"cmp"
	"slices"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

type jobPage struct {
	Job office.Job
	// Problem says why an action was not carried out.
	Problem   catalog.Text
	Situation situation
	// Can has the actions that are open to the caller now.
	Can map[string]bool
	// RetriesAtOnce is set if a retry needs no confirmation.
	RetriesAtOnce bool

	Steps      []stepLine
	Decisions  []decision
	History    []queue.Line
	Deliveries []office.Delivery
	Mails      []queue.Mail
	Related    []relative
	Batch      *batchView

	Output, Others []queue.File
	HasEvidence    bool
	Incomplete     error
}

// decision is an approver's yes or no. IsVoid marks one that a later change has undone.
type decision struct {
	job.Approval
	IsRefusal, IsVoid bool
}

// relative is another job, with what it is to this one.
type relative struct {
	Relation catalog.Text
	Title    catalog.Text
	Job      office.Job
}

func showJob(v *visit) error {
	page, err := v.readJob()
	if err != nil {
		return err
	}
	if id := page.Job.ID; id != v.r.PathValue("id") {
		return v.redirect(jobPath(id))
	}
	shown := page.view()
	switch page.Job.State {
	case queue.Queued, queue.Running:
		shown.Refresh = 2
	case queue.Waiting, queue.Delayed:
		shown.Refresh = 5
	}
	v.render(shown)
	return nil
}

func (p *jobPage) view() view {
	return view{Page: "job", Title: titleOf(p.Job), Data: p, Address: jobPath(p.Job.ID)}
}

func (v *visit) story() (office.Story, error) { return v.office.Story(v.ctx, v.r.PathValue("id")) }

func (v *visit) readJob() (*jobPage, error) {
	story, err := v.story()
	if err != nil {
		return nil, err
	}
	j := story.Job
	p := &jobPage{
		Job: j, Steps: steps(j), Decisions: decisions(story), History: story.Record.History, Mails: story.Record.Mails,
		Others: story.OtherFiles(), HasEvidence: v.office.Reads(j.Process), Incomplete: story.Record.Incomplete,
		Can: map[string]bool{}, RetriesAtOnce: len(warnings(j, office.Retry)) == 0,
	}
	_, p.Output = j.Progress.Output()
	for _, action := range office.Actions() {
		p.Can[string(action)] = v.office.May(v.ctx, j, action) == nil && hasForm(j, action)
	}
	if p.Deliveries, err = v.office.Deliveries(v.ctx, story); err != nil {
		return nil, err
	}
	if p.Related, err = v.relatives(j); err != nil {
		return nil, err
	}
	if j.Rows != nil {
		if p.Batch, err = v.readBatch(j); err != nil {
			return nil, err
		}
	}
	p.Situation, err = v.situationOf(j, p.Deliveries)
	return p, err
}

// decisions lists those that count, and those that only the records still have.
func decisions(story office.Story) (all []decision) {
	for _, approval := range story.Progress.Approvals() {
		all = append(all, decision{Approval: approval})
	}
	if refusal := story.Progress.Refusal; refusal != nil {
		all = append(all, decision{Approval: *refusal, IsRefusal: true})
	}
	for _, past := range story.Record.Decisions {
		counts := slices.ContainsFunc(all, func(d decision) bool {
			isSame := d.Step == past.Step && d.By == past.By && d.IsRefusal == (past.Decision == "rejected")
			return isSame && d.At.UnixMilli() == past.At.UnixMilli()
		})
		if !counts && !past.At.IsZero() {
			approval := job.Approval{Step: past.Step, By: past.By, For: past.For, At: past.At, Comment: past.Comment, Words: past.Words}
			all = append(all, decision{Approval: approval, IsRefusal: past.Decision == "rejected", IsVoid: true})
		}
	}
	slices.SortStableFunc(all, func(a, b decision) int { return a.At.Compare(b.At) })
	return all
}

// relatives leaves out the jobs that the caller may not see.
func (v *visit) relatives(j office.Job) (related []relative, err error) {
	type link struct {
		relation catalog.Text
		id       string
	}
	links := []link{{say("Its batch"), j.Parent}, {say("Started by"), j.Owner}, {say("Equal to"), cmp.Or(j.Progress.Repeats, j.Repeats)}}
	for _, done := range j.Progress.Done {
		links = append(links, link{say("Child job"), done.Child})
	}
	links = append(links, link{say("Child job"), j.Child})
	seen := map[string]bool{"": true}
	for _, l := range links {
		if seen[l.id] {
			continue
		}
		seen[l.id] = true
		other, err := v.office.Story(v.ctx, l.id)
		if office.IsMissing(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		related = append(related, relative{l.relation, titleOf(other.Job), other.Job})
	}
	return related, nil
}

func downloadFile(v *visit) error {
	return v.download(func(story office.Story) (office.Download, error) {
		return v.office.File(v.ctx, story, v.r.PathValue("file"))
	})
}

func downloadSheet(v *visit) error {
	return v.download(func(story office.Story) (office.Download, error) { return v.office.Sheet(v.ctx, story) })
}

func downloadEvidence(v *visit) error {
	return v.download(func(story office.Story) (office.Download, error) { return v.office.Evidence(v.ctx, story) })
}

func (v *visit) download(find func(office.Story) (office.Download, error)) error {
	story, err := v.story()
	if err != nil {
		return err
	}
	found, err := find(story)
	if err != nil {
		return err
	}
	return found.Send(v.ctx, v.w)
}
