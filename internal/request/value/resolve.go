package value

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// Result is a request's values, and all that is wrong with them.
type Result struct {
	Values map[string]string // in their one form, with defaults filled in; never nil
	// Wrong holds, as typed, each value that was refused. The entry is empty where no one value can be shown:
	// the field was given two, or one that is too long or is not text, or it was asked about.
	Wrong    map[string]string
	Problems []catalog.Text // in the order of the fields
}

// Resolve parses what was given and fills in defaults. The known values, those of a job being corrected or
// edited, are in their one form already and are not parsed again. A given value replaces its namesake, and an
// empty one clears it. A given name may be any spelling of a field; one that names no field is a problem.
func Resolve(fields []Field, known map[string]string, given []Pair, loc Locale) Result {
	r := Result{Values: map[string]string{}, Wrong: map[string]string{}}
	maps.Copy(r.Values, known)
	typed := r.gather(fields, given)
	for _, f := range fields {
		asked := slices.IndexFunc(given, func(pair Pair) bool { return pair.Name == f.Name && !pair.Question.IsZero() })
		if asked >= 0 {
			r.refuse(f, "", given[asked].Question)
		} else if all, ok := typed[f.Name]; ok {
			r.replace(f, all, loc)
		}
		if _, wrong := r.Wrong[f.Name]; !wrong && r.Values[f.Name] == "" {
			r.fill(f, loc)
		}
	}
	return r
}

func (r *Result) gather(fields []Field, given []Pair) map[string][]string {
	names := Index(fields)
	typed := map[string][]string{}
	for _, pair := range given {
		if f, ok := names.Find(pair.Name); ok {
			typed[f.Name] = append(typed[f.Name], trim(pair.Value))
		} else {
			r.Problems = append(r.Problems, unknownName(pair.Name, fields))
		}
	}
	return typed
}

func unknownName(name string, fields []Field) catalog.Text {
	if len(fields) == 0 {
		return catalog.NoParameters.With(excerpt(name))
	}
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return catalog.NoSuchParameter.With(excerpt(name), catalog.List(names))
}

func (r *Result) replace(f Field, all []string, loc Locale) {
	delete(r.Values, f.Name)
	all = slices.DeleteFunc(all, func(typed string) bool { return typed == "" })
	for i, typed := range all {
		v, err := f.Parse(typed, loc)
		if err != nil {
			r.refuse(f, typed, err)
			return
		}
		if i > 0 && v != r.Values[f.Name] {
			r.refuse(f, "", f.Problem(catalog.ValueGivenTwice.With(excerpt(all[0]), excerpt(typed))))
			return
		}
		r.Values[f.Name] = v
	}
}

func (r *Result) fill(f Field, loc Locale) {
	v, err := f.Absent(loc)
	switch {
	case err != nil:
		r.note(err)
	case v != "":
		r.Values[f.Name] = v
	}
}

// Absent returns what stands in for a value that was not given: the default, or "" if there is none.
// For a required field with no default, the error is a catalog.Text that asks for the value.
func (f Field) Absent(loc Locale) (string, error) {
	switch {
	case f.Default != "":
		return f.Parse(f.Default, loc)
	case f.Required:
		return "", f.Problem(catalog.ValueMissing.With(f.Hint()))
	}
	return "", nil
}

func (r *Result) refuse(f Field, typed string, err error) {
	if f.checkSize(typed) != nil {
		typed = ""
	}
	delete(r.Values, f.Name)
	r.Wrong[f.Name] = typed
	r.note(err)
}

func (r *Result) note(err error) {
	problem, _ := errors.AsType[catalog.Text](err)
	r.Problems = append(r.Problems, problem)
}

// Typed returns values as a `when` condition sees them: int, float64, bool or string. A date stays a string,
// which sorts rightly. A value is left out if it is absent, or no longer fits its field's type.
func Typed(fields []Field, values map[string]string) map[string]any {
	typed := map[string]any{}
	for _, f := range fields {
		if text, ok := values[f.Name]; ok {
			if v, err := f.typed(text); err == nil {
				typed[f.Name] = v
			}
		}
	}
	return typed
}

func (f Field) typed(v string) (any, error) {
	switch f.Type {
	case Integer:
		return strconv.Atoi(v)
	case Number:
		return strconv.ParseFloat(v, 64)
	case Boolean:
		return strconv.ParseBool(v)
	}
	return v, nil
}
