package drift

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/settings"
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
}

// PlanAdopt works out what an adoption does to the tree, and writes nothing. A
// refusal is a [*model.Refusal].
func PlanAdopt(tree filetree.Tree, index *catalog.Index, a Adoption) (*draft.Result, error) {
	path, err := editor.ParsePath(a.Path)
	if err != nil || len(path) == 0 {
		return nil, model.Invalid("%q is not the path of a value to adopt", a.Path)
	}
	values, err := decodeJSON(a.Value)
	if err != nil || len(values) > 1 || a.Remove == (len(values) == 1) {
		return nil, model.Invalid("an adoption needs either one JSON value or remove")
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
		whole := root.Join(path...)
		_, err := object.Get(path)
		absent := errors.Is(err, editor.ErrNotFound)
		switch {
		case a.Remove && absent:
			return nil, nil
		case a.Remove && (inMetadata("annotations") || inMetadata("labels")):
			removed = append(removed, subject(path))
			return []editor.Edit{editor.Delete(whole).Prune()}, nil
		case a.Remove:
			return []editor.Edit{editor.Delete(whole)}, nil
		case absent && isMatch(path[len(path)-1]):
			return []editor.Edit{editor.Append(root.Join(parent...), values[0].forEditor())}, nil
		case inMetadata("annotations") && values[0].is(kindString):
			return []editor.Edit{editor.Set(whole, editor.Quoted(values[0].text))}, nil
		default:
			return []editor.Edit{editor.Set(whole, values[0].forEditor())}, nil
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
