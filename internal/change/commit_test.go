package change_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func TestConfirmingManyTimesIsOneCommit(t *testing.T) {
	w := newWorld(t, shop())
	c := w.propose(do("automate", webID))
	services := []*change.Service{w.Service, w.replica()}
	hashes := make([]string, 6)
	var group sync.WaitGroup
	for i := range hashes {
		group.Go(func() {
			result, err := services[i%2].Commit(t.Context(), ops, c.ID, api.Confirmation{})
			wantError(t, err, nil)
			hashes[i] = result.CommitHash
		})
	}
	group.Wait()
	for _, hash := range append(hashes, w.commit(c.ID, model.StateCommitted).CommitHash) {
		equal(t, "commit", hash, w.remote.Tip(t))
	}
	w.wantEvents("", "pushing committed")
	w.wantFile("web.yaml", annotated(web, automated))
}

func TestReplicasCommitDifferentChangesTogether(t *testing.T) {
	w := newWorld(t, shop())
	var group sync.WaitGroup
	for service, c := range map[*change.Service]change.Change{w.Service: w.propose(do("automate", webID)), w.replica(): w.propose(do("automate", cartID))} {
		group.Go(func() {
			_, err := service.Commit(t.Context(), ops, c.ID, api.Confirmation{})
			wantError(t, err, nil)
		})
	}
	group.Wait()
	w.wantEvents("", "pushing committed pushing committed")
	w.wantFile("web.yaml", annotated(web, automated))
	w.wantFile("cart.yaml", annotated(cart, automated))
}

func TestOnlyOtherFilesMoved(t *testing.T) {
	w := newWorld(t, shop())
	c := w.propose(do("automate", webID))
	tip := w.outside(files{"cart.yaml": cart + "# more\n", "broken.yaml": "a: [\n"})
	w.refresh()
	moved, err := w.MovedFiles(t.Context(), c)
	must(t, err)
	equal(t, "moved", moved, nil)
	equal(t, "parent", w.commit(c.ID, model.StateCommitted).ParentHash, tip)
	w.wantFile("web.yaml", annotated(web, automated))
	w.wantFile("cart.yaml", cart+"# more\n")
}

func TestTouchedFileMoved(t *testing.T) {
	w := newWorld(t, shop())
	c := w.propose(do("lock", webID))
	scaled := replaced(web, "replicas: 2", "replicas: 5")
	tip := w.outside(files{"web.yaml": scaled})
	stale := w.confirm(c.ID, api.Confirmation{Message: "Hold for the sale\r\n"}, model.StateSuperseded)
	wantText(t, stale.Note, "web.yaml changed")
	equal(t, "tip", w.remote.Tip(t), tip)
	moved, err := w.MovedFiles(t.Context(), c)
	must(t, err)
	equal(t, "files of a settled change", moved, nil)
	equal(t, "successor on a second confirmation", w.commit(c.ID, model.StateSuperseded).SupersededBy, stale.SupersededBy)
	w.wantEvents("", "superseded")

	next := w.change(*stale.SupersededBy)
	wantText(t, next.Note, "web.yaml changed")
	equal(t, "successor", []string{next.Message, next.Reason, next.BaseCommit}, []string{"Hold for the sale", "", tip})
	w.commit(next.ID, model.StateCommitted)
	w.wantFile("web.yaml", annotated(scaled, locked, lockedBy))
	equal(t, "subject and reason", []string{w.git("log", "-1", "--format=%s"), w.lastEvent().Reason}, []string{"Hold for the sale", "Hold for the sale"})
}

func TestRequestThatNowReachesFurther(t *testing.T) {
	w := newWorld(t, shop())
	c := w.propose(release("", "example.com/web:2.0.0"))
	w.outside(files{"canary.yaml": replaced(web, "name: web", "name: canary")})
	next := w.commit(*w.commit(c.ID, model.StateSuperseded).SupersededBy, model.StateCommitted)
	equal(t, "files", next.Files, []string{"canary.yaml", "web.yaml"})
	w.wantFile("canary.yaml", replaced(web, "name: web", "name: canary", "1.0.0", "2.0.0"))
}

func TestChangeMadeOrRemovedMeanwhile(t *testing.T) {
	w := newWorld(t, shop())
	made, removed := w.propose(do("automate", webID)), w.propose(do("automate", cartID))
	w.outside(files{"web.yaml": annotated(web, automated)})
	tip := w.remote.Remove(t, "Retire the cart", "cart.yaml")
	w.refresh()
	moved, err := w.MovedFiles(t.Context(), removed)
	must(t, err)
	equal(t, "moved", moved, []string{"cart.yaml"})

	made = w.commit(made.ID, model.StateSuperseded)
	wantText(t, made.Note, "already")
	equal(t, "successor", made.SupersededBy, nil)
	wantText(t, w.commit(removed.ID, model.StateFailed).Note, cartID)
	w.wantEvents("", "superseded refused")
	equal(t, "tip", w.remote.Tip(t), tip)
}

func TestLockBetweenPreviewAndCommit(t *testing.T) {
	w := newWorld(t, shop())
	force := release(proxyID, "example.com/proxy:3.0.0")
	force.Operation.(op.Steps)[0].Force = true
	forced := w.propose(force)
	// The lock of a file: workload lands in a file that these changes do not touch.
	pending := []change.Change{
		w.propose(release(webID, "example.com/web:2.0.0")),
		w.propose(release(proxyID, "example.com/proxy:2.0.0")),
		w.propose(w.edit("edge/kustomization.yaml", "1.0.0", "2.0.0")),
	}
	tip := w.outside(files{
		"web.yaml":         annotated(web, locked),
		model.SettingsFile: "files:\n  edge/kustomization.yaml:\n    annotations:\n      " + locked + "\n",
	})
	for _, c := range pending {
		wantText(t, w.commit(c.ID, model.StateFailed).Note, "is locked")
		w.wantEvents(c.ID, "refused")
	}
	// Forcing does not cover a lock that the preview did not show.
	next := w.change(*w.commit(forced.ID, model.StateSuperseded).SupersededBy)
	equal(t, "caution", next.Preview.Cautions[0].Kind, model.CautionForced)
	equal(t, "tip", w.remote.Tip(t), tip)
	w.outside(files{"README.md": "Shop\n"})
	w.commit(next.ID, model.StateCommitted)
	w.wantFile("edge/kustomization.yaml", replaced(kustomization, "1.0.0", "3.0.0"))
}

func TestAcknowledgingDoesNotCarryOver(t *testing.T) {
	w := newWorld(t, shop())
	c := w.propose(w.edit("web.yaml", "  # peak load", ""))
	w.outside(files{"web.yaml": web + "# more\n"})
	stale := w.confirm(c.ID, api.Confirmation{AcceptLoss: true}, model.StateSuperseded)
	_, err := w.Commit(t.Context(), ops, *stale.SupersededBy, api.Confirmation{})
	wantError(t, err, change.ErrLossNotAccepted)
}

func TestDiscardAndRepropose(t *testing.T) {
	w := newWorld(t, shop())
	first := w.propose(do("lock", webID))
	second, err := w.Repropose(t.Context(), ops, first.ID, change.Amendment{Message: first.Message, LockReason: new("sale")})
	must(t, err)
	equal(t, "message", second.Message, "Lock "+webID+"\n\nsale")
	equal(t, "successor", w.commit(first.ID, model.StateSuperseded).SupersededBy, &second.ID)
	whole, err := w.Unfold(t.Context(), second)
	must(t, err)
	for _, section := range whole.Preview.Files[0].Sections {
		equal(t, "rows", len(section.Rows), section.Count)
	}

	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			_, err := w.Discard(t.Context(), ops, second.ID)
			wantError(t, err, nil)
		})
	}
	group.Wait()
	w.commit(second.ID, model.StateDiscarded)
	w.wantEvents("", "discarded")
	w.wantFile("web.yaml", web)

	done := w.apply(do("automate", webID))
	_, err = w.Discard(t.Context(), ops, done.ID)
	wantError(t, err, change.ErrClosed)
	_, err = w.Repropose(t.Context(), ops, done.ID, change.Amendment{})
	wantError(t, err, change.ErrClosed)
}

func TestRejectingHook(t *testing.T) {
	w := newWorld(t, shop())
	w.remote.Hook(t, "pre-receive", `printf 'frozen until Monday \377\000\n'; exit 1`)
	c := w.confirm(w.propose(do("automate", webID)).ID, api.Confirmation{Message: "Follow releases"}, model.StateFailed)
	wantText(t, c.Note, "frozen until Monday")
	wantText(t, w.lastEvent().Detail, "frozen until Monday")
	equal(t, "commit", c.CommitHash+w.lastEvent().CommitHash, "")
	equal(t, "can retry", c.CanRetry(), true)
	w.commit(c.ID, model.StateFailed)
	w.wantEvents("", "pushing failed")
	w.wantFile("web.yaml", web)

	w.remote.Hook(t, "pre-receive", "")
	w.commit(w.retry(c.ID).ID, model.StateCommitted)
	w.wantFile("web.yaml", annotated(web, automated))
	equal(t, "subject", w.git("log", "-1", "--format=%s"), "Follow releases")
}

func inCheckout(w *world) {
	w.location = w.remote.Clone(w.t)
	w.gitDir = w.location
}

func TestCheckout(t *testing.T) {
	w := newWorld(t, shop(), inCheckout)
	equal(t, "commits locally", w.CommitsLocally(), true)
	onDisk := func(name string) string {
		content, err := os.ReadFile(filepath.Join(w.location, name))
		must(t, err)
		return string(content)
	}
	must(t, os.WriteFile(filepath.Join(w.location, "cart.yaml"), []byte(cart+"# draft\n"), 0o644))

	w.apply(do("automate", webID))
	equal(t, "work tree", onDisk("web.yaml"), annotated(web, automated))
	equal(t, "status", w.git("status", "--porcelain"), " M cart.yaml")
	w.wantFile("web.yaml", web)

	dirty := w.commit(w.propose(do("automate", cartID)).ID, model.StateFailed)
	wantText(t, dirty.Note, "uncommitted changes to cart.yaml")
	w.wantEvents(dirty.ID, "refused")
	equal(t, "the draft", onDisk("cart.yaml"), cart+"# draft\n")

	w.git("commit", "--quiet", "--all", "--message", "Keep the draft")
	stale := w.commit(w.retry(dirty.ID).ID, model.StateSuperseded)
	w.commit(*stale.SupersededBy, model.StateCommitted)
	equal(t, "work tree", onDisk("cart.yaml"), annotated(cart, automated)+"# draft\n")
	equal(t, "status", w.git("status", "--porcelain"), "")
}

func TestClientThatHangsUpDoesNotStopItsCommit(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	c := w.propose(do("automate", webID))
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	server.onPush(func(p push) { hangUp(); p.pass() })
	result, err := w.Commit(ctx, ops, c.ID, api.Confirmation{})
	must(t, err)
	equal(t, "state", result.State, model.StateCommitted)
}
