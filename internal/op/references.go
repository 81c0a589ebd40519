package op

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
)

func (m *migration) referenceWrites(r *manifest.Resource, moves bool) []manifest.Write {
	var writes []manifest.Write
	for _, ref := range r.References {
		if ref.To.Namespace == "" {
			// An implied namespace is the binding's own, and moves with it.
			if moves || r.Kind != "RoleBinding" {
				continue
			}
			ref.To.Namespace = cmp.Or(r.Namespace.Value, model.DefaultNamespace)
		}
		if m.follows(r, ref.To, ref.Field.Line) {
			writes = append(writes, manifest.Write{Field: ref.Field, Value: ref.Prefix + m.to + ref.Suffix})
		}
	}
	return writes
}

// findUses collects the values that name a namespace which objects leave, beyond the references that the index has.
func (m *migration) findUses() {
	left := map[string]bool{}
	m.byName = map[manifest.ObjectKey][]manifest.ObjectKey{}
	for _, keys := range []map[manifest.ObjectKey]bool{m.moved, m.stays} {
		for key := range keys {
			name := manifest.ObjectKey{Namespace: key.Namespace, Name: key.Name}
			m.byName[name] = append(m.byName[name], key)
			left[key.Namespace] = left[key.Namespace] || m.moved[key] && key.Namespace != "" && key.Namespace != m.to
		}
	}
	maps.DeleteFunc(left, func(_ string, is bool) bool { return !is })
	m.uses = map[*manifest.Resource][]manifest.NamespaceUse{}
	for _, file := range m.Files() {
		if file.Settings != nil || len(left) == 0 {
			continue
		}
		src := m.Text(file)
		for _, namespace := range slices.Sorted(maps.Keys(left)) {
			if !bytes.Contains(src, []byte(namespace)) {
				continue
			}
			for _, use := range file.NamespaceUses(src, namespace) {
				if use.Field != nil && !file.Encrypted {
					m.uses[use.Resource] = append(m.uses[use.Resource], use)
				} else {
					m.reportUse(file.Path, use)
				}
			}
		}
	}
}

// named lists the objects that a use may mean.
func (m *migration) named(to manifest.ObjectKey) []manifest.ObjectKey {
	return slices.DeleteFunc(slices.Clone(m.byName[manifest.ObjectKey{Namespace: to.Namespace, Name: to.Name}]), func(key manifest.ObjectKey) bool {
		return to.Kind != "" && key.Kind != to.Kind || to.Group != "" && key.Group != "" && key.Group != to.Group
	})
}

func (m *migration) isMoved(key manifest.ObjectKey) bool { return m.moved[key] }

// reportUse lists a use that stays, if it is among the chosen or names an object that moves.
func (m *migration) reportUse(file string, use manifest.NamespaceUse) {
	if use.Resource != nil && isLeftAlone(use.Resource) {
		return
	}
	if m.chosen.resources[use.Resource] || m.chosen.hasFile(file) || slices.ContainsFunc(m.named(use.To), m.isMoved) {
		m.Skip(use.Skip(file, "a value here names the namespace being left, and is not changed; edit it by hand if it should follow"))
	}
}

// useWrites adds the references among the uses of r that follow their objects.
func (m *migration) useWrites(r *manifest.Resource, writes []manifest.Write) []manifest.Write {
	written := map[int]bool{}
	for _, w := range writes {
		written[w.Field.Origin] = written[w.Field.Origin] || !w.Field.Borrowed
	}
	for _, use := range m.uses[r] {
		to, named := use.To, m.named(use.To)
		moving := slices.IndexFunc(named, m.isMoved)
		if moving >= 0 {
			to = named[moving]
		}
		to.Kind = cmp.Or(to.Kind, "the object")
		switch {
		case written[use.Field.Origin]: // an alias follows its anchor
		case moving >= 0 && (use.Field.Borrowed || slices.ContainsFunc(named, func(key manifest.ObjectKey) bool { return !m.moved[key] })):
			m.reportUse(r.File, use)
		case m.follows(r, to, use.Line):
			written[use.Field.Origin] = true
			writes = append(writes, manifest.Write{Field: use.Field, Value: m.to + use.Suffix})
		}
	}
	return writes
}

// follows decides on one reference from r, and reports those left behind.
func (m *migration) follows(r *manifest.Resource, to manifest.ObjectKey, line int) bool {
	what := fmt.Sprintf("its reference to %s %s", to.Kind, to.Name)
	switch {
	case to.Namespace == m.to:
	case !m.moved[to]:
		if m.chosen.has(r) && m.leaving != "" && to.Namespace == m.leaving {
			m.Skip(r.Skip(line, fmt.Sprintf("%s stays in %s, because that object is not among those that move", what, m.leaving)))
		}
	case m.chosen.has(r):
		return true
	case m.stays[to]:
		m.Skip(r.Skip(line, what+" is outside the selection, and may mean another copy of that object, which stays"))
	case len(m.chosen.paths) > 0:
		m.Skip(r.Skip(line, what+", which moves, is outside the given paths; include its file to have it follow"))
	default:
		return true
	}
	return false
}

// dependencies returns r's depends-on list with the items that follow, and whether any does. An item is
// "group/namespaces/ns/kind/name" or, for a Namespace object, "/Namespace/name". Spacing is kept.
func (m *migration) dependencies(r *manifest.Resource) (string, bool) {
	list := r.Annotations.Set()[manifest.DependsOnKey]
	items := strings.Split(list.Value, ",")
	for i, item := range items {
		trimmed := strings.TrimSpace(item)
		parts := strings.Split(trimmed, "/")
		var key manifest.ObjectKey
		switch {
		case len(parts) == 5 && parts[1] == "namespaces":
			key = manifest.ObjectKey{GroupKind: manifest.GroupKind{Group: parts[0], Kind: parts[3]}, Namespace: parts[2], Name: parts[4]}
		case len(parts) == 3 && parts[1] == "Namespace":
			key = manifest.ObjectKey{GroupKind: manifest.GroupKind{Group: parts[0], Kind: parts[1]}, Name: parts[2]}
		default:
			continue
		}
		if m.follows(r, key, list.Line) {
			parts[2] = m.to
			items[i] = strings.Replace(item, trimmed, strings.Join(parts, "/"), 1)
		}
	}
	value := strings.Join(items, ",")
	return value, value != list.Value
}
