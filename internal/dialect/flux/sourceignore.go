package flux

import (
	"strings"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/render"
)

// IgnoreFile lists what Flux leaves out of a git source.
const IgnoreFile = sourceignore.IgnoreFile

// Applies reports whether a root would apply a file at the top of the repository. Flux takes
// every YAML file of a path that has no kustomization, and fails on one that is no object.
func Applies(files *filetree.Listing, root render.Root, file string) bool {
	if root.Kind != render.RootFlux || root.Path != "." || root.Declared == nil || files.KustomizationsIn(".") != nil {
		return false
	}
	own, _ := files.Read(IgnoreFile) // one that cannot be read hides nothing
	patterns := sourceignore.ReadPatterns(strings.NewReader(string(own)+"\n"+root.Declared.SourceIgnore), nil)
	return !sourceignore.NewMatcher(patterns).Match([]string{file}, false)
}
