package change_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

// becomes commits a whole new tree from outside, and fetches it.
func (w *world) becomes(tree files) {
	dir := w.remote.Clone(w.t)
	gittest.Run(w.t, dir, "rm", "-rq", "--ignore-unmatch", ".")
	for name, text := range tree {
		must(w.t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(w.t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	gittest.Run(w.t, dir, "add", "--all")
	gittest.Run(w.t, dir, "commit", "--allow-empty", "-m", "Work by hand")
	gittest.Run(w.t, dir, "push")
	w.refresh()
}

func (w *world) tree() files {
	tree := files{}
	for name := range strings.FieldsSeq(w.git("ls-tree", "-r", "--name-only", "main")) {
		tree[name] = w.remote.Read(w.t, name)
	}
	return tree
}

func revertCommit(hash string) op.Request { return op.Request{Operation: op.Revert(hash)} }

func TestRevertOfALockAfterANamespaceChange(t *testing.T) {
	const bare = "  annotations:\n"
	original := replaced(web, "  namespace: shop\n", bare)
	w := newWorld(t, files{"web.yaml": original})
	lock := w.apply(do("lock", "deployment/web"))
	w.apply(request(op.Step{Action: "set-namespace", Namespace: "store"}))
	w.apply(revertCommit(lock.CommitHash))
	w.wantFile("web.yaml", replaced(original, bare, bare+"  namespace: store\n"))
	w.wantNothingToDo(revert(lock))
}

func TestRevertOfAnOutsideCommit(t *testing.T) {
	w := newWorld(t, shop())
	first := w.remote.Tip(t)
	// The service has not fetched it yet.
	commit := w.outside(files{"web.yaml": replaced(web, "1.0.0", "2.0.0"), "notes.txt": "password\n"})
	undo := w.propose(revertCommit(commit))
	equal(t, "summary", undo.Summary, `Revert "Work by hand"`)
	equal(t, "skipped", undo.Preview.Skipped[0].File, "notes.txt")

	w.apply(do("lock", webID))
	w.wantRefusal(revertCommit(commit), model.ReasonLocked, "is locked")
	w.wantRefusal(revertCommit(first), model.ReasonRefused, "is the first")
	w.wantRefusal(revertCommit("abcdef0"), model.ReasonNotFound, "no commit")
}
