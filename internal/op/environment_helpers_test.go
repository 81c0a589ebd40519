package op_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

func environmentSteps(environment string, steps ...op.Step) op.Request {
	return op.Request{Operation: op.Steps(steps), Options: op.Options{Environment: environment}}
}

func environmentRelease(environment, workload, image string) op.Request {
	return environmentSteps(environment, op.Step{Action: model.ActionSetImage, Workload: workload, Image: image})
}

func environmentOverride(r op.Request) op.Request {
	r.Override = true
	return r
}

func environmentTagged(tag string) string {
	return "images:\n- name: example.com/web\n  newTag: " + tag + "\n"
}

// environmentPlan plans on some files. commits are the trees of a history, the oldest first.
func environmentPlan(t *testing.T, f st.Files, request op.Request, commits ...st.Files) (*plan.Plan, error) {
	t.Helper()
	st.OK(0, request.Validate())(t)
	in := op.Input{Snapshot: f.Open(t), Request: request}
	in.Log = func(_ context.Context, names []string) (log [][]model.FileChange, _ error) {
		before := filetree.Memory{}
		for _, commit := range commits {
			var changes []model.FileChange
			after := commit.Tree()
			for _, name := range names {
				if !bytes.Equal(before[name], after[name]) {
					changes = append(changes, model.FileChange{Path: name, Before: before[name], After: after[name]})
				}
			}
			if before = after; changes != nil {
				log = slices.Insert(log, 0, changes)
			}
		}
		return log[:min(len(log), op.MaxLogged)], nil
	}
	return plan.Make(t.Context(), plan.Input{Input: in, Caller: access.Owner()})
}

func environmentApply(t *testing.T, f st.Files, request op.Request) st.Files {
	t.Helper()
	return f.After(st.OK(environmentPlan(t, f, request))(t).Files)
}

func environmentPromote(t *testing.T, f st.Files, workloads ...string) (*plan.Plan, error) {
	t.Helper()
	promotion := op.Promote{From: "staging", To: op.Names{"production"}}
	for _, id := range workloads {
		promotion.Workloads = append(promotion.Workloads, model.Target{Workload: id})
	}
	return environmentPlan(t, f, op.Request{Operation: promotion})
}

func environmentWantFiles(t *testing.T, got, want st.Files) {
	t.Helper()
	for name := range got.With(want) {
		if got[name] != want[name] {
			t.Errorf("%s is\n%s\nwant\n%s", name, got[name], want[name])
		}
	}
}

func environmentRows(t *testing.T, f st.Files) (rows []string) {
	for _, row := range f.State(t).Matrix().Rows {
		cells := []string{row.Workload + " (" + row.Copy + ")"}
		for _, cell := range row.Cells {
			cells = append(cells, strings.TrimSpace(model.SplitImage(cell.Image).Tag+" "+cell.Behind))
		}
		rows = append(rows, strings.Join(cells, " |"))
	}
	return rows
}
