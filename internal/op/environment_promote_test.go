package op_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

func TestPromotion(t *testing.T) {
	t.Parallel()
	f := st.Fleet(3, 3)
	f["apps/app002/c0.yaml"] = strings.Replace(f["apps/app002/c0.yaml"], "spec:", "  annotations: {fluxcd.io/locked: 'true'}\nspec:", 1)
	// The history shows that c2 has run what c0 runs.
	earlier := f.With(st.Files{
		"apps/app001/release.yaml": strings.Replace(f["apps/app001/release.yaml"], "prod-aaa-100", "pr-0", 1),
		"apps/app002/c2.yaml":      strings.Replace(f["apps/app002/c2.yaml"], "pr-2", "prod-aaa-100", 1),
	})
	result := st.OK(environmentPlan(t, f, op.Request{Operation: op.Promote{From: "c2", To: op.Names{"c0"}}}, earlier, f))(t)
	want := f.With(st.Files{"apps/app001/c0.yaml": strings.Replace(f["apps/app001/c0.yaml"], "pr-0", "prod-aaa-100", 1)})
	environmentWantFiles(t, f.After(result.Files), want)
	st.WantPhrases(t, fmt.Sprint(result.Summary, result.Skipped), "Promote c0:helmrelease/app001 from c2 to c0", "app002 is locked in c0")

	one := op.Promote{From: "c2", To: op.Names{"c0"}, Workloads: []model.Target{{Workload: "c2:helmrelease/app002"}}}
	_, err := environmentPlan(t, f, op.Request{Operation: one})
	st.WantRefusal(t, err, model.ReasonLocked, "apps/app002/c0.yaml: line 5")
	one.Force = true
	result = st.OK(environmentPlan(t, f, op.Request{Operation: one}))(t)
	want = maps.Clone(f)
	want["apps/app002/c0.yaml"] += "      image: example.com/app002:pr-2\n"
	environmentWantFiles(t, f.After(result.Files), want)
	st.WantPhrases(t, fmt.Sprint(result.Cautions), "forced", "no $imagepolicy marker")
	st.WantList(t, st.Outline(result.Effect), "c0 changed c0:helmrelease/app002")

	_, err = environmentPlan(t, f, op.Request{Operation: op.Promote{From: "c2", To: op.Names{"c9"}}})
	st.WantRefusal(t, err, model.ReasonNotFound, "c0, c1 and c2")
	_, err = environmentPlan(t, f, op.Request{Operation: op.Promote{From: "c2", To: op.Names{"overlays/c2"}}})
	st.WantRefusal(t, err, model.ReasonInvalid)
}

func TestAnEnvironmentOfTwoClusters(t *testing.T) {
	t.Parallel()
	const k = "production/kustomization.yaml"
	f := st.Shop().With(st.Files{
		".intact.yaml":               "environments:\n- {name: staging, path: staging}\n- {name: production, paths: [clusters/eu, clusters/us]}\n- {name: dev, path: dev}\n",
		"clusters/eu/a.yaml":         st.FluxKustomization("a", "production", ""),
		"clusters/us/a.yaml":         st.FluxKustomization("a", "production", ""),
		"staging/kustomization.yaml": st.OnBase + environmentTagged("v2.0"),
	})
	st.WantList(t, environmentRows(t, f), "deployment/web (clusters/eu/a.yaml) |v2.0 |1.0 staging |1.0", "deployment/web (clusters/us/a.yaml) |v2.0 |1.0 staging |1.0")
	want := f.With(st.Files{k: f[k] + environmentTagged("v2.0")})
	result := st.OK(environmentPromote(t, f))(t)
	environmentWantFiles(t, f.After(result.Files), want)
	effect := result.Effect
	st.WantList(t, st.Outline(effect), "production changed production:deployment/web")
	st.WantList(t, effect.Roots, "production", "clusters/eu/a.yaml", "clusters/us/a.yaml")
	environmentWantFiles(t, f.After(st.OK(environmentPromote(t, f, "production:deployment/web"))(t).Files), want)
	environmentWantFiles(t, environmentApply(t, f, environmentOverride(environmentRelease("production", "deployment/web", "example.com/web:v2.0"))), want)

	locked := environmentApply(t, f, environmentOverride(environmentSteps("production", op.Step{Action: model.ActionLock, Workload: "deployment/web"})))
	if w := locked.State(t).Workloads; !w[1].Locked || !w[2].Locked || strings.Count(locked[k], "path:") != 1 {
		t.Errorf("%+v\n%s", w, locked[k])
	}

	// A lock in one cluster blocks neither the other nor the promotion.
	locked = environmentApply(t, f, environmentOverride(environmentSteps("production", op.Step{Action: model.ActionLock, Workload: "deployment/web", File: "clusters/eu"})))
	st.WantList(t, locked.After(st.OK(environmentPromote(t, locked))(t).Files).Images(t)[1:3], "production web example.com/web:1.0", "production web example.com/web:v2.0")

	f["clusters/eu/a.yaml"] += "  images: [{name: example.com/web, newTag: v1}]\n"
	one := environmentRelease("production", "deployment/web", "example.com/web:v3")
	one.Operation.(op.Steps)[0].File = "clusters/eu"
	st.WantList(t, environmentApply(t, f, one).Images(t), "staging web example.com/web:v2.0", "production web example.com/web:v3", "production web example.com/web:1.0", "dev web example.com/web:1.0")
	back := st.OK(environmentPlan(t, f, op.Request{Operation: op.Promote{From: "production", To: op.Names{"staging"}}}))(t)
	environmentWantFiles(t, f.After(back.Files), f)
	st.WantPhrases(t, fmt.Sprint(back.Skipped), "more than one version in production")
}

func TestCopiesOfABaseArePromotedOnlyFromTheSameProgram(t *testing.T) {
	t.Parallel()
	f := st.Shop().With(st.Files{
		"staging/kustomization.yaml":    st.OnBase + environmentTagged("v2"),
		"production/kustomization.yaml": "resources: [../a, ../b, ../other]\n",
		"a/kustomization.yaml":          st.OnBase + "namePrefix: a-\n" + environmentTagged("v1"),
		"b/kustomization.yaml":          st.OnBase + "namePrefix: b-\n" + environmentTagged("v1"),
		"other/kustomization.yaml":      st.OnBase + "namePrefix: other-\n" + environmentTagged("v1") + "  newName: example.com/other\n",
	})
	environmentWantFiles(t, f.After(st.OK(environmentPromote(t, f))(t).Files), f.With(st.Files{
		"a/kustomization.yaml": st.OnBase + "namePrefix: a-\n" + environmentTagged("v2"), "b/kustomization.yaml": st.OnBase + "namePrefix: b-\n" + environmentTagged("v2"),
	}))
}

func TestPromotionTakesNothingAlong(t *testing.T) {
	t.Parallel()
	const k = "production/kustomization.yaml"
	f := st.Shop().With(st.Files{
		"base/web.yaml":              st.Deployment("web", "example.com/web:v1") + "---\n" + st.Deployment("worker", "example.com/web:v1") + "---\n" + st.Deployment("api", "example.com/api:v1"),
		"staging/kustomization.yaml": st.OnBase + "patches: [{path: new.yaml}]\n",
		"staging/new.yaml":           st.Deployment("worker", "example.com/web:v2") + "---\n" + st.Deployment("api", "example.com/api:v2"),
		k:                            st.OnBase + environmentTagged("v1"),
	})
	const api = "- name: example.com/api\n  newTag: v2\n"
	result := st.OK(environmentPromote(t, f))(t)
	environmentWantFiles(t, f.After(result.Files), f.With(st.Files{k: f[k] + api}))
	st.WantPhrases(t, fmt.Sprint(result.Skipped), "deployment/worker", "also decides web of default:deployment/web")
	_, err := environmentPromote(t, f, "deployment/worker")
	st.WantRefusal(t, err, model.ReasonRefused, k+": line 5", "another version in staging")

	locked := f.With(st.Files{"staging/kustomization.yaml": st.OnBase + environmentTagged("v2") + api, k: st.Locking + environmentTagged("v1"), "production/lock.yaml": st.LockPatch})
	result = st.OK(environmentPromote(t, locked))(t)
	environmentWantFiles(t, locked.After(result.Files), locked.With(st.Files{k: locked[k] + api}))
	st.WantPhrases(t, fmt.Sprint(result.Skipped), "this line is shared, and default:deployment/web is locked")
	_, err = environmentPromote(t, locked, "deployment/worker")
	st.WantRefusal(t, err, model.ReasonLocked)

	// Below the root, a patch can set one of them apart.
	f = f.With(st.Files{"pinned/kustomization.yaml": f[k], k: "resources: [../pinned]\n"})
	st.WantList(t, f.After(st.OK(environmentPromote(t, f))(t).Files).Images(t)[6:], "production api example.com/api:v2", "production web example.com/web:v1", "production worker example.com/web:v2")
}

func TestPromotingEverythingTakesNoVersionBack(t *testing.T) {
	t.Parallel()
	const k = "production/kustomization.yaml"
	for own, why := range map[string]string{
		"1.10.0": "web runs 1.10.0 in production, which is ahead of 1.9.0 in staging",
		"latest": "neither the versions nor the history say which is newer",
	} {
		f := st.Shop().With(st.Files{"staging/kustomization.yaml": st.OnBase + environmentTagged("1.9.0"), k: st.OnBase + environmentTagged(own)})
		all := st.OK(environmentPromote(t, f))(t)
		if len(all.Files) > 0 || len(all.Skipped) != 1 || all.Skipped[0].File != k || all.Skipped[0].Line != 5 || all.Skipped[0].Remedy != model.RemedyName {
			t.Fatalf("%+v", all.Result)
		}
		st.WantPhrases(t, all.Skipped[0].Reason, why)
		environmentWantFiles(t, f.After(st.OK(environmentPromote(t, f, "deployment/web"))(t).Files), f.With(st.Files{k: st.OnBase + environmentTagged("1.9.0")}))
	}
}

func TestPromotionToSeveralEnvironments(t *testing.T) {
	t.Parallel()
	const dev, staging, production = "dev/kustomization.yaml", "staging/kustomization.yaml", "production/kustomization.yaml"
	request := op.Request{Operation: op.Promote{From: "dev", To: op.Names{"staging", "production", "staging"}}}
	newer := environmentTagged("1.2.0")

	// Both follow the base. Once staging has an override, that line is production's alone.
	f := st.Shop().With(st.Files{dev: st.OnBase + newer})
	environmentWantFiles(t, environmentApply(t, f, request), f.With(st.Files{staging: f[staging] + newer, "base/web.yaml": st.Deployment("web", "example.com/web:1.2.0")}))

	// With a third that follows it, the base stays.
	f["qa/kustomization.yaml"] = st.OnBase
	result := st.OK(environmentPlan(t, f, request))(t)
	environmentWantFiles(t, f.After(result.Files), f.With(st.Files{staging: f[staging] + newer, production: f[production] + newer}))
	st.WantList(t, []string{result.Summary}, "Promote 2 workloads from dev to staging and production")
	st.WantList(t, st.Outline(result.Effect), "staging changed staging:deployment/web", "production changed production:deployment/web")

	// Both are declared in one file, which is edited twice.
	declared := f.With(st.Files{"flux.yaml": st.FluxKustomization("a", "dev", "---\n") +
		st.FluxKustomization("b", "staging", "  images: [{name: example.com/web, newTag: 1.1.0}]\n---\n") + st.FluxKustomization("c", "production", "  images: [{name: example.com/web, newTag: 1.1.0}]\n")})
	environmentWantFiles(t, environmentApply(t, declared, request), declared.With(st.Files{"flux.yaml": strings.ReplaceAll(declared["flux.yaml"], "1.1.0", "1.2.0")}))

	// Both include one pinned version.
	stacked := f.With(st.Files{staging: "resources:\n- ../pinned\n", production: "namespace: production\nresources:\n- ../pinned\n", "pinned/kustomization.yaml": st.OnBase + environmentTagged("1.1.0")})
	st.WantList(t, environmentApply(t, stacked, request).Images(t), "dev web example.com/web:1.2.0", "qa web example.com/web:1.0", "staging web example.com/web:1.2.0", "production web example.com/web:1.2.0")

	ahead := f.With(st.Files{staging: st.OnBase + environmentTagged("2.0.0")})
	result = st.OK(environmentPlan(t, ahead, request))(t)
	environmentWantFiles(t, ahead.After(result.Files), ahead.With(st.Files{production: f[production] + newer}))
	st.WantPhrases(t, fmt.Sprint(result.Summary, result.Skipped), "Promote production:deployment/web from dev to production", "2.0.0 in staging, which is ahead")

	// A refusal for one leaves the other as it is.
	request.Operation = op.Promote{From: "dev", To: op.Names{"staging", "production"}, Workloads: []model.Target{{Workload: "deployment/web"}}}
	_, err := environmentPlan(t, f.With(st.Files{production: st.Locking, "production/lock.yaml": st.LockPatch}), request)
	st.WantRefusal(t, err, model.ReasonLocked, "locked in production")
}
