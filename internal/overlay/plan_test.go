package overlay

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

func release(environment, workload, image string) Request {
	return Request{Environment: environment, Operations: []manifest.Operation{{Action: manifest.ActionSetImage, Workload: workload, Image: image}}}
}

func (r Request) overriding() Request {
	r.Override = true
	return r
}

func (f files) carryOut(t *testing.T, request Request) files {
	t.Helper()
	return f.after(ok(f.view(t).Plan(t.Context(), request))(t))
}

func wantFiles(t *testing.T, got, want files) {
	t.Helper()
	for name := range got.with(want) {
		if got[name] != want[name] {
			t.Errorf("%s is\n%s\nwant\n%s", name, got[name], want[name])
		}
	}
}

func TestReleaseEditsTheDecidingLineAlone(t *testing.T) {
	f := features()
	for _, w := range f.state(t).Workloads {
		if w.Environment == "plain" {
			continue
		}
		t.Run(w.Environment, func(t *testing.T) {
			c := w.Containers[0]
			got := f.carryOut(t, release(w.Environment, "deployment/web", strings.Replace(c.Image, "2.0", "2.1", 1)))
			wantFiles(t, got, f.with(files{c.At.File: strings.Replace(f[c.At.File], "2.0", "2.1", 1)}))
		})
	}
}

func TestASharedLineNeedsAnOverride(t *testing.T) {
	request := release("staging", "staging:deployment/web", "example.com/web:1.10")
	_, err := shop().view(t).Plan(t.Context(), request)
	wantRefusal(t, err, ReasonShared, "base/web.yaml: line 10", "dev and production")

	const k = "staging/kustomization.yaml"
	two := files{"base/web.yaml": deployment("web", "example.com/web:1.0") + "---\n" + deployment("worker", "example.com/web:1.0")}
	rollout := strings.NewReplacer("apps/v1", "example.com/v1").Replace(two["base/web.yaml"])
	const listed = "patches:\n- path: web-deployment.yaml\n  target:\n    kind: Deployment\n    name: web\n"
	for name, test := range map[string]struct{ before, after files }{
		"a new entry": {nil, files{k: shop()[k] + "images:\n- name: example.com/web\n  newTag: \"1.10\"\n"}},
		"an entry that renames": {
			files{k: shop()[k] + "images:\n- name: web\n  newName: example.com/web\n", "base/web.yaml": deployment("web", "web:1.0")},
			files{k: shop()[k] + "images:\n- name: web\n  newName: example.com/web\n  newTag: \"1.10\"\n"}},
		"a patch, where another workload has the image": {two, files{
			k: shop()[k] + listed, "staging/web-deployment.yaml": strings.NewReplacer("      - ", "        - ", "        image", "          image").Replace(deployment("web", "example.com/web:1.10"))}},
		"a JSON patch, where lists do not merge": {files{"base/web.yaml": rollout}, files{k: shop()[k] + listed, "staging/web-deployment.yaml": "" +
			"- op: test\n  path: /spec/template/spec/containers/0/name\n  value: web\n- op: add\n  path: /spec/template/spec/containers/0/image\n  value: example.com/web:1.10\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := shop().with(test.before)
			got := f.carryOut(t, request.overriding())
			wantFiles(t, got, f.with(test.after))
			wantFiles(t, got.carryOut(t, request), got)
			// The override decides from now on.
			wantPhrases(t, fmt.Sprint(got.carryOut(t, release("staging", "deployment/web", "example.com/web:1.11")).images(t)), "staging web example.com/web:1.11")
		})
	}
}

func TestOverridesGoIntoAFluxKustomizationWhenItsFolderIsShared(t *testing.T) {
	f := shop().with(files{
		"clusters/qa/a.yaml": fluxKustomization("a", "base", ""), "clusters/live/a.yaml": fluxKustomization("a", "base", ""),
		"clusters/qa/sync.yaml": fluxKustomization("sync", "clusters/qa", ""),
	})
	request := release("qa", "deployment/web", "example.com/web:2.0").overriding()
	request.Operations = append(request.Operations, manifest.Operation{Action: manifest.ActionLock, Workload: "deployment/web"})
	got := f.carryOut(t, request)
	wantList(t, got.images(t), "qa web example.com/web:2.0", "live web example.com/web:1.0")
	if w := got.state(t).Workloads; !w[0].Locked || w[0].LockedAt.File != "clusters/qa/a.yaml" || w[1].Locked {
		t.Errorf("%+v", w)
	}
	got = got.carryOut(t, Request{Environment: "qa", Operations: []manifest.Operation{{Action: manifest.ActionUnlock, Workload: "deployment/web"}}})
	wantList(t, got.carryOut(t, release("qa", "deployment/web", "example.com/web:2.1")).images(t), "qa web example.com/web:2.1", "live web example.com/web:1.0")
}

func TestStateChangesInOneEnvironment(t *testing.T) {
	f := fleet(1, 3)
	in := func(environment string, action manifest.Action) Request {
		return Request{Environment: environment, Operations: []manifest.Operation{{Action: action, Workload: "helmrelease/app000"}}}
	}
	states := func(f files) (list []string) {
		for _, w := range f.state(t).Workloads {
			list = append(list, fmt.Sprint(w.Environment, " ", w.Automated, w.Locked))
		}
		return list
	}
	locked := f.carryOut(t, in("c0", manifest.ActionLock))
	wantList(t, states(locked), "c0 true true", "c1 false false", "c2 true false")
	wantFiles(t, locked.carryOut(t, in("c0", manifest.ActionUnlock)), f)
	wantList(t, states(f.carryOut(t, in("c2", manifest.ActionDeautomate))), "c0 true false", "c1 false false", "c2 false false")
	wantList(t, states(f.carryOut(t, in("c1", manifest.ActionAutomate))), "c0 true false", "c1 true false", "c2 true false")

	// A lock in the base is lifted for one environment only.
	f["apps/app000/release.yaml"] = strings.Replace(f["apps/app000/release.yaml"], "spec:", "  annotations: {fluxcd.io/locked: 'true'}\nspec:", 1)
	_, err := f.view(t).Plan(t.Context(), in("c0", manifest.ActionUnlock))
	wantRefusal(t, err, ReasonShared)
	wantList(t, states(f.carryOut(t, in("c0", manifest.ActionUnlock).overriding())), "c0 true false", "c1 false true", "c2 true true")
}

func TestWhatFollowsAnEditedLineIsNamedOrLocks(t *testing.T) {
	f := shop().with(files{
		"base/web.yaml":              deployment("web", "example.com/web:1.0") + "---\n" + deployment("worker", "example.com/web:1.0"),
		"staging/kustomization.yaml": locking + "images: [{name: example.com/web, newTag: '1.1'}]\n", "staging/lock.yaml": lockPatch,
	})
	request := release("staging", "deployment/worker", "example.com/web:1.2")
	_, err := f.view(t).Plan(t.Context(), request)
	wantRefusal(t, err, manifest.ReasonLocked, "deployment/web is locked in staging")
	request.Operations[0].Force = true
	wantPhrases(t, fmt.Sprint(ok(f.view(t).Plan(t.Context(), request))(t).Cautions), "follows this line", "deployment/web")
}

func TestAReleaseLeavesNoStaleDigest(t *testing.T) {
	digest := "sha256:" + strings.Repeat("a", 64)
	f := shop().with(files{
		"base/web.yaml":              "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec: {values: {image: {repository: web, tag: v1, digest: '" + digest + "'}}}\n",
		"staging/kustomization.yaml": onBase,
	})
	wantList(t, f.carryOut(t, release("staging", "helmrelease/web", "web:v2").overriding()).images(t),
		"dev chart-image web:v1@"+digest, "staging chart-image web:v2", "production chart-image web:v1@"+digest)
	f = shop().with(files{"staging/kustomization.yaml": onBase + "images:\n- name: example.com/web\n  digest: " + digest + "\n"})
	wantFiles(t, f.carryOut(t, release("staging", "deployment/web", "example.com/web:v2")),
		f.with(files{"staging/kustomization.yaml": onBase + "images:\n- name: example.com/web\n  newTag: v2\n"}))
}

func TestPromotion(t *testing.T) {
	f := fleet(3, 3)
	f["apps/app002/c0.yaml"] = strings.Replace(f["apps/app002/c0.yaml"], "spec:", "  annotations: {fluxcd.io/locked: 'true'}\nspec:", 1)
	view := f.view(t)
	result := ok(view.Promote(t.Context(), Promotion{From: "c2", To: "c0"}))(t)
	want := f.with(files{"apps/app001/c0.yaml": strings.Replace(f["apps/app001/c0.yaml"], "pr-0", "prod-aaa-100", 1)})
	wantFiles(t, f.after(result), want)
	wantPhrases(t, fmt.Sprint(result.Summary, result.Skipped), "Promote c0:helmrelease/app001 from c2 to c0", "app002 is locked in c0")

	one := Promotion{From: "c2", To: "c0", Workloads: []manifest.Target{{Workload: "c2:helmrelease/app002"}}}
	_, err := view.Promote(t.Context(), one)
	wantRefusal(t, err, manifest.ReasonLocked, "apps/app002/c0.yaml: line 5")
	one.Force = true
	result = ok(view.Promote(t.Context(), one))(t)
	want = maps.Clone(f)
	want["apps/app002/c0.yaml"] += "      image: example.com/app002:pr-2\n"
	wantFiles(t, f.after(result), want)
	wantPhrases(t, fmt.Sprint(result.Cautions), "forced", "no $imagepolicy marker")
	wantList(t, outline(ok(view.Effect(t.Context(), result.Files, "c0"))(t)), "c0 changed c0:helmrelease/app002")

	_, err = view.Promote(t.Context(), Promotion{From: "c2", To: "c9"})
	wantRefusal(t, err, manifest.ReasonNotFound, "c0, c1 and c2")
	_, err = view.Promote(t.Context(), Promotion{From: "c2", To: "overlays/c2"})
	wantRefusal(t, err, manifest.ReasonInvalid)
}

func TestALockOnAKustomizationHolds(t *testing.T) {
	f := shop().with(files{
		"staging/kustomization.yaml": onBase + "images: [{name: example.com/web, newTag: '1.1'}]\n",
		".intact.yaml":               "files:\n  staging/kustomization.yaml:\n    annotations:\n      fluxcd.io/locked: 'true'\n",
	})
	_, err := f.view(t).Plan(t.Context(), release("staging", "deployment/web", "example.com/web:1.2"))
	wantRefusal(t, err, manifest.ReasonLocked)
	result := ok(f.view(t).Promote(t.Context(), Promotion{From: "dev", To: "staging"}))(t)
	if len(result.Files) > 0 || len(result.Skipped) != 1 || result.Skipped[0].File != ".intact.yaml" || result.Skipped[0].Line != 4 {
		t.Errorf("%+v", result)
	}
}

func TestBulkReleasesStayInTheirEnvironment(t *testing.T) {
	f := fleet(1, 3)
	f["apps/app000/c1.yaml"] = strings.Replace(f["apps/app000/c1.yaml"], "pr-1", `pr-1 # {"$imagepolicy": "flux-system:app000"}`, 1)
	want := f.with(files{"apps/app000/c1.yaml": strings.Replace(f["apps/app000/c1.yaml"], "pr-1", "pr-2", 1)})
	request := release("c1", "", "example.com/app000:pr-2")
	wantFiles(t, f.carryOut(t, request), want)
	request.Operations[0].Action, request.Operations[0].Policy = manifest.ActionSetPolicyImage, "flux-system:app000"
	wantFiles(t, f.carryOut(t, request), want)
}
