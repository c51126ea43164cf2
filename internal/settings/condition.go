package settings

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/request/value"
)

// Facts are what a `when` is judged on.
type Facts struct {
	Values map[string]string
	From   string
	// People returns the people file. It is called only if the condition comes to need it.
	People func() (*people.Directory, error)
	// Sheet is nil if the request has none, or it has not been counted.
	Sheet *SheetFacts
}

// SheetFacts are the figures of a request's sheet.
type SheetFacts struct {
	Rows int
	// Totals has the sum of each column of numbers, in a number's one form.
	Totals map[string]string
}

// The names that a condition knows besides its values.
const (
	fromName      = "from"
	requesterName = "requester"
	rowsName      = "rows"
	totalsName    = "totals"
)

// condition is a compiled `when`.
type condition struct {
	scope
	program *vm.Program
	// uses has every name that the condition mentions, such as "amount" and "requester.department".
	uses []string
}

// Mentions lists the names that the step's `when` mentions, such as "amount" and "requester.department".
func (s *Step) Mentions() []string {
	if s.condition == nil {
		return nil
	}
	return s.condition.uses
}

// Applies judges the step's `when`. An absent parameter is nil, which cannot be ordered or negated.
// The error wraps [people.ErrBroken], or else is a [catalog.Text] that says why it cannot be judged.
func (s *Step) Applies(facts Facts) (bool, error) {
	if s.condition == nil {
		return true, nil
	}
	return s.condition.judge(facts)
}

func (c *condition) judge(facts Facts) (bool, error) {
	known := value.Typed(c.fields, facts.Values)
	var absent []string
	for _, field := range c.fields {
		if _, fits := known[field.Name]; fits {
			continue
		}
		if facts.Values[field.Name] != "" {
			return false, catalog.ValueNoLongerFits.With(field.Name, field.Type)
		}
		if slices.Contains(c.uses, field.Name) {
			absent = append(absent, field.Name)
		}
	}
	var lacking error
	known[lookupName] = func(name string, asNumber bool) (any, error) {
		found, err := c.lookUp(name, asNumber, facts, known)
		lacking = errors.Join(lacking, err)
		return found, err
	}
	if !has(c.fields, fromName) {
		known[fromName] = facts.From
	}
	result, err := expr.Run(c.program, known)
	verdict, judged := result.(bool)
	switch {
	case lacking != nil:
		return false, lacking
	case err == nil && judged:
		return verdict, nil
	case len(absent) > 0:
		return false, catalog.NoValueFor.With(catalog.List(absent))
	case err != nil:
		return false, catalog.Plain(firstLine(err))
	}
	return false, catalog.NeitherTrueNorFalse
}

// lookUp returns something that a condition must not be judged without.
func (c *condition) lookUp(name string, asNumber bool, f Facts, values map[string]any) (any, error) {
	if found, given := values[name]; given {
		return found, nil
	}
	table, column, _ := strings.Cut(name, ".")
	switch {
	case table == requesterName && column != "":
		return c.requester(column, asNumber, f)
	case table == rowsName && f.Sheet != nil:
		return f.Sheet.Rows, nil
	case table == totalsName && f.Sheet != nil && f.Sheet.Totals[column] != "":
		return number(f.Sheet.Totals[column])
	}
	return nil, catalog.NoValueFor.With(name)
}

func (c *condition) requester(column string, asNumber bool, f Facts) (any, error) {
	if f.From == "" {
		return nil, catalog.NoRequester
	}
	directory, err := f.People()
	if err != nil {
		return nil, err
	}
	person, listed := directory.Find(f.From)
	switch {
	case !listed:
		return nil, catalog.NotInPeopleFile.With(f.From)
	case !slices.Contains(directory.Columns, column):
		return nil, catalog.NoPeopleColumn.With(column)
	case column == groupsColumn:
		return person.Groups, nil
	case !asNumber:
		return person.Columns[column], nil
	}
	for _, kind := range []string{value.Integer, value.Number} {
		if text, err := (value.Field{Name: column, Type: kind}).Parse(person.Columns[column], c.locale); err == nil {
			return number(text)
		}
	}
	return nil, catalog.PeopleCellIsNoNumber.With(column, person.Address, person.Row)
}

// groupsColumn is the one column of the people file that a condition sees as a list.
const groupsColumn = "groups"

// number reads a number that is in its one form.
func number(text string) (any, error) {
	if whole, err := strconv.Atoi(text); err == nil {
		return whole, nil
	}
	fraction, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, catalog.Plain(err.Error())
	}
	return fraction, nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
