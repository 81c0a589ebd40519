package filetree

import (
	"io/fs"
)

// Memory is a tree of the files that it holds.
type Memory map[string][]byte

func (m Memory) Files() ([]File, error) {
	files := make([]File, 0, len(m))
	for name := range m {
		files = append(files, File{Path: name})
	}
	return files, nil
}

func (m Memory) Read(name string) ([]byte, error) {
	if src, ok := m[name]; ok {
		return src, nil
	}
	return nil, fs.ErrNotExist
}
