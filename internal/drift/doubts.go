package drift

import (
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/render"
)

// doubts has the parts of an object that the cluster may get otherwise than they are rendered. One that is
// equal has been compared. One that differs is no drift, and its live value is neither shown nor stored.
type doubts struct {
	// all is the cause for the whole object, if there is one, and but names a key that it spares.
	all, but string
	// paths has the causes for what is at or below some paths.
	paths map[string]string
}

const (
	byVariable = "it depends on a variable that git does not know"
	byValues   = "it differs, but its release has values that git does not know"
	byLookup   = "it differs, but its chart reads from the cluster with lookup"
	byOwner    = "it differs, but may come from another environment's root of that name, which was not rendered"
	bySuffix   = "it may sum up the chart's version, to which Flux adds a digest"
)

// at returns the cause of the doubt at the end of t, if there is one.
func (d doubts) at(t trail) string {
	if d.all != "" && (d.but == "" || t.key(0) != d.but) {
		return d.all
	}
	for i := 0; i < len(t) && len(d.paths) > 0; i++ {
		if cause := d.paths[t[:i+1].path().String()]; cause != "" {
			return cause
		}
	}
	return ""
}

var checksum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// findDoubts takes the object of git once it is marked and normalized.
func (r *repository) findDoubts(c *comparison) {
	b := c.desired.build
	if c.doubts.paths = map[string]string{}; b == nil {
		return
	}
	switch {
	case r.unrenderedOwner(c.desired, c.live) != nil:
		c.doubts.all = byOwner
	case b.In.Release != nil && len(b.In.Release.Unknown) > 0:
		c.doubts.all = byValues
	case c.released && slices.Contains(b.Notes, render.LookupNote): // Argo CD has no lookup
		c.doubts.all, c.doubts.but = byLookup, "image"
	}
	for _, probe := range r.probes[b] {
		if documents, _ := decodeYAML(probe[c.desired.rendered.Key]); len(documents) > 0 {
			normalize(documents[0])
			for _, s := range children("", c.git, documents[0]) {
				for _, path := range affected(trail{s}) {
					c.doubts.paths[path] = byVariable
				}
			}
		}
	}
	if c.released && slices.ContainsFunc(children("labels", c.git.at("metadata", "labels"), c.live.at("metadata", "labels")), hasChartSuffix) {
		var visit func(t trail)
		visit = func(t trail) {
			if t.key(1) == "annotations" && checksum.MatchString(t.last().git.str()) {
				c.doubts.paths[t.path().String()] = bySuffix
			}
			for _, s := range children(t.key(0), t.last().git, nil) {
				visit(append(t, s))
			}
		}
		visit(trail{{key: "spec", git: c.git.at("spec")}})
	}
}

// affected lists the paths at which a probe, which stands for the live side of t, differs from git without a placeholder to tell.
func affected(t trail) (paths []string) {
	git, probe := t.last().git, t.last().live
	whole := []string{t.path().String()}
	switch {
	case git != nil && git.filled != nil && git.filled.certain:
		return nil
	case git == nil || probe == nil || git.kind != probe.kind || git.text != probe.text:
		return whole
	}
	for _, s := range children(t.key(0), git, probe) {
		below := affected(append(t, s))
		// An item with no name, or whose name is in doubt, may be any of the live ones.
		if s.item && len(below) > 0 && (s.by == "" || s.git == nil || s.live == nil) {
			return whole
		}
		paths = append(paths, below...)
	}
	return paths
}

// withhold hides what git does not have of a live value that is in doubt. It reports whether t has parts that are yet to be visited.
func (c *concealer) withhold(t trail) (descend bool) {
	s := t.last()
	switch {
	case presetFor(c.differ, t) != "", s.git == nil && (c.withoutDefaults(t) == nil || s.item && c.isAdmitted(t.key(0), s.live)):
	case s.git == nil && c.splits(t), s.git != nil && s.git.kind == s.live.kind && !s.git.isLeaf():
		return true
	case s.git == nil && !s.item && (isFreeForm(t.key(1)) || !fieldName.MatchString(s.key)) && len(t) > 1 && c.doubts.at(t[:len(t)-1]) != "":
		delete(t.parent().live.fields, s.key) // the key is a value too
		t.parent().live.fields[hidden] = &value{kind: kindSecret}
	case s.git == nil || !c.sameScalar(t) && (!isBlank(t, s.git) || !c.isDefault(t)):
		dropCopies(t.parent().git, t.parent().live, s.live.str())
		s.live.hide(hidden)
	}
	return false
}

var fieldName = regexp.MustCompile(`^[a-z][A-Za-z0-9]*$`)

// inGit is t as far as git has it, so that it names no key of the live object's alone.
func (t trail) inGit() trail {
	if i := slices.IndexFunc(t, func(s step) bool { return s.git == nil && (s.item || !fieldName.MatchString(s.key)) }); i >= 0 {
		return t[:max(i, 1)]
	}
	return t
}

// chartSuffix is the digest, commit or generation that Flux adds to a chart's version. A label has "_" for its "+".
var chartSuffix = regexp.MustCompile(`(\d+\.\d+\.\d+[\w.-]*?)(?:[+_][\w.-]+)?$`)

var addedByFlux = regexp.MustCompile(`^[+_](?:[0-9a-f]{1,12}|[0-9a-f]{12}\.\d+)$`)

// hasChartSuffix reports whether two texts end in one version, and the live one with Flux's addition in place of any other.
func hasChartSuffix(s step) bool {
	git, live := s.git.str(), s.live.str()
	at := chartSuffix.FindStringSubmatchIndex(git)
	if at == nil || git == live {
		return false
	}
	added, starts := strings.CutPrefix(live, git[:at[3]])
	return starts && addedByFlux.MatchString(added)
}
