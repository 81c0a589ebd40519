package manifest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

const markerKey = "$imagepolicy"

// part is the piece of an image that a marker stands for.
type part string

const (
	partWhole  part = ""
	partName   part = "name"
	partTag    part = "tag"
	partDigest part = "digest"
)

// marker is a Flux v2 comment that ties a value to an image policy.
type marker struct {
	policy string
	part   part
	field  *field
}

// parseMarker reads a comment as Flux does. When Flux would not take it for a
// marker, fault says why.
func parseMarker(comment string) (m marker, fault string) {
	var object map[string]string
	if json.Unmarshal([]byte(strings.TrimLeft(comment, "#")), &object) != nil || object[markerKey] == "" {
		return marker{}, `the comment must be nothing but {"$imagepolicy": "NAMESPACE:POLICY"}, with double quotes`
	}
	parts := strings.Split(object[markerKey], ":")
	if len(parts) == 3 {
		m.part = part(parts[2])
	}
	switch {
	case len(parts) < 2 || len(parts) > 3 || parts[0] == "" || parts[1] == "" || strings.ContainsAny(object[markerKey], " \t"):
		return marker{}, "name the policy as NAMESPACE:POLICY, with no spaces"
	case len(parts) == 3 && m.part != partName && m.part != partTag && m.part != partDigest:
		return marker{}, "only :name, :tag or :digest may follow the policy"
	}
	m.policy = parts[0] + ":" + parts[1]
	return m, ""
}

type markedValue struct {
	marker
	at *cursor
}

// markedValues appends the scalars below c that carry a marker. Like Flux, it
// does not follow aliases.
func (s *scanner) markedValues(c *cursor, found []markedValue) []markedValue {
	if c.borrowed {
		return found
	}
	if comment, ok := s.attachedComment(c); ok {
		if m, fault := parseMarker(comment.Text); fault == "" {
			s.markerComments[comment.Span.Start] = true
			found = append(found, markedValue{m, c})
		}
	}
	for child := range c.children() {
		found = s.markedValues(child, found)
	}
	return found
}

// attachedComment is the one that Flux reads for a scalar: the comment after
// it or, failing that, one on the line above a value that starts its own line.
func (s *scanner) attachedComment(c *cursor) (yamlsrc.Comment, bool) {
	if !c.isScalar() || yamlsrc.IsEmpty(c.node) {
		return yamlsrc.Comment{}, false
	}
	if comment, ok := s.source.TrailingComment(c.node); ok {
		return comment, strings.Contains(comment.Text, markerKey)
	}
	// This goes by the source, since the parser misplaces comments at CRLF line ends.
	start := s.source.Layout(c.node).Outer
	line := s.source.Line(start)
	above := s.source.CommentsIn(yamlsrc.Span{End: start})
	fillsLine := func(back int) bool {
		return len(above) >= back && above[len(above)-back].Line == line-back && !above[len(above)-back].Trailing
	}
	if !fillsLine(1) || fillsLine(2) {
		return yamlsrc.Comment{}, false
	}
	lead := s.source.Source[s.source.LineStart(start):start]
	return above[len(above)-1], len(bytes.TrimRight(lead, " \t-")) == 0
}

// attachMarkers gives the sites their markers, and adds sites for the marked
// values that belong to none.
func (s *scanner) attachMarkers(root *cursor, sites []*site) []*site {
	if s.markerComments == nil {
		return sites
	}
	marked := s.markedValues(root, nil)
	byOrigin := make(map[int]marker, len(marked))
	for _, m := range marked {
		byOrigin[s.source.Span(m.at.node).Start] = m.marker
	}
	placed := map[int]bool{}
	for _, x := range sites {
		for _, f := range x.fields() {
			if m, ok := byOrigin[f.origin]; ok && f.exists {
				m.field = f
				x.markers = append(x.markers, m)
				placed[f.origin] = placed[f.origin] || !f.borrowed
			}
		}
	}
	var loose []markedValue
	for _, m := range marked {
		if !placed[s.source.Span(m.at.node).Start] {
			loose = append(loose, m)
		}
	}
	return append(sites, s.markerSites(loose)...)
}

// markerSites joins the name, tag and digest of a policy into one site: all of
// them if no part repeats, and otherwise those in the same mapping.
func (s *scanner) markerSites(loose []markedValue) []*site {
	seen, repeats := map[marker]bool{}, map[string]bool{}
	for _, m := range loose {
		repeats[m.policy] = repeats[m.policy] || m.part != partWhole && seen[m.marker]
		seen[m.marker] = true
	}
	type group struct {
		policy string
		parent *yaml.Node
	}
	var sites []*site
	open := map[group]*site{}
	for _, m := range loose {
		_, name, _ := strings.Cut(m.policy, ":")
		x := s.newSite(name, layoutMarkers, m.at)
		x.onlyMarked = true
		key := group{policy: m.policy}
		if repeats[m.policy] && m.at.parent != nil {
			key.parent = m.at.parent.node
		}
		switch earlier := open[key]; {
		case m.part == partWhole:
			x.layout = layoutScalar
			sites = append(sites, x)
		case earlier != nil && *earlier.slot(m.part) == nil && x.fault == nil:
			x = earlier
		default:
			open[key] = x
			sites = append(sites, x)
		}
		m.field = s.field(m.at)
		*x.slot(m.part) = m.field
		x.markers = append(x.markers, m.marker)
		if m.part == partTag && x.digest == nil {
			x.digest = s.unmarkedDigest(m.at.parent)
		}
	}
	return sites
}

// unmarkedDigest finds a digest beside a marked tag, which must not go stale.
func (s *scanner) unmarkedDigest(mapping *cursor) *field {
	const widest = 64 // keys and values; a wider mapping holds more than one image
	if mapping == nil || len(mapping.node.Content) > widest || !mapping.at("digest").isScalar() {
		return nil
	}
	if _, marked := s.attachedComment(mapping.at("digest")); marked {
		return nil
	}
	return s.field(mapping.at("digest"))
}

func (s *site) slot(p part) **field {
	switch p {
	case partTag:
		return &s.tag
	case partDigest:
		return &s.digest
	default:
		return &s.repository
	}
}

var (
	// An own-line comment that is anything more is prose, or YAML switched off.
	loneMarker = regexp.MustCompile(`^#+\s*\{?\s*["']?\$imagepolicy["']?\s*:`)
	textMarker = regexp.MustCompile(`#\s*\{\s*"\$imagepolicy"`)
	// This forgives the faults that make Flux ignore a marker.
	policyMention = regexp.MustCompile(`\$imagepolicy["']?\s*:\s*["']?([\w.-]+:[\w.-]+)`)
)

// reportDeadMarkers names the markers that Flux would pass over in silence.
func (s *scanner) reportDeadMarkers() {
	if s.markerComments == nil {
		return
	}
	const ignored = "Flux ignores this $imagepolicy marker: "
	for _, comment := range s.source.Comments() {
		if s.markerComments[comment.Span.Start] || !strings.Contains(comment.Text, markerKey) ||
			!comment.Trailing && !loneMarker.MatchString(comment.Text) {
			continue
		}
		_, fault := parseMarker(comment.Text)
		if fault == "" {
			fault = "it must follow a value on the same line, and not a key, an alias or a closing bracket"
		}
		s.missMarkers([]byte(comment.Text), *s.report(comment.Line, ignored+fault))
	}
	for _, match := range textMarker.FindAllIndex(s.source.Source, -1) {
		before := s.source.CommentsIn(yamlsrc.Span{End: match[0] + 1})
		if len(before) == 0 || before[len(before)-1].Span.End <= match[0] {
			problem := s.report(s.source.Line(match[0]), ignored+"it is part of a string, not a comment; move the value out of the string, or put a space before '#'")
			const longest = 512 // a marker, with the longest names that Kubernetes allows
			rest := s.source.Source[match[0]:min(len(s.source.Source), match[0]+longest)]
			s.missMarkers(rest[:yamlsrc.LineEnd(rest, 0)], *problem)
		}
	}
}

// missMarkers notes the policies that text mentions, whose markers a problem puts out of reach.
func (s *summary) missMarkers(text []byte, problem Problem) {
	for _, match := range policyMention.FindAllSubmatch(text, -1) {
		if s.missed == nil {
			s.missed = map[string][]Problem{}
		}
		policy := string(match[1])
		if known := s.missed[policy]; len(known) == 0 || known[len(known)-1] != problem {
			s.missed[policy] = append(known, problem)
		}
	}
}
