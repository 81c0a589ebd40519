package repair

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// inOldOrder undoes the sorting by name that "kustomize edit set" does to images
// and replicas, where the order cannot change the build. New entries go last.
func (j *job) inOldOrder(before, want *yaml.Node) *yaml.Node {
	named := slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, path.Base(j.Path))
	if !named || want.Kind != yaml.MappingNode {
		return want
	}
	result := *want
	result.Content = slices.Clone(want.Content)
	for i := 0; i < len(want.Content); i += 2 {
		key, list := want.Content[i].Value, *want.Content[i+1]
		old := yamlsrc.Lookup(before, key)
		if key != "images" && key != "replicas" || old == nil || old.Kind != yaml.SequenceNode || list.Kind != yaml.SequenceNode {
			continue
		}
		byName := func(a, b *yaml.Node) int { return cmp.Compare(textAt(a, "name"), textAt(b, "name")) }
		if !slices.IsSortedFunc(list.Content, byName) || !areIndependent(list.Content) {
			continue
		}
		fromEnd := map[string]int{}
		for at, item := range old.Content {
			fromEnd[textAt(item, "name")] = len(old.Content) - at
		}
		list.Content = slices.Clone(list.Content)
		slices.SortStableFunc(list.Content, func(a, b *yaml.Node) int { return fromEnd[textAt(b, "name")] - fromEnd[textAt(a, "name")] })
		result.Content[i+1] = &list
	}
	return &result
}

// areIndependent reports whether no entry can match what another matches or
// writes. kustomize applies them in turn, and reads a name as a pattern.
func areIndependent(entries []*yaml.Node) bool {
	owners := map[string]*yaml.Node{}
	for _, entry := range entries {
		name := withoutTag(textAt(entry, "name"))
		if name == "" || owners[name] != nil || strings.ContainsAny(textAt(entry, "name"), `*+?|^$\()[]{}`) {
			return false
		}
		owners[name] = entry
	}
	return !slices.ContainsFunc(entries, func(entry *yaml.Node) bool {
		owner := owners[withoutTag(textAt(entry, "newName"))]
		return owner != nil && owner != entry
	})
}

func withoutTag(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon]
	}
	return image
}
