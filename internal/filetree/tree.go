// Package filetree presents one version of a repository as files: a folder, a commit, or texts in memory.
package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// ErrTooLarge is what a [Tree] returns, possibly wrapped, for a file past the
// size limit. Such a file is a [model.Problem].
var ErrTooLarge = errors.New("file is larger than the limit of 16 MiB")

// ErrIrregular is what a folder's [Tree] returns, wrapped, for a link, a folder or a device.
var ErrIrregular = errors.New("not a regular file")

// Tree is one version of a repository. Paths are relative and use slashes.
type Tree interface {
	// Files lists the tree. It may include files that are not manifests.
	Files() ([]File, error)
	// Read returns a file's bytes, or fs.ErrNotExist or ErrTooLarge. It is
	// safe for concurrent use.
	Read(path string) ([]byte, error)
}

// File is an entry of a [Tree].
type File struct {
	Path string
	// Version identifies the content, as a blob hash does. A file without one
	// is read again for every index.
	Version string
	// Unlisted marks a folder whose files could not be listed, which is a [model.Problem].
	Unlisted bool
	// Link marks a symbolic link, which is listed only where ignoring it would lift a guard.
	Link bool
}

// Dir returns the tree of regular files under a folder. It leaves out
// dot-folders and does not follow symbolic links below root.
func Dir(root string) Tree { return dir{root: root} }

// DirWith is [Dir] with one folder that is listed even if it is a dot-folder, or inside one.
func DirWith(root, folder string) Tree { return dir{root, folder} }

type dir struct{ root, within string }

func (d dir) Files() ([]File, error) {
	var files []File
	err := fs.WalkDir(os.DirFS(d.root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist) && path != ".":
			// Another program removed the folder meanwhile.
		case (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrInvalid)) && path != ".":
			files = append(files, File{Path: path, Unlisted: true})
		case err != nil:
			return err
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") && !model.Within(d.within, path):
			return fs.SkipDir
		case entry.Type().IsRegular():
			files = append(files, File{Path: path})
		case path == model.SettingsFile && !entry.IsDir():
			files = append(files, File{Path: path, Link: true})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", d.root, err)
	}
	return files, nil
}

func (d dir) Read(path string) ([]byte, error) {
	missing := &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	if !fs.ValidPath(path) {
		return nil, missing
	}
	name := d.root
	var info fs.FileInfo
	for part := range strings.SplitSeq(path, "/") {
		name = filepath.Join(name, part)
		var err error
		if info, err = os.Lstat(name); err != nil {
			return nil, err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return nil, fmt.Errorf("read %s: %w; symbolic links are not followed", path, ErrIrregular)
		}
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("read %s: %w", path, ErrIrregular)
	}
	if info.Size() > yamlsrc.MaxFileSize {
		return nil, ErrTooLarge
	}
	return os.ReadFile(name)
}

// ReadIfExists returns nil for a file that is not there, and a refusal for one that is too large.
func ReadIfExists(tree Tree, path string) ([]byte, error) {
	content, err := tree.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.Is(err, ErrTooLarge):
		return nil, model.Refused(model.Location{File: path}, "%v", err)
	}
	return content, err
}
