package drift

import (
	"cmp"
	"maps"
	"slices"

	"github.com/intact/intact/internal/model"
)

// match is [pair], in which an export saved among the manifests counts only for
// a live object that nothing else gives. It would always be the closest version.
func (r *repository) match(live Live) (map[identity][]*desired, []model.Target, error) {
	claims, _ := pair(r.desired, live)
	exported := map[*desired]bool{}
	for _, candidates := range claims {
		for _, d := range candidates {
			object, _, err := r.read(d.Object)
			if err != nil {
				return nil, nil, err
			}
			exported[d] = object.str("metadata", "uid")+object.str("metadata", "resourceVersion") != ""
		}
	}
	written, missing := pair(slices.DeleteFunc(slices.Clone(r.desired), func(d *desired) bool { return exported[d] }), live)
	maps.Copy(claims, written)
	return claims, missing, nil
}

// pair returns the objects of git that stand for each live one, and those that stand for none.
func pair(all []*desired, live Live) (claims map[identity][]*desired, missing []model.Target) {
	claims, missing = map[identity][]*desired{}, []model.Target{}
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
	listed := map[model.Target]bool{}
	for _, d := range rest {
		// What names no namespace goes wherever it is applied, and Cloud Run turns a project's ID into its number.
		if ids := unclaimed[d.id.in("")]; len(ids) == 1 && (d.id.namespace == "" || ids[0].isCloudRun() && !d.id.isCloudRun()) {
			claims[ids[0]] = append(claims[ids[0]], d)
			continue
		}
		covered := slices.ContainsFunc([]string{d.id.namespace, cmp.Or(d.id.namespace, "default")}, func(namespace string) bool {
			return live.covers[d.id.in(namespace).collection()]
		})
		if target := (model.Target{Workload: d.id.String(), File: d.File}); covered && !d.unbuilt && !listed[target] {
			listed[target], missing = true, append(missing, target)
		}
	}
	return claims, missing
}
