package op_test

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/diff"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

// stepsOnAndOff wants the bytes back however the file is saved, and returns the file in between.
func stepsOnAndOff(t *testing.T, tree stepsTree, on, off op.Step) stepsTree {
	t.Helper()
	between, _ := tree.apply(t, on)
	for _, save := range fixture.SavedAs {
		before := tree.saved(save)
		changed, _ := before.apply(t, on)
		back, result := changed.apply(t, off)
		stepsWantFiles(t, back, before)
		if losses := result.Preview().Losses; len(losses) > 0 {
			t.Errorf("lost %+v", losses)
		}
		before.change(t, on, off)
		again, _ := changed.apply(t, off, on)
		back, _ = again.apply(t, off)
		stepsWantFiles(t, back, before)
	}
	return between
}

func TestUnlockRestoresTheBytes(t *testing.T) {
	t.Parallel()
	object := func(metadata string) string { return fixture.Deployment("web", metadata, "web:1") }
	json := func(annotations string) string {
		return `{"kind":"Pod","metadata":{"name":"web","annotations":` + annotations + `},"spec":{"containers":[{"name":"app","image":"web"}]}}`
	}
	for text, saves := range map[string]bool{
		object(""):                                                                  false,
		object(fixture.Annotated("team: ops")):                                      false,
		object("  annotations: {}\n"):                                               false,
		object("  annotations: {} # none\n"):                                        false,
		object("  annotations: # none\n"):                                           false,
		object("  annotations:\n    # team: ops\n"):                                 false,
		object("  annotations:\n"):                                                  true,
		object("  annotations:\n  # labels follow\n"):                               true,
		object("  annotations: null\n"):                                             true,
		object("  annotations:   ~ # none\n"):                                       true,
		object("  annotations: { }\n"):                                              true,
		object(fixture.Annotated(`fluxcd.io/locked: "false"`)):                      true,
		object(fixture.Annotated(`fluxcd.io/locked: false # for now`, "team: ops")): true,
		object(fixture.Annotated(`flux.weave.works/locked: 'false'`, "fluxcd.io/locked:  No")):    true,
		object(fixture.Annotated("fluxcd.io/locked:", "fluxcd.io/locked_user: ops")):              true,
		object(fixture.Annotated("fluxcd.io/locked_user: payments # ask", "team: ops")):           true,
		object(fixture.Annotated("fluxcd.io/locked_msg: >-", "  audit until", "  March", "a: b")): true,
		object(fixture.Annotated("fluxcd.io/locked_msg: |", "  audit", "a: b")):                   true,
		object(fixture.Annotated("fluxcd.io/locked_msg: >", "  audit", "  ends", "a: b")):         true,
		object(fixture.Annotated("fluxcd.io/locked_msg: |+", "  audit", "", "a: b")):              true,
		object(fixture.Annotated("fluxcd.io/locked_msg: |2", "    audit", "a: b")):                true,
		object("  annotations: {fluxcd.io/locked: 'false', fluxcd.io/locked_msg: sale}\n"):        true,
		json("{}"): true, json("null"): true, json(`{"fluxcd.io/locked":false}`): true,
	} {
		for _, lock := range []op.Step{{}, {User: "ops", Message: "freeze: #1"}} {
			t.Run("", func(t *testing.T) {
				lock.Action, lock.Workload = model.ActionLock, fixture.Index(t, stepsTree{"a.yaml": text}).Workloads[0].ID
				locked := stepsOnAndOff(t, stepsTree{"a.yaml": text}, lock, op.Step{Action: model.ActionUnlock, Workload: lock.Workload})
				w := fixture.Index(t, locked).Workloads[0]
				if !w.Locked || w.LockedBy != lock.User || w.LockReason != lock.Message || len(w.Notes) > 0 || strings.Contains(locked["a.yaml"], "intact/before-lock") != saves {
					t.Errorf("%+v\n%s", w, locked)
				}
			})
		}
	}
}

func TestUnlockOfAFileRestoresTheSettings(t *testing.T) {
	t.Parallel()
	for _, entry := range []string{"    annotations:\n", "    annotations:\n      fluxcd.io/locked: no\n"} {
		stepsOnAndOff(t, stepsTree{stepsOverlay: stepsImages, model.SettingsFile: "files:\n  " + stepsOverlay + ":\n" + entry},
			op.Step{Action: model.ActionLock, Workload: stepsOverlayID}, op.Step{Action: model.ActionUnlock, Workload: stepsOverlayID})
	}
}

func TestUnlockTakesOnlyValuesFromWhatWasSaved(t *testing.T) {
	t.Parallel()
	for _, saved := range []string{`fluxcd.io/locked: yes`, `fluxcd.io/locked: {a: b}`, `team: x`, `annotations: {a: b}`, `annotations: text`, `[`} {
		stepsTree{"a.yaml": fixture.Deployment("web", "«"+fixture.Annotated(`fluxcd.io/locked: "true"`, "intact/before-lock: '"+saved+"'")+"|»", "web:1")}.
			change(t, op.Step{Action: model.ActionUnlock, Workload: fixture.Web})
	}
}

func TestDeautomateRestoresTheBytes(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ metadata, marker string }{
		{"", ""}, {"  annotations: {}\n", ""}, {"  annotations: null\n", ""},
		{fixture.Annotated(`fluxcd.io/automated: "false" # until May`), ""},
		{fixture.Annotated(`flux.weave.works/automated: off`), ""},
		{fixture.Annotated(`fluxcd.io/automated: 'false'`), fixture.Mark("ops:web")},
		{fixture.Annotated(`fluxcd.io/automated: no`), fixture.Mark("ops:web")},
	} {
		automated := stepsOnAndOff(t, stepsTree{"a.yaml": fixture.Deployment("web", test.metadata, "web:1"+test.marker)},
			op.Step{Action: model.ActionAutomate, Workload: fixture.Web}, op.Step{Action: model.ActionDeautomate, Workload: fixture.Web})
		if !fixture.Index(t, automated).Workloads[0].Automated {
			t.Errorf("not automated:\n%s", automated)
		}
	}
}

func TestOverlappingSwitchesRestoreAnEmptyBlock(t *testing.T) {
	t.Parallel()
	for _, block := range []string{"  annotations: null\n", "  annotations: { }\n", "  annotations: {}\n"} {
		for _, actions := range [][]model.Action{
			{model.ActionLock, model.ActionAutomate, model.ActionUnlock, model.ActionDeautomate},
			{model.ActionAutomate, model.ActionLock, model.ActionDeautomate, model.ActionUnlock},
		} {
			before := stepsTree{"a.yaml": fixture.Deployment("web", block, "web:1")}
			tree := before
			for _, action := range actions {
				tree, _ = tree.apply(t, op.Step{Action: action, Workload: fixture.Web})
			}
			stepsWantFiles(t, tree, before)
		}
	}
}

func TestResumeRestoresTheBytes(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"automation:\n  minimumAge: 30m\n", "automation:\n", "automation: null\n", "automation: {}\n", "automation:\n  # paused: true\n",
		"automation:\n  paused: false\n", "automation:\n  # ask first\n  paused: no\n  minimumAge: 30m\n", "automation:\n  paused: false # ask first\n",
	} {
		for _, save := range fixture.SavedAs {
			before := stepsTree{model.SettingsFile: save(text)}
			paused, _ := before.apply(t, op.Step{Action: model.ActionPause})
			if automation := fixture.Index(t, paused).Settings.Automation; !automation.Paused || automation.Fault != nil {
				t.Errorf("%+v\n%s", automation, paused)
			}
			result, err := stepsPlan(t, paused.open(t), op.Steps{{Action: model.ActionResume}})
			if err != nil || string(result.Files[0].After) != save(text) || len(result.Preview().Losses) > 0 {
				t.Fatalf("%v: %q to %q, losing %+v", err, paused, result.Files[0].After, result.Preview().Losses)
			}
		}
	}
}

func TestResumeKeepsComments(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"automation:\n  paused: «true|false» # incident\n",
		"automation:\n  paused: «true|false» # Intact: resume restores paused: false # incident\n",
		"automation:\n  minimumAge: 30m\n  # incident\n«  paused: true\n|»",
		"automation:\n  # incident\n«  paused: true\n|»",
	} {
		stepsTree{model.SettingsFile: text}.change(t, op.Step{Action: model.ActionResume})
	}
}

func TestCommentOnARemovedAnnotationIsKeptOrLost(t *testing.T) {
	t.Parallel()
	stepsRemoveCommented(t, fixture.Web, func(lines []string) stepsTree {
		return stepsTree{"a.yaml": fixture.Deployment("web", fixture.Annotated(lines...), "web:1")}
	})
}

func stepsRemoveCommented(t *testing.T, id string, annotated func(lines []string) stepsTree) {
	for line, step := range map[string]op.Step{
		`fluxcd.io/locked: "true"`:    {Action: model.ActionUnlock},
		`fluxcd.io/automated: "true"`: {Action: model.ActionDeautomate},
		`fluxcd.io/tag.app: glob:1.*`: {Action: model.ActionAnnotate, Key: "fluxcd.io/tag.app", Remove: true},
		`team: ops`:                   {Action: model.ActionAnnotate, Key: "team", Remove: true},
	} {
		for _, lines := range [][]string{{line + " # incident"}, {"# incident", line}, {"a: b", line + " # incident"}} {
			step.Workload = id
			result, err := stepsPlan(t, annotated(lines).open(t), op.Steps{step})
			if err != nil {
				t.Fatal(err)
			}
			losses := result.Preview().Losses
			if named := len(losses) == 1 && losses[0].Kind == diff.LossComment; named == strings.Contains(string(result.Files[0].After), "incident") {
				t.Errorf("%s lost %+v\n%s", step.Action, losses, diff.Patch(result.Files))
			}
		}
	}
}

func TestLockLeavesALockAlone(t *testing.T) {
	t.Parallel()
	held := fixture.Annotated("flux.weave.works/locked: true", "fluxcd.io/locked_user: payments", "fluxcd.io/locked_msg: audit")
	lock := func(id string) op.Step { return op.Step{Action: model.ActionLock, Workload: id, User: "ops"} }
	rollback := op.Rollback(op.Step{Workload: fixture.Web, Image: "web:1", Force: true}, "")
	for text, steps := range map[string][]op.Step{
		fixture.Deployment("web", held, "web:1"):     {lock(fixture.Web)},
		fixture.Deployment("web", held, "web:«2|1»"): rollback,
		fixture.Deployment("web", held, "web:1") + "---\n" + fixture.Deployment("api", "«|"+fixture.Annotated(`fluxcd.io/locked: "true"`, `fluxcd.io/locked_user: "ops"`)+"»", "api:1"): {lock(fixture.Web), lock("deployment/api")},
	} {
		if skipped := (stepsTree{"a.yaml": text}).change(t, steps...).Skipped; len(skipped) != 1 || !strings.Contains(skipped[0].Reason, "locked by payments (audit)") {
			t.Errorf("skipped %+v", skipped)
		}
	}
}

func TestCommentOnARemovedSettingIsKeptOrLost(t *testing.T) {
	t.Parallel()
	stepsRemoveCommented(t, stepsOverlayID, func(lines []string) stepsTree {
		return stepsTree{
			stepsOverlay:       "images:\n- name: app\n  newTag: v1\n",
			model.SettingsFile: "files:\n  " + stepsOverlay + ":\n    annotations:\n      " + strings.Join(lines, "\n      ") + "\n",
		}
	})
}
