package manifest_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/yamlsrc"
)

func TestWorkloadIsDescribed(t *testing.T) {
	text := "# header\n---\n" + deployment("web", annotated("fluxcd.io/tag.app: v*"), "web:v1"+mark("ops:web")) + "      initContainers: [{name: wait, image: wait}]\n---\n"
	got := index(t, files{"a.yaml": text}).Workloads
	got[0].LockCaveat = ""
	want := []manifest.Workload{{
		ID: web, Namespace: "shop", Kind: "Deployment", Name: "web", File: "a.yaml", Line: 3, EndLine: 16, Automated: true, AutomatedByMarker: true, Marked: true,
		Containers: []manifest.Container{
			{Name: "app", Image: "web:v1", Line: 15, Policy: "ops:web", Filter: "v*", Marks: manifest.Marks{Policy: "ops:web", Name: true, Tag: true, Digest: true}},
			{Name: "wait", Image: "wait", Line: 16, Init: true},
		},
		Annotations: []manifest.Annotation{{Key: "fluxcd.io/tag.app", Value: "v*", Line: 9}},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestWhatIsNoWorkloadAndNoProblem(t *testing.T) {
	found := index(t, files{
		"package.json": `{"name": "web", "image": "web:1"}`, "compose.yaml": "services:\n  web:\n    image: web:1\n",
		"empty.yaml": "", "list.yaml": "- 1\n", "README.md": "{{", ".github/a.yaml": deployment("a", "", "a:1"),
		"chart/Chart.yaml": "name: web\n", "chart/templates/x/a.yaml": "{{ if }}: [",
		"chart/values.yaml": "logo: {image: https://example.com/a}\nicon: {image: a.png}\nuse: {image: true}\nimage: {tag: v1}\nother: {image: ''}\n",
		"crd.yaml":          "kind: CustomResourceDefinition\nmetadata: {name: a}\nspec: {default: {containers: [{name: a, image: a}]}}\n",
		"prose.yaml":        "# Add a $imagepolicy marker here.\n# image: web:1" + mark("ops:web") + "\n",
	})
	if len(found.Workloads)+len(found.Problems) > 0 || found.Files != 8 || !found.IsManifest("empty.yaml") || found.IsManifest("chart/templates/x/a.yaml") {
		t.Errorf("%d files, %+v, %v", found.Files, found.Workloads, found.Problems)
	}
	if len(index(t, files{"templates/a.yaml": deployment("a", "", "a:1")}).Workloads) != 1 {
		t.Error("a templates folder outside a chart is not read")
	}
}

func TestProblems(t *testing.T) {
	for _, test := range []struct {
		text   string
		line   int
		phrase string
	}{
		{"a: web:1 # {'$imagepolicy': 'ops:web'}\n", 1, "double quotes"},
		{"a: web:1" + mark("ops:web") + " pinned\n", 1, "nothing but"},
		{"a: web:1" + mark("web") + "\n", 1, "NAMESPACE:POLICY"},
		{"a: web:1" + mark("ops:web:version") + "\n", 1, ":name, :tag or :digest"},
		{"a: b\n" + mark("ops:web")[1:] + "\nimage: web:1\n", 2, "same line"},
		{"image:" + mark("ops:web") + "\n  web:1\n", 1, "same line"},
		{"a: {image: web:1}" + mark("ops:web") + "\n", 1, "closing bracket"},
		{"a: &i web:1\nb: *i" + mark("ops:web") + "\n", 2, "alias"},
		{"patch: |\n  a: b\n  image: web:1" + mark("ops:web") + "\n", 3, "part of a string"},
		{deployment("web", "", "{{ .image }}"), 11, "template"},
		{deployment("{{ .name }}", "", "web:1"), 4, "no ID"},
		{deployment("web", "spec: {}\n", "web:1"), 7, `duplicate key "spec"`},
		{helmRelease(annotated("repository.fluxcd.io/a: absent"), "b: c"), 6, "Flux ignores the mapping"},
		{"a: &a [*a]\n", 1, "its own anchor"},
		{"\xff\xfea\x00", 1, "UTF-16"},
	} {
		for style, save := range savedAs {
			if style == "BOM" && test.phrase == "UTF-16" {
				continue
			}
			found := index(t, files{"a.yaml": save(test.text), "ok.yaml": deployment("ok", "", "ok:1")})
			if _, err := found.Find("deployment/ok", ""); err != nil || len(found.Problems) != 1 ||
				found.Problems[0].Line != test.line || !strings.Contains(found.Problems[0].Message, test.phrase) {
				t.Errorf("%q (%s): %v, %v", test.text, style, found.Problems, err)
			}
		}
	}
}

func TestSecretShowsOnlyFluxAnnotations(t *testing.T) {
	text := "kind: Secret\nmetadata:\n  name: job\n" +
		annotated(`kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"password":"tangerine"}}'`, `fluxcd.io/locked: "true"`) +
		"stringData:\n  password: tangerine\n  image: job:1" + mark("ops:job") + "\n"
	w := index(t, files{"a.yaml": text}).Workloads[0]
	if strings.Contains(fmt.Sprint(w), "tangerine") || len(w.Annotations) != 2 || w.Annotations[1].Value != "true" {
		t.Errorf("%+v", w)
	}
}

func TestPastTheLimitsIsAProblemAndARefusal(t *testing.T) {
	levels := []string{"l0: &l0 [a]"}
	for i := 1; i < 40; i++ {
		levels = append(levels, fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]", i, i-1))
	}
	laughs := strings.Join(levels, "\n")
	merges := strings.NewReplacer("[a]", "{a: b}", "[", "{<<: [", "]", "]}").Replace(laughs)
	for name, test := range map[string]struct{ extra, phrase string }{
		"size":        {"#" + strings.Repeat("x", yamlsrc.MaxFileSize), "16 MiB"},
		"nesting":     {"a: " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000), "200"},
		"aliases":     {laughs, "1,000,000"},
		"merges":      {merges, "1,000,000"},
		"own anchor":  {"a: &a {containers: [*a]}", "its own anchor"},
		"own merging": {"a: &a {<<: *a}", "its own anchor"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := files{"a.yaml": deployment("web", "", "web:1") + test.extra, "b.yaml": deployment("api", "", "api:1")}
			tree.refuses(t, manifest.ReasonNotFound, test.phrase, release(web, "", "web:2"))
			if _, result := tree.apply(t, release("deployment/api", "", "api:2")); len(result.Files) != 1 {
				t.Errorf("changed %d files", len(result.Files))
			}
		})
	}
}

func TestUnlistedFolderIsAProblem(t *testing.T) {
	tree := listedTree{files: files{"a.yaml": "a: [", "z.yaml": deployment("web", "", "web:1")}}
	tree.list, _ = tree.files.Files()
	tree.list = append(tree.list, manifest.File{Path: "private", Unlisted: true})
	found := index(t, tree)
	if len(found.Workloads) != 1 || len(found.Problems) != 2 || found.Problems[1].String() != "private: permission to read the folder is denied" {
		t.Errorf("%+v, %v", found.Workloads, found.Problems)
	}
}

func TestFind(t *testing.T) {
	found := index(t, files{
		"a.yaml": deployment("web", "", "web:1"), "patch.yaml": "kind: Deployment\nmetadata: {name: web, namespace: shop}\n",
		"b.yaml": deployment("api", "", "api:1") + "---\n" + deployment("api", "", "api:2"),
	})
	for _, id := range []string{web, "shop:Deployment/web", "DEPLOYMENT/web"} {
		if w, err := found.Find(id, ""); err != nil || w.File != "a.yaml" {
			t.Errorf("%s: %+v, %v", id, w, err)
		}
	}
	_, err := found.Find("deployment/api", "b.yaml")
	wantRefusal(t, err, manifest.ReasonAmbiguous, "b.yaml:1, b.yaml:13")
	if w, err := found.Find("deployment/api", "./b.yaml:13"); err != nil || w.Containers[0].Image != "api:2" {
		t.Errorf("%+v, %v", w, err)
	}
}

type countingTree struct {
	files
	reads atomic.Int64
}

func (c *countingTree) Read(path string) ([]byte, error) {
	c.reads.Add(1)
	return c.files.Read(path)
}

func TestIndexerReadsEachVersionOnce(t *testing.T) {
	var indexer manifest.Indexer
	for i, step := range []struct {
		image string
		reads int64
	}{{"web:1", 2}, {"web:1", 0}, {"web:2", 1}, {"web:1", 0}, {"web:3", 1}, {"web:2", 1}} {
		tree := &countingTree{files: files{"a.yaml": deployment("a", "", step.image), "b.yaml": deployment("b", "", "b:1")}}
		found, err := indexer.Index(t.Context(), tree)
		if err != nil || tree.reads.Load() != step.reads || found.Workloads[0].Containers[0].Image != step.image {
			t.Fatalf("step %d: %d reads, %v", i, tree.reads.Load(), err)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	var indexer manifest.Indexer
	var group sync.WaitGroup
	tree := generated(20)
	shared := index(t, tree)
	for range 8 {
		group.Go(func() {
			_, indexErr := indexer.Index(t.Context(), tree)
			result, err := manifest.Plan(tree, shared, []op{release("", "", "r.io/proxy:2"), {Action: manifest.ActionSetNamespace, Namespace: "new"}})
			if err != nil || indexErr != nil || len(result.Files) != 20 {
				t.Error(err, indexErr)
			}
		})
	}
	group.Wait()
}

func TestCancelledIndex(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := new(manifest.Indexer).Index(ctx, generated(3)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPlanNoticesAStaleIndex(t *testing.T) {
	stale := index(t, files{"a.yaml": deployment("web", "", "web:1")})
	_, err := manifest.Plan(files{"a.yaml": deployment("web", isLocked, "web:1")}, stale, []op{release(web, "", "web:2")})
	wantRefusal(t, err, manifest.ReasonRefused, "changed while")
}

func TestDir(t *testing.T) {
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	text := []byte(deployment("web", "", "web:1"))
	if err := errors.Join(
		os.Mkdir(at(".git"), 0o700), os.Mkdir(at("apps"), 0o700),
		os.WriteFile(at(".git/a.yaml"), text, 0o600), os.WriteFile(at("apps/a.yaml"), text, 0o600), os.WriteFile(at(".intact.yaml"), nil, 0o600),
		os.WriteFile(at("big.yaml"), nil, 0o600), os.Truncate(at("big.yaml"), yamlsrc.MaxFileSize+1),
		os.Symlink("apps", at("linked")), os.Symlink("apps/a.yaml", at("link.yaml")),
	); err != nil {
		t.Fatal(err)
	}
	tree := manifest.Dir(root)
	found := index(t, tree)
	if found.Files != 3 || len(found.Workloads) != 1 || !found.IsManifest(".intact.yaml") ||
		!slices.ContainsFunc(found.Problems, func(p manifest.Problem) bool { return strings.Contains(p.Message, "16 MiB") }) {
		t.Errorf("%d files, %+v, %v", found.Files, found.Workloads, found.Problems)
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

// generated has a Deployment of two containers and a Service in each file.
func generated(count int) files {
	tree := files{}
	for i := range count {
		name := fmt.Sprintf("app-%d", i)
		tree[fmt.Sprintf("team-%d/%s.yaml", i%100, name)] = "# Owned by the release team.\n" +
			deployment(name, annotated(`fluxcd.io/automated: "true"`), "r.io/"+name+":1.0.0") +
			"        ports:\n        - containerPort: 8080\n        env:\n        - name: MODE\n          value: production\n" +
			"        resources:\n          requests: {cpu: 100m, memory: 64Mi}\n      - name: proxy\n        image: r.io/proxy:1\n" +
			object("v1 Service", "name: "+name+", namespace: shop", "spec:\n  ports:\n  - port: 80\n")
	}
	return tree
}

// Flux reads the comments that kyaml attaches to a scalar, so kyaml is the judge.
func TestMarkersAttachAsInFlux(t *testing.T) {
	for _, layout := range []string{
		"a: web:1 M\n", "a: &x !!str web:1 M\n", "a: 'web:1' M\n", "a: >- M\n  web:1\n", "a:\n  web:1 M\n", "a: M\n  web:1\n", "a:\n  M\n  web:1\n",
		"M\na: web:1\n", "a:\n- web:1 M\n", "a:\n  M\n  - web:1\n", "a:\n- b\nM\n- web:1\n", "a:\n- b\n# why\nM\n- web:1\n", "a:\n- b\nM\n- web:1 # why\n",
		"a:\nM\n- b: web:1\n", "a: [\n  web:1, M\n  b]\n", "a: {\n  b: web:1, M\n  c: d}\n", "a: [web:1] M\n", "a: M\nb: c\n",
	} {
		text := strings.Replace(layout, "M", mark("ops:web")[1:], 1)
		var attached func(*yaml.Node) bool
		attached = func(n *yaml.Node) bool {
			for i, child := range n.Content {
				if (n.Kind != yaml.MappingNode || i%2 == 1) && attached(child) {
					return true
				}
			}
			return n.Kind == yaml.ScalarNode && cmp.Or(n.LineComment, n.HeadComment) == mark("ops:web")[1:]
		}
		want := attached(yaml.MustParse(text).YNode())
		for style, save := range savedAs {
			if found := index(t, files{"a.yaml": save(text)}); (len(found.Workloads) == 1) != want || (len(found.Problems) == 0) != want {
				t.Errorf("%q (%s): attached %t, but %d workloads and %v", layout, style, want, len(found.Workloads), found.Problems)
			}
		}
	}
}
