package gitrepo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func packFiles(t *testing.T, r *Repository, suffix string) []string {
	t.Helper()
	paths, err := filepath.Glob(r.clone.packPath("*" + suffix))
	must(t, err)
	return paths
}

func TestDamagedCloneIsRebuilt(t *testing.T) {
	t.Parallel()
	flipByte := func(path string) error {
		content, err := os.ReadFile(path)
		must(t, err)
		content[len(content)/2] ^= 1
		must(t, os.WriteFile(path, content, 0o600))
		// The file system's clock may not have moved since the fetch.
		return os.Chtimes(path, time.Time{}, time.Now().Add(time.Second))
	}
	for name, damage := range map[string]func(r *Repository) error{
		"pack changed":  func(r *Repository) error { return flipByte(packFiles(t, r, ".pack")[0]) },
		"index changed": func(r *Repository) error { return flipByte(packFiles(t, r, ".idx")[0]) },
		"pack emptied":  func(r *Repository) error { return os.Truncate(packFiles(t, r, ".pack")[0], 0) },
		"pack gone":     func(r *Repository) error { return os.Remove(packFiles(t, r, ".pack")[0]) },
		"list emptied":  func(r *Repository) error { return os.Truncate(r.clone.packList(), 0) },
		"HEAD garbled":  func(r *Repository) error { return os.WriteFile(filepath.Join(r.clone.dir, "HEAD"), []byte("?"), 0o600) },
		"objects gone":  func(r *Repository) error { return os.RemoveAll(filepath.Join(r.clone.dir, "objects")) },
	} {
		for when, restart := range map[string]bool{"between runs": true, "while running": false} {
			t.Run(name+" "+when, func(t *testing.T) {
				t.Parallel()
				remote := newRemote(t)
				config := Config{Location: remote.Path, CacheDir: t.TempDir()}
				r, err := Open(t.Context(), config)
				must(t, err)
				tip := remote.Commit(t, "Second", files{"a": "a"})
				fetch(t, r)
				must(t, damage(r))
				if restart {
					r, err = Open(t.Context(), config)
					must(t, err)
				} else {
					fetch(t, r)
				}
				equal(t, "file", read(t, r, tip, "README.md"), "Manifests\n")
				gittest.Run(t, r.clone.dir, "fsck", "--strict")
			})
		}
	}
}

// A failing disk changes a file's bytes, and neither its size nor its time.
func TestCorruptPackNeverGivesWrongContent(t *testing.T) {
	t.Parallel()
	remote := gittest.New(t, files{"web.yaml": "replicas: 1\n"})
	r := open(t, remote.Path)
	tip, pack := fetch(t, r), packFiles(t, r, ".pack")[0]
	intact, err := os.ReadFile(pack)
	must(t, err)
	info, err := os.Stat(pack)
	must(t, err)
	readWith := func(at int, bit byte) error {
		corrupt := slices.Clone(intact)
		corrupt[at] ^= bit
		must(t, os.WriteFile(pack, corrupt, 0o600))
		must(t, os.Chtimes(pack, info.ModTime(), info.ModTime()))
		s, err := r.Snapshot(tip)
		if err != nil {
			return err
		}
		defer s.Close()
		content, err := s.Read("web.yaml", 1<<20)
		if err == nil {
			equal(t, "content", string(content), "replicas: 1\n")
		}
		return err
	}
	const header = 12
	wantError(t, readWith(header+4, 1), ErrClone)
	equal(t, "after a fetch", read(t, r, fetch(t, r), "web.yaml"), "replicas: 1\n")
	gittest.Run(t, r.clone.dir, "fsck", "--strict")

	for i := range 8 * len(intact) {
		if err := readWith(i/8, 1<<(i%8)); err != nil && !errors.Is(err, ErrClone) {
			t.Errorf("bit %d: %v", i, err)
		}
	}
}

func TestTruncatedPackIsNotInstalled(t *testing.T) {
	t.Parallel()
	r := open(t, newRemote(t).Path)
	whole, err := os.ReadFile(packFiles(t, r, ".pack")[0])
	must(t, err)
	before := fmt.Sprint(packFiles(t, r, ""))
	for size := range len(whole) {
		wantError(t, r.clone.addPack(func(w io.Writer) error {
			_, err := w.Write(whole[:size])
			return err
		}), nil)
		equal(t, "files", fmt.Sprint(packFiles(t, r, "")), before)
	}
}

func TestCacheFolderEmptiedWhileOpen(t *testing.T) {
	t.Parallel()
	r := open(t, newRemote(t).Path)
	must(t, os.RemoveAll(filepath.Dir(r.clone.dir)))
	equal(t, "file", read(t, r, fetch(t, r), "README.md"), "Manifests\n")
}

func TestReadersAndBuiltCommitsSurviveFetchesAndMerging(t *testing.T) {
	t.Parallel()
	// Past 16 KiB go-git reads an object lazily.
	large := strings.Repeat("# a long banner\n", 4000)
	remote := gittest.New(t, files{"large.yaml": large, "count": "start"})
	config := Config{Location: remote.Path, CacheDir: t.TempDir()}
	r, err := Open(t.Context(), config)
	must(t, err)
	replica, err := Open(t.Context(), config)
	must(t, err)
	first := fetch(t, r)
	old := snapshot(t, r, first)
	unpushed := build(t, r, put("unpushed", "kept"))

	stop := make(chan struct{})
	var readers sync.WaitGroup
	for _, reader := range []*Repository{r, r, replica} {
		readers.Go(func() {
			for {
				tip, err := reader.Fetch(t.Context())
				var s *Snapshot
				if err == nil {
					s, err = reader.Snapshot(tip)
				}
				if err != nil {
					t.Error(err)
					return
				}
				for _, s := range []*Snapshot{s, old} {
					if content, err := s.Read("large.yaml", 1<<20); err != nil || !strings.HasPrefix(string(content), large) {
						t.Errorf("read %d bytes, error %v", len(content), err)
					}
				}
				s.Close()
				select {
				case <-stop:
					return
				default:
				}
			}
		})
	}
	var tips []string
	for i := range 3 * maxPacks {
		tips = append(tips, remote.Commit(t, "Count", files{"count": fmt.Sprint(i), "large.yaml": large + fmt.Sprint(i)}))
		equal(t, "tip", fetch(t, r), tips[i])
	}
	close(stop)
	readers.Wait()

	if packs := packFiles(t, r, ""); len(packs) > 2*maxPacks {
		t.Errorf("%d pack and index files", len(packs))
	}
	for i, tip := range tips {
		equal(t, "old version", read(t, r, tip, "large.yaml") == large+fmt.Sprint(i), true)
	}
	content, err := old.Read("count", 100)
	must(t, err)
	equal(t, "old snapshot", string(content), "start")
	gittest.Run(t, r.clone.dir, "fsck", "--strict")
	remote.Git(t, "update-ref", "refs/heads/main", first)
	must(t, r.Push(t.Context(), unpushed))
	equal(t, "unpushed file", remote.Read(t, "unpushed"), "kept")
}

func TestContains(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r := open(t, remote.Path)
	parent := remote.Tip(t)
	ours, lost := build(t, r, put("a", "ours")), build(t, r, put("a", "lost"))
	must(t, r.Push(t.Context(), ours))
	side := remote.Git(t, "commit-tree", "-m", "Side", "-p", parent, parent+"^{tree}")
	merge := remote.Git(t, "commit-tree", "-m", "Merge", "-p", side, "-p", ours, ours+"^{tree}")
	remote.Git(t, "update-ref", "refs/heads/main", merge)
	fetch(t, r)
	unknown := strings.Repeat("1", 40)

	for name, c := range map[string]struct {
		tip, commit, parent string
		want                bool
	}{
		"the tip itself":         {ours, ours, parent, true},
		"behind a second parent": {merge, ours, parent, true},
		"without a parent":       {merge, parent, "", true},
		"with a wrong parent":    {merge, parent, side, true},
		"lost the race":          {merge, lost, parent, false},
		"not pushed yet":         {parent, ours, parent, false},
		"unknown":                {merge, unknown, parent, false},
	} {
		got, err := r.Contains(c.tip, c.commit, c.parent)
		must(t, err)
		equal(t, name, got, c.want)
	}
	_, err := r.Contains(unknown, ours, parent)
	wantError(t, err, ErrNoCommit)
}
