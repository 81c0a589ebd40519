package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

var errClosed = errors.New("the snapshot is closed")

// Snapshot is the regular files of one commit; symbolic links and submodules count as absent. Later fetches
// neither change it nor wait for it. It keeps files open until Close.
type Snapshot struct {
	root plumbing.Hash

	mu      sync.Mutex
	objects *objects // nil once closed
}

// File is a path from the repository's root, with forward slashes, and the hash of its content.
type File struct {
	Path, Blob string
}

// Snapshot opens a commit that was fetched or built. Any other is ErrNoCommit.
func (r *Repository) Snapshot(commit string) (*Snapshot, error) {
	o, err := r.clone.open()
	if err != nil {
		return nil, err
	}
	found, err := o.commitNamed(commit)
	if err != nil {
		_ = o.close()
		return nil, err
	}
	return &Snapshot{root: found.TreeHash, objects: o}, nil
}

// Files lists the files in byte order of their paths.
func (s *Snapshot) Files() ([]File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects == nil {
		return nil, errClosed
	}
	return s.objects.files(s.root)
}

// Read returns a file's content, which is never nil. An absent file is fs.ErrNotExist. One of more than limit
// bytes is ErrTooLarge, and is not loaded.
func (s *Snapshot) Read(path string, limit int64) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	blob, err := s.lookUp(path)
	if err != nil {
		return nil, err
	}
	if blob.IsZero() {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	size, err := s.objects.size(blob)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	if size > limit {
		return nil, failure(ErrTooLarge, "%s is too large: it has %d bytes, and the limit is %d", path, size, limit)
	}
	content, err := s.objects.content(blob)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return content, nil
}

// Blob returns the hash of a file's content, or "" when the file is absent.
func (s *Snapshot) Blob(path string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	blob, err := s.lookUp(path)
	if err != nil || blob.IsZero() {
		return "", err
	}
	return blob.String(), nil
}

// IsLink reports whether there is a symbolic link at a path. Files leaves those out.
func (s *Snapshot) IsLink(path string) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, err := s.entryAt(path)
	return entry.Mode == filemode.Symlink, err
}

// lookUp returns the zero hash for an absent file.
func (s *Snapshot) lookUp(path string) (plumbing.Hash, error) {
	entry, err := s.entryAt(path)
	if err != nil || !isFile(entry) {
		return plumbing.ZeroHash, err
	}
	return entry.Hash, nil
}

// entryAt is zero where there is none. Tree.FindEntry refuses names that git allows: see
// TestReadsANameWithAControlCharacter.
func (s *Snapshot) entryAt(path string) (object.TreeEntry, error) {
	if s.objects == nil {
		return object.TreeEntry{}, errClosed
	}
	entry := object.TreeEntry{Mode: filemode.Dir, Hash: s.root}
	for name := range strings.SplitSeq(path, "/") {
		if entry.Mode != filemode.Dir {
			return object.TreeEntry{}, nil
		}
		entries, err := s.objects.tree(entry.Hash)
		if err != nil {
			return object.TreeEntry{}, err
		}
		entry = entryNamed(entries, name)
	}
	return entry, nil
}

// Close releases the snapshot's files. It may be called more than once.
func (s *Snapshot) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects == nil {
		return nil
	}
	defer func() { s.objects = nil }()
	return s.objects.close()
}
