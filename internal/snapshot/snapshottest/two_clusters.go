package snapshottest

import (
	"fmt"
	"strings"
	"testing"
)

// Synced is a Flux Kustomization of the repository that Flux was installed from. more continues its spec.
func Synced(name, path, more string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: %s
%s`, name, path, more)
}

// HelmRelease is one in the namespace shop. spec is the lines of that.
func HelmRelease(name, spec string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: " + name + "\n  namespace: shop\nspec:\n" + spec
}

// OwnChart starts the spec of a release of the chart that [TwoClusters] has.
const OwnChart = "  chart:\n    spec:\n      chart: ./charts/app\n      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}\n"

// AppChart has a Deployment whose image is split over several values, and whose tag is the appVersion unless one is given.
func AppChart(version, appVersion string) Files {
	return Files{
		"Chart.yaml":  fmt.Sprintf("apiVersion: v2\nname: app\nversion: %s\nappVersion: %s\n", version, appVersion),
		"values.yaml": "replicas: 1\nlevel: info\ndebug: false\nimage:\n  registry: example.com\n  repository: shop/app\n  tag: \"\"\n  digest: \"\"\n",
		"templates/app.yaml": `{{- $tag := .Values.image.tag | default .Chart.AppVersion }}
{{- if semverCompare "<0.0.1-0" $tag }}{{ fail "too old" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels:
    version: {{ $tag | quote }}
spec:
  replicas: {{ .Values.replicas }}
  revisionHistoryLimit: 4
  template:
    spec:
      enableServiceLinks: {{ .Values.debug }}
      containers:
      - name: app
        image: {{ .Values.image.registry }}/{{ .Values.image.repository }}:{{ $tag }}{{ with .Values.image.digest }}@{{ . }}{{ end }}
        args: ["--level={{ .Values.level }}"]
`,
	}
}

// TwoClusters has staging and production, which share their declarations and set each workload's version in another way.
func TwoClusters() Files {
	f := Files{
		"clusters/base/kustomization.yaml": "resources: [apps.yaml]\n",
		"clusters/base/apps.yaml":          Synced("apps", "./apps/${STAGE}", "  postBuild:\n    substituteFrom:\n    - {kind: ConfigMap, name: versions}\n"),
		"apps/base/kustomization.yaml":     "resources: [web.yaml, inline.yaml, filed.yaml, held.yaml, bare.yaml]\n",
		"apps/base/web.yaml":               strings.Replace(Deployment("web", "example.com/web:${WEB}"), "spec:\n", "spec:\n  replicas: ${REPLICAS}\n  minReadySeconds: 5\n", 1),
		"apps/base/inline.yaml":            HelmRelease("inline", OwnChart+"  values:\n    replicas: 2\n    image:\n      tag: 2.0.0\n"),
		"apps/base/filed.yaml":             HelmRelease("filed", OwnChart+"  valuesFrom:\n  - {kind: ConfigMap, name: filed-values}\n"),
		"apps/base/held.yaml":              HelmRelease("held", OwnChart+"  valuesFrom:\n  - {kind: ConfigMap, name: held-values}\n"),
		"apps/base/bare.yaml":              HelmRelease("bare", OwnChart),
	}
	for name, text := range AppChart("0.1.0", "5.0.0") {
		f["charts/app/"+name] = text
	}
	for stage, minor := range map[string]string{"staging": "2", "production": "1"} {
		for name, text := range (Files{
			"clusters/@/kustomization.yaml": "resources: [sync.yaml, versions.yaml, ../base]\n",
			"clusters/@/sync.yaml":          Synced("flux-system", "./clusters/@", "  postBuild:\n    substitute: {STAGE: @}\n"),
			"clusters/@/versions.yaml":      "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: versions, namespace: flux-system}\ndata:\n  WEB: 1.%.0 # set by hand\n  REPLICAS: \"3\"\n",
			"apps/@/kustomization.yaml": "resources: [../base, held.yaml]\npatches:\n- path: inline.yaml\nconfigurations: [names.yaml]\n" +
				"configMapGenerator:\n- {name: filed-values, namespace: shop, files: [values.yaml=filed.yaml]}\n",
			"apps/@/names.yaml":  "nameReference:\n- kind: ConfigMap\n  fieldSpecs:\n  - {kind: HelmRelease, path: spec/valuesFrom/name}\n",
			"apps/@/inline.yaml": HelmRelease("inline", "  values:\n    image:\n      tag: 2.%.0\n"),
			"apps/@/filed.yaml":  "# for @\nlevel: warn\nimage:\n  repository: shop/filed\n  tag: 3.%.0\n",
			"apps/@/held.yaml":   "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: held-values, namespace: shop}\ndata:\n  values.yaml: |\n    # for @\n    image:\n      tag: 4.%.0 # pinned\n",
		}) {
			fill := strings.NewReplacer("@", stage, "%", minor)
			f[fill.Replace(name)] = fill.Replace(text)
		}
	}
	return f
}

// Replaced has the files with a text of one replaced once, in a copy.
func (f Files) Replaced(t testing.TB, name, old, text string) Files {
	t.Helper()
	return f.After(f.Edit(t, name, old, text))
}
