package manifest

import (
	"hash/maphash"
	"slices"
	"strings"
)

// summary is all that is kept of a parsed file. It depends only on the file's
// path and bytes, and is never changed, so indexes share it.
type summary struct {
	path      string
	checksum  uint64
	resources []*resource
	problems  []Problem
	// unreadable is set when nothing is known of the file but this problem.
	unreadable *Problem
	encrypted  bool
	// missed has, by policy, the problems that put a marker out of reach.
	missed map[string][]Problem
	// nameless has the objects that no ID can name.
	nameless []Skip
	// fileStates is the content of .intact.yaml, by the path of each workload.
	fileStates map[string]annotations
	// plainEntries has those whose entry holds no other key and no comment.
	plainEntries map[string]bool
	automation   *Automation
	review       Review
	// lacksReview is set for a settings file that cannot hold a review rule, even if it is unreadable.
	lacksReview bool
}

var checksumSeed = maphash.MakeSeed()

func checksum(src []byte) uint64 { return maphash.Bytes(checksumSeed, src) }

func unreadable(path string, line int, message string) *summary {
	problem := Problem{File: path, Line: line, Message: message}
	return &summary{path: path, problems: []Problem{problem}, unreadable: &problem}
}

// resource is a Kubernetes object, or all the documents of a file that have no
// identity.
type resource struct {
	id, file    string
	group, kind string
	name        string
	hasVersion  bool
	// isFile marks a "file:" resource, whose annotations are in .intact.yaml.
	isFile bool

	document      int
	path          location
	line, endLine int
	start, end    int

	namespace field
	// nameField is set for a Namespace object, the only kind that is renamed.
	nameField *field
	// generated names are only prefixes, so two objects may share one.
	generated   bool
	annotations annotations
	sites       []*site
	notes       []string

	// keel is the object's own policy, and chartKeel is set for one in Helm values.
	keel       *Keel
	chartKeel  bool
	inventory  bool
	references []objectRef
	build      *build
	definition *definition
	automation *automation
	policy     *PolicySpec
	repository *repositorySpec
	// labels are kept for an ImagePolicy only.
	labels map[string]string
	// deploys is the folder that a Flux Kustomization applies.
	deploys string
	// described is set for an indexed workload about which no other file has a say.
	described *Workload
}

func (r *resource) target() Target { return Target{Workload: r.id, File: r.file} }

func (r *resource) is(group, kind string) bool {
	return r.kind == kind && (r.group == group || !r.hasVersion)
}

func (r *resource) isWorkload() bool {
	return slices.ContainsFunc(r.sites, func(s *site) bool { return !s.template })
}

func (r *resource) hasMarker() bool {
	return slices.ContainsFunc(r.sites, func(s *site) bool { return len(s.markers) > 0 })
}

const defaultNamespace = "default"

func resourceID(namespace, kind, name string) string {
	if namespace == "" {
		namespace = defaultNamespace
	}
	return namespace + ":" + strings.ToLower(kind) + "/" + name
}

const filePrefix = "file:"

// field is a scalar that an operation may write, or the place for one.
type field struct {
	document int
	path     location
	value    string
	line     int
	// exists is false when the key is missing.
	exists bool
	// origin is the offset at which the value is written: for an alias, that of
	// its anchor. For a missing key it is the mapping's, and merges has the
	// offsets of the mappings from which the key could come.
	origin, originLine int
	merges             []int
	// borrowed values come through an alias or a merge key.
	borrowed          bool
	quoted, commented bool
	// bare values are unquoted booleans or numbers.
	bare bool
}

// build is what a kustomization includes.
type build struct {
	includes []string
	// namespace and renames tell whether its output has other IDs than its input.
	namespace field
	renames   bool
}

// definition is the kind that a CustomResourceDefinition declares.
type definition struct {
	groupKind
	scope scope
}
