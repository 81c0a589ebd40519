package editor

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/intact/intact/internal/yamlsrc"
)

// applyAll makes edits in the draft. A run of them in one string parses its text once.
func (d *draft) applyAll(edits []Edit) *Error {
	for len(edits) > 0 {
		var err *Error
		run, depth := sameString(edits)
		if depth < 0 {
			run, err = edits[:1], d.apply(edits[0])
		} else {
			err = d.applyInside(run, depth)
		}
		if err != nil {
			if err.Path == nil {
				err.Path = slices.Clone(run[0].path)
			}
			return err
		}
		edits = edits[len(run):]
	}
	return nil
}

// check refuses an edit that is wrong whatever its document contains.
func (d *draft) check(e Edit) *Error {
	if e.op == 0 {
		return refuse(nil, ErrInvalid, "the edit is empty; make it with Set, Insert, Append or Delete")
	}
	if len(e.path) == 0 && (e.op == opInsert || e.op == opDelete) {
		return refuse(nil, ErrInvalid, "the path is empty; name the key or item to insert or delete")
	}
	// Other tools count these from the end, and a Delete would pass for done.
	if slices.ContainsFunc(e.path, func(s Step) bool { return s.index < 0 }) {
		return refuse(nil, ErrInvalid, "%s has a negative index; count from 0, at the start", e.path)
	}
	if e.document < 0 || e.document >= len(d.roots) {
		return refuse(nil, ErrNotFound, "there is no document %d; the file has %d, counted from 0", e.document, len(d.text.Documents))
	}
	return e.value.check(len(e.path))
}

// apply makes one edit in the draft.
func (d *draft) apply(e Edit) *Error {
	if err := d.check(e); err != nil {
		return err
	}
	if e.op == opPlace {
		return d.place(e)
	}
	t, err := d.find(d.roots[e.document], e.path)
	switch {
	case err != nil:
		return err
	case e.op == opDelete:
		return d.delete(t, e.prune)
	case e.op == opInsert && t.complete():
		return t.insertBefore(e.value)
	case e.op == opSet && t.complete() && d.equal(t.last(), e.value):
		return nil
	case t.shared != nil:
		return t.shared
	case e.op == opSet && t.complete():
		return d.set(t.last(), e.value, e.path)
	}
	return d.create(t, e)
}

func (t *resolvedPath) insertBefore(v Value) *Error {
	depth := len(t.path) - 1
	parent, next := t.nodes[depth], t.entries[depth]
	switch {
	case t.shared != nil && (t.sharedAt <= depth || t.shared.Reason == ErrMerge):
		return t.shared
	case parent.kind == KindMapping:
		return refuse(t.at, ErrExists, "%s already exists; set it instead", t.path)
	}
	parent.insert(next, "", v)
	return nil
}

// create adds what is missing between the end of the resolved path and the new value.
func (d *draft) create(t *resolvedPath, e Edit) *Error {
	parent, depth := t.last(), len(t.entries)
	path := t.path
	if e.op == opAppend {
		length := 0
		if t.complete() {
			length = d.open(parent).count
		}
		path = path.Join(Index(length))
	}
	need := KindList
	if kind := path[depth].kind; kind == keyStep || kind == occurrenceStep {
		need = KindMapping
	}
	switch {
	case parent.isTemplate():
		return templateError(parent.src, path[:depth])
	case parent.kind != need && parent.kind != KindNull:
		return refuse(t.at, ErrType, "%s is of type %s, not a %s; check the path against the file", path[:depth].describe(), parent.kind, need)
	}

	v := e.value
	for i := len(path) - 1; i >= depth; i-- {
		step, length := path[i], 0
		if i == depth {
			length = parent.entries.count
		}
		switch {
		case step.kind == keyStep && !utf8.ValidString(step.key):
			return refuse(nil, ErrInvalid, "the new key %q is not valid UTF-8", step.key)
		case step.kind == keyStep:
			v = Mapping(Field{step.key, v})
		case e.op != opSet && i == len(path)-1 && step == Index(length):
			v = List(v)
		default:
			return notFound(t.at, path[:i+1])
		}
	}
	if parent.kind == KindNull {
		return d.set(parent, v, path[:depth])
	}
	parent.insert(nil, v.fields[0].Key, v.fields[0].Value)
	return nil
}

// set makes n equal v, which it does not yet.
func (d *draft) set(n *node, v Value, path Path) *Error {
	switch {
	case n.isAlias():
		return aliasError(n.src, path)
	case n.isTemplate():
		return templateError(n.src, path)
	case n.kind == KindMapping && v.kind == KindMapping:
		return d.setMapping(n, v, path)
	case n.kind == KindList && v.kind == KindList:
		d.setList(n, v)
		return nil
	case isTagged(n.src) && strings.HasPrefix(n.src.Tag, "!!") && kindOf(n.src) != v.kind:
		return refuse(n.src, ErrType, "%s has the tag %s, which does not allow a value of type %s; remove the tag first", path.describe(), n.src.Tag, v.kind)
	}
	n.setValue(v)
	return nil
}

func (d *draft) setMapping(n *node, v Value, path Path) *Error {
	d.open(n)
	wanted := map[*entry]bool{}
	for _, field := range v.fields {
		switch own := n.byKey[field.Key]; {
		case len(own) == 0:
			n.insert(nil, field.Key, field.Value)
		case len(own) > 1:
			return duplicateError(own, path.Join(Key(field.Key)))
		case !d.equal(own[0].value, field.Value):
			if err := d.set(own[0].value, field.Value, path.Join(Key(field.Key))); err != nil {
				return err
			}
		}
		wanted[n.byKey[field.Key][0]] = true
	}
	unwanted := func(e *entry) bool { return !wanted[e] }
	n.entries, n.reshaped = listOf(slices.DeleteFunc(slices.Clone(n.entries.all()), unwanted)), true
	for name, own := range n.byKey {
		n.byKey[name] = slices.DeleteFunc(own, unwanted)
	}
	return nil
}

// setList keeps the items that are equal at either end and rewrites the rest.
// Editing those in place could leave a comment beside another item's value.
func (d *draft) setList(n *node, v Value) {
	old, fields := d.open(n).all(), v.fields
	head, tail := 0, 0
	for head < min(len(old), len(fields)) && d.equal(old[head].value, fields[head].Value) {
		head++
	}
	for head+tail < min(len(old), len(fields)) && d.equal(old[len(old)-1-tail].value, fields[len(fields)-1-tail].Value) {
		tail++
	}
	middle := newNode(Value{kind: KindList, fields: fields[head : len(fields)-tail]})
	n.entries = listOf(slices.Concat(old[:head], middle.entries.all(), old[len(old)-tail:]))
	n.reshaped, n.matches = true, nil
}

// equal reports whether every reader already takes n for v.
func (d *draft) equal(n *node, v Value) bool {
	n = d.resolve(n)
	if n.kind != v.kind || d.open(n).count != len(v.fields) {
		return false
	}
	entries := n.entries.all()
	for i, field := range v.fields {
		own := entries[i : i+1]
		if v.kind == KindMapping {
			own = n.byKey[field.Key]
		}
		if len(own) != 1 || !d.equal(own[0].value, field.Value) {
			return false
		}
	}
	if v.kind == KindString && !n.replaced && yamlsrc.IsPlain(n.src) && !isTagged(n.src) && looksTyped(n.text) {
		return false
	}
	return v.kind == KindNull || n.text == v.text
}
