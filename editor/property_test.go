package editor_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/intact/intact/editor"
)

// TestMain seeds the property tests. -rapid.seed and -rapid.checks override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// drawCollection walks down from m to some mapping or list.
func drawCollection(t *rapid.T, m *model) (*model, editor.Path) {
	var path editor.Path
	for {
		i := rapid.IntRange(-1, len(m.children)-1).Draw(t, "child")
		if i < 0 || !isCollection(m.children[i].kind) {
			return m, path
		}
		m, path = m.children[i], path.Join(m.stepTo(i))
	}
}

func (m *model) stepTo(i int) editor.Step {
	if m.kind == editor.KindMapping {
		return editor.Key(m.keys[i])
	}
	return editor.Index(i)
}

// drawEdit returns an edit and makes it in root, from which it also drops the
// comments that the edit may remove.
func drawEdit(t *rapid.T, root *model) editor.Edit {
	m, path := drawCollection(t, root)
	i, value := rapid.IntRange(0, len(m.children)).Draw(t, "entry"), drawModel(t, 2)
	action := rapid.SampledFrom([]string{"set", "delete", "insert"}).Draw(t, "action")
	switch {
	case i < len(m.children) && action == "set":
		if old := m.children[i]; !isCollection(old.kind) {
			value.comments = old.comments
		}
		m.children[i] = value
		return editor.Set(path.Join(m.stepTo(i)), value.value())
	case i < len(m.children) && action == "delete":
		edit := editor.Delete(path.Join(m.stepTo(i)))
		if m.children = slices.Delete(m.children, i, i+1); m.kind == editor.KindMapping {
			m.keys = slices.Delete(m.keys, i, i+1)
		}
		return edit
	case m.kind == editor.KindList:
		m.children = slices.Insert(m.children, i, value)
		return editor.Insert(path.Join(editor.Index(i)), value.value())
	}
	key := rapid.SampledFrom(sampleKeys).Draw(t, "key")
	for slices.Contains(m.keys, key) {
		key += "+"
	}
	m.keys, m.children = append(m.keys, key), append(m.children, value)
	return editor.Insert(path.Join(editor.Key(key)), value.value())
}

func drawEdits(t *rapid.T, roots []*model) []editor.Edit {
	all := make([]editor.Edit, rapid.IntRange(1, 4).Draw(t, "edits"))
	for i := range all {
		document := rapid.IntRange(0, len(roots)-1).Draw(t, "document")
		all[i] = drawEdit(t, roots[document]).InDocument(document)
	}
	return all
}

func meanings(roots []*model) []string {
	all := make([]string, len(roots))
	for i, root := range roots {
		all[i] = root.meaning()
	}
	return all
}

// secondMeanings is what goccy/go-yaml makes of src, or its error.
func secondMeanings(src string) []string {
	documents, err := secondReading([]byte(src))
	if err != nil {
		return []string{err.Error()}
	}
	all := make([]string, len(documents))
	for i, document := range documents {
		all[i] = spell(document)
	}
	return all
}

func TestEditsMeanWhatWasAskedAndKeepComments(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		src, roots := drawFile(t)
		if !slices.Equal(secondMeanings(src), meanings(roots)) {
			t.Skip("the second library misreads the source")
		}
		got := apply(t, src, drawEdits(t, roots)...)
		if second := secondMeanings(got); !slices.Equal(second, meanings(roots)) {
			t.Fatalf("%q became %q\nmeans %s\nwant  %s", src, got, second, meanings(roots))
		}
		for _, root := range roots {
			for _, comment := range root.allComments() {
				if strings.Count(got, comment) != 1 {
					t.Fatalf("%q became %q, without %q", src, got, comment)
				}
			}
		}
	})
}

func TestSaveStyleChangesNoResult(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		src, roots := drawFile(t)
		all := drawEdits(t, roots)
		clean := apply(t, src, all...)
		for name, save := range saveStyles {
			// A block scalar's value depends on the final newline, and so does a blank last line.
			if name == "no final newline" && (strings.ContainsAny(src, "|>") || strings.HasSuffix(clean, "\n\n")) {
				continue
			}
			if got := apply(t, save(src), all...); got != save(clean) {
				t.Fatalf("%s: %q became %q, want %q", name, save(src), got, save(clean))
			}
		}
	})
}

func TestNewKeyIsIdempotentAndUndone(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		src, roots := drawFile(t)
		m, path := drawCollection(t, roots[0])
		if m.kind != editor.KindMapping {
			t.Skip("not a mapping")
		}
		path = path.Join(editor.Key("new"))
		add := editor.Set(path, drawModel(t, 2).value())
		for name, save := range saveStyles {
			once := apply(t, save(src), add)
			if twice := apply(t, once, add); twice != once {
				t.Fatalf("%s: %q became %q", name, once, twice)
			}
			if undone := apply(t, once, editor.Delete(path)); undone != save(src) {
				t.Fatalf("%s: %q came back as %q from %q", name, save(src), undone, once)
			}
		}
	})
}

func TestRewriteUndoesATextarea(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		src, roots := drawFile(t)
		edited := apply(t, src, drawEdits(t, roots)...)
		for _, name := range []string{"as is", "CRLF", "BOM"} {
			for _, typed := range []string{src, edited} {
				save := saveStyles[name]
				result, err := editor.Rewrite([]byte(save(src)), saveStyles["CRLF"](typed))
				if err != nil || string(result.Bytes) != save(typed) || fromSpans(save(src), result) != save(typed) {
					t.Fatalf("%s: got %q, %v; want %q", name, result.Bytes, err, save(typed))
				}
			}
		}
	})
}

func TestPathsReadBack(t *testing.T) {
	t.Parallel()
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.SampledFrom([]rune(`a0.[]"=# \`))))
	step := rapid.Custom(func(t *rapid.T) editor.Step {
		a, b, i := text.Draw(t, "a"), text.Draw(t, "b"), rapid.Int().Draw(t, "i")
		return rapid.SampledFrom([]editor.Step{editor.Key(a), editor.Index(i), editor.Match(a, b), editor.Occurrence(a, i)}).Draw(t, "step")
	})
	rapid.Check(t, func(t *rapid.T) {
		path := editor.Path(rapid.SliceOfN(step, 0, 4).Draw(t, "path"))
		if got, err := editor.ParsePath(path.String()); err != nil || !slices.Equal(got, path) {
			t.Fatalf("%s came back as %s, %v", path, got, err)
		}
	})
}
