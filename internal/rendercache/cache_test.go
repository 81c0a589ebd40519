package rendercache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"
)

func key(name any) [sha256.Size]byte { return sha256.Sum256(fmt.Append(nil, name)) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesIn(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "renderings", "*"))
	check(t, err)
	return files
}

func TestOnlyTheSameBuildWithTheSameInputsReadsAValue(t *testing.T) {
	t.Parallel()
	dir, value := t.TempDir(), bytes.Repeat([]byte("password: swordfish\n"), 1000)
	inputs := key("inputs")
	New(Folder(dir)).Put(t.Context(), inputs, value)
	if got, ok := New(Folder(dir)).Get(t.Context(), inputs); !ok || !bytes.Equal(got, value) {
		t.Fatalf("read %d bytes, %t", len(got), ok)
	}
	file := filesIn(t, dir)[0]
	sealed, err := os.ReadFile(file)
	check(t, err)
	if len(sealed) > len(value)/10 || bytes.Contains(sealed, []byte("swordfish")) || strings.Contains(file, hex.EncodeToString(inputs[:8])) {
		t.Errorf("%s has %q", file, sealed)
	}
	if info, err := os.Stat(filepath.Dir(file)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is %v: %v", info, err)
	}

	other := New(Folder(dir))
	name, _ := other.derive(key("other inputs"))
	check(t, os.WriteFile(filepath.Join(filepath.Dir(file), name), sealed, 0o600))
	if _, ok := other.Get(t.Context(), key("other inputs")); ok {
		t.Error("other inputs unsealed it")
	}
	other.program = func() string { return "another build" }
	if _, ok := other.Get(t.Context(), inputs); ok {
		t.Error("another build read it")
	}
	for _, length := range []int{0, 5, len(sealed) - 1} {
		check(t, os.WriteFile(file, sealed[:length], 0o600))
		if _, ok := New(Folder(dir)).Get(t.Context(), inputs); ok {
			t.Errorf("its first %d bytes were read", length)
		}
	}
}

func TestAFartherBackendFillsTheNearerOnes(t *testing.T) {
	t.Parallel()
	near, far, blocked := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(blocked, nil, 0o600))
	New(Folder(blocked), Folder(far)).Put(t.Context(), key(1), []byte("one"))
	for _, c := range []*Cache{New(Folder(blocked), Folder(near), Folder(far)), New(Folder(near))} {
		if got, _ := c.Get(t.Context(), key(1)); string(got) != "one" {
			t.Errorf("got %q", got)
		}
	}
}

func TestAFolderDropsWhatWasUsedLongestAgo(t *testing.T) {
	t.Parallel()
	const size = 64 << 10
	dir := t.TempDir()
	c := New(folder{filepath.Join(dir, "renderings"), 8 * size})
	value := make([]byte, size)
	rand.Read(value)
	for i := range 20 {
		c.Put(t.Context(), key(i), value)
		name, _ := c.derive(key(i))
		then := time.Now().Add(time.Duration(i-100) * time.Hour)
		check(t, os.Chtimes(filepath.Join(dir, "renderings", name), then, then))
		c.Get(t.Context(), key(0))
	}
	for i, want := range map[int]bool{0: true, 1: false, 15: false, 16: true, 19: true} {
		if _, kept := c.Get(t.Context(), key(i)); kept != want {
			t.Errorf("value %d kept: %t", i, kept)
		}
	}
}

func TestWritersOfOneValueNeverShowAPart(t *testing.T) {
	t.Parallel()
	dir, value := t.TempDir(), make([]byte, 100<<10)
	rand.Read(value)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			c := New(Folder(dir))
			for range 10 {
				c.Put(t.Context(), key(1), value)
				if got, _ := c.Get(t.Context(), key(1)); !bytes.Equal(got, value) {
					t.Errorf("read %d bytes", len(got))
				}
			}
		})
	}
	writers.Wait()
	if files := filesIn(t, dir); len(files) != 1 {
		t.Errorf("the folder has %q", files)
	}
}

func TestOnlyABuildOfKnownSourcesIsNamedByThem(t *testing.T) {
	t.Parallel()
	release := func(version string, helm debug.Module) string {
		name, _ := releaseOf(&debug.BuildInfo{Main: debug.Module{Version: version}, Deps: []*debug.Module{&helm}})
		return name
	}
	helm := debug.Module{Path: "helm", Version: "v4.3.2"}
	if name := release("v1.0.0", helm); name == "" || name == release("v1.0.1", helm) || name == release("v1.0.0", debug.Module{Path: "helm", Version: "v4.3.3"}) {
		t.Errorf("a release is named %q", name)
	}
	local := debug.Module{Path: "helm", Version: "v4.3.2", Replace: &debug.Module{Path: "../helm", Version: "(devel)"}}
	if names := release("(devel)", helm) + release("v1.0.0+dirty", helm) + release("v1.0.0", local); names != "" {
		t.Errorf("builds of changed sources are named %q", names)
	}
}
