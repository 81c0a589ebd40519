package drift_test

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/render"
)

func overlay(kustomization string) files {
	tree := files{
		"base/cart.yaml": cart, "base/kustomization.yaml": "resources: [cart.yaml]\n",
		"prod/kustomization.yaml": "resources: [../base]\n" + kustomization,
	}
	if strings.Contains(kustomization, "patch.yaml") {
		tree["prod/patch.yaml"] = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: cart, namespace: shop}\nspec: {replicas: 5}\n"
	}
	return tree
}

func TestKustomizationIsRendered(t *testing.T) {
	t.Parallel()
	scaled := []string{"replicas: 2", "replicas: 5"}
	for kustomization, changes := range map[string][]string{
		"namespace: prod\nnamePrefix: eu-":                      {"name: cart", "name: eu-cart", "namespace: shop", "namespace: prod"},
		"images: [{name: example.com/cart, newTag: '2'}]":       {"cart:1.0.0", "cart:2"},
		"images: [{name: example.com/cart, newName: mirror/c}]": {"example.com/cart:1.0.0", "mirror/c:1.0.0"},
		"replicas: [{name: cart, count: 5}]":                    scaled,
		"patches: [{path: patch.yaml}]":                         scaled,
		"patchesStrategicMerge: [patch.yaml]":                   scaled,
		"labels: [{pairs: {env: prod}}]":                        {"    name: cart\n", "    name: cart\n    labels: {env: prod}\n"},
		"patches: [{target: {kind: Deployment}, patch: '- {op: replace, path: /spec/replicas, value: 5}'}]":                                                                                               scaled,
		"patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: cart, namespace: shop}, spec: {template: {spec: {containers: [{name: app, env: [{name: MODE, value: prod}]}]}}}}'}]": {"value: live", "value: prod"},
	} {
		t.Run(kustomization, func(t *testing.T) {
			t.Parallel()
			tree, live := overlay(kustomization), edited(export(t, "kubectl.yaml"), changes...)
			wantDrift(t, tree.compare(t, live))
			wantDrift(t, tree.compare(t, edited(live, "--fast", "--slow")), "containers[name=app].args[0]: --fast => --slow")
		})
	}
}

func fluxRoot(spec string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop}\nspec:\n  path: ./prod\n  " + strings.ReplaceAll(spec, "\n", "\n  ")
}

func (f files) with(name, content string) files {
	all := maps.Clone(f)
	all[name] = content
	return all
}

// only wants one difference, and returns it.
func (f files) only(t *testing.T, live, want string) drift.Difference {
	t.Helper()
	report := f.compare(t, live)
	if wantDrift(t, report, want); len(report.Differences) != 1 || len(report.Problems) > 0 {
		t.Fatalf("got %+v", report)
	}
	return report.Differences[0]
}

func TestValueOfAnOverlayIsNotAdoptedIntoItsBase(t *testing.T) {
	t.Parallel()
	live := edited(export(t, "kubectl.yaml"), "replicas: 2", "replicas: 3")
	for _, test := range []struct{ kustomization, git, file string }{
		{"patches: [{path: patch.yaml}]", "5", "prod/patch.yaml:4"},
		{"replicas: [{name: cart, count: 5}]", "5", "prod/kustomization.yaml:2"},
		{"replicas: [{name: cart, count: 2}]", "2", "prod/kustomization.yaml:2"}, // as in the base
	} {
		d := overlay(test.kustomization).only(t, live, "spec.replicas: "+test.git+" => 3")
		if d.Adoption != nil || d.Suggestion != "To adopt this, edit "+test.file+", which sets it." {
			t.Errorf("%s: got %+v", test.kustomization, d)
		}
	}
}

func TestValueOfABaseIsAdoptedThere(t *testing.T) {
	t.Parallel()
	tree := overlay("namePrefix: eu-\nreplicas: [{name: cart, count: 2}]\n# The args of containers stay.\n")
	live := edited(export(t, "kubectl.yaml"), "name: cart", "name: eu-cart", "--fast", "--slow")
	d := tree.only(t, live, "containers[name=app].args[0]: --fast => --slow")
	if d.ID != "shop:deployment/cart" || d.LiveID != "shop:deployment/eu-cart" || d.File != "base/cart.yaml" || d.Line != 18 {
		t.Errorf("got %+v", d)
	}
	tree.adopt(t, d)
	wantDrift(t, tree.compare(t, live))
}

func TestAdoptionWithNoEffectIsRefused(t *testing.T) {
	t.Parallel()
	_, err := overlay("patches: [{path: patch.yaml}]").plan(t, op.Adopt{Workload: "shop:deployment/cart", File: "base/cart.yaml", Path: "spec.replicas", Value: json.RawMessage("3")})
	if refusal, ok := model.AsRefusal(err); !ok || !strings.Contains(refusal.Message, "no effect, since the build of prod") {
		t.Errorf("got %v", err)
	}
}

func TestImageIsAdoptedIntoTheEntryThatSetsIt(t *testing.T) {
	t.Parallel()
	const entry = "images:\n- name: example.com/cart\n  newTag: v2  # pinned\n"
	application := func(image string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec:\n  source:\n    path: prod\n    kustomize:\n      images:\n      - " + image + "  # pinned\n"
	}
	live := edited(export(t, "kubectl.yaml"), "cart:1.0.0", "cart:v3")
	for file, tree := range map[string]files{
		"prod/kustomization.yaml": overlay(entry),
		"flux.yaml":               overlay("").with("flux.yaml", fluxRoot(entry)),
		"argo.yaml":               overlay(edited(entry, "v2", "v1")).with("argo.yaml", application("example.com/cart:v2")),
		"named.yaml":              overlay("").with("named.yaml", application("example.com/cart=example.com/cart:v2")),
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			wantDrift(t, tree.compare(t, edited(live, "cart:v3", "cart:v2")))
			want := tree.with(file, edited(tree[file], "v2  #", "v3  #"))
			if tree.adopt(t, tree.only(t, live, "containers[name=app].image: example.com/cart:v2 => example.com/cart:v3")); !maps.Equal(tree, want) {
				t.Errorf("got %q, want %q", tree, want)
			}
			wantDrift(t, tree.compare(t, live))
		})
	}
}

func TestRenamedImageIsAdoptedIntoItsEntry(t *testing.T) {
	t.Parallel()
	tree, live := overlay("images:\n- name: example.com/cart\n  newName: mirror/c\n"), edited(export(t, "kubectl.yaml"), "example.com/cart:1.0.0", "mirror/c:v3")
	tree.adopt(t, tree.only(t, live, "containers[name=app].image: mirror/c:1.0.0 => mirror/c:v3"))
	if wantDrift(t, tree.compare(t, live)); tree["base/cart.yaml"] != cart {
		t.Errorf("the base became\n%s", tree["base/cart.yaml"])
	}
}

func replacing(kind, field string) string {
	return "replacements:\n- source: {kind: " + kind + ", fieldPath: " + field + "}\n  targets:\n  - select: {kind: Deployment}\n" +
		"    fieldPaths: ['spec.template.spec.containers.0.env.[name=MODE].value']\n"
}

func TestReplacementIsRendered(t *testing.T) {
	t.Parallel()
	tree := overlay(replacing("Deployment", "metadata.namespace"))
	wantDrift(t, tree.compare(t, edited(export(t, "kubectl.yaml"), "value: live", "value: shop")))
	d := tree.only(t, export(t, "kubectl.yaml"), "containers[name=app].env[name=MODE].value: shop => live")
	if d.Adoption != nil || !strings.Contains(d.Suggestion, "prod/kustomization.yaml") {
		t.Errorf("got %+v", d)
	}
}

// generating has a Pod that reads a generated object, whose rendered name it also returns.
func generating(t *testing.T, generator, reference, env string) (tree files, pod, name string) {
	pod = object("v1", "Pod", "spec: {containers: [{name: a, envFrom: [{"+reference+": {name: settings}}]}]}")
	tree = files{"pod.yaml": pod, "settings.env": env, "kustomization.yaml": "resources: [pod.yaml]\n" + generator + ":\n- name: settings\n  envs: [settings.env]\n"}
	s := tree.snapshot(t)
	roots, err := s.AllInputs(t.Context())
	check(t, err)
	built, err := s.Render(t.Context(), roots[0])
	check(t, err)
	return tree, pod, built.Objects[slices.IndexFunc(built.Objects, func(o render.Object) bool { return o.Kind != "Pod" })].Name
}

func TestGeneratedConfigMapIsComparedByItsHashedName(t *testing.T) {
	t.Parallel()
	tree, pod, name := generating(t, "configMapGenerator", "configMapRef", "MODE=fast\n")
	live := func(name, mode string) string {
		return edited(pod, "settings", name) + "---\n" + edited(object("v1", "ConfigMap", "data: {MODE: "+mode+"}"), "web", name)
	}
	if d := tree.only(t, live(name, "slow"), "data.MODE: fast => slow"); d.ID != "default:configmap/"+name || d.File != "kustomization.yaml" || d.Line != 3 || d.Adoption != nil {
		t.Errorf("got %+v", d)
	}
	stale := tree.compare(t, live("settings-0123456789", "fast"))
	wantDrift(t, stale, "spec.containers[name=a].envFrom[0].configMapRef.name: "+name+" => settings-0123456789")
	if want := []model.Target{{Workload: "default:configmap/" + name, File: "kustomization.yaml"}}; !slices.Equal(stale.Missing, want) || stale.Differences[0].Adoption != nil {
		t.Errorf("got %+v", stale)
	}
}

func TestGeneratedSecretShowsNoValue(t *testing.T) {
	t.Parallel()
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	tree, _, name := generating(t, "secretGenerator", "secretRef", "password=git-value\n")
	secret := func(value string) string {
		return edited(object("v1", "Secret", "type: Opaque, data: {password: "+encode(value)+"}"), "web", name)
	}
	wantDrift(t, tree.compare(t, secret("git-value")))
	if d := tree.only(t, secret("live-value"), "data.password: (hidden) => (hidden)"); d.Adoption != nil {
		t.Errorf("got %+v", d)
	}
	copied := overlay("secretGenerator: [{name: db, literals: [password=git-value]}]\n" + replacing("Secret", "data.password"))
	if d := copied.only(t, export(t, "kubectl.yaml"), "containers[name=app].env[name=MODE].value: (hidden) => (hidden)"); d.Adoption != nil {
		t.Errorf("got %+v", d)
	}
}

func TestSecretFromAnEncryptedFileIsLeftOut(t *testing.T) {
	t.Parallel()
	tree, pod, _ := generating(t, "secretGenerator", "secretRef", "password=ENC[AES256_GCM,data:x,type:str]\nsops_version=3.9.0\n")
	const name = "settings-0123456789"
	report := tree.compare(t, edited(pod, "settings", name)+"---\n"+edited(object("v1", "Secret", "data: {password: Yg==}"), "web", name))
	if wantDrift(t, report); len(report.Missing) > 0 {
		t.Errorf("missing: %v", report.Missing)
	}
}

func TestObjectWithAnotherEnvironmentsValuesIsDrift(t *testing.T) {
	t.Parallel()
	settings := func(name, mode string) string {
		return edited(object("v1", "ConfigMap", "data: {mode: "+mode+"}"), "web", name) + "---\n"
	}
	tree := files{}
	for _, name := range []string{"staging", "production"} {
		tree[name+"/kustomization.yaml"], tree[name+"/all.yaml"] = "resources: [all.yaml]\n", settings("a", name)+settings("b", name)+settings("c", name)
	}
	wantDrift(t, tree.compare(t, tree["staging/all.yaml"]))
	wantDrift(t, tree.compare(t, tree["production/all.yaml"]))
	tree.only(t, settings("a", "production")+settings("b", "staging")+settings("c", "production"), "data.mode: production => staging")

	owned := edited(settings("a", "staging"), "name: a", "name: a, labels: {kustomize.toolkit.fluxcd.io/name: shop}")
	tree.with("flux.yaml", edited(fluxRoot("prune: true"), "./prod", "./production")).only(t, owned, "data.mode: production => staging")
}

func TestRootThatDoesNotBuildIsNotCompared(t *testing.T) {
	t.Parallel()
	broken := overlay("patches: [{path: patch.yaml}, {path: absent.yaml}]")
	scaled := edited(export(t, "kubectl.yaml"), "replicas: 2", "replicas: 5")
	for name, test := range map[string]struct {
		tree files
		live string
	}{
		"equal to the base":     {broken, export(t, "kubectl.yaml")},
		"equal to the patch":    {broken, scaled},
		"renamed":               {broken, edited(scaled, "name: cart", "name: eu-cart")},
		"unlike another root's": {broken.with("test/kustomization.yaml", "resources: [../base]\n"), scaled},
	} {
		report := test.tree.compare(t, test.live)
		if report.Compared+len(report.Differences)+len(report.Missing) > 0 || len(report.Skipped) != 1 ||
			len(report.Problems) != 1 || !strings.Contains(report.Problems[0].Message, "prod does not build: there is no file prod/absent.yaml") {
			t.Errorf("%s: got %+v", name, report)
		}
	}
	elsewhere := overlay("namespace: prod\npatches: [{path: absent.yaml}]").with("test/kustomization.yaml", "resources: [../base]\n")
	wantDrift(t, elsewhere.compare(t, scaled), "spec.replicas: 2 => 5")
}

func TestRenderedDeclarationIsFoundInItsFile(t *testing.T) {
	t.Parallel()
	declaration := fluxRoot("interval: 1m")
	tree := overlay("").with("cluster/flux.yaml", declaration).with("cluster/kustomization.yaml", "namespace: flux\nresources: [flux.yaml]\n")
	live := edited(declaration, "1m", "2m", "name: shop", "name: shop, namespace: flux")
	tree.adopt(t, tree.only(t, live, "spec.interval: 1m => 2m"))
	wantDrift(t, tree.compare(t, live))
}

func TestFolderIsComparedWithWhatItIncludes(t *testing.T) {
	t.Parallel()
	tree := overlay("patches: [{path: patch.yaml}]").with("hello.yaml", hello).with("kustomization.yaml", "namespace: eu\nresources: [prod, hello.yaml]\n").
		with("test/kustomization.yaml", "resources: [../base]\n")
	got, err := drift.Wanted(t.Context(), tree.snapshot(t).Only(func(file string) bool { return model.Within(file, "prod") }))
	check(t, err)
	if want := []drift.Ref{{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "eu", Name: "cart"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWantedIsWhatTheRootsGive(t *testing.T) {
	t.Parallel()
	tree := overlay("namespace: prod\npatches: [{path: patch.yaml}]")
	tree["cycle/kustomization.yaml"] = "namespace: test\nresources: [../base, ../cycle]\n"
	tree["hello.yaml"] = hello
	tree["local.yaml"] = edited(hello, "name: hello", "name: local\n  annotations: {config.kubernetes.io/local-config: 'true'}")
	got, err := drift.Wanted(t.Context(), tree.snapshot(t))
	check(t, err)
	want := []drift.Ref{
		{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "prod", Name: "cart"},
		{APIVersion: "serving.knative.dev/v1", Kind: "Service", Name: "hello"},
		{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "test", Name: "cart"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
