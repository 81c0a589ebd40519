package folder

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
)

const filePrefix = "file:"

// view is a tree on disk with a fixed list of files.
type view struct {
	manifest.Tree
	files []manifest.File
	// settings, if not nil, stands in for the settings file.
	settings []byte
}

func (v view) Files() ([]manifest.File, error) { return v.files, nil }

func (v view) Read(path string) ([]byte, error) {
	if path == manifest.SettingsFile && v.settings != nil {
		return v.settings, nil
	}
	return v.Tree.Read(path)
}

// read indexes the folder. Below a checkout's root, the index has the root's
// settings, so that a lock holds wherever a command is run.
func (f *Folder) read(ctx context.Context, disk manifest.Tree) (view, *manifest.Index, error) {
	tree := view{Tree: disk}
	files, err := disk.Files()
	if err != nil {
		return tree, nil, err
	}
	var problems []manifest.Problem
	for _, file := range files {
		if f.prefix != "." && file.Path == manifest.SettingsFile {
			problems = append(problems, manifest.Problem{File: file.Path, Message: "settings count only at the repository's root; move them to " + f.settingsPath()})
		} else {
			// With a version, a file is parsed once for both indexes below.
			tree.files = append(tree.files, manifest.File{Path: file.Path, Version: "disk", Unlisted: file.Unlisted})
		}
	}
	var indexer manifest.Indexer
	index, err := indexer.Index(ctx, tree)
	if err != nil {
		return tree, nil, err
	}
	if f.prefix != "." && f.hasSettings() {
		settings, ofSettings, err := f.settingsFromHere(ctx, index)
		if err != nil {
			return tree, nil, err
		}
		tree.settings, tree.files = settings, append(tree.files, manifest.File{Path: manifest.SettingsFile})
		if index, err = indexer.Index(ctx, tree); err != nil {
			return tree, nil, err
		}
		problems = append(ofSettings, problems...)
	}
	index.Problems = append(problems, index.Problems...)
	return tree, index, nil
}

// settingsPath leads from a subfolder to the root's settings.
func (f *Folder) settingsPath() string {
	return strings.Repeat("../", strings.Count(f.prefix, "/")+1) + manifest.SettingsFile
}

func (f *Folder) hasSettings() bool {
	_, err := os.Lstat(filepath.Join(f.root, manifest.SettingsFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// fromRoot is the checkout with only the given files of the folder, and the settings.
func (f *Folder) fromRoot(files []manifest.File) view {
	tree := view{Tree: manifest.Dir(f.root)}
	for _, file := range files {
		if file.Path != manifest.SettingsFile {
			tree.files = append(tree.files, manifest.File{Path: f.rooted(file.Path)})
		}
	}
	if f.hasSettings() {
		tree.files = append(tree.files, manifest.File{Path: manifest.SettingsFile})
	}
	return tree
}

// settingsFromHere restates the root's settings with paths that start at the
// folder, and returns the settings file's own problems.
func (f *Folder) settingsFromHere(ctx context.Context, index *manifest.Index) ([]byte, []manifest.Problem, error) {
	var files []manifest.File
	for _, workload := range index.Workloads {
		if workload.ID == filePrefix+workload.File {
			files = append(files, manifest.File{Path: workload.File})
		}
	}
	rootIndex, err := new(manifest.Indexer).Index(ctx, f.fromRoot(files))
	if err != nil {
		return nil, nil, err
	}
	type entry struct {
		Annotations map[string]string `json:"annotations"`
	}
	entries := map[string]entry{}
	for _, workload := range rootIndex.Workloads {
		if workload.ID == filePrefix+workload.File {
			state := entry{map[string]string{}}
			for _, annotation := range workload.Annotations {
				state.Annotations[annotation.Key] = annotation.Value
			}
			entries[strings.TrimPrefix(workload.File, f.prefix+"/")] = state
		}
	}
	var problems []manifest.Problem
	for _, problem := range rootIndex.Problems {
		if problem.File == manifest.SettingsFile {
			problem.File = f.settingsPath()
			problems = append(problems, problem)
		}
	}
	settings, err := json.MarshalIndent(map[string]map[string]entry{"files": entries}, "", "  ")
	return settings, problems, err
}

// mapPaths returns the operations with every path in them passed through move.
func mapPaths(operations []manifest.Operation, move func(string) string) []manifest.Operation {
	moveTarget := func(workload, file *string) {
		if name, isFile := strings.CutPrefix(*workload, filePrefix); isFile {
			*workload = filePrefix + move(name)
		}
		if *file != "" {
			*file = move(*file)
		}
	}
	operations = slices.Clone(operations)
	for i := range operations {
		op := &operations[i]
		moveTarget(&op.Workload, &op.File)
		op.Paths, op.Selection = slices.Clone(op.Paths), slices.Clone(op.Selection)
		for j, name := range op.Paths {
			op.Paths[j] = move(name)
		}
		for j := range op.Selection {
			moveTarget(&op.Selection[j].Workload, &op.Selection[j].File)
		}
	}
	return operations
}
