// Package folder plans and writes changes to the manifests in a folder on disk.
//
// A write replaces all of its files or none, keeps their modes, and never goes
// through a symbolic link. Each file is replaced by a rename, so a reader sees
// the old bytes or the new; a crash between two renames leaves some of each.
// Other hard links to a file, and its extended attributes, stay with the old bytes.
//
// Paths are relative to the folder. The whole git checkout around it is read all the
// same, since what builds, locks or freezes the folder's files may be anywhere in that.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/snapshot"
)

const longestTurn = 15 * time.Second

// Folder is a folder of manifests.
type Folder struct {
	// Fetcher and Store are those of its snapshots. Either may be nil.
	Fetcher render.Fetcher
	Store   snapshot.Store

	// root is the git checkout around the folder, or else the folder itself.
	root string
	// prefix leads from root to the folder, and is "." when they are the same.
	prefix string
}

// Open finds a folder and the checkout around it.
func Open(dir string) (*Folder, error) {
	resolved, err := resolve(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	for root, prefix := resolved, "."; ; root, prefix = filepath.Dir(root), path.Join(filepath.Base(root), prefix) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return &Folder{root: root, prefix: prefix}, nil
		}
		if root == filepath.Dir(root) {
			return &Folder{root: resolved, prefix: "."}, nil
		}
	}
}

func resolve(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Checkout returns the git checkout around the folder, or else the folder, and the way from there to the folder.
func (f *Folder) Checkout() (root, prefix string) { return f.root, f.prefix }

// Repository is the name of the checkout, or of the folder if it is in none.
func (f *Folder) Repository() string { return filepath.Base(f.root) }

func (f *Folder) dir() string { return filepath.Join(f.root, f.prefix) }

// Lock waits until no other process holds the checkout's lock, so that commands
// run in parallel take turns. Where a folder cannot be locked, or stays locked
// by another program, it gives up: a write still refuses a file that has changed.
func (f *Folder) Lock(ctx context.Context) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, longestTurn)
	defer cancel()
	lock := flock.New(f.root, flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { _ = lock.Close() }
}
