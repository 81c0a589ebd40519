package settings

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlnav"
	"github.com/intact/intact/internal/yamlsrc"
)

// FileState is the entry of a "file:" workload, which cannot carry annotations itself.
type FileState struct {
	Annotations model.Annotations
	// Plain is set when the entry has no other key and no comment.
	Plain bool
	line  int
}

// AnnotationsPath leads to the annotations of a "file:" workload.
func AnnotationsPath(file string) editor.Path { return editor.Keys(filesKey, file, annotationsKey) }

// AnnotationsOf returns those of a "file:" workload. One whose state cannot be read counts as locked.
func (s *Settings) AnnotationsOf(file string) model.Annotations {
	fault := cmp.Or(s.Unreadable, s.mistypedLocks[file])
	if fault == nil {
		return s.Files[file].Annotations
	}
	return model.Annotations{
		{Key: model.PrefixFlux + model.SettingLocked, Value: "true"},
		{Key: model.PrefixFlux + model.SettingLockedMsg, Value: "its state is unknown until this is fixed: " + fault.String()},
	}
}

func (r *reader) files(root, section *yamlnav.Cursor) map[string]FileState {
	for i, extra := range r.source.Documents[1:] {
		if c := yamlnav.Root(extra, i+1); !c.IsEmpty() {
			r.failAt(r.source.LineOf(c), "settings must be in one document; remove the second")
		}
	}
	check := func(c *yamlnav.Cursor, what string) {
		if c != nil && r.isUnique(c) && !c.IsMapping() && !c.IsEmpty() {
			r.failAt(r.source.LineOf(c), what+" must be a mapping of keys to values")
		}
	}
	check(root, "the file")
	check(section, `"files"`)
	states := map[string]FileState{}
	for entry := range section.Children() {
		if r.misplaced[keyAt{entry.Key, r.keyLine(entry)}] != "" {
			continue
		}
		for field := range entry.Children() {
			if strings.Contains(field.Key, "/") && field.IsScalar() {
				r.fail(field, "%q is an annotation; move it under annotations", field.Key)
			} else if field.Key != annotationsKey && isNear(field.Key, annotationsKey) {
				r.fail(field, "unknown key %q; did you mean annotations?", field.Key)
			}
		}
		check(entry, fmt.Sprintf("the entry of %q", entry.Key))
		check(entry.At(annotationsKey), `"annotations"`)
		if clean := model.CleanPath(entry.Key); clean != entry.Key {
			r.failAt(r.source.LineOf(entry), fmt.Sprintf("write the path %q as %q", entry.Key, clean))
		}
		span := yamlsrc.Span{Start: r.source.Layout(entry.Written).Indicator, End: yamlsrc.LineEnd(r.source.Source, r.source.Span(entry.Written).End)}
		states[entry.Key] = FileState{
			line:        r.keyLine(entry),
			Annotations: r.source.Annotations(entry.At(annotationsKey)),
			Plain:       len(entry.Node.Content) == 2 && len(r.source.CommentsIn(span)) == 0,
		}
	}
	return states
}
