package kustomize_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/intact/intact/internal/render"
)

func with(f, more tree) tree {
	f = maps.Clone(f)
	maps.Copy(f, more)
	return f
}

var manifests = tree{
	"app/a.yaml": configMap("a", ""), "app/deep/er/b.yml": configMap("b", ""), "app/.c.yaml": configMap("c", ""), "app/.hidden/d.yaml": configMap("d", ""),
	"app/own/kustomization.yaml": "resources: [e.yaml]", "app/own/e.yaml": configMap("e", ""), "app/own/unlisted.yaml": configMap("f", ""),
	"app/g.json": configMap("g", ""), "app/empty.yaml": "# nothing\n", "app/README.md": "text",
}

func TestAFolderBuildsAsFluxBuildsIt(t *testing.T) {
	t.Parallel()
	wantText(t, namesOf(wantAsFlux(t, manifests, "targetNamespace: shop")), "a b c d e")

	broken := with(manifests, tree{"app/deep/values.yaml": "password: hunter2"})
	_, err := broken.render(t, fluxRoot(t, ""), nil)
	wantFailure(t, err, "deep/values.yaml")
	if _, err := fluxBuild(t, broken, ""); err == nil {
		t.Error("flux builds a file that is no object")
	}
}

func TestWhatTheSourceLeavesOutIsNotBuilt(t *testing.T) {
	t.Parallel()
	f := with(manifests, tree{"app/.sops.yaml": configMap("sops", ""), "app/.github/ci.yaml": configMap("ci", "")})
	for _, c := range []struct {
		more           tree
		declared, want string
	}{
		{nil, "", "a b c d e"},
		{tree{".sourceignore": "# only a comment\n"}, "", "a b c d e"},
		{tree{".sourceignore": "\ufeff/app/deep/\r\n.*\r\n"}, "", "a e"},
		{tree{"elsewhere/.sourceignore": "*.yaml"}, "", "a b c ci d e sops"},
		{nil, "a.yaml", "b c ci d e sops"},
		{tree{".sourceignore": "*.yml\n.*", "app/deep/.sourceignore": "!/er/b.yml"}, "", "a b e"},
		{tree{"app/.sourceignore": "!a.yaml"}, "/*\n!/app/own", "e"},
		{tree{"app/own/.sourceignore": "kustomization.yaml"}, ".*", "a b e f"},
	} {
		root := fluxRoot(t, "")
		root.Declared.SourceIgnore = c.declared
		if got := namesOf(with(f, c.more).built(t, root, nil)); got != c.want {
			t.Errorf("%q and %q give %s, want %s", c.more, c.declared, got, c.want)
		}
	}
}

func TestAnIgnoredFileIsMissing(t *testing.T) {
	t.Parallel()
	f := with(listing(configMap("a", "")), tree{".sourceignore": "a.yaml"})
	_, err := f.render(t, fluxRoot(t, ""), nil)
	wantFailure(t, err, "app/a.yaml", "Flux leaves it out")
	wantText(t, namesOf(f.built(t, folder("app"), nil)), "a")
}

func TestIgnoreFilesReachTheRoot(t *testing.T) {
	t.Parallel()
	f := with(listing(""), tree{".sourceignore": "# none yet"})
	in := f.gather(t, fluxRoot(t, ""), nil)
	if in.Roles[".sourceignore"] != render.AsIgnore || !in.Reaches("app/.sourceignore") || in.Reaches("other/.sourceignore") {
		t.Errorf("roles %v, missed %v", in.Roles, in.Missed)
	}
	f["app/kustomization.yaml"], f["app/logo.png"] = "configMapGenerator: [{name: a, files: [logo.png]}]", "x"
	if in = f.gather(t, fluxRoot(t, ""), nil); in.Fault == nil || !in.Reaches("other/.sourceignore") {
		t.Errorf("a pattern anywhere would bring back what Flux leaves out by default; the fault is %v", in.Fault)
	}
}

func TestAnUnsyncedFolderGivesOnlyItsOwnObjects(t *testing.T) {
	t.Parallel()
	root := folder("app")
	root.Declared = &render.Declaration{}
	f := with(manifests, tree{"app/values.yaml": "a: b", "app/list.yaml": "- a", "app/tool.yaml": "apiVersion: example.com/v1\nkind: Config"})
	wantText(t, namesOf(f.built(t, root, nil)), "a")
}

func BenchmarkGatherWithIgnoreFiles(b *testing.B) {
	f := tree{".sourceignore": "*.md\n/docs/\n**/tests/**\n!keep.md"}
	for i := range 1000 {
		for name, text := range listing(configMap("a", "")) {
			f[fmt.Sprintf("apps/%d/%s", i, name)] = text
		}
	}
	files, root := f.listing(b), fluxRoot(b, "")
	for b.Loop() {
		for i := range 1000 {
			root.Path = fmt.Sprintf("apps/%d/app", i)
			_, err := renderers[len(renderers)-1].Gather(files, root, nil)
			must(b, err)
		}
	}
}
