package overlay

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

func outline(effect *Effect) []string {
	var lines []string
	for _, reach := range effect.Environments {
		for _, c := range reach.Changes {
			lines = append(lines, fmt.Sprint(reach.Name, " ", c.Kind, " ", c.Resource))
		}
	}
	for _, c := range effect.Cautions {
		lines = append(lines, string(c.Kind))
	}
	return lines
}

func TestEffectNamesWhatIsReachedAndWhatIsOverridden(t *testing.T) {
	f := shop().with(files{"production/kustomization.yaml": onBase + "images: [{name: example.com/web, newTag: '0.9'}]"})
	view, edit := f.view(t), f.edit(t, "base/web.yaml", "1.0", "1.1")
	effect := ok(view.Effect(t.Context(), edit, ""))(t)
	wantList(t, outline(effect), "dev changed dev:deployment/web", "staging changed staging:deployment/web", "no-effect")
	wantPhrases(t, effect.Cautions[0].Text, "no effect in production")
	wantList(t, effect.Releases, "dev", "base/web.yaml", "staging")

	effect = ok(view.Effect(t.Context(), edit, "staging"))(t)
	wantList(t, outline(effect)[2:], "reach")
	wantPhrases(t, effect.Cautions[0].Text, "reaches dev")

	// The rest of the edit shows in production, and the image does not.
	effect = ok(view.Effect(t.Context(), f.edit(t, "base/web.yaml", "1.0", "1.1\n  replicas: 3"), ""))(t)
	wantPhrases(t, fmt.Sprint(effect.Cautions), "no effect in production")
}

func TestEffectRendersOnlyWhatItReaches(t *testing.T) {
	f := fleet(3, 5)
	view := f.view(t)
	ok(view.Effect(t.Context(), []manifest.FileChange{{Path: "notes.yaml", After: []byte("a: b")}}, ""))(t)
	effect := ok(view.Effect(t.Context(), f.edit(t, "apps/app001/c0.yaml", "pr-0", "pr-7"), ""))(t)
	wantList(t, outline(effect), "c0 changed c0:helmrelease/app001")
	if builds := view.renderer.Builds(); builds != 2 {
		t.Errorf("%d builds", builds)
	}
}

func TestEffectFollowsDeclarations(t *testing.T) {
	f := shop().with(files{"plain/web.yaml": deployment("web", "a:1"), "flux.yaml": fluxKustomization("a", "dev", "---\n") + fluxKustomization("b", "plain", "")})
	view := f.view(t)
	added := []manifest.FileChange{{Path: "plain/more/b.yaml", After: []byte(deployment("b", "b:1"))}}
	wantList(t, outline(ok(view.Effect(t.Context(), added, ""))(t)), "plain added default:deployment/b")
	moved := ok(view.Effect(t.Context(), f.edit(t, "flux.yaml", "path: dev", "path: staging"), ""))(t)
	wantPhrases(t, fmt.Sprint(moved.Environments[0].Changes), "metadata.namespace changed dev staging")
	if len(moved.Releases) > 0 {
		t.Errorf("a move counts as a release of %v", moved.Releases)
	}
	for _, broken := range []string{"path: typo", "path: [dev"} {
		_, err := view.Effect(t.Context(), f.edit(t, "flux.yaml", "path: dev", broken), "")
		wantRefusal(t, err, ReasonBreaksBuild, "flux.yaml")
	}
}

func TestNamingEnvironmentsChangesNone(t *testing.T) {
	settings := []manifest.FileChange{{Path: manifest.SettingsFile, After: []byte("environments: [{name: a, path: dev}, {name: b, path: base}]")}}
	wantList(t, outline(ok(shop().view(t).Effect(t.Context(), settings, ""))(t)))
}

func TestBreakingABuildIsRefused(t *testing.T) {
	f := shop().with(files{"production/kustomization.yaml": locking, "production/lock.yaml": lockPatch, "dev/kustomization.yaml": onBase + "- gone.yaml\n"})
	view := f.view(t)
	_, err := view.Effect(t.Context(), f.edit(t, "base/web.yaml", "name: web", "name: site"), "")
	wantRefusal(t, err, ReasonBreaksBuild, "production", "no resource matches")
	_, err = view.Effect(t.Context(), []manifest.FileChange{{Path: "base/web.yaml", Before: []byte(f["base/web.yaml"])}}, "")
	wantRefusal(t, err, ReasonBreaksBuild, "base/kustomization.yaml: line 2")

	// One that was broken holds nothing up, and a lock in an overlay is seen.
	effect := ok(view.Effect(t.Context(), f.edit(t, "base/web.yaml", "1.0", "1.1"), ""))(t)
	wantPhrases(t, fmt.Sprint(effect.Cautions), "dev does not build")
	wantRefusal(t, effect.CheckLocks(), manifest.ReasonLocked, "locked in production by ops")
}

func TestEffectMasksSecrets(t *testing.T) {
	f := files{
		"app/kustomization.yaml": "resources: [s.yaml]\nsecretGenerator:\n- {name: a, literals: [k=hunter2], envs: [e.env]}\n",
		"app/e.env":              "K=hunter2\n",
		"app/s.yaml":             "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {k: hunter2}\n",
	}
	for name := range f {
		effect := ok(f.view(t).Effect(t.Context(), f.edit(t, name, "hunter2", "hunter3"), ""))(t)
		stored := string(ok(json.Marshal(effect))(t))
		if len(effect.Environments) != 1 || strings.Contains(stored, "hunter") || strings.Contains(stored, "aHVudGVy") {
			t.Errorf("%s: %s", name, stored)
		}
	}
}
