package kustomize_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/render/kustomize"
	"github.com/intact/intact/internal/render/worker"
)

// tree has texts by path.
type tree map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f tree) listing(t testing.TB) *filetree.Listing {
	memory := filetree.Memory{}
	for name, text := range f {
		memory[name] = []byte(text)
	}
	files, err := filetree.List(memory)
	must(t, err)
	return files
}

func (f tree) onDisk(t testing.TB) string {
	dir := t.TempDir()
	for name, text := range f {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(text), 0o644))
	}
	return dir
}

var renderers = worker.Renderers(kustomize.New())

func (f tree) gather(t testing.TB, root render.Root, fetch render.Fetch) *render.Inputs {
	t.Helper()
	files := f.listing(t)
	chosen := slices.IndexFunc(renderers, func(r render.Renderer) bool { return r.Accepts(files, root) })
	in, err := renderers[chosen].Gather(files, root, fetch)
	must(t, err)
	in.Renderer = chosen
	return in
}

func (f tree) render(t testing.TB, root render.Root, fetch render.Fetch) (render.Output, error) {
	t.Helper()
	job, err := f.gather(t, root, fetch).Job()
	if err != nil {
		return render.Output{}, err
	}
	return worker.Shared.Render(t.Context(), job)
}

func (f tree) built(t testing.TB, root render.Root, fetch render.Fetch) render.Output {
	t.Helper()
	out, err := f.render(t, root, fetch)
	must(t, err)
	return out
}

func folder(path string) render.Root { return render.Root{Path: path, Kind: render.RootFolder} }

func textOf(out render.Output) string {
	var texts []string
	for _, o := range out.Objects {
		texts = append(texts, string(o.Text))
	}
	return strings.Join(texts, "---\n")
}

func namesOf(out render.Output) string {
	var names []string
	for _, o := range out.Objects {
		names = append(names, o.Name)
	}
	return strings.Join(names, " ")
}

func run(t testing.TB, dir, program string, arguments ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), programtest.Path(t, program), arguments...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Log(stderr.String())
	}
	return string(out), err
}

func kustomizeBuild(t testing.TB, dir, path string, flags ...string) string {
	t.Helper()
	out, err := run(t, dir, "kustomize", append([]string{"build", "--load-restrictor=LoadRestrictionsNone", path}, flags...)...)
	must(t, err)
	return out
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func wantFailure(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want a failure with %q and no value", err, phrase)
		}
	}
}

func configMap(name, data string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata: {" + data + "}\n"
}

func deployment(name, image string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name +
		"\nspec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: " + image + "\n"
}
