package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/fieldpath"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
)

func (r *rule) appliesTo(id identity) bool {
	return (r.Kind == "" || strings.EqualFold(r.Kind, id.kind)) && (r.Name == "" || r.Name == id.name) &&
		(r.Namespace == "" || r.Namespace == cmp.Or(id.namespace, "default"))
}

// rule is a rule of the settings at work.
type rule struct {
	settings.IgnoreRule
	// paths has the path as it was written, then with "spec" before it.
	paths []fieldpath.Path
	// scope has the compared objects that it applies to.
	scope []*differ
}

// CheckPath returns the fault of a rule's path, with its column, or nil.
func CheckPath(path string) error {
	_, err := compile(settings.IgnoreRule{Path: path})
	return err
}

func compile(r settings.IgnoreRule) (*rule, error) {
	path, err := r.ParsePath()
	if err != nil {
		return nil, err
	}
	compiled := &rule{IgnoreRule: r, paths: []fieldpath.Path{path}}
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

// compileAll takes rules that the settings have checked.
func compileAll(rules []settings.IgnoreRule) (compiled []*rule) {
	for _, r := range rules {
		if each, err := compile(r); err == nil {
			compiled = append(compiled, each)
		}
	}
	return compiled
}

// ruleProblems picks, of the problems of the settings, those in the drift section.
func (r *repository) ruleProblems() []model.Problem {
	problems := append([]model.Problem{}, r.Settings.Problems...)
	if len(problems) == 0 || r.Settings.Unreadable != nil {
		return problems
	}
	documents, err := r.documents(model.SettingsFile)
	if err != nil || len(documents) == 0 {
		return problems
	}
	section := documents[0].at("drift")
	return slices.DeleteFunc(problems, func(p model.Problem) bool {
		return section == nil || p.Line < section.line || slices.ContainsFunc(keysOf(documents[0]), func(key string) bool {
			next := documents[0].at(key).line
			return next > section.line && next <= p.Line
		})
	})
}
