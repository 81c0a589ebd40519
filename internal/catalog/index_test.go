package catalog_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

func TestWhatIsNoWorkloadAndNoProblem(t *testing.T) {
	t.Parallel()
	found := fixture.Index(t, fixture.Files{
		"package.json": `{"name": "web", "image": "web:1"}`, "compose.yaml": "services:\n  web:\n    image: web:1\n",
		"empty.yaml": "", "list.yaml": "- 1\n", "README.md": "{{", ".github/a.yaml": fixture.Deployment("a", "", "a:1"),
		"chart/Chart.yaml": "name: web\n", "chart/templates/x/a.yaml": "{{ if }}: [",
		"chart/values.yaml": "logo: {image: https://example.com/a}\nicon: {image: a.png}\nuse: {image: true}\nimage: {tag: v1}\nother: {image: ''}\n",
		"crd.yaml":          "kind: CustomResourceDefinition\nmetadata: {name: a}\nspec: {default: {containers: [{name: a, image: a}]}}\n",
		"prose.yaml":        "# Add a $imagepolicy marker here.\n# image: web:1" + fixture.Mark("ops:web") + "\n",
	})
	if len(found.Workloads)+len(found.Problems) > 0 || len(found.Files) != 8 || !found.IsManifest("empty.yaml") || found.IsManifest("chart/templates/x/a.yaml") {
		t.Errorf("%d files, %+v, %v", len(found.Files), found.Workloads, found.Problems)
	}
	if len(fixture.Index(t, fixture.Files{"templates/a.yaml": fixture.Deployment("a", "", "a:1")}).Workloads) != 1 {
		t.Error("a templates folder outside a chart is not read")
	}
}

func TestProblems(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		text   string
		line   int
		phrase string
	}{
		{"a: web:1 # {'$imagepolicy': 'ops:web'}\n", 1, "double quotes"},
		{"a: web:1" + fixture.Mark("ops:web") + " pinned\n", 1, "nothing but"},
		{"a: web:1" + fixture.Mark("web") + "\n", 1, "NAMESPACE:POLICY"},
		{"a: web:1" + fixture.Mark("ops:web:version") + "\n", 1, ":name, :tag or :digest"},
		{"a: b\n" + fixture.Mark("ops:web")[1:] + "\nimage: web:1\n", 2, "same line"},
		{"image:" + fixture.Mark("ops:web") + "\n  web:1\n", 1, "same line"},
		{"a: {image: web:1}" + fixture.Mark("ops:web") + "\n", 1, "closing bracket"},
		{"a: &i web:1\nb: *i" + fixture.Mark("ops:web") + "\n", 2, "alias"},
		{"patch: |\n  a: b\n  image: web:1" + fixture.Mark("ops:web") + "\n", 3, "part of a string"},
		{fixture.Deployment("web", "", "{{ .image }}"), 11, "template"},
		{fixture.Deployment("{{ .name }}", "", "web:1"), 4, "no ID"},
		{fixture.Deployment("web", "spec: {}\n", "web:1"), 7, `duplicate key "spec"`},
		{fixture.HelmRelease(fixture.Annotated("repository.fluxcd.io/a: absent"), "b: c"), 6, "Flux ignores the mapping"},
		{"a: &a [*a]\n", 1, "its own anchor"},
		{"\xff\xfea\x00", 1, "UTF-16"},
	} {
		for style, save := range fixture.SavedAs {
			if style == "BOM" && test.phrase == "UTF-16" {
				continue
			}
			found := fixture.Index(t, fixture.Files{"a.yaml": save(test.text), "ok.yaml": fixture.Deployment("ok", "", "ok:1")})
			if _, err := found.Find("deployment/ok", ""); err != nil || len(found.Problems) != 1 ||
				found.Problems[0].Line != test.line || !strings.Contains(found.Problems[0].Message, test.phrase) {
				t.Errorf("%q (%s): %v, %v", test.text, style, found.Problems, err)
			}
		}
	}
}

func TestUnlistedFolderIsAProblem(t *testing.T) {
	t.Parallel()
	tree := listedTree{Tree: fixture.Files{"a.yaml": "a: [", "z.yaml": fixture.Deployment("web", "", "web:1")}}
	tree.list, _ = tree.Tree.Files()
	tree.list = append(tree.list, filetree.File{Path: "private", Unlisted: true})
	found := fixture.Index(t, tree)
	if len(found.Workloads) != 1 || len(found.Problems) != 2 || found.Problems[1].String() != "private: permission to read the folder is denied" {
		t.Errorf("%+v, %v", found.Workloads, found.Problems)
	}
}

func TestFind(t *testing.T) {
	t.Parallel()
	found := fixture.Index(t, fixture.Files{
		"a.yaml": fixture.Deployment("web", "", "web:1"), "patch.yaml": "kind: Deployment\nmetadata: {name: web, namespace: shop}\n",
		"b.yaml": fixture.Deployment("api", "", "api:1") + "---\n" + fixture.Deployment("api", "", "api:2"),
	})
	for _, id := range []string{fixture.Web, "shop:Deployment/web", "DEPLOYMENT/web"} {
		if w, err := found.Find(id, ""); err != nil || w.File != "a.yaml" {
			t.Errorf("%s: %+v, %v", id, w, err)
		}
	}
	_, err := found.Find("deployment/api", "b.yaml")
	fixture.WantRefusal(t, err, model.ReasonAmbiguous, "b.yaml:1 and b.yaml:13")
	if w, err := found.Find("deployment/api", "./b.yaml:13"); err != nil || w.Containers[0].Image != "api:2" {
		t.Errorf("%+v, %v", w, err)
	}
}

type countingTree struct {
	filetree.Tree
	reads atomic.Int64
}

func (c *countingTree) Read(path string) ([]byte, error) {
	c.reads.Add(1)
	return c.Tree.Read(path)
}

func TestIndexerReadsEachVersionOnce(t *testing.T) {
	t.Parallel()
	var indexer catalog.Indexer
	for i, step := range []struct {
		image string
		reads int64
	}{{"web:1", 2}, {"web:1", 0}, {"web:2", 1}, {"web:1", 0}, {"web:3", 1}, {"web:2", 1}} {
		tree := &countingTree{Tree: fixture.Files{"a.yaml": fixture.Deployment("a", "", step.image), "b.yaml": fixture.Deployment("b", "", "b:1")}}
		found, err := indexer.Index(t.Context(), tree)
		if err != nil || tree.reads.Load() != step.reads || found.Workloads[0].Containers[0].Image != step.image {
			t.Fatalf("step %d: %d reads, %v", i, tree.reads.Load(), err)
		}
	}
}

func TestCancelledIndex(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := new(catalog.Indexer).Index(ctx, fixture.Generated(3)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDir(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	text := []byte(fixture.Deployment("web", "", "web:1"))
	if err := errors.Join(
		os.Mkdir(at(".git"), 0o700), os.Mkdir(at("apps"), 0o700),
		os.WriteFile(at(".git/a.yaml"), text, 0o600), os.WriteFile(at("apps/a.yaml"), text, 0o600), os.WriteFile(at(".intact.yaml"), nil, 0o600),
		os.WriteFile(at("big.yaml"), nil, 0o600), os.Truncate(at("big.yaml"), yamlsrc.MaxFileSize+1),
		os.Symlink("apps", at("linked")), os.Symlink("apps/a.yaml", at("link.yaml")),
	); err != nil {
		t.Fatal(err)
	}
	tree := filetree.Dir(root)
	found := fixture.Index(t, tree)
	if len(found.Files) != 3 || len(found.Workloads) != 1 || !found.IsManifest(".intact.yaml") ||
		!slices.ContainsFunc(found.Problems, func(p model.Problem) bool { return strings.Contains(p.Message, "16 MiB") }) {
		t.Errorf("%d files, %+v, %v", len(found.Files), found.Workloads, found.Problems)
	}
	for _, path := range []string{"link.yaml", "linked/a.yaml", "apps/../apps/a.yaml", "apps"} {
		if _, err := tree.Read(path); err == nil {
			t.Errorf("%s was read", path)
		}
	}
	if _, err := tree.Read("apps/absent.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestLinkedSettingsLockFileWorkloads(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	if err := errors.Join(
		os.WriteFile(filepath.Join(root, "values.yaml"), []byte("image: web:1\n"), 0o600),
		os.WriteFile(filepath.Join(root, "settings.txt"), []byte("automation: {paused: false}\n"), 0o600),
		os.Symlink("settings.txt", filepath.Join(root, model.SettingsFile)),
	); err != nil {
		t.Fatal(err)
	}
	found := fixture.Index(t, filetree.Dir(root))
	if len(found.Problems) != 1 || !strings.HasPrefix(found.Problems[0].String(), ".intact.yaml: it is a symbolic link") {
		t.Errorf("problems %v", found.Problems)
	}
	if found.Settings.Unreadable == nil || !found.Workloads[0].Locked {
		t.Errorf("the link counts as no settings: %+v", found.Workloads)
	}
}

func TestFileThatAKustomizationNamesIsAManifest(t *testing.T) {
	t.Parallel()
	found := fixture.Index(t, fixture.Files{
		"app/kustomization.yaml": "resources: [WEB.YAML, api, ../.shared/db.yaml, absent]\npatches: [{path: patch.txt}]\npatchesStrategicMerge: [old.patch]\n" +
			"configMapGenerator: [{name: c, files: [data.txt]}]\n",
		"app/WEB.YAML": fixture.Deployment("web", "", "web:1"), "app/api": fixture.Deployment("api", "", "api:1"), ".shared/db.yaml": fixture.Deployment("db", "", "db:1"),
		"app/patch.txt": fixture.Deployment("api", "", "api:2"), "app/old.patch": fixture.Deployment("api", "", "api:3"),
		"app/data.txt": fixture.Deployment("data", "", "data:1"), "api": fixture.Deployment("other", "", "other:1"),
	})
	want := []string{".shared/db.yaml", "app/WEB.YAML", "app/api", "app/kustomization.yaml", "app/old.patch", "app/patch.txt"}
	if !slices.Equal(found.Paths(), want) || len(found.Workloads) != 5 || len(found.Problems) > 0 {
		t.Errorf("manifests %q, %d workloads, %v", found.Paths(), len(found.Workloads), found.Problems)
	}
	if !found.Reads("app/api") || found.Reads("app/data.txt") {
		t.Error("Reads disagrees with the index")
	}
}

func TestWithEqualsAFreshIndex(t *testing.T) {
	t.Parallel()
	web := fixture.Deployment("web", "", "web:1")
	for name, marked := range map[string]fixture.Files{
		"changed":            {"a.yaml": fixture.Deployment("web", "", "web:«1|2»")},
		"added and deleted":  {"a.yaml": "«|" + web + "»", "z.yaml": "«" + web + "|»"},
		"broken":             {"a.yaml": web + "«|[»"},
		"mended":             {"a.yaml": web + "«[|»"},
		"no manifest":        {"README.md": "«|" + web + "»", ".github/a.yaml": "«|" + web + "»"},
		"locked in settings": {"values.yaml": "image: web:1\n", model.SettingsFile: "«|files: {values.yaml: {annotations: {fluxcd.io/locked: 'true'}}}\n»"},
		"named file changed": {"kustomization.yaml": "resources: [web]\n", "web": fixture.Deployment("web", "", "web:«1|2»")},
		"named file added":   {"kustomization.yaml": "resources: [«|web»]\n", "web": "«|" + web + "»"},
		"no longer named":    {"kustomization.yaml": "resources: [«web|»]\n", "web": web},
	} {
		before, after := filetree.Memory{}, filetree.Memory{}
		changes := versions(marked)
		for _, change := range changes {
			before[change.Path], after[change.Path] = change.Before, change.After
		}
		for _, tree := range []filetree.Memory{before, after} {
			maps.DeleteFunc(tree, func(_ string, content []byte) bool { return content == nil })
		}
		same := func(a, b *catalog.Index) bool {
			return slices.Equal(a.Paths(), b.Paths()) && slices.Equal(a.Problems, b.Problems) && reflect.DeepEqual(a.Workloads, b.Workloads)
		}
		changes = slices.DeleteFunc(changes, func(change model.FileChange) bool { return !change.Changes() })
		old := catalog.Of(before)
		for _, from := range []*catalog.Index{old, old.Only(func(string) bool { return false })} {
			if got, want := from.With(changes), catalog.Of(after); !same(got, want) {
				t.Errorf("%s: got %q %+v, want %q %+v", name, got.Paths(), got.Workloads, want.Paths(), want.Workloads)
			}
		}
		if !same(old, catalog.Of(before)) {
			t.Errorf("%s: the earlier index changed", name)
		}
	}
}
