package people

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// mostProblems bounds the list of problems, so that a file that is wrong throughout gives a short alert.
const mostProblems = 20

// New reads a table of people. The error has a line for each wrong row.
func New(table *sheet.Table, locale value.Locale) (*Directory, error) {
	d := &Directory{places: map[string]int{}, groups: map[string][]string{}}
	if err := d.readHeadings(table.Headings); err != nil {
		return nil, err
	}
	var problems []error
	for _, row := range table.Rows {
		if err := d.add(row, locale); err != nil {
			problems = append(problems, fmt.Errorf("row %d: %w", row.Number, err))
		}
		if len(problems) == mostProblems {
			break
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return d, nil
}

// readHeadings gives each heading the form of a name: "Away until" is away_until.
func (d *Directory) readHeadings(headings []string) error {
	for _, heading := range headings {
		name := strings.Join(strings.Fields(fold.String(heading)), "_")
		if name != "" && slices.Contains(d.Columns, name) {
			return fmt.Errorf("two columns are headed %q: rename one", name)
		}
		d.Columns = append(d.Columns, name)
	}
	if !slices.Contains(d.Columns, "address") {
		return errors.New(`no column is headed "address": the first row must have the headings`)
	}
	return nil
}

func (d *Directory) add(row sheet.TableRow, locale value.Locale) error {
	person, err := d.readPerson(row, locale)
	if err != nil || len(person.Columns) == 0 {
		return err
	}
	if person.Address == "" {
		return errors.New("address: it is empty")
	}
	if other, listed := d.Find(person.Address); listed {
		return fmt.Errorf("address: %s is in row %d too: keep one row", person.Address, other.Row)
	}
	d.places[Identity(person.Address)] = len(d.people)
	d.people = append(d.people, person)
	for _, group := range person.Groups {
		d.groups[group] = append(d.groups[group], person.Address)
	}
	return nil
}

func (d *Directory) readPerson(row sheet.TableRow, locale value.Locale) (Person, error) {
	columns := map[string]string{}
	for i, cell := range row.Cells[:min(len(row.Cells), len(d.Columns))] {
		text, err := readCell(d.Columns[i], strings.TrimSpace(cell), locale)
		if err != nil {
			return Person{}, err
		}
		if text != "" && d.Columns[i] != "" {
			columns[d.Columns[i]] = text
		}
	}
	return Person{
		Address:   columns["address"],
		Name:      columns["name"],
		Manager:   columns["manager"],
		Deputy:    columns["deputy"],
		AwayUntil: columns["away_until"],
		Language:  columns["language"],
		Groups:    readGroups(columns["groups"]),
		Columns:   columns,
		Row:       row.Number,
	}, nil
}

// readCell gives the cells of the columns that mailrun knows their one form.
func readCell(column, text string, locale value.Locale) (string, error) {
	if text == "" {
		return "", nil
	}
	switch column {
	case "address", "manager", "deputy":
		address, err := value.Field{Name: column, Type: value.Email}.Parse(text, locale)
		return strings.ToLower(address), err
	case "away_until":
		return value.Field{Name: column, Type: value.Date}.Parse(text, locale)
	case "language":
		return value.Field{Name: column, Choices: []string{catalog.English, catalog.Japanese}}.Parse(text, locale)
	case "name":
		return strings.Join(strings.Fields(text), " "), nil
	}
	return text, nil
}

// readGroups splits at spaces, and at the commas that people put beside them.
func readGroups(cell string) []string {
	cell = strings.NewReplacer(",", " ", "、", " ", ";", " ", "@", "").Replace(fold.String(cell))
	groups := strings.Fields(cell)
	slices.Sort(groups)
	return slices.Compact(groups)
}

// Doubts lists what is probably a mistake, but does not stop the file from being used.
func (d *Directory) Doubts() []string {
	var doubts []string
	for _, person := range d.people {
		for _, column := range []string{"manager", "deputy"} {
			named := person.Columns[column]
			if _, listed := d.Find(named); named != "" && !listed {
				doubts = append(doubts, fmt.Sprintf("row %d: %s: %s is not listed", person.Row, column, named))
			} else if Same(named, person.Address) {
				doubts = append(doubts, fmt.Sprintf("row %d: %s: %s is their own %s", person.Row, column, named, column))
			}
		}
	}
	return doubts
}
