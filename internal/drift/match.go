package drift

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/snapshot"
)

// match is [pair], in which an export saved among the manifests counts only for
// a live object that nothing else gives. It would always be the closest version.
func (r *repository) match(ctx context.Context, live Live) (claims map[identity][]*desired, missing []*desired, _ error) {
	for _, d := range r.desired {
		if d.id.hasRegions() {
			object, err := r.read(d)
			if err != nil {
				return nil, nil, err
			}
			if region := object.str("metadata", "labels", regionLabel); len(templateVariable.findIn(region)) == 0 {
				d.region = region
			}
		}
	}
	claims, _ = pair(r.desired, live)
	exported := map[*desired]bool{}
	for _, candidates := range claims {
		for _, d := range candidates {
			object, err := r.read(d)
			if err != nil {
				return nil, nil, err
			}
			if exported[d] = isExport(object); d.build != nil {
				if err := r.probe(ctx, d.build); err != nil {
					return nil, nil, err
				}
			}
		}
	}
	written, missing := pair(slices.DeleteFunc(slices.Clone(r.desired), func(d *desired) bool { return exported[d] }), live)
	maps.Copy(claims, written)
	for id, candidates := range claims {
		// The controller's own mark tells which of several versions is meant.
		if owned := slices.DeleteFunc(slices.Clone(candidates), func(d *desired) bool { return !owns(d.build, live.objects[id]) }); len(owned) > 0 {
			claims[id] = owned
		}
	}
	return claims, slices.DeleteFunc(missing, func(d *desired) bool { return r.filledName(d) != nil }), nil
}

// owns reports whether a live object names a build's Kustomization, HelmRelease or Application as its owner. b may be nil.
func owns(b *snapshot.Build, live *value) bool {
	if b == nil {
		return false
	}
	root := b.In.Root
	return root.Kind == render.RootRelease && root.Name == live.str("metadata", "labels", releaseOwner) ||
		root.Kind == render.RootFlux && root.Name == live.str("metadata", "labels", fluxOwner) ||
		root.Kind == render.RootArgo && (root.Name == trackedApplication(live) || root.Name == applicationOf(live.str("metadata", "labels", instanceLabel)))
}

// filledName returns the placeholder in an object's name or namespace, if there is one.
func (r *repository) filledName(d *desired) *placeholder {
	if p := r.placeholdersOf(d, nil, nil).in(d.id.namespace + "/" + d.id.name); p != nil && p.cause != "" {
		return p
	}
	return nil
}

// unnamed lists the objects of git whose names are filled in later, if the source may have them.
func (r *repository) unnamed(live Live, claims map[identity][]*desired) (found []*desired) {
	for _, d := range r.desired {
		p := r.filledName(d)
		if p == nil || live.objects[d.id] != nil {
			continue
		}
		mayBe := live.covers[d.id.collection()]
		for id := range live.objects {
			mayBe = mayBe || claims[id] == nil && id.group == d.id.group && id.kind == d.id.kind && fits(p.template(d.id.name), id.name) &&
				(d.id.namespace == "" || fits(p.template(d.id.namespace), id.namespace))
		}
		if mayBe {
			found = append(found, d)
		}
	}
	return found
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

// unrenderedOwner returns a root that gives no objects, and that a live one names as its owner. d is another
// environment's version of the object, or nil. With none, a root that is not available is left out, since it is listed anyway.
func (r *repository) unrenderedOwner(d *desired, live *value) *snapshot.Build {
	builds := r.failed
	if d != nil {
		builds = slices.Concat(builds, r.unavailable)
	}
	for _, b := range builds {
		if owns(b, live) && (d == nil || d.build != nil && r.environments[d.build.In.Root.Key()] != r.environments[b.In.Root.Key()]) {
			return b
		}
	}
	return nil
}

// pair returns the objects of git that stand for each live one, and those that stand for none.
func pair(all []*desired, live Live) (claims map[identity][]*desired, missing []*desired) {
	claims = pairCloudRun(all, live)
	onCloudRun := slices.Concat(slices.Collect(maps.Values(claims))...)
	var rest []*desired
	for _, d := range all {
		ids := []identity{d.id, d.id.in(cmp.Or(d.id.namespace, "default")), d.id.in("")}
		if i := slices.IndexFunc(ids, func(id identity) bool { return live.objects[id] != nil && !id.isCloudRun() }); i >= 0 {
			claims[ids[i]] = append(claims[ids[i]], d)
		} else if !slices.Contains(onCloudRun, d) {
			rest = append(rest, d)
		}
	}
	unclaimed := map[identity][]identity{}
	for id := range live.objects {
		if claims[id] == nil && !id.isCloudRun() {
			unclaimed[id.in("")] = append(unclaimed[id.in("")], id)
		}
	}
	for _, d := range rest {
		// What names no namespace goes wherever it is applied.
		if ids := unclaimed[d.id.in("")]; len(ids) == 1 && d.id.namespace == "" {
			claims[ids[0]] = append(claims[ids[0]], d)
			continue
		}
		covered := slices.ContainsFunc([]string{d.id.namespace, cmp.Or(d.id.namespace, "default")}, func(namespace string) bool {
			return live.covers[d.id.in(namespace).collection()]
		})
		if covered {
			missing = append(missing, d)
		}
	}
	return claims, missing
}
