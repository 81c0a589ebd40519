package settings

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/intact/intact/internal/fieldpath"
	"github.com/intact/intact/internal/yamlnav"
)

// IgnoreRule hides drift at and below Path. An empty Kind, Namespace or Name stands for any.
type IgnoreRule struct {
	Path      string `json:"path"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// String is the path, and then the scope if there is one.
func (r IgnoreRule) String() string {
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

// ParsePath reads the rule's path. Its error has the column.
func (r IgnoreRule) ParsePath() (fieldpath.Path, error) {
	const longest = 200
	path, err := fieldpath.Parse(r.Path)
	if err != nil {
		return nil, fmt.Errorf("ignore rule '%.*s': %w", longest, r.Path, err)
	}
	return path, nil
}

func (r *reader) drift(section *yamlnav.Cursor) (rules []IgnoreRule) {
	if section.IsEmpty() {
		return nil
	}
	r.fields(section, driftKey, readers{ignoreKey: func(list *yamlnav.Cursor) {
		if !list.IsList() && !list.IsEmpty() {
			r.fail(list, `"ignore" must be a list of rules`)
			return
		}
		for item := range list.Children() {
			// A rule with any fault is dropped: without its scope, it would hide too much.
			if rule, good := r.ignoreRule(item); good {
				rules = append(rules, rule)
			}
		}
	}})
	return rules
}

func (r *reader) ignoreRule(item *yamlnav.Cursor) (rule IgnoreRule, good bool) {
	text := func(into *string) func(*yamlnav.Cursor) {
		return func(c *yamlnav.Cursor) {
			if *into = c.Text(); *into == "" {
				r.fail(c, "the %s of an ignore rule must be one piece of text; quote it, or remove the key", c.Key)
			}
		}
	}
	rule.Path = item.Text()
	if item.IsMapping() && !r.fields(item, "an ignore rule", readers{"path": text(&rule.Path), "kind": text(&rule.Kind), "namespace": text(&rule.Namespace), "name": text(&rule.Name)}) {
		return rule, false
	}
	_, err := rule.ParsePath()
	if rule.Path == "" {
		r.fail(item, `an ignore rule needs a "path"; put single quotes around one that starts with [`)
	} else if err != nil {
		r.fail(cmp.Or(child(item, "path"), item), "%v", err)
	}
	return rule, err == nil
}
