package op_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

// BenchmarkStepsPlan releases and locks every workload, at two sizes to show growth.
func BenchmarkStepsPlan(b *testing.B) {
	for _, count := range []int{1000, 4000} {
		many := stepsTree(fixture.Generated(count))
		var steps []op.Step
		for i := range count {
			id := fmt.Sprintf("shop:deployment/app-%d", i)
			steps = append(steps, stepsRelease(id, "app", "r.io/app:2.0.0"), op.Step{Action: model.ActionLock, Workload: id, User: "ops"})
		}
		steps = append(steps, op.Step{Action: model.ActionSetNamespace, Namespace: "store"})
		one := stepsTree{"all.yaml": strings.Join(slices.Collect(maps.Values(many)), "---\n")}
		for layout, tree := range map[string]stepsTree{"many files": many, "one file": one} {
			b.Run(fmt.Sprintf("%s/%d", layout, count), func(b *testing.B) {
				built := tree.open(b)
				for b.Loop() {
					if _, err := stepsPlan(b, built, op.Steps(steps)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
