package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"

	"github.com/mailrun/mailrun/internal/request/value"
)

// Applies judges the step's `when` over a job's parameters. An absent one is nil, which cannot be ordered or negated.
func (s *Step) Applies(params map[string]string) (bool, error) {
	if s.condition == nil {
		return true, nil
	}
	typed := value.Typed(s.fields, params)
	var absent []string
	for _, field := range s.fields {
		if _, fits := typed[field.Name]; !fits && params[field.Name] != "" {
			return false, fmt.Errorf("the value of %s is no longer a valid %s", field.Name, field.Type)
		} else if !fits && strings.Contains(s.When, field.Name) {
			absent = append(absent, field.Name)
		}
	}
	result, err := expr.Run(s.condition, typed)
	if verdict, judged := result.(bool); judged && err == nil {
		return verdict, nil
	}
	if len(absent) > 0 {
		return false, fmt.Errorf("no value was given for %s", strings.Join(absent, ", "))
	}
	return false, firstLine(cmp.Or(err, errors.New("it is neither true nor false")))
}

// compile checks the condition against the parameters' types, then compiles it to run with some of them absent.
func (s *Step) compile() (err error) {
	samples, names := map[string]any{}, []string{}
	for _, field := range s.fields {
		samples[field.Name] = cmp.Or(map[string]any{value.Integer: 0, value.Number: 0.0, value.Boolean: false}[field.Type], any(""))
		names = append(names, field.Name)
	}
	if _, err = expr.Compile(s.When, expr.Env(samples), expr.AsBool()); err == nil {
		options := []expr.Option{expr.Optimize(false)}
		for _, name := range names {
			options = append(options, expr.DisableBuiltin(name))
		}
		s.condition, err = expr.Compile(s.When, options...)
	}
	if err != nil {
		return fmt.Errorf("%w; write a true-or-false condition over: %s", firstLine(err), strings.Join(names, ", "))
	}
	return s.checkLiterals()
}

// checkLiterals refuses a comparison with a value that its parameter can never have, such as "travel" where the
// choice is "Travel". It would be false every time, and pass over an approval in silence.
func (s *Step) checkLiterals() (err error) {
	check := func(name, literal ast.Node) {
		i := slices.IndexFunc(s.fields, func(f value.Field) bool { return f.Name == name.String() })
		text, isText := literal.(*ast.StringNode)
		if i < 0 || !isText || text.Value == "" || len(s.fields[i].Choices) == 0 && s.fields[i].Type != value.Date {
			return
		}
		if given, wrong := s.fields[i].Parse(text.Value, value.Locale{}); wrong != nil || given != text.Value {
			err = fmt.Errorf("%s never arrives as %q: write it exactly so (%s)", name, text.Value, s.fields[i].Hint().EN)
		}
	}
	ast.Find(s.condition.Node(), func(node ast.Node) bool {
		if pair, ok := node.(*ast.BinaryNode); ok && slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, pair.Operator) {
			literals := []ast.Node{pair.Right}
			if list, ok := pair.Right.(*ast.ArrayNode); ok {
				literals = list.Nodes
			}
			for _, literal := range literals {
				check(pair.Left, literal)
				check(literal, pair.Left)
			}
		}
		return false
	})
	return err
}

func firstLine(err error) error {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(line)
}
