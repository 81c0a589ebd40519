package change_test

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func TestRevertAndItsRevert(t *testing.T) {
	w := newWorld(t, shop())
	for _, request := range []op.Request{
		do("lock", webID), do("lock", proxyID), release(cartID, "example.com/cart:2.0.0"),
		request(op.Step{Action: "set-namespace", Namespace: "store"}),
	} {
		before := w.git("rev-parse", "main^{tree}")
		done := w.apply(request)
		after := w.git("rev-parse", "main^{tree}")

		undone := w.apply(revert(done))
		equal(t, "tree", w.git("rev-parse", "main^{tree}"), before)
		equal(t, "message", undone.Message, `Revert "`+done.Summary+"\"\n\nThis reverts commit "+done.CommitHash+".")
		equal(t, "event", append(w.lastEvent().Workloads, w.lastEvent().Action), append(done.Workloads, string(op.ActionRevert)))
		w.wantNothingToDo(revert(done))

		redone := w.apply(revert(undone))
		equal(t, "tree", w.git("rev-parse", "main^{tree}"), after)
		w.apply(revert(redone))
	}
}

func TestRevertKeepsLaterWork(t *testing.T) {
	w := newWorld(t, shop())
	automate := w.apply(do("automate", webID))
	released := w.apply(release(webID, "example.com/web:2.0.0"))
	team := w.apply(annotate(webID, "team", "ops"))
	w.outside(files{"web.yaml": replaced(w.remote.Read(t, "web.yaml"), "replicas: 2", "replicas: 5")})
	w.refresh()
	scaled := replaced(web, "replicas: 2", "replicas: 5")

	w.apply(revert(automate))
	w.wantFile("web.yaml", annotated(replaced(scaled, "1.0.0", "2.0.0"), `team: "ops"`))
	w.wantNothingToDo(revert(automate))
	w.apply(revert(released))
	w.wantFile("web.yaml", annotated(scaled, `team: "ops"`))
	w.apply(revert(team))
	w.wantFile("web.yaml", scaled)
}

func TestRevertOfABulkChangeThatIsPartlyUndone(t *testing.T) {
	w := newWorld(t, files{"shop.yaml": web + "---\n" + cart})
	both := w.apply(request(release(webID, "example.com/web:2.0.0").Operation.(op.Steps)[0], release(cartID, "example.com/cart:2.0.0").Operation.(op.Steps)[0]))
	w.apply(release(webID, "example.com/web:1.0.0"))
	w.apply(revert(both))
	w.wantFile("shop.yaml", web+"---\n"+cart)
}

func TestRevertOfAnEditToAnAnnotationAndMore(t *testing.T) {
	w := newWorld(t, files{"web.yaml": annotated(web, `team: "ops"`)})
	done := w.apply(w.edit("web.yaml", `"ops"`, `"edge"`, "  template:\n", "  template:\n    metadata:\n      annotations:\n        restart: now\n"))
	w.apply(release(webID, "example.com/web:2.0.0"))
	w.apply(revert(done))
	w.wantFile("web.yaml", annotated(replaced(web, "1.0.0", "2.0.0"), `team: "ops"`))
}

func TestRevertConflicts(t *testing.T) {
	w := newWorld(t, shop())
	// Previews shorten long values, and these differ only at their ends.
	long := strings.Repeat("runbook ", 200)
	for _, pair := range [][2]op.Request{
		{release(webID, "example.com/web:2.0.0"), release(webID, "example.com/web:3.0.0")},
		{annotate(webID, "notes", long+"1"), annotate(webID, "notes", long+"2")},
		{annotate(proxyID, "team", "ops"), annotate(proxyID, "team", "edge")},
	} {
		first := w.apply(pair[0])
		w.apply(pair[1])
		w.wantRefusal(revert(first), model.ReasonRefused, "changed again")
	}
	w.wantRefusal(revert(w.propose(do("lock", webID))), model.ReasonRefused, "only a committed change")

	released := w.apply(release(cartID, "example.com/cart:2.0.0"))
	w.apply(do("lock", cartID))
	w.wantRefusal(revert(released), model.ReasonLocked, "is locked")
	w.apply(op.Request{Operation: op.Revert(released.ID), Options: op.Options{Force: true}})
	w.wantFile("cart.yaml", annotated(cart, locked, lockedBy))
	w.remote.Remove(t, "Retire the cart", "cart.yaml")
	w.refresh()
	w.wantRefusal(revert(released), model.ReasonRefused, "deleted or moved")
}

func TestRevertOfAFileWorkloadsLock(t *testing.T) {
	w := newWorld(t, shop())
	const otherID = "file:other/kustomization.yaml"
	wantLocked := func(want ...string) {
		t.Helper()
		var got []string
		for _, workload := range w.View().Index.Workloads {
			if workload.Locked {
				got = append(got, workload.ID)
			}
		}
		equal(t, "locked", got, want)
	}
	tree := w.git("rev-parse", "main^{tree}")
	first := w.apply(do("lock", proxyID))
	onlyFirst := w.remote.Read(t, model.SettingsFile)
	second := w.apply(do("lock", otherID))

	// The first made the file and the second takes it away, each among the other's lines.
	firstUndone := w.apply(revert(first))
	w.wantFile(model.SettingsFile, replaced(onlyFirst, "edge/", "other/"))
	secondUndone := w.apply(revert(second))
	equal(t, "tree", w.git("rev-parse", "main^{tree}"), tree)
	w.wantNothingToDo(revert(second))

	w.apply(revert(firstUndone))
	w.wantFile(model.SettingsFile, onlyFirst)
	w.apply(revert(secondUndone))
	wantLocked(proxyID, otherID)
}

func TestRevertMayRemoveAnAnnotationButNotAComment(t *testing.T) {
	w := newWorld(t, shop())
	done := w.apply(w.edit("web.yaml", "\nspec:\n", "\n  annotations:\n    team: ops # on call\nspec:\n"))
	undo := w.propose(revert(done))
	kinds := func(losses []diff.Loss) (kinds []diff.LossKind) {
		for _, loss := range losses {
			kinds = append(kinds, loss.Kind)
		}
		return kinds
	}
	equal(t, "intended", kinds(undo.Preview.Intended), []diff.LossKind{diff.LossAnnotation})
	equal(t, "lost", kinds(undo.Preview.Losses), []diff.LossKind{diff.LossComment})

	// Bringing both back, after other work, restores the comment too.
	undone := w.applyWithLoss(revert(done))
	w.apply(release(webID, "example.com/web:2.0.0"))
	w.apply(revert(undone))
	w.wantFile("web.yaml", annotated(replaced(web, "1.0.0", "2.0.0"), "team: ops # on call"))
}

func TestSettingsFileWithACommentOfItsOwnIsNotLostSilently(t *testing.T) {
	w := newWorld(t, shop())
	done := w.apply(do("lock", proxyID))
	w.apply(w.edit(model.SettingsFile, "files:\n", "# Ask ops first.\nfiles:\n"))
	w.apply(revert(done))
	wantText(t, w.remote.Read(t, model.SettingsFile), "# Ask ops first.\n")
	equal(t, "locked", w.View().Index.Workloads[0].Locked, false)
}

func TestHistoryOutlivesAForcePush(t *testing.T) {
	w := newWorld(t, shop())
	done := w.apply(do("automate", webID))
	w.git("update-ref", "refs/heads/main", done.ParentHash)
	defer w.git("update-ref", "refs/heads/main", done.CommitHash)
	w.Service = w.replica()
	w.refresh()
	wantText(t, string(w.lastEvent().Patch), "+    "+automated)
	w.wantRefusal(revert(done), model.ReasonRefused, "rewritten")
}
