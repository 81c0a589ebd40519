package manifest

import (
	"fmt"
	"path"
	"slices"
)

// overrides finds the "images:" entries that replace what a manifest says.
type overrides struct {
	builds *builds
	// pins has the tag or digest that each kustomization gives to an image's name.
	pins map[*resource]map[string]string
	// above caches the kustomizations that build each file.
	above map[string][]*resource
}

func newOverrides(summaries []*summary) *overrides {
	o := &overrides{pins: map[*resource]map[string]string{}, above: map[string][]*resource{}}
	var kustomizations []*resource
	for _, s := range summaries {
		for _, r := range s.resources {
			if r.build == nil {
				continue
			}
			kustomizations, o.pins[r] = append(kustomizations, r), map[string]string{}
			for _, x := range r.sites {
				if version := x.image(asWritten).version(); x.layout == layoutKustomize && version != "" {
					o.pins[r][x.declaredName] = version
				}
			}
		}
	}
	o.builds = newBuilds(kustomizations)
	return o
}

// cautions warns of a release that some build would undo.
func (o *overrides) cautions(e *effect) []Caution {
	var files []string
	for _, k := range o.building(e.file) {
		if version, pinned := o.pins[k][e.released.Name]; pinned && version != e.released.version() {
			files = append(files, k.file)
		}
	}
	if len(files) == 0 {
		return nil
	}
	slices.Sort(files)
	return []Caution{{Kind: CautionOverridden, File: e.file, Line: e.line, Text: fmt.Sprintf(
		"%s gets another version from the images of %s; release it there for this to take effect.", e.released.Name, listed(files))}}
}

// building lists the kustomizations that include a file, directly or through others.
func (o *overrides) building(file string) []*resource {
	found, known := o.above[file]
	if known {
		return found
	}
	seen := map[*resource]bool{}
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		for _, k := range o.builds.includers[queue[0]] {
			if !seen[k] {
				seen[k], found, queue = true, append(found, k), append(queue, path.Dir(k.file))
			}
		}
	}
	o.above[file] = found
	return found
}
