package snapshot_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/render/worker"
	"github.com/intact/intact/internal/sharedtest"
	"github.com/intact/intact/internal/snapshot"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

func realBuild(t testing.TB, dir, folder string) ([]byte, error) {
	return exec.CommandContext(t.Context(), programtest.Path(t, "kustomize"), "build", "--load-restrictor=LoadRestrictionsNone", filepath.Join(dir, folder)).Output()
}

func onDisk(t testing.TB, f st.Files) string {
	dir := t.TempDir()
	for name, text := range f {
		name = filepath.Join(dir, name)
		st.OK(0, os.MkdirAll(filepath.Dir(name), 0o755))(t)
		st.OK(0, os.WriteFile(name, []byte(text), 0o644))(t)
	}
	return dir
}

// compareWithKustomize takes each folder with a kustomization as a root, and wants the same
// output, the same images, and for each image a line that contains its tag.
func compareWithKustomize(t *testing.T, dir string) (roots, containers int) {
	tree := filetree.Dir(dir)
	opened := st.OK(snapshot.NewCache(snapshot.Options{}).Open(t.Context(), tree))(t)
	for _, file := range st.OK(tree.Files())(t) {
		if !model.IsKustomizationFile(file.Path) {
			continue
		}
		folder := path.Dir(file.Path)
		named := st.OK(opened.With([]model.FileChange{{Path: model.SettingsFile, After: fmt.Appendf(nil, "environments: [{name: it, path: %q}]", folder)}}))(t)
		state := st.OK(named.State(t.Context()))(t)
		// A root with a remote base is not given to the real program, which would fetch it.
		if len(state.Problems) > 0 && state.Builds[0].In.Fetches {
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
		for _, o := range state.Builds[0].Objects {
			documents = append(documents, o.Text)
		}
		if got := bytes.Join(documents, []byte("---\n")); !bytes.Equal(got, want) {
			t.Errorf("%s renders as\n%s\nand kustomize gives\n%s", folder, got, want)
		}
		var images, wantImages []string
		for _, w := range catalog.Of(filetree.Memory{"built.yaml": want}).Workloads {
			for _, c := range w.Containers {
				wantImages = append(wantImages, w.ID+" "+c.Name+" "+c.Image)
			}
		}
		for _, w := range state.Workloads {
			for _, c := range w.Containers {
				images = append(images, w.ID+" "+c.Name+" "+c.Image)
				src, _ := tree.Read(c.At.File)
				lines := strings.Split(string(src), "\n")
				if c.At.Line == 0 || !strings.Contains(lines[c.At.Line-1], model.SplitImage(c.Image).Tag) {
					t.Errorf("%s: %s is not decided at %s", folder, c.Image, c.At)
				}
			}
		}
		st.WantList(t, images, wantImages...)
		containers += len(images)
	}
	return roots, containers
}

func TestCorpusRendersAsKustomizeBuildsIt(t *testing.T) {
	t.Parallel()
	roots, containers := compareWithKustomize(t, sharedtest.Dir(t, "corpus"))
	if t.Logf("%d roots, %d containers", roots, containers); roots < 10 || containers < 50 {
		t.Error("too little was compared")
	}
}

func TestFleetRendersAsKustomizeBuildsIt(t *testing.T) {
	t.Parallel()
	if roots, containers := compareWithKustomize(t, onDisk(t, st.Fleet(12, 9))); roots != 11 || containers != 120 {
		t.Errorf("compared %d roots and %d containers", roots, containers)
	}
}

func TestEveryWayOfSettingAnImageRendersAsKustomizeBuildsIt(t *testing.T) {
	t.Parallel()
	if roots, _ := compareWithKustomize(t, onDisk(t, st.Features())); roots != 13 {
		t.Errorf("compared %d roots", roots)
	}
}

func TestOddFilesRenderAsKustomizeBuildsThem(t *testing.T) {
	t.Parallel()
	web, f := st.Deployment("web", "web:1.0"), st.Files{}
	for name, text := range map[string]string{
		"number-key":   web + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {9000: x, true: y}\n",
		"duplicate":    web + "  replicas: 1\n  replicas: 2\n",
		"empty":        "---\n# nothing\n---\n" + web + "---\n",
		"list":         "apiVersion: v1\nkind: List\nitems:\n- " + strings.ReplaceAll(strings.TrimSpace(web), "\n", "\n  ") + "\n",
		"json":         "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"name\": \"a\"},\n\t\"spec\": {\"containers\": [{\"name\": \"a\", \"image\": \"a:1\"}]}\n}",
		"anchors":      strings.Replace(web, "      - name", "      - &first\n        name", 1) + "      - {<<: *first, name: second}\n",
		"alias":        strings.Replace(st.Deployment("web", "*image"), "spec:", "  annotations: {runs: &image 'web:1.0'}\nspec:", 1),
		"float":        web + "  weight: 0.5\n  since: 2020-01-01\n",
		"folded":       web + "  note: >\n    one\n\n      two\n    three\n",
		"windows":      "\ufeff" + strings.ReplaceAll(web, "\n", "\r\n"),
		"local-config": strings.Replace(web, "spec:", "  annotations: {config.kubernetes.io/local-config: 'true'}\nspec:", 1),
	} {
		f[name+"/kustomization.yaml"], f[name+"/a.yaml"] = "namespace: a\nnamespace: b\nresources: [a.yaml]\n", text
	}
	if roots, _ := compareWithKustomize(t, onDisk(t, f)); roots < 9 {
		t.Errorf("compared %d roots", roots)
	}
}

func TestUnusedCircularSchemasRenderAsKustomizeBuildsThem(t *testing.T) {
	t.Parallel()
	f := st.Files{
		"crds/kustomization.yaml": "crds: [c.json]", "crds/c.json": `{"a": {"Schema": {"properties": {"b": {"$ref": "a"}}}}}`,
		"openapi/kustomization.yaml": "openapi: {path: s.json}", "openapi/s.json": `{"definitions": {"a": {"$ref": "#/definitions/a"}}}`,
	}
	if roots, _ := compareWithKustomize(t, onDisk(t, f)); roots != 2 {
		t.Errorf("compared %d roots", roots)
	}
}

func TestVarsRenderAsKustomizeBuildsThem(t *testing.T) {
	t.Parallel()
	f := st.Files{
		"app/web.yaml":           st.Deployment("web", "web:1.0") + "        args: [$(NAME)]\n",
		"app/kustomization.yaml": "resources: [web.yaml]\nnamePrefix: a-\nvars: [{name: NAME, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]",
	}
	if roots, _ := compareWithKustomize(t, onDisk(t, f)); roots != 1 {
		t.Errorf("compared %d roots", roots)
	}
	st.WantPhrases(t, string(f.State(t).Builds[0].Objects[0].Text), "- a-web\n")
}

// A tree of 2,000 files and ten roots. The preview starts from a server's state: the tip is rendered.
func BenchmarkPreview(b *testing.B) {
	tree := st.Fleet(165, 9)
	dir := onDisk(b, tree)
	for _, test := range []struct {
		name, file, old string
		roots           int
	}{
		{"patch", "apps/app001/c0.yaml", "pr-0", 1},
		{"base", "apps/app001/release.yaml", "replicas: 2", 9},
	} {
		b.Run(test.name+"/intact", func(b *testing.B) {
			opened, n := tree.Open(b), 0
			preview := func() {
				n++
				effect := effectOf(b, opened, tree.Edit(b, test.file, test.old, fmt.Sprint(test.old, n)))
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
			opened := tree.Open(b)
			for b.Loop() {
				cold := st.OK(snapshot.NewCache(snapshot.Options{Pool: worker.NewPool(worker.Limits{Time: time.Minute, Memory: 1 << 30})}).Reopen(opened.Tree, opened.Index))(b)
				effectOf(b, cold, tree.Edit(b, test.file, test.old, test.old+"1"))
			}
		})
		b.Run(test.name+"/kustomize", func(b *testing.B) {
			for b.Loop() {
				for c := range test.roots {
					st.OK(realBuild(b, dir, fmt.Sprint("overlays/c", c)))(b)
				}
			}
		})
	}
}
