package job

import (
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/settings"
)

// Asked is someone who is being asked.
type Asked struct {
	Address string `json:"address"`
	// For has those of the listed people in whose place they may answer, themselves first if they are listed.
	For []string `json:"for"`
	// Why is the kind of their request, if they only stand in. By is who passed it on to them.
	Why string `json:"why,omitempty"`
	By  string `json:"by,omitempty"`
}

// Handover is a delegation.
type Handover struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// standsInFor returns those in whose place someone is asked, and who have not approved themselves.
func (a *Ask) standsInFor(person Asked) []string {
	if person.Why == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(person.For), a.hasVoted)
}

// findPeople works out who is to be asked now. With an error it leaves ask as it was.
func (j *Job) findPeople(ask *Ask, step *settings.Step) error {
	listed, need, err := j.listed(step)
	if err != nil {
		return err
	}
	directory, err := j.settings.People()
	if err != nil {
		return err
	}
	var asked []Asked
	add := func(person Asked) {
		if !j.isBarred(person.Address, step) && j.mayAsk(person.Address) {
			asked = merge(asked, person)
		}
	}
	for _, address := range listed {
		add(Asked{Address: address, For: []string{address}})
	}
	today := j.now.In(j.settings.Zone).Format(time.DateOnly)
	for _, address := range listed {
		for _, deputy := range deputies(directory, address, today) {
			add(Asked{Address: deputy, For: []string{address}, Why: notice.Deputy})
		}
	}
	for _, address := range ask.EscalatedTo {
		add(Asked{Address: address, For: listed, Why: notice.Escalated})
	}
	for _, handover := range ask.Handovers {
		asked = handOver(asked, handover, j.mayAsk(handover.To) && !j.isBarred(handover.To, step))
	}
	ask.Listed = listed
	ask.Need = need
	ask.People = asked
	return nil
}

// listed returns the people whom a step names and who may answer, and how many of them must.
// An operator's choice comes before the settings.
func (j *Job) listed(step *settings.Step) (listed []string, need int, err error) {
	named, assigned := j.Progress.Assigned[step.Name]
	switch {
	case assigned:
	case step.IsApproval():
		named, err = j.resolve("approvers", step.Approvers, step.Need == settings.NeedAll)
	default:
		named, err = j.resolve("assignees", step.Assignees, false)
	}
	if err != nil {
		return nil, 0, err
	}
	listed = slices.DeleteFunc(slices.Sorted(slices.Values(named)), func(address string) bool { return j.isBarred(address, step) })
	need = max(int(step.Need), 1)
	if step.Need == settings.NeedAll {
		need = len(listed)
	}
	switch {
	case len(listed) == 0 && len(named) == 1 && people.Same(named[0], j.From):
		return nil, 0, catalog.OnlyApproverIsRequester
	case len(listed) == 0:
		return nil, 0, catalog.AllApproversBarred.With(catalog.List(named))
	case len(listed) < need:
		return nil, 0, catalog.TooFewApprovers.With(need, catalog.List(listed))
	}
	return listed, need, nil
}

// isBarred reports whether someone may not approve at a step, under any +tag. Anyone may do a task.
func (j *Job) isBarred(address string, step *settings.Step) bool {
	if !step.IsApproval() {
		return false
	}
	if people.Same(address, j.From) || people.Among(j.Progress.Correctors, address) {
		return true
	}
	if step.Distinct && hasApprover(j.Progress.OwnersApprovals, address) {
		return true
	}
	return slices.ContainsFunc(j.Progress.Done, func(done Done) bool {
		other := j.stepOf(done)
		cameLater := other != nil && other.Distinct && j.Spec.Index(other.Name) > j.Spec.Index(step.Name)
		return (step.Distinct || cameLater) && (done.wasApprovedBy(address) || hasApprover(done.ChildsApprovals, address))
	})
}

func (d Done) wasApprovedBy(address string) bool { return hasApprover(d.Approvals, address) }

func hasApprover(approvals []Approval, address string) bool {
	return slices.ContainsFunc(approvals, func(a Approval) bool { return people.Same(a.By, address) })
}

// deputies returns who stands in for someone who is away on a day: their deputy, and that one's if they are away too.
func deputies(directory *people.Directory, address, day string) []string {
	chain := []string{address}
	for {
		person, _ := directory.Find(chain[len(chain)-1])
		if !person.Away(day) || person.Deputy == "" || people.Among(chain, person.Deputy) {
			return chain[1:]
		}
		chain = append(chain, person.Deputy)
	}
}

// merge adds someone to those asked. If they are there already, they may answer in more places.
func merge(asked []Asked, person Asked) []Asked {
	at := slices.IndexFunc(asked, func(other Asked) bool { return people.Same(other.Address, person.Address) })
	if at < 0 {
		return append(asked, person)
	}
	asked[at].For = include(slices.Clone(asked[at].For), person.For...)
	return asked
}

// handOver puts a delegate in the place of the one who delegated, if that one is asked and the delegate may be.
func handOver(asked []Asked, handover Handover, allowed bool) []Asked {
	at := slices.IndexFunc(asked, func(person Asked) bool { return person.Address == handover.From })
	if at < 0 || !allowed {
		return asked
	}
	delegate := Asked{Address: handover.To, For: asked[at].For, Why: notice.Delegated, By: handover.From}
	return merge(slices.Delete(slices.Clone(asked), at, at+1), delegate)
}

// find returns the entry of someone who is being asked. The address must be the very one that was written to.
func (a *Ask) find(address string) (Asked, bool) {
	at := slices.IndexFunc(a.People, func(person Asked) bool { return person.Address == address })
	if at < 0 {
		return Asked{}, false
	}
	return a.People[at], true
}

// unanswered returns those asked who have not approved.
func (a *Ask) unanswered() []Asked {
	return slices.DeleteFunc(slices.Clone(a.People), func(person Asked) bool { return a.hasVoted(person.Address) })
}

// pending returns those whose answer would bring the step nearer to its end.
func (a *Ask) pending() []Asked {
	return slices.DeleteFunc(a.unanswered(), func(person Asked) bool { return !a.wouldCount(person) })
}

// Pending lists the people whom the job waits for.
func (a *Ask) Pending() []string { return addresses(a.pending()) }

func addresses(asked []Asked) []string {
	var list []string
	for _, person := range asked {
		list = append(list, person.Address)
	}
	return list
}

// without returns those of some people who are not among others.
func without(some, others []Asked) []Asked {
	return slices.DeleteFunc(slices.Clone(some), func(person Asked) bool { return slices.Contains(addresses(others), person.Address) })
}
