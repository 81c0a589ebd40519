package drift

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// match is [pair], in which an export saved among the manifests counts only for
// a live object that nothing else gives. It would always be the closest version.
func (r *repository) match(live Live) (claims map[identity][]*desired, missing []*desired, _ error) {
	claims, _ = pair(r.desired, live)
	exported := map[*desired]bool{}
	for _, candidates := range claims {
		for _, d := range candidates {
			object, err := r.read(d)
			if err != nil {
				return nil, nil, err
			}
			exported[d] = isExport(object)
		}
	}
	written, missing := pair(slices.DeleteFunc(slices.Clone(r.desired), func(d *desired) bool { return exported[d] }), live)
	maps.Copy(claims, written)
	return claims, missing, nil
}

func isExport(object *value) bool {
	return object.str("metadata", "uid")+object.str("metadata", "resourceVersion") != ""
}

// unbuiltVersion returns an object from which a root that does not build may make the
// live one. best is the closest version that is known, or nil. One that is equal will do.
func (r *repository) unbuiltVersion(id identity, best *comparison) *desired {
	if best != nil && best.open == 0 && !best.exported {
		return nil
	}
	for _, d := range r.unbuilt {
		// The build may add a prefix or a suffix to the name.
		renamed := strings.Contains(id.name, d.Name) && (best == nil || best.exported || best.desired.build != nil && best.desired.build.In.Reads(d.source.File))
		if d.id.group == id.group && d.Kind == id.kind && (d.Name == id.name || renamed) && (d.Namespace == "" || id.namespace == "" || d.Namespace == id.namespace) {
			return d
		}
	}
	return nil
}

// pair returns the objects of git that stand for each live one, and those that stand for none.
func pair(all []*desired, live Live) (claims map[identity][]*desired, missing []*desired) {
	claims = map[identity][]*desired{}
	var rest []*desired
	for _, d := range all {
		ids := []identity{d.id, d.id.in(cmp.Or(d.id.namespace, "default")), d.id.in("")}
		if i := slices.IndexFunc(ids, func(id identity) bool { return live.objects[id] != nil }); i >= 0 {
			claims[ids[i]] = append(claims[ids[i]], d)
		} else {
			rest = append(rest, d)
		}
	}
	unclaimed := map[identity][]identity{}
	for id := range live.objects {
		if claims[id] == nil {
			unclaimed[id.in("")] = append(unclaimed[id.in("")], id)
		}
	}
	for _, d := range rest {
		// What names no namespace goes wherever it is applied, and Cloud Run turns a project's ID into its number.
		if ids := unclaimed[d.id.in("")]; len(ids) == 1 && (d.id.namespace == "" || ids[0].isCloudRun() && !d.id.isCloudRun()) {
			claims[ids[0]] = append(claims[ids[0]], d)
			continue
		}
		covered := slices.ContainsFunc([]string{d.id.namespace, cmp.Or(d.id.namespace, "default")}, func(namespace string) bool {
			return live.covers[d.id.in(namespace).collection()]
		})
		if covered && (!d.isFlux() || !variable.MatchString(d.Name)) {
			missing = append(missing, d)
		}
	}
	return claims, missing
}
