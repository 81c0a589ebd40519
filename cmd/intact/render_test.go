package main

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/intact/intact/internal/artifact/artifacttest"
	"github.com/intact/intact/internal/deployed"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/internal/snapshot/snapshottest"
)

func objectsIn(t *testing.T, stream string) (objects []map[string]any) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(stream)); ; {
		var object map[string]any
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, stream)
		}
		if object != nil {
			objects = append(objects, object)
		}
	}
}

func TestRenderPrintsWhatFluxBuilds(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, snapshottest.Cluster(map[string]string{"cart.yaml": cartYAML, "search.yaml": strings.Replace(searchYAML, "\nspec:", "\n  labels: {app: search, tier: \"1\"}\nspec:", 1)}))
	stream := intact(t, "render", "-C", dir).succeeds("# Kustomization flux-system/flux-system: clusters/prod\n").stdout
	_, apps, _ := strings.Cut(stream, "# Kustomization flux-system/apps: apps\n")
	flux := exec.Command(programtest.Path(t, "flux"), "build", "kustomization", "apps", "--path", "apps", "--kustomization-file", "clusters/prod/apps.yaml", "--dry-run")
	flux.Dir = dir
	built, err := flux.Output()
	if err != nil || len(objectsIn(t, apps)) != 2 || apps+"---\n" != string(built) {
		t.Errorf("Intact prints\n%s\nand flux (%v)\n%s", apps, err, built)
	}
	if again := intact(t, "render", "-C", dir, "--env", "prod").succeeds().stdout; again != stream {
		t.Errorf("from the cache it prints\n%s", again)
	}
}

func TestRenderPrintsWhatItCanAndNamesTheRest(t *testing.T) {
	files := snapshottest.Cluster(map[string]string{"cart.yaml": cartYAML})
	files["clusters/prod/broken.yaml"] = snapshottest.FluxKustomization("broken", "./broken", "")
	files["broken/kustomization.yaml"] = "resources:\n- missing.yaml\n"
	dir := folderOf(t, files)
	local := intact(t, "render", "-C", dir).exits(exitRefused, "problem: broken/kustomization.yaml", "missing.yaml", "not all that prod deploys").prints("example.com/cart:1.0.0")
	intact(t, "render", "-C", dir, "--env", "live").exits(exitRefused, "prod")
	intact(t, "render", "-C", folderOf(t, overlayFiles())).exits(exitRefused, "dev, staging and production")
	intact(t, "render", "-C", folderOf(t, shopFiles())).exits(exitRefused, "no environment")

	startBackend(t, gittest.New(t, files).Path, opsUser)
	if served := intact(t, "render").exits(exitRefused); served.stdout != local.stdout || served.stderr != local.stderr {
		t.Errorf("a server gives\n%s%s", served.stdout, served.stderr)
	}
	if stream := printedJSON[deployed.Stream](intact(t, "render", "--json").exits(exitRefused)); stream.YAML != local.stdout || len(stream.Problems) != 1 {
		t.Errorf("as JSON it is %+v", stream)
	}
}

func TestRenderHidesWhatAChartDoesWithASecret(t *testing.T) {
	t.Parallel()
	charts := artifacttest.Serve(t, artifacttest.NewChart("web", "1.0.0", map[string]string{"templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: web-settings}
data:
  # The phrase is {{ .Values.db.phrase }}.
  plain: {{ .Values.db.phrase }}
  encoded: {{ printf "web:%s" .Values.db.phrase | b64enc }}
  quoted: {{ printf "say \"%s\"\nthen stop" .Values.motto | quote }}
  replicas: "{{ .Values.replicas }}"
  own: chart-made-0815
---
apiVersion: v1
kind: Secret
metadata: {name: web-own}
stringData: {pin: "7", own: chart-made-0815, settings: web-settings}
`}))
	dir := folderOf(t, snapshottest.Cluster(map[string]string{
		"web.yaml":           snapshottest.Release("web", charts.URL, "1.0.0") + "  valuesFrom:\n  - {kind: Secret, name: web}\n",
		"kustomization.yaml": "resources: [web.yaml]\nsecretGenerator:\n- {name: web, namespace: shop, files: [values.yaml], options: {disableNameSuffixHash: true}}\n",
		"values.yaml":        "db: {phrase: swordfish}\nmotto: never on a Friday\nreplicas: 3\n",
	}))
	got := intact(t, "render", "-C", dir, "--offline=false", "--cache-dir", t.TempDir()).succeeds("# HelmRelease shop/web\n", "name: web-settings").
		omits("swordfish", "Friday", base64.StdEncoding.EncodeToString([]byte("web:swordfish")), "0815", `"7"`)
	for _, object := range objectsIn(t, got.stdout) {
		want := map[string]any{"plain": "zqxunknown", "encoded": base64.StdEncoding.EncodeToString([]byte("web:zqxunknown")), "quoted": "say \"zqxunknown\"\nthen stop", "replicas": "3", "own": "(hidden)"}
		if object["kind"] == "ConfigMap" && !reflect.DeepEqual(object["data"], want) {
			t.Errorf("the ConfigMap has %q", object["data"])
		}
	}
}

func TestOnlyWhatShowsSomethingFetches(t *testing.T) {
	t.Parallel()
	chart := artifacttest.NewChart("web", "1.0.0", map[string]string{"templates/web.yaml": snapshottest.Deployment("web", "example.com/web:{{ .Values.image.tag }}")})
	charts := artifacttest.Serve(t, chart)
	release := snapshottest.Release("web", charts.URL, "1.0.0") + "  values:\n    image: {repository: example.com/web, tag: 1.0.0}\n"
	dir, cache := folderOf(t, snapshottest.Cluster(map[string]string{"web.yaml": release})), t.TempDir()
	run := func(line string, fetches bool) outcome {
		t.Helper()
		if !strings.Contains(line, "--offline") {
			line += " --offline=false"
		}
		got := intact(t, append(strings.Fields(line), "-C", dir, "--cache-dir", cache)...)
		if asked := charts.Requests(); len(asked) > 0 != fetches {
			t.Errorf("%s asked for %q", line, asked)
		}
		return got
	}
	const setImage = "set-image -w helmrelease/web --image example.com/web:"
	run("list", false).succeeds()
	run(setImage+"1.1.0", false).succeeds()
	run("render --no-charts", false).succeeds("kind: HelmRelease").omits("kind: Deployment", "unknown")
	run("render --offline", false).exits(exitRefused, "unknown: HelmRelease shop/web", "offline").prints("kind: HelmRelease")
	run("render", true).succeeds("image: example.com/web:1.1.0")
	run("render --offline", false).succeeds("image: example.com/web:1.1.0")
	if kept, _ := filepath.Glob(filepath.Join(cache, "renderings", "*")); len(kept) == 0 {
		t.Error("no rendering is in the cache")
	}
	for _, line := range []string{setImage + "1.2.0 --dry-run", "list --env prod", "environments"} {
		cache = t.TempDir()
		run(line, true).succeeds()
	}
	cache = filepath.Join(dir, "apps", "web.yaml", "not a folder")
	run("render", true).succeeds("kind: Deployment")
}

// lines is a standard error that a test can wait on.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

// heldFetcher has no chart, and says so once a line is printed.
type heldFetcher struct{ printed, seen lines }

func (f heldFetcher) Fetch(context.Context, render.Remote) (render.Fetched, error) {
	f.seen <- <-f.printed
	return render.Fetched{}, &render.Unavailable{Cause: "not here"}
}

func TestALongRenderingTellsHowFarItIs(t *testing.T) {
	t.Parallel()
	cmd, fetcher := &cobra.Command{}, heldFetcher{make(lines, 100), make(lines, 100)}
	cmd.SetContext(t.Context())
	cmd.SetErr(fetcher.printed)
	defer showProgress(cmd, 10*time.Millisecond)()
	files := snapshottest.Cluster(map[string]string{"web.yaml": snapshottest.Release("web", "https://charts.example.com", "1.0.0")})
	opened := snapshottest.OK(snapshot.NewCache(snapshot.Options{Fetcher: fetcher}).Open(cmd.Context(), files.Tree()))(t)
	snapshottest.OK(deployed.Render(cmd.Context(), opened, deployed.Query{}))(t)
	snapshottest.WantPhrases(t, <-fetcher.seen, "Rendering: ", " builds done\n")
}

func TestTheDemoRendersOffline(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, gittest.ReadDir(t, "../../internal/demo/repository", ""))
	for environment, tag := range map[string]string{"dev": "0.9.0", "staging": "0.8.2", "production": "0.8.2"} {
		intact(t, "render", "-C", dir, "--offline", "--env", environment).succeeds("community/wishlist:" + tag)
	}
}
