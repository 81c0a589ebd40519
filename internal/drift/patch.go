package drift

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/fieldpath"
)

// patch is a strategic merge patch, or a list of JSON patch operations.
type patch struct {
	file         string
	target, body *value
	kind, name   *regexp.Regexp
}

// newPatch fails for a target that cannot be evaluated.
func newPatch(file string, target, body *value) (patch, bool) {
	p := patch{file: file, target: target, body: body}
	kind, name := target.str("kind"), target.str("name")
	if target == nil {
		kind, name = cmp.Or(regexp.QuoteMeta(body.str("kind")), "$."), regexp.QuoteMeta(body.str("metadata", "name"))
	}
	var kindErr, nameErr error
	p.kind, kindErr = regexp.Compile("^(?:" + cmp.Or(kind, ".*") + ")$")
	p.name, nameErr = regexp.Compile("^(?:" + cmp.Or(name, ".*") + ")$")
	return p, kindErr == nil && nameErr == nil && !strings.Contains(target.str("labelSelector")+target.str("annotationSelector"), "(")
}

func (p patch) selects(object *value, d *desired, id identity) bool {
	namespace := p.target.str("namespace")
	if p.target == nil {
		namespace = p.body.str("metadata", "namespace")
	}
	return p.kind.MatchString(id.kind) && (p.name.MatchString(id.name) || p.name.MatchString(d.Name)) &&
		(namespace == "" || namespace == cmp.Or(id.namespace, "default") || namespace == d.Namespace) &&
		cmp.Or(p.target.str("group"), d.Group) == d.Group &&
		satisfies(object.at("metadata", "labels"), p.target.str("labelSelector")) &&
		satisfies(object.at("metadata", "annotations"), p.target.str("annotationSelector"))
}

func satisfies(pairs *value, selector string) bool {
	for term := range strings.SplitSeq(strings.ReplaceAll(selector, " ", ""), ",") {
		key, wanted, compares := strings.Cut(strings.Replace(term, "==", "=", 1), "=")
		name := strings.Trim(key, "!")
		holds := pairs.at(name) != nil && (!compares || pairs.str(name) == wanted)
		if negated := name != key; term != "" && holds == negated {
			return false
		}
	}
	return true
}

func (p patch) apply(object *value) {
	body := p.body.copyFrom(p.file)
	if body.is(kindMapping) {
		delete(body.fields, "apiVersion")
		delete(body.fields, "kind")
		// Kustomize knows the merge keys of built-in kinds only.
		group := Ref{APIVersion: object.str("apiVersion")}.identity().group
		merge("", object, body, !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io"))
	}
	for _, operation := range body.list() {
		operate(object, operation)
	}
}

// merge returns base, which it may change, with a strategic merge patch applied. It returns nil for a deletion.
func merge(key string, base, patch *value, mergesLists bool) *value {
	switch directive := patch.str("$patch"); {
	case patch.is(kindNull), directive == "delete":
		return nil
	case patch.is(kindMapping):
		if !base.is(kindMapping) || directive == "replace" {
			base = newMapping().copyFrom(patch.setIn)
		}
		for name, field := range patch.fields {
			if base.fields[name] = merge(name, base.fields[name], field, mergesLists); base.fields[name] == nil || strings.HasPrefix(name, "$") {
				delete(base.fields, name)
			}
		}
		return base
	case patch.is(kindList) && base.is(kindList) && mergesLists && key != "tolerations" && len(patch.items) > 0 && mergeKey(key, base.items, patch.items) != "":
		steps := pairItems(key, base.items, patch.items)
		base.items = nil
		for _, s := range steps {
			item := s.git
			if s.live != nil {
				item = merge(key, s.git, s.live, mergesLists)
			}
			if item != nil {
				base.items = append(base.items, item)
			}
		}
		return base
	default:
		return patch
	}
}

// operate performs a JSON patch's add, replace or remove.
func operate(object, operation *value) {
	op, operand := operation.str("op"), operation.at("value")
	path, err := fieldpath.Parse(operation.str("path"))
	if err != nil || op != "remove" && (operand == nil || op != "add" && op != "replace") {
		return
	}
	parent, last := object, path[len(path)-1]
	for _, segment := range path[:len(path)-1] {
		if items := parent.list(); segment.Kind == fieldpath.Token && segment.Index < len(items) {
			parent = items[segment.Index]
		} else {
			parent = parent.at(segment.Key)
		}
	}
	switch {
	case parent.is(kindMapping) && op == "remove":
		delete(parent.fields, last.Key)
	case parent.is(kindMapping):
		parent.fields[last.Key] = operand
	case parent.is(kindList):
		start := min(last.Index, len(parent.items))
		if last.Key == "-" {
			start = len(parent.items)
		}
		end, added := min(start+1, len(parent.items)), []*value{operand}
		switch op {
		case "add":
			end = start
		case "remove":
			added = nil
		}
		parent.items = slices.Replace(parent.items, start, end, added...)
		if op != "replace" {
			// The other items' indices are no longer those of the file.
			*parent = *parent.copyFrom(operation.setIn)
		}
	}
}
