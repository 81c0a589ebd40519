package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/intact/intact/internal/filetree"
)

// Kustomize's time grows with the square of a build's objects. So a large project is built in parts of about partSize objects,
// each through the same kustomizations, less the entries that concern only other objects.
const (
	partSize     = 24
	fewestToPart = 3 * partSize
)

// buildInParts gives what a whole build would. It reports false where that is not certain, and on any failure, which a whole build then explains.
func (p *project) buildInParts(size, fewest int) (all []*resource.Resource, ok bool) {
	count := 0
	p.eachObject(func(document, string, chain) { count++ })
	if count < fewest {
		return nil, false
	}
	s := p.survey()
	if s.inseparable {
		return nil, false
	}
	ids := map[resid.ResId]bool{}
	for _, own := range s.parts(size) {
		built, err := p.build(s.filesFor(own))
		if err != nil {
			return nil, false
		}
		for _, object := range built {
			g := cmp.Or(s.find(object.GetName()), s.find(unhashed(object.GetName())))
			if g == nil || own[g] && ids[effectiveID(object)] {
				return nil, false
			}
			if own[g] {
				all, ids[effectiveID(object)] = append(all, object), true
			}
		}
	}
	return all, sortAsKustomize(all)
}

// parts deals out the groups. Neighbours stay together, since they share kustomizations.
func (s *survey) parts(size int) (parts []map[*group]bool) {
	held := size
	for _, g := range s.order {
		if g.mergedInto != nil {
			continue
		}
		if held >= size {
			parts, held = append(parts, map[*group]bool{}), 0
		}
		parts[len(parts)-1][g], held = true, held+g.objects
	}
	return parts
}

// filesFor rewrites the project for a part. The objects that the part's own may refer to are built too, for their names.
func (s *survey) filesFor(own map[*group]bool) filetree.Memory {
	groups := maps.Clone(own)
	groups[s.common] = true
	for _, g := range slices.Collect(maps.Keys(groups)) {
		for _, d := range g.documents {
			for _, value := range d.scalars {
				if mentioned := s.find(value); mentioned != nil {
					groups[mentioned] = true
				}
			}
		}
	}
	kept, images := map[entry]bool{}, []string{}
	for g := range groups {
		for _, e := range g.entries {
			s.keep(kept, e)
		}
		for _, d := range g.documents {
			images = append(images, d.images...)
		}
	}
	indexes := map[list][]int{{s.root, inResources}: nil}
	for e := range kept {
		indexes[e.list] = append(indexes[e.list], e.index)
	}
	var layers []*layer
	files := filetree.Memory{}
	for in, picks := range indexes {
		if slices.Sort(picks); in.field == inFile {
			var texts [][]byte
			for _, d := range pick(s.documentsOf(in.place), picks) {
				texts = append(texts, d.text)
			}
			files[in.place] = bytes.Join(texts, []byte("---\n"))
		} else if l := s.layerIn(in.place); !slices.Contains(layers, l) {
			layers = append(layers, l)
		}
	}
	changes := imageChanges(layers, images)
	for _, l := range layers {
		k, of := *l.Kustomization, func(f field) []int { return indexes[list{l.folder, f}] }
		k.Resources, k.Replicas, k.Images = pick(k.Resources, of(inResources)), pick(k.Replicas, of(inReplicas)), changes[l]
		k.ConfigMapGenerator, k.SecretGenerator = pick(k.ConfigMapGenerator, of(inConfigMaps)), pick(k.SecretGenerator, of(inSecrets))
		k.Patches, k.PatchesJson6902 = pick(k.Patches, of(inPatches)), pick(k.PatchesJson6902, of(inJSONPatches))
		k.PatchesStrategicMerge = pick(k.PatchesStrategicMerge, of(inMergePatches))
		files[l.file] = encode(&k)
	}
	return files
}

// keep adds an entry with all those by which kustomize gets to it, and what its kustomization does to any object.
func (s *survey) keep(kept map[entry]bool, e entry) {
	if kept[e] {
		return
	}
	kept[e] = true
	for _, needed := range slices.Concat(s.namers[e.place], s.general[e.place]) {
		s.keep(kept, needed)
	}
}

func pick[T any](all []T, indexes []int) (picked []T) {
	for _, i := range indexes {
		if i >= 0 {
			picked = append(picked, all[i])
		}
	}
	return picked
}

// imageChanges has the entries of images that may match one of some images, or what another entry makes of one.
// The first of each list stays, since any entry fails on an object of the wrong shape.
func imageChanges(layers []*layer, images []string) map[*layer][]types.Image {
	slices.Sort(images)
	images = slices.Compact(images)
	for {
		changes, known := map[*layer][]types.Image{}, len(images)
		for _, l := range layers {
			for i, change := range l.Images {
				if i > 0 && isPlainImage(change.Name) && !slices.ContainsFunc(images, func(image string) bool { return startsWith(image, change.Name) }) {
					continue
				}
				if changes[l] = append(changes[l], change); !slices.Contains(images, change.NewName) {
					images = append(images, change.NewName)
				}
			}
		}
		if len(images) == known {
			return changes
		}
	}
}

// isPlainImage is set for a name with no tag, and with no pattern but dots. Kustomize takes it for a regular expression.
func isPlainImage(name string) bool {
	return !strings.ContainsAny(name, `\+*?()|[]{}^$@`) && !strings.Contains(path.Base(name), ":")
}

func startsWith(image, pattern string) bool {
	if len(image) < len(pattern) {
		return false
	}
	for i := range len(pattern) {
		if pattern[i] != image[i] && pattern[i] != '.' {
			return false
		}
	}
	return true
}

// sortAsKustomize learns the order of kinds from a build with one object of each.
func sortAsKustomize(objects []*resource.Resource) bool {
	ranks, samples := map[resid.Gvk]int{}, []byte{}
	for _, object := range objects {
		if _, seen := ranks[object.GetGvk()]; !seen {
			ranks[object.GetGvk()] = 0
			samples = fmt.Appendf(samples, "---\n{apiVersion: %q, kind: %q, metadata: {name: a}}\n", object.GetApiVersion(), object.GetKind())
		}
	}
	sorted, err := newProject(filetree.Memory{"kustomization.yaml": []byte("resources: [samples]"), "samples": samples}, ".").build(nil)
	for i, sample := range sorted {
		ranks[sample.GetGvk()] = i
	}
	keys := map[*resource.Resource]string{}
	for _, object := range objects {
		keys[object] = fmt.Sprintf("%09d%s|%s", ranks[object.GetGvk()], cmp.Or(object.GetNamespace(), "~X"), object.GetName())
	}
	slices.SortFunc(objects, func(a, b *resource.Resource) int { return strings.Compare(keys[a], keys[b]) })
	return err == nil && len(sorted) == len(ranks)
}
