package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// The kinds of "file:" workloads.
const (
	kindKustomization = "Kustomization"
	kindValues        = "Helm values"
	kindFile          = "File"
)

// scanner builds the summary of one file.
type scanner struct {
	*summary
	source *yamlsrc.File
	// whole is the "file:" resource, once a document needs it.
	whole *resource
	// duplicates caches, for a mapping, the line of each key's second use.
	duplicates map[*yaml.Node]map[string]int
	// markerComments holds the offsets of the comments that work as markers. It
	// is nil when the file mentions none.
	markerComments map[int]bool
}

func summarize(file string, src []byte) *summary {
	s := scanFile(file, src)
	s.lacksReview = file == SettingsFile && s.unreadable != nil && !mentionsReview.Match(src)
	return s
}

func scanFile(file string, src []byte) *summary {
	source, err := yamlsrc.Parse(src)
	if err != nil {
		broken := unreadable(file, 0, err.Error())
		if fault, ok := errors.AsType[*yamlsrc.Error](err); ok {
			broken = unreadable(file, fault.Line, fault.Message)
		}
		if len(src) <= yamlsrc.MaxFileSize {
			broken.missMarkers(src, *broken.unreadable)
		}
		return broken
	}
	s := scanner{
		summary:    &summary{path: file, checksum: checksum(src), encrypted: source.SopsLine() > 0},
		source:     source,
		duplicates: map[*yaml.Node]map[string]int{},
	}
	if file == SettingsFile {
		return s.scanSettings()
	}
	if bytes.Contains(src, []byte(markerKey)) {
		s.markerComments = map[int]bool{}
	}
	for i, root := range source.Documents {
		c := rootCursor(root, i)
		s.scanObject(c, c.text("apiVersion"), c.text("kind"))
	}
	if s.whole != nil {
		s.resources = append(s.resources, s.whole)
	}
	for _, r := range s.resources {
		s.finishSites(r)
	}
	s.reportDeadMarkers()
	slices.SortStableFunc(s.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	s.problems = slices.Compact(s.problems)
	return s.summary
}

func (s *scanner) scanObject(c *cursor, apiVersion, kind string) {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	if !hasGroup {
		group = ""
	}
	name := cmp.Or(c.text("metadata", "name"), c.text("metadata", "generateName"))
	switch {
	case group == groupKustomize, group == "" && name == "" && kind == kindKustomization,
		isKustomizationFile(s.path) && c.parent == nil && c.isMapping() && (group == "" || name == ""):
		s.scanKustomization(c)
	case (kind == "List" || strings.HasSuffix(kind, "List") && name == "") && c.at("items").isList():
		for item := range c.at("items").children() {
			// The items of a typed list may leave out their kind.
			s.scanObject(item, cmp.Or(item.text("apiVersion"), apiVersion), cmp.Or(item.text("kind"), strings.TrimSuffix(kind, "List")))
		}
	case kind != "" && name != "":
		s.scanResource(c, &resource{group: group, hasVersion: apiVersion != "", kind: kind, name: name})
	default:
		s.scanAnonymous(c, kind)
	}
}

func (s *scanner) scanResource(c *cursor, r *resource) {
	metadata := c.at("metadata")
	span := s.source.Span(c.written)
	r.file, r.document, r.path = s.path, c.document, c.path()
	r.start, r.end = span.Start, span.End
	r.line, r.endLine = s.source.Line(span.Start), s.source.Line(max(span.Start, span.End-1))
	if after := yamlsrc.SkipBlanks(s.source.Source, span.End); bytes.HasPrefix(s.source.Source[after:], []byte("#")) {
		r.end = yamlsrc.LineEnd(s.source.Source, after)
	}
	r.namespace = *s.fieldAt(metadata, "namespace")
	r.generated = metadata.text("name") == ""
	if r.is("", "Namespace") && !r.generated {
		r.nameField = s.fieldAt(metadata, "name")
	}
	r.id = resourceID(r.namespace.value, r.kind, r.name)
	// Every block is read, so that a duplicate key cannot hide a lock.
	for block := range metadata.children() {
		if block.step.key == "annotations" {
			r.annotations = append(r.annotations, s.scanAnnotations(block)...)
		}
	}
	s.scanRole(c, r)
	s.scanReferences(c, r)

	var sites []*site
	switch {
	case r.kind == "CustomResourceDefinition":
	case r.kind == "HelmRelease":
		sites = s.containerSites(c, s.helmReleaseSites(c, r), c.at("spec", "values"))
	case r.is(groupFluxApply, kindKustomization):
		sites = s.containerSites(c, s.kustomizeSites(c.at("spec", "images")), nil)
	default:
		sites = s.containerSites(c, nil, nil)
	}
	r.sites = s.attachMarkers(c, sites)
	s.resources = append(s.resources, r)
}

// scanRole notes what a resource means for others.
func (s *scanner) scanRole(c *cursor, r *resource) {
	r.keel = scanKeel(c.at("metadata"))
	r.inventory = r.is("kpt.dev", "ResourceGroup") || c.text("metadata", "labels", "cli-utils.sigs.k8s.io/inventory-id") != ""
	switch {
	case r.kind == "HelmRelease":
		r.chartKeel = keelUpdates(c.text("spec", "values", "keel", "policy"))
	case r.is(groupExtensions, "CustomResourceDefinition"):
		r.definition = &definition{groupKind: groupKind{c.text("spec", "group"), c.text("spec", "names", "kind")}}
		switch c.text("spec", "scope") {
		case "Cluster":
			r.definition.scope = scopeCluster
		case "Namespaced":
			r.definition.scope = scopeNamespaced
		}
	case r.is(groupFluxApply, kindKustomization):
		if c.text("spec", "targetNamespace") == "" && c.text("spec", "path") != "" {
			r.deploys = cleanPath(c.text("spec", "path"))
		}
	case r.is(groupFluxImage, r.kind):
		scanImageAutomation(c, r)
	}
}

func (s *scanner) scanAnnotations(block *cursor) annotations {
	if !block.isMapping() {
		return nil
	}
	var list annotations
	for entry := range block.children() {
		list = append(list, annotation{Annotation: Annotation{Key: entry.step.key, Value: entry.text(), Line: s.line(entry)}, bare: entry.isBare()})
	}
	return list
}

func (s *scanner) scanKustomization(c *cursor) {
	r := s.wholeFile(kindKustomization)
	r.build = &build{namespace: *s.fieldAt(c, "namespace"), renames: c.text("namePrefix")+c.text("nameSuffix") != ""}
	for _, key := range []string{"resources", "bases", "components"} {
		for item := range c.at(key).children() {
			r.build.includes = append(r.build.includes, path.Join(path.Dir(s.path), item.text()))
		}
	}
	r.sites = append(r.sites, s.attachMarkers(c, s.kustomizeSites(c.at("images")))...)
}

// scanAnonymous reads a document that has no kind or no name.
func (s *scanner) scanAnonymous(c *cursor, kind string) {
	if name := c.at("metadata", "name"); kind != "" && name.isTemplate() {
		s.report(s.line(name), "the name is an unquoted template, so this object has no ID; render the template, or quote it")
	}
	if kind != "" && c.text("apiVersion") != "" && c.at("metadata") != nil {
		s.nameless = append(s.nameless, Skip{File: s.path, Line: s.line(c), Resource: filePrefix + s.path, Reason: "this " + kind + " has no name that can be read"})
	}
	var sites []*site
	fileKind, namedValues := kindFile, isValuesFile(s.path)
	switch {
	case c.isMapping() && (namedValues || c.text("apiVersion") == "" && hasChartImage(c)):
		sites, fileKind = s.valuesSites(c, c, nil), kindValues
	case kind != "" && kind != "CustomResourceDefinition":
		sites = s.containerSites(c, nil, nil)
	}
	if sites = s.attachMarkers(c, sites); len(sites) > 0 {
		for _, x := range sites {
			// Where only their shape says that these are values, a marker says more.
			if x.layout == layoutValues && !namedValues {
				x.declaredName = cmp.Or(x.policyName(), x.declaredName)
			}
		}
		r := s.wholeFile(fileKind)
		r.sites = append(r.sites, sites...)
		r.chartKeel = r.chartKeel || keelUpdates(c.text("keel", "policy"))
	}
}

func (s *scanner) wholeFile(kind string) *resource {
	if s.whole == nil {
		size := len(s.source.Source)
		s.whole = &resource{
			id: filePrefix + s.path, file: s.path, kind: kind, name: s.path, hasVersion: true, isFile: true,
			line: 1, endLine: s.source.Line(max(0, size-1)), end: size,
		}
	}
	return s.whole
}

// finishSites orders a resource's sites and gives each a name of its own.
func (s *scanner) finishSites(r *resource) {
	rank := func(x *site) int {
		switch {
		case x.onlyMarked:
			return 2
		case x.init:
			return 1
		default:
			return 0
		}
	}
	slices.SortStableFunc(r.sites, func(a, b *site) int { return cmp.Compare(rank(a), rank(b)) })
	uses := make(map[string]int, len(r.sites))
	for _, x := range r.sites {
		uses[x.declaredName] = 0
	}
	for _, x := range r.sites {
		x.name = x.declaredName
		for uses[x.declaredName]++; uses[x.declaredName] > 1; uses[x.declaredName]++ {
			x.name = fmt.Sprintf("%s.%d", x.declaredName, uses[x.declaredName])
			if _, taken := uses[x.name]; !taken {
				break
			}
		}
		if read, wrong := misreadNumber(x.tag); wrong {
			r.notes = append(r.notes, fmt.Sprintf("The tag of %s is the unquoted number %s, which is read as %s; releasing it adds quotes.", x.name, x.tag.value, read))
		}
	}
}

func (s *scanner) report(line int, message string) *Problem {
	problem := Problem{File: s.path, Line: line, Message: message}
	s.problems = append(s.problems, problem)
	return &problem
}

func (s *scanner) line(c *cursor) int { return s.source.Line(s.source.Span(c.written).Start) }

func (s *scanner) field(c *cursor) *field {
	_, commented := s.source.TrailingComment(c.written)
	origin := s.source.Span(c.node).Start
	return &field{
		document: c.document, path: c.path(), value: c.text(), line: s.line(c),
		exists: true, origin: origin, originLine: s.source.Line(origin),
		borrowed: c.borrowed, commented: commented, bare: c.isBare(), quoted: !yamlsrc.IsPlain(c.node),
	}
}

// fieldAt returns a mapping's field, whether or not the key is there yet.
func (s *scanner) fieldAt(mapping *cursor, key string) *field {
	if c := mapping.at(key); c != nil {
		return s.field(c)
	}
	origin := s.source.Span(mapping.node).Start
	return &field{
		document: mapping.document, path: mapping.path().with(key), line: s.line(mapping), borrowed: mapping.borrowed,
		origin: origin, originLine: s.source.Line(origin), merges: s.mergedOrigins(mapping.node, nil),
	}
}

func (s *scanner) mergedOrigins(mapping *yaml.Node, origins []int) []int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if yamlsrc.IsMergeKey(mapping.Content[i]) {
			for _, source := range yamlsrc.MergeSources(mapping.Content[i+1]) {
				origins = s.mergedOrigins(source, append(origins, s.source.Span(source).Start))
			}
		}
	}
	return origins
}

// duplicateOnWay finds a key that is given twice on the way to c.
func (s *scanner) duplicateOnWay(c *cursor) *Problem {
	for ; c.parent != nil; c = c.parent {
		if c.step.item {
			continue
		}
		if line := s.duplicateKeys(c.parent.node)[c.step.key]; line > 0 {
			return &Problem{File: s.path, Line: line, Message: fmt.Sprintf("duplicate key %q: tools disagree on which one counts; remove one", c.step.key)}
		}
	}
	return nil
}

func (s *scanner) duplicateKeys(mapping *yaml.Node) map[string]int {
	lines, known := s.duplicates[mapping]
	if known {
		return lines
	}
	lines = map[string]int{}
	for _, entry := range yamlsrc.Entries(mapping) {
		key := yamlsrc.Resolve(entry.Key).Value
		if line, seen := lines[key]; !seen {
			lines[key] = 0
		} else if line == 0 {
			lines[key] = s.source.Line(s.source.Span(entry.Key).Start)
		}
	}
	s.duplicates[mapping] = lines
	return lines
}
