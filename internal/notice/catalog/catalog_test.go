package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// messages reads every `Name = Text{"…", "…"}` from the package's source.
func messages(t *testing.T) map[string]Text {
	all := map[string]Text{}
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				return true
			}
			if pair, ok := spec.Values[0].(*ast.CompositeLit); ok && len(pair.Elts) == 2 {
				all[spec.Names[0].Name] = Text{literal(pair.Elts[0]), literal(pair.Elts[1])}
			}
			return true
		})
	}
	return all
}

func literal(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.BinaryExpr:
		return literal(e.X) + literal(e.Y)
	case *ast.KeyValueExpr:
		return literal(e.Value)
	case *ast.BasicLit:
		text, _ := strconv.Unquote(e.Value)
		return text
	}
	return ""
}

var placeholder = regexp.MustCompile(`%[-+#0-9.]*(?:\[(\d+)\])?([a-z%])`)

// arguments returns the numbers of the arguments that a message uses, and whether each is a number.
func arguments(message string) map[int]bool {
	used, next := map[int]bool{}, 1
	for _, found := range placeholder.FindAllStringSubmatch(message, -1) {
		if found[2] == "%" {
			continue
		}
		if found[1] != "" {
			next, _ = strconv.Atoi(found[1])
		}
		used[next] = found[2] == "d"
		next++
	}
	return used
}

func TestBothLanguagesTakeTheSameArguments(t *testing.T) {
	for name, text := range messages(t) {
		if text.EN == "" || text.JA == "" || !maps.Equal(arguments(text.EN), arguments(text.JA)) {
			t.Errorf("%s: %q and %q", name, text.EN, text.JA)
		}
	}
}

func TestEveryMessageIsUsed(t *testing.T) {
	unused := messages(t)
	use := regexp.MustCompile(`catalog\.(\w+)`)
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, found := range use.FindAllSubmatch(source, -1) {
			delete(unused, string(found[1]))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for name := range unused {
		t.Errorf("nothing says %s", name)
	}
}

func TestATextInsideATextKeepsItsLanguage(t *testing.T) {
	got := Text{"%s has %d", "%[2]d 件: %[1]s"}.With(Text{"pay", "支払"}, 3)
	if want := (Text{"pay has 3", "3 件: 支払"}); got != want {
		t.Errorf("got %v and %v", got.EN, got.JA)
	}
}
