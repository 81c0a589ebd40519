package kustomize_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/intact/intact/internal/render"
)

// fluxRoot is the root that a Flux Kustomization with this spec, and the path app, declares.
func fluxRoot(t testing.TB, text string) render.Root {
	var spec struct {
		render.Kustomize
		TargetNamespace         string
		Images                  []types.Image
		IgnoreMissingComponents bool
		BuildMetadata           []string
		CommonMetadata          struct{ Labels, Annotations map[string]string }
		PostBuild               struct{ Substitute map[string]string }
	}
	must(t, yaml.UnmarshalStrict([]byte(text), &spec))
	return render.Root{Path: "app", Kind: render.RootFlux, Name: "app", File: "sync.yaml", Declared: &render.Declaration{
		Kustomize: spec.Kustomize, Namespace: spec.TargetNamespace, Images: spec.Images, IgnoreMissingComponents: spec.IgnoreMissingComponents, BuildMetadata: spec.BuildMetadata,
		PostBuild: &render.PostBuild{Variables: spec.PostBuild.Substitute, Labels: spec.CommonMetadata.Labels, Annotations: spec.CommonMetadata.Annotations},
	}}
}

var (
	ownerLabels = regexp.MustCompile(`(?m)^    kustomize\.toolkit\.fluxcd\.io/name(space)?: .*\n`)
	noLabels    = regexp.MustCompile(`(?m)^  labels:\n(  \S)`)
)

func sorted(documents string) string {
	list := slices.DeleteFunc(strings.Split(documents, "---\n"), func(text string) bool { return text == "" })
	slices.Sort(list)
	return strings.Join(list, "---\n")
}

// fluxBuild gives the objects of the real program, in the order of their texts and without its owner labels.
func fluxBuild(t testing.TB, f tree, spec string) (string, error) {
	f = maps.Clone(f)
	f["sync.yaml"] = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: app, namespace: flux-system}\nspec:\n  path: ./app\n  " +
		strings.ReplaceAll(spec, "\n", "\n  ")
	out, err := run(t, f.onDisk(t), "flux", "build", "kustomization", "app", "--path", "app", "--kustomization-file", "sync.yaml", "--dry-run")
	return sorted(noLabels.ReplaceAllString(ownerLabels.ReplaceAllString(out, ""), "$1")), err
}

func wantAsFlux(t *testing.T, f tree, spec string) render.Output {
	t.Helper()
	want, err := fluxBuild(t, f, spec)
	must(t, err)
	out := f.built(t, fluxRoot(t, spec), nil)
	wantText(t, sorted(textOf(out)), want)
	return out
}

func listing(resources string) tree {
	return tree{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": resources}
}

func TestADeclarationBuildsAsFluxBuildsIt(t *testing.T) {
	t.Parallel()
	f := listing(deployment("${NAME}", "web:${TAG}") + "  replicas: ${COUNT}\n  paused: ${PAUSED:=false}\n---\n" +
		configMap("forms", `a: "$${KEPT} $PLAIN $$ $$${TAG}", b: "${NAME^^} ${NAME:1:2} ${#NAME} ${NAME/e/o} ${TAG%.*}", c: "x${LINES}", d: "${NONE:-${NAME}}", e: "x${NONE}"`) + "---\n" +
		configMap("unchanged\n  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}", `a: "${NAME} ${"`) + "---\n" +
		configMap("quiet\n  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled, team: old}", `a: "${NAME}"`))
	f["extra/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{name: made, literals: ['a=${TAG}']}]"
	const variables = "postBuild: {substitute: {NAME: web, TAG: '1.2', COUNT: '3', LINES: \"a\\nb\\n\"}}\n"
	for name, spec := range map[string]string{
		"no variable":     "targetNamespace: shop",
		"variables":       variables,
		"common metadata": variables + "commonMetadata: {labels: {tier: '1', raw: x}, annotations: {team: '${NAME}'}}",
		"kustomize": variables + "targetNamespace: shop\nnamePrefix: a-\nnameSuffix: -z\ncomponents: [../extra, ../absent]\nignoreMissingComponents: true\n" +
			`patches: [{target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/minReadySeconds", "value": "${COUNT}"}]'}]`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if out := wantAsFlux(t, f, spec); name == "variables" {
				wantText(t, out.Objects[3].Key, "default_deployment_web.yaml")
				wantText(t, strings.Join(out.Notes, "\n"), "variables that nothing defines become empty, and fail where Flux substitutes strictly: NONE")
			}
		})
	}
}

func TestTheKustomizationIsReadAsFluxReadsIt(t *testing.T) {
	t.Parallel()
	f := listing(configMap("a", ""))
	f["app/kustomization.yaml"] += "\nunheardOf: true"
	wantAsFlux(t, f, "")
	wantAsFlux(t, tree{"app/kustomization.yaml": "configMapGenerator: [{name: a, literals: [a=b]}]"}, "")
}

// The controller is the reference here: the flux program of CI is older than these rules.
func TestImagesAreMergedFieldByField(t *testing.T) {
	t.Parallel()
	const digest = "sha256:0000000000000000000000000000000000000000000000000000000000000000"
	f := listing(deployment("web", "web:1"))
	f["app/kustomization.yaml"] += "\nimages: [{name: web, newName: mirror/web, newTag: '2'}]"
	for entry, want := range map[string]string{"newTag: '3'": "mirror/web:3", "newName: other/web": "other/web:2", "digest: " + digest: "mirror/web@" + digest} {
		if got := textOf(f.built(t, fluxRoot(t, "images: [{name: web, "+entry+"}]"), nil)); !strings.Contains(got, "image: "+want+"\n") {
			t.Errorf("%s gives\n%s", entry, got)
		}
	}
	if got := textOf(f.built(t, fluxRoot(t, "buildMetadata: [originAnnotations]"), nil)); !strings.Contains(got, "path: a.yaml") {
		t.Errorf("no origin in\n%s", got)
	}
}

func TestWhatFluxRefusesFails(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ resources, spec, want string }{
		{configMap("a", ""), "postBuild: {substitute: {a-b: hunter2}}", `"a-b" is no name`},
		{configMap("a", `a: "${hunter2"`), "postBuild: {substitute: {A: b}}", "ConfigMap a cannot be substituted"},
		{configMap("a", `a: "${A}"`), "postBuild: {substitute: {A: '*hunter2'}}", "ConfigMap a is no valid YAML"},
		{configMap("a", "") + "---\n" + configMap("${A}", ""), "postBuild: {substitute: {A: a}}", "there twice"},
		{configMap("a", ""), "components: [/app]", "only relative paths"},
		{configMap("a", ""), "components: [../absent]", "absent is neither"},
		{configMap("a", ""), "components: [../../outside]", "outside the repository"},
	} {
		_, err := listing(c.resources).render(t, fluxRoot(t, c.spec), nil)
		wantFailure(t, err, c.want)
		if out, err := fluxBuild(t, listing(c.resources), c.spec); err == nil {
			t.Errorf("with %s flux builds\n%s", c.spec, out)
		}
	}
}

func TestAMissingComponentIsLookedFor(t *testing.T) {
	t.Parallel()
	in := listing("").gather(t, fluxRoot(t, "components: [../absent]\nignoreMissingComponents: true"), nil)
	if in.Fault != nil || !in.Reaches("absent/kustomization.yaml") {
		t.Errorf("fault %v, missed %v", in.Fault, in.Missed)
	}
}

func TestUnknownVariablesStayAsWritten(t *testing.T) {
	t.Parallel()
	known := map[string]string{"K": "known", "EMPTY": ""}
	for _, c := range []struct {
		steps             render.PostBuild
		text, want, notes string
	}{
		{render.PostBuild{Variables: known, Unknown: []string{"U"}}, "${U} ${K} ${U:=d} $${U} ${U:=${K}} ${K:=${U}}", "${U} known ${U:=d} ${U} ${U:=${K}} known", "as written: U"},
		{render.PostBuild{Variables: known, Unknown: []string{"U"}}, "${EMPTY:=a${U}} ${K/${U}/b} ${U/a}/$$} ${N:=d}", "${EMPTY:=a${U}} ${K/${U}/b} ${U/a}/$$} d", "as written: U"},
		{render.PostBuild{Variables: known, Open: true}, "${B:=d} ${A} ${K}${EMPTY}", "${B:=d} ${A} known", "as written: A, B"},
		{render.PostBuild{Open: true}, "$${A}", "${A}", ""},
		{render.PostBuild{Always: true}, "${A:=d}", "d", ""},
		{render.PostBuild{}, "${A:=d} $$", "${A:=d} $$", ""},
	} {
		root := fluxRoot(t, "")
		root.Declared.PostBuild = &c.steps
		out := listing(configMap("a", `a: "x `+c.text+`"`)).built(t, root, nil)
		if notes := strings.Join(out.Notes, "\n"); !strings.Contains(textOf(out), "a: x "+c.want+"\n") || !strings.HasSuffix(notes, c.notes) || (notes == "") != (c.notes == "") {
			t.Errorf("%s gives\n%s%s", c.text, textOf(out), notes)
		}
	}
}

func TestAnEncryptedObjectIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	f := listing(configMap("a", `a: "${A}"`) + "sops: {mac: 'ENC[x]'}\n")
	wantText(t, textOf(f.built(t, fluxRoot(t, "postBuild: {substitute: {A: b}}"), nil)), kustomizeBuild(t, f.onDisk(t), "app"))
}

func TestEachObjectHasItsFile(t *testing.T) {
	t.Parallel()
	f := tree{
		"app/kustomization.yaml": "namePrefix: p-\nresources: [../one, ../two]\nconfigMapGenerator: [{name: made, namespace: one, behavior: merge, literals: [b=c]}]",
		"one/kustomization.yaml": "namespace: one\nresources: [a.yaml, space.yaml]\nconfigMapGenerator: [{name: made, literals: [a=b]}]",
		"two/kustomization.yaml": "namespace: two\nresources: [a.yaml]",
		"one/a.yaml":             deployment("web", "web:1"), "two/a.yaml": deployment("web", "web:2"),
		"one/space.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: any}",
	}
	renamed := maps.Clone(f)
	renamed["two/kustomization.yaml"] += "\n" + `patches: [{target: {name: web}, patch: '[{"op": "replace", "path": "/metadata/name", "value": "site"}]'}]`
	for _, f := range []tree{f, renamed} {
		out := f.built(t, folder("app"), nil)
		wantText(t, textOf(out), kustomizeBuild(t, f.onDisk(t), "app"))
		var files []string
		for _, o := range out.Objects {
			files = append(files, o.File)
		}
		wantText(t, strings.Join(files, " "), "one/space.yaml one/kustomization.yaml one/a.yaml two/a.yaml")
	}
}
