package op_test

import (
	"slices"
	"strings"
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func TestStepsSetNamespace(t *testing.T) {
	t.Parallel()
	const (
		moves, gains = "namespace: «old|new»", "«|, namespace: new»"
		rbac         = "rbac.authorization.k8s.io/v1 "
		dependsOn    = "annotations: {config.kubernetes.io/depends-on: "
	)
	account, service := fixture.Object("v1 ServiceAccount", "name: bot, "+moves, ""), fixture.Object("v1 Service", "name: hook, "+moves, "")
	crd := func(kind, scope string) string {
		return fixture.Object("apiextensions.k8s.io/v1 CustomResourceDefinition", "name: "+kind, "spec: {group: x.io, scope: "+scope+", names: {kind: "+kind+"}}\n")
	}
	binding := func(namespace string) string {
		return fixture.Object(rbac+"ClusterRoleBinding", "name: b", "subjects:\n- {kind: ServiceAccount, name: bot, "+namespace+"}\n")
	}
	for name, test := range map[string]struct {
		tree    stepsTree
		step    op.Step
		skipped []string
	}{
		"known kinds": {tree: stepsTree{"a": account + fixture.Object("batch/v1 Job", "name: j"+gains, "") + fixture.Object("v1 Secret", "name: s, namespace: new", "")}},
		"cluster-scoped": {stepsTree{"a": account + fixture.Object(rbac+"ClusterRole", "name: r, namespace: stray", "")},
			op.Step{}, []string{"cluster-scoped"}},
		"unknown kinds": {stepsTree{"a": fixture.Object("x.io/v1 Widget", "name: a, "+moves, "") + fixture.Object("x.io/v1 Service", "name: b", "")},
			op.Step{}, []string{"unknown kind"}},
		"definitions outside the paths": {stepsTree{"crds": crd("Widget", "Namespaced") + crd("Planet", "Cluster"),
			"app/a": fixture.Object("x.io/v1 Widget", "name: a"+gains, "") + fixture.Object("x.io/v1 Planet", "name: b, namespace: old", "")},
			op.Step{Paths: []string{"./app/"}}, []string{"Planet is cluster-scoped"}},
		"list items": {tree: stepsTree{"a": "kind: List\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: a" + gains + "}}\n"}},
		"Namespace objects": {stepsTree{"a": account + fixture.Object("v1 Namespace", "name: «old|new»", "") + fixture.Object("v1 Namespace", "name: other", "")},
			op.Step{}, []string{"not the namespace being left"}},
		"left alone": {stepsTree{"a": account + fixture.Object("v1 ConfigMap", "name: a, namespace: x, annotations: {config.kubernetes.io/local-config: 'true'}", "") +
			fixture.Object("v1 ConfigMap", "name: b, "+moves+", annotations: {config.kubernetes.io/local-config: 'false'}", "") +
			fixture.Object("kpt.dev/v1alpha1 ResourceGroup", "name: c, namespace: y", "")},
			op.Step{}, []string{"local-config", "inventory"}},
		"from": {stepsTree{"a": account + fixture.Object("v1 Pod", "name: a, namespace: other", "") + fixture.Object("v1 Pod", "name: b", "")},
			op.Step{From: "old"}, []string{"it is in other", "names no namespace"}},
		"from default": {tree: stepsTree{"a": fixture.Object("v1 Pod", "name: b"+gains, "")}, step: op.Step{From: "default"}},
		"subjects": {stepsTree{"a": account + fixture.Object(rbac+"RoleBinding", "name: b, "+moves, "subjects:\n- {kind: ServiceAccount, name: bot, "+moves+"}\n"+
			"- {kind: ServiceAccount, name: bot}\n- {kind: User, name: bot, namespace: old}\n- {kind: User, name: 'system:serviceaccount:«old|new»:bot'}\n"+
			"- {kind: ServiceAccount, name: absent, namespace: old}\n")},
			op.Step{}, []string{"ServiceAccount absent stays in old"}},
		"account that had no namespace": {tree: stepsTree{"a": fixture.Object("v1 ServiceAccount", "name: bot"+gains, "") + binding("namespace: «default|new»")}},
		"implied subject of a binding that stays": {tree: stepsTree{"a": account + fixture.Object(rbac+"RoleBinding", "name: b, namespace: old", "subjects:\n- {kind: ServiceAccount, name: bot"+gains+"}\n")},
			step: op.Step{Selection: []model.Target{{Workload: "serviceaccount/bot"}}}},
		"services": {tree: stepsTree{"a": service, "b": fixture.Object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", "name: w",
			"webhooks:\n- clientConfig: {service: {name: hook, "+moves+"}}\n- clientConfig: {service: {name: hook, namespace: other}}\n- clientConfig: {url: x}\n") +
			fixture.Object("apiregistration.k8s.io/v1 APIService", "name: a", "spec: {service: {name: hook, "+moves+"}}\n") +
			fixture.Object("apiextensions.k8s.io/v1 CustomResourceDefinition", "name: c", "spec: {conversion: {webhook: {clientConfig: {service: {name: hook, "+moves+"}}}}}\n")}},
		"depends-on": {tree: stepsTree{"a": service + fixture.Object("v1 Namespace", "name: «old|new»", "") + fixture.Object("apps/v1 Deployment", "name: d, "+moves+", "+dependsOn+
			"'/namespaces/«old|new»/Service/hook, apps/namespaces/other/Deployment/db,/Namespace/«old|new»'}", "")}},
		"reference outside the paths": {stepsTree{"app/a": account, "apple/b": binding("namespace: old")},
			op.Step{Paths: []string{"app"}}, []string{"outside the given paths"}},
		"reference outside a selection": {tree: stepsTree{"a": account + fixture.Object("v1 Pod", "name: p, namespace: old", ""), "b": binding(moves)},
			step: op.Step{Selection: []model.Target{{Workload: "old:serviceaccount/bot"}}}},
		"reference to one of two copies": {stepsTree{"a": account, "copy": fixture.Object("v1 ServiceAccount", "name: bot, namespace: old", ""), "b": binding("namespace: old")},
			op.Step{Selection: []model.Target{{Workload: "old:serviceaccount/bot", File: "a.yaml"}}}, []string{"another copy"}},
		"alias follows its anchor": {tree: stepsTree{"a": "kind: List\nitems:\n- {kind: Pod, metadata: {name: a, namespace: &n «old|new»}}\n- {kind: Pod, metadata: {name: b, namespace: *n}}\n"}},
		"kustomization and unreadable file": {stepsTree{"a": account, "broken": "a: [", "kustomization": "namespace: old\n"},
			op.Step{}, []string{"cannot be read", "sets the namespace old"}},
		"object without a name": {stepsTree{"a": account + fixture.Object("v1 Pod", "namespace: old", "")}, op.Step{}, []string{"this Pod has no name"}},
		"one ID in separate builds": {tree: stepsTree{"dev/a": service, "dev/kustomization": "resources: [a.yaml]\n",
			"prod/a": fixture.Object("v1 Service", "name: hook, namespace: new", ""), "prod/kustomization": "resources: [a.yaml]\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			test.step.Action, test.step.Namespace = model.ActionSetNamespace, "new"
			result := stepsAsYAML(test.tree).change(t, test.step)
			if !slices.EqualFunc(result.Skipped, test.skipped, func(s model.Skip, phrase string) bool { return strings.Contains(s.Reason, phrase) }) {
				t.Errorf("skipped %+v, want %q", result.Skipped, test.skipped)
			}
		})
	}
}

func stepsAsYAML(tree stepsTree) stepsTree {
	named := stepsTree{}
	for path, text := range tree {
		named[path+".yaml"] = text
	}
	return named
}

func TestStepsSetNamespaceRefusals(t *testing.T) {
	t.Parallel()
	pod := func(namespace string) string { return fixture.Object("v1 Pod", "name: p, namespace: "+namespace, "") }
	for name, test := range map[string]struct {
		tree   stepsTree
		step   op.Step
		reason model.Reason
		phrase string
	}{
		"several":        {stepsTree{"a": pod("old"), "b": pod("other")}, op.Step{}, model.ReasonAmbiguous, "several namespaces: old and other"},
		"one file":       {stepsTree{"a": pod("old") + pod("new")}, op.Step{}, model.ReasonRefused, "both be new:pod/p in a.yaml"},
		"two that move":  {stepsTree{"a": pod("old") + fixture.Object("v1 Pod", "name: p", "")}, op.Step{}, model.ReasonRefused, "both be new:pod/p"},
		"two Namespaces": {stepsTree{"a": pod("old") + fixture.Object("v1 Namespace", "name: old", "") + fixture.Object("v1 Namespace", "name: new", "")}, op.Step{}, model.ReasonRefused, "namespace/new"},
		"one build": {stepsTree{"base/a": pod("old"), "base/kustomization": "resources: [a.yaml]\n", "prod/a": pod("new"), "prod/kustomization": "resources: [., ../base, a.yaml]\n"},
			op.Step{Paths: []string{"base"}}, model.ReasonRefused, "the build of prod,"},
		"a folder that Flux applies": {stepsTree{"apps/a": pod("old"), "apps/x/b": pod("new"), "flux": fixture.Object("kustomize.toolkit.fluxcd.io/v1 Kustomization", "name: k", "spec: {path: ./apps}\n")},
			op.Step{}, model.ReasonRefused, "the build of apps,"},
		"bad name":     {stepsTree{"a": pod("old")}, op.Step{Namespace: "New"}, model.ReasonInvalid, "not a valid namespace"},
		"no such path": {stepsTree{"a": pod("old")}, op.Step{Paths: []string{"a.yml"}}, model.ReasonNotFound, "did you mean a.yaml"},
		"only broken":  {stepsTree{"a": "a: b\n c: d\n"}, op.Step{}, model.ReasonNotFound, "a.yaml: line 2"},
		"sops":         {stepsTree{"a": pod("old") + "sops: {mac: x}\n"}, op.Step{}, model.ReasonRefused, "sops"},
		"template":     {stepsTree{"a": "kind: Pod\nmetadata:\n  name: p\n  namespace: {{ .ns }}\n"}, op.Step{}, model.ReasonRefused, "template"},
		"alias":        {stepsTree{"a": "x: &n old\nkind: Pod\nmetadata: {name: p, namespace: *n}\n"}, op.Step{}, model.ReasonRefused, "anchor, on line 1"},
	} {
		t.Run(name, func(t *testing.T) {
			if test.step.Action = model.ActionSetNamespace; test.step.Namespace == "" {
				test.step.Namespace = "new"
			}
			stepsAsYAML(test.tree).refuses(t, test.reason, test.phrase, test.step)
		})
	}
}

func TestStepsMisspeltFromIsRefused(t *testing.T) {
	t.Parallel()
	tree := stepsTree{"a.yaml": fixture.Object("v1 Service", "name: web, namespace: old", "")}
	tree.refuses(t, model.ReasonNotFound, "they are in old", op.Step{Action: model.ActionSetNamespace, Namespace: "new", From: "odl"})
	move := op.Step{Action: model.ActionSetNamespace, Namespace: "new", From: "old"}
	moved, _ := tree.apply(t, move)
	again, _ := moved.apply(t, move)
	stepsWantFiles(t, again, stepsTree{"a.yaml": fixture.Object("v1 Service", "name: web, namespace: new", "")})
}
