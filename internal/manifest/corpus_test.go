package manifest_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/sharedtest"
)

// corpus loads the public manifests, without the charts' templates.
func corpus(t *testing.T) files {
	root, tree := os.DirFS(sharedtest.Dir(t, "corpus")), files{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if _, noChart := fs.Stat(root, path.Join(path.Dir(name), "Chart.yaml")); entry.IsDir() && name != "." &&
			(entry.Name()[0] == '.' || entry.Name() == "templates" && noChart == nil) {
			return fs.SkipDir
		}
		if ext := path.Ext(name); ext == ".yaml" || ext == ".yml" {
			text, err := fs.ReadFile(root, name)
			tree[name] = string(text)
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// TestCorpusIsListedWhole compares the index with a count made by another parser.
func TestCorpusIsListedWhole(t *testing.T) {
	tree := corpus(t)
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
	for style, save := range savedAs {
		built := index(t, tree.saved(save))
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
		t.Logf("%s: %d files, %d workloads, %d images compared, problems %v", style, built.Files, len(built.Workloads), len(want), built.Problems)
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

// TestCorpusRoundTrips releases every container, and locks and automates every
// workload. Like every plan in these tests, each must pass the preview with no loss.
func TestCorpusRoundTrips(t *testing.T) {
	whole := corpus(t)
	workloads := len(index(t, whole).Workloads)
	for style, save := range savedAs {
		t.Run(style, func(t *testing.T) {
			t.Parallel()
			restored, releases := 0, 0
			for name, text := range whole.saved(save) {
				tree := files{name: text}
				for _, w := range index(t, tree).Workloads {
					lockRoundTrip(t, tree, w)
					automateRoundTrip(t, tree, w)
					restored++
					for _, c := range w.Containers {
						releaseRoundTrip(t, tree, w, c)
						releases++
					}
				}
			}
			t.Logf("%d workloads locked, automated and restored; %d containers released exactly and restored", restored, releases)
			if restored != workloads || releases == 0 {
				t.Errorf("want all %d workloads", workloads)
			}
		})
	}
}

// TestCorpusMoves sets the namespace of each file's objects, and then another.
func TestCorpusMoves(t *testing.T) {
	counts := map[string]int{}
	for name, text := range corpus(t) {
		move := func(from, to string) op { return op{Action: manifest.ActionSetNamespace, From: from, Namespace: to} }
		tree := files{name: text}
		moved, result, err := tree.try(t, move("", "proof-one"))
		if refusal, ok := errors.AsType[*manifest.Error](err); ok && refusal.Reason == manifest.ReasonAmbiguous {
			moved, result, err = tree.try(t, move(refusal.Candidates[0], "proof-one"))
		}
		if refusal, ok := errors.AsType[*manifest.Error](err); ok && refusal.Reason == manifest.ReasonNotFound {
			counts["files with no object"]++
			continue
		} else if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if len(result.Moved) > 0 {
			again, _ := moved.apply(t, move("proof-one", "proof-two"))
			wantFiles(t, again, files{name: strings.ReplaceAll(moved[name], "proof-one", "proof-two")})
		}
		counts["objects moved"] += len(result.Moved)
		counts["skips"] += len(result.Skipped)
	}
	if t.Log(counts); counts["objects moved"] == 0 {
		t.Error("nothing moved")
	}
}

func automateRoundTrip(t *testing.T, tree files, w manifest.Workload) {
	on, off := op{Action: manifest.ActionAutomate, Workload: w.ID, File: w.File}, op{Action: manifest.ActionDeautomate, Workload: w.ID, File: w.File}
	tree, _ = tree.apply(t, off)
	automated, _ := tree.apply(t, on)
	if now, err := index(t, automated).Find(w.ID, w.File); err != nil || !now.Automated {
		t.Fatalf("%s: %+v, %v", w.File, now, err)
	}
	back, _ := automated.apply(t, off)
	wantFiles(t, back, tree)
}

func lockRoundTrip(t *testing.T, tree files, w manifest.Workload) {
	lock := op{Action: manifest.ActionLock, Workload: w.ID, File: w.File, User: "ops", Message: "freeze: #1"}
	unlock := op{Action: manifest.ActionUnlock, Workload: w.ID, File: w.File}
	if w.Locked {
		tree, _ = tree.apply(t, unlock)
	}
	locked, _ := tree.apply(t, lock)
	if now, err := index(t, locked).Find(w.ID, w.File); err != nil || !now.Locked || now.LockReason != lock.Message {
		t.Fatalf("%s: %+v, %v", w.File, now, err)
	}
	back, _ := locked.apply(t, unlock)
	wantFiles(t, back, tree)
}

func releaseRoundTrip(t *testing.T, tree files, w manifest.Workload, c manifest.Container) {
	const tag = "v99.0.0-proof"
	to := func(image string) op {
		return op{Action: manifest.ActionSetImage, Workload: w.ID, File: w.File, Container: c.Name, Image: image, Force: true}
	}
	old, err := manifest.ParseImage(c.Image)
	if err != nil {
		old.Name = c.Image // the corpus's placeholders have no tag
	}
	from, target := strings.TrimPrefix(c.Image, old.Name+":"), old.Name+":"+tag
	written := tag
	if old.Tag == "" {
		from, written = c.Image, target
	}
	after, _ := tree.apply(t, to(target))
	// Undoing the change as text must give the file back. A kustomization's entry
	// may gain a newTag line instead.
	undone := strings.Replace(after[w.File], written, from, 1)
	if w.Kind == "Kustomization" && old.Tag == "" {
		undone = regexp.MustCompile(`\r?\n +newTag: `+tag).ReplaceAllString(undone, "")
	}
	wantFiles(t, files{w.File: undone}, tree)
	now, err := index(t, after).Find(w.ID, w.File)
	if err != nil || !slices.ContainsFunc(now.Containers, func(n manifest.Container) bool { return n.Name == c.Name && n.Image == target }) {
		t.Fatalf("%s: %+v, %v", w.File, now, err)
	}
	back, _ := after.apply(t, to(c.Image))
	wantFiles(t, back, tree)
}
