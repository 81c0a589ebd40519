package repair_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/repair"
)

// repaired plans one file, and checks that a second repair has nothing to do.
func repaired(t *testing.T, before, damaged, current string, restore ...string) (string, *repair.Result) {
	t.Helper()
	file := repair.File{Path: "app.yaml", Before: []byte(before), Damaged: []byte(damaged), Current: []byte(current)}
	result, err := repair.Plan([]repair.File{file}, restore)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Files) > 0 {
		if string(result.Files[0].Before) != current {
			t.Fatalf("Before is %q, want the current version", result.Files[0].Before)
		}
		file.Current = result.Files[0].After
	}
	again, err := repair.Plan([]repair.File{file}, nil)
	if err != nil || len(again.Files) > 0 {
		t.Fatalf("a second repair of\n%s\ngives %q, %v", file.Current, again.Files, err)
	}
	return string(file.Current), result
}

// asJSON is what a tool that decodes and encodes leaves: no comments or anchors,
// sorted keys, every string quoted. It also serves as the meaning of a file.
func asJSON(t *testing.T, src string) string {
	t.Helper()
	var out [][]byte
	for decoder := yaml.NewDecoder(bytes.NewReader([]byte(src))); ; {
		var value any
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return string(bytes.Join(out, []byte("\n---\n"))) + "\n"
		} else if err != nil {
			t.Fatalf("%v in\n%.600s", err, src)
		}
		text, err := json.MarshalIndent(value, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		if value != nil {
			out = append(out, text)
		}
	}
}

func plan(t *testing.T, files []repair.File, restore ...string) *repair.Result {
	t.Helper()
	result, err := repair.Plan(files, restore)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func patch(want, got string) []byte {
	return diff.Patch([]model.FileChange{{Path: "file", Before: []byte(want), After: []byte(got)}})
}
