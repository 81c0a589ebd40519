package overlay_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/internal/trace"
)

import st "github.com/intact/intact/internal/snapshot/snapshottest"

// deployed has every field that reaches a cluster's workloads. Declarations and what they name only carry values there.
func deployed(t *testing.T, f st.Files) map[string]string {
	t.Helper()
	fields := map[string]string{}
	for _, b := range f.State(t).Builds {
		if b.Fault != nil {
			t.Fatal(b.Fault)
		}
		for _, o := range b.Objects {
			for _, l := range trace.LeavesOf(o.Text) {
				if o.Kind == "Deployment" || o.Kind == "Service" {
					fields[fmt.Sprint(b.Environment, " ", o.Key, " ", l.Path)] = fmt.Sprint(l.Kind, " ", l.Text)
				}
			}
		}
	}
	return fields
}

func anotherValue(random *rand.Rand, l trace.Leaf) editor.Value {
	switch image := model.SplitImage(l.Text); {
	case l.Kind == editor.KindBool:
		return editor.Bool(l.Text == "false")
	case l.Kind == editor.KindInt:
		return editor.Int(10 + random.Int64N(80))
	case image.Tag != "":
		return editor.String(fmt.Sprintf("%s:9.%d.0", image.Name, random.IntN(50)))
	}
	return editor.String(l.Text + "x")
}

func TestSettingARenderedFieldChangesThatFieldOrIsRefused(t *testing.T) {
	t.Parallel()
	f := st.TwoClusters().Replaced(t, "charts/app/templates/app.yaml", "  labels:\n    version: {{ $tag | quote }}\n", "")
	f["apps/base/web.yaml"] += "---\napiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  type: ClusterIP\n  ports:\n  - {name: http, port: &port 80, targetPort: *port}\n"
	f["apps/staging/kustomization.yaml"] = strings.Replace(f["apps/staging/kustomization.yaml"], "patches:\n",
		"patches:\n- target: {kind: Deployment}\n  patch: |\n    - {op: replace, path: /spec/minReadySeconds, value: 7}\n", 1)
	const rounds = 40
	random, edited := rand.New(rand.NewPCG(14, 1)), 0
	cache, before := snapshot.NewCache(snapshot.Options{}), deployed(t, f)
	for range rounds {
		opened := st.OK(cache.Open(t.Context(), f.Tree()))(t)
		environment := []string{"staging", "production"}[random.IntN(2)]
		state := st.OK(opened.State(t.Context(), environment))(t)
		type field struct {
			workload *snapshot.Workload
			text     []byte
			trace.Leaf
		}
		var fields []field
		for _, b := range state.Builds {
			for _, o := range b.Objects {
				for _, l := range trace.LeavesOf(o.Text) {
					// An object's identity is a field too, which only now and then needs showing.
					if (o.Kind == "Deployment" || o.Kind == "Service") && (l.Key(0) == "spec" || random.IntN(10) == 0) {
						fields = append(fields, field{cmp.Or(state.ByObject(environment)[b.Object(o.Key)], b.Describe(o)), o.Text, l})
					}
				}
			}
		}
		chosen := fields[random.IntN(len(fields))]
		key, wanted := chosen.workload.Object.File, st.OK(editor.Apply(chosen.text, editor.Set(chosen.Path, anotherValue(random, chosen.Leaf))))(t).Bytes
		goal := overlay.Goal{State: state, Environment: environment, Override: random.IntN(4) > 0, Objects: []overlay.Desired{
			{Workload: chosen.workload, FileChange: model.FileChange{Path: key, Before: chosen.text, After: wanted}},
		}}
		name, result := fmt.Sprint(environment, " ", key, " ", chosen.Path), &draft.Result{}
		_, err := overlay.Edit(t.Context(), opened, goal, result)
		if _, refused := model.AsRefusal(err); refused {
			t.Log(name, err)
			continue
		}
		st.OK(0, err)(t)
		node := st.OK(editor.Get(wanted, chosen.Path))(t)
		before[name], f = fmt.Sprint(node.Kind(), " ", node.Text()), f.After(result.Files)
		if after := deployed(t, f); !maps.Equal(before, after) {
			maps.DeleteFunc(after, func(field, text string) bool { return before[field] == text })
			t.Fatalf("setting %s to %s through %v gives %v", name, node.Text(), result.Paths(), after)
		}
		edited++
	}
	if t.Logf("%d of %d were edited", edited, rounds); edited < rounds/3 {
		t.Error("too many were refused")
	}
}
