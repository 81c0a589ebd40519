package drift_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/op"
)

const (
	thisRepository = "sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}"
	aSum           = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

func declaration(name, path, spec string) string {
	return fmt.Sprintf("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s, namespace: flux-system}\nspec:\n  path: ./%s\n  %s\n  %s\n", name, path, thisRepository, spec)
}

func helmRelease(name, chart, spec string) string {
	return fmt.Sprintf("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s, namespace: shop}\nspec:\n  chart: {spec: {%s}}\n  %s\n", name, chart, spec)
}

// underHelm is a cluster whose Kustomization applies a release of a chart with one template.
func underHelm(postBuild, spec, template string) files {
	return files{
		"clusters/prod/apps.yaml":     declaration("apps", "apps", postBuild),
		"apps/source.yaml":            "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system}, spec: {url: 'https://git.example.com/fleet'}}\n",
		"apps/release.yaml":           helmRelease("shop", "chart: ./charts/web, "+thisRepository, spec),
		"charts/web/Chart.yaml":       "apiVersion: v2\nname: web\nversion: 1.2.3\n",
		"charts/web/values.yaml":      "mode: plain\nsize: 1\n",
		"charts/web/templates/a.yaml": template,
	}
}

// installed is an object as helm-controller leaves it.
func installed(manifest string) string {
	return withMetadata(manifest, "namespace: shop, annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: shop}, "+
		"labels: {app.kubernetes.io/managed-by: Helm, helm.toolkit.fluxcd.io/name: shop, helm.toolkit.fluxcd.io/namespace: shop}")
}

func settingsMap(data string) string { return object("v1", "ConfigMap", "data: {"+data+"}") }

func TestWhatChartsAndParentsDecide(t *testing.T) {
	t.Parallel()
	const (
		mode, unknownValues = "a: '{{ .Values.mode }}'", "valuesFrom: [{kind: Secret, name: elsewhere}]"
		variable            = "values: {mode: '${X}'}"
		looksUp             = `{{ $_ := lookup "v1" "Secret" "shop" "db" }}`
	)
	encoded := base64.StdEncoding.EncodeToString([]byte(madeUp))
	chart := func(spec, data string) files { return underHelm(fromSecret, spec, settingsMap(data)) }
	live := func(data string) string { return installed(settingsMap(data)) }
	child := func(spec, data string) files {
		return files{
			"clusters/prod/apps.yaml": declaration("apps", "apps", fromSecret),
			"apps/child.yaml":         declaration("child", "child", spec), "child/a.yaml": settingsMap(data),
		}
	}
	labelled := func(version, sum string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop, labels: {helm.sh/chart: web-" + version + "}}, " +
			"spec: {template: {metadata: {labels: {helm.sh/chart: web-" + version + "}, annotations: {checksum/config: " + sum + "}}}}}\n"
	}
	for name, test := range map[string]struct {
		tree           files
		live           string
		unknown, drift []string
	}{
		"a default":         {chart("", mode), live("a: plain"), nil, nil},
		"a changed value":   {chart("values: {mode: fast}", mode), live("a: slow"), nil, []string{"data.a: fast => slow"}},
		"a known variable":  {underHelm("postBuild: {substitute: {X: fast}}", variable, settingsMap(mode)), live("a: slow"), nil, []string{"data.a: fast => slow"}},
		"a Secret's":        {chart(variable, mode+", b: c"), live("a: " + madeUp + ", b: d"), []string{"data.a: Flux"}, []string{"data.b: c => d"}},
		"in base64":         {chart(variable, "a: '{{ b64enc .Values.mode }}'"), live("a: " + encoded), []string{"data.a: it depends"}, nil},
		"in a checksum":     {chart(variable, "a: '{{ sha256sum .Values.mode }}'"), live("a: " + aSum), []string{"data.a: it depends"}, nil},
		"as a number":       {chart(variable, "a: '{{ int .Values.mode }}'"), live("a: '3'"), []string{"data.a: it depends"}, nil},
		"as a switch":       {chart(variable, "a: b{{ if not .Values.mode }}, c: d{{ end }}"), live("a: b, c: d"), []string{"data.c: it depends"}, nil},
		"escaped in values": {chart("values: {mode: '$${X}'}", mode), live("a: b"), nil, []string{"data.a: ${X} => b"}},
		"a script":          {chart(variable, "a: '${HOME} $$'"), live("a: b"), nil, []string{"data.a: ${HOME} $$ => b"}},
		"random":            {chart("", "a: '{{ randAlphaNum 16 }}', b: c"), live("a: " + madeUp + ", b: d"), []string{"data.a: its chart"}, []string{"data.b: c => d"}},
		"the time": {
			underHelm("", "", object("v1", "Pod", "spec: {priority: {{ now | unixEpoch }} }")), installed(object("v1", "Pod", "spec: {priority: 1700000000}")),
			[]string{"spec.priority: its chart"}, nil,
		},
		"a generated password": {
			underHelm("", "", object("v1", "Secret", "data: {a: '{{ randAlphaNum 16 | b64enc }}'}")), installed(object("v1", "Secret", "data: {a: "+encoded+"}")),
			[]string{"data.a: its chart"}, nil,
		},
		"unknown values, and equal": {chart(unknownValues, mode), live("a: plain"), nil, nil},
		"unknown values": {
			chart(unknownValues, mode), live("a: " + madeUp + ", " + madeUp + ": b"), []string{"data: it differs", "data.a: it differs"}, nil,
		},
		"unknown values in a list": {
			underHelm("", unknownValues, env("X", "a")), installed(pod("args: [" + madeUp + "], env: [{name: X, value: a}, {name: " + madeUp + "}]")),
			[]string{"args: it differs", "env: it differs"}, nil,
		},
		"unknown values in a custom resource": {
			underHelm("", unknownValues, object("example.com/v1", "Widget", "spec: {a: b}")),
			installed(object("example.com/v1", "Widget", "spec: {a: b, hosts: [{name: "+madeUp+"}], "+madeUp+": c}")), nil, nil,
		},
		"lookup": {
			underHelm("", "", looksUp+pod("image: 'a:1', args: [a]")), installed(pod("image: 'a:2', args: [" + madeUp + "]")),
			[]string{"args[0]: it differs"}, []string{"spec.containers[name=a].image: a:1 => a:2"},
		},
		"values from a Secret in git": {
			chart(unknownValues, mode).with("apps/secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: elsewhere, namespace: shop}, stringData: {values.yaml: 'mode: "+madeUp+"'}}"),
			live("b: c"), []string{"data: it differs, but its release has values", "data.a: its chart makes it anew"}, nil,
		},
		"a digest in the version": {
			underHelm("", "", labelled("1.2.3", strings.Repeat("a", 64))), labelled("1.2.3_0123456789ab", aSum),
			[]string{`spec.template.metadata.annotations["checksum/config"]: it may sum`}, nil,
		},
		"another version": {
			underHelm("", "", labelled("1.2.3", aSum)), labelled("1.2.4_0123456789ab", aSum), nil,
			[]string{`metadata.labels["helm.sh/chart"]: web-1.2.3 => web-1.2.4_0123456789ab`, `spec.template.metadata.labels["helm.sh/chart"]: web-1.2.3 => web-1.2.4_0123456789ab`},
		},
		"a parent's, passed on": {child("postBuild: {substitute: {Y: '${X}', Z: b}}", "a: '${Y}', b: '${Z}'"), settingsMap("a: " + madeUp + ", b: c"), []string{"data.a: Flux"}, []string{"data.b: b => c"}},
		"a parent's, in a patch": {
			child("postBuild: {substitute: {Z: b}}\n  patches: [{target: {kind: ConfigMap}, patch: '- {op: add, path: /data/a, value: \"db-${X}\"}'}]", "b: c"),
			settingsMap("a: db-" + madeUp + ", b: c"), []string{"data.a: Flux"}, nil,
		},
		"escaped and replaced": {underFlux(fromSecret, settingsMap("a: '$${X}'")), settingsMap("a: b"), nil, []string{"data.a: ${X} => b"}},
		"escaped twice":        {underFlux(fromSecret, settingsMap("a: '$$$$'")), settingsMap("a: '$$'"), nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stored := test.tree.stored(t, test.live)
			for _, export := range []string{test.live, stored} {
				report := test.tree.compare(t, export)
				wantDrift(t, report, test.drift...)
				wantNotCompared(t, report, test.unknown...)
				wantConcealed(t, report, stored, madeUp[:7], encoded)
			}
		})
	}
}

func TestHookIsNeitherMissingNorCompared(t *testing.T) {
	t.Parallel()
	hook := func(name, value string) string {
		return "---\n" + edited(settingsMap("a: "+value), "name: web", "name: "+name+", namespace: shop, annotations: {helm.sh/hook: pre-install}")
	}
	tree, live := underHelm("", "", settingsMap("a: b")+hook("gone", "b")+hook("left", "b")), installed(settingsMap("a: b"))+hook("left", madeUp)
	report := tree.compare(t, live)
	if wantDrift(t, report); !report.IsComplete() {
		t.Errorf("got %+v", report)
	}
	wantConcealed(t, report, tree.stored(t, live), madeUp)
}

func TestTwoClustersDoubleNothing(t *testing.T) {
	t.Parallel()
	tree := underHelm("", "", settingsMap("a: b"))
	tree["apps/far.yaml"] = helmRelease("far", "chart: far, sourceRef: {kind: HelmRepository, name: charts}", "") +
		"---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: shop}, spec: {url: 'https://charts.example.com'}}\n---\n" +
		helmRelease("lost", "chart: lost, sourceRef: {kind: HelmRepository, name: absent}", "")
	tree["clusters/test/apps.yaml"] = tree["clusters/prod/apps.yaml"]
	live := installed(settingsMap("a: c")) + "---\n" + edited(installed(settingsMap("a: "+madeUp)), "name: web", "name: far")
	if d := tree.only(t, live, "data.a: b => c"); d.Suggestion != "" || d.File != "apps/release.yaml" {
		t.Errorf("got %+v", d)
	}
	report := tree.compare(t, live)
	var unrendered []string
	for _, u := range report.NotCompared {
		unrendered = append(unrendered, fmt.Sprint(u.ID, " ", u.File, " ", u.Unrendered))
	}
	if want := []string{"shop:helmrelease/far apps/far.yaml true", "shop:helmrelease/lost apps/far.yaml true"}; !slices.Equal(unrendered, want) || report.IsComplete() {
		t.Errorf("not compared: %q, want %q", unrendered, want)
	}
	wantConcealed(t, report, tree.stored(t, live), madeUp)
}

func TestObjectsOfAFailingChartAreSkipped(t *testing.T) {
	t.Parallel()
	tree := underHelm("", "", `{{ fail "no" }}`)
	tree["clusters/test/apps.yaml"] = tree["clusters/prod/apps.yaml"]
	if report := tree.compare(t, installed(settingsMap("a: b"))); len(report.Problems) != 1 || len(report.Skipped) != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestOnlyInstalledChartsAreWanted(t *testing.T) {
	t.Parallel()
	tree := underHelm("", "", settingsMap("a: b"))
	tree["charts/spare/Chart.yaml"], tree["charts/spare/templates/a.yaml"] = "apiVersion: v2\nname: spare\nversion: 1.0.0\n", pod("image: a")
	wanted, err := drift.Wanted(t.Context(), tree.snapshot(t))
	check(t, err)
	if !slices.Contains(wanted, drift.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: "web"}) || slices.ContainsFunc(wanted, func(r drift.Ref) bool { return r.Kind == "Pod" }) {
		t.Errorf("got %v", wanted)
	}
}

func TestAdoptionGoesToTheDecidingLine(t *testing.T) {
	t.Parallel()
	const inRelease, inCluster = "apps/release.yaml", "clusters/prod/apps.yaml"
	mode, slow := settingsMap("a: '{{ .Values.mode }}'"), installed(settingsMap("a: slow"))
	plain := func(variables, manifest string) files {
		return files{inCluster: declaration("apps", "apps", "postBuild: {substitute: {"+variables+"}}"), "apps/a.yaml": manifest}
	}
	for name, test := range map[string]struct {
		tree                 files
		live, file, old, new string
	}{
		"a value":              {underHelm("", "values: {mode: fast}", mode), slow, inRelease, "fast", "slow"},
		"a default":            {underHelm("", "values: {size: 2}", mode), slow, inRelease, "size: 2", "size: 2, mode: slow"},
		"a variable in values": {underHelm("postBuild: {substitute: {X: fast}}", "values: {mode: '${X}'}", mode), slow, inCluster, "fast", "slow"},
		"a chart's image":      {underHelm("", "values: {mode: v1}", pod("image: 'a:{{ .Values.mode }}'")), installed(pod("image: 'a:v2'")), inRelease, "v1", "v2"},
		"a variable":           {plain("X: fast", settingsMap("a: 'very-${X}'")), settingsMap("a: very-slow"), inCluster, "fast", "slow"},
		"a variable's tag":     {plain("X: v1.0", pod("image: 'a:${X}'")), pod("image: 'a:v2.0'"), inCluster, "v1.0", "v2.0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, differences := edited(test.tree[test.file], test.old, test.new), test.tree.compare(t, test.live).Differences
			if len(differences) != 1 {
				t.Fatalf("got %+v", differences)
			}
			if result := test.tree.adopt(t, differences[0]); len(result.Files) != 1 || test.tree[test.file] != want {
				t.Errorf("%d files changed, and %s has\n%s", len(result.Files), test.file, test.tree[test.file])
			}
			wantDrift(t, test.tree.compare(t, test.live))
		})
	}
	for name, test := range map[string]struct {
		tree files
		live string
	}{
		"a template's own text":      {underHelm("", "", settingsMap("a: fast")), slow},
		"a template's own, in a pod": {underHelm("", "", env("X", "fast")), installed(env("X", "slow"))},
		"text around a variable":     {plain("X: fast", settingsMap("a: 'very-${X}'")), settingsMap("a: slow")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if result, err := test.tree.plan(t, op.Adopt(*test.tree.compare(t, test.live).Differences[0].Adoption)); err == nil {
				t.Errorf("%s became %s", result.Files[0].Path, result.Files[0].After)
			}
		})
	}
	if d := underHelm("", "", mode).only(t, installed(settingsMap("a: plain, b: c")), "data.b: - => c"); d.Adoption != nil || !strings.Contains(d.Suggestion, inRelease+":1") {
		t.Errorf("got %+v", d)
	}
}
