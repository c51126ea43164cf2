package job

import (
	"slices"

	"github.com/mailrun/mailrun/internal/people"
)

// Vote is an approval at a step that may need more.
type Vote struct {
	Approval
	// Places are the listed people in whose place it may count.
	Places []string `json:"places"`
}

// seat gives as many people as it can one of the listed places each, out of those that each may take.
// It returns who has each place, by their position in choices. So nobody counts twice, and no place does.
func seat(listed []string, choices [][]string) map[string]int {
	holders := map[string]int{}
	var findPlace func(person int, tried map[string]bool) bool
	findPlace = func(person int, tried map[string]bool) bool {
		for _, place := range choices[person] {
			if tried[place] || !slices.Contains(listed, place) {
				continue
			}
			tried[place] = true
			holder, taken := holders[place]
			if !taken || findPlace(holder, tried) { // the holder may be able to move over
				holders[place] = person
				return true
			}
		}
		return false
	}
	for person := range choices {
		findPlace(person, map[string]bool{})
	}
	return holders
}

func (a *Ask) choices() [][]string {
	var choices [][]string
	for _, vote := range a.Votes {
		choices = append(choices, vote.Places)
	}
	return choices
}

// counted returns the approvals that count, each with whom it stood in for.
func (a *Ask) counted() []Approval {
	placeOf := map[int]string{}
	for place, voter := range seat(a.Listed, a.choices()) {
		placeOf[voter] = place
	}
	var approvals []Approval
	for voter, vote := range a.Votes {
		place, counts := placeOf[voter]
		if !people.Same(place, vote.By) {
			vote.For = place
		}
		if counts {
			approvals = append(approvals, vote.Approval)
		}
	}
	return approvals
}

func (a *Ask) isApproved() bool { return len(a.counted()) >= a.Need }

func (a *Ask) hasVoted(address string) bool {
	return slices.ContainsFunc(a.Votes, func(vote Vote) bool { return people.Same(vote.By, address) })
}

// wouldCount reports whether someone's approval would add to the count.
func (a *Ask) wouldCount(person Asked) bool {
	return len(seat(a.Listed, append(a.choices(), person.For))) > len(seat(a.Listed, a.choices()))
}

// isReachable reports whether the step would be approved if everyone who is asked approved it.
func (a *Ask) isReachable() bool {
	choices := a.choices()
	for _, person := range a.unanswered() {
		choices = append(choices, person.For)
	}
	return len(seat(a.Listed, choices)) >= a.Need
}
