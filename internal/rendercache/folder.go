package rendercache

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	folderLimit = 256 << 20
	// blockSize is the least room that a file takes.
	blockSize = 4 << 10
	// A file's time is that of its last use, to within this.
	touchInterval = time.Hour
)

// folder has a file for each value. Processes may share it.
type folder struct {
	dir   string
	limit int64
}

// Folder is a backend in a subfolder of dir, which it creates when there is something to keep. If it cannot, it keeps nothing.
func Folder(dir string) Backend { return folder{filepath.Join(dir, "renderings"), folderLimit} }

func (f folder) Get(_ context.Context, name string) ([]byte, bool) {
	file := filepath.Join(f.dir, name)
	info, err := os.Stat(file)
	if err != nil || info.Size() > f.limit {
		return nil, false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > touchInterval {
		_ = os.Chtimes(file, now, now) // a folder that is read-only still serves
	}
	sealed, err := os.ReadFile(file)
	return sealed, err == nil
}

// Put does not sync: what a power cut damages no longer unseals, and is a miss.
func (f folder) Put(_ context.Context, name string, sealed []byte) {
	if os.MkdirAll(f.dir, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(f.dir, "tmp_")
	if err != nil {
		return
	}
	_, err = file.Write(sealed)
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), filepath.Join(f.dir, name)) != nil {
		_ = os.Remove(file.Name())
	}
	// By chance, so that short-lived processes need share no count: on average once for each sixteenth of the limit.
	if rand.Int64N(f.limit/16) < int64(len(sealed))+blockSize {
		f.evict()
	}
}

// evict keeps the most recently used files, up to three quarters of the limit.
func (f folder) evict() {
	entries, _ := os.ReadDir(f.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := f.limit * 3 / 4
	for _, file := range files {
		if room -= file.Size() + blockSize; room < 0 {
			_ = os.Remove(filepath.Join(f.dir, file.Name())) // another process may have been first
		}
	}
}
