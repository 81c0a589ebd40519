package manifest

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// charts holds the folders that have a Chart.yaml.
type charts map[string]bool

func findCharts(files []File) charts {
	found := charts{}
	for _, file := range files {
		if path.Base(file.Path) == "Chart.yaml" {
			found[path.Dir(file.Path)] = true
		}
	}
	return found
}

// reads reports whether a file at this path is indexed.
func (c charts) reads(file string) bool {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file)) && !isKustomizationFile(file) {
		return false
	}
	for folder, _ := path.Split(file); folder != ""; {
		var name string
		folder, name = path.Split(strings.TrimSuffix(folder, "/"))
		if strings.HasPrefix(name, ".") || name == "templates" && c[path.Clean(folder)] {
			return false
		}
	}
	return true
}

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func isKustomizationFile(file string) bool {
	return slices.Contains(kustomizationNames, path.Base(file))
}

// isValuesFile goes by name, since values often live far from their chart:
// values.yaml, values-prod.yaml, web.values.yaml, values/web.yaml.
func isValuesFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return !strings.HasSuffix(name, ".schema.json") && (strings.Contains(name, "values") || path.Base(path.Dir(file)) == "values")
}

// cleanPath turns "./apps/" into "apps", and the root into ".".
func cleanPath(name string) string { return path.Clean(strings.TrimPrefix(name, "/")) }

// within reports whether file is at or below folder.
func within(file, folder string) bool {
	return folder == "." || file == folder || strings.HasPrefix(file, folder+"/")
}

// ancestors yields a file's path, then each folder above it, ending with ".".
func ancestors(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(file) && file != "." && file != "/" {
			file = path.Dir(file)
		}
	}
}
