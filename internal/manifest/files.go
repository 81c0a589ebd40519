package manifest

import (
	"path"
	"strings"
)

// isValuesFile goes by name, since values often live far from their chart:
// values.yaml, values-prod.yaml, web.values.yaml, values/web.yaml.
func isValuesFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return !strings.HasSuffix(name, ".schema.json") && (strings.Contains(name, "values") || path.Base(path.Dir(file)) == "values")
}
