package op_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

const (
	chartRefToCache = "  chartRef: {kind: OCIRepository, name: cache}\n"
	chartInGit      = "  chart: {spec: {chart: ./charts/cache, sourceRef: {kind: GitRepository, name: fleet}}}\n"
	chartLocked     = "  annotations: {fluxcd.io/locked: \"true\"}\n"
)

var chartOldDigest, chartNewDigest = "sha256:" + strings.Repeat("a", 64), "sha256:" + strings.Repeat("b", 64)

func chartRelease(name, metadata, spec string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: " + name + "\n" + metadata + "spec:\n" + spec
}

func chartSource(metadata, spec string) string {
	return "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata:\n  name: cache\n" + metadata + "spec:\n  url: oci://example.com/charts/redis\n" + spec
}

func chartInSource(ref string) stepsTree {
	return stepsTree{"app/release.yaml": chartRelease("cache", "", chartRefToCache), "app/source.yaml": chartSource("", ref)}
}

func chartStep(version string) op.Step {
	return op.Step{Action: model.ActionSetChart, Workload: "helmrelease/cache", Version: version}
}

func TestSetChartEditsTheVersionWhereItStands(t *testing.T) {
	t.Parallel()
	own := func(spec string) stepsTree { return stepsTree{"release.yaml": chartRelease("cache", "", spec)} }
	for name, c := range map[string]struct {
		files           stepsTree
		version, listed string
	}{
		"release":  {own("  chart:\n    spec:\n      chart: redis\n      version: «3.1.0|\"3.10\"» # pinned\n"), "3.10", "redis@3.10 release.yaml:9"},
		"misread":  {own("  chart: {spec: {chart: redis, version: «3.10|\"3.10\"»}}\n"), "3.10", "redis@3.10 release.yaml:6"},
		"no key":   {own("  chart:\n    spec:\n      chart: redis\n«|      version: 4.x\n»"), "4.x", "redis@4.x release.yaml:9"},
		"patch":    {own("  chart: {spec: {version: «1.0.0|2.0.0»}}\n"), "2.0.0", "@2.0.0 release.yaml:6"},
		"Flux v1":  {own("  chart: {name: redis, version: «1.0.0|2.0.0»}\n"), "2.0.0", "redis@2.0.0 release.yaml:6"},
		"own wins": {stepsTree{"a.yaml": chartRelease("cache", "", chartRefToCache+"  chart: {spec: {version: «1.0.0|2.0.0»}}\n"), "b.yaml": chartSource("", "  ref: {tag: 1.0.0}\n")}, "2.0.0", "redis@2.0.0 a.yaml:7"},
		"tag":      {chartInSource("  ref: {tag: «1.0.0|2.0.0»}\n"), "2.0.0", "redis@2.0.0 app/source.yaml:7"},
		"range":    {chartInSource("  ref: {tag: 1.0.0, semver: «1.x|2.x»}\n"), "2.x", "redis@2.x app/source.yaml:7"},
		"no ref":   {chartInSource("«|  ref:\n    tag: 2.0.0\n»"), "2.0.0", "redis@2.0.0 app/source.yaml:8"},
		"pinned":   {chartInSource("  ref:\n    tag: «1.0.0|2.0.0»\n    digest: «" + chartOldDigest + "|" + chartNewDigest + "»\n"), "2.0.0@" + chartNewDigest, "redis@2.0.0 app/source.yaml:8"},
		"digest":   {chartInSource("  ref:\n    digest: «" + chartOldDigest + "|" + chartNewDigest + "»\n"), chartNewDigest, "redis@" + chartNewDigest + " app/source.yaml:8"},
		"folder":   {stepsTree{"a.yaml": chartRelease("cache", "", chartInGit), "charts/cache/Chart.yaml": "name: redis\nversion: «1.0.0|2.0.0»\n"}, "2.0.0", "redis@2.0.0 charts/cache/Chart.yaml:2"},
		"HelmChart": {stepsTree{"a.yaml": chartRelease("cache", "", "  chartRef: {kind: HelmChart, name: c}\n"),
			"b.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmChart\nmetadata: {name: c}\nspec: {chart: redis, version: «1.0.0|2.0.0»}\n"}, "2.0.0", "redis@2.0.0 b.yaml:4"},
		"nearest": {stepsTree{"a/r.yaml": chartRelease("cache", "", chartRefToCache), "a/s.yaml": chartSource("", "  ref: {tag: «1.0.0|2.0.0»}\n"),
			"b/s.yaml": chartSource("", "  ref: {tag: 1.0.0}\n")}, "2.0.0", "redis@2.0.0 a/s.yaml:7"},
		"namespace": {stepsTree{"r.yaml": chartRelease("cache", "  namespace: shop\n", chartRefToCache), "a/s.yaml": chartSource("  namespace: shop\n", "  ref: {tag: «1.0.0|2.0.0»}\n"),
			"s.yaml": chartSource("  namespace: other\n", "  ref: {tag: 1.0.0}\n")}, "2.0.0", "redis@2.0.0 a/s.yaml:8"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, save := range []func(string) string{strings.Clone, func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }} {
				files := c.files.saved(save)
				files.change(t, chartStep(c.version))
				_, after := files.sides()
				w := st.OK(after.open(t).Find("helmrelease/cache", ""))(t)
				if got := fmt.Sprintf("%s %s:%d", w.Chart, w.Chart.File, w.Chart.Line); got != c.listed || w.Containers == nil {
					t.Errorf("listed as %s with the containers %#v, want %s", got, w.Containers, c.listed)
				}
			}
		})
	}
}

func TestSetChartPicksAmongSeveral(t *testing.T) {
	t.Parallel()
	umbrella := stepsTree{"Chart.lock": "digest: x\n", "Chart.yaml": "name: shop\nversion: 1.0.0\ndependencies:\n- {name: redis, version: 2.0.0}\n- {name: redis, alias: queue, version: «2.0.0|1.5.0»}\n"}
	step := op.Step{Action: model.ActionSetChart, Workload: "file:Chart.yaml", Version: "1.5.0"}
	before, _ := umbrella.sides()
	before.refuses(t, model.ReasonAmbiguous, "redis and queue", step)
	step.Chart = "queue"
	st.WantPhrases(t, fmt.Sprint(umbrella.change(t, step).Cautions), "goes down from 2.0.0 to 1.5.0", "Chart.lock no longer fits")

	application := stepsTree{"a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: cache}\nspec:\n  sources:\n" +
		"  - {ref: values, targetRevision: main}\n  - {chart: redis, targetRevision: «1.0.0|2.0.0»}\n"}
	summary := application.change(t, op.Step{Action: model.ActionSetChart, Workload: "application/cache", Version: "2.0.0"}).Summary
	st.WantPhrases(t, summary, "Release chart redis 2.0.0 to default:application/cache")
}

func TestSetChartRefusals(t *testing.T) {
	t.Parallel()
	release := chartRelease("cache", "", chartRefToCache)
	chartInSource("  ref: {tag: 1.0.0, digest: \""+chartOldDigest+"\"}\n").refuses(t, model.ReasonRefused, "pins a digest", chartStep("2.0.0"))
	chartInSource("  ref: {tag: \"${VERSION}\"}\n").refuses(t, model.ReasonRefused, "has a variable", chartStep("2.0.0"))
	chartInSource("  ref: {tag: 1.0.0, tag: 1.1.0}\n").refuses(t, model.ReasonRefused, "duplicate key", chartStep("2.0.0"))
	chartInSource("  x: &v 1.0.0\n  ref: {tag: *v}\n").refuses(t, model.ReasonRefused, "through an alias", chartStep("2.0.0"))
	for _, bad := range []string{"", " ", ">=2", "2.0.0@", "2.0.0@sha256:12", "@"} {
		chartInSource("  ref: {tag: 1.0.0}\n").refuses(t, model.ReasonInvalid, "", chartStep(bad))
	}
	stepsTree{"r.yaml": release}.refuses(t, model.ReasonRefused, "no OCIRepository cache", chartStep("2.0.0"))
	stepsTree{"r.yaml": release, "a/s.yaml": chartSource("", ""), "b/s.yaml": chartSource("", "")}.refuses(t, model.ReasonRefused, "a/s.yaml and b/s.yaml", chartStep("2.0.0"))
	stepsTree{"r.yaml": chartRelease("cache", "", chartInGit)}.refuses(t, model.ReasonRefused, "not in this repository", chartStep("2.0.0"))
	stepsTree{"r.yaml": chartRelease("cache", "", "  chart: {spec: {chart: redis}}\n")}.refuses(t, model.ReasonInvalid, "not a chart's version", chartStep("newest"))
	stepsTree{"r.yaml": chartRelease("cache", "", "  values: {replicas: 2}\n")}.refuses(t, model.ReasonNotFound, "is not a workload", chartStep("2.0.0"))
	stepsTree{"r.yaml": release}.refuses(t, model.ReasonNotFound, "no image in its file", stepsRelease("helmrelease/cache", "", "redis:8"))
}

func TestAChartsVersionIsGuardedLikeAnImage(t *testing.T) {
	t.Parallel()
	shared := chartInSource("  ref: {tag: «1.0.0|2.0.0»}\n")
	shared["other/queue.yaml"] = chartRelease("queue", chartLocked, chartRefToCache)
	before, _ := shared.sides()
	before.refuses(t, model.ReasonLocked, "helmrelease/queue is locked", chartStep("2.0.0"))
	forced := chartStep("2.0.0")
	forced.Force = true
	st.WantPhrases(t, fmt.Sprint(shared.change(t, forced).Cautions), "also that of default:helmrelease/queue", "the lock is overridden")

	// With a source of its own, the locked release is out of reach.
	shared["other/source.yaml"] = chartSource("", "  ref: {tag: 1.0.0}\n")
	shared.change(t, chartStep("2.0.0"))

	for _, f := range []st.Files{
		{"a.yaml": chartRelease("cache", chartLocked, "  chart: {spec: {chart: redis, version: 1.0.0}}\n")},
		{"a.yaml": chartSource("", "  ref: {tag: 1.0.0}\n"), "r.yaml": chartRelease("cache", chartLocked, chartRefToCache)},
		{"a.yaml": chartRelease("cache", chartLocked, chartInGit), "charts/cache/Chart.yaml": "name: redis\nversion: 1.0.0\n"},
	} {
		file := "a.yaml"
		if f["charts/cache/Chart.yaml"] != "" {
			file = "charts/cache/Chart.yaml"
		}
		for old, text := range map[string]string{"1.0.0": "2.0.0", "redis": "valkey"} {
			_, err := environmentJudge(t, f, f.Edit(t, file, old, text))
			st.WantRefusal(t, err, model.ReasonLocked, "helmrelease/cache is locked")
		}
		edit := f.Edit(t, file, "1.0.0", "2.0.0")
		st.WantPhrases(t, fmt.Sprint(catalog.Releases(edit), catalog.Affected(f.Open(t).Index, edit)), "(chart) redis@1.0.0 redis@2.0.0", "default:helmrelease/cache")
	}

	locked := chartRelease("cache", chartLocked, "  chart: {spec: {chart: redis, version: 1.0.0}}\n")
	unreadable := st.Files{"a.yaml": locked + "["}
	_, err := environmentJudge(t, unreadable, unreadable.Edit(t, "a.yaml", "1.0.0}}\n[", "2.0.0}}\n"))
	st.WantRefusal(t, err, model.ReasonLocked, "helmrelease/cache is locked")

	before, _ = chartInSource("  ref: {tag: 1.0.0}\n").sides()
	before[model.SettingsFile] = "automation:\n  freezes: [{from: 2000-01-01, to: 2999-01-01, reason: sales}]\n"
	in := op.Input{Snapshot: before.open(t), Request: op.Request{Operation: op.Steps{chartStep("2.0.0")}}, Now: time.Now()}
	_, err = plan.Make(t.Context(), plan.Input{Input: in, Caller: access.Owner()})
	st.WantRefusal(t, err, model.ReasonFrozen, "sales")
}
