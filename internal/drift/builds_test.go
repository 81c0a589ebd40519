package drift

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func overlay(kustomization string) files {
	return files{
		"base/cart.yaml": cart, "base/kustomization.yaml": "resources: [cart.yaml]\n",
		"prod/kustomization.yaml": "resources: [../base]\n" + kustomization,
		"prod/patch.yaml":         "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: cart}\nspec: {replicas: 5}\n",
	}
}

func TestKustomizationIsFollowed(t *testing.T) {
	scaled := []string{"replicas: 2", "replicas: 5"}
	for kustomization, changes := range map[string][]string{
		"namespace: prod\nnamePrefix: eu-":                      {"name: cart", "name: eu-cart", "namespace: shop", "namespace: prod"},
		"images: [{name: example.com/cart, newTag: '2'}]":       {"cart:1.0.0", "cart:2"},
		"images: [{name: example.com/cart, newName: mirror/c}]": {"example.com/cart:1.0.0", "mirror/c:1.0.0"},
		"replicas: [{name: cart, count: 5}]":                    scaled,
		"patches: [{path: patch.yaml}]":                         scaled,
		"patchesStrategicMerge: [patch.yaml]":                   scaled,
		"labels: [{pairs: {env: prod}}]":                        {"    name: cart\n", "    name: cart\n    labels: {env: prod}\n"},
		"patches: [{target: {kind: Deployment}, patch: '[{op: replace, path: /spec/replicas, value: 5}]'}]":                                                         scaled,
		"patches: [{patch: '{kind: Deployment, metadata: {name: cart}, spec: {template: {spec: {containers: [{name: app, env: [{name: MODE, value: prod}]}]}}}}'}]": {"value: live", "value: prod"},
	} {
		t.Run(kustomization, func(t *testing.T) {
			tree, live := overlay(kustomization), edited(export(t, "kubectl.yaml"), changes...)
			wantDrift(t, tree.compare(t, live))
			wantDrift(t, tree.compare(t, edited(live, "--fast", "--slow")), "containers[name=app].args[0]: --fast => --slow")
		})
	}
}

func TestValueOfAnOverlayIsNotAdoptedIntoItsBase(t *testing.T) {
	report := overlay("patches: [{path: patch.yaml}]").compare(t, export(t, "kubectl.yaml"))
	wantDrift(t, report, "spec.replicas: 5 => 2")
	if d := report.Differences[0]; d.Adoption != nil || !strings.Contains(d.Suggestion, "prod/patch.yaml") {
		t.Errorf("got %+v", d)
	}
}

func TestImageIsAdoptedIntoTheEntryThatSetsIt(t *testing.T) {
	const entry = "images:\n- name: example.com/cart\n  newTag: v2  # pinned\n"
	flux := "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop}\nspec:\n  path: ./prod\n  " + strings.ReplaceAll(entry, "\n", "\n  ")
	inFlux := overlay("")
	inFlux["flux.yaml"] = flux
	live := edited(export(t, "kubectl.yaml"), "cart:1.0.0", "cart:v3")
	for file, tree := range map[string]files{"prod/kustomization.yaml": overlay(entry), "flux.yaml": inFlux} {
		want := maps.Clone(tree)
		want[file] = edited(want[file], "v2  #", "v3  #")
		if tree.adopt(t, tree.compare(t, live).Differences[0]); !maps.Equal(tree, want) {
			t.Errorf("got %q, want %q", tree, want)
		}
		wantDrift(t, tree.compare(t, live))
	}
}

func TestWhatIsNotFollowedIsNamed(t *testing.T) {
	report := overlay("replacements: [{path: r.yaml}]").compare(t, edited(export(t, "kubectl.yaml"), "replicas: 2", "replicas: 5"))
	if got := report.Differences[0].Suggestion; !strings.Contains(got, "replacements in prod/kustomization.yaml") {
		t.Errorf("got %q", got)
	}
}

func TestWantedIsWhatTheBuildsGive(t *testing.T) {
	tree := overlay("namespace: prod\npatches: [{path: patch.yaml}]")
	tree["base/kustomization.yaml"] += "components: [../prod]\n" // a cycle must end
	tree["hello.yaml"] = hello
	tree["local.yaml"] = edited(hello, "name: hello", "name: local\n  annotations: {config.kubernetes.io/local-config: 'true'}")
	got, err := Wanted(tree, tree.index(t))
	check(t, err)
	if want := []Ref{{"apps/v1", "Deployment", "prod", "cart"}, {"serving.knative.dev/v1", "Service", "", "hello"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
