package change_test

import (
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

// savedAs are the ways in which people's editors write a file.
var savedAs = map[string]func(string) string{
	"lf.yaml":    func(text string) string { return text },
	"crlf.yaml":  crlf,
	"bom.yaml":   func(text string) string { return "\uFEFF" + crlf(text) },
	"open.yaml":  func(text string) string { return strings.TrimSuffix(text, "\n") },
	"mixed.yaml": func(text string) string { return replaced(text, "Deployment\n", "Deployment\r\n") },
}

func TestEditKeepsHowAFileWasSaved(t *testing.T) {
	tail := strings.Repeat("# 注意\n", 30)
	content := files{}
	for path, save := range savedAs {
		content[path] = save(web + tail + "# end\n")
	}
	w := newWorld(t, content)
	pairs := []string{"# Owned", "# New first line.\n# Owned", "replicas: 2  # peak load\n", "replicas: 3  # peak load\n  paused: true\n", "# end", "# end\n# new last line"}
	for path, save := range savedAs {
		w.wantNothingToDo(w.edit(path))
		// A failed edit keeps no file, so its retry is rebuilt from the preview.
		w.remote.Hook(t, "pre-receive", "exit 1")
		failed := w.commit(w.propose(w.edit(path, pairs...)).ID, model.StateFailed)
		w.remote.Hook(t, "pre-receive", "")
		again := w.retry(failed.ID)
		equal(t, "the patch of the retry", string(again.Patch), string(failed.Patch))
		w.commit(again.ID, model.StateCommitted)
		w.wantFile(path, save(replaced(web+tail+"# end\n", pairs...)))
	}
	e := w.lastEvent()
	equal(t, "event", append(e.Workloads, e.Action), []string{webID, string(op.ActionEdit)})
}

func TestEditMeetsAnOutsideEdit(t *testing.T) {
	w := newWorld(t, shop())
	merging, clashing, orphan := w.edit("web.yaml", "replicas: 2", "replicas: 3"), w.edit("web.yaml", "1.0.0", "3.0.0"), w.edit("cart.yaml", "1.0.0", "3.0.0")
	untouched, previewed := w.edit("web.yaml"), w.propose(clashing)
	w.outside(files{"web.yaml": replaced(web, "1.0.0", "2.0.0")})
	w.remote.Remove(t, "Retire the cart", "cart.yaml")

	wantText(t, w.commit(previewed.ID, model.StateFailed).Note, "web.yaml: line 13: someone else changed this line")
	w.wantRefusal(clashing, model.ReasonRefused, "line 13")
	w.wantRefusal(orphan, model.ReasonNotFound, "cart.yaml")
	w.wantNothingToDo(untouched)
	w.apply(merging)
	w.wantFile("web.yaml", replaced(web, "1.0.0", "2.0.0", "replicas: 2", "replicas: 3"))
}

func TestReplicaThatLagsFetchesFirst(t *testing.T) {
	w := newWorld(t, shop())
	lagging := w.replica()
	_, err := lagging.Refresh(t.Context())
	must(t, err)
	_, err = lagging.Propose(t.Context(), ops, revert(w.apply(do("automate", webID))))
	must(t, err)
	w.apply(do("automate", cartID))
	c, err := lagging.Propose(t.Context(), ops, w.edit("cart.yaml", "1.0.0", "2.0.0"))
	must(t, err)
	w.commit(c.ID, model.StateCommitted)
	w.wantFile("cart.yaml", annotated(replaced(cart, "1.0.0", "2.0.0"), automated))
}

func TestEditCannotGetRoundALock(t *testing.T) {
	w := newWorld(t, files{"web.yaml": annotated(web, locked)})
	for _, pairs := range [][]string{
		{"1.0.0", "2.0.0"},
		{"1.0.0", "2.0.0", locked, `team: "ops"`},
		{"name: web", "name: web2"},
		{"      - name: app\n", "      - {name: extra, image: example.com/extra:1}\n      - name: app\n"},
	} {
		w.wantRefusal(w.edit("web.yaml", pairs...), model.ReasonLocked, webID+" is locked")
		equal(t, "workloads", w.lastEvent().Workloads, []string{webID})
	}
	w.apply(w.edit("web.yaml", "replicas: 2", "replicas: 3"))

	force := w.edit("web.yaml", "1.0.0", "2.0.0")
	force.Force = true
	equal(t, "caution", w.apply(force).Preview.Cautions[0].Text, webID+" is locked, and this change alters its images; the lock is overridden, and stays.")
	w.wantFile("web.yaml", annotated(replaced(web, "1.0.0", "2.0.0", "replicas: 2", "replicas: 3"), locked))
}

func TestEditRefusals(t *testing.T) {
	w := newWorld(t, files{"web.yaml": web, "deploy.sh": "true\n", ".github/workflows/ci.yaml": "on: push\n"})
	w.wantRefusal(w.edit("web.yaml", "  replicas", "\treplicas"), model.ReasonRefused, "web.yaml: line 8: invalid YAML")
	w.wantRefusal(w.edit("web.yaml", "peak", "\x00"), model.ReasonRefused, "line 8")
	w.wantRefusal(w.edit("web.yaml", "peak", "\xff"), model.ReasonRefused, "line 8")
	tip := w.View().Tip
	for _, path := range []string{"deploy.sh", ".github/workflows/ci.yaml", "new.yaml", "../web.yaml", ""} {
		w.wantRefusal(op.Request{Operation: op.Edit{Path: path, Base: tip, Content: "a: 1\n"}}, model.ReasonNotFound, "no such manifest")
	}
	w.wantRefusal(op.Request{Operation: op.Edit{Path: "web.yaml"}}, model.ReasonInvalid, `"base"`)
	for _, base := range []string{strings.Repeat("1", 40), w.git("rev-parse", "main^{tree}")} {
		w.wantRefusal(op.Request{Operation: op.Edit{Path: "web.yaml", Base: base}}, model.ReasonRefused, "in the repository")
	}
	equal(t, "tip", w.remote.Tip(t), tip)
}

func TestBrokenFileCanBeFixed(t *testing.T) {
	w := newWorld(t, files{"web.yaml": replaced(web, "  replicas", "\treplicas")})
	w.wantNothingToDo(w.edit("web.yaml"))
	fix := w.applyWithLoss(w.edit("web.yaml", "\treplicas", "  replicas"))
	w.wantFile("web.yaml", web)
	equal(t, "problems and workloads", []int{len(w.View().Index.Problems), len(w.View().Index.Workloads)}, []int{0, 1})
	w.wantRefusal(revert(fix), model.ReasonRefused, "invalid YAML")
}

func TestEmptiedFileStays(t *testing.T) {
	w := newWorld(t, shop())
	emptied := w.applyWithLoss(w.edit("web.yaml", web, ""))
	w.wantFile("web.yaml", "")
	filled := w.apply(revert(emptied))
	w.wantFile("web.yaml", web)
	w.applyWithLoss(revert(filled))
	w.wantFile("web.yaml", "")
}
