package kustomize_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/render"
)

// remotes has trees by "address@revision", and for a file by its address.
type remotes map[string]tree

func (r remotes) fetch(t testing.TB) render.Fetch {
	return func(remote render.Remote) (render.Fetched, error) {
		key := remote.URL
		if remote.Kind != render.RemoteFile {
			key += remote.Chart + "@" + remote.Ref.String()
		}
		if r[key] == nil {
			return render.Fetched{}, errors.New("not found")
		}
		return render.Fetched{Files: r[key].listing(t)}, nil
	}
}

func TestRemotesBuildAsKustomizeBuildsThem(t *testing.T) {
	t.Parallel()
	mux, served := http.NewServeMux(), t.TempDir()
	server := httptest.NewServer(mux)
	defer server.Close()
	mux.Handle("/org/", &cgi.Handler{Stderr: io.Discard, Path: programtest.Path(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"}})
	all := remotes{}
	repository := func(name string, f tree) {
		dir := f.onDisk(t)
		for _, arguments := range [][]string{
			{"init", "-b", "v1"}, {"add", "."}, {"-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Add"},
			{"clone", "--bare", ".", filepath.Join(served, "org", name)},
		} {
			_, err := run(t, dir, "git", arguments...)
			must(t, err)
		}
		all[server.URL+"/org/"+name+"@v1"] = f
	}
	mux.HandleFunc("/raw/", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, all[server.URL+r.URL.RequestURI()][render.FetchedFile])
	})
	file := func(name, text string) string {
		all[server.URL+"/raw/"+name] = tree{render.FetchedFile: text}
		return server.URL + "/raw/" + name
	}
	repository("inner.git", tree{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": configMap("inner", "")})
	repository("outer", tree{
		"overlay/kustomization.yaml": "namePrefix: o-\nresources: [../base, '" + server.URL + "/org/inner.git?ref=v1']",
		"base/kustomization.yaml":    "resources: [web.yaml]", "base/web.yaml": deployment("web", "web:1"),
		"part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nimages: [{name: web, newTag: '2'}]",
	})
	f := tree{"apps/shop/kustomization.yaml": fmt.Sprintf(
		"namespace: shop\nresources: ['%s/org/outer//overlay?ref=v1', %q, %q, %q]\ncomponents: ['%[1]s/org/outer/part?version=v1']\npatches: [{path: %[5]q}]\nconfigMapGenerator: [{name: made, files: [%q]}]",
		server.URL, file("a.yaml?at=1", configMap("one", "")), file("a.yaml?at=2", configMap("two", "")), file("latest/install", configMap("three", "")),
		file("patch.yaml", configMap("one", "patched: here")), file("notes.txt", "text"))}
	out := f.built(t, folder("apps/shop"), all.fetch(t))
	wantText(t, textOf(out), kustomizeBuild(t, f.onDisk(t), "apps/shop"))
	if last := out.Objects[len(out.Objects)-1]; len(out.Objects) != 6 || !render.IsFetched(last.File) || filepath.Base(last.File) != "web.yaml" {
		t.Errorf("the objects are %s, the last from %s", namesOf(out), last.File)
	}
}

func TestEverySpellingOfABase(t *testing.T) {
	t.Parallel()
	const commit = "0123456789012345678901234567890123456789"
	base := tree{"a/b/kustomization.yaml": "resources: [a.yaml]", "a/b/a.yaml": configMap("a", "")}
	for address, repository := range map[string]string{
		"github.com/org/repo/a/b?ref=v1":                         "https://github.com/org/repo@v1",
		"GitHub.com:org/repo//a/b":                               "https://github.com/org/repo@",
		"https://example.com/org/repo/a/b":                       "https://example.com/org/repo@",
		"git::https://example.com/x/y/z.git/a/b?ref=" + commit:   "https://example.com/x/y/z.git@" + commit,
		"git@example.com:org/repo.git//a/b?timeout=9&ref=feat/x": "git@example.com:org/repo.git@feat/x",
		"ssh://git@example.com:2222/x/y/z//a/b?version=v1":       "ssh://git@example.com:2222/x/y/z@v1",
		"https://example.com/org/project/_git/repo/a/b?ref=v1":   "https://example.com/org/project/_git/repo@v1",
	} {
		out, err := tree{"kustomization.yaml": fmt.Sprintf("bases: [%q]", address)}.render(t, folder("."), remotes{repository: base}.fetch(t))
		if err != nil || namesOf(out) != "a" {
			t.Errorf("%s gives %q, %v", address, namesOf(out), err)
		}
	}
}

func TestARemoteStaysInItsOwnFiles(t *testing.T) {
	t.Parallel()
	f := tree{"app/kustomization.yaml": "resources: ['https://user:hunter2@example.com/org/repo//base']", "own.yaml": configMap("own", "")}
	for kustomization, want := range map[string]string{
		"resources: [../../../../own.yaml]":                              "outside the repository",
		"resources: [/repository/own.yaml]":                              "outside the repository",
		"resources: [../beside.yaml]":                                    "outside the kustomization's folder",
		"resources: ['file:///srv/repo']":                                "that can be fetched",
		"resources: ['ssh://example.com/org/repo//../..']":               "that can be fetched",
		"resources: ['https://user:hunter2@example.com/org/repo//base']": "a cycle",
		"resources: ['https://user:hunter2@example.com/org/gone.git']":   "example.com/org/gone.git: not found",
	} {
		_, err := f.render(t, folder("app"), remotes{"https://user:hunter2@example.com/org/repo@": {"base/kustomization.yaml": kustomization, "beside.yaml": ""}}.fetch(t))
		wantFailure(t, err, want)
	}
}

func TestAnEndlessChainOfRemotesIsRefused(t *testing.T) {
	t.Parallel()
	next := func(ref string) tree {
		return tree{"kustomization.yaml": "resources: ['https://example.com/org/repo?ref=" + ref + "x']"}
	}
	_, err := next("").render(t, folder("."), func(remote render.Remote) (render.Fetched, error) {
		return render.Fetched{Files: next(remote.Ref.Name).listing(t)}, nil
	})
	wantFailure(t, err, "limit of 200")
}

func TestWithoutAFetchTheOwnFilesAreGathered(t *testing.T) {
	t.Parallel()
	f := listing("")
	f["app/kustomization.yaml"] = "resources: ['github.com/org/repo', a.yaml]\npatches: [{path: 'https://example.com/p.yaml'}]"
	in := f.gather(t, folder("app"), nil)
	if in.Fault != nil || !in.Fetches || in.Open || !in.Reads("app/a.yaml") {
		t.Errorf("got %+v", in)
	}
	_, err := in.Job()
	wantFailure(t, err, "not fetched")
}

func TestARootInAnotherRepository(t *testing.T) {
	t.Parallel()
	root, own := fluxRoot(t, "namePrefix: p-\ncomponents: [../part]"), with(listing(configMap("own", "")), tree{".sourceignore": "a.yaml"})
	root.Remote = &render.Remote{Kind: render.RemoteGit, URL: "https://example.com/org/repo", Ref: render.Ref{Tag: "v1"}}
	if in := own.gather(t, root, nil); in.Fault != nil || !in.Fetches || len(in.Order) > 0 || in.Reaches("app/a.yaml") {
		t.Errorf("got %+v", in)
	}
	other := with(manifests, tree{
		".sourceignore": ".*\n/app/deep", "beside.yaml": configMap("beside", ""),
		"part/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [../beside.yaml]",
	})
	wantText(t, namesOf(own.built(t, root, remotes{"https://example.com/org/repo@v1": other}.fetch(t))), "p-a p-beside p-e")
}
