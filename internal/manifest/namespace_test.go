package manifest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

// object is a document. kind is "apiVersion Kind", and metadata is in flow style.
func object(kind, metadata, rest string) string {
	version, kind, _ := strings.Cut(kind, " ")
	return "---\napiVersion: " + version + "\nkind: " + kind + "\nmetadata: {" + metadata + "}\n" + rest
}

func TestSetNamespace(t *testing.T) {
	const (
		moves, gains = "namespace: «old|new»", "«|, namespace: new»"
		rbac         = "rbac.authorization.k8s.io/v1 "
		dependsOn    = "annotations: {config.kubernetes.io/depends-on: "
	)
	account, service := object("v1 ServiceAccount", "name: bot, "+moves, ""), object("v1 Service", "name: hook, "+moves, "")
	crd := func(kind, scope string) string {
		return object("apiextensions.k8s.io/v1 CustomResourceDefinition", "name: "+kind, "spec: {group: x.io, scope: "+scope+", names: {kind: "+kind+"}}\n")
	}
	binding := func(namespace string) string {
		return object(rbac+"ClusterRoleBinding", "name: b", "subjects:\n- {kind: ServiceAccount, name: bot, "+namespace+"}\n")
	}
	for name, test := range map[string]struct {
		tree    files
		op      op
		skipped []string
	}{
		"known kinds": {tree: files{"a": account + object("batch/v1 Job", "name: j"+gains, "") + object("v1 Secret", "name: s, namespace: new", "")}},
		"cluster-scoped": {files{"a": account + object(rbac+"ClusterRole", "name: r, namespace: stray", "")},
			op{}, []string{"cluster-scoped"}},
		"unknown kinds": {files{"a": object("x.io/v1 Widget", "name: a, "+moves, "") + object("x.io/v1 Service", "name: b", "")},
			op{}, []string{"unknown kind"}},
		"definitions outside the paths": {files{"crds": crd("Widget", "Namespaced") + crd("Planet", "Cluster"),
			"app/a": object("x.io/v1 Widget", "name: a"+gains, "") + object("x.io/v1 Planet", "name: b, namespace: old", "")},
			op{Paths: []string{"./app/"}}, []string{"Planet is cluster-scoped"}},
		"list items": {tree: files{"a": "kind: List\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: a" + gains + "}}\n"}},
		"Namespace objects": {files{"a": account + object("v1 Namespace", "name: «old|new»", "") + object("v1 Namespace", "name: other", "")},
			op{}, []string{"not the namespace being left"}},
		"left alone": {files{"a": account + object("v1 ConfigMap", "name: a, namespace: x, annotations: {config.kubernetes.io/local-config: 'true'}", "") +
			object("v1 ConfigMap", "name: b, "+moves+", annotations: {config.kubernetes.io/local-config: 'false'}", "") +
			object("kpt.dev/v1alpha1 ResourceGroup", "name: c, namespace: y", "")},
			op{}, []string{"local-config", "inventory"}},
		"from": {files{"a": account + object("v1 Pod", "name: a, namespace: other", "") + object("v1 Pod", "name: b", "")},
			op{From: "old"}, []string{"it is in other", "names no namespace"}},
		"from default": {tree: files{"a": object("v1 Pod", "name: b"+gains, "")}, op: op{From: "default"}},
		"subjects": {files{"a": account + object(rbac+"RoleBinding", "name: b, "+moves, "subjects:\n- {kind: ServiceAccount, name: bot, "+moves+"}\n"+
			"- {kind: ServiceAccount, name: bot}\n- {kind: User, name: bot, namespace: old}\n- {kind: User, name: 'system:serviceaccount:«old|new»:bot'}\n"+
			"- {kind: ServiceAccount, name: absent, namespace: old}\n")},
			op{}, []string{"ServiceAccount absent stays in old"}},
		"account that had no namespace": {tree: files{"a": object("v1 ServiceAccount", "name: bot"+gains, "") + binding("namespace: «default|new»")}},
		"implied subject of a binding that stays": {tree: files{"a": account + object(rbac+"RoleBinding", "name: b, namespace: old", "subjects:\n- {kind: ServiceAccount, name: bot"+gains+"}\n")},
			op: op{Selection: []manifest.Target{{Workload: "serviceaccount/bot"}}}},
		"services": {tree: files{"a": service, "b": object("admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration", "name: w",
			"webhooks:\n- clientConfig: {service: {name: hook, "+moves+"}}\n- clientConfig: {service: {name: hook, namespace: other}}\n- clientConfig: {url: x}\n") +
			object("apiregistration.k8s.io/v1 APIService", "name: a", "spec: {service: {name: hook, "+moves+"}}\n") +
			object("apiextensions.k8s.io/v1 CustomResourceDefinition", "name: c", "spec: {conversion: {webhook: {clientConfig: {service: {name: hook, "+moves+"}}}}}\n")}},
		"depends-on": {tree: files{"a": service + object("v1 Namespace", "name: «old|new»", "") + object("apps/v1 Deployment", "name: d, "+moves+", "+dependsOn+
			"'/namespaces/«old|new»/Service/hook, apps/namespaces/other/Deployment/db,/Namespace/«old|new»'}", "")}},
		"reference outside the paths": {files{"app/a": account, "apple/b": binding("namespace: old")},
			op{Paths: []string{"app"}}, []string{"outside the given paths"}},
		"reference outside a selection": {tree: files{"a": account + object("v1 Pod", "name: p, namespace: old", ""), "b": binding(moves)},
			op: op{Selection: []manifest.Target{{Workload: "old:serviceaccount/bot"}}}},
		"reference to one of two copies": {files{"a": account, "copy": object("v1 ServiceAccount", "name: bot, namespace: old", ""), "b": binding("namespace: old")},
			op{Selection: []manifest.Target{{Workload: "old:serviceaccount/bot", File: "a.yaml"}}}, []string{"another copy"}},
		"alias follows its anchor": {tree: files{"a": "kind: List\nitems:\n- {kind: Pod, metadata: {name: a, namespace: &n «old|new»}}\n- {kind: Pod, metadata: {name: b, namespace: *n}}\n"}},
		"kustomization and unreadable file": {files{"a": account, "broken": "a: [", "kustomization": "namespace: old\n"},
			op{}, []string{"cannot be read", "sets the namespace old"}},
		"object without a name": {files{"a": account + object("v1 Pod", "namespace: old", "")}, op{}, []string{"this Pod has no name"}},
		"one ID in separate builds": {tree: files{"dev/a": service, "dev/kustomization": "resources: [a.yaml]\n",
			"prod/a": object("v1 Service", "name: hook, namespace: new", ""), "prod/kustomization": "resources: [a.yaml]\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			test.op.Action, test.op.Namespace = manifest.ActionSetNamespace, "new"
			result := withExtensions(test.tree).change(t, test.op)
			if !slices.EqualFunc(result.Skipped, test.skipped, func(s manifest.Skip, phrase string) bool { return strings.Contains(s.Reason, phrase) }) {
				t.Errorf("skipped %+v, want %q", result.Skipped, test.skipped)
			}
		})
	}
}

func withExtensions(tree files) files {
	named := files{}
	for path, text := range tree {
		named[path+".yaml"] = text
	}
	return named
}

func TestSetNamespaceRefusals(t *testing.T) {
	pod := func(namespace string) string { return object("v1 Pod", "name: p, namespace: "+namespace, "") }
	for name, test := range map[string]struct {
		tree   files
		op     op
		reason manifest.Reason
		phrase string
	}{
		"several":        {files{"a": pod("old"), "b": pod("other")}, op{}, manifest.ReasonAmbiguous, "--from: old, other"},
		"one file":       {files{"a": pod("old") + pod("new")}, op{}, manifest.ReasonRefused, "both be new:pod/p in a.yaml"},
		"two that move":  {files{"a": pod("old") + object("v1 Pod", "name: p", "")}, op{}, manifest.ReasonRefused, "both be new:pod/p"},
		"two Namespaces": {files{"a": pod("old") + object("v1 Namespace", "name: old", "") + object("v1 Namespace", "name: new", "")}, op{}, manifest.ReasonRefused, "namespace/new"},
		"one build": {files{"base/a": pod("old"), "base/kustomization": "resources: [a.yaml]\n", "prod/a": pod("new"), "prod/kustomization": "resources: [., ../base, a.yaml]\n"},
			op{Paths: []string{"base"}}, manifest.ReasonRefused, "the build of prod/kustomization.yaml"},
		"a folder that Flux applies": {files{"apps/a": pod("old"), "apps/x/b": pod("new"), "flux": object("kustomize.toolkit.fluxcd.io/v1 Kustomization", "name: k", "spec: {path: ./apps}\n")},
			op{}, manifest.ReasonRefused, "the folder apps"},
		"bad name":     {files{"a": pod("old")}, op{Namespace: "New"}, manifest.ReasonInvalid, "not a valid namespace"},
		"no such path": {files{"a": pod("old")}, op{Paths: []string{"a.yml"}}, manifest.ReasonNotFound, "did you mean a.yaml"},
		"only broken":  {files{"a": "a: b\n c: d\n"}, op{}, manifest.ReasonNotFound, "a.yaml: line 2"},
		"sops":         {files{"a": pod("old") + "sops: {mac: x}\n"}, op{}, manifest.ReasonRefused, "sops"},
		"template":     {files{"a": "kind: Pod\nmetadata:\n  name: p\n  namespace: {{ .ns }}\n"}, op{}, manifest.ReasonRefused, "template"},
		"alias":        {files{"a": "x: &n old\nkind: Pod\nmetadata: {name: p, namespace: *n}\n"}, op{}, manifest.ReasonRefused, "anchor, on line 1"},
	} {
		t.Run(name, func(t *testing.T) {
			if test.op.Action = manifest.ActionSetNamespace; test.op.Namespace == "" {
				test.op.Namespace = "new"
			}
			withExtensions(test.tree).refuses(t, test.reason, test.phrase, test.op)
		})
	}
}

func TestMisspeltFromIsRefused(t *testing.T) {
	tree := files{"a.yaml": object("v1 Service", "name: web, namespace: old", "")}
	tree.refuses(t, manifest.ReasonNotFound, "they are in old", op{Action: manifest.ActionSetNamespace, Namespace: "new", From: "odl"})
	move := op{Action: manifest.ActionSetNamespace, Namespace: "new", From: "old"}
	moved, _ := tree.apply(t, move)
	again, _ := moved.apply(t, move)
	wantFiles(t, again, files{"a.yaml": object("v1 Service", "name: web, namespace: new", "")})
}
