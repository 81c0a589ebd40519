package manifest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
)

// FilesWith lists the files that hold an object of a wanted kind. A
// kustomization file has the kind "Kustomization" and no group.
func (x *Index) FilesWith(wanted func(group, kind string) bool) []string {
	var files []string
	for _, s := range x.summaries {
		if slices.ContainsFunc(s.resources, func(r *resource) bool { return wanted(r.group, r.kind) }) {
			files = append(files, s.path)
		}
	}
	return files
}

// ImagePaths leads to the values that make up the image of a container of one
// of the index's workloads. The one with its version comes first.
func (x *Index) ImagePaths(w Workload, container string) []editor.Path {
	var paths []editor.Path
	for _, r := range x.byPath[w.File].resources {
		for _, s := range r.sites {
			if r.line != w.Line || s.name != container {
				continue
			}
			for _, f := range []*field{s.tag, s.digest, s.repository, s.registry} {
				if asWritten(f) != "" {
					paths = append(paths, f.path.forEditor())
				}
			}
		}
	}
	return paths
}

// AutomatedKey is the annotation that switches automation, as Intact writes it.
const AutomatedKey = prefixFlux + settingAutomated

// IsStateKey reports whether an annotation holds some of a workload's automation or lock.
func IsStateKey(key string) bool { return isFluxKey(key) || strings.HasPrefix(key, prefixIntact) }

// AutomatedAnnotation returns the annotation that switches automation on or off, if there is one.
func (w Workload) AutomatedAnnotation() (Annotation, bool) {
	return w.setting(settingAutomated, "true", "false")
}

// LockAnnotation returns the annotation that locks the workload, if there is one.
func (w Workload) LockAnnotation() (Annotation, bool) { return w.setting(settingLocked, "true") }

func (w Workload) setting(name string, values ...string) (Annotation, bool) {
	for _, key := range spellings(name) {
		for _, a := range w.Annotations {
			if a.Key == key && slices.Contains(values, a.Value) {
				return a, true
			}
		}
	}
	return Annotation{}, false
}

// Rendered is what one environment's roots build to.
type Rendered struct {
	Name  string
	Roots []*Index
	// Reads reports whether a file of the repository goes into it.
	Reads func(file string) bool
}

type renderedFlux struct {
	Rendered
	objects *Index
}

// WithRendered returns a copy of the index whose markers find their ImagePolicy
// and ImageRepository as they are rendered: in the environments that read the
// marker's file, else in any, else in the files as before.
func (x *Index) WithRendered(environments []Rendered) *Index {
	with := *x
	with.rendered = nil
	for _, environment := range environments {
		var summaries []*summary
		for _, root := range environment.Roots {
			summaries = append(summaries, root.summaries...)
		}
		flux := newFluxObjects(summaries)
		// An ImageUpdateAutomation covers files, from whichever cluster it runs in.
		flux.automations = x.flux.automations
		with.rendered = append(with.rendered, renderedFlux{environment, &Index{flux: flux}})
	}
	// Where only a tag is marked, the image's name comes from the policy.
	with.Workloads = slices.Clone(x.Workloads)
	for i, w := range with.Workloads {
		if !w.Marked {
			continue
		}
		if again, err := with.Find(w.ID, w.Target().File); err == nil {
			with.Workloads[i] = again
		}
	}
	with.overview = overviewOf(with.Workloads)
	return &with
}

func (x *Index) renderedPolicy(marker, file string) (ImagePolicy, bool) {
	namespace, name, _ := strings.Cut(marker, ":")
	for _, anywhere := range []bool{false, true} {
		var first ImagePolicy
		var source string
		for _, environment := range x.rendered {
			if environment.objects.flux.policies.find(namespace, name) == nil || !anywhere && !environment.Reads(file) {
				continue
			}
			policy := environment.objects.ImagePolicy(marker, file)
			if source == "" {
				first, source = policy, environment.Name
			} else if !reflect.DeepEqual(policy, first) {
				return ImagePolicy{Problem: fmt.Sprintf("ImagePolicy %s is rendered in different ways in %s and %s", marker, source, environment.Name)}, true
			}
		}
		if source != "" {
			return first, true
		}
	}
	return ImagePolicy{}, false
}

// IsDowngrade reports whether one image's tag is a lower version than another's.
func IsDowngrade(from, to string) bool { return isDowngrade(splitImage(from).Tag, splitImage(to).Tag) }
