package gitrepo

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestAPackIsIndexedAsGitIndexesIt(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	noise := make([]byte, 2*maxSpoolInMemory)
	_, _ = rand.Read(noise)
	for i := range 6 {
		remote.Commit(t, "Change", files{
			"disk.img":  fmt.Sprint(string(noise[len(noise)/2:]), i, string(noise[:len(noise)/2-i*1000])),
			"list.yaml": strings.Repeat("- an item\n", 100+i) + fmt.Sprintln("- last", i),
		})
	}
	for _, byOffset := range []string{"true", "false"} {
		clone := remote.Clone(t)
		gittest.Run(t, clone, "-c", "repack.useDeltaBaseOffset="+byOffset, "repack", "-adf")
		packs, err := filepath.Glob(filepath.Join(clone, ".git/objects/pack/*.pack"))
		must(t, err)
		pack, err := os.ReadFile(packs[0])
		must(t, err)
		want, err := os.ReadFile(strings.TrimSuffix(packs[0], "pack") + "idx")
		must(t, err)
		if len(pack) > 2*len(noise) {
			t.Fatalf("a pack of %d bytes has no deltas", len(pack))
		}
		dir := t.TempDir()
		name, err := savePack(dir, func(w io.Writer) error { _, err := w.Write(pack); return err })
		must(t, err)
		got, err := os.ReadFile(filepath.Join(dir, name+".idx"))
		must(t, err)
		equal(t, "the index is git's", bytes.Equal(got, want), true)
		left, err := os.ReadDir(dir)
		must(t, err)
		equal(t, "files", len(left), 2)
	}
}

func TestADeltaMustFitItsBase(t *testing.T) {
	t.Parallel()
	for steps, want := range map[string]string{
		"\x91\x01\x02\x02xy": "bcxy", "\x91\x02\x04": "", "\x02xy": "", "\x05vwxyz": "", "\x00": "", "\x04wxyz\x01!": "", "\x91\x01": "",
	} {
		var got strings.Builder
		err := applyDelta(&got, 4, strings.NewReader("abcd"), bufio.NewReader(strings.NewReader(steps)))
		if (err == nil) != (want != "") || err == nil && got.String() != want {
			t.Errorf("%q gives %q, %v; want %q", steps, got.String(), err, want)
		}
	}
}

func TestPacksWithLargeObjectsAreMerged(t *testing.T) {
	t.Parallel()
	remote := newRemote(t)
	r := open(t, remote.Path)
	content := func(i int) string { return strings.Repeat("x", maxRepacked/6) + fmt.Sprint(i) }
	var tips []string
	for i := range maxPacks + 1 {
		remote.Commit(t, "Change", files{"disk.img": content(i)})
		tips = append(tips, fetch(t, r))
	}
	names, err := r.clone.packNames()
	must(t, err)
	equal(t, "the packs are merged", len(names) < maxPacks, true)
	for i, tip := range tips {
		equal(t, fmt.Sprint("version ", i, " is intact"), read(t, r, tip, "disk.img") == content(i), true)
	}
}
