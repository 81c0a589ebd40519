package manifest

import (
	"bytes"
	"slices"
	"strings"
)

// bearing is text that a file has if it can affect a workload without naming it. A backslash can spell any name.
var bearing = []string{`\`, "Kustomization", "Component", "Application", "ArtifactGenerator", "ImagePolicy", "ImageRepository", "ImageUpdateAutomation"}

// Focus returns the tree with every file empty that cannot bear on the operations, which spares its parsing.
// An index of it gives the same plan as the whole tree's, but not the same refusals or problems.
// ok is false unless each operation is on one named workload.
func Focus(tree Tree, operations []Operation) (_ Tree, ok bool) {
	const mostNames = 16 // each is a search of every file
	words := slices.Clone(bearing)
	for _, op := range operations {
		_, name, named := strings.Cut(op.Workload, "/")
		if !named || strings.HasPrefix(op.Workload, filePrefix) || strings.ContainsAny(name, " '") || op.Action == ActionSetNamespace {
			return tree, false
		}
		words = append(words, name)
	}
	return focused{tree, words}, len(operations) <= mostNames
}

type focused struct {
	Tree
	words []string
}

func (f focused) Read(path string) ([]byte, error) {
	src, err := f.Tree.Read(path)
	if path == SettingsFile || isKustomizationFile(path) || slices.ContainsFunc(f.words, func(word string) bool { return bytes.Contains(src, []byte(word)) }) {
		return src, err
	}
	return []byte{}, err
}
