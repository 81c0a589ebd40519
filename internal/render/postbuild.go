package render

import (
	"regexp"
	"slices"

	"github.com/intact/intact/internal/sets"
)

// PostBuild is what Flux does to each object once kustomize has built it.
type PostBuild struct {
	// Variables have their values from git.
	Variables map[string]string
	// Unknown names the variables whose values git does not know, or are a Secret's. They stay as they are written.
	Unknown []string
	// Open is set when any other variable may be defined too, by a source that is not in git.
	Open bool
	// Always substitutes even with no variable.
	Always bool
	// Labels and Annotations are those of commonMetadata.
	Labels, Annotations map[string]string
}

var variableName = regexp.MustCompile(`\$\{#?(\w+)`)

// Below returns the settings of a root whose declaration another renders. A variable that this one
// could not fill in, as in a patch, is not the root's own undefined one: it stays unknown.
func (p *PostBuild) Below(parent *PostBuild, declaration []byte) *PostBuild {
	if len(p.Variables)+len(p.Unknown) == 0 && !p.Always {
		return p
	}
	below := *p
	for _, match := range variableName.FindAllSubmatch(declaration, -1) {
		name := string(match[1])
		_, known := parent.Variables[name]
		if _, own := p.Variables[name]; !own && !known && (parent.Open || slices.Contains(parent.Unknown, name)) {
			below.Unknown = sets.Sorted(append(slices.Clone(below.Unknown), name))
		}
	}
	return &below
}
