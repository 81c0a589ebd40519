package manifest_test

import (
	"cmp"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/manifest"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
)

// Flux reads the comments that kyaml attaches to a scalar, so kyaml is the judge.
func TestMarkersAttachAsInFlux(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{
		"a: web:1 M\n", "a: &x !!str web:1 M\n", "a: 'web:1' M\n", "a: >- M\n  web:1\n", "a:\n  web:1 M\n", "a: M\n  web:1\n", "a:\n  M\n  web:1\n",
		"M\na: web:1\n", "a:\n- web:1 M\n", "a:\n  M\n  - web:1\n", "a:\n- b\nM\n- web:1\n", "a:\n- b\n# why\nM\n- web:1\n", "a:\n- b\nM\n- web:1 # why\n",
		"a:\nM\n- b: web:1\n", "a: [\n  web:1, M\n  b]\n", "a: {\n  b: web:1, M\n  c: d}\n", "a: [web:1] M\n", "a: M\nb: c\n",
	} {
		text := strings.Replace(layout, "M", fixture.Mark("ops:web")[1:], 1)
		var attached func(*yaml.Node) bool
		attached = func(n *yaml.Node) bool {
			for i, child := range n.Content {
				if (n.Kind != yaml.MappingNode || i%2 == 1) && attached(child) {
					return true
				}
			}
			return n.Kind == yaml.ScalarNode && cmp.Or(n.LineComment, n.HeadComment) == fixture.Mark("ops:web")[1:]
		}
		want := attached(yaml.MustParse(text).YNode())
		for style, save := range fixture.SavedAs {
			if found := manifest.Scan("a.yaml", []byte(save(text))); (len(found.Resources) == 1) != want || (len(found.Problems) == 0) != want {
				t.Errorf("%q (%s): attached %t, but %d workloads and %v", layout, style, want, len(found.Resources), found.Problems)
			}
		}
	}
}
