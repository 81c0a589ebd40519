package filetree

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/intact/intact/internal/lru"
	"github.com/intact/intact/internal/model"
)

// Listing is a tree whose files are listed and read once, possibly with some of them changed.
type Listing struct {
	read func(name string) ([]byte, error)
	// versions has every listed file.
	versions map[string]string
	Paths    []string
	mounts   []mount
}

// List reads the names of a tree's files.
func List(tree Tree) (*Listing, error) {
	files, err := tree.Files()
	if err != nil {
		return nil, err
	}
	// A file is read once, so that its hash and its rendering agree even if it changes on disk.
	var reads sync.Map
	return Fixed(files, func(name string) ([]byte, error) {
		once, _ := reads.LoadOrStore(name, sync.OnceValues(func() ([]byte, error) { return tree.Read(name) }))
		return once.(func() ([]byte, error))()
	}), nil
}

// Fixed lists files that never change, and keeps none of their content.
func Fixed(files []File, read func(name string) ([]byte, error)) *Listing {
	s := &Listing{read: read, versions: make(map[string]string, len(files))}
	for _, file := range files {
		if !file.Unlisted && !file.Link {
			s.versions[file.Path] = file.Version
		}
	}
	s.Paths = slices.Sorted(maps.Keys(s.versions))
	return s
}

// With returns the listing once some files have changed.
func (s *Listing) With(files []model.FileChange) *Listing {
	next, contents := &Listing{versions: maps.Clone(s.versions)}, map[string][]byte{}
	for _, file := range files {
		if contents[file.Path], next.versions[file.Path] = file.After, ""; file.After == nil {
			delete(next.versions, file.Path)
		}
	}
	next.Paths = slices.Sorted(maps.Keys(next.versions))
	next.read = func(name string) ([]byte, error) {
		content, changed := contents[name]
		switch {
		case !changed:
			return s.read(name)
		case content == nil:
			return nil, fs.ErrNotExist
		}
		return content, nil
	}
	return next
}

// IsFile reports whether there is a regular file at a path.
func (s *Listing) IsFile(name string) bool {
	if m, rest := s.mountOf(name); m != nil {
		return m.files.IsFile(rest)
	}
	_, listed := s.versions[name]
	if listed || !strings.Contains("/"+name, "/.") {
		return listed
	}
	// A tree need not list what is in dot-folders.
	_, err := s.read(name)
	return err == nil
}

// Below lists the files in a folder and its subfolders.
func (s *Listing) Below(folder string) []string {
	if m, rest := s.mountOf(folder); m != nil {
		return m.below(rest)
	}
	if folder == "." {
		return s.Paths
	}
	first, _ := slices.BinarySearch(s.Paths, folder+"/")
	last, _ := slices.BinarySearch(s.Paths, folder+"0") // '0' follows '/'
	return s.Paths[first:last]
}

// KustomizationsIn lists the kustomization files of a folder, which should have at most one.
func (s *Listing) KustomizationsIn(folder string) []string {
	var files []string
	for _, name := range model.KustomizationNames {
		if file := path.Join(folder, name); s.IsFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// Content reads a file. What is wrong with the file is a [*model.Problem]; any other error is the tree's.
func (s *Listing) Content(name string) ([]byte, error) {
	src, err := s.Read(name)
	for _, cause := range []error{ErrTooLarge, fs.ErrPermission, fs.ErrNotExist} {
		if errors.Is(err, cause) {
			return nil, &model.Problem{File: name, Message: cause.Error()}
		}
	}
	return src, err
}

// Identity names a file with its content.
func (s *Listing) Identity(name string) (string, error) {
	if m, rest := s.mountOf(name); m != nil {
		identity, err := m.files.Identity(rest)
		return m.folder + "/" + identity, err
	}
	if version := s.versions[name]; version != "" {
		return name + "\x00" + version + "\x00", nil
	}
	src, err := s.Content(name)
	sum := sha256.Sum256(src)
	return name + "\x00" + string(sum[:]) + "\x00", err
}

// parsedSize is how many times its text a parsed file takes in memory.
const parsedSize = 17

// Parsed returns what parse makes of a file, which it calls once for each content.
func Parsed[V any](s *Listing, known *lru.Cache[V], name string, parse func(name string, src []byte) (V, error)) (value V, err error) {
	key, err := s.Identity(name)
	if err != nil {
		return value, err
	}
	if value, ok := known.Get(key); ok {
		return value, nil
	}
	src, err := s.Content(name)
	if err != nil {
		return value, err
	}
	if value, err = parse(name, src); err == nil {
		known.Put(key, value, len(src)*parsedSize)
	}
	return value, err
}

// Read implements [Tree].
func (s *Listing) Read(name string) ([]byte, error) {
	if m, rest := s.mountOf(name); m != nil {
		return m.files.Read(rest)
	}
	return s.read(name)
}

// Files implements [Tree].
func (s *Listing) Files() ([]File, error) {
	files := make([]File, len(s.Paths))
	for i, name := range s.Paths {
		files[i] = File{Path: name, Version: s.versions[name]}
	}
	return files, nil
}
