package main

import (
	"strings"
	"testing"
	"testing/fstest"
)

var folder = fstest.MapFS{
	"compact.yaml":    {Data: []byte("kind: Pod # c\nlist:\n- a\n---\nkind: Pod\n")},
	"indented.yml":    {Data: []byte("n: 1\nm:\n  名: x\n  list:\n    - a\n")},
	"app/spaced.yaml": {Data: []byte("\ufeffkind:   Pod\r\n\r\nn: 1\r\n")},
	"no-string.yaml":  {Data: []byte("n: 1\n")},
	"invalid.yaml":    {Data: []byte("a: [\n")},
	".git/x.yaml":     {Data: []byte("a:   1\n")},
	"notes.txt":       {Data: []byte("a:   1\n")},
}

func requireRows(t *testing.T, tools []tool, rows ...string) {
	t.Helper()
	var out strings.Builder
	if err := run(&out, folder, tools); err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if !strings.Contains(out.String(), row) {
			t.Errorf("no %q in\n%s", row, &out)
		}
	}
}

func TestTable(t *testing.T) {
	t.Parallel()
	idle := tool{name: "idle", settings: []rewrite{func(src []byte, _ []string) ([]byte, error) { return src, nil }}}
	requireRows(t, []tool{kyamlTool(), intactTool(), idle},
		"| kyaml | 1 of 4 (25.0%) | 1 of 3 (33.3%) | 1 of 5 |",
		"| Intact | 0 of 4 (0.0%) | 0 of 3 (0.0%) | 1 of 5 |",
		"| idle | 0 of 4 (0.0%) | 3 of 3 (100.0%) | 0 of 5 |")
}

func TestYqGetsItsBetterSetting(t *testing.T) {
	t.Parallel()
	yq := yqTool()
	if yq.missing != "" {
		t.Skip(yq.missing)
	}
	requireRows(t, []tool{yq}, "| 1 of 4 (25.0%) | 1 of 3 (33.3%) | 1 of 5 |")
}

func TestMissingYqIsSaid(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	requireRows(t, []tool{yqTool()}, "| yq | not measured")
}

func TestFolderWithoutManifests(t *testing.T) {
	t.Parallel()
	if err := run(&strings.Builder{}, fstest.MapFS{}, nil); err == nil {
		t.Error("got a table of nothing")
	}
}
