package overlay

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
)

const (
	maxReplacements = 2_000
	maxGrowth       = 1 << 10
)

type fieldOfKind struct {
	kind string
	path []string
}

func newFieldOfKind(kind, path string) fieldOfKind {
	return fieldOfKind{kind, utils.SmarterPathSplitter(strings.TrimPrefix(cmp.Or(path, types.DefaultReplacementFieldPath), "."), ".")}
}

// mayHold reports whether inner can be f or lie inside it. Patterns and list items match anything.
func (f fieldOfKind) mayHold(inner fieldOfKind) bool {
	alike := func(a, b string) bool {
		return a == b || a == "" || b == "" || strings.ContainsAny(a+b, `[]*.|?+(\`) || strings.Trim(a, "-0123456789") == ""
	}
	return alike(f.kind, inner.kind) && len(f.path) <= len(inner.path) && slices.EqualFunc(f.path, inner.path[:len(f.path)], alike)
}

// explodes reports whether replacements write so often into what replacements
// read that a few lines could double a value past any memory.
func explodes(replacements []types.Replacement) bool {
	if len(replacements) > maxReplacements {
		return true
	}
	var sources []fieldOfKind
	for _, r := range replacements {
		if r.Source != nil {
			sources = append(sources, newFieldOfKind(r.Source.Kind, r.Source.FieldPath))
		}
	}
	growth := 1
	for _, r := range replacements {
		copies := 1
		for _, target := range r.Targets {
			if target == nil || target.Select == nil {
				continue
			}
			splices := target.Options != nil && target.Options.Delimiter != ""
			paths := target.FieldPaths
			if len(paths) == 0 {
				paths = []string{""}
			}
			for _, path := range paths {
				written := newFieldOfKind(target.Select.Kind, path)
				if slices.ContainsFunc(sources, func(read fieldOfKind) bool {
					return (splices || len(read.path) < len(written.path)) && read.mayHold(written)
				}) {
					copies++
				}
			}
		}
		if growth *= copies; growth > maxGrowth {
			return true
		}
	}
	return false
}
