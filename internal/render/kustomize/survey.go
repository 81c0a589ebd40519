package kustomize

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/intact/intact/internal/model"
)

// field is a kind of list that a part takes only some of.
type field int

const (
	inFile field = iota // a manifest's documents
	inResources
	inConfigMaps
	inSecrets
	inPatches
	inJSONPatches
	inMergePatches
	inReplicas
)

// list is in a manifest or in a folder's kustomization.
type list struct {
	place string
	field field
}

// entry is an item of a list. One whose index is negative only keeps the manifest or kustomization in the build.
type entry struct {
	list
	index int
}

func itself(folder string) entry { return entry{list{folder, inResources}, -1} }

// group is all that concerns the objects which have one name at some step of the build. Whatever picks an object by its
// name, or fails on two that are the same, then stays within a group.
type group struct {
	mergedInto *group
	entries    []entry
	documents  []document
	objects    int
}

// survey sorts the entries of a project into groups.
type survey struct {
	*project
	groups map[string]*group
	order  []*group
	// common has the documents that may change any object.
	common *group
	// namers has, by manifest or folder, the entries that name it, and general those that a folder's kustomization always keeps.
	namers, general map[string][]entry
	// readWhole has the files that patches and generators read.
	readWhole []string
	// written and movedTo have the namespaces that objects start in, and those that they end in instead.
	written, movedTo map[string]bool
	// inseparable is set where an object may depend on others in more ways than by their names.
	inseparable, refersByNamespace bool
}

func (p *project) survey() *survey {
	s := &survey{
		project: p, groups: map[string]*group{}, common: &group{}, namers: map[string][]entry{}, general: map[string][]entry{},
		written: map[string]bool{}, movedTo: map[string]bool{},
	}
	top := p.layerIn(p.root)
	if s.inseparable = top == nil || top.SortOptions != nil || len(top.BuildMetadata) > 0; s.inseparable {
		return s
	}
	seen := map[*layer]bool{}
	p.walk(func(l *layer, _ chain) {
		if !seen[l] {
			seen[l] = true
			s.takeEntries(l)
		}
	})
	p.eachObject(s.takeObject)
	s.inseparable = s.inseparable || slices.ContainsFunc(s.readWhole, func(file string) bool { return s.namers[file] != nil || model.IsKustomizationFile(file) })
	// Kustomize reads the namespace in such a reference as an original one if any object at all has it as that.
	for namespace := range s.movedTo {
		s.inseparable = s.inseparable || s.refersByNamespace && s.written[namespace]
	}
	return s
}

// find is nil for a name that nothing has.
func (s *survey) find(name string) *group {
	g := s.groups[name]
	for g != nil && g.mergedInto != nil {
		g = g.mergedInto
	}
	return g
}

// groupOf makes the groups of some names one.
func (s *survey) groupOf(names ...string) *group {
	g := s.find(names[0])
	if g == nil {
		g = &group{}
		s.order = append(s.order, g)
	}
	for _, name := range names {
		if other := s.find(name); other != nil && other != g {
			g.entries, g.documents, g.objects = append(g.entries, other.entries...), append(g.documents, other.documents...), g.objects+other.objects
			*other = group{mergedInto: g}
		}
		s.groups[name] = g
	}
	return g
}

func (g *group) add(e entry, documents ...document) {
	g.entries, g.documents = append(g.entries, e), append(g.documents, documents...)
}

// takeObject notes one time that an object is included.
func (s *survey) takeObject(d document, _ string, c chain) {
	s.groupOf(c.names(d.kind, d.name)...).objects++
	s.inseparable = s.inseparable || d.odd
	s.refersByNamespace = s.refersByNamespace || strings.HasSuffix(d.kind, "RoleBinding") || strings.HasSuffix(d.kind, "WebhookConfiguration")
	if group, version := resid.ParseGroupVersion(d.apiVersion); !resid.NewGvk(group, version, d.kind).IsClusterScoped() {
		own := cmp.Or(d.namespace, resid.DefaultNamespace)
		if s.written[own] = true; cmp.Or(c.namespace(), own) != own {
			s.movedTo[c.namespace()] = true
		}
	}
}

func (s *survey) takeEntries(l *layer) {
	renames := l.Namespace+l.NamePrefix+l.NameSuffix != ""
	s.inseparable = s.inseparable || l.Kind == types.ComponentKind && renames || l.CheckEmpty() != nil ||
		len(l.Vars)+len(l.Replacements)+len(l.Generators)+len(l.Transformers)+len(l.Validators)+len(l.Configurations)+len(l.Crds)+len(l.OpenAPI) > 0
	at := func(f field, index int) entry { return entry{list{l.folder, f}, index} }
	// Even a kustomization that has no object is built once, for its faults.
	s.groupOf("\x00" + l.folder).add(itself(l.folder))
	// Some annotations refer to objects.
	s.common.documents = append(s.common.documents, document{scalars: slices.Collect(maps.Values(l.CommonAnnotations))})
	for i, reference := range l.Resources {
		name := path.Join(l.folder, reference)
		s.inseparable = s.inseparable || !s.isFile(name) && s.layerIn(name) == nil || len(s.turns[name]) > 1
		if s.namers[name] = append(s.namers[name], at(inResources, i)); len(s.namers[name]) == 1 {
			for j, d := range s.documentsOf(name) {
				s.groupOf(d.name).add(entry{list{name, inFile}, j}, d)
			}
		}
	}
	for _, reference := range l.Components {
		name := path.Join(l.folder, reference)
		if s.inseparable = s.inseparable || s.layerIn(name) == nil; !s.inseparable {
			s.namers[name], s.general[l.folder] = append(s.namers[name], itself(l.folder)), append(s.general[l.folder], itself(name))
		}
	}
	for i, generator := range l.ConfigMapGenerator {
		s.groupOf(generator.Name).add(at(inConfigMaps, i))
	}
	for i, generator := range l.SecretGenerator {
		s.groupOf(generator.Name).add(at(inSecrets, i))
	}
	for _, generator := range l.generators() {
		for _, source := range generator.FileSources {
			s.readWhole = append(s.readWhole, path.Join(l.folder, source[strings.IndexByte(source, '=')+1:]))
		}
	}
	for i, replicas := range l.Replicas {
		s.groupOf(replicas.Name).add(at(inReplicas, i))
	}
	for i, patch := range l.Patches {
		s.takePatch(at(inPatches, i), patch)
	}
	for i, patch := range l.PatchesJson6902 {
		s.takePatch(at(inJSONPatches, i), patch)
	}
	for i, patch := range l.PatchesStrategicMerge {
		if isInline(string(patch)) {
			s.takePatch(at(inMergePatches, i), types.Patch{Patch: string(patch)})
		} else {
			s.takePatch(at(inMergePatches, i), types.Patch{Path: string(patch)})
		}
	}
}

var (
	plainName = regexp.MustCompile(`^[\w-]+$`)
	// identityPath is one by which a JSON patch can make an object another.
	identityPath = regexp.MustCompile(`^/?(apiVersion|kind|metadata(/name(space)?)?)?$`)
)

func (s *survey) takePatch(e entry, patch types.Patch) {
	documents := documentsIn([]byte(patch.Patch))
	if patch.Path != "" {
		documents, s.readWhole = s.documentsOf(path.Join(e.place, patch.Path)), append(s.readWhole, path.Join(e.place, patch.Path))
	}
	var names []string
	for _, d := range documents {
		names = append(names, d.name)
		// A JSON patch has no kind. One that copies may make any value an image.
		isJSON := d.kind == ""
		s.inseparable = s.inseparable || d.odd ||
			isJSON && (slices.ContainsFunc(d.paths, identityPath.MatchString) || slices.Contains(d.scalars, "copy") || slices.Contains(d.scalars, "move"))
	}
	switch {
	case len(documents) == 0 || patch.Options != nil:
		s.inseparable = true
	case patch.Target == nil:
		s.groupOf(names...).add(e, documents...)
	case plainName.MatchString(patch.Target.Name):
		s.groupOf(patch.Target.Name).add(e, documents...)
	default:
		s.general[e.place], s.common.documents = append(s.general[e.place], e), append(s.common.documents, documents...)
	}
}
