package snapshot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/sets"
	"github.com/intact/intact/internal/snapshot"
)

import st "github.com/intact/intact/internal/snapshot/snapshottest"

// decided has "workload version line" for each image and chart of an environment.
func decided(t *testing.T, state *snapshot.State, environment string) (lines []string) {
	t.Helper()
	for _, w := range st.OK(state.Only(environment))(t).Workloads {
		for _, c := range w.Versions() {
			lines = append(lines, fmt.Sprint(strings.ToLower(w.Kind), "/", w.Name, " ", model.SplitImage(c.Image).Tag, " ", c.At))
		}
	}
	return lines
}

func environmentNames(t *testing.T, s *snapshot.Snapshot) (names []string) {
	t.Helper()
	for _, e := range st.OK(s.Environments(t.Context()))(t) {
		names = append(names, e.Name)
	}
	return names
}

func TestEachVersionIsTracedToItsLine(t *testing.T) {
	t.Parallel()
	clean := st.TwoClusters()
	windows := st.Files{}
	for name, text := range clean {
		if windows[name] = strings.ReplaceAll(text, "\n", "\r\n"); !strings.Contains(name, "filed") {
			windows[name] = "\ufeff" + windows[name]
		}
	}
	for _, f := range []st.Files{clean, windows} {
		state := f.State(t)
		if len(state.Problems)+len(state.Unknown) > 0 {
			t.Fatal(state.Problems, state.Unknown)
		}
		st.WantList(t, slices.Sorted(slices.Values(decided(t, state, "production"))),
			"deployment/bare 5.0.0 charts/app/Chart.yaml:4",
			"deployment/filed 3.1.0 apps/production/filed.yaml:5",
			"deployment/held 4.1.0 apps/production/held.yaml:8",
			"deployment/inline 2.1.0 apps/production/inline.yaml:9",
			"deployment/web 1.1.0 clusters/production/versions.yaml:5",
			"helmrelease/bare 0.1.0 charts/app/Chart.yaml:3",
			"helmrelease/filed 0.1.0 charts/app/Chart.yaml:3",
			"helmrelease/filed 3.1.0 apps/production/filed.yaml:5",
			"helmrelease/held 0.1.0 charts/app/Chart.yaml:3",
			"helmrelease/held 4.1.0 apps/production/held.yaml:8",
			"helmrelease/inline 0.1.0 charts/app/Chart.yaml:3",
			"helmrelease/inline 2.1.0 apps/production/inline.yaml:9")
	}
}

func TestAClusterIsFoundFromItsEntryPoint(t *testing.T) {
	t.Parallel()
	apps := st.Files{
		"apps/kustomization.yaml": "resources: [web/ks.yaml]\n", "apps/web/ks.yaml": st.Synced("web", "./apps/web/app", ""), "apps/web/app/web.yaml": st.Deployment("web", "web:1"),
		"apps/off/ks.yaml": st.Synced("off", "./apps/off/app", ""), "apps/off/app/off.yaml": st.Deployment("off", "off:1"),
		"archive/ks.yaml": st.Synced("old", "./apps/off/app", ""), "unused/kustomization.yaml": "resources: []\n",
	}
	all := st.Synced("apps", "./apps", "")
	const instance = "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nmetadata: {name: flux}\nspec: {sync: {kind: GitRepository, path: sites/north/flux}}\n"
	for name, test := range map[string]struct {
		more st.Files
		want []string
	}{
		"bootstrapped":      {st.Files{"clusters/eu/prod/flux-system/sync.yaml": st.Synced("flux-system", "./clusters/eu/prod", ""), "clusters/eu/prod/apps.yaml": all}, []string{"eu/prod"}},
		"applied by hand":   {st.Files{"kubernetes/main/flux/apps.yaml": all}, []string{"main"}},
		"a FluxInstance":    {st.Files{"install/flux.yaml": instance, "sites/north/flux/apps.yaml": all}, []string{"north"}},
		"over two folders":  {st.Files{"clusters/a/x/apps.yaml": all, "clusters/a/y/more.yaml": st.Synced("more", "./unused", "")}, []string{"a"}},
		"two in one folder": {st.Files{"clusters/a/x/apps.yaml": all, "clusters/a/y/apps.yaml": all}, []string{"a/x", "a/y"}},
		"overlays of one base": {st.Files{
			"flux/base/apps.yaml": all, "flux/base/kustomization.yaml": "resources: [apps.yaml]\n", "flux/dev/kustomization.yaml": st.OnBase, "flux/prod/kustomization.yaml": st.OnBase,
		}, []string{"dev", "prod"}},
		"excluded": {st.Files{"clusters/a/apps.yaml": all, "clusters/b/apps.yaml": all, ".intact.yaml": "exclude: [clusters/b]\n"}, []string{"a"}},
		"named":    {st.Files{"sites/a/apps.yaml": all, "sites/b/apps.yaml": all, ".intact.yaml": "environments: [{name: 'site-{env}', path: 'sites/{env}'}]\n"}, []string{"site-a", "site-b"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opened := apps.With(test.more).Open(t)
			st.WantList(t, environmentNames(t, opened), test.want...)
			st.WantList(t, decided(t, st.OK(opened.State(t.Context()))(t), test.want[0]), "deployment/web 1 apps/web/app/web.yaml:10")
		})
	}
}

func TestARootOfAClusterCanBeNamedAlone(t *testing.T) {
	t.Parallel()
	f := st.Shop().With(st.Files{"clusters/main/all.yaml": st.Synced("a", "./staging", "---\n") + st.Synced("b", "./production", "")})
	opened := f.Open(t)
	st.WantList(t, environmentNames(t, opened), "main")
	for name, want := range map[string]int{"main": 2, "clusters/main": 2, "staging": 1, "./production/": 1} {
		if got := len(st.OK(opened.State(t.Context(), name))(t).Workloads); got != want {
			t.Errorf("%s has %d workloads", name, got)
		}
	}
}

func TestASourceIsThisRepositoryByItsAddressAndBranch(t *testing.T) {
	t.Parallel()
	const own = "https://git.example.com/team/fleet.git"
	here := render.Origin{URLs: []string{own}, Branch: "main", DefaultBranch: "main"}
	for name, test := range map[string]struct {
		origin  render.Origin
		spec    string
		unknown string
		notes   int
	}{
		"the same":              {here, "{url: '" + own + "', ref: {branch: main}}", "", 0},
		"over SSH":              {here, "{url: 'ssh://git@Git.example.com:22/team/fleet', ref: {name: refs/heads/main}}", "", 0},
		"a feature branch":      {render.Origin{URLs: []string{own}, Branch: "fix", DefaultBranch: "main"}, "{url: '" + own + "', ref: {branch: main}}", "", 0},
		"a fork":                {render.Origin{URLs: []string{"git@git.example.com:me/fleet.git"}}, "{url: '" + own + "', ref: {branch: main}}", "", 1},
		"a copy":                {render.Origin{}, "{url: '" + own + "', ref: {branch: trunk}}", "", 1},
		"another":               {here, "{url: 'https://user:hunter2@git.example.com/team/other.git', ref: {branch: main}}", "git.example.com/team/other.git@main", 0},
		"another branch":        {here, "{url: '" + own + "', ref: {branch: stable}}", "fleet.git@stable", 0},
		"with no default known": {render.Origin{URLs: []string{own}, Branch: "main"}, "{url: '" + own + "', ref: {branch: stable}}", "fleet.git@stable", 0},
		"a tag":                 {here, "{url: '" + own + "', ref: {branch: main, tag: v1}}", "fleet.git@v1", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := st.Shop().With(st.Files{"clusters/a/all.yaml": st.FluxKustomization("a", "./dev", "---\n") +
				"apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: fleet}\nspec: " + test.spec})
			state := st.OK(st.OK(snapshot.NewCache(snapshot.Options{Origin: test.origin}).Open(t.Context(), f.Tree()))(t).State(t.Context()))(t)
			said := fmt.Sprint(state.Unknown)
			if st.WantPhrases(t, said, test.unknown); (len(state.Workloads) == 0) != (test.unknown != "") || len(state.Notes) != test.notes || strings.Contains(said, "hunter2") {
				t.Errorf("%d workloads, notes %v, unknown %s", len(state.Workloads), state.Notes, said)
			}
		})
	}
}

func TestAVariableThatGitLacksStaysUnknown(t *testing.T) {
	t.Parallel()
	f := st.Files{"apps/web.yaml": st.Deployment("web", "${HOST}/web:${TAG:=1}")}
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s, namespace: flux-system}\nstringData: {HOST: hunter2}\n---\n"
	for _, test := range []struct{ beside, postBuild, want string }{
		{"", "{substitute: {HOST: a}}", "a/web:1"},
		{"", "{substitute: {HOST: a}, substituteFrom: [{kind: Secret, name: s}]}", "a/web:${TAG:=1}"},
		{secret, "{substituteFrom: [{kind: Secret, name: s}]}", "${HOST}/web:1"},
		{secret, "{substitute: {HOST: a}, substituteFrom: [{kind: Secret, name: s}]}", "a/web:1"},
	} {
		st.WantList(t, f.With(st.Files{"clusters/a/all.yaml": test.beside + st.Synced("apps", "./apps", "  postBuild: "+test.postBuild)}).Images(t), "a web "+test.want)
	}
	// A root below has variables of its own, and does not empty one that reaches it unfilled.
	st.WantList(t, st.Files{
		"clusters/a/all.yaml": secret + st.Synced("apps", "./apps", "  postBuild: {substituteFrom: [{kind: Secret, name: s}]}"), "web/web.yaml": st.Deployment("web", "web:${TAG}"),
		"apps/web.yaml": st.Synced("web", "./web", "  postBuild: {substitute: {TAG: v1}}\n  patches:\n  - target: {kind: Deployment}\n    patch: |\n"+
			"      - {op: replace, path: /spec/template/spec/containers/0/image, value: '${HOST}/web:$${TAG}'}\n"),
	}.Images(t), "a web ${HOST}/web:v1")
}

func TestVariablesMayComeFromAnyRootOfTheCluster(t *testing.T) {
	t.Parallel()
	from := func(name string) string {
		return "  postBuild: {substituteFrom: [{kind: ConfigMap, name: " + name + "}]}\n---\n"
	}
	f := st.Files{
		"clusters/a/sync.yaml": st.Synced("flux-system", "./clusters/a", from("own")) + "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: own, namespace: flux-system}\ndata:\n  API: 2.0.0\n",
		"clusters/a/all.yaml":  st.Synced("apps", "./apps", from("late")) + st.Synced("settings", "./settings", "---\n") + st.Deployment("api", "api:${API}"),
		"apps/web.yaml":        st.Deployment("web", "web:${WEB}"), "settings/versions.env": "A=b\nWEB=1.0.0\n",
		"settings/kustomization.yaml": "namespace: flux-system\nconfigMapGenerator:\n- {name: late, envs: [versions.env], options: {disableNameSuffixHash: true}}\n",
	}
	st.WantList(t, decided(t, f.State(t), "a"), "deployment/api 2.0.0 clusters/a/sync.yaml:13", "deployment/web 1.0.0 settings/versions.env:2")
}

func TestAFaultInTheTreeCostsOneProblem(t *testing.T) {
	t.Parallel()
	sound := st.Files{"clusters/a/all.yaml": st.Synced("apps", "./apps", "---\n") + st.Synced("one", "./one", ""), "apps/web.yaml": st.Deployment("web", "web:1")}
	chart := func(template string) st.Files {
		return st.Files{"one/r.yaml": st.HelmRelease("r", st.OwnChart), "charts/app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "charts/app/templates/a.yaml": template}
	}
	for cause, more := range map[string]st.Files{
		"a cycle":                      {"one/ks.yaml": st.Synced("two", "./two", ""), "two/ks.yaml": st.Synced("one", "./one", "")},
		"deeper than the limit":        {"one/ks.yaml": st.Synced("'x${DEPTH}'", "./one", "  postBuild: {substitute: {DEPTH: 'x${DEPTH}'}}\n")},
		"has the wrong type":           {"one/ks.yaml": st.Synced("two", "./apps", "  images: 1\n")},
		"there is no folder":           {},
		"HelmRelease shop/r does not ": chart(`{{ fail "no" }}`),
		"templates/a.yaml":             chart(`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`),
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			f := sound.With(more)
			if cause == "deeper than the limit" {
				f = f.Replaced(t, "clusters/a/all.yaml", "path: ./one\n", "path: ./one\n  postBuild: {substitute: {DEPTH: x}}\n")
			}
			state := f.State(t)
			if len(state.Problems) != 1 || !slices.Contains(decided(t, state, "a"), "deployment/web 1 apps/web.yaml:10") {
				t.Fatal(state.Problems, decided(t, state, "a"))
			}
			st.WantPhrases(t, state.Problems[0].String(), cause)
		})
	}
}

func TestAChangeFarAboveARootShowsInIt(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters()
	opened := f.Open(t)
	effect := effectOf(t, opened, f.Edit(t, "clusters/staging/versions.yaml", "1.2.0", "1.3.0"))
	st.WantList(t, st.Outline(effect), "staging changed flux-system:configmap/versions", "staging changed default:deployment/web")
	st.WantPhrases(t, fmt.Sprint(effect.Releases), "clusters/staging/versions.yaml", "apps/staging")

	effect = effectOf(t, opened, f.Edit(t, "charts/app/Chart.yaml", "5.0.0", "5.1.0"))
	st.WantList(t, sets.Distinct(st.Outline(effect)), "staging changed shop:deployment/bare", "production changed shop:deployment/bare")

	f = f.Replaced(t, "clusters/base/apps.yaml", "  postBuild", "  suspend: true\n  postBuild")
	effect = effectOf(t, f.Open(t), f.Edit(t, "apps/staging/inline.yaml", "2.2.0", "2.3.0"))
	st.WantPhrases(t, fmt.Sprint(effect.Cautions), "apps is suspended")
}

func TestOneClusterRendersWithoutTheOthers(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"production", "clusters/production"} {
		cache := snapshot.NewCache(snapshot.Options{})
		state := st.OK(st.OK(cache.Open(t.Context(), st.TwoClusters().Tree()))(t).Untraced(t.Context(), name, func(*render.Inputs) bool { return true }))(t)
		if e := state.Environments[0]; e.Name != "production" || len(e.Roots) != 6 || cache.Builds() != 6 {
			t.Errorf("%s has %d roots, for %d builds", e.Name, len(e.Roots), cache.Builds())
		}
	}
}
