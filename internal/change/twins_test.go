package change_test

import (
	"testing"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func TestNewPreviewAimsAtTheSameTwin(t *testing.T) {
	t.Parallel()
	const sep = "---\n"
	east, west := replaced(web, "name: app", "name: east"), replaced(web, "name: app", "name: west")
	released, scaled := replaced(west, "1.0.0", "2.0.0"), func(text string) string { return replaced(text, "replicas: 2", "replicas: 5") }
	oneFile, twoFiles := files{"a.yaml": east + sep + west}, files{"a.yaml": east, "b.yaml": west}
	set := func(file string) op.Request {
		return request(op.Step{Action: model.ActionSetImage, Workload: webID, File: file, Image: "example.com/web:2.0.0"})
	}
	selected := request(op.Step{Action: model.ActionSetImage, Selection: []model.Target{{Workload: webID}}, Image: "example.com/web:2.0.0"})
	for name, test := range map[string]struct {
		before       files
		request      op.Request
		pushed, want files
	}{
		"pushed down":     {oneFile, set("a.yaml:16"), files{"a.yaml": cart + sep + east + sep + west}, files{"a.yaml": cart + sep + east + sep + released}},
		"swapped":         {oneFile, set("a.yaml:16"), files{"a.yaml": west + sep + east}, files{"a.yaml": released + sep + east}},
		"edited":          {oneFile, set("a.yaml:16"), files{"a.yaml": cart + sep + scaled(east) + sep + scaled(west)}, files{"a.yaml": cart + sep + scaled(east) + sep + scaled(released)}},
		"twin deleted":    {oneFile, set("a.yaml:16"), files{"a.yaml": west}, files{"a.yaml": released}},
		"deleted":         {oneFile, set("a.yaml:16"), files{"a.yaml": cart + sep + east}, nil},
		"swapped, edited": {oneFile, set("a.yaml:16"), files{"a.yaml": scaled(west) + sep + scaled(east)}, nil},
		"files swapped":   {twoFiles, set("b.yaml"), files{"a.yaml": west, "b.yaml": east}, nil},
		"files edited":    {twoFiles, set("b.yaml"), files{"a.yaml": scaled(east), "b.yaml": scaled(west)}, files{"a.yaml": scaled(east), "b.yaml": scaled(released)}},
		"replaced":        {files{"b.yaml": west}, selected, files{"a.yaml": east}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, test.before)
			confirmed, revised := w.propose(test.request), w.propose(test.request)
			w.becomes(test.pushed)
			if test.want == nil {
				_, err := w.Repropose(t.Context(), ops, revised.ID, change.Amendment{})
				if _, refused := model.AsRefusal(err); !refused {
					t.Errorf("revising gave %v", err)
				}
				w.commit(confirmed.ID, model.StateFailed)
				if _, err = w.Repropose(t.Context(), ops, confirmed.ID, change.Amendment{}); err == nil {
					t.Error("the retry has a preview")
				}
				return
			}
			patch := w.retry(revised.ID).Patch
			successor := w.change(*w.commit(confirmed.ID, model.StateSuperseded).SupersededBy)
			equal(t, "patch", string(successor.Patch), string(patch))
			w.commit(successor.ID, model.StateCommitted)
			equal(t, "tree", w.tree(), test.want)
		})
	}
}

func TestAnnotationOfAnotherKindDoesNotUnpinTheRest(t *testing.T) {
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"
	w := newWorld(t, files{"service.yaml": service, "b.yaml": web})
	proposed := w.propose(request(op.Step{Action: model.ActionAnnotate, Workload: "service/web", Key: "a", Value: "b"}, op.Step{Action: model.ActionLock, Workload: webID}))
	w.becomes(files{"service.yaml": service, "a.yaml": replaced(web, "peak load", "another")})
	wantText(t, w.commit(proposed.ID, model.StateFailed).Note, "not found in b.yaml")
}
