package change_test

import (
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

const secondBlock = "\n  annotations:\n    team: shop\nspec:\n"

func TestNoRequestWritesADuplicateKey(t *testing.T) {
	const cause = "the duplicate key metadata.annotations hides the one on line"
	owned := annotated(web, "owner: ops")
	w := newWorld(t, files{"web.yaml": owned, "cart.yaml": cart})
	w.wantRefusal(w.edit("web.yaml", "\nspec:\n", secondBlock), model.ReasonRefused, cause)

	content := replaced(owned, "\nspec:\n", secondBlock)
	upload := op.Upload{Base: w.remote.Tip(t), Files: []op.UploadedFile{{Path: "web.yaml", Content: &content}}}
	w.wantRefusal(op.Request{Operation: upload, Options: op.Options{Force: true}}, model.ReasonRefused, "web.yaml:")

	// Each of two edits adds the block once, on lines that do not touch.
	const conflict = "cart.yaml: line 5: someone else changed"
	mine := w.edit("cart.yaml", "\nspec:\n", secondBlock)
	proposed := w.propose(mine)
	theirs := replaced(cart, "metadata:\n", "metadata:\n  annotations:\n    owner: ops\n")
	w.outside(files{"cart.yaml": theirs})
	w.commit(proposed.ID, model.StateFailed)
	wantText(t, w.lastEvent().Detail, conflict)
	w.wantRefusal(mine, model.ReasonRefused, conflict)
	w.wantFile("cart.yaml", theirs)
}

func TestAnOldDuplicateKeyBlocksNoOtherChange(t *testing.T) {
	twice := replaced(annotated(web, "owner: ops"), "\nspec:\n", secondBlock)
	w := newWorld(t, files{"web.yaml": twice})
	w.apply(release(webID, "example.com/web:1.1.0"))
	w.apply(w.edit("web.yaml", "team: shop", "team: store"))
	w.wantFile("web.yaml", replaced(twice, "1.0.0", "1.1.0", "team: shop", "team: store"))
}
