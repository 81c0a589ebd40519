package manifest

import (
	"cmp"
	"path"
	"strings"

	"github.com/intact/intact/internal/yamlnav"
)

// HasUnownedContent reports whether a file has more than its objects' namespaces account for: a document that
// is no object, an object with items, which kubectl applies as a list, or the definition of a chart.
func HasUnownedContent(file string, src []byte) bool {
	stray := false
	problem := yamlnav.Stream(file, src, func(*yamlnav.File) func(*yamlnav.Cursor) {
		stray = false
		return func(c *yamlnav.Cursor) {
			stray = stray || (!c.IsScalar() || c.Text() != "") && isStray(c, c.Text("kind"))
		}
	})
	return stray || problem != nil || path.Base(file) == ChartFile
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
