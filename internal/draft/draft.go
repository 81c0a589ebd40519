// Package draft collects the edits that a list of steps asks for, so that each step sees the
// results of those before it and each file goes through the editor once. It writes nothing.
package draft

import (
	"maps"
	"slices"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

// Draft is a tree as the steps so far have left it.
type Draft struct {
	// Index is that of the tree before any step.
	Index *catalog.Index
	tree  filetree.Tree
	files map[string]*fileDraft
	// names, images and charts are built on demand, and again after a flush.
	names  func() *catalog.Names
	images *Images
	charts *catalog.Charts
	// outdated files have pending annotations that change where their images are.
	outdated []*fileDraft

	outcomes []*Outcome
	skipped  []model.Skip
}

// New starts a draft of a tree, of which index must be the index.
func New(tree filetree.Tree, index *catalog.Index) *Draft {
	return &Draft{tree: tree, Index: index, files: map[string]*fileDraft{}, names: index.Names}
}

func (p *Draft) file(path string) *fileDraft {
	d := p.files[path]
	if d == nil {
		d = &fileDraft{scanned: p.Index.Whole().File(path)}
		if d.scanned == nil { // only the settings file is ever created
			d.scanned, d.isNew = manifest.Scan(model.SettingsFile, nil), true
		}
		p.files[path] = d
	}
	return d
}

// Files returns every manifest as of its last flush.
func (p *Draft) Files() []*manifest.File { return p.current(p.Index.Files) }

func (p *Draft) current(files []*manifest.File) []*manifest.File {
	all := slices.Clone(files)
	for i, file := range all {
		if d := p.files[file.Path]; d != nil {
			all[i] = d.scanned
		}
	}
	return all
}

// Text returns the bytes that one of [Draft.Files] describes, or nil if they cannot be read.
func (p *Draft) Text(file *manifest.File) []byte {
	if d := p.files[file.Path]; d != nil && d.loaded {
		return d.src
	}
	if src, err := p.tree.Read(file.Path); err == nil && manifest.Checksum(src) == file.Checksum {
		return src
	}
	return nil
}

// Find is [catalog.Names.Find] as of the last flush.
func (p *Draft) Find(id, file string, accept catalog.Accepts) (*manifest.Resource, error) {
	return p.names().Find(id, file, accept)
}

// Flush makes the pending edits and scans their files again, which outdates the resources found so far.
func (p *Draft) Flush() error {
	p.outdated = nil
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		p.outdated = append(p.outdated, p.files[path])
	}
	return p.RefreshSites()
}

// RefreshSites flushes only the files whose pending annotations change where images are.
func (p *Draft) RefreshSites() error {
	for _, d := range p.outdated {
		if err := p.flush(d); err != nil {
			return err
		}
	}
	p.outdated = nil
	return nil
}

// Skip reports what a bulk step leaves alone.
func (p *Draft) Skip(skips ...model.Skip) { p.skipped = append(p.skipped, skips...) }

// Finish makes the edits.
func (p *Draft) Finish() (*Result, error) {
	if err := p.Flush(); err != nil {
		return nil, err
	}
	return p.result(), nil
}

// Write sets fields of a resource. An alias is left to follow its anchor, which must have been
// written already. what names the fields in a refusal.
func (p *Draft) Write(r *manifest.Resource, writes []manifest.Write, what string, o *Outcome) error {
	d := p.file(r.File)
	for _, w := range writes {
		switch p.record(o, r, d); {
		case d.read(w.Field) == w.Value:
		case w.Field.Borrowed:
			return borrowed(r, w.Field, what)
		default:
			d.put(w, false, o)
		}
	}
	return nil
}

const encrypted = "the file is encrypted with sops, and an edit would break its checksum; change it with sops"

func borrowed(r *manifest.Resource, f *manifest.Field, what string) error {
	return model.Refused(model.Location{File: r.File, Line: f.Line}, "%s comes through an alias or merge key; change it at its anchor, on line %d", what, f.OriginLine)
}
