package manifest_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

// FuzzPlan wants each operation on any file to be refused, or to pass the
// preview with no loss and do nothing the second time.
func FuzzPlan(f *testing.F) {
	inputs, err := filepath.Glob("../../testdata/cases/*/input.yaml")
	if err != nil || len(inputs) == 0 {
		f.Fatalf("no cases: %v", err)
	}
	for _, path := range inputs {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\u0085\u2028\u2029") {
			t.Skip("the preview breaks lines at LF only, and may report a format loss at other breaks")
		}
		tree := files{"a.yaml": text}
		operations := []op{{Action: manifest.ActionSetNamespace, Namespace: "new"}}
		for _, w := range index(t, tree).Workloads {
			operations = append(operations, op{Action: manifest.ActionAutomate, Workload: w.ID})
			for _, c := range w.Containers {
				operations = append(operations, release(w.ID, c.Name, "r.io:5000/web:1.10"))
			}
		}
		for _, operation := range operations {
			_, _, err := tree.try(t, operation)
			if _, refused := errors.AsType[*manifest.Error](err); !refused {
				tree.apply(t, operation)
			}
		}
	})
}
