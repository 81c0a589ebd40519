package gitrepo

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

// mixedRemote has an entry of every kind, and names that sort differently as files and as folders.
func mixedRemote(t *testing.T) *gittest.Remote {
	remote := gittest.New(t, files{"a/b.yaml": "b", "a.yaml": "a", "a-b": "", "a0": "0", "run.sh": "true", "名前/é.yaml": "é", "caf\xe9": "latin"})
	dir := remote.Clone(t)
	gittest.Run(t, dir, "update-index", "--chmod=+x", "run.sh")
	gittest.Run(t, dir, "update-index", "--add", "--cacheinfo", "120000,"+remote.Git(t, "rev-parse", "main:a.yaml")+",link")
	gittest.Run(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("5", 40)+",module")
	gittest.Run(t, dir, "commit", "--quiet", "-m", "Add other kinds")
	gittest.Run(t, dir, "push", "--quiet")
	return remote
}

func TestSnapshot(t *testing.T) {
	t.Parallel()
	remote := mixedRemote(t)
	r := open(t, remote.Path)
	s := snapshot(t, r, remote.Tip(t))

	listed, err := s.Files()
	must(t, err)
	var paths []string
	for _, file := range listed {
		paths = append(paths, file.Path)
		equal(t, "listed blob", file.Blob, remote.Git(t, "rev-parse", "main:"+file.Path))
		blob, err := s.Blob(file.Path)
		must(t, err)
		equal(t, "blob", blob, file.Blob)
		want := remote.Read(t, file.Path)
		content, err := s.Read(file.Path, int64(len(want)))
		must(t, err)
		if content == nil || string(content) != want {
			t.Errorf("%s: got %#v, want %q", file.Path, content, want)
		}
	}
	equal(t, "paths", strings.Join(paths, " "), "a-b a.yaml a/b.yaml a0 caf\xe9 run.sh 名前/é.yaml")

	for _, path := range []string{"absent", "", "a", "a/", "/a0", "a/../a0", "a0/x", "link", "link/b.yaml", "module", "module/x"} {
		_, err := s.Read(path, 100)
		wantError(t, err, fs.ErrNotExist)
		blob, err := s.Blob(path)
		must(t, err)
		equal(t, "blob of "+path, blob, "")
	}
	_, err = s.Read("run.sh", 3)
	wantError(t, err, ErrTooLarge, "run.sh", "4 bytes")

	must(t, s.Close())
	_, err = s.Read("a0", 100)
	wantError(t, err, errClosed)
	for _, commit := range []string{strings.Repeat("1", 40), listed[0].Blob, "main", remote.Tip(t)[:12]} {
		_, err := r.Snapshot(commit)
		wantError(t, err, ErrNoCommit)
	}
}

func TestReadsANameWithAControlCharacter(t *testing.T) {
	t.Parallel()
	r := open(t, gittest.New(t, files{"a\tb.yaml": "a"}).Path)
	equal(t, "content", read(t, r, fetch(t, r), "a\tb.yaml"), "a")
}

func TestFilesOfOneCommitAfterAnother(t *testing.T) {
	t.Parallel()
	r := open(t, gittest.New(t, files{"a/b/c": "1", "a/d": "2", "e/f": "3", "g": "4"}).Path)
	first := fetch(t, r)
	// One folder changes, one moves whole, and a file becomes a folder.
	second := build(t, r, put("a/b/c", "5"), remove("e/f"), put("h/f", "3"), remove("g"), put("g/i", "4"))
	want := map[string]string{first: "a/b/c a/d e/f g", second: "a/b/c a/d g/i h/f"}
	for _, commit := range []string{first, second, first} {
		s := snapshot(t, r, commit)
		listed, err := s.Files()
		must(t, err)
		var paths []string
		for _, file := range listed {
			blob, err := s.Blob(file.Path)
			must(t, err)
			equal(t, "blob of "+file.Path, file.Blob, blob)
			paths = append(paths, file.Path)
		}
		equal(t, "paths", strings.Join(paths, " "), want[commit])
	}
}
