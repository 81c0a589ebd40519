package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// migration is one set-namespace operation at work.
type migration struct {
	*planner
	to string
	// leaving is the namespace that objects leave, or "" when none names one.
	leaving string
	chosen  selection
	all     []*resource
	// newIDs has the objects that move, and moved the same as references name them.
	newIDs map[*resource]string
	moved  map[objectKey]bool
	// stays has the objects that keep their namespace.
	stays map[objectKey]bool
	// reasons says why chosen objects do not move, unless a reference in them does.
	reasons map[*resource]string
}

func (p *planner) setNamespace(op Operation) error {
	if err := checkNamespace(op.Namespace); err != nil {
		return err
	}
	if err := p.flushAll(); err != nil {
		return err
	}
	chosen, err := p.selection(op)
	if err != nil {
		return err
	}
	m := &migration{
		planner: p, to: op.Namespace, leaving: op.From, chosen: chosen,
		newIDs: map[*resource]string{}, moved: map[objectKey]bool{}, stays: map[objectKey]bool{}, reasons: map[*resource]string{},
	}
	movable, err := m.survey()
	if err != nil {
		return err
	}
	if op.From == "" {
		if m.leaving, err = m.soleNamespace(movable); err != nil {
			return err
		}
	}
	m.decide(movable, op.From)
	if err := m.checkFrom(movable, op.From); err != nil {
		return err
	}
	if err := m.checkCollisions(); err != nil {
		return err
	}
	for _, r := range m.all {
		if err := m.rewrite(r); err != nil {
			return err
		}
	}
	if err := p.flushAll(); err != nil {
		return err
	}
	if len(m.newIDs) > 0 {
		p.names = newCatalog(p.summaries(), p.index.Problems)
	}
	return nil
}

// survey returns the chosen objects that can be in a namespace.
func (m *migration) survey() ([]*resource, error) {
	known := builtInScopes()
	for _, s := range m.summaries() {
		m.all = append(m.all, s.resources...)
		if m.chosen.hasFile(s.path) {
			m.skipped = append(m.skipped, s.nameless...)
		}
		if s.unreadable != nil && s.path != SettingsFile && m.chosen.hasFile(s.path) {
			m.skipped = append(m.skipped, Skip{File: s.path, Line: s.unreadable.Line, Resource: filePrefix + s.path,
				Reason: "the file cannot be read: " + s.unreadable.Message})
		}
	}
	for _, r := range m.all {
		if r.definition != nil && r.definition.scope != scopeUnknown {
			known[r.definition.groupKind] = r.definition.scope
		}
	}
	var movable []*resource
	objects := 0
	for _, r := range m.all {
		if !m.chosen.has(r) {
			continue
		}
		if !r.isFile {
			objects++
		}
		if reason := m.whyFixed(r, known); reason != "" {
			m.reasons[r] = reason
		} else if !r.isFile {
			movable = append(movable, r)
		}
	}
	if objects == 0 {
		return nil, &Error{Reason: ReasonNotFound, Problems: slices.DeleteFunc(slices.Clone(m.index.Problems), func(p Problem) bool { return !m.chosen.hasFile(p.File) }),
			Message: "no Kubernetes object was found to set a namespace on"}
	}
	return movable, nil
}

// isLeftAlone covers the objects in which nothing changes, not even a reference.
func isLeftAlone(r *resource) bool {
	local, marked := r.annotations.set()[localConfigKey]
	return r.inventory || marked && !local.isFalse()
}

func (m *migration) whyFixed(r *resource, known scopes) string {
	switch {
	case r.build != nil && r.build.namespace.value != "" && r.build.namespace.value != m.to:
		return fmt.Sprintf("this kustomization sets the namespace %s on all that it builds; edit line %d to change that", r.build.namespace.value, r.build.namespace.line)
	case r.build != nil:
		return ""
	case r.isFile:
		return "it is not a named Kubernetes object"
	case r.inventory:
		return "it is a kpt inventory object, and moving it would break pruning"
	case isLeftAlone(r):
		return "it is marked local-config, so it never reaches a cluster"
	case r.nameField != nil:
		return ""
	case known.of(r) == scopeCluster:
		return r.kind + " is cluster-scoped"
	case known.of(r) == scopeUnknown && r.namespace.value == "":
		return r.kind + " is an unknown kind and has no namespace; add its CRD to the repository, or give it a namespace by hand"
	}
	return ""
}

func (m *migration) soleNamespace(movable []*resource) (string, error) {
	named := map[string]bool{}
	for _, r := range movable {
		if name := r.namespace.value; name != "" && name != m.to && r.nameField == nil {
			named[name] = true
		}
	}
	names := slices.Sorted(maps.Keys(named))
	if len(names) > 1 {
		return "", &Error{Reason: ReasonAmbiguous, Candidates: names,
			Message: "these objects are in several namespaces; say which one to leave with --from: " + listed(names)}
	}
	return cmp.Or(names...), nil
}

// checkFrom keeps a misspelt namespace from reading as "nothing to do". A move that is done already passes.
func (m *migration) checkFrom(movable []*resource, from string) error {
	named := map[string]bool{}
	for _, r := range movable {
		if r.nameField != nil {
			named[r.name] = true
		} else {
			named[cmp.Or(r.namespace.value, defaultNamespace)] = true
		}
	}
	if from == "" || len(named) == 0 || named[from] || named[m.to] {
		return nil
	}
	names := slices.Sorted(maps.Keys(named))
	return &Error{Reason: ReasonNotFound, Candidates: names,
		Message: fmt.Sprintf("none of these objects is in %s; they are in %s", from, listed(names))}
}

func (m *migration) decide(movable []*resource, from string) {
	for _, r := range movable {
		now := r.namespace.value
		switch {
		case r.nameField != nil && r.name == m.to, r.nameField == nil && now == m.to:
		case r.nameField != nil && r.name != m.leaving:
			m.reasons[r] = "it is not the namespace being left"
		case r.nameField != nil:
			m.newIDs[r] = resourceID(now, r.kind, m.to)
			m.moved[objectKey{groupKind: groupKind{r.group, r.kind}, name: r.name}] = true
		case from != "" && now == "" && from != defaultNamespace:
			m.reasons[r] = "it names no namespace, and only objects in " + from + " move"
		case from != "" && now != "" && now != from:
			m.reasons[r] = fmt.Sprintf("it is in %s, and only objects in %s move", now, from)
		default:
			m.newIDs[r] = resourceID(m.to, r.kind, r.name)
			m.moved[r.key(cmp.Or(now, defaultNamespace))] = true
			// With no namespace of its own, it was applied to that of its neighbours.
			m.moved[r.key(cmp.Or(now, m.leaving, defaultNamespace))] = true
		}
	}
	for _, r := range m.all {
		if _, moves := m.newIDs[r]; !moves {
			m.stays[r.key(cmp.Or(r.namespace.value, defaultNamespace))] = true
		}
	}
}

func (r *resource) key(namespace string) objectKey {
	return objectKey{groupKind{r.group, r.kind}, namespace, r.name}
}

// rewrite edits one object's namespace and references, or reports why not.
func (m *migration) rewrite(r *resource) error {
	newID, moves := m.newIDs[r]
	e := &effect{
		action: ActionSetNamespace, target: Target{cmp.Or(newID, r.id), r.file}, line: r.line, file: r.file, object: m.to,
		detail: fmt.Sprintf("%s (%s): references follow to %s", r.id, r.file, m.to),
	}
	var writes []write
	if moves {
		own := cmp.Or(r.nameField, &r.namespace)
		writes = append(writes, write{own, m.to})
		e.detail = fmt.Sprintf("%s (%s): %s -> %s", r.id, r.file, cmp.Or(own.value, "no namespace"), m.to)
		if newID != r.id {
			e.formerID = r.id
		}
	}
	changed := false
	if !r.isFile && !isLeftAlone(r) {
		writes = append(writes, m.referenceWrites(r, moves)...)
		changed = m.rewriteDependencies(r, e)
	}
	// An anchor may be in a reference and its alias in the metadata.
	slices.SortStableFunc(writes, func(a, b write) int { return cmp.Compare(a.field.line, b.field.line) })
	for _, w := range writes {
		if err := m.put(r, w, e); err != nil {
			return err
		}
	}
	if changed || len(writes) > 0 {
		m.effects = append(m.effects, e)
	} else if reason, skipped := m.reasons[r]; skipped {
		m.skip(r, r.line, reason)
	}
	return nil
}

// put leaves an alias to follow its anchor, if that has changed already.
func (m *migration) put(r *resource, w write, e *effect) error {
	d := m.draft(r.file)
	switch {
	case d.read(w.field) == w.value:
	case w.field.borrowed:
		return &Error{Reason: ReasonRefused, File: r.file, Line: w.field.line, Message: fmt.Sprintf(
			"a namespace in %s comes through an alias or merge key; change it at its anchor, on line %d", r.id, w.field.originLine)}
	default:
		d.put(w, false, e)
	}
	return nil
}

func (m *migration) referenceWrites(r *resource, moves bool) []write {
	var writes []write
	for _, ref := range r.references {
		if ref.to.namespace == "" {
			// An implied namespace is the binding's own, and moves with it.
			if moves || r.kind != "RoleBinding" {
				continue
			}
			ref.to.namespace = cmp.Or(r.namespace.value, defaultNamespace)
		}
		if m.follows(r, ref.to, ref.field.line) {
			writes = append(writes, write{ref.field, ref.prefix + m.to + ref.suffix})
		}
	}
	return writes
}

func (m *migration) rewriteDependencies(r *resource, e *effect) bool {
	list := r.annotations.set()[dependsOnKey]
	value := rewriteDependsOn(list.Value, func(key objectKey) (string, bool) { return m.to, m.follows(r, key, list.Line) })
	if value == list.Value {
		return false
	}
	(&stateEdit{stateDraft: m.state(r), effect: e}).put(dependsOnKey, value)
	return true
}

// follows decides on one reference from r, and reports those left behind.
func (m *migration) follows(r *resource, to objectKey, line int) bool {
	what := fmt.Sprintf("its reference to %s %s", to.kind, to.name)
	switch {
	case to.namespace == m.to:
	case !m.moved[to]:
		if m.chosen.has(r) && m.leaving != "" && to.namespace == m.leaving {
			m.skip(r, line, fmt.Sprintf("%s stays in %s, because that object is not among those that move", what, m.leaving))
		}
	case m.chosen.has(r):
		return true
	case m.stays[to]:
		m.skip(r, line, what+" is outside the selection, and may mean another copy of that object, which stays")
	case len(m.chosen.paths) > 0:
		m.skip(r, line, what+", which moves, is outside the given paths; include its file to have it follow")
	default:
		return true
	}
	return false
}
