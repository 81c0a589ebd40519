package manifest

import (
	"context"
	"errors"
)

var errPending = errors.New("manifest: not implemented yet")

// Indexer builds indexes. The zero value is ready, and safe for concurrent use.
type Indexer struct{}

// Index reads the tree.
func (*Indexer) Index(context.Context, Tree) (*Index, error) { return nil, errPending }

// Index is what a tree holds. It does not change once built.
type Index struct {
	Workloads []Workload
	Problems  []Problem
	Files     int
}

// Find returns the workload with an ID; file may be empty.
func (*Index) Find(id, file string) (Workload, error) { return Workload{}, errPending }

// IsManifest reports whether Intact reads the file.
func (*Index) IsManifest(path string) bool { return false }

// Plan works out what the operations change.
func Plan(tree Tree, index *Index, operations []Operation) (*Result, error) { return nil, errPending }

// CheckLocks refuses whole-file changes to a locked workload's images.
func CheckLocks(index *Index, tree Tree, files []FileChange) error { return errPending }

// Affected lists the resources whose bytes differ.
func Affected(index *Index, files []FileChange) []Target { return nil }
