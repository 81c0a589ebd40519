//go:build unix

package folder

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

const values = "image:\n  repository: example.com/web\n  tag: 1.0.0\n"

var (
	twoFiles = map[string]string{"a/values.yaml": values, "b/values.yaml": values}
	release  = op.Step{Action: model.ActionSetImage, Image: "example.com/web:2.0.0"}
	lockA    = op.Step{Action: model.ActionLock, Workload: "file:a/values.yaml"}
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func planIn(t *testing.T, dir string, operations ...op.Step) *Plan {
	t.Helper()
	folder, err := Open(dir)
	check(t, err)
	plan, err := folder.Plan(t.Context(), op.Request{Operation: op.Steps(operations)}, nil)
	check(t, err)
	return plan
}

func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if got := gittest.ReadDir(t, dir, ""); !maps.Equal(got, want) {
		t.Fatalf("the folder holds %q, want %q", got, want)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v, want an error with %q", err, phrase)
	}
}

func TestAFileThatMovedOnStopsTheWholeWrite(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{"b/values.yaml": values + "# mine\n", model.SettingsFile: ""} {
		dir := folderOf(t, twoFiles)
		plan := planIn(t, dir, release, lockA)
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		wantError(t, plan.Write(t.Context()), name+": the file changed after it was read")
		want := maps.Clone(twoFiles)
		want[name] = content
		wantFiles(t, dir, want)
	}
}

func TestADeletedFileIsNotBroughtBack(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, twoFiles)
	plan := planIn(t, dir, release)
	check(t, os.Remove(filepath.Join(dir, "b/values.yaml")))
	wantError(t, plan.Write(t.Context()), "changed after it was read")
	wantFiles(t, dir, map[string]string{"a/values.yaml": values})
}

func TestLinksAreNeverFollowed(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"b", "b/values.yaml"} {
		dir, outside := folderOf(t, twoFiles), folderOf(t, twoFiles)
		plan := planIn(t, dir, release)
		check(t, os.RemoveAll(filepath.Join(dir, name)))
		check(t, os.Symlink(filepath.Join(outside, name), filepath.Join(dir, name)))
		wantError(t, plan.Write(t.Context()), "no file was changed")
		wantFiles(t, dir, map[string]string{"a/values.yaml": values})

		check(t, planIn(t, dir, release).Write(t.Context()))
		wantFiles(t, dir, map[string]string{"a/values.yaml": strings.Replace(values, "1.0.0", "2.0.0", 1)})
		wantFiles(t, outside, twoFiles)
	}
}

func TestAFailedRenamePutsTheOthersBack(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, twoFiles)
	check(t, os.Chmod(filepath.Join(dir, "a/values.yaml"), 0o640))
	planned := planIn(t, dir, release, lockA)
	w, err := planned.folder.stage(t.Context(), planned.Files)
	check(t, err)
	check(t, os.Remove(filepath.Join(dir, w.files[2].temporary)))
	wantError(t, w.swap(), "cannot replace b/values.yaml, so no file was changed")
	w.close()
	wantFiles(t, dir, twoFiles)
	if info, err := os.Stat(filepath.Join(dir, "a/values.yaml")); err != nil || info.Mode() != 0o640 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAnInterruptedWriteChangesNothing(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, twoFiles)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := planIn(t, dir, release).Write(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, dir, twoFiles)
}

func TestRootKeepsTheOwner(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, twoFiles)
	name := filepath.Join(dir, "a/values.yaml")
	if os.Chown(name, 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	check(t, planIn(t, dir, release).Write(t.Context()))
	info, err := os.Stat(name)
	check(t, err)
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 1234 || stat.Gid != 5678 {
		t.Errorf("the owner is %d:%d", stat.Uid, stat.Gid)
	}
}

func TestASubfolderSeesOnlyTheRootsSettings(t *testing.T) {
	t.Parallel()
	const lock = ":\n    annotations:\n      fluxcd.io/locked: \"true\"\n"
	for name, c := range map[string]struct {
		files       map[string]string
		locked      bool
		problemFile string
	}{
		"its own lock":        {map[string]string{".intact.yaml": "files:\n  a/b/values.yaml" + lock}, true, ""},
		"a namesake's lock":   {map[string]string{".intact.yaml": "files:\n  values.yaml" + lock}, false, ""},
		"unreadable settings": {map[string]string{".intact.yaml": "files: a: b\n"}, true, "../../.intact.yaml"},
		"misplaced settings":  {map[string]string{"a/b/.intact.yaml": "files:\n  values.yaml" + lock}, false, ".intact.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(c.files, map[string]string{".git": "gitdir: elsewhere\n", "a/b/values.yaml": values, "values.yaml": values})
			folder, err := Open(filepath.Join(folderOf(t, c.files), "a/b"))
			check(t, err)
			index, err := folder.Snapshot(t.Context())
			check(t, err)
			index = folder.Narrow(index)
			if len(index.Workloads) != 1 || folder.Workload(index.Workloads[0]).ID != "file:values.yaml" || index.Workloads[0].Locked != c.locked {
				t.Errorf("got %+v", index.Workloads)
			}
			var problemFiles []string
			for _, problem := range folder.Problems(index.Problems) {
				problemFiles = append(problemFiles, problem.File)
			}
			if strings.Join(problemFiles, " ") != c.problemFile {
				t.Errorf("got %v", index.Problems)
			}
		})
	}
}
