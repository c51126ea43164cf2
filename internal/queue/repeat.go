package queue

import (
	"strings"
	"time"
)

// Repeat says by what a job is known as the repeat of another, and has it known so in its turn.
type Repeat struct {
	Fingerprint string
	// OfFailed makes it a repeat of a failed job that has the fingerprint among its Twins.
	OfFailed bool
	// Within makes it a repeat of an open or completed job that got the fingerprint at most so long ago.
	Within time.Duration
	// Anyway lets it be queued although it is a repeat.
	Anyway bool
	// Reason is what a row is rejected with, if it is a repeat.
	Reason string
}

type wireRepeat struct {
	Fingerprint string `json:"fingerprint"`
	OfFailed    bool   `json:"of_failed,omitempty"`
	Within      int64  `json:"within,omitempty"`
	Anyway      bool   `json:"anyway,omitempty"`
	Reason      string `json:"reason,omitempty"`
}

func (r *Repeat) wire() *wireRepeat {
	if r == nil {
		return nil
	}
	return &wireRepeat{r.Fingerprint, r.OfFailed, r.Within.Milliseconds(), r.Anyway, r.Reason}
}

// Repeats returns the job that an entry with a [Repeat] was found to repeat. Nothing was stored for that entry.
func (o Outcome) Repeats() (id string, found bool) { return strings.CutPrefix(string(o), "repeats ") }

// RepeatError means that a rejected job was not queued, since it repeats First.
type RepeatError struct{ First string }

func (e RepeatError) Error() string {
	return "it equals job " + e.First + ", which has failed, is under way or is done: see to that job instead"
}
