package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/policy"
)

// checkout returns the git checkout around the folder, or else the folder, and
// the way from there to the folder. Automation's settings, and the paths in
// them, belong to the checkout wherever a command is run.
func (s *source) checkout() (root, prefix string, err error) {
	dir, err := s.folder()
	if err != nil {
		return "", "", err
	}
	root, prefix = dir.Checkout()
	return root, prefix, nil
}

// settings indexes the checkout's settings file alone, which may not exist.
func (s *source) settings(ctx context.Context) (*manifest.Index, error) {
	root, _, err := s.checkout()
	if err != nil {
		return nil, err
	}
	if info, err := os.Lstat(filepath.Join(root, manifest.SettingsFile)); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return indexFiles(ctx, nil)
	}
	return indexFiles(ctx, manifest.Dir(root).Read, manifest.SettingsFile)
}

// checkCalendar holds a plan to the freezes and windows, as a server would.
func (s *source) checkCalendar(ctx context.Context, request change.Request, plan *folder.Plan) error {
	settings, err := s.settings(ctx)
	if err != nil {
		return err
	}
	rooted := plan.FromRoot()
	err = change.CheckCalendar(settings, request, rooted, time.Now())
	plan.Cautions = rooted.Cautions
	return err
}

// indexFiles indexes a few files as if they were the whole tree.
func indexFiles(ctx context.Context, read func(path string) ([]byte, error), paths ...string) (*manifest.Index, error) {
	tree := someFiles{read: read}
	for _, name := range paths {
		tree.files = append(tree.files, manifest.File{Path: name})
	}
	return new(manifest.Indexer).Index(ctx, tree)
}

type someFiles struct {
	files []manifest.File
	read  func(path string) ([]byte, error)
}

func (t someFiles) Files() ([]manifest.File, error)  { return t.files, nil }
func (t someFiles) Read(path string) ([]byte, error) { return t.read(path) }

// localIndex is the folder, which names workloads, and the checkout, which has
// their settings and their Flux objects. They are one index at the root.
type localIndex struct {
	here, whole *manifest.Index
	prefix      string
	rules       policy.Rules
}

func (s *source) localIndex(ctx context.Context) (local localIndex, err error) {
	index := func(name string) (*manifest.Index, error) {
		dir, err := folder.Open(name)
		if err != nil {
			return nil, err
		}
		return dir.Index(ctx)
	}
	root, prefix, err := s.checkout()
	if err != nil {
		return local, err
	}
	local.here, err = index(s.directory)
	if local.whole, local.prefix = local.here, prefix; err == nil && prefix != "." {
		local.whole, err = index(root)
	}
	if local.rules = policy.Of(local.whole); err != nil || !overlay.HasBuilds(local.whole) {
		return local, err
	}
	state, _, err := s.state(ctx)
	if err != nil {
		return local, err
	}
	if local.whole, local.rules = state.Index(), state.Rule; prefix == "." {
		local.here = local.whole
	}
	return local, nil
}

// rooted returns a workload of the folder as the checkout has it.
func (l localIndex) rooted(w manifest.Workload) manifest.Workload {
	if l.prefix == "." {
		return w
	}
	id, file := w.ID, path.Join(l.prefix, w.File)
	if isFileWorkload(id) {
		id = "file:" + file
	}
	for _, place := range []string{file, atLine(file, w.Line)} {
		if found, err := l.whole.Find(id, place); err == nil && len(found.Containers) == len(w.Containers) {
			return found
		}
	}
	// The checkout does not read dot-folders.
	return w
}
