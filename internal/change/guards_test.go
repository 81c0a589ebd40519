package change_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func TestFreezeThatBeginsAfterThePreviewRefusesIt(t *testing.T) {
	content := shop()
	content[model.SettingsFile] = "automation: {freezes: [{from: '" + time.Now().Add(24*time.Hour).Format(time.RFC3339) + "', reason: stocktaking}]}\n"
	w := newWorld(t, content)
	proposed := w.propose(release(webID, "example.com/web:2"))
	tip := w.git("rev-parse", "main")

	w.ahead.Store(int64(48 * time.Hour))
	wantText(t, w.commit(proposed.ID, model.StateFailed).Note, "A freeze is on (stocktaking)")
	equal(t, "tip", w.git("rev-parse", "main"), tip)

	forced := release(webID, "example.com/web:2")
	forced.Force = true
	wantText(t, w.apply(forced).Preview.Cautions[0].Text, "goes ahead all the same")
}

func TestForcePassesOnlyTheLockOfTheStepThatHasIt(t *testing.T) {
	w := newWorld(t, shop())
	w.apply(do(model.ActionLock, webID))
	web := op.Step{Action: model.ActionSetImage, Workload: webID, Image: "example.com/web:2"}
	cart := op.Step{Action: model.ActionSetImage, Workload: cartID, Image: "example.com/cart:2", Force: true}
	w.wantRefusal(request(web, cart), model.ReasonLocked, webID)

	// The request's own force is for the calendar.
	w.wantRefusal(op.Request{Operation: op.Steps{web}, Options: op.Options{Force: true}}, model.ReasonLocked, webID)

	web.Force, cart.Force = true, false
	w.apply(request(web, cart))
}

func TestBrokenSettingsRefuseReleasesAndCanBeMended(t *testing.T) {
	content := shop()
	content[model.SettingsFile] = "automation:\n  freeze:\n    - to: 2020-01-01\n"
	w := newWorld(t, content)
	w.wantRefusal(release(webID, "example.com/web:2"), model.ReasonFrozen, "line 2")
	w.apply(do(model.ActionLock, cartID))

	w.applyWithLoss(w.edit(model.SettingsFile, "freeze:", "freezes:"))
	w.apply(release(webID, "example.com/web:2"))

	cautions := w.propose(w.edit(model.SettingsFile, "2020-01-01", "soon")).Preview.Cautions
	if !slices.ContainsFunc(cautions, func(c model.Caution) bool { return c.Kind == model.CautionSettings && c.Line == 3 }) {
		t.Errorf("an edit that breaks the settings has the cautions %v", cautions)
	}
}

func TestSettingsComeAndGoWithTheirEntryInSourceignore(t *testing.T) {
	content := shop()
	content["flux/sync.yaml"] = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: flux-system}\nspec: {path: ./, sourceRef: {kind: GitRepository, name: flux-system}}\n"
	content[".sourceignore"] = "*.md\r\n!README.md"
	w := newWorld(t, content)
	paused := w.apply(request(op.Step{Action: model.ActionPause}))
	w.wantFile(".sourceignore", content[".sourceignore"]+"\r\n# Intact's settings are no Kubernetes object.\r\n/.intact.yaml")
	w.apply(revert(paused))
	w.wantFile(".sourceignore", content[".sourceignore"])

	w.outside(files{model.SettingsFile: "automation: {paused: true}\n"})
	w.refresh()
	if problems := w.View().Index.Problems; len(problems) != 1 || problems[0].Fix != model.ActionHideSettings {
		t.Fatalf("got the problems %v", problems)
	}
	hidden := w.apply(op.Request{Operation: op.HideSettings{}})
	equal(t, "problems", len(w.View().Index.Problems), 0)
	w.wantNothingToDo(op.Request{Operation: op.HideSettings{}})
	w.apply(revert(hidden))
	w.wantFile(".sourceignore", content[".sourceignore"])
}

func TestPromotionReadsTheBranchsHistory(t *testing.T) {
	overlay := func(web, cart string) string {
		return "resources: [../base]\nimages:\n- {name: example.com/web, newTag: " + web + "}\n- {name: example.com/cart, newTag: " + cart + "}\n"
	}
	w := newWorld(t, files{
		"base/web.yaml": deployment("web"), "base/cart.yaml": deployment("cart"), "base/kustomization.yaml": "resources: [web.yaml, cart.yaml]\n",
		"staging/kustomization.yaml": overlay("main-f00d111", "main-c0ffee1"), "prod/kustomization.yaml": overlay("main-f00d111", "main-c0ffee1"),
	})
	w.outside(files{"staging/kustomization.yaml": overlay("main-abc1234", "main-c0ffee1")})
	w.outside(files{"prod/kustomization.yaml": overlay("main-f00d111", "main-0123abc")})
	w.refresh()

	promoted := w.apply(op.Request{Operation: op.Promote{From: "staging", To: op.Names{"prod"}}})
	w.wantFile("prod/kustomization.yaml", overlay("main-abc1234", "main-0123abc"))
	if skipped := promoted.Preview.Skipped; len(skipped) != 1 || skipped[0].Resource != cartID || skipped[0].Remedy != model.RemedyName {
		t.Errorf("skipped %v", skipped)
	}
}

func TestALinkInPlaceOfTheSettingsRefusesReleases(t *testing.T) {
	w := newWorld(t, shop())
	clone := t.TempDir()
	gittest.Run(t, clone, "clone", "--quiet", w.gitDir, ".")
	must(t, os.Symlink("ops/intact.yaml", filepath.Join(clone, model.SettingsFile)))
	gittest.Run(t, clone, "add", "--all")
	gittest.Run(t, clone, "commit", "--quiet", "--message", "Link the settings")
	gittest.Run(t, clone, "push", "--quiet")
	w.refresh()
	w.wantRefusal(release(webID, "example.com/web:2"), model.ReasonFrozen, "symbolic link")
}
