package manifest

import (
	"fmt"
	"path"
	"slices"

	"github.com/intact/intact/internal/yamlsrc"
)

// transformingKeys are those by which a kustomization can give what it includes another image.
var transformingKeys = []string{"images", "patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers", "components"}

// checkTakeover refuses a new kustomization that transforms a plain folder with a locked workload. Flux applies
// it in place of the folder's files, and there is no earlier rendering that would show what it changes.
func checkTakeover(index *Index, added FileChange) error {
	if !isKustomizationFile(added.Path) || !transforms(added.After) {
		return nil
	}
	for _, w := range index.Workloads {
		if w.Locked && within(w.File, path.Dir(added.Path)) && !index.isUnderKustomization(w.File) {
			return &Error{Reason: ReasonLocked, File: w.File, Line: w.Line, Message: fmt.Sprintf(
				"%s, and the new %s could alter its images; unlock it first", lockSentence(w.ID, w.LockedBy, w.LockReason), added.Path)}
		}
	}
	return nil
}

func transforms(kustomization []byte) bool {
	source, err := yamlsrc.Parse(kustomization)
	if err != nil || len(source.Documents) == 0 {
		return false
	}
	root := rootCursor(source.Documents[0], 0)
	return slices.ContainsFunc(transformingKeys, func(key string) bool { return root.at(key) != nil })
}

func (x *Index) isUnderKustomization(file string) bool {
	for folder := range ancestors(path.Dir(file)) {
		if slices.ContainsFunc(kustomizationNames, func(name string) bool { return x.IsManifest(path.Join(folder, name)) }) {
			return true
		}
	}
	return false
}
