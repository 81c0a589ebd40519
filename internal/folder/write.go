package folder

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

// Staging waits on the disk, not on the processor.
const stagedAtOnce = 16

// Write puts the plan's files in place, all or none. It refuses if one of them
// is no longer what the plan was made from.
func (p *Plan) Write(ctx context.Context) error { return p.folder.write(ctx, p.Files) }

func (f *Folder) write(ctx context.Context, files []model.FileChange) error {
	w, err := f.stage(ctx, files)
	if err != nil {
		return err
	}
	defer w.close()
	if err := w.verify(); err != nil {
		return err
	}
	return w.swap()
}

// write is a plan whose new bytes wait in temporary files beside their targets.
type write struct {
	root  *os.Root
	files []stagedFile
}

type stagedFile struct {
	model.FileChange
	// was is nil for a file that is created, and temporary is empty for one that is deleted.
	was       fs.FileInfo
	temporary string
}

func (f *Folder) stage(ctx context.Context, files []model.FileChange) (*write, error) {
	root, err := os.OpenRoot(f.root)
	if err != nil {
		return nil, err
	}
	w := &write{root: root, files: make([]stagedFile, len(files))}
	var group errgroup.Group
	group.SetLimit(stagedAtOnce)
	for i, change := range files {
		file := &w.files[i]
		file.FileChange = change
		group.Go(func() (err error) {
			// A file that has gone is for verify to report.
			file.was, _ = root.Lstat(file.Path)
			if file.After != nil && ctx.Err() == nil {
				if file.temporary, err = w.writeBeside(file, file.After); err != nil {
					return fmt.Errorf("cannot write %s, so no file was changed: %w", file.Path, cause(err))
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

// writeBeside makes a temporary file with the mode and owner of the one that it will replace.
func (w *write) writeBeside(file *stagedFile, content []byte) (name string, err error) {
	mode := fs.FileMode(0o666)
	if file.was != nil {
		mode = 0o600
	}
	name = path.Join(path.Dir(file.Path), ".intact-"+strings.ToLower(rand.Text()[:12])+".tmp")
	temporary, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	_, err = temporary.Write(content)
	if err == nil && file.was != nil {
		// A change of owner clears the set-ID bits, so it comes first.
		keepOwner(temporary, file.was)
		err = temporary.Chmod(file.was.Mode())
	}
	if err = errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		_ = w.root.Remove(name)
		return "", err
	}
	return name, nil
}

// verify reads as the plan did, so a file that became a link is refused too.
func (w *write) verify() error {
	tree := filetree.Dir(w.root.Name())
	for _, file := range w.files {
		now, err := tree.Read(file.Path)
		missing := errors.Is(err, fs.ErrNotExist)
		if err != nil && !missing {
			return fmt.Errorf("%w; no file was changed", err)
		}
		if missing != (file.Before == nil) || !bytes.Equal(now, file.Before) {
			return &model.Refusal{Reason: model.ReasonRefused, File: file.Path,
				Message: "the file changed after it was read, so no file was changed; run the command again"}
		}
	}
	return nil
}

func (w *write) swap() error {
	for i := range w.files {
		file := &w.files[i]
		if err := w.place(file.temporary, file.Path); err != nil {
			if stuck := w.undo(w.files[:i]); stuck != nil {
				return fmt.Errorf("cannot replace %s: %w\n%w", file.Path, cause(err), stuck)
			}
			return fmt.Errorf("cannot replace %s, so no file was changed: %w", file.Path, cause(err))
		}
		file.temporary = ""
	}
	return nil
}

// place renames a temporary file to target or, given none, removes target.
func (w *write) place(temporary, target string) error {
	if temporary == "" {
		return w.root.Remove(target)
	}
	return w.root.Rename(temporary, target)
}

func (w *write) undo(done []stagedFile) error {
	var failures []error
	for i := range done {
		file := &done[i]
		var err error
		if file.Before != nil {
			file.temporary, err = w.writeBeside(file, file.Before)
		}
		if err == nil {
			err = w.place(file.temporary, file.Path)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s was changed and cannot be put back: %w", file.Path, cause(err)))
		}
	}
	return errors.Join(failures...)
}

func (w *write) close() {
	for _, file := range w.files {
		if file.temporary != "" {
			_ = w.root.Remove(file.temporary)
		}
	}
	_ = w.root.Close()
}

// cause drops the temporary file's name, which means nothing to the reader.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
