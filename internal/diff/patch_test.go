package diff

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/intact/intact/internal/model"
)

func TestPatchText(t *testing.T) {
	t.Parallel()
	const want = "diff --git a/app.yaml b/app.yaml\n--- a/app.yaml\n+++ b/app.yaml\n@@ -1,3 +1,3 @@\n" +
		" a: 1\n-b: 2\n-c: 3\n+b: 4\n+c: 5\n\\ No newline at end of file\n"
	if got := string(Patch(one("a: 1\nb: 2\nc: 3\n", "a: 1\nb: 4\nc: 5"))); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestGitAppliesThePatchExactly(t *testing.T) {
	t.Parallel()
	files := []model.FileChange{
		{Path: "crlf.yaml", Before: []byte(crlf(web)), After: []byte(crlf(edit(web, "1.4.0", "1.5.0", "Owned", "Kept")))},
		{Path: "to-crlf.yaml", Before: []byte(web), After: []byte(crlf(web))},
		{Path: "bom.yaml", Before: []byte(bom + web), After: []byte(web)},
		{Path: "bytes.yaml", Before: []byte("a: \xff\x00\n"), After: []byte("a: \xfe\x00\n")},
		{Path: "emptied.yaml", Before: []byte(web), After: []byte{}},
	}
	for _, name := range []string{"plain", "with space", "dir/ünï cödé", `quo"te\back`, "tab\tnew\nline", "-dash", "a b/b c "} {
		files = append(files,
			model.FileChange{Path: name + "-changed", Before: []byte("a: 1\n"), After: []byte("a: 2")},
			model.FileChange{Path: name + "-added", Before: nil, After: []byte(service)},
			model.FileChange{Path: name + "-deleted", Before: []byte(web), After: nil},
			model.FileChange{Path: name + "-added-empty", Before: nil, After: []byte{}},
			model.FileChange{Path: name + "-deleted-empty", Before: []byte{}, After: nil})
	}
	for i := range 300 {
		files = append(files, model.FileChange{Path: fmt.Sprintf("random/%d.yaml", i), Before: []byte(anyText.Example(2 * i)), After: []byte(anyText.Example(2*i + 1))})
	}

	dir := t.TempDir()
	for _, f := range files {
		if f.Before != nil {
			path := filepath.Join(dir, f.Path)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, f.Before, 0o644)); err != nil {
				t.Fatal(err)
			}
		}
	}
	git := exec.Command("git", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = dir, bytes.NewReader(Patch(files))
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, out)
	}
	for _, f := range files {
		got, err := os.ReadFile(filepath.Join(dir, f.Path))
		if errors.Is(err, fs.ErrNotExist) != (f.After == nil) || !bytes.Equal(got, f.After) {
			t.Errorf("%q: got %q (%v), want %q", f.Path, got, err, f.After)
		}
	}
}
