package filetree

import "io/fs"

// Memory is a tree of texts, by path.
type Memory map[string][]byte

// Files implements [Tree].
func (m Memory) Files() ([]File, error) {
	files := make([]File, 0, len(m))
	for name := range m {
		files = append(files, File{Path: name})
	}
	return files, nil
}

// Read implements [Tree].
func (m Memory) Read(name string) ([]byte, error) {
	if src, ok := m[name]; ok {
		return src, nil
	}
	return nil, fs.ErrNotExist
}
