package flux

import (
	"maps"
	"slices"
	"strings"

	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// readPostBuild collects a Kustomization's variables. A later source overrides an earlier one, and inline ones override all.
func readPostBuild(c *yamlnav.Cursor, namespace string, find Lookup) *render.PostBuild {
	p := &render.PostBuild{Variables: map[string]string{}, Always: c.Text("substituteStrategy") == "Always"}
	unknown := map[string]bool{}
	set := func(variable *yamlnav.Cursor, known bool) {
		delete(p.Variables, variable.Key)
		if delete(unknown, variable.Key); known {
			p.Variables[variable.Key] = variable.Text()
		} else {
			unknown[variable.Key] = true
		}
	}
	for ref := range c.At("substituteFrom").Children() {
		source, found := find("", ref.Text("kind"), namespace, ref.Text("name"))
		// An optional source that git lacks may still be in the cluster.
		if p.Open = p.Open || !found; !found {
			continue
		}
		// A Secret's values stay out of what is rendered, since they could end up in any field.
		public := ref.Text("kind") == "ConfigMap"
		for _, section := range []string{"data", "stringData"} {
			for variable := range source.At(section).Children() {
				set(variable, public && !strings.HasPrefix(variable.Text(), "ENC["))
			}
		}
		// The controller decrypts a generator's file before it reads the names in it.
		p.Open = p.Open || source.At("data", "sops_mac") != nil
	}
	for variable := range c.At("substitute").Children() {
		set(variable, true)
	}
	p.Unknown = slices.Sorted(maps.Keys(unknown))
	return p
}
