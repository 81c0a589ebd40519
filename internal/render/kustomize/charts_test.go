package kustomize_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/render"
)

func chartAt(folder string) tree {
	hook := func(name, events string) string {
		return configMap(name+"\n  annotations: {helm.sh/hook: "+events+"}", "")
	}
	return tree{
		folder + "/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0",
		folder + "/values.yaml": "tag: '1'\nlist: [a]\nnested: {kept: 1000000, changed: 1}",
		folder + "/crds/a.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: as.example.com}",
		folder + "/templates/web.yaml": deployment("{{ .Release.Name }}", "web:{{ .Values.tag }}") + "---\n" +
			configMap("{{ .Release.Name }}\n  namespace: {{ .Release.Namespace }}", "values: {{ toJson .Values | quote }}, has: '{{ .Capabilities.APIVersions.Has \"example.com/v1\" }}'"),
		folder + "/templates/hooks.yaml": hook("{{ .Release.Name }}-test", "test") + "---\n" + hook("{{ .Release.Name }}-hook", "pre-install"),
	}
}

func TestChartsInflateAsKustomizeInflatesThem(t *testing.T) {
	t.Parallel()
	const inline = "valuesInline: {tag: '3', list: [c], nested: {changed: null, added: 2000000}}"
	for name, kustomization := range map[string]string{
		"defaults":  "helmCharts: [{name: web}]",
		"options":   "helmCharts: [{name: web, releaseName: a, namespace: own, includeCRDs: true, skipTests: true, apiVersions: [example.com/v1]}, {name: web, releaseName: b, skipHooks: true}]",
		"inline":    "helmCharts: [{name: web, " + inline + "}]",
		"override":  "helmCharts: [{name: web, valuesFile: one.yaml, additionalValuesFiles: [two.yaml], " + inline + "}]",
		"merge":     "helmCharts: [{name: web, valuesMerge: merge, " + inline + "}]",
		"replace":   "helmCharts: [{name: web, valuesFile: one.yaml, valuesMerge: replace, " + inline + "}]",
		"home":      "helmGlobals: {chartHome: ../shared}\nhelmCharts: [{name: web, valuesFile: one.yaml}]",
		"transform": "namePrefix: p-\nimages: [{name: web, newTag: '9'}]\nconfigMapGenerator: [{name: made}]\nhelmCharts: [{name: web}]",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := with(chartAt("app/charts/web"), tree{"app/kustomization.yaml": kustomization, "app/one.yaml": "tag: '2'\nfrom: one", "app/two.yaml": "list: [two]"})
			maps.Copy(f, chartAt("shared/web"))
			wantText(t, textOf(f.built(t, folder("app"), nil)), kustomizeBuild(t, f.onDisk(t), "app", "--enable-helm"))
		})
	}
}

func TestAChartTakesItsNamespaceFromAbove(t *testing.T) {
	t.Parallel()
	f := with(chartAt("base/charts/web"), tree{
		"base/kustomization.yaml": "helmCharts: [{name: web, releaseName: web}]", "app/kustomization.yaml": "resources: [../one, ../two]",
		"one/kustomization.yaml": "namespace: one\nnamePrefix: one-\nresources: [../base]", "two/kustomization.yaml": "namespace: two\nresources: [../base]",
	})
	out := f.built(t, folder("app"), nil)
	wantText(t, textOf(out), kustomizeBuild(t, f.onDisk(t), "app", "--enable-helm"))
	wantText(t, out.Objects[0].File, "base/kustomization.yaml")
}

func TestAChartOfARepositoryIsMounted(t *testing.T) {
	t.Parallel()
	dir := chartAt("web").onDisk(t)
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	for _, arguments := range [][]string{{"package", "web"}, {"repo", "index", "."}} {
		_, err := run(t, dir, "helm", arguments...)
		must(t, err)
	}
	packed, err := os.ReadFile(filepath.Join(dir, "web-1.0.0.tgz"))
	must(t, err)
	f := tree{"app/kustomization.yaml": "helmCharts: [{name: web, version: 1.0.0, repo: '" + server.URL + "', valuesMerge: merge, valuesInline: {tag: '2', more: x}}]"}
	out := f.built(t, folder("app"), remotes{server.URL + "web@1.0.0": {render.FetchedFile: string(packed)}}.fetch(t))
	wantText(t, textOf(out), kustomizeBuild(t, f.onDisk(t), "app", "--enable-helm"))
	if in := f.gather(t, folder("app"), nil); in.Fault != nil || !in.Fetches || in.Incomplete == nil || !in.Reaches("app/charts/web-1.0.0/web/Chart.yaml") {
		t.Errorf("got %+v", in)
	}
}

func TestAChartsFilesHaveTheirRoles(t *testing.T) {
	t.Parallel()
	f := with(chartAt("app/charts/web"), tree{"app/kustomization.yaml": "helmCharts: [{name: web, valuesFile: own.yaml}]", "app/own.yaml": "tag: hunter2"})
	in := f.gather(t, folder("app"), nil)
	for file, role := range map[string]render.Role{"own.yaml": render.AsValues, "charts/web/values.yaml": render.AsDefaults, "charts/web/templates/web.yaml": render.AsTemplate} {
		if got := in.Roles["app/"+file]; got != role {
			t.Errorf("%s has the role %d, want %d", file, got, role)
		}
	}
	if !in.Reaches("app/charts/web/templates/new.yaml") || !strings.HasSuffix(strings.Join(in.Order, " "), "own.yaml app/kustomization.yaml") {
		t.Errorf("got %+v", in)
	}
	_, err := f.render(t, fluxRoot(t, ""), nil)
	wantFailure(t, err, "Flux does not let kustomize")
	f["app/charts/web/templates/bad.yaml"] = "{{ fail .Values.tag }}"
	_, err = f.render(t, folder("app"), nil)
	wantFailure(t, err, "the chart web of app/kustomization.yaml", "bad.yaml")
}
