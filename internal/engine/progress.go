package engine

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

// Progress is a job's way through its steps. It is stored as JSON, so its names last.
type Progress struct {
	// Done lists the steps behind the job, in the order they ended.
	Done []Done `json:"done,omitempty"`
	// Next is the furthest step reached, or "" after the last.
	Next string `json:"next,omitempty"`
	// Again lists steps that an edit has made void. They come before Next.
	Again []string `json:"again,omitempty"`
	// Final is set for good once a step that is not repeatable has finished. A reply cannot then restart the job.
	Final bool `json:"final,omitempty"`

	// Tries counts the attempts at each step, and Failures those that failed since a person last stepped in.
	Tries    map[string]int `json:"tries,omitempty"`
	Failures int            `json:"failures,omitempty"`
	// Begun is set while a step may be running.
	Begun *Begun `json:"begun,omitempty"`
	// Dropped counts the workers in a row that died before they began the step.
	Dropped int `json:"dropped,omitempty"`
	// Postponed is when the step first asked to be tried later.
	Postponed time.Time `json:"postponed,omitzero"`

	Approval *Approval `json:"approval,omitempty"`
	// Asked lists everyone who was ever asked to approve, and Assigned an operator's choice for a step.
	Asked    []string            `json:"asked,omitempty"`
	Assigned map[string][]string `json:"assigned,omitempty"`

	Batch *Batch `json:"batch,omitempty"`

	// Thread has the Message-IDs under which notices go.
	Thread []string `json:"thread,omitempty"`
	// Wrong has the parameters that were refused, as typed, until they are corrected.
	Wrong map[string]string `json:"wrong,omitempty"`
	// Corrections has the requester's words in each reply that corrected the job.
	Corrections []string `json:"corrections,omitempty"`
	// Announced is set once `started` has been posted.
	Announced bool `json:"announced,omitempty"`
}

// The ways a step can end.
const (
	Ran      = "ran"
	RanRows  = "rows"
	Approved = "approved"
	Passed   = "passed"  // its `when` was false
	Skipped  = "skipped" // by an operator
)

// Done is a step that has ended.
type Done struct {
	Step string `json:"step"`
	How  string `json:"how"`
	By   string `json:"by,omitempty"`
	// Text and Files are a command's output, and the whole output folder as it left it.
	Text  string       `json:"text,omitempty"`
	Files []queue.File `json:"files,omitempty"`
}

// Begun holds the step's retry rules, so that any machine can deal with a worker that died.
type Begun struct {
	Repeatable bool  `json:"repeatable,omitempty"`
	Attempts   int   `json:"attempts"`
	RetryDelay int64 `json:"retry_delay_ms"`
	// Touched is the job's mark before this attempt.
	Touched bool `json:"touched,omitempty"`
}

func (p *Progress) encode() string {
	encoded, _ := json.Marshal(p) // plain data
	return string(encoded)
}

// current is the step to deal with now, or "" if none is left.
func (p *Progress) current() string {
	if len(p.Again) > 0 {
		return p.Again[0]
	}
	return p.Next
}

func (p *Progress) isDone(step string) bool {
	return slices.ContainsFunc(p.Done, func(d Done) bool { return d.Step == step })
}

// Output returns the last command's text, and the output folder as it left it.
func (p *Progress) Output() (text string, files []queue.File) {
	for _, done := range slices.Backward(p.Done) {
		if done.How == Ran {
			return done.Text, done.Files
		}
	}
	return "", nil
}

// attached returns what of the output goes into a mail: the files that are not in a subfolder.
func (p *Progress) attached() (text string, files []queue.File) {
	text, files = p.Output()
	return text, distinct(slices.DeleteFunc(slices.Clone(files), func(f queue.File) bool { return strings.Contains(f.Name, "/") }))
}

// Results returns the finished commands' text, and what became of a batch's rows, by step.
func (p *Progress) Results() map[string]string {
	results := map[string]string{}
	for _, done := range p.Done {
		if done.How == Ran || done.How == RanRows {
			results[done.Step] = done.Text
		}
	}
	return results
}

// done puts the current step behind the job.
func (j *Job) done(done Done) {
	p := &j.Progress
	done.Step = p.current()
	p.Done = append(p.Done, done)
	if len(p.Again) > 0 {
		p.Again = p.Again[1:]
	}
	j.startAfresh()
	j.advance()
}

// startAfresh forgets what went wrong at the step, as when it has ended or a person has stepped in.
func (j *Job) startAfresh() {
	p := &j.Progress
	p.Failures, p.Dropped, p.Postponed, p.Begun, p.Approval = 0, 0, time.Time{}, nil, nil
	j.Reason, j.Failure = "", ""
}

// advance moves on from a step that has ended. Where the process is unknown, that is left to a worker.
func (j *Job) advance() {
	p := &j.Progress
	for j.Spec != nil && p.Next != "" && p.isDone(p.Next) {
		p.Next = j.following(p.Next)
	}
	j.Step = p.current()
	j.Attempt = p.Tries[j.Step]
}

// following names the step after name. A request passes all per_row steps as one, and a row has only those.
func (j *Job) following(name string) string {
	at := j.Spec.Index(name)
	if at < 0 { // it has vanished and was skipped: go on from the last step that is still known
		for _, done := range j.Progress.Done {
			at = max(at, j.Spec.Index(done.Step))
		}
	}
	inRows := at >= 0 && j.Spec.Steps[at].PerRow
	for _, step := range j.Spec.Steps[at+1:] {
		if step.PerRow == j.IsRow() || !j.IsRow() && !inRows {
			return step.Name
		}
	}
	return ""
}
