package op_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/intact/intact/internal/catalog"
	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/yamlsrc"
)

func TestStepsPastTheLimitsIsAProblemAndARefusal(t *testing.T) {
	t.Parallel()
	levels := []string{"l0: &l0 [a]"}
	for i := 1; i < 40; i++ {
		levels = append(levels, fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]", i, i-1))
	}
	laughs := strings.Join(levels, "\n")
	merges := strings.NewReplacer("[a]", "{a: b}", "[", "{<<: [", "]", "]}").Replace(laughs)
	for name, test := range map[string]struct{ extra, phrase string }{
		"size":        {"#" + strings.Repeat("x", yamlsrc.MaxFileSize), "16 MiB"},
		"nesting":     {"a: " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000), "200"},
		"aliases":     {laughs, "1,000,000"},
		"merges":      {merges, "1,000,000"},
		"own anchor":  {"a: &a {containers: [*a]}", "its own anchor"},
		"own merging": {"a: &a {<<: *a}", "its own anchor"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := stepsTree{"a.yaml": fixture.Deployment("web", "", "web:1") + test.extra, "b.yaml": fixture.Deployment("api", "", "api:1")}
			tree.refuses(t, model.ReasonNotFound, test.phrase, stepsRelease(fixture.Web, "", "web:2"))
			if _, result := tree.apply(t, stepsRelease("deployment/api", "", "api:2")); len(result.Files) != 1 {
				t.Errorf("changed %d files", len(result.Files))
			}
		})
	}
}

func TestStepsConcurrentUse(t *testing.T) {
	t.Parallel()
	var indexer catalog.Indexer
	var group sync.WaitGroup
	tree := stepsTree(fixture.Generated(20))
	shared := tree.open(t)
	for range 8 {
		group.Go(func() {
			_, indexErr := indexer.Index(t.Context(), tree)
			result, err := stepsPlan(t, shared, op.Steps{stepsRelease("", "", "r.io/proxy:2"), {Action: model.ActionSetNamespace, Namespace: "new"}})
			if err != nil || indexErr != nil || len(result.Files) != 20 {
				t.Error(err, indexErr)
			}
		})
	}
	group.Wait()
}

func TestStepsPlanNoticesAStaleIndex(t *testing.T) {
	t.Parallel()
	stale := stepsTree{"a.yaml": fixture.Deployment("web", "", "web:1")}.open(t)
	stale.Tree = stepsTree{"a.yaml": fixture.Deployment("web", fixture.Locked, "web:1")}
	_, err := stepsPlan(t, stale, op.Steps{stepsRelease(fixture.Web, "", "web:2")})
	fixture.WantRefusal(t, err, model.ReasonRefused, "changed while")
}
