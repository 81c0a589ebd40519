package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// Go-git's own indexer reads every object into memory, and a delta's base several times over.
// This one streams them, so a repository's binaries cost disk and time only.

var errBadDelta = errors.New("the pack has a delta that does not fit its base")

// savePack stores the pack that write produces in dir, with its index, and returns their name.
// After an error it leaves files there.
func savePack(dir string, write func(io.Writer) error) (name string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	received := filepath.Join(dir, "received")
	if err := streamToFile(received, write); err != nil {
		return "", err
	}
	if err := verifyChecksum(received); err != nil {
		return "", err
	}
	index, err := indexPack(received)
	if err != nil {
		return "", err
	}
	name = "pack-" + plumbing.Hash(index.PackfileChecksum).String()
	return name, cmp.Or(
		streamToFile(filepath.Join(dir, name+".idx"), func(w io.Writer) error {
			_, err := idxfile.NewEncoder(w).Encode(index)
			return err
		}),
		os.Rename(received, filepath.Join(dir, name+".pack")))
}

func streamToFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	return cmp.Or(write(buffered), buffered.Flush(), file.Close())
}

// packEntry is an object of a pack. A delta has its kind and hash once it is resolved.
type packEntry struct {
	offset int64
	crc    uint32
	kind   plumbing.ObjectType
	hash   plumbing.Hash
}

type packIndexer struct {
	dir     string // for large objects
	scanner *packfile.Scanner
	index   idxfile.Writer
	// The deltas that wait for a base, which they name in one of two ways.
	byOffset map[int64][]packEntry
	byHash   map[plumbing.Hash][]packEntry
}

func indexPack(path string) (*idxfile.MemoryIndex, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	x := &packIndexer{dir: filepath.Dir(path), scanner: packfile.NewScanner(file), byOffset: map[int64][]packEntry{}, byHash: map[plumbing.Hash][]packEntry{}}
	whole, err := x.scan()
	if err != nil {
		return nil, err
	}
	checksum, err := x.scanner.Checksum()
	if err != nil {
		return nil, err
	}
	for _, entry := range whole {
		if deltas := x.add(entry); len(deltas) > 0 {
			content, err := x.inflate(entry.offset)
			if err != nil {
				return nil, err
			}
			if err := x.resolve(entry.kind, content, deltas); err != nil {
				return nil, err
			}
		}
	}
	if len(x.byOffset)+len(x.byHash) > 0 {
		return nil, packfile.ErrReferenceDeltaNotFound
	}
	if err := x.index.OnFooter(checksum); err != nil {
		return nil, err
	}
	return x.index.Index()
}

// scan returns the objects that are no deltas, and notes those that are.
func (x *packIndexer) scan() (whole []packEntry, err error) {
	_, count, err := x.scanner.Header()
	if err != nil {
		return nil, err
	}
	for range count {
		header, err := x.scanner.NextObjectHeader()
		if err != nil {
			return nil, err
		}
		entry, hasher := packEntry{offset: header.Offset, kind: header.Type}, plumbing.NewHasher(header.Type, header.Length)
		if _, entry.crc, err = x.scanner.NextObject(hasher); err != nil {
			return nil, err
		}
		switch header.Type {
		case plumbing.OFSDeltaObject:
			x.byOffset[header.OffsetReference] = append(x.byOffset[header.OffsetReference], entry)
		case plumbing.REFDeltaObject:
			x.byHash[header.Reference] = append(x.byHash[header.Reference], entry)
		default:
			entry.hash = hasher.Sum()
			whole = append(whole, entry)
		}
	}
	return whole, x.index.OnHeader(count)
}

// add indexes an object, and returns the deltas that waited for it.
func (x *packIndexer) add(entry packEntry) []packEntry {
	x.index.Add(entry.hash, uint64(entry.offset), entry.crc)
	deltas := slices.Concat(x.byOffset[entry.offset], x.byHash[entry.hash])
	delete(x.byOffset, entry.offset)
	delete(x.byHash, entry.hash)
	return deltas
}

// resolve indexes deltas on one base, and those on them in turn. It closes the base.
func (x *packIndexer) resolve(kind plumbing.ObjectType, base *spool, deltas []packEntry) error {
	defer base.close()
	for i, entry := range deltas {
		content, hash, err := x.apply(kind, base, entry.offset)
		if err != nil {
			return err
		}
		if entry.hash = hash; i == len(deltas)-1 {
			base.close() // or a long chain would hold all its links
		}
		if err := x.resolve(kind, content, x.add(entry)); err != nil {
			return err
		}
	}
	return nil
}

func (x *packIndexer) inflate(offset int64) (*spool, error) {
	header, err := x.scanner.SeekObjectHeader(offset)
	if err != nil {
		return nil, err
	}
	return newSpool(x.dir, header.Length, func(w io.Writer) error {
		_, _, err := x.scanner.NextObject(w)
		return err
	})
}

func (x *packIndexer) apply(kind plumbing.ObjectType, base *spool, offset int64) (*spool, plumbing.Hash, error) {
	delta, err := x.inflate(offset)
	if err != nil {
		return nil, plumbing.ZeroHash, err
	}
	defer delta.close()
	steps := bufio.NewReaderSize(delta, 512)
	baseSize, baseErr := binary.ReadUvarint(steps)
	size, sizeErr := binary.ReadUvarint(steps)
	if baseErr != nil || sizeErr != nil || int64(baseSize) != base.Size() || int64(size) < 0 {
		return nil, plumbing.ZeroHash, errBadDelta
	}
	hasher := plumbing.NewHasher(kind, int64(size))
	content, err := newSpool(x.dir, int64(size), func(w io.Writer) error { return applyDelta(io.MultiWriter(w, hasher), int64(size), base, steps) })
	return content, hasher.Sum(), err
}

// applyDelta writes size bytes. Each step copies a range of the base, or the bytes that follow it: see gitformat-pack(5).
func applyDelta(w io.Writer, size int64, base io.ReaderAt, steps *bufio.Reader) error {
	buffer := make([]byte, min(size+1, 32<<10))
	for size > 0 {
		step, err := steps.ReadByte()
		from, length := io.Reader(steps), int64(step)
		if step&0x80 != 0 {
			var fields [8]byte // the offset, then the length
			for i := 0; i < 7 && err == nil; i++ {
				if step&(1<<i) != 0 {
					fields[i], err = steps.ReadByte()
				}
			}
			length = cmp.Or(int64(binary.LittleEndian.Uint32(fields[4:])), 0x10000)
			from = io.NewSectionReader(base, int64(binary.LittleEndian.Uint32(fields[:4])), length)
		}
		if size -= length; err != nil || length == 0 || size < 0 {
			return errBadDelta
		}
		if copied, err := io.CopyBuffer(w, io.LimitReader(from, length), buffer); err != nil || copied < length {
			return cmp.Or(err, errBadDelta)
		}
	}
	if _, err := steps.ReadByte(); !errors.Is(err, io.EOF) {
		return errBadDelta
	}
	return nil
}

// maxSpoolInMemory is the size past which an object goes to a file.
const maxSpoolInMemory = 1 << 20

// spool is the content of an object.
type spool struct {
	*io.SectionReader
	file *os.File
}

func newSpool(dir string, size int64, write func(io.Writer) error) (*spool, error) {
	if size <= maxSpoolInMemory {
		content := bytes.NewBuffer(make([]byte, 0, size))
		err := write(content)
		return &spool{SectionReader: io.NewSectionReader(bytes.NewReader(content.Bytes()), 0, size)}, err
	}
	file, err := os.CreateTemp(dir, "object")
	if err != nil {
		return nil, err
	}
	s, buffered := &spool{io.NewSectionReader(file, 0, size), file}, bufio.NewWriterSize(file, 64<<10)
	if err := cmp.Or(write(buffered), buffered.Flush()); err != nil {
		s.close()
		return nil, fmt.Errorf("unpacking an object of %d bytes: %w", size, err)
	}
	return s, nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	*s = spool{}
}
