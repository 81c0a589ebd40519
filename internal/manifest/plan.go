package manifest

import (
	"cmp"
	"maps"
	"slices"
)

// Plan works out what the operations do to the tree, of which index must be the
// index. Each operation sees the results of those before it, and if one is
// refused, with an [*Error], all are. Nothing is written.
//
// Time grows with the number of operations plus the size of the files that they
// touch. Only set-namespace, and an operation that follows a change to a
// HelmRelease's image mapping, go over the whole tree each time.
func Plan(tree Tree, index *Index, operations []Operation) (*Result, error) {
	if len(operations) == 0 {
		return nil, invalid("no operation given")
	}
	p := &planner{tree: tree, index: index, drafts: map[string]*draft{}}
	for _, op := range operations {
		if err := p.perform(op); err != nil {
			return nil, err
		}
	}
	if err := p.flushAll(); err != nil {
		return nil, err
	}
	return p.result(), nil
}

// planner holds the tree as the operations so far have left it.
type planner struct {
	tree   Tree
	index  *Index
	drafts map[string]*draft
	// names and images are built on demand, and dropped when edits outdate them.
	names  *catalog
	images *imageCatalog
	// outdated files have pending annotations that change where their images are.
	outdated []*draft

	effects []*effect
	skipped []Skip
}

func (p *planner) perform(op Operation) error {
	if op.Action != ActionAnnotate {
		if err := p.refreshSites(); err != nil {
			return err
		}
	}
	switch op.Action {
	case ActionAutomate, ActionDeautomate, ActionLock, ActionUnlock:
		return p.setState(op)
	case ActionAnnotate:
		return p.annotate(op)
	case ActionSetImage:
		if op.Workload == "" {
			return p.setImageEverywhere(op)
		}
		return p.setImage(op)
	case ActionSetPolicyImage:
		return p.setPolicyImage(op)
	case ActionSetNamespace:
		return p.setNamespace(op)
	case ActionPause, ActionResume:
		return p.setPaused(op)
	default:
		return invalid("%q is not an action: use automate, deautomate, lock, unlock, annotate, set-image, set-policy-image, set-namespace, pause or resume", op.Action)
	}
}

func (p *planner) draft(path string) *draft {
	d := p.drafts[path]
	if d == nil {
		d = &draft{summary: p.index.byPath[path]}
		if d.summary == nil { // only the settings file is ever created
			d.summary, d.isNew = p.index.settings, true
		}
		p.drafts[path] = d
	}
	return d
}

// summaries returns every file's summary as of its last flush.
func (p *planner) summaries() []*summary {
	all := slices.Clone(p.index.summaries)
	for i, s := range all {
		if d := p.drafts[s.path]; d != nil {
			all[i] = d.summary
		}
	}
	return all
}

func (p *planner) catalog() *catalog {
	if p.names == nil {
		p.names = p.index.catalog()
	}
	return p.names
}

func (p *planner) find(id, file string, accept accepts) (*resource, error) {
	found, err := p.catalog().find(id, file, accept)
	if err != nil {
		return nil, err
	}
	return p.draft(found.file).summary.resources[found.ordinal], nil
}

func (p *planner) flushAll() error {
	for _, path := range slices.Sorted(maps.Keys(p.drafts)) {
		if err := p.flush(p.drafts[path]); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) skip(r *resource, line int, reason string) {
	p.skipped = append(p.skipped, Skip{File: r.file, Line: cmp.Or(line, r.line), Resource: r.id, Reason: reason})
}

// selection is the part of the tree that an operation's Paths and Selection name.
type selection struct {
	paths     map[string]bool
	resources map[*resource]bool
}

func (p *planner) selection(op Operation) (selection, error) {
	chosen := selection{paths: map[string]bool{}, resources: map[*resource]bool{}}
	paths := op.Paths
	if op.Workload != "" {
		op.Selection = append(slices.Clip(op.Selection), Target{op.Workload, op.File})
	} else if op.File != "" {
		paths = append(slices.Clip(paths), op.File)
	}
	for _, name := range paths {
		name = cleanPath(name)
		if chosen.paths[name] = true; name != "." && !p.index.holds(name) {
			files := slices.Collect(maps.Keys(p.index.byPath))
			near := nearest(name, files)
			return selection{}, &Error{Reason: ReasonNotFound, Candidates: near,
				Message: "no manifest is at or under " + name + suggestion(near, "; give a path from the repository's root")}
		}
	}
	for _, target := range op.Selection {
		r, err := p.find(target.Workload, target.File, anyResource)
		if err != nil {
			return selection{}, err
		}
		chosen.resources[r] = true
	}
	return chosen, nil
}

func (s selection) has(r *resource) bool { return s.resources[r] || s.hasFile(r.file) }

func (s selection) hasFile(file string) bool {
	if len(s.paths)+len(s.resources) == 0 {
		return true
	}
	for name := range ancestors(file) {
		if s.paths[name] {
			return true
		}
	}
	return false
}
