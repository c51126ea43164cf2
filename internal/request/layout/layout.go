// Package layout finds values in a mail's words, however people lay them out.
//
// It accounts for what the sender wrote. Wherever a field's name stands beside something that could be its value, the
// value is read, or asked about, or listed as passed over. A name that only turns up in a sentence is prose.
//
// Each habit is a small rule, listed in [rules]. What a value means is for package value to say.
package layout

import (
	"slices"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Form is what a mail may fill in.
type Form struct {
	Fields []value.Field
	Locale value.Locale
	// Known has the values that came from elsewhere, such as the subject. A mere mention of one raises no question.
	Known []value.Pair
	// Sender is the name beside the From address. A line that holds only that name is no value.
	Sender string
	// Address is the From address, by which the sender's business card is known.
	Address string
}

// Place is a line of a mail.
type Place struct {
	// Line counts from 1 in the words that were read. It is 0 in a signature.
	Line int
	Text string // shortened
	// Earlier is set if the line is in a mail that this one forwards or quotes.
	Earlier bool
}

// Value is a value as typed, and where it stood.
type Value struct {
	value.Pair
	Place
	// Rule names the habit by which it was read.
	Rule string
}

// PassedOver is a line that looks like a value, and was not taken for one.
type PassedOver struct {
	Place
	Why catalog.Text
}

// Reading is all that was made of a mail's words.
type Reading struct {
	Values []Value
	// Questions ask for values that seem to be there, but could not be read for certain. A field has one at most.
	Questions []value.Pair
	// Problems concern the whole mail.
	Problems   []catalog.Text
	PassedOver []PassedOver
	// Notes tell the sender what they might not expect of the reading.
	Notes []catalog.Text
}

// maxPassedOver and maxNotes keep the account of a very long mail short.
const (
	maxPassedOver = 50
	maxNotes      = 10
)

// Pairs returns the values and the questions, for [value.Resolve].
func (r *Reading) Pairs() []value.Pair {
	var pairs []value.Pair
	for _, v := range r.Values {
		pairs = append(pairs, v.Pair)
	}
	return append(pairs, r.Questions...)
}

func (r *Reading) isEmpty() bool { return len(r.Values)+len(r.Questions) == 0 }

func (r *Reading) has(name string) bool {
	return slices.ContainsFunc(r.Values, func(v Value) bool { return v.Name == name })
}

func (r *Reading) ask(field value.Field, why catalog.Text) {
	question := catalog.AskForLine.With(why, field.Title())
	if !field.Required {
		question = catalog.OrLeaveItOut.With(question)
	}
	r.addQuestions(value.Pair{Name: field.Name, Question: field.Problem(question)})
}

func (r *Reading) addQuestions(more ...value.Pair) {
	for _, question := range more {
		if !slices.ContainsFunc(r.Questions, func(q value.Pair) bool { return q.Name == question.Name }) {
			r.Questions = append(r.Questions, question)
		}
	}
}

func (r *Reading) passOver(at Place, why catalog.Text) {
	if len(r.PassedOver) < maxPassedOver {
		r.PassedOver = append(r.PassedOver, PassedOver{at, why})
	}
}

func (r *Reading) note(text catalog.Text) {
	if len(r.Notes) < maxNotes {
		r.Notes = append(r.Notes, text)
	}
}
