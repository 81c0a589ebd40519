package op

import (
	"cmp"
	"fmt"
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

const dependsOnKey = "config.kubernetes.io/depends-on"

// dependencies returns r's depends-on list with the items that follow, and whether any does. An item is
// "group/namespaces/ns/kind/name" or, for a Namespace object, "/Namespace/name". Spacing is kept.
func (m *migration) dependencies(r *manifest.Resource) (string, bool) {
	list := r.Annotations.Set()[dependsOnKey]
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
