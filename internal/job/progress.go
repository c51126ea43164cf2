package job

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// Progress is a job's way through its steps. It is stored as JSON, so its names last.
type Progress struct {
	Format int `json:"format"`

	// Steps names every step that the job was ever given, and Gone those that it has since found missing.
	Steps []string `json:"steps,omitempty"`
	Gone  []string `json:"gone,omitempty"`
	// Declared names the parameters that the requester could have given.
	Declared []string `json:"declared,omitempty"`
	// Done lists the steps behind the job, in the order in which they ended.
	Done []Done `json:"done,omitempty"`
	// Risked has a step's name for each time that work which cannot be repeated may have begun.
	Risked []string `json:"risked,omitempty"`
	// Final is set for good once a step that is not repeatable has finished. A reply cannot then restart the job.
	Final bool `json:"final,omitempty"`
	// Why is the job's reason, in both languages.
	Why catalog.Text `json:"why,omitzero"`

	// Tries counts the attempts at each step, and Failures those that failed since a person last stepped in.
	Tries    map[string]int `json:"tries,omitempty"`
	Failures int            `json:"failures,omitempty"`
	// Begun is set while a step may be running.
	Begun *Begun `json:"begun,omitempty"`
	// Dropped counts the workers in a row that died before they began the step.
	Dropped int `json:"dropped,omitempty"`
	// Postponed is when the step first asked to be tried later.
	Postponed time.Time `json:"postponed,omitzero"`
	// Left is what a step left that did its work but gave a wrong value. A skip takes it over.
	Left *Done `json:"left,omitempty"`

	// Since is when the job began to wait, and Until when a wait for a time ends.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Timers has the time at which each unfinished `wait` step began.
	Timers map[string]time.Time `json:"timers,omitempty"`
	// Children has the job that each unfinished `process` step has started, and Spawned counts all there have been.
	Children map[string]string `json:"children,omitempty"`
	Spawned  int               `json:"spawned,omitempty"`
	Batch    *Batch            `json:"batch,omitempty"`

	// Ask is the approval or task that the job waits for.
	Ask *Ask `json:"ask,omitempty"`
	// Asked lists everyone who was ever asked, and Assigned has an operator's choice for a step.
	Asked    []string            `json:"asked,omitempty"`
	Assigned map[string][]string `json:"assigned,omitempty"`
	// Outdated lists those whose request no longer counts, and who have not been told so yet.
	Outdated []string `json:"outdated,omitempty"`
	// Revised is set once the request has changed after someone was asked.
	Revised bool `json:"revised,omitempty"`
	// OwnersApprovals are those that a child's owners had as it started.
	OwnersApprovals []Approval `json:"owners_approvals,omitempty"`
	// Refusal is the answer that rejected the job, if an approver's did.
	Refusal   *Approval  `json:"refusal,omitempty"`
	Questions []Question `json:"questions,omitempty"`

	Origin   Origin   `json:"origin,omitzero"`
	Audience Audience `json:"audience,omitzero"`
	// Thread has the Message-IDs under which notices go.
	Thread []string `json:"thread,omitempty"`
	// Announced is set once `started` has been posted. Foretold names the steps that it said the job would wait at.
	Announced bool     `json:"announced,omitempty"`
	Foretold  []string `json:"foretold,omitempty"`

	// Wrong has the parameters that were refused, as typed, until they are corrected.
	Wrong map[string]string `json:"wrong,omitempty"`
	// Corrections has the words of each reply that corrected the job, and Correctors everyone who changed it.
	Corrections []string `json:"corrections,omitempty"`
	Correctors  []string `json:"correctors,omitempty"`
	// Offered is a correction that waits to be told whether its files add to the earlier ones or replace them.
	Offered *Offered `json:"offered,omitempty"`
	// Repeats is the job that this one was held back for equalling. Anyway is set once it is to run all the same.
	Repeats string `json:"repeats,omitempty"`
	Anyway  bool   `json:"anyway,omitempty"`
}

// Origin is what is known of how a request came.
type Origin struct {
	To            []string  `json:"to,omitempty"`
	Cc            []string  `json:"cc,omitempty"`
	ForwardedFrom string    `json:"forwarded_from,omitempty"`
	Arrived       time.Time `json:"arrived,omitzero"`
	Scheduled     bool      `json:"scheduled,omitempty"`
	// Digest identifies a request that came with a key under which it starts only once.
	Digest string `json:"digest,omitempty"`
}

// Offered is a correction that has not been made yet.
type Offered struct {
	Files  []queue.File `json:"files"`
	Values []value.Pair `json:"values,omitempty"`
}

// The ways a step can end.
const (
	Ran      = "ran"      // a command or function
	RanRows  = "rows"     // all per_row steps, for every row
	RanChild = "child"    // a child job
	Approved = "approved" // an approval
	Handled  = "done"     // a person's task
	Waited   = "waited"   // a wait
	Passed   = "passed"   // its `when` was false
	Bypassed = "bypassed" // it was added to the settings behind the job
	Skipped  = "skipped"  // by an operator
)

// Done is a step that has ended.
type Done struct {
	Step string        `json:"step"`
	Kind settings.Kind `json:"kind,omitempty"`
	How  string        `json:"how"`
	By   string        `json:"by,omitempty"`
	// At is when a step ended that the job had waited at, and Since when the wait began.
	At    time.Time `json:"at,omitzero"`
	Since time.Time `json:"since,omitzero"`
	// Once marks a step whose work must not be done again.
	Once bool `json:"once,omitempty"`

	// Text and Files are the step's output, and the whole output folder as it left it.
	Text  string       `json:"text,omitempty"`
	Files []queue.File `json:"files,omitempty"`
	// Values are those that it gave.
	Values map[string]string `json:"values,omitempty"`
	// Child is the job that it started, and Covers names the per_row steps that its rows went through.
	Child  string   `json:"child,omitempty"`
	Covers []string `json:"covers,omitempty"`
	// ChildsApprovals are those that were given in the child. Each one's step is written as "process/step".
	ChildsApprovals []Approval `json:"childs_approvals,omitempty"`

	// For an approval: the values that it was approved or passed on, its condition, and the approvals that counted.
	Saw       map[string]string `json:"saw,omitempty"`
	When      string            `json:"when,omitempty"`
	Approvals []Approval        `json:"approvals,omitempty"`
	// Risked is the length of [Progress.Risked] as the approval was given.
	Risked int `json:"risked,omitempty"`
}

// Approval is one person's decision.
type Approval struct {
	Step    string    `json:"step"`
	By      string    `json:"by"`
	At      time.Time `json:"at,omitzero"` // when the answer arrived
	Comment string    `json:"comment"`
	// For is the approver whom By stood in for, if any.
	For string `json:"for,omitempty"`
	// Words is all that they wrote, and AskedAt when the request was made.
	Words   string    `json:"words,omitempty"`
	AskedAt time.Time `json:"asked_at,omitzero"`
}

func (p *Progress) encode() string {
	p.Format = format
	encoded, _ := json.Marshal(p) // plain data always encodes
	return string(encoded)
}

// Approvals lists the approvals that count, oldest first, with its children's and those of a step that still needs more.
func (p *Progress) Approvals() []Approval {
	var approvals []Approval
	for _, done := range p.Done {
		approvals = slices.Concat(approvals, done.Approvals, done.ChildsApprovals)
	}
	if p.Ask != nil {
		approvals = append(approvals, p.Ask.counted()...)
	}
	return append([]Approval{}, approvals...) // JSON shows none as []
}

// Output returns the text of the last command or child, and the output folder as it is now.
func (p *Progress) Output() (text string, files []queue.File) {
	for _, done := range p.Done {
		if done.hasOutput() {
			files = done.Files
		}
		if done.hasOutput() && done.Kind != settings.Task {
			text = done.Text
		}
	}
	return text, files
}

func (d Done) hasOutput() bool {
	keptBySkip := d.How == Skipped && (d.Text != "" || d.Files != nil)
	return d.How == Ran || d.How == RanChild || d.How == Handled || keptBySkip
}

// Attached returns what of the output goes into a mail: the text, and the files that are not in a subfolder.
func (p *Progress) Attached() (text string, files []queue.File) {
	text, files = p.Output()
	inSubfolder := func(file queue.File) bool { return strings.Contains(file.Name, "/") }
	return text, Distinct(slices.DeleteFunc(slices.Clone(files), inSubfolder))
}

// Results returns the finished steps' text, and what became of a batch's rows, by step.
func (p *Progress) Results() map[string]string {
	results := map[string]string{}
	for _, done := range p.Done {
		if done.hasOutput() || done.How == RanRows {
			results[done.Step] = done.Text
		}
	}
	return results
}

// RowsDone reports whether the job has been through its sheet's rows.
func (p *Progress) RowsDone() bool {
	return slices.ContainsFunc(p.Done, func(done Done) bool { return done.Kind == rowsKind })
}

// set stores a value in a map that may not have been made yet.
func set[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// include adds to a list those of the names that it lacks.
func include(list []string, names ...string) []string {
	for _, name := range names {
		if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}

// exclude returns a list without a name.
func exclude(list []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(other string) bool { return other == name })
}
