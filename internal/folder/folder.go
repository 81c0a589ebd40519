// Package folder plans and writes changes to the manifests in a folder on disk.
//
// A write replaces all of its files or none, keeps their modes, and never goes
// through a symbolic link. Each file is replaced by a rename, so a reader sees
// the old bytes or the new; a crash between two renames leaves some of each.
// Other hard links to a file, and its extended attributes, stay with the old bytes.
//
// Paths are relative to the folder. Of the git checkout around it, the settings
// file at the root counts too, and so do the environments that a change reaches.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
)

const longestTurn = 15 * time.Second

// Folder is a folder of manifests.
type Folder struct {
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

// Index reads the folder's manifests.
func (f *Folder) Index(ctx context.Context) (*manifest.Index, error) {
	_, index, err := f.read(ctx, manifest.Dir(f.dir()))
	return index, err
}

// Plan is what operations would do to a folder.
type Plan struct {
	*manifest.Result
	// Problems are those of the whole folder, unless every operation names its workload.
	Problems []manifest.Problem

	folder *Folder
	// prefix leads from the checkout's root to where the result's paths start.
	prefix string
	// environments gives those of the whole checkout. A repair has none.
	environments func(context.Context) (*overlay.View, error)
}

// Plan works out what the operations do, and writes nothing. When they change
// the settings file above the folder, the result's paths start there.
func (f *Folder) Plan(ctx context.Context, operations []manifest.Operation) (*Plan, error) {
	// Most edits need few files parsed. The advice in a refusal needs them all.
	if part, ok := manifest.Focus(manifest.Dir(f.dir()), operations); ok {
		if plan, err := f.planOn(ctx, part, operations); err == nil {
			return plan, nil
		}
	}
	return f.planOn(ctx, manifest.Dir(f.dir()), operations)
}

func (f *Folder) planOn(ctx context.Context, files manifest.Tree, operations []manifest.Operation) (*Plan, error) {
	tree, index, err := f.read(ctx, files)
	if err != nil {
		return nil, err
	}
	operations = mapPaths(operations, f.relative)
	plan := &Plan{Problems: index.Problems, folder: f, prefix: f.prefix}
	plan.environments = func(ctx context.Context) (*overlay.View, error) { return f.environmentsAround(ctx, tree, index) }
	if plan.Result, err = manifest.Plan(tree, index, operations); err != nil {
		return nil, err
	}
	isSettings := func(file manifest.FileChange) bool { return file.Path == manifest.SettingsFile }
	if f.prefix == "." || !slices.ContainsFunc(plan.Files, isSettings) {
		return plan, nil
	}
	fromRoot := f.fromRoot(tree.files)
	rootIndex, err := new(manifest.Indexer).Index(ctx, fromRoot)
	if err != nil {
		return nil, err
	}
	plan.prefix = "."
	plan.Result, err = manifest.Plan(fromRoot, rootIndex, mapPaths(operations, f.rooted))
	return plan, err
}

// relative accepts an absolute path to something in the folder.
func (f *Folder) relative(name string) string {
	if filepath.IsAbs(name) {
		if parent, err := resolve(filepath.Dir(name)); err == nil {
			if inside, err := filepath.Rel(f.dir(), filepath.Join(parent, filepath.Base(name))); err == nil {
				name = inside
			}
		}
	}
	return filepath.ToSlash(name)
}

func (f *Folder) rooted(name string) string { return path.Join(f.prefix, name) }

// FromRoot returns the result with its files named from the checkout's root, as git names them.
func (p *Plan) FromRoot() *manifest.Result {
	result := *p.Result
	result.Files = slices.Clone(result.Files)
	for i, file := range result.Files {
		result.Files[i].Path = path.Join(p.prefix, file.Path)
	}
	return &result
}

// Paths lists the files that change, as seen from the folder.
func (p *Plan) Paths() []string {
	paths := make([]string, len(p.Files))
	for i, file := range p.Files {
		// Both paths are relative and clean, so there is always a way.
		paths[i], _ = filepath.Rel(p.folder.prefix, path.Join(p.prefix, file.Path))
	}
	return paths
}
