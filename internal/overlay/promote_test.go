package overlay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

func tagged(tag string) string { return "images:\n- name: example.com/web\n  newTag: " + tag + "\n" }

func (f files) promote(t *testing.T, workloads ...string) (*manifest.Result, error) {
	promotion := Promotion{From: "staging", To: "production"}
	for _, id := range workloads {
		promotion.Workloads = append(promotion.Workloads, manifest.Target{Workload: id})
	}
	return f.view(t).Promote(t.Context(), promotion)
}

func (f files) rows(t *testing.T) (rows []string) {
	for _, row := range f.state(t).Matrix().Rows {
		cells := []string{row.Workload + " (" + row.Copy + ")"}
		for _, cell := range row.Cells {
			cells = append(cells, strings.TrimSpace(manifest.SplitImage(cell.Image).Tag+" "+cell.Behind))
		}
		rows = append(rows, strings.Join(cells, " |"))
	}
	return rows
}

func TestAnEnvironmentOfTwoClusters(t *testing.T) {
	const k = "production/kustomization.yaml"
	f := shop().with(files{
		".intact.yaml":               "environments:\n- {name: staging, path: staging}\n- {name: production, paths: [clusters/eu, clusters/us]}\n- {name: dev, path: dev}\n",
		"clusters/eu/a.yaml":         fluxKustomization("a", "production", ""),
		"clusters/us/a.yaml":         fluxKustomization("a", "production", ""),
		"staging/kustomization.yaml": onBase + tagged("v2"),
	})
	wantList(t, f.rows(t), "deployment/web (clusters/eu/a.yaml) |v2 |1.0 staging |1.0", "deployment/web (clusters/us/a.yaml) |v2 |1.0 staging |1.0")
	want := f.with(files{k: f[k] + tagged("v2")})
	result := ok(f.promote(t))(t)
	wantFiles(t, f.after(result), want)
	effect := ok(f.view(t).Effect(t.Context(), result.Files, "production"))(t)
	wantList(t, outline(effect), "production changed production:deployment/web")
	wantList(t, effect.Roots, "production", "clusters/eu/a.yaml", "clusters/us/a.yaml")
	wantFiles(t, f.after(ok(f.promote(t, "production:deployment/web"))(t)), want)
	wantFiles(t, f.carryOut(t, release("production", "deployment/web", "example.com/web:v2").overriding()), want)

	locked := f.carryOut(t, Request{Environment: "production", Override: true, Operations: []manifest.Operation{{Action: manifest.ActionLock, Workload: "deployment/web"}}})
	if w := locked.state(t).Workloads; !w[1].Locked || !w[2].Locked || strings.Count(locked[k], "path:") != 1 {
		t.Errorf("%+v\n%s", w, locked[k])
	}

	// A lock in one cluster holds neither the other nor the promotion.
	locked = f.carryOut(t, Request{Environment: "production", Override: true, Operations: []manifest.Operation{{Action: manifest.ActionLock, Workload: "deployment/web", File: "clusters/eu"}}})
	wantList(t, locked.after(ok(locked.promote(t))(t)).images(t)[1:3], "production web example.com/web:1.0", "production web example.com/web:v2")

	f["clusters/eu/a.yaml"] += "  images: [{name: example.com/web, newTag: v1}]\n"
	one := release("production", "deployment/web", "example.com/web:v3")
	one.Operations[0].File = "clusters/eu"
	wantList(t, f.carryOut(t, one).images(t), "staging web example.com/web:v2", "production web example.com/web:v3", "production web example.com/web:1.0", "dev web example.com/web:1.0")
	back := ok(f.view(t).Promote(t.Context(), Promotion{From: "production", To: "staging"}))(t)
	wantFiles(t, f.after(back), f)
	wantPhrases(t, fmt.Sprint(back.Skipped), "more than one version in production")
}

func TestCopiesOfABaseArePromotedOnlyFromTheSameProgram(t *testing.T) {
	f := shop().with(files{
		"staging/kustomization.yaml":    onBase + tagged("v2"),
		"production/kustomization.yaml": "resources: [../a, ../b, ../other]\n",
		"a/kustomization.yaml":          onBase + "namePrefix: a-\n" + tagged("v1"),
		"b/kustomization.yaml":          onBase + "namePrefix: b-\n" + tagged("v1"),
		"other/kustomization.yaml":      onBase + "namePrefix: other-\n" + tagged("v1") + "  newName: example.com/other\n",
	})
	wantFiles(t, f.after(ok(f.promote(t))(t)), f.with(files{
		"a/kustomization.yaml": onBase + "namePrefix: a-\n" + tagged("v2"), "b/kustomization.yaml": onBase + "namePrefix: b-\n" + tagged("v2"),
	}))
}

func TestPromotionTakesNothingAlong(t *testing.T) {
	const k = "production/kustomization.yaml"
	f := shop().with(files{
		"base/web.yaml":              deployment("web", "example.com/web:v1") + "---\n" + deployment("worker", "example.com/web:v1") + "---\n" + deployment("api", "example.com/api:v1"),
		"staging/kustomization.yaml": onBase + "patches: [{path: new.yaml}]\n",
		"staging/new.yaml":           deployment("worker", "example.com/web:v2") + "---\n" + deployment("api", "example.com/api:v2"),
		k:                            onBase + tagged("v1"),
	})
	const api = "- name: example.com/api\n  newTag: v2\n"
	result := ok(f.promote(t))(t)
	wantFiles(t, f.after(result), f.with(files{k: f[k] + api}))
	wantPhrases(t, fmt.Sprint(result.Skipped), "deployment/worker", "also decides web of default:deployment/web")
	_, err := f.promote(t, "deployment/worker")
	wantRefusal(t, err, manifest.ReasonRefused, k+": line 5", "another version in staging")

	locked := f.with(files{"staging/kustomization.yaml": onBase + tagged("v2") + api, k: locking + tagged("v1"), "production/lock.yaml": lockPatch})
	result = ok(locked.promote(t))(t)
	wantFiles(t, locked.after(result), locked.with(files{k: locked[k] + api}))
	wantPhrases(t, fmt.Sprint(result.Skipped), "this line is shared, and default:deployment/web is locked")
	_, err = locked.promote(t, "deployment/worker")
	wantRefusal(t, err, manifest.ReasonLocked)

	// Below the root, a patch can set one of them apart.
	f = f.with(files{"pinned/kustomization.yaml": f[k], k: "resources: [../pinned]\n"})
	wantList(t, f.after(ok(f.promote(t))(t)).images(t)[6:], "production api example.com/api:v2", "production web example.com/web:v1", "production worker example.com/web:v2")
}

func TestOverridesInADeclarationAreReadable(t *testing.T) {
	application := func(source string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: a\nspec:\n" + source
	}
	const patches = "patches:\n  - patch: |\n      apiVersion: apps/v1\n      kind: Deployment\n      metadata:\n        name: web\n        annotations:\n          a: \"b\"\n    target:\n      kind: Deployment\n      name: web\n"
	indented := func(by, text string) string {
		return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
	}
	const argo = "kustomize:\n  images:\n    - example.com/web:v2\n"
	for declared, added := range map[string]string{
		fluxKustomization("a", "base", ""):            indented("  ", "images:\n  - name: example.com/web\n    newTag: v2\n"+patches),
		application("  source:\n    path: base\n"):    indented("    ", argo+indented("  ", patches)),
		application("  sources:\n    - path: base\n"): indented("      ", argo+indented("  ", patches)),
	} {
		f := shop().with(files{"qa/a.yaml": declared, "live/a.yaml": declared})
		request := release("qa", "deployment/web", "example.com/web:v2").overriding()
		request.Operations = append(request.Operations, manifest.Operation{Action: manifest.ActionAnnotate, Workload: "deployment/web", Key: "a", Value: "b"})
		wantFiles(t, f.carryOut(t, request), f.with(files{"qa/a.yaml": declared + added}))
	}
}

func TestVersionsInUnusualPlaces(t *testing.T) {
	const k = "staging/kustomization.yaml"
	request := release("staging", "deployment/web", "example.com/web:v3").overriding()

	f := shop().with(files{"base/web.yaml": deployment("web", "web"), k: onBase + "images:\n- name: web\n  newName: example.com/web:v2\n"})
	wantFiles(t, f.carryOut(t, request), f.with(files{k: strings.Replace(f[k], "v2", "v3", 1)}))

	f = shop().with(files{"base/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: c}]\n", k: onBase + "buildMetadata: [transformerAnnotations]\n"})
	wantFiles(t, f.carryOut(t, request), f.with(files{k: f[k] + tagged("v3")}))

	f = shop().with(files{"staging/v.env": "A=b\r\nTAG=v2\r\n", k: onBase + "configMapGenerator: [{name: v, envs: [v.env]}]\nreplacements:\n- source: {kind: ConfigMap, fieldPath: data.TAG}\n" +
		"  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.image], options: {delimiter: ':', index: 1}}]\n"})
	_, err := f.view(t).Plan(t.Context(), request)
	wantRefusal(t, err, manifest.ReasonRefused, "staging/v.env: line 2")
}

func TestTheMatrixClaimsNoMoreThanItKnows(t *testing.T) {
	marked := deployment("web", `example.com/web:1.0 # {"$imagepolicy": "a:web"}`) + "      - {name: proxy, image: 'proxy:1'}\n"
	matrix := shop().with(files{"base/web.yaml": marked, "dev/kustomization.yaml": onBase + "- gone.yaml\n"}).state(t).Matrix()
	wantList(t, matrix.Unbuilt, "dev")
	if web, proxy := matrix.Rows[0].Cells[1], matrix.Rows[1].Cells[1]; !web.Automated || proxy.Automated {
		t.Errorf("%+v, %+v", web, proxy)
	}
}
