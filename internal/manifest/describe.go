package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// hidden stands for a value that may be secret, as it does in a preview.
const hidden = "(hidden)"

// describe joins a resource with what other files say about it.
func (x *Index) describe(r *resource) Workload {
	state := stateOf(r, x.settings)
	set := state.set()
	w := Workload{
		ID: r.id, Kind: r.kind, Name: r.name, File: r.file, Line: r.line, EndLine: r.endLine,
		Locked: set.locked(), Ignored: set.first(settingIgnore).isTrue(),
		Notes: slices.Clone(r.notes), LockCaveat: x.lockCaveat(r), Marked: r.hasMarker(), Keel: r.keel,
	}
	if !r.isFile {
		w.Namespace = cmp.Or(r.namespace.value, defaultNamespace)
	}
	if w.Locked {
		w.LockedBy, w.LockReason = set.first(settingLockedUser).Value, set.first(settingLockedMsg).Value
	}
	automated := set.first(settingAutomated)
	implied := !automated.isTrue() && !automated.isFalse()
	w.AutomatedByMarker, w.AutomatedByKeel = implied && w.Marked, implied && r.keel.works()
	w.Automated = automated.isTrue() || w.AutomatedByMarker || w.AutomatedByKeel
	for _, a := range state {
		if r.kind == "Secret" && !isFluxKey(a.Key) {
			a.Value = hidden // tools copy a Secret's values into annotations
		}
		w.Annotations = append(w.Annotations, a.Annotation)
	}

	settings := []string{settingAutomated, settingLocked, settingIgnore}
	for _, s := range r.sites {
		if s.template {
			continue
		}
		filter := set.filter(s)
		w.Containers = append(w.Containers, Container{
			Name: s.name, Image: x.imageAt(r.file, s, asWritten).String(), Line: s.line, Init: s.init, Policy: s.policy(), Filter: filter,
			Marks: s.marks(), ReadOnly: s.readOnly(x.byPath[r.file].encrypted),
		})
		if filter == "" {
			continue
		}
		settings = append(settings, filterSetting(s.name))
		if _, err := ParseFilter(filter); err != nil {
			w.Notes = append(w.Notes, fmt.Sprintf("The filter of %s matches nothing: %v.", s.name, err))
		}
	}
	w.readSwitches(state, set)
	for _, setting := range settings {
		if note, differ := set.disagreement(setting); differ {
			w.Notes = append(w.Notes, note)
		}
	}
	return w
}

// describeOnce does the work of describe ahead, for the workloads that will be the same in every index.
func (s *summary) describeOnce() {
	alone := &Index{byPath: map[string]*summary{s.path: s}}
	for _, r := range s.resources {
		if r.isWorkload() && !r.isFile && !r.hasMarker() && !slices.ContainsFunc(r.sites, func(s *site) bool { return s.repository == nil }) {
			r.described = new(alone.describe(r))
		}
	}
}

// imageAt reads a site. Where only a tag or digest is marked, the name is that
// of the marker's policy, if the tree defines it.
func (x *Index) imageAt(file string, s *site, read reader) Image {
	image := s.image(read)
	if s.repository == nil {
		image.Name = x.ImagePolicy(s.marks().Policy, file).Image
	}
	return image
}

// readOnly foresees the refusal that a new tag would meet.
func (s *site) readOnly(encrypted bool) string {
	switch {
	case s.fault != nil:
		return s.fault.Message
	case encrypted:
		return "the file is encrypted with sops"
	case !s.borrows():
		return ""
	}
	next := s.image(asWritten)
	next.Tag += "-next"
	if next.Digest != "" {
		next.Digest += "0"
	}
	writes, _ := s.spread(asWritten, next)
	for _, w := range writes {
		if w.field.borrowed && w.value != w.field.value {
			return fmt.Sprintf("it comes through an alias or merge key, and follows line %d", w.field.originLine)
		}
	}
	return ""
}

// lockCaveat names the controllers that update r without reading its lock.
func (x *Index) lockCaveat(r *resource) string {
	var remedies []string
	if remedy := x.fluxRemedy(r); remedy != "" {
		remedies = append(remedies, remedy)
	}
	if r.keel.works() || r.chartKeel {
		remedies = append(remedies, "Keel does not read it, so set its Keel policy (keel.sh/policy) to never")
	}
	if len(remedies) == 0 {
		return ""
	}
	return "A lock binds Intact only: " + strings.Join(remedies, "; ") + "."
}

func (x *Index) fluxRemedy(r *resource) string {
	if !r.hasMarker() {
		return ""
	}
	namespaces := map[string]bool{}
	for _, s := range r.sites {
		for _, m := range s.markers {
			namespace, _, _ := strings.Cut(m.policy, ":")
			namespaces[namespace] = true
		}
	}
	var active []string
	known := false
	for _, a := range x.automations {
		// One with no namespace gets it from a kustomization, so it may be any.
		if a.namespace.value != "" && !namespaces[a.namespace.value] || !within(r.file, a.automation.folder) {
			continue
		}
		if known = true; !a.automation.suspended {
			active = append(active, strings.TrimPrefix(a.namespace.value+"/"+a.name, "/"))
		}
	}
	const flux = "Flux's image automation does not read it, so suspend "
	switch {
	case len(active) > 0:
		slices.Sort(active)
		return flux + "ImageUpdateAutomation " + listed(slices.Compact(active))
	case known:
		return ""
	default:
		return flux + "any ImageUpdateAutomation that covers this file"
	}
}
