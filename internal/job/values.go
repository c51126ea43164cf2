package job

import (
	"maps"
	"slices"
	"strconv"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// fields are the values that a requester gives: a request's parameters, or a row's columns.
func (j *Job) fields() []value.Field {
	switch {
	case j.Spec == nil:
		return nil
	case j.IsRow():
		return j.Spec.Columns
	}
	return j.Spec.Params
}

// allFields adds the values that the job's steps give.
func (j *Job) allFields() []value.Field {
	if j.Spec == nil {
		return nil
	}
	return slices.Concat(j.fields(), j.Spec.Given(j.IsRow()))
}

// fieldsBefore are the values that a request has by the time it reaches a step.
func (j *Job) fieldsBefore(step *settings.Step) []value.Field {
	fields := slices.Clone(j.fields())
	for _, earlier := range j.Spec.Steps[:slices.Index(j.Spec.Steps, step)] {
		if !earlier.PerRow {
			fields = append(fields, earlier.Gives...)
		}
	}
	return fields
}

// readGiven types the values that a step has given, and fills in its defaults.
func (j *Job) readGiven(step *settings.Step, known map[string]string, given []value.Pair) value.Result {
	return value.Resolve(step.Gives, known, given, j.Spec.Locale)
}

// pairs lists typed values in the order of their names.
func pairs(typed map[string]string) []value.Pair {
	var list []value.Pair
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		list = append(list, value.Pair{Name: name, Value: typed[name]})
	}
	return list
}

// takeValues makes the values that a step gave the job's own.
func (j *Job) takeValues(given map[string]string) {
	for name, text := range given {
		set(&j.Params, name, text)
	}
}

// requested returns the values that the requester gave, without those of steps.
func (j *Job) requested() map[string]string {
	values := map[string]string{}
	for name, text := range j.Params {
		if !j.Progress.wasGivenByStep(name) {
			values[name] = text
		}
	}
	return values
}

// valuesFor returns those of the job's values that a process declares, as its requester would write them.
func (j *Job) valuesFor(process *settings.Process) []value.Pair {
	var given []value.Pair
	for _, field := range process.Params {
		if text := j.Params[field.Name]; text != "" {
			given = append(given, value.Pair{Name: field.Name, Value: process.Locale.Spell(field, text)})
		}
	}
	return given
}

// shown returns all that an approver is shown: the values, and a sheet's figures under names that no value can have.
func (j *Job) shown() map[string]string {
	shown := map[string]string{}
	maps.Copy(shown, j.Params)
	if batch := j.Progress.Batch; batch != nil && batch.Totals != nil {
		shown["sheet:rows"] = strconv.Itoa(batch.Total - batch.Passed)
		shown["sheet:wrong"] = strconv.Itoa(batch.Wrong)
		for column, total := range batch.Totals {
			shown["sheet:total:"+column] = total
		}
	}
	return shown
}

// StepValues returns the values that the job's steps get. A row has its batch's too. For a request, batch is nil.
func (j *Job) StepValues(batch *Job) map[string]string {
	values := map[string]string{}
	if batch != nil {
		maps.Copy(values, batch.Params)
	}
	maps.Copy(values, j.Params)
	return values
}

// facts are what the job's conditions are judged on.
func (j *Job) facts(batch *Job) settings.Facts {
	facts := settings.Facts{Values: j.StepValues(batch), From: j.From, People: j.settings.People}
	sheet := j.Progress.Batch
	if batch != nil {
		sheet = batch.Progress.Batch
	}
	if sheet != nil {
		facts.Sheet = &settings.SheetFacts{Rows: sheet.Total - sheet.Passed, Totals: sheet.Totals}
	}
	return facts
}

// businessKey returns the key that the job's values call for. Its spellings count as one.
func (j *Job) businessKey() string {
	if j.Spec == nil || j.Spec.Key == "" {
		return j.Key
	}
	return keyAmong(j.Spec, j.Params)
}

func keyAmong(p *settings.Process, values map[string]string) string {
	return fold.String(values[p.Key])
}

// keyTaken is the reason for rejecting a job because another holds its key.
func keyTaken(p *settings.Process, values map[string]string) catalog.Text {
	title := catalog.Plain(p.Key)
	if field, found := value.Named(slices.Concat(p.Params, p.Columns, p.Given(false), p.Given(true)), p.Key); found {
		title = field.Title()
	}
	return catalog.KeyTaken.With(title, values[p.Key])
}

// ClaimKey has a running job take the business key that a step has given. The change is stored by itself, and if
// another job holds the key, [KeyTaken] follows.
type ClaimKey struct{}

func (ClaimKey) apply(j *Job) error {
	j.Key = j.businessKey()
	j.note(catalog.KeyClaimed.With(j.Key))
	return nil
}

// KeyTaken rejects a job that could not claim its key. Held is the key that it had before it tried.
type KeyTaken struct{ Held string }

func (e KeyTaken) apply(j *Job) error {
	j.Key = e.Held
	j.note(catalog.RejectedForKey)
	j.reject(rejection{kind: notice.Invalid, reason: keyTaken(j.Spec, j.Params)})
	return nil
}

// Values lists the job's values as people read them, in the language of the settings and in their order.
func (j *Job) Values() []notice.Param {
	if j.settings == nil {
		return j.ValuesIn(catalog.English)
	}
	return j.ValuesIn(j.settings.Language)
}

// ValuesIn is Values in another language.
func (j *Job) ValuesIn(language string) []notice.Param {
	var values []notice.Param
	fields := j.allFields()
	for _, field := range fields {
		if text, given := j.Params[field.Name]; given {
			values = append(values, notice.Param{Name: field.Spelling(language), Value: field.Show(text, language, j.Spec.Locale)})
		}
	}
	for _, name := range j.undeclared(fields) {
		values = append(values, notice.Param{Name: name, Value: j.Params[name]})
	}
	return values
}

// names lists the names of fields.
func names(fields []value.Field) []string {
	var list []string
	for _, field := range fields {
		list = append(list, field.Name)
	}
	return list
}

// fileNames lists the names of files.
func fileNames(files []queue.File) []string {
	var list []string
	for _, file := range files {
		list = append(list, file.Name)
	}
	return list
}
