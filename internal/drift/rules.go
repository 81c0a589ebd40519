package drift

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/intact/intact/internal/fieldpath"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

// Rule hides the differences at and below Path. An empty Kind, Namespace or Name stands for any.
type Rule struct {
	Path      string `json:"path"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// String is the path, and then the scope if there is one.
func (r Rule) String() string {
	var scope []string
	for _, part := range [][2]string{{"kind", r.Kind}, {"namespace", r.Namespace}, {"name", r.Name}} {
		if part[1] != "" {
			scope = append(scope, part[0]+" "+part[1])
		}
	}
	if len(scope) == 0 {
		return r.Path
	}
	return fmt.Sprintf("%s (%s)", r.Path, strings.Join(scope, ", "))
}

func (r Rule) appliesTo(id identity) bool {
	return (r.Kind == "" || strings.EqualFold(r.Kind, id.kind)) && (r.Name == "" || r.Name == id.name) &&
		(r.Namespace == "" || r.Namespace == cmp.Or(id.namespace, "default"))
}

// rule is a [Rule] at work.
type rule struct {
	Rule
	// paths has the path as it was written, then with "spec" before it.
	paths []fieldpath.Path
	// scope has the compared objects that it applies to.
	scope []*differ
}

// CheckPath returns the fault of a rule's path, with its column, or nil.
func CheckPath(path string) error {
	_, err := compile(Rule{Path: path})
	return err
}

func compile(r Rule) (*rule, error) {
	path, err := fieldpath.Parse(r.Path)
	if err != nil {
		const longest = 200
		return nil, fmt.Errorf("ignore rule '%.*s': %w", longest, r.Path, err)
	}
	compiled := &rule{Rule: r, paths: []fieldpath.Path{path}}
	if first := path[0].Key; first != "spec" && first != "metadata" {
		compiled.paths = append(compiled.paths, slices.Concat(fieldpath.Path{{Key: "spec"}}, path))
	}
	return compiled, nil
}

func (r *rule) hides(t trail) bool {
	return slices.ContainsFunc(r.paths, func(path fieldpath.Path) bool {
		everyItem := len(path) == len(t)+1 && path[len(t)].Kind == fieldpath.Wildcard && !t.last().either().isScalar()
		return (len(path) <= len(t) || everyItem) && t.agrees(path)
	})
}

func (r *rule) reachesBelow(t trail) bool {
	return slices.ContainsFunc(r.paths, func(path fieldpath.Path) bool { return len(path) > len(t) && t.agrees(path) })
}

// readRules returns the sound rules of the settings file, and the faults of the others.
func readRules(tree manifest.Tree, index *manifest.Index) ([]*rule, []manifest.Problem, error) {
	if !index.IsManifest(manifest.SettingsFile) {
		return nil, nil, nil
	}
	src, err := tree.Read(manifest.SettingsFile)
	var documents []*value
	if err == nil {
		documents, err = decodeYAML(src)
	}
	_, malformed := errors.AsType[*yamlsrc.Error](err)
	if malformed || errors.Is(err, fs.ErrPermission) || errors.Is(err, manifest.ErrTooLarge) { // the index has worded these
		return nil, slices.DeleteFunc(slices.Clone(index.Problems), func(p manifest.Problem) bool { return p.File != manifest.SettingsFile }), nil
	}
	if err != nil {
		return nil, nil, err
	}
	var r ruleReader
	if len(documents) > 0 {
		r.section(documents[0].at("drift"))
	}
	slices.SortStableFunc(r.problems, func(a, b manifest.Problem) int { return a.Line - b.Line })
	return r.rules, r.problems, nil
}

type ruleReader struct {
	rules    []*rule
	problems []manifest.Problem
}

func (r *ruleReader) fail(v *value, format string, args ...any) {
	r.problems = append(r.problems, manifest.Problem{File: manifest.SettingsFile, Line: v.line, Message: fmt.Sprintf(format, args...)})
}

func (r *ruleReader) section(drift *value) {
	if drift != nil && !drift.is(kindMapping) && !drift.is(kindNull) {
		r.fail(drift, `"drift" must be a mapping with the key "ignore"`)
	}
	for _, key := range keysOf(drift) {
		switch v := drift.at(key); {
		case key != "ignore":
			r.fail(v, `unknown key %q under "drift"; the only key is "ignore"`, key)
		case !v.is(kindList) && !v.is(kindNull):
			r.fail(v, `"ignore" must be a list of rules`)
		}
	}
	for _, item := range drift.at("ignore").list() {
		r.item(item)
	}
}

// item drops a rule with any fault: without its scope, it would hide too much.
func (r *ruleReader) item(item *value) {
	for _, key := range keysOf(item) {
		if !slices.Contains([]string{"path", "kind", "namespace", "name"}, key) {
			r.fail(item.at(key), "unknown key %q in an ignore rule; use path, kind, namespace and name", key)
			return
		}
		if item.str(key) == "" {
			r.fail(item.at(key), "the %s of an ignore rule must be one piece of text; quote it, or remove the key", key)
			return
		}
	}
	path := cmp.Or(item.at("path"), item)
	if !path.isScalar() {
		r.fail(item, `an ignore rule needs a "path"; put single quotes around one that starts with [`)
		return
	}
	compiled, err := compile(Rule{Path: path.str(), Kind: item.str("kind"), Namespace: item.str("namespace"), Name: item.str("name")})
	if err != nil {
		r.fail(path, "%v", err)
		return
	}
	r.rules = append(r.rules, compiled)
}
