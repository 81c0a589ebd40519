package manifest

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/intact/intact/internal/yamlsrc"
)

// Place is what a role can be limited to. Namespace is the one in an object's ID.
// It is empty for a cluster-scoped object, and for anything that is no object.
type Place struct {
	File, Namespace string
}

var knownScopes = sync.OnceValue(builtInScopes)

func (known scopes) place(r *resource) Place {
	if r.isFile || known.of(r) == scopeCluster {
		return Place{File: r.file}
	}
	return Place{File: r.file, Namespace: cmp.Or(r.namespace.value, defaultNamespace)}
}

// definedScopes adds the kinds that the repository's own definitions make cluster-scoped.
func (x *Index) definedScopes() scopes {
	known := builtInScopes()
	for _, s := range x.Whole().summaries {
		for _, r := range s.resources {
			if r.definition != nil && r.definition.scope == scopeCluster {
				known[r.definition.groupKind] = scopeCluster
			}
		}
	}
	return known
}

// holdsStrays reports whether a file has more than its objects' namespaces account for: a document that
// is no object, an object with items, which kubectl applies as a list, or the definition of a chart.
func holdsStrays(file string, src []byte) bool {
	source, err := yamlsrc.Parse(src)
	if err != nil || path.Base(file) == "Chart.yaml" {
		return true
	}
	for i, root := range source.Documents {
		if c := rootCursor(root, i); (!c.isScalar() || c.text() != "") && isStray(c, c.text("kind")) {
			return true
		}
	}
	return false
}

func isStray(c *cursor, kind string) bool {
	named := cmp.Or(c.text("metadata", "name"), c.text("metadata", "generateName")) != ""
	if !c.at("items").isList() {
		return kind == "" || !named
	}
	if kind != "List" && (named || !strings.HasSuffix(kind, "List")) {
		return true
	}
	for item := range c.at("items").children() {
		if isStray(item, cmp.Or(item.text("kind"), strings.TrimSuffix(kind, "List"))) {
			return true
		}
	}
	return false
}

func (s *summary) places(of func(*resource) Place) []Place {
	var places []Place
	if len(s.resources) == 0 || len(s.nameless) > 0 {
		places = append(places, Place{File: s.path})
	}
	for _, r := range s.resources {
		places = append(places, of(r))
	}
	return distinct(places)
}

// Places lists the places that one must be allowed to see in order to read a
// file. For this, a Namespace object is in the namespace that it makes.
func (x *Index) Places(file string) []Place {
	s := x.byPath[file]
	if s == nil {
		return []Place{{File: file}}
	}
	return s.places(placeToRead)
}

// PlacesIn is [Index.Places] for another version of a file.
func PlacesIn(file string, src []byte) []Place { return summarize(file, src).places(placeToRead) }

func placeToRead(r *resource) Place {
	if r.nameField != nil {
		return Place{File: r.file, Namespace: r.name}
	}
	return knownScopes().place(r)
}

// IDPrefixes lists what comes before the colon in the IDs of the resources.
func (x *Index) IDPrefixes() []string {
	prefixes := []string{}
	for _, s := range x.summaries {
		for _, r := range s.resources {
			prefix, _, _ := strings.Cut(r.id, ":")
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	return slices.Compact(prefixes)
}

// PlacesTouched lists the places of the objects that changes alter, before and
// after. With wholeFiles, as for text that a person typed, every object of a
// changed file counts. A "file:" workload counts when its state changes.
func PlacesTouched(index *Index, files []FileChange, wholeFiles bool) (places []Place) {
	known, affected := index.definedScopes(), map[Target]bool{}
	for _, target := range Affected(index, files) {
		if affected[target] = true; strings.HasPrefix(target.Workload, filePrefix) {
			places = append(places, Place{File: target.File})
		}
	}
	for _, change := range files {
		for _, version := range [][]byte{change.Before, change.After} {
			if version == nil {
				continue
			}
			s := summarize(change.Path, version)
			if wholeFiles {
				places = append(places, s.places(known.place)...)
			}
			if wholeFiles && holdsStrays(change.Path, version) {
				places = append(places, Place{File: change.Path})
			}
			for _, r := range s.resources {
				if affected[r.target()] {
					places = append(places, known.place(r))
				}
			}
		}
	}
	return distinct(places)
}

// NewlyLocked lists the workloads that the changes lock.
func NewlyLocked(files []FileChange) (locked []Target) {
	for _, change := range files {
		for _, op := range AnnotationOperations(change.Path, change.Before, change.After) {
			if (annotations{{Annotation: Annotation{Key: op.Key, Value: op.Value}}}).set().locked() {
				locked = append(locked, Target{Workload: op.Workload, File: op.File})
			}
		}
	}
	return distinct(locked)
}

// Only returns the index as someone sees it who may read only some files. What
// it says of each workload still takes the whole tree into account.
func (x *Index) Only(visible func(file string) bool) *Index {
	part := *x
	part.whole, part.summaries, part.byPath = x.Whole(), nil, map[string]*summary{}
	for _, s := range x.summaries {
		if visible(s.path) {
			part.summaries, part.byPath[s.path] = append(part.summaries, s), s
		}
	}
	part.Files = len(part.summaries)
	part.Workloads = slices.DeleteFunc(slices.Clone(x.Workloads), func(w Workload) bool { return !part.IsManifest(w.File) })
	part.Problems = slices.DeleteFunc(slices.Clone(x.Problems), func(p Problem) bool { return !part.IsManifest(p.File) })
	part.catalog = sync.OnceValue(func() *catalog { return newCatalog(part.summaries, part.Problems) })
	part.overview = overviewOf(part.Workloads)
	return &part
}

// Whole undoes [Index.Only].
func (x *Index) Whole() *Index {
	if x.whole != nil {
		return x.whole
	}
	return x
}

// Paths lists the manifests in order.
func (x *Index) Paths() []string {
	paths := make([]string, len(x.summaries))
	for i, s := range x.summaries {
		paths[i] = s.path
	}
	return paths
}
