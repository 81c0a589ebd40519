package drift_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
)

func (f files) plan(t *testing.T, operation op.Operation) (*draft.Result, error) {
	t.Helper()
	made, err := plan.Make(t.Context(), plan.Input{Caller: access.Owner(), Input: op.Input{Snapshot: f.snapshot(t), Request: op.Request{Operation: operation}}})
	if err != nil {
		return nil, err
	}
	return &made.Result.Result, nil
}

func (f files) adopt(t *testing.T, d drift.Difference) *draft.Result {
	t.Helper()
	if d.Adoption == nil {
		t.Fatalf("%s cannot be adopted", d.Path)
	}
	result, err := f.plan(t, op.Adopt(*d.Adoption))
	check(t, err)
	f.write(result)
	return result
}

func (f files) ignore(t *testing.T, d drift.Difference) *draft.Result {
	t.Helper()
	result, err := f.plan(t, op.IgnoreDrift(d.Ignore))
	check(t, err)
	f.write(result)
	return result
}

func TestEachButtonSettlesItsDifferenceAndNoOther(t *testing.T) {
	t.Parallel()
	for name, press := range map[string]func(files, *testing.T, drift.Difference) *draft.Result{"adopt": files.adopt, "ignore": files.ignore} {
		for _, test := range comparisonCases(t) {
			if len(test.want) == 0 {
				continue
			}
			t.Run(name+"/"+test.name, func(t *testing.T) {
				t.Parallel()
				tree := files{"app.yaml": test.git}
				for i, d := range tree.compare(t, test.live).Differences {
					press(tree, t, d)
					report := tree.compare(t, test.live)
					if wantDrift(t, report, test.want[i+1:]...); len(report.Problems)+len(report.Unmatched) > 0 {
						t.Errorf("problems %v, unmatched %v", report.Problems, report.Unmatched)
					}
					if again := press(tree, t, d); len(again.Files) > 0 {
						t.Errorf("a second press gives\n%s", again.Files[0].After)
					}
				}
			})
		}
	}
}

func TestAdoptChangesOnlyTheValue(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ live, git []string }{
		{[]string{"replicas: 2", "replicas: 5"}, []string{"replicas: 2", "replicas: 5"}},
		{[]string{"value: live", "value: test"}, []string{"'live'", "'test'"}},
		{[]string{"memory: 1Gi", "memory: 2Gi"}, []string{"1024Mi", "2Gi"}},
		{[]string{"annotations:\n", "annotations:\n      tier: \"1\"\n"}, []string{"  namespace: shop\n", "  namespace: shop\n  annotations:\n    tier: \"1\"\n"}},
		{[]string{"env:\n", "env:\n          - {name: LOUD, value: \"on\"}\n"}, []string{"'live'\n", "'live'\n        - name: LOUD\n          value: \"on\"\n"}},
	} {
		tree := files{"cart.yaml": cart}
		tree.adopt(t, tree.compare(t, edited(export(t, "kubectl.yaml"), test.live...)).Differences[0])
		if want := edited(cart, test.git...); tree["cart.yaml"] != want {
			t.Errorf("got\n%s\nwant\n%s", tree["cart.yaml"], want)
		}
	}
}

func TestAdoptedRemovalOfAnAnnotationIsIntended(t *testing.T) {
	t.Parallel()
	tree := files{"cart.yaml": edited(cart, "  namespace: shop\n", "  namespace: shop\n  annotations:\n    example.com/team: a\n")}
	result := tree.adopt(t, tree.compare(t, export(t, "kubectl.yaml")).Differences[0])
	if tree["cart.yaml"] != cart || len(result.Removed) != 1 || result.Removed[0].Key != "example.com/team" {
		t.Errorf("removed %+v, leaving\n%s", result.Removed, tree["cart.yaml"])
	}
}

func TestAdoptRefuses(t *testing.T) {
	t.Parallel()
	const id = "shop:deployment/cart"
	tree := files{
		"cart.yaml":   edited(cart, "  name: cart\n", "  name: cart\n  annotations: {fluxcd.io/locked: 'true'}\n"),
		"secret.yaml": object("v1", "Secret", "data: {a: Yg==}"),
	}
	for phrase, adoption := range map[string]drift.Adoption{
		"locked":           {Workload: id, Path: "spec.template.spec.containers[name=app].image", Value: json.RawMessage(`"other:1"`)},
		"identity":         {Workload: id, Path: "metadata.name", Value: json.RawMessage(`"till"`)},
		"not the path":     {Workload: id, Value: json.RawMessage("1")},
		"one JSON value":   {Workload: id, Path: "spec.replicas"},
		"needs a workload": {Container: "app", Value: json.RawMessage(`"other:1"`)},
		"into a Secret":    {Workload: "default:secret/web", Path: "data.a", Value: json.RawMessage(`"Yw=="`)},
	} {
		_, err := tree.plan(t, op.Adopt(adoption))
		if _, refused := errors.AsType[*model.Refusal](err); !refused || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want a refusal with %q", err, phrase)
		}
	}
}

func TestIgnoreWritesAScopedRule(t *testing.T) {
	t.Parallel()
	const rule = "    - path: spec." + maxScale + "\n      kind: Service\n      namespace: default\n      name: hello\n"
	const kept = "# Ours.\ndrift:\n  ignore:\n    - spec.template.spec  # noisy\n"
	for before, want := range map[string]string{"": "# Settings of Intact, and the state of files that cannot carry annotations.\ndrift:\n  ignore:\n" + rule, kept: kept + rule} {
		tree := files{"hello.yaml": hello}
		if before != "" {
			tree[model.SettingsFile] = before
		}
		tree.ignore(t, tree.compare(t, export(t, "cloud-run.yaml")).Differences[0])
		if got := tree[model.SettingsFile]; got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
