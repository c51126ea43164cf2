package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// scope is what a condition may mention.
type scope struct {
	fields  []value.Field // parameters and the given values, and for a row its columns
	given   []value.Field // those of fields that steps give
	columns []value.Field // of the sheet
	locale  value.Locale
	// hasPeople says that there is a people file.
	hasPeople bool
	// strict makes an absent given value an error, so that it cannot pass an approval.
	strict bool
}

// lookupName is the function that stands in for each name that a condition must not be judged without.
const lookupName = "$lookup"

var groupedNumber = lazy.Regexp(`[<>=] *\d+,\d{3}`)

// compileCondition checks a condition against the types in its scope, then compiles it to run with some absent.
func compileCondition(source string, within scope) (*condition, error) {
	c := &condition{scope: within}
	samples, names := within.samples()
	_, err := expr.Compile(source, expr.Env(samples), expr.AsBool())
	if err != nil && groupedNumber().MatchString(source) {
		return nil, fmt.Errorf("%s; write numbers without commas, as in 100000", firstLine(err))
	}
	if err != nil {
		return nil, fmt.Errorf("%s; write a true-or-false condition over: %s", firstLine(err), strings.Join(names, ", "))
	}
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, errors.New(firstLine(err))
	}
	survey := &survey{scope: within}
	ast.Walk(&tree.Node, survey)
	if survey.mistake != nil {
		return nil, survey.mistake
	}
	c.uses = survey.uses
	options := []expr.Option{expr.Optimize(false), expr.Patch(lookups{survey})}
	for _, field := range within.fields {
		options = append(options, expr.DisableBuiltin(field.Name))
	}
	if c.program, err = expr.Compile(source, options...); err != nil {
		return nil, errors.New(firstLine(err))
	}
	return c, nil
}

// samples returns a value of the right type for each name, and the names as a person would list them.
func (s scope) samples() (samples map[string]any, names []string) {
	samples = map[string]any{}
	add := func(name, listed string, sample any) {
		if _, taken := samples[name]; !taken {
			samples[name] = sample
			names = append(names, listed)
		}
	}
	for _, field := range s.fields {
		add(field.Name, field.Name, sampleOf(field))
	}
	add(fromName, fromName, "")
	if s.hasPeople {
		add(requesterName, requesterName+".<column>", map[string]any{})
	}
	if len(s.columns) > 0 {
		add(rowsName, rowsName, 0)
		add(totalsName, totalsName+".<column>", map[string]float64{})
	}
	return samples, names
}

func sampleOf(field value.Field) any {
	switch field.Type {
	case value.Integer:
		return 0
	case value.Number:
		return 0.0
	case value.Boolean:
		return false
	}
	return ""
}

// nameOf returns the name that a node stands for, such as "amount" or "totals.yen", or "" if it is something else.
func (s scope) nameOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		if has(s.fields, node.Value) || node.Value == rowsName || node.Value == fromName {
			return node.Value
		}
	case *ast.MemberNode:
		table, isName := node.Node.(*ast.IdentifierNode)
		column, isText := node.Property.(*ast.StringNode)
		if isName && isText && !has(s.fields, table.Value) && (table.Value == requesterName || table.Value == totalsName) {
			return table.Value + "." + column.Value
		}
	}
	return ""
}

// survey walks a condition, and notes how it uses each name.
type survey struct {
	scope
	uses []string
	// mayBeNil has the names that the condition itself tests for absence, and numbers those that it compares with a number.
	mayBeNil []string
	numbers  []string
	mistake  error
}

func (s *survey) Visit(node *ast.Node) {
	if name := s.nameOf(*node); name != "" {
		s.use(name)
	}
	if pair, ok := (*node).(*ast.BinaryNode); ok {
		s.compare(pair.Operator, pair.Left, pair.Right)
		s.compare(pair.Operator, pair.Right, pair.Left)
	}
}

func (s *survey) use(name string) {
	if !slices.Contains(s.uses, name) {
		s.uses = append(s.uses, name)
	}
	column, isTotal := strings.CutPrefix(name, totalsName+".")
	summed := func(f value.Field) bool { return f.Name == column && f.IsNumeric() }
	if isTotal && !slices.ContainsFunc(s.columns, summed) {
		s.mistake = fmt.Errorf("%s: the sheet has no column %q of type integer or number", name, column)
	}
}

// compare notes what the other side of an operator says about a name.
func (s *survey) compare(operator string, side, other ast.Node) {
	name := s.nameOf(side)
	if name == "" || slices.Contains([]string{"&&", "||", "and", "or"}, operator) {
		return
	}
	if _, isNil := other.(*ast.NilNode); isNil || operator == "??" {
		s.mayBeNil = append(s.mayBeNil, name)
	}
	literals := []ast.Node{other}
	if list, ok := other.(*ast.ArrayNode); ok {
		literals = list.Nodes
	}
	if slices.ContainsFunc(literals, s.isNumber) {
		s.numbers = append(s.numbers, name)
	}
	if slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, operator) {
		for _, literal := range literals {
			s.checkLiteral(name, literal)
		}
	}
}

func (s *survey) isNumber(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.IntegerNode, *ast.FloatNode:
		return true
	case *ast.BinaryNode:
		return s.isNumber(node.Left) || s.isNumber(node.Right)
	}
	name := s.nameOf(node)
	if i := slices.IndexFunc(s.fields, func(f value.Field) bool { return f.Name == name }); i >= 0 {
		return s.fields[i].IsNumeric()
	}
	return name == rowsName || strings.HasPrefix(name, totalsName+".")
}

// checkLiteral refuses a comparison with a value that its parameter can never have, such as "travel" where the
// choice is "Travel". It would be false every time, and pass over an approval in silence.
func (s *survey) checkLiteral(name string, literal ast.Node) {
	text, isText := literal.(*ast.StringNode)
	if !isText || text.Value == "" {
		return
	}
	i := slices.IndexFunc(s.fields, func(f value.Field) bool { return f.Name == name })
	if i < 0 {
		if name == fromName && text.Value != strings.ToLower(text.Value) {
			s.mistake = fmt.Errorf("from never arrives as %q: write it in lower case", text.Value)
		}
		return
	}
	field := s.fields[i]
	if len(field.Choices) == 0 && field.Type != value.Date {
		return
	}
	if given, wrong := field.Parse(text.Value, value.Locale{}); wrong != nil || given != text.Value {
		s.mistake = fmt.Errorf("%s never arrives as %q: write it exactly so (%s)", name, text.Value, field.Hint().EN)
	}
}

// lookups replaces each name that must not be absent by a call that fails if it is. Such a name then matters only
// when the condition comes to it: `kind == "goods" && total > 100` needs no total for another kind.
type lookups struct{ *survey }

func (l lookups) Visit(node *ast.Node) {
	name := l.nameOf(*node)
	isValue := has(l.fields, name)
	neededValue := l.strict && has(l.given, name) && !slices.Contains(l.mayBeNil, name)
	if name == "" || name == fromName && !isValue || isValue && !neededValue {
		return
	}
	ast.Patch(node, &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: lookupName},
		Arguments: []ast.Node{&ast.StringNode{Value: name}, &ast.BoolNode{Value: slices.Contains(l.numbers, name)}},
	})
}
