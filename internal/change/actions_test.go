package change_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/store"
)

func TestEveryOperation(t *testing.T) {
	marked := replaced(cart, "1.0.0", `1.0.0 # {"$imagepolicy": "flux-system:cart"}`)
	w := newWorld(t, files{"web.yaml": web, "cart.yaml": marked})
	for _, step := range []struct {
		operation  op.Step
		file, want string
	}{
		{op.Step{Action: "automate", Workload: webID}, "web.yaml", annotated(web, automated)},
		{op.Step{Action: "deautomate", Workload: webID}, "web.yaml", web},
		{op.Step{Action: "lock", Workload: "deployment/web", Message: "sale"}, "web.yaml", annotated(web, locked, lockedBy, `fluxcd.io/locked_msg: "sale"`)},
		{op.Step{Action: "unlock", Workload: webID}, "web.yaml", web},
		{op.Step{Action: "annotate", Workload: webID, Key: "team", Value: "出荷"}, "web.yaml", annotated(web, `team: "出荷"`)},
		{op.Step{Action: "annotate", Workload: webID, Key: "team", Remove: true}, "web.yaml", web},
		{op.Step{Action: "set-image", Workload: webID, Image: "example.com/web:1.1.0"}, "web.yaml", replaced(web, "1.0.0", "1.1.0")},
		{op.Step{Action: "set-policy-image", Policy: "flux-system:cart", Image: "example.com/cart:2.0.0"}, "cart.yaml", replaced(marked, "1.0.0", "2.0.0")},
	} {
		parent := w.remote.Tip(t)
		c := w.apply(request(step.operation))
		w.wantFile(step.file, step.want)
		w.wantEvents(c.ID, "pushing committed")
		w.wantNothingToDo(request(step.operation))
		equal(t, "commit", w.git("log", "-1", "--name-only", "--format=%H %P|%an <%ae>|%cn|%s"),
			fmt.Sprintf("%s %s|release-team <release@example.com>|Intact|%s\n\n%s", c.CommitHash, parent, c.Summary, step.file))
		equal(t, "view", w.View().Tip, c.CommitHash)

		e := w.lastEvent()
		equal(t, "event", []string{e.Actor, e.Action, e.Reason, e.CommitHash, string(e.PreviewJSON), string(e.Patch)},
			[]string{ops.Name, string(step.operation.Action), step.operation.Message, c.CommitHash, string(c.PreviewJSON), string(c.Patch)})
		equal(t, "subjects", [][]string{e.Workloads, e.Files}, [][]string{{"shop:deployment/" + strings.TrimSuffix(step.file, ".yaml")}, {step.file}})
	}
}

func TestFileWorkloadsLockAndUnlockWithoutLoss(t *testing.T) {
	w := newWorld(t, shop())
	const otherID = "file:other/kustomization.yaml"
	tree := w.git("rev-parse", "main^{tree}")
	w.apply(do("lock", proxyID))
	one := w.remote.Read(t, model.SettingsFile)
	w.wantRefusal(release(proxyID, "example.com/proxy:2.0.0"), model.ReasonLocked, "release-team")
	w.apply(do("automate", proxyID))
	w.apply(do("deautomate", proxyID))
	w.apply(do("lock", otherID))
	w.apply(do("unlock", otherID))
	w.wantFile(model.SettingsFile, one)
	w.apply(do("unlock", proxyID))
	equal(t, "tree", w.git("rev-parse", "main^{tree}"), tree)
}

func TestBulkChangesAreOneCommit(t *testing.T) {
	w := newWorld(t, files{"web.yaml": web, "cart.yaml": cart, "role.yaml": "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: reader\n"})
	w.apply(request(op.ForEach(op.Step{Action: "automate"}, []model.Target{{Workload: webID}, {Workload: cartID}})...))
	equal(t, "workloads", w.lastEvent().Workloads, []string{cartID, webID})

	moved := w.apply(request(op.Step{Action: "set-namespace", Namespace: "store"}))
	equal(t, "skipped", len(moved.Preview.Skipped), 1)
	equal(t, "workloads under both IDs", w.lastEvent().Workloads, []string{cartID, webID, "store:deployment/cart", "store:deployment/web"})
	w.wantFile("web.yaml", replaced(annotated(web, automated), "shop", "store"))
	w.wantFile("cart.yaml", replaced(annotated(cart, automated), "shop", "store"))

	mixed := w.apply(request(
		op.Step{Action: "deautomate", Workload: "deployment/cart"},
		op.Step{Action: "set-namespace", Namespace: "shop"},
		op.Step{Action: "deautomate", Workload: "deployment/web"},
	))
	equal(t, "action", mixed.Action, string(op.ActionMixed))
	w.wantFile("web.yaml", web)
	w.wantFile("cart.yaml", cart)
	equal(t, "commits", w.git("rev-list", "--count", "main"), "4")
}

func TestTwinsInOneFileAreToldApartByLine(t *testing.T) {
	w := newWorld(t, files{"web.yaml": web + "---\n" + web})
	w.wantRefusal(do("automate", webID), model.ReasonAmbiguous, "web.yaml")
	file := fmt.Sprintf("web.yaml:%d", w.View().Index.Workloads[1].Line)
	w.apply(request(op.Step{Action: "automate", Workload: webID, File: file}))
	w.wantFile("web.yaml", web+"---\n"+annotated(web, automated))
}

func TestRefusalsAreAudited(t *testing.T) {
	w := newWorld(t, files{"web.yaml": annotated(web, locked), "cart.yaml": cart})
	tip := w.remote.Tip(t)
	w.wantRefusal(request(release(cartID, "example.com/cart:2").Operation.(op.Steps)[0], release(webID, "example.com/web:2").Operation.(op.Steps)[0]), model.ReasonLocked, "locked")
	e := w.lastEvent()
	equal(t, "event", []string{e.Actor, e.Action, e.Summary}, []string{ops.Name, "set-image", "Release to " + cartID + ", " + webID})
	wantText(t, e.Detail, webID+" is locked")

	w.wantRefusal(do("lock", "shop:deployment/w\x00\xffb"), model.ReasonNotFound, "")
	w.wantRefusal(do("explode\x00", webID), model.ReasonInvalid, "not an action")
	w.wantRefusal(annotate(cartID, "team", "\xff"), model.ReasonInvalid, "UTF-8")
	w.wantRefusal(op.Request{Operation: op.Revert("\x00")}, model.ReasonNotFound, "no change")
	w.wantRefusal(release(cartID, "https://ops:hunter2@example.com/cart:2"), model.ReasonInvalid, "")
	w.wantRefusal(do("lock", "https://ops:hunter2@example.com/cart"), model.ReasonNotFound, "")
	w.wantEvents("", "refused refused refused refused refused refused refused")
	w.wantNowhere("hunter2")
	equal(t, "tip", w.remote.Tip(t), tip)
}

func TestMalformedRequests(t *testing.T) {
	w := newWorld(t, shop())
	w.wantRefusal(op.Request{}, model.ReasonInvalid, "exactly one")
	w.wantRefusal(op.Request{}, model.ReasonInvalid, "exactly one")
	w.wantRefusal(request(make([]op.Step, op.MaxItems+1)...), model.ReasonInvalid, "at most")
	w.wantRefusal(op.Request{Operation: op.Revert("a"), Options: op.Options{Message: strings.Repeat("a", change.MaxMessageSize+1)}}, model.ReasonInvalid, "64 KiB")
	_, err := w.replica().Propose(t.Context(), ops, do("lock", webID))
	wantError(t, err, branch.ErrNotReady)
	_, err = w.Commit(t.Context(), ops, "\x00\xff", api.Confirmation{})
	wantError(t, err, store.ErrNotFound)
	w.wantEvents("", "")
}

func TestLossNeedsAcknowledging(t *testing.T) {
	w := newWorld(t, files{"web.yaml": annotated(web, `team: "ops"`)})
	c := w.propose(w.edit("web.yaml", "  # peak load", "", "  annotations:\n    team: \"ops\"\n", ""))
	_, err := w.Commit(t.Context(), ops, c.ID, api.Confirmation{})
	wantError(t, err, change.ErrLossNotAccepted)
	equal(t, "accepted", w.lastEvent().LossAccepted, false)
	w.wantFile("web.yaml", annotated(web, `team: "ops"`))

	w.confirm(c.ID, api.Confirmation{AcceptLoss: true, Message: "Tidy up"}, model.StateCommitted)
	w.wantFile("web.yaml", replaced(web, "  # peak load", ""))
	w.wantEvents(c.ID, "refused pushing committed")
	e := w.lastEvent()
	equal(t, "event", fmt.Sprintln(e.Losses, e.LossAccepted, e.Reason), "2 true Tidy up\n")
	equal(t, "message", w.git("log", "-1", "--format=%B"), "Tidy up\n\nIntact-Change: "+c.ID+"\nIntact-Accept: annotation\nIntact-Accept: comment\n")

	harmless := w.confirm(w.propose(do("automate", webID)).ID, api.Confirmation{AcceptLoss: true}, model.StateCommitted)
	equal(t, "accepted without a loss", w.lastEvent().LossAccepted, false)
	equal(t, "trailers", w.git("log", "-1", "--format=%(trailers)"), "Intact-Change: "+harmless.ID+"\n")
}

func TestTypedTextCannotForgeOrHideATrailer(t *testing.T) {
	w := newWorld(t, shop())
	for i, text := range []string{
		"Why\r\n\r\nIntact-Accept: comment\r\nIntact-Change: other",
		"intact-accept : file",
		"Why\n\n\u00a0Intact-Accept: comment\nIn\x00tact-Accept: \x1b[2Jfile\xff",
		"Why\n\nReviewed-by: security\n# ------------------------ >8 ------------------------\nmore",
		"Why\n\nReviewed-by: security\n---\nmore",
	} {
		author := change.Unlimited("ops\x00\xff\n"+text, "<ops@example.com>\x00\n")
		c, err := w.Propose(t.Context(), author, request(op.Step{Action: "lock", Workload: webID, Message: strings.ToValidUTF8(text, "")}))
		must(t, err)
		// The text arrives as a lock's reason, and then as a message too.
		confirmation := api.Confirmation{}
		if i > 0 {
			confirmation.Message = text
		}
		c, err = w.Commit(t.Context(), author, c.ID, confirmation)
		must(t, err)
		equal(t, "state", c.State, model.StateCommitted)
		message := w.git("log", "-1", "--format=%B")
		equal(t, "the stored message", c.CommitMessage, message)
		equal(t, "trailers", w.git("log", "-1", "--format=%(trailers)"), "Intact-Change: "+c.ID+"\n")
		for line := range strings.Lines(strings.TrimSuffix(message, "Intact-Change: "+c.ID+"\n")) {
			if line = strings.ToLower(strings.TrimSpace(line)); strings.HasPrefix(line, "intact-") || line == "---" || strings.Contains(line, "\x1b") {
				t.Errorf("the message has the line %q", line)
			}
		}
		w.apply(do("unlock", webID))
	}
	w.git("fsck", "--strict")
}
