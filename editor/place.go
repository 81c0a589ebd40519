package editor

import (
	"slices"
)

// Place adds an entry to the mapping at path, which must exist. It goes before
// the entry that next selects, a [Key] or an [Occurrence], and above the comments
// on top of that one. When next is the zero Step, or selects nothing, it goes last.
//
// Unlike [Insert], Place may override a key that only a merge key supplies. A key
// that the mapping has itself is refused with [ErrExists].
func Place(path Path, entry Field, next Step) Edit {
	return Edit{op: opPlace, path: slices.Clone(path), value: Mapping(entry), next: next}
}

func (d *draft) place(e Edit) *Error {
	t, err := d.find(d.roots[e.document], e.path)
	switch {
	case err != nil:
		return err
	case !t.complete():
		return notFound(t.at, e.path)
	case t.shared != nil:
		return t.shared
	case t.last().kind != KindMapping:
		return refuse(t.at, ErrType, "%s is of type %s, not a mapping; check the path against the file", e.path.describe(), t.last().kind)
	}
	mapping, field := t.last(), e.value.fields[0]
	d.open(mapping)
	if len(mapping.byKey[field.Key]) > 0 {
		return refuse(t.at, ErrExists, "%s already exists; set it instead", e.path.Join(Key(field.Key)))
	}
	var next *entry
	named := e.next != Step{} && (e.next.kind == keyStep || e.next.kind == occurrenceStep)
	if own := mapping.byKey[e.next.key]; named && 0 <= e.next.index && e.next.index < len(own) {
		next = own[e.next.index]
	}
	mapping.insert(next, field.Key, field.Value)
	return nil
}
