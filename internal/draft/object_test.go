package draft_test

import (
	"slices"
	"testing"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/draft"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
)

func TestEditObject(t *testing.T) {
	t.Parallel()
	before, after := fixture.Sides(fixture.Deployment("api", "", "api:1") + "---\n" + fixture.Deployment("web", "  labels: {team: «a|b»}\n", "web:1"))
	tree, target := fixture.Files{"a.yaml": before}, model.Target{Workload: fixture.Web, File: "a.yaml"}
	set := func(keys ...string) (*draft.Result, error) {
		return draft.EditObject(tree, fixture.Index(t, tree), target, "Edit", func(_ editor.Node, root editor.Path) ([]editor.Edit, error) {
			return []editor.Edit{editor.Set(root.Join(editor.Keys(keys...)...), editor.String("b"))}, nil
		})
	}
	result, err := set("metadata", "labels", "team")
	if err != nil || string(result.Files[0].After) != after || !slices.Equal(result.Touched, []model.Target{target}) {
		t.Errorf("%+v, %v", result, err)
	}
	_, err = set("metadata", "name")
	fixture.WantRefusal(t, err, model.ReasonInvalid, "identity")
}
