package op_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/artifact"
	"github.com/intact/intact/internal/artifact/artifacttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/internal/snapshot"
)

import st "github.com/intact/intact/internal/snapshot/snapshottest"

func TestAReleaseEditsTheDecidingLineWhereverItIs(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters()
	for _, test := range []struct{ workload, image, file, old, text string }{
		{"deployment/web", "example.com/web:1.10", "clusters/production/versions.yaml", "1.1.0", `"1.10"`},
		{"deployment/inline", "example.com/shop/app:2.5.0", "apps/production/inline.yaml", "2.1.0", "2.5.0"},
		{"deployment/filed", "example.com/shop/filed:3.5.0", "apps/production/filed.yaml", "3.1.0", "3.5.0"},
		{"helmrelease/filed", "shop/filed:3.5.0", "apps/production/filed.yaml", "3.1.0", "3.5.0"},
		{"deployment/filed", "example.com/shop/other:3.1.0", "apps/production/filed.yaml", "shop/filed", "shop/other"},
		{"deployment/held", "example.com/shop/app:4.5.0", "apps/production/held.yaml", "4.1.0", "4.5.0"},
		// Only the chart's default decides these, so each goes to the environment's last own layer.
		{"deployment/filed", "mirror.example.com/shop/filed:3.1.0", "apps/production/filed.yaml", "3.1.0\n", "3.1.0\n  registry: mirror.example.com\n"},
		{"deployment/held", "example.com/shop/held:4.1.0", "apps/production/held.yaml", "# pinned\n", "# pinned\n      repository: shop/held\n"},
		{"deployment/inline", "example.com/shop/inline:2.1.0", "apps/production/inline.yaml", "2.1.0\n", "2.1.0\n      repository: shop/inline\n"},
	} {
		t.Run(test.workload+" "+test.image, func(t *testing.T) {
			t.Parallel()
			environmentWantFiles(t, environmentApply(t, f, environmentRelease("production", test.workload, test.image)), f.Replaced(t, test.file, test.old, test.text))
		})
	}
}

func TestAChartsDefaultGetsAPatchWhereTheEnvironmentHasNoValues(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters()
	after := environmentApply(t, f, environmentRelease("production", "deployment/bare", "example.com/shop/app:5.1.0"))
	st.WantPhrases(t, after["apps/production/bare-helmrelease.yaml"], "values:\n    image:\n      tag: 5.1.0\n")
	st.WantPhrases(t, fmt.Sprint(after.Images(t)), "staging app example.com/shop/app:5.0.0", "production app example.com/shop/app:5.1.0")
}

func TestASharedValueNeedsAnOverride(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters()
	for _, stage := range []string{"staging", "production"} {
		f["apps/"+stage+"/inline.yaml"] = st.HelmRelease("inline", "  values:\n    level: warn\n")
	}
	request := environmentRelease("production", "deployment/inline", "example.com/shop/app:2.5.0")
	_, err := environmentPlan(t, f, request)
	st.WantRefusal(t, err, model.ReasonShared, "apps/base/inline.yaml: line 14", "staging")
	environmentWantFiles(t, environmentApply(t, f, environmentOverride(request)), f.Replaced(t, "apps/production/inline.yaml", "warn\n", "warn\n    image:\n      tag: 2.5.0\n"))
}

func TestPromotionGoesThroughVariablesAndValues(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters()
	want := f.Replaced(t, "apps/production/filed.yaml", "3.1.0", "3.2.0")
	environmentWantFiles(t, f.After(st.OK(environmentPromote(t, f, "helmrelease/filed"))(t).Files), want)
	want = want.Replaced(t, "clusters/production/versions.yaml", "1.1.0", "1.2.0").Replaced(t, "apps/production/inline.yaml", "2.1.0", "2.2.0").Replaced(t, "apps/production/held.yaml", "4.1.0", "4.2.0")
	all := st.OK(environmentPromote(t, f))(t)
	environmentWantFiles(t, f.After(all.Files), want)
	st.WantPhrases(t, all.Summary, "Promote 4 workloads")

	// The values state the versions, so it needs no chart.
	elsewhere := func(f st.Files) st.Files {
		f = f.With(nil)
		for name, text := range f {
			f[name] = strings.Replace(text, "GitRepository, name: flux-system, namespace", "HelmRepository, name: far, namespace", 1)
		}
		return f
	}
	p := st.OK(environmentPromote(t, elsewhere(f)))(t)
	environmentWantFiles(t, elsewhere(f).After(p.Files), elsewhere(want))
	st.WantPhrases(t, fmt.Sprint(p.Cautions), "only a rendering shows")
}

func TestALockOnAReleaseHoldsAllThatDecidesItsImages(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters()
	for _, name := range []string{"held", "filed", "bare"} {
		f = environmentApply(t, f, environmentOverride(environmentSteps("production", op.Step{Action: model.ActionLock, Workload: "deployment/" + name, User: "ops"})))
	}
	for _, edit := range [][3]string{
		{"apps/production/held.yaml", "4.1.0", "4.2.0"}, {"apps/production/filed.yaml", "3.1.0", "3.2.0"}, {"charts/app/Chart.yaml", "5.0.0", "5.1.0"},
		{"charts/app/Chart.yaml", "0.1.0", "0.2.0"}, {"charts/app/values.yaml", "example.com", "example.org"}, {"charts/app/templates/app.yaml", "}}:{{", "}}:v{{"},
	} {
		_, err := environmentJudge(t, f, f.Edit(t, edit[0], edit[1], edit[2]))
		st.WantRefusal(t, err, model.ReasonLocked, "locked in production by ops")
	}
	st.OK(environmentJudge(t, f, f.Edit(t, "apps/production/filed.yaml", "warn", "error")))(t)
	st.OK(environmentJudge(t, f, f.Edit(t, "apps/staging/held.yaml", "4.2.0", "4.3.0")))(t)

	release := op.Step{Action: model.ActionSetImage, Workload: "deployment/held", Image: "example.com/shop/app:4.2.0"}
	_, err := environmentPlan(t, f, environmentSteps("production", release))
	st.WantRefusal(t, err, model.ReasonLocked, "helmrelease/held")
	release.Force = true
	st.OK(environmentPlan(t, f, environmentSteps("production", release)))(t)

	// A chart that does not build lifts no lock.
	f = f.Replaced(t, "charts/app/templates/app.yaml", "apiVersion", `{{ fail "no" }}`)
	_, err = environmentJudge(t, f, f.Edit(t, "apps/production/held.yaml", "4.1.0", "4.2.0"))
	st.WantRefusal(t, err, model.ReasonLocked, "helmrelease/held")
}

func TestAFreezeOfAClusterCoversAllThatItLeadsTo(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters().With(st.Files{model.SettingsFile: "automation:\n  freezes:\n  - {from: 0001-01-01, until: 9000-01-01, paths: [clusters/production]}\n"})
	for _, tree := range []st.Files{f, f.Replaced(t, "clusters/production/kustomization.yaml", "../base", "../base, gone.yaml")} {
		for _, edit := range [][3]string{{"apps/production/held.yaml", "4.1.0", "4.2.0"}, {"apps/production/filed.yaml", "3.1.0", "3.2.0"}, {"charts/app/Chart.yaml", "5.0.0", "5.1.0"}} {
			in := op.Input{Snapshot: tree.Open(t), Now: time.Now(), Request: op.Request{Operation: environmentChanges(tree.Edit(t, edit[0], edit[1], edit[2]))}}
			_, err := plan.Make(t.Context(), plan.Input{Input: in, Caller: access.Owner()})
			st.WantRefusal(t, err, model.ReasonFrozen)
		}
	}
}

// fetchedCharts has a release whose chart is in a registry, in another version in each cluster.
func fetchedCharts(t *testing.T) (st.Files, func(st.Files, bool, op.Request) (*plan.Plan, error)) {
	t.Helper()
	var charts []artifacttest.Chart
	for _, minor := range []string{"1", "2"} {
		charts = append(charts, artifacttest.Chart(st.AppChart("0."+minor+".0", "7."+minor+".0")))
	}
	registry := artifacttest.StartRegistry(t, charts...)
	f := st.Files{
		"base/kustomization.yaml": "resources: [release.yaml, source.yaml]\n",
		"base/release.yaml":       st.HelmRelease("app", "  chartRef: {kind: OCIRepository, name: app}\n"),
		"base/source.yaml":        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: app, namespace: shop}\nspec:\n  url: " + registry.URL + "/app\n  insecure: true\n  ref:\n    tag: ${CHART}\n",
	}
	for stage, version := range map[string]string{"staging": "0.2.0", "production": "0.1.0"} {
		f["clusters/"+stage+"/apps.yaml"] = st.Synced("apps", "./base", "  postBuild:\n    substitute:\n      CHART: "+version+"\n")
	}
	return f, func(f st.Files, offline bool, request op.Request) (*plan.Plan, error) {
		cache := snapshot.NewCache(snapshot.Options{Fetcher: artifact.New(artifact.Config{Offline: offline, Registry: registry.Client})})
		return plan.Make(t.Context(), plan.Input{Input: op.Input{Snapshot: st.OK(cache.Open(t.Context(), f.Tree()))(t), Request: request}, Caller: access.Owner()})
	}
}

func TestChartsFromARegistry(t *testing.T) {
	t.Parallel()
	f, planned := fetchedCharts(t)
	setChart := func(version string) op.Request {
		return environmentSteps("production", op.Step{Action: model.ActionSetChart, Workload: "helmrelease/app", Version: version})
	}
	want := f.Replaced(t, "clusters/production/apps.yaml", "0.1.0", "0.2.0")
	for _, request := range []op.Request{setChart("0.2.0"), {Operation: op.Promote{From: "staging", To: op.Names{"production"}}}} {
		p := st.OK(planned(f, false, request))(t)
		environmentWantFiles(t, f.After(p.Files), want)
		st.WantPhrases(t, fmt.Sprint(p.Effect.Unknown, p.Effect.Environments[0].Changes), "shop/app:7.1.0", "shop/app:7.2.0")

		p = st.OK(planned(f, true, request))(t)
		environmentWantFiles(t, f.After(p.Files), want)
		st.WantPhrases(t, fmt.Sprint(p.Effect.Unknown), "HelmRelease shop/app", "offline")
	}
	_, err := planned(f, false, setChart("0.3.0"))
	st.WantRefusal(t, err, model.ReasonBreaksBuild, "0.3.0")

	p := st.OK(planned(f, false, environmentRelease("production", "deployment/app", "example.com/shop/app:7.1.5")))(t)
	st.WantPhrases(t, f.After(p.Files)["clusters/production/apps.yaml"], "tag: 7.1.5")

	// A shared version gets an override in its source.
	shared := f.Replaced(t, "base/source.yaml", "${CHART}", "0.1.0")
	_, err = planned(shared, false, setChart("0.2.0"))
	st.WantRefusal(t, err, model.ReasonShared, "base/source.yaml")
	p = st.OK(planned(shared, false, environmentOverride(setChart("0.2.0"))))(t)
	st.WantPhrases(t, shared.After(p.Files)["clusters/production/apps.yaml"], "kind: OCIRepository", "tag: 0.2.0")

	// With no chart to show what a value does, a lock holds every one.
	locked := f.Replaced(t, "base/release.yaml", "spec:\n", "  annotations: {fluxcd.io/locked: 'true'}\nspec:\n  values: {level: warn}\n")
	level := op.Request{Operation: environmentChanges(locked.Edit(t, "base/release.yaml", "warn", "error"))}
	st.OK(planned(locked, false, level))(t)
	for _, request := range []op.Request{level, setChart("0.2.0")} {
		_, err = planned(locked, true, request)
		st.WantRefusal(t, err, model.ReasonLocked, "helmrelease/app")
	}
}

func TestAPatchForEveryRootIsNoWorkloadsOwn(t *testing.T) {
	t.Parallel()
	const patch = `  patches:
  - target: {kind: Kustomization}
    patch: |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: _}
      spec:
        patches:
        - target: {kind: Deployment}
          patch: |
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: _}
            spec: {revisionHistoryLimit: 2}
`
	f := st.Files{
		"clusters/a/apps.yaml": st.Synced("apps", "./apps", patch), "apps/all.yaml": st.Synced("web", "./web", "---\n") + st.Synced("api", "./api", ""),
		"web/web.yaml": st.Deployment("web", "web:1"), "api/api.yaml": st.Deployment("api", "api:1"),
	}
	p := st.OK(environmentPlan(t, f, environmentSteps("a", op.Step{Action: model.ActionLock, Workload: "deployment/web"})))(t)
	st.WantList(t, p.Paths(), "web/web.yaml")
}

func TestAVariableThatTwoWorkloadsShare(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters()
	f["apps/base/web.yaml"] += "---\n" + st.Deployment("worker", "example.com/web:${WEB}")
	request := environmentRelease("production", "deployment/web", "example.com/web:1.5.0")
	st.WantPhrases(t, st.OK(environmentPlan(t, f, request))(t).Summary, "and 1 more")
	st.WantPhrases(t, fmt.Sprint(environmentApply(t, f, environmentOverride(request)).Images(t)), "production web example.com/web:1.5.0", "production worker example.com/web:1.1.0")

	p := st.OK(environmentPlan(t, f, environmentRelease("", "", "example.com/web:1.5.0")))(t)
	if st.WantList(t, p.Paths()); len(p.Skipped) != 2 || p.Skipped[0].Remedy != model.RemedyPickEnvironment {
		t.Error(p.Skipped)
	}
}

func TestNoChartGetsASecretsValue(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters().Replaced(t, "apps/base/held.yaml", "kind: ConfigMap", "kind: Secret")
	f = f.Replaced(t, "charts/app/templates/app.yaml", "--level={{ .Values.level }}", "{{ .Values.level | urlquery }} {{ .Values.replicas }}")
	for _, stage := range []string{"staging", "production"} {
		f["apps/"+stage+"/held.yaml"] = "apiVersion: v1\nkind: Secret\nmetadata: {name: held-values, namespace: shop}\nstringData:\n  values.yaml: |\n" +
			"    level: hunter&2\n    replicas: 48213377\n    image: {repository: shop/hunter}\n"
	}
	for _, b := range f.State(t).Builds {
		if text := fmt.Sprintf("%s", b.Tree()); b.Fault != nil || b.In.Release != nil && (strings.Contains(text, "hunter") || strings.Contains(text, "8213377")) {
			t.Errorf("%v\n%s", b.Fault, text)
		}
	}
	// So a lock cannot tell what a change to the Secret does.
	f = environmentApply(t, f, environmentOverride(environmentSteps("production", op.Step{Action: model.ActionLock, Workload: "helmrelease/held"})))
	_, err := environmentJudge(t, f, f.Edit(t, "apps/production/held.yaml", "shop/hunter", "shop/gatherer"))
	st.WantRefusal(t, err, model.ReasonLocked, "helmrelease/held")
}

func TestAClusterThatSyncsAnArtifact(t *testing.T) {
	t.Parallel()
	declared := func(source string) st.Files {
		return st.Files{
			"k8s/apps/web.yaml":                 st.Deployment("web", "example.com/web:1.0"),
			"k8s/clusters/production/apps.yaml": strings.Replace(st.Synced("apps", "./apps", ""), "GitRepository, name: flux-system", "OCIRepository, name: "+source, 1),
			"k8s/clusters/staging/apps.yaml":    st.Synced("apps", "./k8s/apps", ""),
			model.SettingsFile:                  "automation:\n  freezes:\n  - {from: 0001-01-01, until: 9000-01-01, paths: [k8s/clusters/production]}\n",
		}
	}
	for source, want := range map[string]int{"flux-system": 2, "packed": 1} {
		f := declared(source)
		if state := f.State(t); len(state.Workloads) != want || len(state.Notes)+len(state.Unknown) != 1 {
			t.Error(source, state.Workloads, state.Notes, state.Unknown)
		}
		in := op.Input{Snapshot: f.Open(t), Now: time.Now(), Request: op.Request{Operation: environmentChanges(f.Edit(t, "k8s/apps/web.yaml", "1.0", "1.1"))}}
		_, err := plan.Make(t.Context(), plan.Input{Input: in, Caller: access.Owner()})
		st.WantRefusal(t, err, model.ReasonFrozen)
	}
	_, err := environmentPromote(t, declared("packed"))
	st.WantRefusal(t, err, model.ReasonRefused, "what production runs is not known", "OCIRepository packed")
}

func TestATagAloneTakesItsNameFromTheChart(t *testing.T) {
	t.Parallel()
	f := st.Files{"a.yaml": st.HelmRelease("a", st.OwnChart+"  values:\n    image:\n      tag: 1.0.0\n")}
	for image, cautions := range map[string]int{":2.0.0": 0, "example.com/a:2.0.0": 1} {
		p := st.OK(environmentPlan(t, f, environmentRelease("", "helmrelease/a", image)))(t)
		environmentWantFiles(t, f.After(p.Files), f.Replaced(t, "a.yaml", "1.0.0", "2.0.0"))
		if len(p.Cautions) != cautions || strings.Contains(p.Summary, ".:") {
			t.Error(p.Summary, p.Cautions)
		}
	}
}
