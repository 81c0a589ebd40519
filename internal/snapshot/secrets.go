package snapshot

import (
	"strings"

	"github.com/intact/intact/internal/model"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/secret"
)

// Secrets returns the secret values of the whole tree.
func (s *Snapshot) Secrets() *secret.Values {
	index := s.Whole()
	var names strings.Builder
	var sources []secret.Sources
	tree := secret.Tree{Paths: index.Paths(), Read: func(path string) ([]byte, error) {
		content, _ := s.Tree.Read(path)
		return content, nil
	}}
	for _, file := range index.Files {
		content, _ := tree.Read(file.Path)
		sources = append(sources, diff.SecretSources(file.Path, content))
		names.WriteString(file.Path + "\n")
		for _, r := range file.Resources {
			names.WriteString(r.ID + "\n")
		}
	}
	known, _ := secret.New(func(value string) bool { return strings.Contains(names.String(), value) }).With(tree, sources...)
	return known
}

// SecretsWith returns the secret values of the tree, and of both versions of some files.
func (s *Snapshot) SecretsWith(files []model.FileChange) (*secret.Values, error) {
	return diff.WithSecretsOf(s.Secrets(), secret.Tree{Paths: s.Whole().Paths(), Read: func(path string) ([]byte, error) {
		content, _ := s.Tree.Read(path)
		return content, nil
	}}, files)
}
