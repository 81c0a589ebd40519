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
	files := []File{
		{"crlf.yaml", []byte(crlf(web)), []byte(crlf(edit(web, "1.4.0", "1.5.0", "Owned", "Kept")))},
		{"to-crlf.yaml", []byte(web), []byte(crlf(web))},
		{"bom.yaml", []byte(bom + web), []byte(web)},
		{"bytes.yaml", []byte("a: \xff\x00\n"), []byte("a: \xfe\x00\n")},
		{"emptied.yaml", []byte(web), []byte{}},
	}
	for _, name := range []string{"plain", "with space", "dir/ünï cödé", `quo"te\back`, "tab\tnew\nline", "-dash", "a b/b c "} {
		files = append(files,
			File{name + "-changed", []byte("a: 1\n"), []byte("a: 2")},
			File{name + "-added", nil, []byte(service)},
			File{name + "-deleted", []byte(web), nil},
			File{name + "-added-empty", nil, []byte{}},
			File{name + "-deleted-empty", []byte{}, nil})
	}
	for i := range 300 {
		files = append(files, File{fmt.Sprintf("random/%d.yaml", i), []byte(anyText.Example(2 * i)), []byte(anyText.Example(2*i + 1))})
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
