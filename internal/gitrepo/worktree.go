package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// pathsPerCommand keeps a command line within the system's limit.
const pathsPerCommand = 100

// operationMarkers are the files by which git marks an unfinished operation.
var operationMarkers = []struct{ marker, operation string }{
	{"rebase-merge", "a rebase"},
	{"rebase-apply", "a rebase"},
	{"MERGE_HEAD", "a merge"},
	{"CHERRY_PICK_HEAD", "a cherry-pick"},
	{"REVERT_HEAD", "a revert"},
}

// workTree is the folder, main or linked, in which a branch is checked out.
type workTree struct {
	git gitIn
}

// workTreeOf finds where the branch is checked out, and refuses if an operation on it is unfinished.
func (c checkout) workTreeOf(ctx context.Context, branch string) (tree workTree, checkedOut bool, err error) {
	list, err := c.git().text(ctx, "worktree", "list", "--porcelain")
	if err != nil {
		return tree, false, err
	}
	for i, record := range strings.Split(list, "\n\n") {
		lines := strings.Split(record, "\n")
		dir := strings.TrimPrefix(lines[0], "worktree ")
		onBranch := slices.Contains(lines, "branch "+branchPrefix+branch)
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || !onBranch && !slices.Contains(lines, "detached") {
			continue
		}
		if i == 0 {
			// Git guesses the main work tree from where its own folder is, which is wrong for a submodule or a
			// separate git folder.
			if own, err := c.git().lines(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"); err == nil && len(own) == 2 && sameFolder(own[0], own[1]) {
				dir = c.root
			}
		}
		gitDir, err := gitIn(dir).text(ctx, "rev-parse", "--absolute-git-dir")
		if err != nil {
			return tree, false, err
		}
		for _, state := range operationMarkers {
			marker := filepath.Join(gitDir, state.marker)
			// A rebase detaches HEAD, and moves the branch that it names when it ends.
			rebasing, _ := os.ReadFile(filepath.Join(marker, "head-name"))
			if _, err := os.Stat(marker); err == nil && (onBranch || strings.TrimSpace(string(rebasing)) == branchPrefix+branch) {
				return tree, false, &RefusedError{Message: fmt.Sprintf("%s is in progress in %s: finish or abort it, then try again", state.operation, dir)}
			}
		}
		if onBranch && (!checkedOut || sameFolder(dir, c.root)) {
			tree, checkedOut = workTree{gitIn(dir)}, true
		}
	}
	return tree, checkedOut, nil
}

// changes maps each of the paths that has uncommitted changes to whether any of them is unstaged. An ignored file
// counts, since a commit of its path would overwrite it.
func (w workTree) changes(ctx context.Context, paths []string) (map[string]bool, error) {
	changes := map[string]bool{}
	for chunk := range slices.Chunk(slices.Concat(paths, w.filesInPlaceOfFolders(paths)), pathsPerCommand) {
		status, err := w.git.text(ctx, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored", "--"}, chunk...)...)
		if err != nil {
			return nil, err
		}
		for entry := range strings.SplitSeq(status, "\x00") {
			if len(entry) > len("XY ") {
				path := entry[len("XY "):]
				changes[path] = changes[path] || entry[1] != ' '
			}
		}
	}
	return changes, nil
}

// filesInPlaceOfFolders finds files that stand where the paths need a folder.
func (w workTree) filesInPlaceOfFolders(paths []string) []string {
	var found []string
	seen := map[string]bool{".": true, "/": true}
	for _, file := range paths {
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if info, err := os.Lstat(filepath.Join(string(w.git), dir)); err == nil && !info.IsDir() {
				found = append(found, dir)
			}
		}
	}
	return found
}

func (w workTree) dirtyError(changes map[string]bool) error {
	const shown = 20
	paths := slices.Sorted(maps.Keys(changes))
	if len(paths) > shown {
		paths = append(paths[:shown], fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return &RefusedError{Message: fmt.Sprintf("%s has uncommitted changes to %s: commit, stash or discard them, then try again", w.git, strings.Join(paths, ", "))}
}

// updateFiles brings the touched files and their index entries to the commit's versions.
func (w workTree) updateFiles(ctx context.Context, out packedCommit) error {
	changes, err := w.changes(ctx, slices.Collect(maps.Keys(out.touched)))
	if err != nil {
		return err
	}
	var written strings.Builder
	dirty := map[string]bool{}
	for path, unstaged := range changes {
		file, touched := out.touched[path]
		if !touched || !w.isAlreadyApplied(ctx, path, file, unstaged) {
			dirty[path] = true
		} else if unstaged {
			written.WriteString(path + "\x00")
		}
	}
	if len(dirty) > 0 {
		return w.dirtyError(dirty)
	}
	if written.Len() > 0 {
		if err := w.git.run(ctx, strings.NewReader(written.String()), nil, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
			return asRefused(err)
		}
	}
	// read-tree trusts timestamps, and would take a file that was saved unchanged for a dirty one. If the refresh
	// fails, read-tree fails too and says why.
	_ = w.git.run(ctx, nil, nil, "update-index", "-q", "--unmerged", "--refresh")
	// This is the merge that switches branches: it leaves other files' changes, staged or not, as they are.
	return asRefused(w.git.run(ctx, nil, nil, "read-tree", "-m", "-u", "--no-recurse-submodules", out.parent.String(), out.commit.String()))
}

// isAlreadyApplied reports whether the file is already as the commit has it and the index contains only its old or
// new version. That is what an interrupted push leaves, and going on loses nobody's work.
func (w workTree) isAlreadyApplied(ctx context.Context, path string, file versions, unstaged bool) bool {
	// Git prints nothing, and so gives the zero hash, for what is absent.
	staged, _ := w.git.text(ctx, "rev-parse", "--verify", "--quiet", ":0:"+path)
	inIndex := plumbing.NewHash(staged)
	if !unstaged {
		return inIndex == file.after
	}
	if inIndex != file.before && inIndex != file.after {
		return false
	}
	if file.after.IsZero() {
		_, err := os.Lstat(filepath.Join(string(w.git), path))
		return errors.Is(err, fs.ErrNotExist)
	}
	onDisk, _ := w.git.text(ctx, "hash-object", "--", path)
	return plumbing.NewHash(onDisk) == file.after
}
