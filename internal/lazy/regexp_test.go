package lazy

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Since nothing compiles a lazy pattern at start, a mistyped one would wait for its first use to panic.
func TestEveryPatternOfTheProgramIsLazyAndCompiles(t *testing.T) {
	patterns := 0
	files := token.NewFileSet()
	for _, call := range callsInVariables(t, files) {
		where := files.Position(call.Pos())
		switch types.ExprString(call.Fun) {
		case "regexp.MustCompile":
			t.Errorf("%s: this slows the start of every command; use lazy.Regexp", where)
		case "lazy.Regexp":
			patterns++
			pattern, err := types.Eval(files, nil, token.NoPos, types.ExprString(call.Args[0]))
			if err == nil {
				_, err = regexp.Compile(constant.StringVal(pattern.Value))
			}
			if err != nil {
				t.Errorf("%s: %v", where, err)
			}
		}
	}
	if patterns == 0 {
		t.Error("found no pattern")
	}
}

// callsInVariables lists the calls in the package-level variables of all but tests and their helpers.
func callsInVariables(t *testing.T, files *token.FileSet) (calls []*ast.CallExpr) {
	t.Helper()
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "bin" || strings.HasSuffix(entry.Name(), "test")):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl, *ast.FuncLit:
				return false
			case *ast.CallExpr:
				calls = append(calls, node)
			}
			return true
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return calls
}
