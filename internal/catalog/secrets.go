package catalog

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/secret"
)

func (x *Index) collectSecrets(tree filetree.Tree, all []filetree.File) (*secret.Values, error) {
	var sources []secret.Sources
	for _, file := range x.Files {
		if !file.Secrets.IsEmpty() {
			sources = append(sources, file.Secrets)
		}
	}

	var text strings.Builder
	for _, file := range x.Files {
		text.WriteString(file.Path + "\n")
		for _, r := range file.Resources {
			text.WriteString(r.ID + "\n")
		}
	}
	for _, w := range x.AllWorkloads() {
		for _, c := range w.Containers {
			text.WriteString(c.Image + "\n")
		}
	}
	names := text.String()
	listed := func() ([]filetree.File, error) { return all, nil }
	return secret.New(func(value string) bool { return strings.Contains(names, value) }).With(secretTree(tree, listed), sources...)
}

// SecretsWith returns the secret values of the index's tree, and of both versions of some files.
func (x *Index) SecretsWith(tree filetree.Tree, files []model.FileChange) (*secret.Values, error) {
	return diff.WithSecretsOf(x.Secrets, secretTree(tree, tree.Files), files)
}

func secretTree(tree filetree.Tree, list func() ([]filetree.File, error)) secret.Tree {
	return secret.Tree{
		Paths: sync.OnceValues(func() (paths []string, err error) {
			files, err := list()
			for _, file := range files {
				paths = append(paths, file.Path)
			}
			return paths, err
		}),
		Read: func(path string) ([]byte, error) {
			content, err := tree.Read(path)
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, filetree.ErrTooLarge) || errors.Is(err, filetree.ErrIrregular) {
				return nil, nil // nor can it be rendered or shown
			}
			return content, err
		},
	}
}
