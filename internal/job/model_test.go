package job_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// A step of the model keeps its identity through renames: its name is that identity and a number.
var modelSteps = map[string]string{
	"check":   `function = "check", repeatable = true, attempts = 2`,
	"manager": `approvers = ["MANAGER"], when = "AMOUNT != nil && AMOUNT > 2", escalate_after = "2d", escalate_to = ["fumi@example.com", "aiko@example.com"]`,
	"finance": `approvers = ["@finance", "boss@example.com"], need = 2, distinct = true, when = "AMOUNT != nil && AMOUNT > 5"`,
	"pay":     `function = "pay"`,
	"ship":    `function = "ship"`,
	"rest":    `wait = "1d"`,
}

var (
	limits   = map[string]string{"manager": "2", "finance": "5"}
	needs    = map[string]int{"manager": 1, "finance": 2}
	everyone = []string{aiko, boss, fumi, goro, deputy, ken, "aiko+x@example.com", "fumi+x@example.com"}
)

func identity(step string) string { return strings.TrimRight(step, "0123456789") }

// edition is the settings file, as the model edits it.
type edition struct {
	order   []string // identities
	number  map[string]int
	was     map[string]string
	param   string
	alias   string
	manager string
	risk    string // the default of a second parameter, if there is one
}

func (e edition) String() string {
	var steps []string
	for _, id := range e.order {
		keys := strings.NewReplacer("AMOUNT", e.param, "MANAGER", e.manager).Replace(modelSteps[id])
		if e.was[id] != "" {
			keys += `, was = ["` + e.was[id] + `"]`
		}
		steps = append(steps, fmt.Sprintf(`{ name = "%s%d", %s }`, id, e.number[id], keys))
	}
	params := fmt.Sprintf(`{ name = %q, type = "integer", aliases = [%s] }`, e.param, e.alias)
	if e.risk != "" {
		params += `, { name = "risk", default = "` + e.risk + `" }`
	}
	return process("param = ["+params+"]", steps...)
}

// model knows, from the operations alone, what may happen to one job.
type model struct {
	*rig
	edition
	loaded map[string]*settings.Settings

	amount     string
	given      []string        // the steps of the file when the request came, or was corrected
	finished   map[string]bool // or skipped
	mayRun     map[string]bool // no attempt has been made since a person last said so
	correctors []string
	// approved has what each person was shown in the requests that they answered with "approve".
	approved map[string][]string
}

// TestModel interleaves work, crashes, replies, operators' commands, time, and edits of the settings and the people
// file. It checks the three rules of the package comment, and that nobody approves their own request, counts twice,
// or has a job run on values that they did not see. -rapid.seed and -rapid.checks pick other sequences.
func TestModel(t *testing.T) {
	t.Parallel()
	defaults := map[string]string{"rapid.seed": "11", "rapid.steps": "60", "rapid.checks": "100", "rapid.shrinktime": "3s", "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, setting := range defaults {
		_ = flag.Set(name, setting)
	}
	dir, loaded, approvedPayments := t.TempDir(), map[string]*settings.Settings{}, 0
	rapid.Check(t, func(t *rapid.T) {
		m := &model{rig: rigIn(t, dir), loaded: loaded, finished: map[string]bool{}, approved: map[string][]string{}}
		m.mayRun = map[string]bool{"pay": true, "ship": true}
		m.edition = edition{
			order: []string{"check", "manager", "finance", "pay", "rest", "ship"}, number: map[string]int{}, was: map[string]string{},
			param: "amount", manager: "{requester.manager}",
		}
		m.people(staff)
		m.load()
		m.amount = drawAmount(t)
		m.given = slices.Clone(m.order)
		m.request(aiko, "amount="+m.amount)
		t.Repeat(map[string]func(*rapid.T){
			"work": m.workOnce, "work more": m.workOnce, "work on": m.workOnce, "answer": m.answerRequest, "answer more": m.answerRequest,
			"correct": m.correct, "time passes": m.timePasses, "operate": m.operate, "edit the file": m.editFile, "edit people": m.editPeople,
		})
		if m.finished["pay"] && len(m.approvers()) > 0 {
			approvedPayments++
		}
	})
	if approvedPayments < 5 && !t.Failed() {
		t.Errorf("only %d sequences reached an approved payment, so the model checks too little", approvedPayments)
	}
}

func drawAmount(t *rapid.T) string {
	return rapid.SampledFrom([]string{"4", "7", "1", "8"}).Draw(t, "amount")
}

func (m *model) load() {
	text := m.String()
	if m.s = m.loaded[text]; m.s == nil {
		m.configure(text)
		m.loaded[text] = m.s
	}
	m.history = append(m.history, fmt.Sprint("the file: ", m.order, m.number, m.was, m.param, m.alias, m.manager, m.risk))
}

func (m *model) editFile(t *rapid.T) {
	at := rapid.IntRange(0, len(m.order)-1).Draw(t, "step")
	id := m.order[at]
	switch rapid.SampledFrom([]string{"rename", "rename with was", "move", "remove", "put back", "manager", "param", "param with alias", "default"}).Draw(t, "edit") {
	case "rename":
		m.was[id] = ""
		m.number[id] = (m.number[id] + 1) % 3
	case "rename with was":
		m.was[id] = fmt.Sprint(id, m.number[id])
		m.number[id] = (m.number[id] + 1) % 3
	case "move":
		m.order = slices.Delete(m.order, at, at+1)
		m.order = slices.Insert(m.order, rapid.IntRange(0, len(m.order)).Draw(t, "to"), id)
	case "remove":
		if len(m.order) > 3 {
			m.order = slices.Delete(m.order, at, at+1)
		}
	case "put back":
		if back := rapid.SampledFrom([]string{"check", "manager", "finance", "pay", "ship"}).Draw(t, "which"); !slices.Contains(m.order, back) {
			m.order = slices.Insert(m.order, at, back)
		}
	case "manager":
		m.manager = rapid.SampledFrom([]string{goro, ken, aiko, "{requester.manager}"}).Draw(t, "manager")
	case "param":
		m.alias = ""
		m.param += "x"
	case "param with alias":
		m.alias = `"` + m.param + `"`
		m.param += "x"
	case "default":
		m.risk = "low"
	}
	m.load()
	if m.stored.State == queue.Waiting && rapid.Bool().Draw(t, "upkeep") {
		m.do(job.Review{})
	}
}

func (m *model) editPeople(t *rapid.T) {
	m.people(rapid.SampledFrom([]string{
		staff,
		strings.Replace(staff, "Tom Baker,fumi@example.com,,", "Tom Baker,fumi@example.com,aiko@example.com,2031-01-01", 1),
		strings.Replace(staff, "Fumi Oda,,,", "Fumi Oda,,deputy@example.com,2031-01-01", 1),
	}).Draw(t, "people"))
}

func (m *model) workOnce(t *rapid.T) {
	step := m.claim()
	m.checkCompletion()
	if step == nil {
		return
	}
	id := identity(step.Name)
	if !step.Repeatable {
		if m.finished[id] || !m.mayRun[id] {
			m.must(fmt.Errorf("%s runs again", step.Name))
		}
		m.checkApprovals(m.order[:slices.Index(m.order, id)])
	}
	m.do(job.Begin{})
	m.mayRun[id] = false
	switch rapid.SampledFrom([]string{"success", "success", "success", "crash", "death", "refusal", "later"}).Draw(t, "outcome") {
	case "success":
		m.do(job.Finished{})
		m.finished[id] = true
	case "crash":
		m.do(crash)
	case "death":
		m.do(job.LeaseLost{})
	case "refusal":
		m.do(job.Refused{Reason: "wrong"})
		m.mayRun[id] = true
	case "later":
		m.do(job.Postponed{})
		m.mayRun[id] = true
	}
	if m.stored.State == queue.Running { // the worker is stopping, so that anything can happen between two steps
		m.do(job.Requeued{Reason: errors.New("stopping")})
	}
}

// checkCompletion checks a job at the moment it has completed.
func (m *model) checkCompletion() {
	if m.stored.State != queue.Completed || m.given == nil {
		return
	}
	for _, id := range []string{"check", "pay", "ship"} {
		if slices.Contains(m.given, id) && slices.Contains(m.order, id) && !m.finished[id] {
			m.must(fmt.Errorf("it completed without %s", id))
		}
	}
	m.checkApprovals(m.order)
	m.given = nil
}

func (m *model) checkApprovals(steps []string) {
	if got := m.stored.Params[m.param]; got != m.amount {
		m.must(fmt.Errorf("it goes on with an amount of %q, not %s", got, m.amount))
	}
	for _, id := range steps {
		if needs[id] == 0 || m.amount <= limits[id] {
			continue
		}
		var by []string
		for _, done := range m.job().Progress.Done {
			if done.Step == fmt.Sprint(id, m.number[id]) {
				by = m.checkApprovers(done.Approvals)
			}
		}
		if len(people.Unique(by)) < needs[id] {
			m.must(fmt.Errorf("%s was passed with %v", id, by))
		}
	}
}

func (m *model) checkApprovers(approvals []job.Approval) (by []string) {
	for _, approval := range approvals {
		if people.Same(approval.By, aiko) || people.Among(m.correctors, approval.By) {
			m.must(fmt.Errorf("%s approved their own request", approval.By))
		}
		if !slices.Contains(m.approved[approval.By], m.amount+m.stored.Params["risk"]) {
			m.must(fmt.Errorf("%s approved %v, and not these values", approval.By, m.approved[approval.By]))
		}
		by = append(by, approval.By)
	}
	return by
}

func (m *model) answerRequest(t *rapid.T) {
	requests := slices.DeleteFunc(slices.Clone(m.sent), func(n sentNotice) bool { return n.event != notice.Approval })
	if len(requests) == 0 {
		t.Skip()
	}
	request := requests[max(len(requests)-1-rapid.IntRange(0, 4).Draw(t, "request"), 0)]
	if rapid.IntRange(0, 9).Draw(t, "forwarded") == 9 {
		request.to = rapid.SampledFrom(everyone).Draw(t, "to")
	}
	text := rapid.SampledFrom([]string{"approve", "approve", "approve", "approve", "delegate", "reject", "ask: why?", "approve half"}).Draw(t, "text")
	if text == "delegate" {
		text += " " + rapid.SampledFrom(everyone).Draw(t, "delegate")
	}
	if text == "approve" {
		shown := request.Params[0].Value
		if len(request.Params) > 1 && request.Params[1].Name == "risk" {
			shown += request.Params[1].Value
		}
		m.approved[request.to] = append(m.approved[request.to], shown)
	}
	_ = m.try(m.reply(request, text)) // it may be ignored
	m.checkCompletion()
}

func (m *model) correct(t *rapid.T) {
	revision, amount := m.stored.Revision, drawAmount(t)
	_ = m.try(m.reply(sentNotice{to: aiko}, m.param+": "+amount))
	if m.stored.Revision != revision {
		m.amount = amount
		m.given = slices.Clone(m.order)
		m.finished["check"] = false
	}
}

func (m *model) timePasses(t *rapid.T) {
	m.now = m.now.Add(time.Duration(rapid.SampledFrom([]int{1, 25, 50}).Draw(t, "hours")) * time.Hour)
	if m.stored.State == queue.Waiting {
		m.do(job.Due{ReadUpTo: m.now})
		m.checkCompletion()
	}
}

func (m *model) operate(t *rapid.T) {
	id := identity(m.stored.Step)
	switch rapid.SampledFrom([]string{"retry", "retry", "rerun", "skip", "edit", "reassign"}).Draw(t, "command") {
	case "retry":
		if m.try(job.Retry{}) == nil {
			m.mayRun[id] = true
		}
	case "rerun":
		if m.stored.State == queue.Failed && slices.Contains(m.order, id) {
			m.rerun(id)
		}
	case "skip":
		if m.try(job.Skip{}) == nil {
			m.finished[id] = true
		}
	case "edit":
		by, amount, revision := rapid.SampledFrom([]string{"operator", fumi}).Draw(t, "by"), drawAmount(t), m.stored.Revision
		if m.try(job.Edit{By: by, Set: pairs(m.param + "=" + amount)}) == nil {
			m.amount = amount
		}
		if m.stored.Revision != revision {
			m.correctors = append(m.correctors, by)
		}
	case "reassign":
		_ = m.try(job.Reassign{People: rapid.SliceOfN(rapid.SampledFrom(everyone), 1, 3).Draw(t, "people")})
	}
}

// rerun is an operator's wish for a step, and all after it, to run again.
func (m *model) rerun(id string) {
	if m.try(job.Retry{FromStep: fmt.Sprint(id, m.number[id])}) != nil {
		return
	}
	for _, later := range m.order[slices.Index(m.order, id):] {
		m.mayRun[later] = true
		stillDone := slices.ContainsFunc(m.job().Progress.Done, func(done job.Done) bool { return identity(done.Step) == later })
		m.finished[later] = m.finished[later] && stillDone && later != id
	}
}
