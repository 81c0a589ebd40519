package gitrepo

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/gofrs/flock"
)

var errBadChecksum = errors.New("the pack is incomplete or damaged")

// fileState changes when a file is written to.
type fileState struct {
	size, modified int64
}

// repair resets the clone if files have gone or changed since it was opened.
func (c *clone) repair() error {
	if lock := flock.New(c.dir + ".lock"); lock.RLock() == nil {
		if err := errors.Join(c.verify(), lock.Close()); err == nil {
			return nil
		}
	}
	return c.withLock(func() error {
		if c.verify() == nil {
			return nil
		}
		return c.reset()
	})
}

// verify checks each pack and index that is new, or was written to since it was last checked.
func (c *clone) verify() error {
	names, err := c.packNames()
	if err != nil {
		return err
	}
	var paths []string
	for _, name := range names {
		paths = append(paths, c.packPath(name+".idx"), c.packPath(name+".pack"))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.verified, func(path string, _ fileState) bool { return !slices.Contains(paths, path) })
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		if now := (fileState{info.Size(), info.ModTime().UnixNano()}); c.verified[path] != now {
			if err := verifyChecksum(path); err != nil {
				return err
			}
			c.verified[path] = now
		}
	}
	_, err = os.ReadDir(c.packDir())
	return err
}

// markForRecheck makes the next fetch check every file, since a failing disk changes neither size nor time.
func (c *clone) markForRecheck() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.verified)
}

func (c *clone) readError(cause error) error {
	c.markForRecheck()
	// Not wrapped: a missing pack must not read as a file that the commit does not have.
	return failure(ErrClone, "reading the clone in %s, which the next fetch repairs: %v", c.dir, cause)
}

// verifyChecksum checks the checksum that ends a pack or an index.
func verifyChecksum(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	sum := sha1.New()
	if _, err := io.CopyN(sum, file, info.Size()-sha1.Size); err != nil {
		return err
	}
	if stated, err := io.ReadAll(file); err != nil || !bytes.Equal(stated, sum.Sum(nil)) {
		return errBadChecksum
	}
	return nil
}
