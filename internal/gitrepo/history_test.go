package gitrepo

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func changesOf(t *testing.T, r *Repository, hash string) ([]ChangedFile, error) {
	t.Helper()
	history, err := r.History()
	must(t, err)
	defer history.Close()
	commit, err := history.Commit(hash)
	must(t, err)
	return history.Changes(commit)
}

func TestChangesListsRegularFiles(t *testing.T) {
	t.Parallel()
	remote := mixedRemote(t)
	r := open(t, remote.Path)
	for commit, want := range map[string]string{
		// It adds a link and a submodule, and changes a mode.
		remote.Tip(t): "",
		build(t, r, put("a.yaml", "new"), remove("a/b.yaml"), put("a", "file"), remove("a0"), put("a0/x", "x")): "+a -a/b.yaml -+a.yaml -a0 +a0/x",
	} {
		changes, err := changesOf(t, r, commit)
		must(t, err)
		var got []string
		for _, file := range changes {
			got = append(got, strings.Repeat("-", len(file.Before)/40)+strings.Repeat("+", len(file.After)/40)+file.Path)
		}
		equal(t, "changes", strings.Join(got, " "), want)
	}
}

func TestFoldersNestedTooDeepAreRefused(t *testing.T) {
	t.Parallel()
	remote := gittest.New(t, files{strings.Repeat("a/", maxDepth+1) + "web.yaml": ""})
	_, err := tryOpen(t, remote.Path, "")
	wantError(t, err, ErrTooLarge, fmt.Sprint(maxDepth))

	deep := remote.Tip(t)
	remote.Remove(t, "Flatten", "a")
	_, err = changesOf(t, open(t, remote.Path), deep)
	wantError(t, err, ErrTooLarge)
}
