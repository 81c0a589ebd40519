// Package draft collects the edits that a list of steps asks for, so that each step sees the
// results of those before it and each file goes through the editor once. It writes nothing.
package draft

import (
	"cmp"
	"maps"
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// Draft holds the tree as the operations so far have left it.
type Draft struct {
	Tree  filetree.Tree
	Index *catalog.Index
	files map[string]*FileDraft
	// Names and images are built on demand, and dropped when edits outdate them.
	Names  *catalog.Names
	images *imageCatalog
	// Outdated files have pending annotations that change where their images are.
	Outdated []*FileDraft

	Outcomes []*Outcome
	Skipped  []model.Skip
}

func (p *Draft) File(path string) *FileDraft {
	d := p.files[path]
	if d == nil {
		d = &FileDraft{Scanned: p.Index.Whole().File(path)}
		if d.Scanned == nil { // only the settings file is ever created
			d.Scanned, d.isNew = manifest.Scan(model.SettingsFile, nil), true
		}
		p.files[path] = d
	}
	return d
}

// Scanned returns every file's summary as of its last flush.
func (p *Draft) Scanned() []*manifest.File {
	all := slices.Clone(p.Index.Files)
	for i, s := range all {
		if d := p.files[s.Path]; d != nil {
			all[i] = d.Scanned
		}
	}
	return all
}

func (p *Draft) catalog() *catalog.Names {
	if p.Names == nil {
		p.Names = p.Index.Names()
	}
	return p.Names
}

func (p *Draft) Find(id, file string, accept catalog.Accepts) (*manifest.Resource, error) {
	found, err := p.catalog().Find(id, file, accept)
	if err != nil {
		return nil, err
	}
	return p.File(found.File).Scanned.Resources[found.Ordinal], nil
}

func (p *Draft) FlushAll() error {
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if err := p.flush(p.files[path]); err != nil {
			return err
		}
	}
	return nil
}

func (p *Draft) Skip(r *manifest.Resource, line int, reason string) {
	p.Skipped = append(p.Skipped, model.Skip{File: r.File, Line: cmp.Or(line, r.Line), Resource: r.ID, Reason: reason})
}

// New starts a draft of a tree, of which index must be the index.
func New(tree filetree.Tree, index *catalog.Index) *Draft {
	return &Draft{Tree: tree, Index: index, files: map[string]*FileDraft{}}
}

// Finish makes the edits.
func (p *Draft) Finish() (*Result, error) {
	if err := p.FlushAll(); err != nil {
		return nil, err
	}
	return p.result(), nil
}
