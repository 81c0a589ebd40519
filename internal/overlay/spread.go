package overlay

import (
	"fmt"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
)

const maxSpreadBytes = 256 << 20

// spread is what one kustomization may write into every object below it.
type spread struct {
	from string
	// first and last bound its part of the root's resources.
	first, last int
	bytes       int
	patchFiles  []string
}

func spreadOf(from string, k *types.Kustomization, inFolder func(string) string) spread {
	s := spread{from: from, bytes: len(k.Namespace) + len(k.NamePrefix) + len(k.NameSuffix)}
	pairs := []map[string]string{k.CommonAnnotations, k.CommonLabels}
	for _, label := range k.Labels {
		pairs = append(pairs, label.Pairs)
	}
	for _, each := range pairs {
		for key, value := range each {
			s.bytes += len(key) + len(value)
		}
	}
	longest := 0
	for _, image := range k.Images {
		longest = max(longest, len(image.NewName)+len(image.NewTag)+len(image.TagSuffix)+len(image.Digest))
	}
	s.bytes += longest
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		// A target's name is a pattern.
		if target := patch.Target; target != nil && (target.Name == "" || regexp.QuoteMeta(target.Name) != target.Name) {
			if s.bytes += len(patch.Patch); patch.Path != "" {
				s.patchFiles = append(s.patchFiles, inFolder(patch.Path))
			}
		}
	}
	return s
}

// checkSpread refuses inputs that are small, and whose output would not be.
func (in *inputs) checkSpread(weights map[string]weight) error {
	before := make([]int, len(in.resources)+1)
	for i, file := range in.resources {
		before[i+1] = before[i] + weights[file].documents
	}
	total := 0
	for _, s := range in.spreads {
		for _, file := range s.patchFiles {
			s.bytes += weights[file].bytes
		}
		if total += s.bytes * (before[s.last] - before[s.first]); total > maxSpreadBytes {
			return &fault{File: s.from, Message: fmt.Sprintf("what it adds to each object comes to more than the limit of %d MiB", maxSpreadBytes>>20)}
		}
	}
	return nil
}
