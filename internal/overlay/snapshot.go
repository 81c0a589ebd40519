package overlay

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/intact/intact/internal/manifest"
)

// snapshot is a tree, or a tree with some files changed.
type snapshot struct {
	read func(name string) ([]byte, error)
	// versions has every listed file.
	versions map[string]string
	paths    []string
	changed  map[string][]byte
}

func newSnapshot(tree manifest.Tree) (*snapshot, error) {
	files, err := tree.Files()
	if err != nil {
		return nil, err
	}
	s := &snapshot{versions: make(map[string]string, len(files))}
	for _, file := range files {
		if !file.Unlisted {
			s.versions[file.Path] = file.Version
		}
	}
	s.paths = slices.Sorted(maps.Keys(s.versions))
	// A file is read once, so that its hash and its rendering agree even if it changes on disk.
	var reads sync.Map
	s.read = func(name string) ([]byte, error) {
		once, _ := reads.LoadOrStore(name, sync.OnceValues(func() ([]byte, error) { return tree.Read(name) }))
		return once.(func() ([]byte, error))()
	}
	return s, nil
}

func (s *snapshot) with(files []manifest.FileChange) *snapshot {
	next := &snapshot{versions: maps.Clone(s.versions), changed: map[string][]byte{}}
	for _, file := range files {
		if next.changed[file.Path], next.versions[file.Path] = file.After, ""; file.After == nil {
			delete(next.versions, file.Path)
		}
	}
	next.paths = slices.Sorted(maps.Keys(next.versions))
	next.read = func(name string) ([]byte, error) {
		content, changed := next.changed[name]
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

func (s *snapshot) isFile(name string) bool {
	_, listed := s.versions[name]
	if listed || !strings.Contains("/"+name, "/.") {
		return listed
	}
	// A tree need not list what is in dot-folders.
	_, err := s.read(name)
	return err == nil
}

// below lists the files in a folder and its subfolders.
func (s *snapshot) below(folder string) []string {
	if folder == "." {
		return s.paths
	}
	first, _ := slices.BinarySearch(s.paths, folder+"/")
	last, _ := slices.BinarySearch(s.paths, folder+"0") // '0' follows '/'
	return s.paths[first:last]
}

var kustomizationNames = [...]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func isKustomization(file string) bool {
	return slices.Contains(kustomizationNames[:], path.Base(file))
}

func (s *snapshot) kustomizationsIn(folder string) []string {
	var files []string
	for _, name := range kustomizationNames {
		if file := path.Join(folder, name); s.isFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// content reads a file. What is wrong with the file is a [*fault]; any other error is the tree's.
func (s *snapshot) content(name string) ([]byte, error) {
	src, err := s.read(name)
	for _, cause := range []error{manifest.ErrTooLarge, fs.ErrPermission, fs.ErrNotExist} {
		if errors.Is(err, cause) {
			return nil, &fault{File: name, Message: cause.Error()}
		}
	}
	return src, err
}

// identity names a file with its content.
func (s *snapshot) identity(name string) (string, error) {
	if version := s.versions[name]; version != "" {
		return name + "\x00" + version + "\x00", nil
	}
	src, err := s.content(name)
	sum := sha256.Sum256(src)
	return name + "\x00" + string(sum[:]) + "\x00", err
}

// parsed returns what parse makes of a file, which it calls once for each content.
func parsed[V any](s *snapshot, known *cache[V], name string, parse func(name string, src []byte) (V, error)) (value V, err error) {
	key, err := s.identity(name)
	if err != nil {
		return value, err
	}
	if value, ok := known.get(key); ok {
		return value, nil
	}
	src, err := s.content(name)
	if err != nil {
		return value, err
	}
	if value, err = parse(name, src); err == nil {
		known.put(key, value, len(src))
	}
	return value, err
}

// fault is something in the repository that keeps a root from building.
type fault manifest.Problem

func (f *fault) Error() string { return manifest.Problem(*f).String() }

func asFault(err error) (*fault, bool) { return errors.AsType[*fault](err) }

func within(file, folder string) bool {
	return folder == "." || file == folder || strings.HasPrefix(file, folder+"/")
}

// cleanFolder turns "./apps/" into "apps", and the root into ".".
func cleanFolder(name string) string { return path.Clean(strings.TrimLeft(name, "/")) }

// memory is a tree of the files that it holds.
type memory map[string][]byte

func (m memory) Files() ([]manifest.File, error) {
	files := make([]manifest.File, 0, len(m))
	for name := range m {
		files = append(files, manifest.File{Path: name})
	}
	return files, nil
}

func (m memory) Read(name string) ([]byte, error) {
	if src, ok := m[name]; ok {
		return src, nil
	}
	return nil, fs.ErrNotExist
}
