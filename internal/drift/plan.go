package drift

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/secret"
	"github.com/intact/intact/internal/settings"
	"github.com/intact/intact/internal/snapshot"
)

// Adoption is the edit that makes git agree with one live value. Its JSON form
// is stored, so fields may be added but never renamed.
type Adoption struct {
	Workload string `json:"workload"`
	// File ends in ":line" where a file has the ID twice.
	File string `json:"file"`
	// Path is in the editor's syntax, from the object's root.
	Path string `json:"path,omitempty"`
	// Container, in place of Path, is the "images:" entry of a kustomization to release Value to.
	Container string          `json:"container,omitempty"`
	Value     json.RawMessage `json:"value,omitempty"`
	Remove    bool            `json:"remove,omitempty"`
	// Goal is set for an object that a root builds.
	Goal *Goal `json:"goal,omitempty"`
}

// PlanAdopt works out what an adoption does to the tree, and writes nothing. A
// refusal is a [*model.Refusal].
func PlanAdopt(s *snapshot.Snapshot, a Adoption) (*draft.Result, error) {
	return planAdopt(s.Tree, s.Index, s.Secrets, a)
}

// parseAdopted returns nil for the value of a removal.
func parseAdopted(text string, raw json.RawMessage, remove bool) (path editor.Path, v *value, err error) {
	if path, err = editor.ParsePath(text); err != nil || len(path) == 0 {
		return nil, nil, model.Invalid("%q is not the path of a value to adopt", text)
	}
	values, err := decodeJSON(raw)
	if err != nil || len(values) > 1 || remove == (len(values) == 1) {
		return nil, nil, model.Invalid("an adoption needs either one JSON value or remove")
	}
	if !remove {
		v = values[0]
	}
	return path, v, nil
}

func planAdopt(tree filetree.Tree, index *catalog.Index, secrets *secret.Values, a Adoption) (*draft.Result, error) {
	path, adopted, err := parseAdopted(a.Path, a.Value, a.Remove)
	if err != nil {
		return nil, err
	}
	parent := path[:len(path)-1]
	inMetadata := func(block string) bool {
		return len(path) > 2 && slices.Equal(parent[len(parent)-2:], editor.Keys("metadata", block))
	}
	var removed []string
	summary := fmt.Sprintf("Adopt the live %s of %s", subject(path), a.Workload)
	target := model.Target{Workload: a.Workload, File: a.File}
	result, err := draft.EditObject(tree, index, target, summary, func(object editor.Node, root editor.Path) ([]editor.Edit, error) {
		if kind, _ := object.Get(editor.Keys("kind")); kind.Text() == "Secret" || strings.Contains(a.Workload, ":secret/") {
			return nil, model.Invalid("nothing is adopted into a Secret; edit its file instead")
		}
		whole, written := root.Join(path...), fromEditor(object)
		edits, lost, err := makeRoom(written, path, adopted, root)
		if err == nil {
			err = checkAdopted(secrets, written, path, append(lost, written.get(path)), adopted)
		}
		switch absent := written.get(path) == nil; {
		case err != nil, a.Remove && absent:
			return nil, err
		case a.Remove && (inMetadata("annotations") || inMetadata("labels")):
			removed = append(removed, subject(path))
			return []editor.Edit{editor.Delete(whole).Prune()}, nil
		case a.Remove:
			return []editor.Edit{editor.Delete(whole)}, nil
		case absent && isMatch(path[len(path)-1]):
			return []editor.Edit{editor.Append(root.Join(parent...), adopted.forEditor())}, nil
		case inMetadata("annotations") && adopted.is(kindString):
			return []editor.Edit{editor.Set(whole, editor.Quoted(adopted.text))}, nil
		default:
			return append([]editor.Edit{editor.Set(whole, adopted.forEditor())}, edits...), nil
		}
	})
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	for _, key := range removed {
		result.Removed = append(result.Removed, draft.Removal{File: result.Files[0].Path, Resource: a.Workload, Key: key})
	}
	return result, nil
}

// makeRoom returns the edits to the fields that cannot stay beside an adopted one, and the values that go.
func makeRoom(object *value, path editor.Path, adopted *value, root editor.Path) (edits []editor.Edit, lost []*value, _ error) {
	if adopted == nil {
		return nil, nil, nil
	}
	// The path may go on into a field that is not there yet.
	for i, s := range path {
		key, isKey := s.Key()
		parent, mapping, last := keyOf(path[:i]), object.get(path[:i]), i == len(path)-1
		if !isKey || !last && mapping.at(key) != nil {
			continue
		}
		at := root.Join(path[:i]...)
		for _, other := range displaced(parent, mapping, key, adopted) {
			edits, lost = append(edits, editor.Delete(at.Join(editor.Key(other)))), append(lost, mapping.at(other))
		}
		if selector, values := required(parent, mapping, key); len(values) == 1 {
			edits, lost = append(edits, editor.Set(at.Join(editor.Key(selector)), editor.String(values[0]))), append(lost, mapping.at(selector))
		} else if selector != "" {
			return nil, nil, model.Invalid("%s cannot stand beside this %s; adopt that first", key, selector)
		}
	}
	if object.str("kind") == "Service" && slices.Equal(path, editor.Keys("spec", "type")) && adopted.str() == "ClusterIP" {
		for i, port := range object.at("spec", "ports").list() {
			if port.at("nodePort") != nil {
				edits = append(edits, editor.Delete(root.Join(editor.Keys("spec", "ports")...).Join(editor.Index(i), editor.Key("nodePort"))))
			}
		}
	}
	return edits, lost, nil
}

// checkAdopted refuses a secret on either side, and a value in the place of a placeholder.
func checkAdopted(secrets *secret.Values, object *value, path editor.Path, lost []*value, adopted *value) error {
	name := keyOf(path)
	if name == "value" {
		name = object.get(path[:len(path)-1]).str("name")
	}
	for _, v := range append(slices.Clone(lost), adopted) {
		if v == nil {
			continue
		}
		masked := v.clone()
		hideSecretsAt(trail{{live: masked}}, name, func(_, text string) string { return secrets.Hide(text) })
		if conceal(masked); masked.any(isSecret) {
			return model.Invalid("%s has a secret value, which is never adopted; edit the file instead", subject(path))
		}
	}
	all := append(secretPlaceholders(object), literalVariable, secretReference)
	if overwritesPlaceholder(all, newList(slices.DeleteFunc(lost, func(v *value) bool { return v == nil })), adopted) {
		return model.Invalid("%s has a variable or a placeholder, which its value must not replace; edit the file instead", subject(path))
	}
	return nil
}

// overwritesPlaceholder reports whether was has a placeholder that adopted lacks.
func overwritesPlaceholder(all placeholders, was, adopted *value) bool {
	return was.any(func(old *value) bool {
		p := all.in(old.str())
		// One reference may take the place of another.
		return p != nil && !adopted.any(func(v *value) bool {
			return p.keptIn(old.str(), v.str()) || p == secretReference && all.in(v.str()) == p
		})
	})
}

// fromEditor has every scalar as a string.
func fromEditor(n editor.Node) *value {
	switch n.Kind() {
	case editor.KindMapping:
		v := newMapping()
		for key, field := range n.Entries() {
			v.fields[key] = fromEditor(field)
		}
		return v
	case editor.KindList:
		v := newList(nil)
		for _, item := range n.Items() {
			v.items = append(v.items, fromEditor(item))
		}
		return v
	default:
		return newString(n.Text())
	}
}

func isMatch(s editor.Step) bool {
	_, isKey := s.Key()
	_, isIndex := s.Index()
	return !isKey && !isIndex
}

// subject is the end of a path, short enough for a commit's first line.
func subject(path editor.Path) string {
	if key, ok := path[len(path)-1].Key(); ok {
		return key
	}
	return path[max(0, len(path)-2):].String()
}

func (v *value) forEditor() editor.Value {
	switch v.kind {
	case kindString:
		return editor.String(v.text)
	case kindBool:
		return editor.Bool(v.text == "true")
	case kindNumber:
		if whole, err := strconv.ParseInt(v.text, 10, 64); err == nil {
			return editor.Int(whole)
		}
		f, _ := strconv.ParseFloat(v.text, 64) // newNumber has checked it
		return editor.Float(f)
	case kindList:
		var items []editor.Value
		for _, item := range v.items {
			items = append(items, item.forEditor())
		}
		return editor.List(items...)
	case kindMapping:
		var fields []editor.Field
		for _, key := range keysOf(v) {
			fields = append(fields, editor.Field{Key: key, Value: v.fields[key].forEditor()})
		}
		return editor.Mapping(fields...)
	default:
		return editor.Null()
	}
}

// PlanIgnore works out the addition of a rule to drift.ignore in the settings
// file, and writes nothing. A refusal is a [*model.Refusal].
func PlanIgnore(tree filetree.Tree, index *catalog.Index, r settings.IgnoreRule) (*draft.Result, error) {
	added, err := compile(r)
	if err != nil {
		return nil, model.Invalid("%v", err)
	}
	existing := compileAll(index.Settings.Ignore)
	summary := "Ignore drift in " + added.subject()
	if r.Name != "" {
		summary += " of " + strings.TrimPrefix(strings.ToLower(r.Kind)+"/"+r.Name, "/")
	}
	return draft.EditSettings(tree, index, summary, func(editor.Node, editor.Path) ([]editor.Edit, error) {
		if slices.ContainsFunc(existing, added.equals) {
			return nil, nil
		}
		var fields []editor.Field
		for _, field := range [][2]string{{"path", r.Path}, {"kind", r.Kind}, {"namespace", r.Namespace}, {"name", r.Name}} {
			if field[1] != "" {
				fields = append(fields, editor.Field{Key: field[0], Value: editor.String(field[1])})
			}
		}
		return []editor.Edit{editor.Append(editor.Keys("drift", "ignore"), editor.Mapping(fields...))}, nil
	})
}

// equals looks past the spelling of the paths.
func (r *rule) equals(other *rule) bool {
	return strings.EqualFold(r.Kind, other.Kind) && r.Namespace == other.Namespace && r.Name == other.Name &&
		(slices.Equal(r.paths[0], other.paths[0]) || slices.Equal(r.paths[len(r.paths)-1], other.paths[0]) || slices.Equal(r.paths[0], other.paths[len(other.paths)-1]))
}

func (r *rule) subject() string {
	path := r.paths[0]
	if last := path[len(path)-1]; last.Key != "" && last.Value == "" {
		return last.Key
	}
	return path[max(0, len(path)-2):].String()
}
