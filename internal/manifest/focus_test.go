package manifest_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

func focusOn(t *testing.T, tree files, operations ...op) (*manifest.Index, *manifest.Result, error) {
	t.Helper()
	part, ok := manifest.Focus(tree, operations)
	if !ok {
		t.Fatalf("no focus for %+v", operations)
	}
	built := index(t, part)
	result, err := manifest.Plan(part, built, operations)
	return built, result, err
}

func TestFocusParsesOnlyWhatBearsOnTheWorkload(t *testing.T) {
	tree := files{
		"web.yaml": deployment("web", "", "example.com/web:1"), "cart.yaml": deployment("cart", "", "example.com/cart:1"),
		"kustomization.yaml": "resources: [web.yaml]\nimages:\n- {name: example.com/web, newTag: \"5\"}\n",
	}
	operation := release("deployment/web", "", "example.com/web:2")
	built, result, err := focusOn(t, tree, operation)
	if _, notFound := built.Find("deployment/cart", ""); err != nil || notFound == nil || len(result.Cautions) != 1 {
		t.Fatalf("got %+v, %v, and for the other workload %v", result, err, notFound)
	}
	tree["escaped.yaml"] = deployment(`"w\x65b"`, "", "example.com/other:1")
	_, _, err = focusOn(t, tree, operation)
	wantRefusal(t, err, manifest.ReasonAmbiguous, "escaped.yaml")

	for _, wide := range []op{release("", "", "example.com/web:2"), release("role/a:b", "", "example.com/web:2"), {Action: manifest.ActionSetNamespace, Workload: "deployment/web"}} {
		if _, ok := manifest.Focus(tree, []op{wide}); ok {
			t.Errorf("%+v cannot be focused on", wide)
		}
	}
}

func TestFocusGivesTheSamePlansOnTheCorpus(t *testing.T) {
	repositories := map[string]files{}
	for name, text := range corpus(t) {
		repository, path, _ := strings.Cut(name, "/")
		if repositories[repository] == nil {
			repositories[repository] = files{}
		}
		repositories[repository][path] = text
	}
	for _, tree := range repositories {
		wantSamePlans(t, tree)
	}
}

func wantSamePlans(t *testing.T, tree files) {
	whole := index(t, tree)
	for _, w := range whole.Workloads {
		// Neither is focused on, so both get the whole index.
		if strings.HasPrefix(w.ID, "file:") || strings.Contains(w.ID, "{{") {
			continue
		}
		operations := []op{release(w.ID, w.Containers[0].Name, "example.com/other:9"), {Action: manifest.ActionLock, Workload: w.ID}}
		operations[0].File, operations[1].File = w.Target().File, w.Target().File
		want, wantErr := manifest.Plan(tree, whole, operations)
		if _, got, err := focusOn(t, tree, operations...); !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
			t.Errorf("%s in %s: got %+v, %v\nwant %+v, %v", w.ID, w.File, got, err, want, wantErr)
		}
	}
}

func TestFocusGoesByWholeNames(t *testing.T) {
	operation := release("deployment/api", "", "example.com/web:2")
	tree := files{"api.yaml": deployment("api", "", "example.com/web:1"), "longer.yaml": deployment("api-gateway", "", "example.com/rapid:1"),
		"escapes.yaml": deployment("other", "", "example.com/web:1") + `# Application "\"caf\u00e9\" \u003c\n\x\`}
	if built, _, err := focusOn(t, tree, operation); err != nil || len(built.Workloads) != 1 {
		t.Errorf("got %+v, %v", built.Workloads, err)
	}
	for _, metadata := range []string{"{name: api}", `{"name":"api"}`, "{name: 'api'}", "{x: &n api, name: *n}", "\n  name:\tapi\r\n", "\n  name: >-\n    api\n", "\n  name: api",
		`{name: "\u0061pi"}`, `{name: "ap\U00000069"}`, `{x: "\\", name: "a\x70i"}`, "\n  name: \"a\\\n    pi\"", "\n  name: \"a\\\r\n    pi\""} {
		tree["twin.yaml"] = "apiVersion: apps/v1\nkind: Deployment\nspec: {containers: [{name: c, image: x}]}\nmetadata: " + metadata
		_, _, err := focusOn(t, tree, operation)
		wantRefusal(t, err, manifest.ReasonAmbiguous, "twin.yaml")
	}
}

func TestFocusKeepsAKustomizationKnownOnlyByItsGroup(t *testing.T) {
	tree := files{
		"a.yaml":    deployment("cart", "", "example.com/web:1"),
		"pins.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nresources: [a.yaml]\nimages: [{name: example.com/web, newTag: \"5\"}]\n",
	}
	if _, result, err := focusOn(t, tree, release("deployment/cart", "", "example.com/web:2")); err != nil || len(result.Cautions) != 1 {
		t.Errorf("got %+v, %v", result, err)
	}
}
