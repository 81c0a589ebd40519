package gitrepo

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

const (
	// maxPacks is how many packs may gather before the small ones are merged.
	maxPacks = 16
	// largePackSize is the size past which a pack is merged only if there are no smaller ones.
	largePackSize = 16 << 20
	deltaWindow   = 10
	// maxRepacked bounds the objects that are compressed anew in a merge, since the encoder holds them all.
	maxRepacked = 32 << 20
)

// compact merges the smallest packs when there are too many. It keeps every object, where go-git's RepackObjects
// drops the commits that are not pushed yet: see TestReadersAndBuiltCommitsSurviveFetchesAndMerging.
func (c *clone) compact() error {
	if names, err := c.packNames(); err != nil || len(names) <= maxPacks {
		return err
	}
	return c.withLock(func() error {
		names, err := c.packNames()
		if err != nil || len(names) <= maxPacks {
			return err
		}
		merged, err := c.smallestPacks(names)
		if err != nil {
			return err
		}
		pack, err := c.stage(func(w io.Writer) error { return c.merge(w, merged) })
		if err != nil {
			c.markForRecheck()
			return err
		}
		defer os.RemoveAll(pack.dir)
		if err := c.install(pack, merged); err != nil {
			return err
		}
		return c.removeUnusedFiles()
	})
}

// smallestPacks picks enough packs to halve their number, then any that are no larger than those together. So
// an object is rewritten only when its pack about doubles.
func (c *clone) smallestPacks(names []string) ([]string, error) {
	sizes := map[string]int64{}
	for _, name := range names {
		info, err := os.Stat(c.packPath(name + ".pack"))
		if err != nil {
			return nil, err
		}
		sizes[name] = info.Size()
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	var total int64
	for i, name := range names {
		if len(names)-i < maxPacks/2 && sizes[name] > min(total, largePackSize) {
			return names[:i], nil
		}
		total += sizes[name]
	}
	return names, nil
}

// merge writes one pack with the objects of several.
func (c *clone) merge(w io.Writer, packs []string) error {
	hashes, err := c.objectsIn(packs)
	if err != nil {
		return err
	}
	storage := filesystem.NewStorage(osfs.New(c.dir), cache.NewObjectLRUDefault())
	defer storage.Close()
	var total int64
	for _, hash := range hashes {
		size, err := storage.EncodedObjectSize(hash)
		if err != nil {
			return err
		}
		if total += size; total > maxRepacked {
			return c.concatenate(w, packs)
		}
	}
	_, err = packfile.NewEncoder(w, storage, false).Encode(hashes, deltaWindow)
	return err
}

// concatenate copies the packs' entries as they are, which holds since a delta's base is named by hash or by distance.
func (c *clone) concatenate(w io.Writer, packs []string) error {
	const headerSize = 12 // "PACK", the version and the count
	var entries []io.Reader
	var count uint32
	for _, name := range packs {
		file, err := os.Open(c.packPath(name + ".pack"))
		if err != nil {
			return err
		}
		defer file.Close()
		info, statErr := file.Stat()
		_, own, err := packfile.NewScanner(file).Header()
		if err := cmp.Or(statErr, err); err != nil {
			return err
		}
		entries, count = append(entries, io.NewSectionReader(file, headerSize, info.Size()-headerSize-sha1.Size)), count+own
	}
	header, sum := bytes.NewReader(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), count)), sha1.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), io.MultiReader(header, io.MultiReader(entries...))); err != nil {
		return err
	}
	_, err := w.Write(sum.Sum(nil))
	return err
}

func (c *clone) objectsIn(packs []string) ([]plumbing.Hash, error) {
	hashes := map[plumbing.Hash]bool{}
	for _, name := range packs {
		index, err := c.index(name)
		if err != nil {
			return nil, err
		}
		entries, err := index.Entries()
		if err != nil {
			return nil, err
		}
		for {
			entry, err := entries.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
			hashes[entry.Hash] = true
		}
	}
	return slices.Collect(maps.Keys(hashes)), nil
}
