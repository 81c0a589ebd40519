package overlay

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/sharedtest"
)

func realBuild(t testing.TB, dir, folder string) ([]byte, error) {
	return exec.CommandContext(t.Context(), programtest.Path(t, "kustomize"), "build", "--load-restrictor=LoadRestrictionsNone", filepath.Join(dir, folder)).Output()
}

func (f files) onDisk(t testing.TB) string {
	dir := t.TempDir()
	for name, text := range f {
		name = filepath.Join(dir, name)
		ok(0, os.MkdirAll(filepath.Dir(name), 0o755))(t)
		ok(0, os.WriteFile(name, []byte(text), 0o644))(t)
	}
	return dir
}

// compareWithKustomize takes each folder with a kustomization as a root, and wants the same
// output, the same images, and for each image a line that holds its tag.
func compareWithKustomize(t *testing.T, dir string) (roots, containers int) {
	tree := manifest.Dir(dir)
	index, renderer := ok(new(manifest.Indexer).Index(t.Context(), tree))(t), NewRenderer()
	for _, file := range ok(tree.Files())(t) {
		if !isKustomization(file.Path) {
			continue
		}
		folder := path.Dir(file.Path)
		snapshot := ok(newSnapshot(tree))(t).with([]manifest.FileChange{{Path: manifest.SettingsFile, After: fmt.Appendf(nil, "environments: [{name: it, path: %q}]", folder)}})
		view := ok(renderer.open(snapshot, nil))(t)
		view.index = index
		state := ok(view.State(t.Context()))(t)
		// A root with a remote base is not given to the real program, which would fetch it.
		if len(state.Problems) > 0 && strings.Contains(state.Problems[0].Message, "remote address") {
			continue
		}
		want, err := realBuild(t, dir, folder)
		if (err != nil) != (len(state.Problems) > 0) {
			t.Errorf("%s: kustomize says %v, and the problems are %v", folder, err, state.Problems)
		}
		if err != nil || len(state.Problems) > 0 {
			continue
		}
		roots++
		var documents [][]byte
		for _, o := range state.builds[0].objects {
			documents = append(documents, o.text)
		}
		if got := bytes.Join(documents, []byte("---\n")); !bytes.Equal(got, want) {
			t.Errorf("%s renders as\n%s\nand kustomize gives\n%s", folder, got, want)
		}
		var images, wantImages []string
		for _, w := range indexOf(memory{"built.yaml": want}).Workloads {
			for _, c := range w.Containers {
				wantImages = append(wantImages, w.ID+" "+c.Name+" "+c.Image)
			}
		}
		for _, w := range state.Workloads {
			for _, c := range w.Containers {
				images = append(images, w.ID+" "+c.Name+" "+c.Image)
				src, _ := tree.Read(c.At.File)
				lines := strings.Split(string(src), "\n")
				if c.At.Line == 0 || !strings.Contains(lines[c.At.Line-1], manifest.SplitImage(c.Image).Tag) {
					t.Errorf("%s: %s is not decided at %s", folder, c.Image, c.At)
				}
			}
		}
		wantList(t, images, wantImages...)
		containers += len(images)
	}
	return roots, containers
}

func TestCorpusRendersAsKustomizeBuildsIt(t *testing.T) {
	roots, containers := compareWithKustomize(t, sharedtest.Dir(t, "corpus"))
	if t.Logf("%d roots, %d containers", roots, containers); roots < 10 || containers < 50 {
		t.Error("too little was compared")
	}
}

func TestFleetRendersAsKustomizeBuildsIt(t *testing.T) {
	if roots, containers := compareWithKustomize(t, fleet(12, 9).onDisk(t)); roots != 11 || containers != 120 {
		t.Errorf("compared %d roots and %d containers", roots, containers)
	}
}

// features has an overlay for each way of setting an image. All but "plain" give version 2.0.
func features() files {
	const image = "/spec/template/spec/containers/0/image"
	patch := deployment("web", "example.com/web:2.0")
	return files{
		"base/kustomization.yaml":     "resources:\n- web.yaml\n",
		"base/web.yaml":               deployment("web", "example.com/web:1.0"),
		"plain/kustomization.yaml":    onBase,
		"entry/kustomization.yaml":    onBase + "images:\n- name: example.com/web\n  newTag: '2.0'\n",
		"bytag/kustomization.yaml":    onBase + "images:\n- name: example.com/web:1.0\n  newTag: '2.0'\n",
		"file/kustomization.yaml":     onBase + "patches:\n- path: web.yaml\n",
		"file/web.yaml":               patch,
		"renamed/kustomization.yaml":  onBase + "namePrefix: x-\npatches:\n- path: web.yaml\nimages:\n- name: example.com/web\n  newName: mirror.example.com/web\n",
		"renamed/web.yaml":            patch,
		"inline/kustomization.yaml":   onBase + "patches:\n- patch: |-\n    " + strings.ReplaceAll(strings.TrimSpace(patch), "\n", "\n    ") + "\n",
		"json/kustomization.yaml":     onBase + "patches:\n- target: {kind: Deployment}\n  patch: |\n    - {op: test, path: " + image + ", value: 'example.com/web:1.0'}\n    - op: replace\n      path: " + image + "\n      value: example.com/web:2.0\n",
		"part/kustomization.yaml":     "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nimages:\n- name: example.com/web\n  newTag: '2.0'\n",
		"composed/kustomization.yaml": onBase + "components:\n- ../part\n",
		"plugin/kustomization.yaml":   onBase + "transformers:\n- tag.yaml\n",
		"plugin/tag.yaml":             "apiVersion: builtin\nkind: ImageTagTransformer\nmetadata:\n  name: tag\nimageTag:\n  name: example.com/web\n  newTag: '2.0'\n",
		"copied/kustomization.yaml": onBase + "configMapGenerator:\n- name: versions\n  options: {disableNameSuffixHash: true}\n  literals:\n  - WEB=2.0\nreplacements:\n- source: {kind: ConfigMap, fieldPath: data.WEB}\n" +
			"  targets:\n  - select: {kind: Deployment}\n    fieldPaths: [spec.template.spec.containers.0.image]\n    options: {delimiter: ':', index: 1}\n",
		"old/kustomization.yaml": "bases:\n- ../base\nnamePrefix: old-\nnamespace: old\ncommonLabels: {team: a}\npatchesStrategicMerge:\n- web.yaml\n" +
			"patchesJson6902:\n- target: {group: apps, version: v1, kind: Deployment, name: web}\n  path: ops.json\nimageTags:\n- name: example.com/other\n  newTag: '2.0'\n",
		"old/web.yaml": deployment("web", "example.com/web:1.1"),
		"old/ops.json": `[{"op": "test", "path": "/kind", "value": "Deployment"}, {"op": "replace", "path": "` + image + `", "value": "example.com/other:1.2"}]`,
	}
}

func TestEveryWayOfSettingAnImageRendersAsKustomizeBuildsIt(t *testing.T) {
	if roots, _ := compareWithKustomize(t, features().onDisk(t)); roots != 13 {
		t.Errorf("compared %d roots", roots)
	}
}

func TestOddFilesRenderAsKustomizeBuildsThem(t *testing.T) {
	web, f := deployment("web", "web:1.0"), files{}
	for name, text := range map[string]string{
		"number-key":   web + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {9000: x, true: y}\n",
		"duplicate":    web + "  replicas: 1\n  replicas: 2\n",
		"empty":        "---\n# nothing\n---\n" + web + "---\n",
		"list":         "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(strings.TrimSpace(web), "\n", "\n  ") + "\n",
		"json":         "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"name\": \"a\"},\n\t\"spec\": {\"containers\": [{\"name\": \"a\", \"image\": \"a:1\"}]}\n}",
		"anchors":      strings.Replace(web, "      - name", "      - &first\n        name", 1) + "      - {<<: *first, name: second}\n",
		"alias":        strings.Replace(deployment("web", "*image"), "spec:", "  annotations: {runs: &image 'web:1.0'}\nspec:", 1),
		"float":        web + "  weight: 0.5\n  since: 2020-01-01\n",
		"folded":       web + "  note: >\n    one\n\n      two\n    three\n",
		"windows":      "\ufeff" + strings.ReplaceAll(web, "\n", "\r\n"),
		"local-config": strings.Replace(web, "spec:", "  annotations: {config.kubernetes.io/local-config: 'true'}\nspec:", 1),
	} {
		f[name+"/kustomization.yaml"], f[name+"/a.yaml"] = "namespace: a\nnamespace: b\nresources: [a.yaml]\n", text
	}
	if roots, _ := compareWithKustomize(t, f.onDisk(t)); roots < 9 {
		t.Errorf("compared %d roots", roots)
	}
}

// A tree of 2,000 files and ten roots. The preview starts from a server's state: the tip is rendered.
func BenchmarkPreview(b *testing.B) {
	tree := fleet(165, 9)
	dir := tree.onDisk(b)
	for _, test := range []struct {
		name, file, old string
		roots           int
	}{
		{"patch", "apps/app001/c0.yaml", "pr-0", 1},
		{"base", "apps/app001/release.yaml", "replicas: 2", 9},
	} {
		b.Run(test.name+"/intact", func(b *testing.B) {
			renderer, memory, n := NewRenderer(), tree.tree(), 0
			index := ok(new(manifest.Indexer).Index(b.Context(), memory))(b)
			preview := func() {
				n++
				effect := ok(ok(renderer.Open(memory, index))(b).Effect(b.Context(), tree.edit(b, test.file, test.old, fmt.Sprint(test.old, n)), ""))(b)
				if len(effect.Environments) != test.roots {
					b.Fatalf("it reaches %d environments", len(effect.Environments))
				}
			}
			preview()
			for b.Loop() {
				preview()
			}
		})
		b.Run(test.name+"/intact-cold", func(b *testing.B) {
			memory := tree.tree()
			index := ok(new(manifest.Indexer).Index(b.Context(), memory))(b)
			for b.Loop() {
				ok(ok(NewRenderer().Open(memory, index))(b).Effect(b.Context(), tree.edit(b, test.file, test.old, test.old+"1"), ""))(b)
			}
		})
		b.Run(test.name+"/kustomize", func(b *testing.B) {
			for b.Loop() {
				for c := range test.roots {
					ok(realBuild(b, dir, fmt.Sprint("overlays/c", c)))(b)
				}
			}
		})
	}
}
