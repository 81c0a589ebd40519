package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// CommitSpec is everything that decides a commit's hash.
type CommitSpec struct {
	Parent string
	// Files may come in any order, with each path at most once.
	Files []FileChange
	// Committer defaults to Author.
	Author, Committer Person
	// Time is recorded in whole seconds and UTC.
	Time    time.Time
	Message string
	// Signature is what Sign returned for the other fields, or "" for an unsigned commit.
	Signature string
}

// FileChange gives a file new content. Nil content deletes it, if it is there.
type FileChange struct {
	Path    string
	Content []byte
}

// Person is a commit's author or committer. Control characters and angle brackets are left out of the commit.
type Person struct {
	Name, Email string
}

// BuildCommit adds a commit to the clone, without pushing it. A file keeps its mode, and folders come and go with
// their files. It refuses a path that git would, and one that leads to or through a link or a submodule.
func (r *Repository) BuildCommit(spec CommitSpec) (hash string, err error) {
	o, err := r.clone.open()
	if err != nil {
		return "", err
	}
	defer o.close()
	commit, err := o.buildCommit(spec)
	if err != nil {
		return "", err
	}
	stored, err := o.store(commit.Encode)
	if err != nil {
		return "", err
	}
	if o.find(stored) == nil {
		if err := r.clone.addPack(func(w io.Writer) error { return o.writePack(w, slices.Collect(maps.Keys(o.Objects))) }); err != nil {
			return "", failure(ErrClone, "storing a commit in %s: %v", r.clone.dir, err)
		}
	}
	return stored.String(), nil
}

func (p Person) signature(when time.Time) object.Signature {
	clean := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
			return r == ' ' || r == '<' || r == '>' || unicode.IsControl(r)
		}), " ")
	}
	email := clean(p.Email)
	return object.Signature{Name: cmp.Or(clean(p.Name), email, "unknown"), Email: email, When: when.UTC()}
}

func checkPath(path string) error {
	names := strings.Split(path, "/")
	if len(names) > maxDepth || strings.Contains(path, "\x00") || slices.Contains(names, "") {
		return fmt.Errorf("cannot commit %.200q: give a file's path from the repository's root, such as apps/web.yaml", path)
	}
	for _, name := range strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if name == "." || name == ".." || isGitDirName(name) {
			return fmt.Errorf("cannot commit %q: a path may not contain %q", path, name)
		}
	}
	return nil
}

// isGitDirName knows the spellings that macOS and Windows take for ".git".
func isGitDirName(name string) bool {
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return name == ".git" || name == "git~1"
}

// store adds the object that encode writes, in memory.
func (o *objects) store(encode func(plumbing.EncodedObject) error) (plumbing.Hash, error) {
	encoded := o.NewEncodedObject()
	if err := encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	return o.SetEncodedObject(encoded)
}

func (o *objects) storeBlob(content []byte) (plumbing.Hash, error) {
	var blob plumbing.MemoryObject
	blob.SetType(plumbing.BlobObject)
	_, _ = blob.Write(content) // it appends to a slice
	return o.SetEncodedObject(&blob)
}

// buildCommit stores the commit's trees and blobs, but not the commit itself.
func (o *objects) buildCommit(spec CommitSpec) (*object.Commit, error) {
	if spec.Time.Unix() < 0 {
		return nil, errors.New("a commit needs a time, in 1970 or later")
	}
	parent, err := o.commitNamed(spec.Parent)
	if err != nil {
		return nil, err
	}
	for _, file := range spec.Files {
		if err := checkPath(file.Path); err != nil {
			return nil, err
		}
	}
	root, err := o.editTree(parent.TreeHash, "", spec.Files)
	if err != nil {
		return nil, err
	}
	if root.IsZero() {
		if root, err = o.store(new(object.Tree).Encode); err != nil {
			return nil, err
		}
	}
	return &object.Commit{
		TreeHash:     root,
		ParentHashes: []plumbing.Hash{parent.Hash},
		Author:       spec.Author.signature(spec.Time),
		Committer:    cmp.Or(spec.Committer, spec.Author).signature(spec.Time),
		PGPSignature: strings.TrimSpace(spec.Signature),
		Message:      strings.TrimRight(strings.ReplaceAll(spec.Message, "\x00", ""), "\n") + "\n",
	}, nil
}

// editTree applies the changes, whose paths all begin with prefix, to the folder at that prefix. The zero hash
// stands for no folder, before and after.
func (o *objects) editTree(tree plumbing.Hash, prefix string, changes []FileChange) (plumbing.Hash, error) {
	old, err := o.tree(tree)
	if err != nil {
		return tree, err
	}
	entries := make(map[string]object.TreeEntry, len(old))
	for _, entry := range old {
		entries[entry.Name] = entry
	}
	here, below := map[string]FileChange{}, map[string][]FileChange{}
	for _, change := range changes {
		name, _, deeper := strings.Cut(change.Path[len(prefix):], "/")
		if deeper {
			below[name] = append(below[name], change)
			continue
		}
		if _, repeated := here[name]; repeated {
			return tree, fmt.Errorf("cannot commit %s: it is changed twice", change.Path)
		}
		here[name] = change
	}

	// Deletions, then folders, then writes: so a file can take the place of a folder, and a folder of a file.
	for name, change := range here {
		if entry, exists := entries[name]; exists && change.Content == nil {
			if !isFile(entry) {
				return tree, pathConflictError(change.Path, change.Path, entry)
			}
			delete(entries, name)
		}
	}
	for name, changes := range below {
		entry, exists := entries[name]
		if exists && entry.Mode != filemode.Dir {
			return tree, pathConflictError(changes[0].Path, prefix+name, entry)
		}
		edited, err := o.editTree(entry.Hash, prefix+name+"/", changes)
		if err != nil {
			return tree, err
		}
		entries[name] = object.TreeEntry{Name: name, Mode: filemode.Dir, Hash: edited}
		if edited.IsZero() {
			delete(entries, name)
		}
	}
	for name, change := range here {
		if change.Content == nil {
			continue
		}
		entry, exists := entries[name]
		if exists && !isFile(entry) {
			return tree, pathConflictError(change.Path, change.Path, entry)
		}
		blob, err := o.storeBlob(change.Content)
		if err != nil {
			return tree, err
		}
		entries[name] = object.TreeEntry{Name: name, Mode: cmp.Or(entry.Mode, filemode.Regular), Hash: blob}
	}

	if len(entries) == 0 {
		return plumbing.ZeroHash, nil
	}
	edited := object.Tree{Entries: slices.Collect(maps.Values(entries))}
	sort.Sort(object.TreeEntrySorter(edited.Entries))
	return o.store(edited.Encode)
}

func pathConflictError(path, obstacle string, entry object.TreeEntry) error {
	kinds := map[filemode.FileMode]string{filemode.Dir: "a folder", filemode.Symlink: "a symbolic link", filemode.Submodule: "a submodule"}
	return fmt.Errorf("cannot commit %s: %s is %s; use the file's real path", path, obstacle, cmp.Or(kinds[entry.Mode], "a file"))
}
