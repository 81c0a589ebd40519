package gitrepo

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestLocalAgreesWithGit(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ clone, then string }{
		"plain":          {},
		"split index":    {then: "update-index --split-index"},
		"sparse index":   {then: "sparse-checkout set --sparse-index apps"},
		"shallow":        {clone: "--depth=2"},
		"shared objects": {clone: "--shared"},
		"CRLF":           {clone: "--config=core.autocrlf=true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			remote := gittest.New(t, files{"apps/web.yaml": "replicas: 1\n", "apps/api.yaml": "replicas: 1\n", "other/a": "a\n"})
			parent := remote.Commit(t, "Second", files{"apps/web.yaml": "replicas: 2\n"})
			remote.Commit(t, "Third", files{"apps/web.yaml": "replicas: 3\n"})
			dir, ctx, source := t.TempDir(), t.Context(), remote.Path
			if name == "shallow" {
				source = "file://" + source
			}
			gittest.Run(t, dir, append([]string{"clone", "--quiet", source, "."}, strings.Fields(c.clone)...)...)
			if c.then != "" {
				gittest.Run(t, dir, strings.Fields(c.then)...)
			}
			writeFile(t, dir, "apps/web.yaml", strings.Replace(gittest.ReadDir(t, dir, "")["apps/web.yaml"], "3", "40", 1))

			l, err := OpenLocal(ctx, dir)
			must(t, err)
			defer l.Close()
			head, err := l.Head(ctx)
			must(t, err)
			base, err := l.MergeBase(ctx, Version{commit: parent}, head)
			must(t, err)
			equal(t, "merge base", base.commit, parent)
			staged, err := l.Paths(ctx, l.Staged())
			must(t, err)
			equal(t, "staged", fmt.Sprint(staged), "[apps/api.yaml apps/web.yaml other/a]")
			unstaged, err := l.Unstaged(ctx)
			must(t, err)
			equal(t, "unstaged", fmt.Sprint(unstaged), "[apps/web.yaml]")

			workTree, err := l.WorkTree(ctx, unstaged)
			must(t, err)
			differences, err := l.Differences(ctx, base, workTree)
			must(t, err)
			if len(differences) != 1 {
				t.Fatalf("differences: %v", differences)
			}
			before, after := differences[0].Before, differences[0].After
			contents, err := l.Contents(ctx, []string{before, after}, 100)
			must(t, err)
			equal(t, "before", string(contents[before]), "replicas: 2\n")
			equal(t, "after", string(contents[after]), "replicas: 40\n")
		})
	}
}
