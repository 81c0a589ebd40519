package artifact

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/render"
)

// open lists a record's files, which are read only when a build asks for them.
func (c *Cache) open(r record, lasts time.Duration) answer {
	blob, err := c.store.blob(r.Sum)
	if err != nil {
		return answer{err: c.lost(r)}
	}
	fetched := render.Fetched{Version: r.Version, Digest: r.Digest}
	if !r.Tree {
		fetched.Files = c.oneFile(r, blob)
	} else if fetched.Files, err = c.tree(r, blob); err != nil {
		return answer{err: c.lost(r)}
	}
	return answer{fetched: fetched, until: c.now().Add(lasts)}
}

// lost makes the next Fetch a miss, after a blob has been deleted or damaged while it was in use.
func (c *Cache) lost(r record) error {
	c.store.remove(r.Sum)
	c.forget()
	return unavailable("its copy in the cache was deleted or damaged; try again")
}

func (c *Cache) oneFile(r record, blob *io.SectionReader) *filetree.Listing {
	return filetree.Fixed([]filetree.File{{Path: render.FetchedFile, Version: r.Sum}}, func(name string) ([]byte, error) {
		if name != render.FetchedFile {
			return nil, fs.ErrNotExist
		}
		content := make([]byte, min(blob.Size(), maxFile))
		if n, _ := blob.ReadAt(content, 0); sumOf(content[:n]) != r.Sum {
			return nil, c.lost(r)
		}
		return content, nil
	})
}

// tooLarge stands in a zip file for the version of a file that was left out.
const tooLarge = "too large"

// tree reads a zip file in which each comment is the file's version.
func (c *Cache) tree(r record, blob *io.SectionReader) (*filetree.Listing, error) {
	archive, err := zip.NewReader(blob, blob.Size())
	if err != nil {
		return nil, fmt.Errorf("open the files of %s: %w", r.Version, err)
	}
	files, byName := make([]filetree.File, len(archive.File)), make(map[string]*zip.File, len(archive.File))
	for i, file := range archive.File {
		files[i], byName[file.Name] = filetree.File{Path: file.Name, Version: file.Comment}, file
	}
	return filetree.Fixed(files, func(name string) ([]byte, error) {
		file := byName[name]
		if file == nil {
			return nil, fs.ErrNotExist
		} else if file.Comment == tooLarge {
			return nil, filetree.ErrTooLarge
		}
		reader, err := file.Open()
		if err != nil {
			return nil, c.lost(r)
		}
		defer reader.Close()
		content, err := io.ReadAll(reader) // which checks its CRC
		if err != nil {
			return nil, c.lost(r)
		}
		return content, nil
	}), nil
}
