package drift_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

const fromConfigMap = "valueFrom: {configMapKeyRef: {name: b, key: a}}"

func TestAdoptLeavesOneOfExclusiveFields(t *testing.T) {
	t.Parallel()
	inEnv := func(field string) string { return pod("env: [{name: X, " + field + "}]") }
	volume := func(source string) string { return object("v1", "Pod", "spec: {volumes: [{name: a, "+source+"}]}") }
	strategy := func(fields string) string { return object("apps/v1", "Deployment", "spec: {strategy: {"+fields+"}}") }
	budget := func(field string) string { return object("policy/v1", "PodDisruptionBudget", "spec: {"+field+"}") }
	release := func(field string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec: {"+field+"}")
	}
	for name, sides := range map[string][2]string{
		"value":     {inEnv(fromConfigMap), inEnv("value: a")},
		"valueFrom": {inEnv("value: a"), inEnv(fromConfigMap)},
		"reference": {inEnv(fromConfigMap), inEnv("valueFrom: {fieldRef: {fieldPath: a}}")},
		"probe":     {pod("livenessProbe: {httpGet: {port: 80}}"), pod("livenessProbe: {tcpSocket: {port: 80}}")},
		"volume":    {volume("emptyDir: {medium: Memory}"), volume("configMap: {name: a}")},
		"emptyDir":  {volume("configMap: {name: a}"), volume("emptyDir: {}")},
		"was empty": {volume("emptyDir: {}"), volume("configMap: {name: a}")},
		"recreate":  {strategy("type: RollingUpdate, rollingUpdate: {maxSurge: 1}"), strategy("type: Recreate")},
		"rolling":   {strategy("type: Recreate"), strategy("type: RollingUpdate, rollingUpdate: {maxSurge: 1}")},
		"budget":    {budget("minAvailable: 1"), budget("maxUnavailable: 1")},
		"chart":     {release("chart: {spec: {chart: a}}"), release("chartRef: {name: a}")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, start := range []files{{"prod/a.yaml": sides[0]}, underFlux("prune: true", sides[0])} {
				differences := start.compare(t, sides[1]).Differences
				if len(differences) == 0 {
					t.Fatal("no drift")
				}
				for _, d := range differences {
					if d.Path == "spec.strategy.rollingUpdate" && d.Live == nil {
						continue // a strategy is valid without it
					}
					tree := start.with("prod/a.yaml", sides[0])
					if tree.adopt(t, d); tree["prod/a.yaml"] != sides[1] {
						t.Errorf("%s gives %s", d.Path, tree["prod/a.yaml"])
					}
				}
			}
		})
	}
}

func wantRefusal(t *testing.T, tree files, a drift.Adoption, at model.Location, phrase string) {
	t.Helper()
	_, err := tree.plan(t, op.Adopt(a))
	if refusal, ok := model.AsRefusal(err); !ok || at.File != "" && (refusal.File != at.File || refusal.Line != at.Line) || !strings.Contains(refusal.Message, phrase) {
		t.Errorf("got %v, want %q at %s", err, phrase, at)
	}
}

func TestAdoptIsProvedInTheEnvironmentThatDiffers(t *testing.T) {
	t.Parallel()
	const image = "images:\n- name: example.com/cart\n  newTag: v9\n"
	live := edited(export(t, "kubectl.yaml"), "replicas: 2", "replicas: 3", "cart:1.0.0", "cart:v3")
	elsewhere := func(tree files) files {
		return tree.with("test/kustomization.yaml", "resources: [../base]\nnamespace: test\n")
	}
	offered := elsewhere(overlay("")).compare(t, live).Differences
	replicas, tag := *offered[0].Adoption, *offered[1].Adoption

	// Since the page was loaded, prod has come to override what test still takes from the base.
	patched := elsewhere(overlay("patches: [{path: patch.yaml}]"))
	wantRefusal(t, patched, replicas, model.Location{File: "prod/patch.yaml", Line: 4}, "no effect")
	wantRefusal(t, elsewhere(overlay("replicas:\n- name: cart\n  count: 7\n")), replicas, model.Location{File: "prod/kustomization.yaml", Line: 4}, "no effect")
	wantRefusal(t, elsewhere(overlay(image)), tag, model.Location{File: "prod/kustomization.yaml", Line: 4}, "no effect")
	wantRefusal(t, elsewhere(overlay("patches: [{path: absent.yaml}]")), replicas, model.Location{}, "does not build")

	// What another environment overrides is no obstacle, unless the request names none.
	inTest := edited(live, "namespace: shop", "namespace: test", "cart:v3", "cart:1.0.0")
	d := patched.only(t, inTest, "spec.replicas: 2 => 3")
	replicas.Goal = nil
	wantRefusal(t, patched, replicas, model.Location{File: "prod/patch.yaml", Line: 4}, "no effect")
	patched.adopt(t, d)
	wantDrift(t, patched.compare(t, inTest))
}

func TestValueIsNotAdoptedBesideAnOverlaysValueFrom(t *testing.T) {
	t.Parallel()
	tree := files{
		"base/a.yaml": pod("env: [{name: X}]"), "base/kustomization.yaml": "resources: [a.yaml]\n",
		"prod/patch.yaml": "# From the settings.\n" + pod("env: [{name: X, "+fromConfigMap+"}]"), "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\n",
	}
	differences := tree.compare(t, env("X", "a")).Differences
	if len(differences) != 2 {
		t.Fatalf("got %+v", differences)
	}
	for _, d := range differences {
		if d.Adoption != nil || !strings.Contains(d.Suggestion, "prod/patch.yaml:2") {
			t.Errorf("got %+v", d)
		}
	}
	wantRefusal(t, tree, drift.Adoption{Workload: "default:pod/web", File: "base/a.yaml", Path: "spec.containers[name=a].env[name=X].value", Value: json.RawMessage(`"a"`)},
		model.Location{File: "prod/patch.yaml", Line: 2}, "valueFrom beside value")
}

func TestAdoptKeepsVariablesAndCommitsNoSecret(t *testing.T) {
	t.Parallel()
	const variable = "spec.containers[name=a].env[name=X]"
	for _, test := range []struct{ git, path, value, phrase string }{
		{env("X", "${X}"), variable + ".value", `"a"`, "has a variable"},
		{env("X", "${X}"), "spec.containers", `[{"name": "a"}]`, "has a variable"},
		{env("X", "${X}"), variable + ".valueFrom", `{"fieldRef": {"fieldPath": "a"}}`, "has a variable"},
		{env("X", "<path:kv/db#url>"), variable + ".value", `"a"`, "placeholder"},
		{env("X", "a"), variable + ".value", `"${HOME}"`, "write it as $$"},
		{env("X", "a"), variable + ".value", `"(hidden)"`, "secret value"},
		{env("X", "a"), variable + ".value", `"pg://u:` + madeUp + `@a"`, "secret value"},
		{env("DB_PASSWORD", ""), "spec.containers[0].env[0].value", `"a"`, "secret value"},
	} {
		adoption := drift.Adoption{Workload: "default:pod/web", File: "prod/a.yaml", Path: test.path, Value: json.RawMessage(test.value)}
		wantRefusal(t, underFlux(fromSecret, test.git), adoption, model.Location{}, test.phrase)
	}
	if d := underFlux(fromSecret, env("X", "a")).compare(t, env("X", "${HOME}")).Differences; len(d) != 1 || d[0].Adoption != nil {
		t.Errorf("got %+v", d)
	}
}
