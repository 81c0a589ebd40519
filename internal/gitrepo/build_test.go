package gitrepo

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestBuildCommitIsDeterministic(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	one, other := open(t, remote.Path), open(t, remote.Clone(t))
	s := spec(remote.Tip(t), put("b/c", "c"), remove("README.md"), put("a", ""))
	first, err := one.BuildCommit(s)
	must(t, err)

	slices.Reverse(s.Files)
	s.Time = s.Time.Add(999 * time.Millisecond).In(time.FixedZone("", 5*3600))
	second, err := other.BuildCommit(s)
	must(t, err)
	equal(t, "hash", second, first)

	info, err := other.Commit(second)
	must(t, err)
	equal(t, "parents", strings.Join(info.Parents, " "), s.Parent)
	equal(t, "author", info.Author, s.Author)
	equal(t, "time", info.Time, time.Unix(1_800_000_000, 0).UTC())
	equal(t, "message", info.Message, "Change the manifests\n")
}

// A change that an older release recorded is rebuilt by a newer one, and must get the recorded hash.
func TestCommitBytesAreStable(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r := open(t, remote.Path)
	for signature, header := range map[string]string{"": "", "\nBEGIN\n\nEND\n": "gpgsig BEGIN\n \n END\n"} {
		s := spec(remote.Tip(t))
		s.Signature, s.Message = signature, "Subject\n\nBody\n\n"
		commit, err := r.BuildCommit(s)
		must(t, err)
		equal(t, "commit", gittest.Run(t, r.clone.dir, "cat-file", "commit", commit), "tree "+remote.Git(t, "rev-parse", "main^{tree}")+"\nparent "+s.Parent+
			"\nauthor release-team <release@example.com> 1800000000 +0000\ncommitter Intact <intact@example.com> 1800000000 +0000\n"+header+"\nSubject\n\nBody")
	}
}

func TestBuildCommitKeepsModesAndOtherEntries(t *testing.T) {
	t.Parallel()
	remote := mixedRemote(t)
	r := open(t, remote.Path)
	must(t, r.Push(t.Context(), build(t, r, put("run.sh", "false"), remove("名前/é.yaml"), remove("absent/file"),
		remove("a0"), put("a0/x/y", "y"), put("a", "was a folder"), remove("a/b.yaml"))))
	equal(t, "tree", remote.Git(t, "ls-tree", "-r", "-t", "--format=%(objectmode) %(path)", "main"), strings.Join([]string{
		"100644 a", "100644 a-b", "100644 a.yaml", "040000 a0", "040000 a0/x", "100644 a0/x/y",
		`100644 "caf\351"`, "120000 link", "160000 module", "100755 run.sh",
	}, "\n"))
	remote.Git(t, "fsck", "--strict")
}

func TestBuildCommitRefusesPaths(t *testing.T) {
	t.Parallel()
	remote := mixedRemote(t)
	r := open(t, remote.Path)
	tip := remote.Tip(t)
	for path, says := range map[string]string{
		"": "root", "/a": "root", "a//b": "root", "a/": "root", "a\x00b": "root",
		"../a": `".."`, "a/./b": `"."`, `a\..\b`: `".."`,
		".git/config": ".git", "a/.GIT/x": ".GIT", "git~1/x": "git~1", ".git. /x": ".git", ".g\u200cit/x": "may not contain",
		"link": "symbolic link", "link/x": "link is a symbolic link", "module/x": "submodule", "a": "a is a folder", "a0/x": "a0 is a file",
	} {
		for _, change := range []FileChange{put(path, "x"), remove(path)} {
			_, err := r.BuildCommit(spec(tip, change))
			wantError(t, err, nil, says)
		}
	}
	_, err := r.BuildCommit(spec(tip, put("x", "1"), remove("x")))
	wantError(t, err, nil, "twice")
	_, err = r.BuildCommit(spec(strings.Repeat("1", 40)))
	wantError(t, err, ErrNoCommit)
	_, err = r.BuildCommit(CommitSpec{Parent: tip})
	wantError(t, err, nil, "time")
}

func TestNamesCannotBreakTheHeader(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r := open(t, remote.Path)
	for person, want := range map[Person]string{
		{"ops <x>\nparent 1\x00", "<a@example.com>\n"}: "ops x parent 1|a@example.com",
		{"", "a@example.com"}:                          "a@example.com|a@example.com",
		{" <> ", ""}:                                   "unknown|",
		{"运维", "a@example.com"}:                        "运维|a@example.com",
	} {
		s := spec(fetch(t, r), put("a", person.Name))
		s.Author, s.Committer, s.Message = person, Person{}, "Subject\x00\n\nIntact-Change: 7"
		commit, err := r.BuildCommit(s)
		must(t, err)
		must(t, r.Push(t.Context(), commit))
		equal(t, "author", remote.Git(t, "log", "-1", "--format=%an|%ae"), want)
		equal(t, "committer", remote.Git(t, "log", "-1", "--format=%cn|%ce"), want)
		equal(t, "trailer", remote.Git(t, "log", "-1", "--format=%(trailers:separator=;)"), "Intact-Change: 7")
	}
	remote.Git(t, "fsck", "--strict")
}

// Git, given the same files, must arrive at the same tree.
func TestRandomChangesGiveGitsTree(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	folders, leaves := []string{"", "a/", "a/a/", "a-/", "a.d/", "b/"}, []string{"a.yaml", "a0", "a b", "b-", "é"}
	want := files{"a0": ""}
	remote := gittest.New(t, want)
	r := open(t, remote.Path)
	const rounds = 20
	for round := range rounds {
		changes := map[string]FileChange{}
		for range 6 {
			path := folders[random.IntN(len(folders))] + leaves[random.IntN(len(leaves))]
			changes[path] = put(path, strings.Repeat("x", random.IntN(3)))
		}
		for _, path := range slices.Sorted(maps.Keys(want)) {
			if random.IntN(3) == 0 {
				changes[path] = remove(path)
			}
		}
		if round == rounds-1 {
			clear(changes)
			for path := range want {
				changes[path] = remove(path)
			}
		}
		for path, change := range changes {
			if want[path] = string(change.Content); change.Content == nil {
				delete(want, path)
			}
		}
		must(t, r.Push(t.Context(), build(t, r, slices.Collect(maps.Values(changes))...)))
		equal(t, "tree", remote.Git(t, "rev-parse", "main^{tree}"), gittest.New(t, want).Git(t, "rev-parse", "main^{tree}"))
	}
	remote.Git(t, "fsck", "--strict")
}
