package artifact

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/intact/intact/internal/lru"
)

const (
	maxOnDisk   = 2 << 30
	maxInMemory = 256 << 20
	// blockSize is the least that a file is taken to occupy.
	blockSize = 4 << 10

	blobPrefix, recordPrefix, tempPrefix = "sha256-", "ref-", "tmp-"
)

var (
	hexSum = regexp.MustCompile(`^[0-9a-f]{64}$`)
	// storeFile matches all that the store may delete, whatever folder it was given.
	storeFile = regexp.MustCompile(`^((sha256|ref)-[0-9a-f]{64}|tmp-\d+)$`)
)

// record is what a reference led to.
type record struct {
	Version, Digest string
	// Sum is the SHA-256 of the blob, which is a zip file of a commit if Tree is set.
	Sum   string
	Tree  bool
	Asked time.Time
}

// store keeps blobs under their hashes, and records under the hashes of their keys, which may have credentials.
//
// A file appears by a rename, so processes need no lock. Its time is the last full hour in which it was used and found
// sound. So a blob is hashed once an hour, or after anything has written to it, and otherwise not read until a build needs it.
type store struct {
	dir   string
	limit int64
	// memory has what could not be written, by file name.
	memory *lru.Cache[[]byte]

	mu sync.Mutex
	// room is how much may be written before the folder is measured again.
	room int64
}

func newStore(dir string) *store {
	return &store{dir: dir, limit: maxOnDisk, memory: lru.New[[]byte](maxInMemory)}
}

func sumOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func thisHour() time.Time { return time.Now().Truncate(time.Hour) }

func (s *store) path(name string) string { return filepath.Join(s.dir, name) }

// record finds a sound record with a sound blob.
func (s *store) record(key string) (found record, ok bool) {
	name := recordPrefix + sumOf([]byte(key))
	text, inMemory := s.memory.Get(name)
	if !inMemory && s.dir != "" {
		text, _ = os.ReadFile(s.path(name))
		_ = os.Chtimes(s.path(name), time.Time{}, thisHour())
	}
	sum, text, _ := bytes.Cut(text, []byte("\n"))
	if string(sum) != sumOf(text) || json.Unmarshal(text, &found) != nil {
		return record{}, false
	}
	return found, s.has(found.Sum)
}

func (s *store) putRecord(key string, r record) {
	text, _ := json.Marshal(r)
	_, _ = s.save(recordPrefix+sumOf([]byte(key)), writing([]byte(sumOf(text)+"\n"+string(text))))
}

func (s *store) has(sum string) bool {
	if _, ok := s.memory.Get(blobPrefix + sum); ok {
		return true
	}
	if s.dir == "" || !hexSum.MatchString(sum) {
		return false
	}
	file, err := os.Open(s.path(blobPrefix + sum))
	if err != nil {
		return false
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.ModTime().Equal(thisHour()) {
		return true
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil || hex.EncodeToString(hash.Sum(nil)) != sum {
		return false
	}
	_ = os.Chtimes(file.Name(), time.Time{}, thisHour())
	return true
}

// blob returns a reader that holds no file open.
func (s *store) blob(sum string) (*io.SectionReader, error) {
	if content, ok := s.memory.Get(blobPrefix + sum); ok {
		return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), nil
	}
	info, err := os.Stat(s.path(blobPrefix + sum))
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(fileAt(s.path(blobPrefix+sum)), 0, info.Size()), nil
}

type fileAt string

func (f fileAt) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(f))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

func (s *store) remove(sum string) {
	if s.dir != "" {
		_ = os.Remove(s.path(blobPrefix + sum))
	}
}

func writing(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

func (s *store) put(content []byte) (sum string) {
	sum, _ = s.save("", writing(content)) // writing to memory cannot fail
	return sum
}

// save stores what write produces, as a blob if it has no name. If the disk fails it calls write again, for memory.
func (s *store) save(name string, write func(io.Writer) error) (sum string, err error) {
	// What is in memory would hide a newer file.
	if _, inMemory := s.memory.Get(name); !inMemory && s.dir != "" {
		if sum, err := s.saveFile(name, write); err == nil {
			return sum, nil
		}
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return "", err
	}
	sum = sumOf(content.Bytes())
	s.memory.Put(cmp.Or(name, blobPrefix+sum), content.Bytes(), content.Len())
	return sum, nil
}

func (s *store) saveFile(name string, write func(io.Writer) error) (sum string, err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(s.dir, tempPrefix)
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	hash := sha256.New()
	buffered := bufio.NewWriterSize(io.MultiWriter(file, hash), 64<<10)
	err = cmp.Or(write(buffered), buffered.Flush())
	size, _ := file.Seek(0, io.SeekCurrent)
	if err := cmp.Or(err, file.Close()); err != nil {
		return "", err
	}
	sum = hex.EncodeToString(hash.Sum(nil))
	name = cmp.Or(name, blobPrefix+sum)
	s.makeRoom(max(size, blockSize))
	// Its time is left as it is, so that its first use from the cache finds what a power cut may do to it.
	return sum, os.Rename(file.Name(), s.path(name))
}

// makeRoom deletes the least recently used files until one of the size fits.
func (s *store) makeRoom(size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.room -= size; s.room >= 0 {
		return
	}
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil || !storeFile.MatchString(entry.Name()):
		case !strings.HasPrefix(entry.Name(), tempPrefix):
			files, size = append(files, info), size+max(info.Size(), blockSize)
		case time.Since(info.ModTime()) > time.Hour:
			_ = os.Remove(s.path(entry.Name())) // its writer was killed
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	// Other processes write too, so the folder is measured again after a small part of the limit.
	s.room = s.limit / 32
	for _, file := range files {
		if size+s.room > s.limit && os.Remove(s.path(file.Name())) == nil {
			size -= max(file.Size(), blockSize)
		}
	}
}
