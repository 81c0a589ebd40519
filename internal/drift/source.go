package drift

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/snapshot"
)

// locate finds where rendered objects are written. It takes a second build of their roots.
func (r *repository) locate(ctx context.Context, objects []*desired) error {
	objects = slices.DeleteFunc(slices.Clone(objects), func(d *desired) bool { return d.source.File != "" })
	var builds []*snapshot.Build
	for _, d := range objects {
		builds = append(builds, d.build)
	}
	if err := r.Trace(ctx, sets.Distinct(builds)); err != nil {
		return err
	}
	for _, d := range objects {
		d.source = r.sourceOf(d)
	}
	return nil
}

// sourceOf has no Kind for an object that no document defines.
func (r *repository) sourceOf(d *desired) catalog.Object {
	in := d.build.In
	if from := d.build.Trace.Objects[d.rendered.Key].Documents; len(from) > 0 && in.Roles[from[0].File]&render.AsResource != 0 {
		for _, o := range r.written[from[0].File] {
			if o.Document == from[0].Document && o.ID == from[0].Resource() {
				return o
			}
		}
	}
	// Generated objects and declarations of roots are not traced. The longest name that fits is the likeliest.
	best := catalog.Object{ID: d.id.String(), File: in.Where(), Line: 1}
	generator := map[string]string{"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}[d.Kind]
	fits := func(name string) bool { return len(name) > len(best.Name) && strings.Contains(d.Name, name) }
	for _, file := range in.Order {
		for _, o := range r.written[file] {
			placed := slices.ContainsFunc(in.Namespaces[file], func(namespace string) bool {
				return d.Namespace == "" || namespace == d.Namespace || namespace == "" && (o.Namespace == "" || o.Namespace == d.Namespace)
			})
			if placed && writtenRef(o).identity().in("").collection() == d.id.in("").collection() && fits(o.Name) {
				best = o
			}
		}
		if generator != "" && in.Roles[file]&render.AsKustomization != 0 {
			documents, _ := r.documents(file) // the build has read it
			for _, document := range documents {
				for _, entry := range document.at(generator).list() {
					if fits(entry.str("name")) {
						best = catalog.Object{ID: d.id.String(), File: file, Line: entry.line, Name: entry.str("name")}
					}
				}
			}
		}
	}
	return best
}

// follow takes the steps of t in the object as it is written. It returns what is
// there, the nearest line, and whether each list item on the way is the rendered one.
func follow(v *value, t trail) (_ *value, line int, sameItems bool) {
	sameItems = true
	for i, s := range t {
		switch items := v.list(); {
		case s.by != "":
			v = indexBy(s.by, items)[s.either().str(s.by)]
			sameItems = sameItems && (v == nil) == (s.git == nil)
		case s.item:
			sameItems = sameItems && len(items) == len(t[i-1].git.list())
			if v = nil; s.git != nil && s.index < len(items) {
				v = items[s.index]
			}
		default:
			v = v.at(s.key)
		}
		if v != nil && v.line > 0 {
			line = v.line
		}
	}
	return v, line, sameItems
}

// setter finds the line of an object's build that most likely gives a key its value, which may be unknown.
func (r *repository) setter(d *desired, key, text string) model.Location {
	if key == "image" { // an entry of "images:" has the version apart
		image := model.SplitImage(text)
		text = cmp.Or(image.Digest, image.Tag, text)
	}
	for _, words := range [][]string{{key, text}, {text}, {key}} {
		mentions := func(s string) bool {
			return words[0] != "" && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s, word) })
		}
		file := r.lastMention(d, mentions)
		if file == "" || len(words) == 1 && words[0] == text && len(text) < len(key) { // a short value alone may be anything
			continue
		}
		src, _ := r.Listing().Read(file) // lastMention has read it
		lines := strings.Split(string(src), "\n")
		line := slices.IndexFunc(lines, mentions)
		if line < 0 { // as in "replicas:" and a JSON patch, whose values follow on later lines
			line = max(0, slices.IndexFunc(lines, func(s string) bool { return strings.Contains(s, key) }))
			line += max(0, slices.IndexFunc(lines[line:], func(s string) bool { return strings.Contains(s, text) }))
		}
		return model.Location{File: file, Line: line + 1}
	}
	return model.Location{File: d.build.In.Where(), Line: 1}
}

// lastMention returns the last of the kustomizations, patches and declarations of an object's build whose text passes a test.
func (r *repository) lastMention(d *desired, test func(text string) bool) string {
	patches := map[string]bool{}
	for _, from := range d.build.Trace.Objects[d.rendered.Key].Documents {
		patches[from.File] = true
	}
	for _, file := range slices.Backward(d.build.In.Order) {
		role := d.build.In.Roles[file]
		patchesAnother := role == render.AsPatch && len(patches) > 0 && !patches[file] &&
			slices.ContainsFunc(r.written[file], func(o catalog.Object) bool { return o.Kind == d.Kind })
		if role&^(render.AsResource|render.AsData) == 0 || patchesAnother {
			continue
		}
		if src, err := r.Listing().Read(file); err == nil && test(string(src)) {
			return file
		}
	}
	return ""
}
