package catalog_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
)

// TestCorpusIsListedWhole compares the index with a count made by another parser.
func TestCorpusIsListedWhole(t *testing.T) {
	t.Parallel()
	tree := fixture.Corpus(t)
	var want []string
	unread := map[string]bool{}
	for name, text := range tree {
		found, err := independentImages(name, text)
		if unread[name] = err != nil; err != nil {
			t.Logf("the other parser cannot read %s", name)
		}
		want = append(want, found...)
	}
	slices.Sort(want)
	for style, save := range fixture.SavedAs {
		built := fixture.Index(t, tree.Saved(save))
		var got []string
		for _, w := range built.Workloads {
			for _, c := range w.Containers {
				if !unread[w.File] {
					got = append(got, w.File+" "+w.ID+" "+c.Image)
				}
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) || len(want) == 0 {
			missing := slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(got, s) })
			extra := slices.DeleteFunc(got, func(s string) bool { return slices.Contains(want, s) })
			t.Errorf("%s: missing %q, extra %q", style, missing, extra)
		}
		t.Logf("%s: %d files, %d workloads, %d images compared, problems %v", style, len(built.Files), len(built.Workloads), len(want), built.Problems)
	}
}

// independentImages lists "file ID image" for each image in a file.
func independentImages(file, text string) ([]string, error) {
	var found []string
	// The decoder stops at an empty document, so each one is given to it alone.
	for _, document := range regexp.MustCompile(`(?m)^---.*$`).Split(text, -1) {
		var root any
		err := yaml.NewDecoder(bytes.NewReader([]byte(document)), yaml.AllowDuplicateMapKey()).Decode(&root)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		objects := []any{root}
		if word(root, "kind") == "List" {
			objects, _ = dig(root, "items").([]any)
		}
		for _, object := range objects {
			id, kind, namespace := "file:"+file, word(object, "kind"), word(object, "metadata", "namespace")
			if namespace == "" {
				namespace = "default"
			}
			if name := word(object, "metadata", "name"); name != "" && !strings.HasPrefix(word(object, "apiVersion"), "kustomize.config") {
				id = namespace + ":" + strings.ToLower(kind) + "/" + name
			}
			add := func(name, tag string) { found = append(found, file+" "+id+" "+strings.TrimSuffix(name+":"+tag, ":")) }
			visit(object, "", func(key string, value any) {
				switch name := word(value, "name"); {
				case (key == "containers" || key == "initContainers") && word(value, "image") != "":
					add(word(value, "image"), "")
				case key == "image" && word(value, "repository") != "":
					add(word(value, "repository"), word(value, "tag"))
				case key == "images" && name != "":
					if word(value, "newName") != "" {
						name = word(value, "newName")
					}
					add(name, word(value, "newTag"))
				}
			})
		}
	}
	return found, nil
}

// visit calls see with each value and the nearest key above it.
func visit(value any, key string, see func(string, any)) {
	see(key, value)
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			visit(child, key, see)
		}
	case []any:
		for _, child := range value {
			visit(child, key, see)
		}
	}
}

func dig(value any, keys ...string) any {
	for _, key := range keys {
		mapping, _ := value.(map[string]any)
		value = mapping[key]
	}
	return value
}

func word(value any, keys ...string) string {
	if value = dig(value, keys...); value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
