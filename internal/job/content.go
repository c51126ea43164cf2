package job

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// content is what every notice about the job says.
func (j *Job) content(language string) notice.Content {
	c := notice.Content{
		Subject: j.Subject, Thread: j.Progress.Thread, Process: j.Process, From: j.From, State: j.State,
		WaitsFor: j.WaitsFor, Until: j.Progress.Until, Batch: j.describeBatch(language),
	}
	if j.Spec != nil {
		c.Title = label(j.Spec.Label, language)
	}
	if j.Spec == nil || len(j.Spec.Steps) > 1 {
		c.Step = j.Step
		c.StepTitle = j.stepLabel(j.Step, language)
	}
	if ask := j.Progress.Ask; ask != nil {
		c.Approvers = ask.Pending()
		c.Expires = ask.Expires
		if ask.Need > 1 {
			c.Need = ask.Need
		}
	}
	if step := j.stepCalled(j.Step); step != nil && step.Kind == settings.Child && j.WaitsFor == queue.ForChild {
		c.Child = j.settings.Process(step.Process).Title().In(language)
	}
	return c
}

// label returns a label in a language, or "" if there is none.
func label(l catalog.Label, language string) string { return l.Or("").In(language) }

// stepLabel also knows another process's step, as "process/step".
func (j *Job) stepLabel(name, language string) string {
	if process, step, isOthers := strings.Cut(name, "/"); isOthers {
		if p := j.settings.Process(process); p != nil && p.StepOnceCalled(step) != nil {
			return p.Title().In(language) + " / " + p.StepOnceCalled(step).Title().In(language)
		}
	}
	if step := j.stepCalled(name); step != nil {
		return label(step.Label, language)
	}
	return ""
}

// summary is content with the request's values and files, and when work will start if that is not now.
func (j *Job) summary(language string) notice.Content {
	c := j.content(language)
	c.Params = j.ValuesIn(language)
	c.Names = fileNames(j.Files)
	c.Results = j.approvalResults(language)
	if j.State == queue.Rejected {
		c.Reason = j.Why().In(language)
		c = j.withForm(c, language)
	}
	if j.State == queue.Queued && j.Spec != nil && !j.Spec.Calendar.Open(j.now) {
		c.Opens = j.Spec.Calendar.Next(j.now)
	}
	return c
}

// announce posts `started`, the first time that a worker does anything with the job.
func (j *Job) announce() {
	p := &j.Progress
	if p.Announced || j.IsRow() || !j.damage.IsZero() {
		return
	}
	p.Announced = true
	ahead := j.waitsAhead()
	p.Foretold = stepNames(ahead)
	if j.State == queue.Waiting {
		p.Foretold = append(p.Foretold, j.Step)
	}
	j.tell(notice.Started, func(language string) notice.Content {
		c := j.content(language)
		for _, step := range ahead {
			c.Ahead = append(c.Ahead, j.foretell(step, language))
		}
		return c
	})
}

// waitsAhead lists the later steps at which the job is sure to wait for a person or a time.
func (j *Job) waitsAhead() []*settings.Step {
	return slices.DeleteFunc(j.OwnSteps(), func(step *settings.Step) bool {
		if step.Kind == settings.Work || step.Kind == settings.Child || step.Name == j.Step || j.IsDone(step) {
			return true
		}
		applies, _ := j.applies(step, nil)
		return !applies
	})
}

// foretell describes a later wait as far as it is known.
func (j *Job) foretell(step *settings.Step, language string) notice.Ahead {
	ahead := notice.Ahead{Title: step.Title().In(language)}
	for waitsFor, waitsAt := range waits {
		if waitsAt == step.Kind {
			ahead.WaitsFor = waitsFor
		}
	}
	if step.Kind != settings.Wait {
		ahead.People, _, _ = j.listed(step) // the step itself says what is wrong with its list
	} else if step.Until != "" {
		ahead.Until, _ = j.endOfWait(step)
	}
	return ahead
}

// results lists the finished steps' output and approvals, for someone who is to decide.
func (j *Job) results(language string) []notice.Result {
	results := j.asResults(j.Progress.OwnersApprovals, language)
	for _, done := range j.Progress.Done {
		if done.Text != "" {
			results = append(results, notice.Result{Step: done.Step, Title: j.stepLabel(done.Step, language), Text: done.Text})
		}
		results = append(results, j.asResults(slices.Concat(done.Approvals, done.ChildsApprovals), language)...)
	}
	if ask := j.Progress.Ask; ask != nil {
		results = append(results, j.asResults(ask.counted(), language)...)
	}
	return results
}

func (j *Job) approvalResults(language string) []notice.Result {
	return j.asResults(j.Progress.Approvals(), language)
}

func (j *Job) asResults(approvals []Approval, language string) []notice.Result {
	var results []notice.Result
	for _, a := range approvals {
		results = append(results, notice.Result{Step: a.Step, Title: j.stepLabel(a.Step, language), By: a.By, For: a.For, Comment: a.Comment})
	}
	return results
}

// requestersWords is what the requester wrote. Once values have changed, it says that the first mail's are outdated.
func (j *Job) requestersWords(language string) string {
	if j.Revision == 1 || j.Text == "" && len(j.Progress.Corrections) == 0 {
		return j.Text
	}
	var parts []string
	if j.Text != "" {
		parts = append(parts, catalog.FirstMail.With(j.Text).In(language))
	}
	for _, correction := range j.Progress.Corrections {
		if correction != "" {
			parts = append(parts, catalog.LaterCorrection.With(correction).In(language))
		}
	}
	return strings.Join(parts, "\n\n")
}

// withForm adds the form to fill in, if a reply can correct the job.
func (j *Job) withForm(c notice.Content, language string) notice.Content {
	c.Correctable = j.Spec != nil && !j.Progress.Final
	if c.Correctable {
		c.Form = j.filledForm(j.Spec.Params, j.Params, j.Progress.Wrong, language)
	}
	return c
}

// filledForm is a form with the values so far, and those that were refused as they were typed.
func (j *Job) filledForm(fields []value.Field, values, wrong map[string]string, language string) []notice.Param {
	lines := form(fields, language)
	for i, field := range fields {
		lines[i].Value = cmp.Or(wrong[field.Name], j.Spec.Locale.Spell(field, values[field.Name]))
	}
	return lines
}

func form(fields []value.Field, language string) []notice.Param {
	lines := make([]notice.Param, len(fields))
	for i, field := range fields {
		lines[i] = notice.Param{Name: field.Spelling(language), Hint: field.Hint().In(language), Required: field.IsNeeded()}
	}
	return lines
}
