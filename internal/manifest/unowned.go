package manifest

import (
	"cmp"
	"path"
	"strings"

	"github.com/intact/intact/internal/yamlnav"
	"github.com/intact/intact/internal/yamlsrc"
)

// HasUnownedContent reports whether a file has more than its objects' namespaces account for: a document that
// is no object, an object with items, which kubectl applies as a list, or the definition of a chart.
func HasUnownedContent(file string, src []byte) bool {
	source, err := yamlsrc.Parse(src)
	if err != nil || path.Base(file) == "Chart.yaml" {
		return true
	}
	for i, root := range source.Documents {
		if c := yamlnav.Root(root, i); (!c.IsScalar() || c.Text() != "") && isStray(c, c.Text("kind")) {
			return true
		}
	}
	return false
}

func isStray(c *yamlnav.Cursor, kind string) bool {
	named := nameOf(c) != ""
	if !c.At("items").IsList() {
		return kind == "" || !named
	}
	if kind != "List" && (named || !strings.HasSuffix(kind, "List")) {
		return true
	}
	for item := range c.At("items").Children() {
		if isStray(item, cmp.Or(item.Text("kind"), strings.TrimSuffix(kind, "List"))) {
			return true
		}
	}
	return false
}
