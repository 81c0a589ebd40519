// Package manifesttest builds manifests and trees for tests.
package manifesttest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/sharedtest"
)

// Files is a tree in memory, whose files have versions as those of a commit do.
type Files map[string]string

// Files implements [filetree.Tree].
func (f Files) Files() ([]filetree.File, error) {
	var list []filetree.File
	for path, text := range f {
		list = append(list, filetree.File{Path: path, Version: fmt.Sprintf("%x", sha256.Sum256([]byte(text)))})
	}
	return list, nil
}

// Read implements [filetree.Tree].
func (f Files) Read(path string) ([]byte, error) {
	text, ok := f[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

// Index indexes a tree that must be readable.
func Index(t testing.TB, tree filetree.Tree) *catalog.Index {
	t.Helper()
	built, err := new(catalog.Indexer).Index(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

// WantRefusal fails unless err is a refusal with the reason, and its text contains the phrase.
func WantRefusal(t *testing.T, err error, reason model.Reason, phrase string) {
	t.Helper()
	refusal, ok := errors.AsType[*model.Refusal](err)
	if !ok || refusal.Reason != reason || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %#v (%v), want %s with %q", err, err, reason, phrase)
	}
}

// Sides splits a fixture in which «old|new» marks each change.
func Sides(text string) (before, after string) {
	for {
		head, rest, found := strings.Cut(text, "«")
		if !found {
			return before + head, after + head
		}
		change, tail, _ := strings.Cut(rest, "»")
		from, to, _ := strings.Cut(change, "|")
		before, after, text = before+head+from, after+head+to, tail
	}
}

var spacedComment = regexp.MustCompile(`(?m)^( *(?:- )?[\w./-]+:(?: [\w./:@-]+| "[^"\n]*"| '[^'\n]*')?) +#`)

// SavedAs are the ways in which people's editors save one file.
var SavedAs = map[string]func(string) string{
	"plain":               func(s string) string { return s },
	"CRLF":                func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", "\r\n") },
	"BOM":                 func(s string) string { return "\ufeff" + strings.TrimPrefix(s, "\ufeff") },
	"tab before comments": func(s string) string { return spacedComment.ReplaceAllString(s, "$1\t#") },
	"no final newline":    func(s string) string { return strings.TrimRight(s, "\r\n") },
}

// Saved passes every file through one of [SavedAs].
func (f Files) Saved(save func(string) string) Files {
	out := Files{}
	for path, text := range f {
		out[path] = save(text)
	}
	return out
}

// Web is the ID of the Deployment called web, and Locked is metadata that locks one.
const (
	Web    = "shop:deployment/web"
	Locked = "  annotations:\n    fluxcd.io/locked: \"true\"\n"
)

// Two digests, without and with their prefix.
var (
	HexA    = strings.Repeat("a", 64)
	HexB    = strings.Repeat("b", 64)
	DigestA = "sha256:" + HexA
	DigestB = "sha256:" + HexB
)

// Deployment has the ID shop:deployment/NAME and one container, app.
func Deployment(name, metadata, image string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name + "\n  namespace: shop\n" + metadata +
		"spec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: " + image + "\n"
}

// HelmRelease has the ID default:helmrelease/web.
func HelmRelease(annotations, values string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: web\n" + annotations +
		"spec:\n  values:\n    " + strings.ReplaceAll(strings.TrimSuffix(values, "\n"), "\n", "\n    ") + "\n"
}

// Object is a document. kind is "apiVersion Kind", and metadata is in flow style.
func Object(kind, metadata, rest string) string {
	version, kind, _ := strings.Cut(kind, " ")
	return "---\napiVersion: " + version + "\nkind: " + kind + "\nmetadata: {" + metadata + "}\n" + rest
}

// Annotated is an annotations block for an object's metadata.
func Annotated(lines ...string) string {
	return "  annotations:\n    " + strings.Join(lines, "\n    ") + "\n"
}

// Mark is the comment that ties a value to an image policy.
func Mark(policy string) string { return ` # {"$imagepolicy": "` + policy + `"}` }

// Generated has a Deployment of two containers and a Service in each file.
func Generated(count int) Files {
	tree := Files{}
	for i := range count {
		name := fmt.Sprintf("app-%d", i)
		tree[fmt.Sprintf("team-%d/%s.yaml", i%100, name)] = "# Owned by the release team.\n" +
			Deployment(name, Annotated(`fluxcd.io/automated: "true"`), "r.io/"+name+":1.0.0") +
			"        ports:\n        - containerPort: 8080\n        env:\n        - name: MODE\n          value: production\n" +
			"        resources:\n          requests: {cpu: 100m, memory: 64Mi}\n      - name: proxy\n        image: r.io/proxy:1\n" +
			Object("v1 Service", "name: "+name+", namespace: shop", "spec:\n  ports:\n  - port: 80\n")
	}
	return tree
}

// Corpus loads the public manifests, without the charts' templates.
func Corpus(t *testing.T) Files {
	root, tree := os.DirFS(sharedtest.Dir(t, "corpus")), Files{}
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
