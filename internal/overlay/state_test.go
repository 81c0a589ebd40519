package overlay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/policy"
)

func argoApplication(name, source string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: " + name + "\nspec:\n  destination:\n    namespace: " + name + "\n  source:\n" + source
}

func TestEnvironmentsAreFoundAndNamed(t *testing.T) {
	for name, test := range map[string]struct {
		files files
		want  []string
	}{
		"what nothing includes": {shop(), []string{"dev=dev", "staging=staging", "production=production"}},
		"parents tell folders apart": {
			files{"eu/prod/kustomization.yaml": "resources: []", "us/prod/kustomization.yaml": "resources: []", "us/qa/Kustomization": "resources: []"},
			[]string{"qa=us/qa", "eu/prod=eu/prod", "us/prod=us/prod"}},
		"a cycle": {files{"a/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../a]"}, []string{"a=a"}},
		"Flux, with another repository's path": {
			shop().with(files{"flux/all.yaml": fluxKustomization("a", "./staging/", "---\n") + fluxKustomization("b", "./deploy", "")}), []string{"staging=staging"}},
		"one folder in two clusters": {
			shop().with(files{
				"clusters/dev/a.yaml":     fluxKustomization("a", "base", ""),
				"clusters/staging/a.yaml": fluxKustomization("a", "base", "---\n") + fluxKustomization("b", "staging", ""),
			}), []string{"dev=base", "staging=base,staging"}},
		"one folder twice in a cluster": {
			shop().with(files{"a.yaml": fluxKustomization("blue", "base", "---\n") + fluxKustomization("green", "base", "")}), []string{"blue=base", "green=base"}},
		"generated artifacts": {
			files{"apps/live/kustomization.yaml": "resources: []", "c/a.yaml": strings.Replace(fluxKustomization("a", "./env", ""), "GitRepository", "ExternalArtifact", 1) +
				"---\napiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\nmetadata: {name: g}\nspec: {artifacts: [{name: fleet, copy: [{from: '@git/apps/live/**', to: '@artifact/env/'}]}]}"},
			[]string{"live=apps/live"}},
		"Argo CD":  {shop().with(files{"a.yaml": argoApplication("a", "    path: dev\n")}), []string{"dev=dev"}},
		"settings": {shop().with(files{".intact.yaml": "environments:\n- {name: z, path: ./production/}\n- {name: a, paths: [dev, staging]}"}), []string{"z=production", "a=dev,staging"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, e := range test.files.view(t).Environments() {
				var paths []string
				for _, root := range e.Roots {
					paths = append(paths, root.Path)
				}
				got = append(got, e.Name+"="+strings.Join(paths, ","))
			}
			wantList(t, got, test.want...)
		})
	}
}

func TestBadSettingsAreAProblemWithALine(t *testing.T) {
	for _, entry := range []string{"- {name: b}", "- {name: a, path: dev}", "- {name: b, path: ../x}", "- {name: b, path: dev, order: 1}", "- dev"} {
		state := shop().with(files{".intact.yaml": "environments:\n- {name: a, path: dev}\n" + entry}).state(t)
		wantPhrases(t, fmt.Sprint(state.Problems), ".intact.yaml: line 3")
	}
}

func TestEachValueHasItsLine(t *testing.T) {
	f := shop().with(files{
		"base/web.yaml":                 deployment("web", `example.com/web:1.0 # {"$imagepolicy": "flux-system:web"}`),
		"production/kustomization.yaml": "namePrefix: live-\nnamespace: production\n" + locking,
		"production/lock.yaml":          lockPatch,
		"plain/web.yaml":                deployment("web", "example.com/web:0.1"),
		"flux.yaml": fluxKustomization("a", "dev", "  targetNamespace: sandbox\n  images:\n  - name: example.com/web\n    newTag: '3.0'\n---\n") +
			fluxKustomization("b", "production", "---\n") + fluxKustomization("c", "plain", ""),
		"argo.yaml": argoApplication("argo", "    path: base\n    kustomize:\n      images:\n      - example.com/web=example.com/fork:4.0\n"),
	})
	for name, save := range map[string]func(string) string{
		"clean":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			saved := files{}
			for file, text := range f {
				saved[file] = save(text)
			}
			var got []string
			for _, w := range saved.state(t).Workloads {
				c := w.Containers[0]
				got = append(got, fmt.Sprint(w.ID, " ", w.NamespaceAt, " ", c.Image, " ", c.At, " ", c.Source.Workload, " ", w.Automated, w.AutomatedAt, w.Locked, w.LockedAt, w.Sources))
			}
			wantList(t, got,
				"sandbox:deployment/web flux.yaml:8 example.com/web:3.0 flux.yaml:11 default:kustomization/a false :0 false :0 [base/web.yaml:1]",
				"argo:deployment/web argo.yaml:7 example.com/fork:4.0 argo.yaml:12  false :0 false :0 [base/web.yaml:1]",
				"default:deployment/web :0 example.com/web:0.1 plain/web.yaml:10 default:deployment/web false :0 false :0 [plain/web.yaml:1]",
				"production:deployment/live-web production/kustomization.yaml:2 example.com/web:1.0 base/web.yaml:10 default:deployment/web true base/web.yaml:10 true production/lock.yaml:6 [base/web.yaml:1 production/lock.yaml:1]")
		})
	}
}

func TestAutomationSeesRenderedPoliciesAndLocks(t *testing.T) {
	f := fleet(2, 2)
	lock := func(file string) {
		f[file] = strings.Replace(f[file], "spec:", "  annotations: {fluxcd.io/locked: 'true', fluxcd.io/locked_user: ops}\nspec:", 1)
	}
	lock("apps/app000/c0.yaml") // follows the base's image
	lock("apps/app001/c0.yaml") // has its own
	view := f.view(t)
	state := ok(view.State(t.Context()))(t)
	for i, prefix := range []string{"prod", "preview"} {
		w := ok(state.Index().Find(fmt.Sprint("helmrelease/app00", i), fmt.Sprintf("apps/app00%d/release.yaml", i)))(t)
		if policy.For(view.index, w, w.Containers[0]).Problem == "" {
			t.Error("the files alone should not give a policy")
		}
		rule := state.Rule(w, w.Containers[0])
		if rule.Problem != "" || !rule.Takes(prefix+"-abc-101") || rule.Takes("other-abc-101") {
			t.Errorf("%s: %+v", w.ID, rule)
		}
		if locked := state.LockedIn(w, "java"); (locked != nil) != (i == 0) || i == 0 && (locked.Environment != "c0" || locked.LockedBy != "ops") {
			t.Errorf("%s is locked in %+v", w.ID, locked)
		}
	}
}

func TestMatrixShowsWhatLags(t *testing.T) {
	entry := func(tag string) string { return onBase + "images: [{name: example.com/web, newTag: '" + tag + "'}]\n" }
	matrix := shop().with(files{
		"dev/kustomization.yaml": "namePrefix: dev-\n" + entry("1.2.0"), "staging/kustomization.yaml": entry("1.1.0"), "production/kustomization.yaml": entry("1.1.1"),
	}).state(t).Matrix()
	var got []string
	for _, row := range matrix.Rows {
		for _, cell := range row.Cells {
			got = append(got, row.Workload+" "+manifest.SplitImage(cell.Image).Tag+" "+cell.Behind)
		}
	}
	wantList(t, got, "deployment/web 1.2.0 ", "deployment/web 1.1.0 dev", "deployment/web 1.1.1 ")
}

func TestOnlyWhatChangedIsRenderedAgain(t *testing.T) {
	f, renderer := shop(), NewRenderer()
	wantBuilds := func(f files, want int64) *State {
		t.Helper()
		before := renderer.Builds()
		state := ok(openWith(t, renderer, f.tree()).State(t.Context()))(t)
		if got := renderer.Builds() - before; got != want {
			t.Errorf("%d builds, want %d", got, want)
		}
		return state
	}
	wantBuilds(f, 6) // each root, and its trace
	wantBuilds(f.with(files{"other.yaml": "a: b"}), 0)
	wantBuilds(f.with(files{"dev/kustomization.yaml": onBase}), 2)
	if state := wantBuilds(f.with(files{"dev/kustomization.yml": onBase}), 0); len(state.Problems) != 1 {
		t.Errorf("with a file that was absent, the problems are %v", state.Problems)
	}
}

func TestCacheKeepsToItsLimit(t *testing.T) {
	c := newCache[int](10 << 20)
	for i := range 20 {
		c.put(fmt.Sprint(i), i, 1<<20)
		c.get("0")
	}
	_, first := c.get("0")
	if _, second := c.get("1"); !first || second || c.size > c.limit {
		t.Errorf("it has 0: %t, and 1: %t, in %d bytes", first, second, c.size)
	}
}
