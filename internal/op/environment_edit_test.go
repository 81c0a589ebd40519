package op_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

func TestReleaseEditsTheDecidingLineAlone(t *testing.T) {
	t.Parallel()
	f := st.Features()
	for _, w := range f.State(t).Workloads {
		if w.Environment == "plain" {
			continue
		}
		t.Run(w.Environment, func(t *testing.T) {
			t.Parallel()
			c := w.Containers[0]
			got := environmentApply(t, f, environmentRelease(w.Environment, "deployment/web", strings.Replace(c.Image, "2.0", "2.1", 1)))
			environmentWantFiles(t, got, f.With(st.Files{c.At.File: strings.Replace(f[c.At.File], "2.0", "2.1", 1)}))
		})
	}
}

func TestASharedLineNeedsAnOverride(t *testing.T) {
	t.Parallel()
	request := environmentRelease("staging", "staging:deployment/web", "example.com/web:1.10")
	_, err := environmentPlan(t, st.Shop(), request)
	st.WantRefusal(t, err, model.ReasonShared, "base/web.yaml: line 10", "dev and production")

	const k = "staging/kustomization.yaml"
	two := st.Files{"base/web.yaml": st.Deployment("web", "example.com/web:1.0") + "---\n" + st.Deployment("worker", "example.com/web:1.0")}
	rollout := strings.NewReplacer("apps/v1", "example.com/v1").Replace(two["base/web.yaml"])
	const listed = "patches:\n- path: web-deployment.yaml\n  target:\n    kind: Deployment\n    name: web\n"
	for name, test := range map[string]struct{ before, after st.Files }{
		"a new entry": {nil, st.Files{k: st.Shop()[k] + "images:\n- name: example.com/web\n  newTag: \"1.10\"\n"}},
		"an entry that renames": {
			st.Files{k: st.Shop()[k] + "images:\n- name: web\n  newName: example.com/web\n", "base/web.yaml": st.Deployment("web", "web:1.0")},
			st.Files{k: st.Shop()[k] + "images:\n- name: web\n  newName: example.com/web\n  newTag: \"1.10\"\n"}},
		"a patch, where another workload has the image": {two, st.Files{
			k: st.Shop()[k] + listed, "staging/web-deployment.yaml": strings.NewReplacer("      - ", "        - ", "        image", "          image").Replace(st.Deployment("web", "example.com/web:1.10"))}},
		"a JSON patch, where lists do not merge": {st.Files{"base/web.yaml": rollout}, st.Files{k: st.Shop()[k] + listed, "staging/web-deployment.yaml": "" +
			"- op: test\n  path: /spec/template/spec/containers/0/name\n  value: web\n- op: add\n  path: /spec/template/spec/containers/0/image\n  value: example.com/web:1.10\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := st.Shop().With(test.before)
			got := environmentApply(t, f, environmentOverride(request))
			environmentWantFiles(t, got, f.With(test.after))
			environmentWantFiles(t, environmentApply(t, got, request), got)
			// The override decides from now on.
			st.WantPhrases(t, fmt.Sprint(environmentApply(t, got, environmentRelease("staging", "deployment/web", "example.com/web:1.11")).Images(t)), "staging web example.com/web:1.11")
		})
	}
}

func TestOverridesGoIntoAFluxKustomizationWhenItsFolderIsShared(t *testing.T) {
	t.Parallel()
	f := st.Shop().With(st.Files{
		"clusters/qa/a.yaml": st.FluxKustomization("a", "base", ""), "clusters/live/a.yaml": st.FluxKustomization("a", "base", ""),
		"clusters/qa/sync.yaml": st.FluxKustomization("sync", "clusters/qa", ""),
	})
	request := environmentOverride(environmentRelease("qa", "deployment/web", "example.com/web:2.0"))
	request.Operation = append(request.Operation.(op.Steps), op.Step{Action: model.ActionLock, Workload: "deployment/web"})
	got := environmentApply(t, f, request)
	st.WantList(t, got.Images(t), "qa web example.com/web:2.0", "live web example.com/web:1.0")
	if w := got.State(t).Workloads; !w[0].Locked || w[0].LockedAt.File != "clusters/qa/a.yaml" || w[1].Locked {
		t.Errorf("%+v", w)
	}
	got = environmentApply(t, got, environmentSteps("qa", op.Step{Action: model.ActionUnlock, Workload: "deployment/web"}))
	st.WantList(t, environmentApply(t, got, environmentRelease("qa", "deployment/web", "example.com/web:2.1")).Images(t), "qa web example.com/web:2.1", "live web example.com/web:1.0")
}

func TestStateChangesInOneEnvironment(t *testing.T) {
	t.Parallel()
	f := st.Fleet(1, 3)
	in := func(environment string, action model.Action) op.Request {
		return environmentSteps(environment, op.Step{Action: action, Workload: "helmrelease/app000"})
	}
	states := func(f st.Files) (list []string) {
		for _, w := range f.State(t).Workloads {
			list = append(list, fmt.Sprint(w.Environment, " ", w.Automated, w.Locked))
		}
		return list
	}
	locked := environmentApply(t, f, in("c0", model.ActionLock))
	st.WantList(t, states(locked), "c0 true true", "c1 false false", "c2 true false")
	environmentWantFiles(t, environmentApply(t, locked, in("c0", model.ActionUnlock)), f)
	st.WantList(t, states(environmentApply(t, f, in("c2", model.ActionDeautomate))), "c0 true false", "c1 false false", "c2 false false")
	st.WantList(t, states(environmentApply(t, f, in("c1", model.ActionAutomate))), "c0 true false", "c1 true false", "c2 true false")

	// A lock in the base is lifted for one environment only.
	f["apps/app000/release.yaml"] = strings.Replace(f["apps/app000/release.yaml"], "spec:", "  annotations: {fluxcd.io/locked: 'true'}\nspec:", 1)
	_, err := environmentPlan(t, f, in("c0", model.ActionUnlock))
	st.WantRefusal(t, err, model.ReasonShared)
	st.WantList(t, states(environmentApply(t, f, environmentOverride(in("c0", model.ActionUnlock)))), "c0 true false", "c1 false true", "c2 true true")
}

func TestWhatFollowsAnEditedLineIsNamedOrLocks(t *testing.T) {
	t.Parallel()
	f := st.Shop().With(st.Files{
		"base/web.yaml":              st.Deployment("web", "example.com/web:1.0") + "---\n" + st.Deployment("worker", "example.com/web:1.0"),
		"staging/kustomization.yaml": st.Locking + "images: [{name: example.com/web, newTag: '1.1'}]\n", "staging/lock.yaml": st.LockPatch,
	})
	request := environmentRelease("staging", "deployment/worker", "example.com/web:1.2")
	_, err := environmentPlan(t, f, request)
	st.WantRefusal(t, err, model.ReasonLocked, "deployment/web is locked in staging")
	request.Operation.(op.Steps)[0].Force = true
	st.WantPhrases(t, fmt.Sprint(st.OK(environmentPlan(t, f, request))(t).Cautions), "follows this line", "deployment/web")
}

func TestAReleaseLeavesNoStaleDigest(t *testing.T) {
	t.Parallel()
	digest := "sha256:" + strings.Repeat("a", 64)
	f := st.Shop().With(st.Files{
		"base/web.yaml":              "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec: {values: {image: {repository: web, tag: v1, digest: '" + digest + "'}}}\n",
		"staging/kustomization.yaml": st.OnBase,
	})
	st.WantList(t, environmentApply(t, f, environmentOverride(environmentRelease("staging", "helmrelease/web", "web:v2"))).Images(t),
		"dev chart-image web:v1@"+digest, "staging chart-image web:v2", "production chart-image web:v1@"+digest)
	f = st.Shop().With(st.Files{"staging/kustomization.yaml": st.OnBase + "images:\n- name: example.com/web\n  digest: " + digest + "\n"})
	environmentWantFiles(t, environmentApply(t, f, environmentRelease("staging", "deployment/web", "example.com/web:v2")),
		f.With(st.Files{"staging/kustomization.yaml": st.OnBase + "images:\n- name: example.com/web\n  newTag: v2\n"}))
}

func TestALockOnAKustomizationBlocksItsImages(t *testing.T) {
	t.Parallel()
	f := st.Shop().With(st.Files{
		"staging/kustomization.yaml": st.OnBase + "images: [{name: example.com/web, newTag: '0.9'}]\n",
		".intact.yaml":               "files:\n  staging/kustomization.yaml:\n    annotations:\n      fluxcd.io/locked: 'true'\n",
	})
	_, err := environmentPlan(t, f, environmentRelease("staging", "deployment/web", "example.com/web:1.2"))
	st.WantRefusal(t, err, model.ReasonLocked)
	result := st.OK(environmentPlan(t, f, op.Request{Operation: op.Promote{From: "dev", To: op.Names{"staging"}}}))(t)
	if len(result.Files) > 0 || len(result.Skipped) != 1 || result.Skipped[0].File != ".intact.yaml" || result.Skipped[0].Line != 4 {
		t.Errorf("%+v", result)
	}
}

func TestBulkReleasesStayInTheirEnvironment(t *testing.T) {
	t.Parallel()
	f := st.Fleet(1, 3)
	f["apps/app000/c1.yaml"] = strings.Replace(f["apps/app000/c1.yaml"], "pr-1", `pr-1 # {"$imagepolicy": "flux-system:app000"}`, 1)
	want := f.With(st.Files{"apps/app000/c1.yaml": strings.Replace(f["apps/app000/c1.yaml"], "pr-1", "pr-2", 1)})
	request := environmentRelease("c1", "", "example.com/app000:pr-2")
	environmentWantFiles(t, environmentApply(t, f, request), want)
	request.Operation.(op.Steps)[0].Action, request.Operation.(op.Steps)[0].Policy = model.ActionSetPolicyImage, "flux-system:app000"
	environmentWantFiles(t, environmentApply(t, f, request), want)
}

func TestOverridesInADeclarationAreReadable(t *testing.T) {
	t.Parallel()
	application := func(source string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: a\nspec:\n" + source
	}
	const patches = "patches:\n  - patch: |\n      apiVersion: apps/v1\n      kind: Deployment\n      metadata:\n        name: web\n        annotations:\n          a: \"b\"\n    target:\n      kind: Deployment\n      name: web\n"
	indented := func(by, text string) string {
		return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
	}
	const argo = "kustomize:\n  images:\n    - example.com/web:v2\n"
	for declared, added := range map[string]string{
		st.FluxKustomization("a", "base", ""):         indented("  ", "images:\n  - name: example.com/web\n    newTag: v2\n"+patches),
		application("  source:\n    path: base\n"):    indented("    ", argo+indented("  ", patches)),
		application("  sources:\n    - path: base\n"): indented("      ", argo+indented("  ", patches)),
	} {
		f := st.Shop().With(st.Files{"qa/a.yaml": declared, "live/a.yaml": declared})
		request := environmentOverride(environmentRelease("qa", "deployment/web", "example.com/web:v2"))
		request.Operation = append(request.Operation.(op.Steps), op.Step{Action: model.ActionAnnotate, Workload: "deployment/web", Key: "a", Value: "b"})
		environmentWantFiles(t, environmentApply(t, f, request), f.With(st.Files{"qa/a.yaml": declared + added}))
	}
}

func TestVersionsInUnusualPlaces(t *testing.T) {
	t.Parallel()
	const k = "staging/kustomization.yaml"
	request := environmentOverride(environmentRelease("staging", "deployment/web", "example.com/web:v3"))

	f := st.Shop().With(st.Files{"base/web.yaml": st.Deployment("web", "web"), k: st.OnBase + "images:\n- name: web\n  newName: example.com/web:v2\n"})
	environmentWantFiles(t, environmentApply(t, f, request), f.With(st.Files{k: strings.Replace(f[k], "v2", "v3", 1)}))

	f = st.Shop().With(st.Files{"base/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: c}]\n", k: st.OnBase + "buildMetadata: [transformerAnnotations]\n"})
	environmentWantFiles(t, environmentApply(t, f, request), f.With(st.Files{k: f[k] + environmentTagged("v3")}))

	f = st.Shop().With(st.Files{"staging/v.env": "A=b\r\nTAG=v2\r\n", k: st.OnBase + "configMapGenerator: [{name: v, envs: [v.env]}]\nreplacements:\n- source: {kind: ConfigMap, fieldPath: data.TAG}\n" +
		"  targets: [{select: {kind: Deployment}, fieldPaths: [spec.template.spec.containers.0.image], options: {delimiter: ':', index: 1}}]\n"})
	environmentWantFiles(t, environmentApply(t, f, request), f.With(st.Files{"staging/v.env": "A=b\r\nTAG=v3\r\n"}))
}
