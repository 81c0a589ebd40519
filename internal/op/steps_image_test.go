package op_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
)

func TestStepsEveryImagePlace(t *testing.T) {
	t.Parallel()
	const values, kustomization, chart = "values.yaml", "kustomization.yaml", "chart-image"
	pod := func(spec string) string { return "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n" + spec }
	tests := []struct {
		name, file, text, container, from, to string
		// oneWay is set where releasing back cannot know the earlier bytes.
		oneWay bool
	}{
		{name: "pod", text: pod("  containers:\n  - {name: app, image: «web:1|web:2»}\n"), container: "app", from: "web:1", to: "web:2"},
		{name: "no tag", text: fixture.Deployment("web", "", "web«|:2»"), container: "app", from: "web", to: "web:2"},
		{name: "port and digest", text: fixture.Deployment("web", "", "r.io:5000/web:«1@"+fixture.DigestA+"|2»"), container: "app", from: "r.io:5000/web:1@" + fixture.DigestA, to: "r.io:5000/web:2"},
		{name: "init with a container's name", text: pod("  initContainers:\n  - name: app\n    image: i:«1|2»\n  containers:\n  - name: app\n    image: web:1\n"), container: "app.2", from: "i:1", to: "i:2"},
		{name: "suffix already taken", text: pod("  containers:\n  - {name: a, image: a:1}\n  - {name: a, image: b:«1|2»}\n  - {name: a.2, image: c:1}\n"), container: "a.3", from: "b:1", to: "b:2"},
		{name: "nameless container", text: pod("  containers:\n  - image: web:«1|2»\n"), container: "containers.0", from: "web:1", to: "web:2"},
		{name: "custom kind", text: "kind: Rollout\nmetadata: {name: web}\nspec:\n  sets:\n  - pod:\n      containers:\n      - name: app\n        image: web:«1|2»\n", container: "app", from: "web:1", to: "web:2"},
		{name: "generated name", text: "kind: Job\nmetadata: {generateName: web-}\nspec:\n  containers: [{name: app, image: 'web:«1|2»'}]\n", container: "app", from: "web:1", to: "web:2"},
		{name: "typed list", text: "kind: PodList\nitems:\n- metadata: {name: web}\n  spec:\n    containers:\n    - name: app\n      image: web:«1|2»\n", container: "app", from: "web:1", to: "web:2"},
		{name: "JSON with tabs", file: "a.json", text: "{\n\t\"kind\": \"Pod\", \"metadata\": {\"name\": \"日本\"},\n\t\"spec\": {\"containers\": [{\"name\": \"app\", \"image\": \"web:«1|2»\"}]}\n}\n", container: "app", from: "web:1", to: "web:2"},

		{name: "whole image", text: fixture.HelmRelease("", "image: o/web:«v1|v2»"), container: chart, from: "o/web:v1", to: "o/web:v2"},
		{name: "image and tag", text: fixture.HelmRelease("", "image: o/web\ntag: «v1|v2»"), container: chart, from: "o/web:v1", to: "o/web:v2"},
		{name: "registry and image", text: fixture.HelmRelease("", "registry: «r.io|m.io:5000»\nimage: o/web:«v1|v2»"), container: chart, from: "r.io/o/web:v1", to: "m.io:5000/o/web:v2"},
		{name: "registry, image and tag", text: fixture.HelmRelease("", "db:\n  registry: r.io\n  image: «o/web|p/api»\n  tag: «v1|v2»"), container: "db", from: "r.io/o/web:v1", to: "r.io/p/api:v2"},
		{name: "tag inside repository", text: fixture.HelmRelease("", "image:\n  repository: o/web:«v1|v2»"), container: chart, from: "o/web:v1", to: "o/web:v2"},
		{name: "nested registry, inline tag", text: fixture.HelmRelease("", "image:\n  registry: r.io\n  repository: web:«v1|v2»"), container: chart, from: "r.io/web:v1", to: "r.io/web:v2"},
		{name: "to Docker Hub", text: fixture.HelmRelease("", "image:\n  registry: «r.io|docker.io»\n  repository: o/web\n  tag: v1"), container: chart, from: "r.io/o/web:v1", to: "docker.io/o/web:v1"},
		{name: "registry with a folder", text: fixture.HelmRelease("", "image:\n  registry: «r.io/o|m.io/p/q»\n  repository: web\n  tag: v1"), container: chart, from: "r.io/o/web:v1", to: "m.io/p/q/web:v1"},
		{name: "empty registry", text: fixture.HelmRelease("", "image:\n  registry: ''\n  repository: «|r.io/»web\n  tag: v1"), container: chart, from: "web:v1", to: "r.io/web:v1"},
		{name: "missing tag key", text: fixture.HelmRelease("", "image:\n  repository: web«|\n  tag: v2»"), container: chart, from: "web", to: "web:v2"},
		{name: "empty tag", file: values, text: "image:\n  repository: web\n  tag: \"«|v2»\" # the chart's version\n", container: chart, from: "web", to: "web:v2"},
		{name: "plain image gets no tag key", file: values, text: "image: web«|:v2»\n", container: chart, from: "web", to: "web:v2"},
		{name: "number as tag", file: values, text: "image:\n  repository: web\n  tag: «1.10|\"1.20\"»\n", container: chart, from: "web:1.10", to: "web:1.20", oneWay: true},
		{name: "misread number is quoted", file: values, text: "image:\n  repository: web\n  tag: «1.10|\"1.10\"»\n", container: chart, from: "web:1.10", to: "web:1.10", oneWay: true},
		{name: "digest key filled", file: values, text: "image:\n  repository: web\n  tag: «v1|v2»\n  digest: \"«|" + fixture.DigestB + "»\"\n", container: chart, from: "web:v1", to: "web:v2@" + fixture.DigestB},
		{name: "stale digest emptied", file: values, text: "image:\n  repository: web\n  tag: «v1|v2»\n  digest: «" + fixture.DigestA + "|\"\"»\n", container: chart, from: "web:v1@" + fixture.DigestA, to: "web:v2", oneWay: true},
		{name: "sha key", file: values, text: "image:\n  repository: web\n  tag: «v1|v2»\n  sha: «" + fixture.HexA + "|" + fixture.HexB + "»\n", container: chart, from: "web:v1@" + fixture.DigestA, to: "web:v2@" + fixture.DigestB},
		{name: "digest inside tag", file: values, text: "image:\n  repository: web\n  tag: «v1@" + fixture.DigestA + "|v2»\n", container: chart, from: "web:v1@" + fixture.DigestA, to: "web:v2"},
		{name: "hash as tag", file: values, text: "image:\n  repository: web@sha256\n  tag: «" + fixture.HexA + "|" + fixture.HexB + "»\n", container: chart, from: "web@" + fixture.DigestA, to: "web@" + fixture.DigestB},
		{name: "list in values", file: "env/web.values.yaml", text: "sidecars:\n- image: log:«1|2»\n", container: "sidecars.0", from: "log:1", to: "log:2"},
		{name: "containers in values", text: fixture.HelmRelease("", "initContainers:\n- name: wait\n  image: wait:«1|2»"), container: "wait", from: "wait:1", to: "wait:2"},
		{name: "mapping annotations", container: "api", from: "r.io/api:v1", to: "r.io/api:v2", text: fixture.HelmRelease(
			"  annotations:\n    repository.fluxcd.io/api: a.name\n    tag.fluxcd.io/api: version\n    registry.fluxcd.io/api: a.host\n", "a: {name: api, host: r.io}\nversion: «v1|v2»")},

		{name: "newTag", file: kustomization, text: "images:\n- name: web\n  newTag: «v1|v2»\n", container: "web", from: "web:v1", to: "web:v2"},
		{name: "newName added", file: "Kustomization", text: "images:\n- name: web\n  newTag: v1\n«|  newName: r.io/web\n»", container: "web", from: "web:v1", to: "r.io/web:v1"},
		{name: "newTag added", file: kustomization, text: "images:\n- name: web\n  newName: r.io/web\n«|  newTag: \"1.10\"\n»", container: "web", from: "r.io/web", to: "r.io/web:1.10"},
		{name: "stale digest removed", file: kustomization, text: "images:\n- name: web\n  newTag: «v1|v2»\n«  digest: " + fixture.DigestA + "\n|»", container: "web", from: "web:v1@" + fixture.DigestA, to: "web:v2"},
		{name: "digest for tag", file: kustomization, text: "images:\n- name: web\n  «newTag: v1|digest: " + fixture.DigestB + "»\n", container: "web", from: "web:v1", to: "web@" + fixture.DigestB},
		{name: "commented digest", file: kustomization, text: "images:\n- name: web\n  newTag: «v1|v2»\n  digest: '«" + fixture.DigestA + "|»' # pinned\n", container: "web", from: "web:v1@" + fixture.DigestA, to: "web:v2"},
		{name: "Flux Kustomization", text: "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec:\n  images:\n  - name: web\n    newTag: «v1|v2»\n", container: "web", from: "web:v1", to: "web:v2"},

		{name: "marked value", text: "kind: ConfigMap\nmetadata: {name: c}\ndata:\n  worker: job:«1|2»" + fixture.Mark("ops:job") + "\n", container: "job", from: "job:1", to: "job:2"},
		{name: "marked parts", text: "- value: «job|r.io/job»" + fixture.Mark("ops:job:name") + "\n- value: «v1|v2»" + fixture.Mark("ops:job:tag") + "\n", container: "job", from: "job:v1", to: "r.io/job:v2"},
		{name: "marker above an item", text: "args:\n- run\n" + fixture.Mark("ops:job")[1:] + "\n- job:«1|2»\n", container: "job", from: "job:1", to: "job:2"},
		{name: "one policy twice", text: "a: job:1" + fixture.Mark("ops:job") + "\nb: job:«1|2»" + fixture.Mark("ops:job") + "\n", container: "job.2", from: "job:1", to: "job:2"},
	}
	for _, test := range tests {
		for style, save := range fixture.SavedAs {
			t.Run(test.name+"/"+style, func(t *testing.T) {
				before, want := stepsTree{cmp.Or(test.file, "web.yaml"): test.text}.sides()
				before, want = before.saved(save), want.saved(save)
				id := stepsWantImage(t, before, test.container, test.from)
				after, _ := before.apply(t, stepsRelease(id, test.container, test.to))
				stepsWantFiles(t, after, want)
				stepsWantImage(t, after, test.container, test.to)
				if !test.oneWay {
					back, _ := after.apply(t, stepsRelease(id, test.container, test.from))
					stepsWantFiles(t, back, before)
				}
			})
		}
	}
}

// stepsWantImage checks a container of the tree's one workload, and returns its ID.
func stepsWantImage(t *testing.T, tree stepsTree, name, image string) string {
	t.Helper()
	found := fixture.Index(t, tree)
	if len(found.Workloads) != 1 || len(found.Problems) > 0 ||
		!slices.ContainsFunc(found.Workloads[0].Containers, func(c model.Container) bool { return c.Name == name && c.Image == image }) {
		t.Fatalf("want %s = %s, got %+v, %v", name, image, found.Workloads, found.Problems)
	}
	return found.Workloads[0].ID
}

func stepsSetPolicy(image string) op.Step {
	return op.Step{Action: model.ActionSetPolicyImage, Policy: "ops:web", Image: image}
}

func TestStepsSetPolicyImage(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ text, image string }{
		"every part": {"n: «web|r.io/web»" + fixture.Mark("ops:web:name") + "\nt: «v1|v2»" + fixture.Mark("ops:web:tag") + "\nd: '«|" + fixture.DigestB + "»'" + fixture.Mark("ops:web:digest") +
			"\nw: «web:v1|r.io/web:v2@" + fixture.DigestB + "»" + fixture.Mark("ops:web") + "\nother: web:v1" + fixture.Mark("ops:api") + "\n", "r.io/web:v2@" + fixture.DigestB},
		"marked digest emptied":    {"t: «v1|v2»" + fixture.Mark("ops:web:tag") + "\nd: \"«" + fixture.DigestA + "|»\"" + fixture.Mark("ops:web:digest") + "\n", "web:v2"},
		"unmarked digest emptied":  {fixture.HelmRelease("", "image:\n  tag: «v1|v2»"+fixture.Mark("ops:web:tag")+"\n  digest: \"«"+fixture.DigestA+"|»\""), "web:v2"},
		"unmarked digest replaced": {fixture.HelmRelease("", "image:\n  repository: web\n  tag: «v1|v2»"+fixture.Mark("ops:web:tag")+"\n  digest: «"+fixture.DigestA+"|"+fixture.DigestB+"»"), "web:v2@" + fixture.DigestB},
		"digest of the same tag":   {fixture.HelmRelease("", "image:\n  repository: web\n  tag: v1"+fixture.Mark("ops:web:tag")+"\n  digest: "+fixture.DigestA), "web:v1"},
		"alias follows":            {fixture.HelmRelease("", "a:\n  image: &i web:«1|2»"+fixture.Mark("ops:web")+"\nb:\n  image: *i"), "web:2"},
		"tab before marker":        {"a: web:«1|2»\t#{ \"$imagepolicy\" : \"ops:web\" }  \n", "web:2"},
	} {
		t.Run(name, func(t *testing.T) { stepsTree{"a.yaml": test.text}.change(t, stepsSetPolicy(test.image)) })
	}
}

func TestStepsTagAloneTakesItsNameFromThePolicy(t *testing.T) {
	t.Parallel()
	const flux = "apiVersion: image.toolkit.fluxcd.io/v1\n"
	tree := stepsTree{"web.yaml": fixture.HelmRelease("", "image:\n  tag: «v1|v2»"+fixture.Mark("ops:web:tag"))}
	before, _ := tree.sides()
	stepsWantImage(t, before, "web", ":v1")
	tree["flux.yaml"] = flux + "kind: ImagePolicy\nmetadata: {name: web, namespace: ops}\nspec: {imageRepositoryRef: {name: repo}}\n---\n" +
		flux + "kind: ImageRepository\nmetadata: {name: repo, namespace: ops}\nspec: {image: r.io/web}\n"
	before, _ = tree.sides()
	id := stepsWantImage(t, before, "web", "r.io/web:v1")
	tree.change(t, stepsRelease("", "", "r.io/web:v2"))
	before.refuses(t, model.ReasonRefused, "cannot become r.io/api", stepsRelease(id, "", "r.io/api:v2"))
}

func TestStepsReleaseEverywhere(t *testing.T) {
	t.Parallel()
	result := stepsTree{
		"a.yaml":      fixture.Deployment("a", "", "nginx:«1|2»") + "---\n" + fixture.Deployment("b", "", "docker.io/library/nginx:«1|2»") + "---\n" + fixture.Deployment("c", "", "r.io/nginx:1"),
		"alias.yaml":  fixture.HelmRelease("", "a: &a\n  image:\n    repository: nginx«|\n    tag: \"2\"»\nb: *a"),
		"anchor.yaml": fixture.Deployment("anchor", "  labels: {x: &i nginx:1}\n", "*i"),
		"locked.yaml": fixture.Deployment("locked", fixture.Locked, "nginx:1"),
		"sops.yaml":   fixture.Deployment("sops", "", "nginx:1") + "sops: {mac: x}\n",
		"tagged.yaml": fixture.Deployment("fine", "", "nginx:«1|2»") + "---\n" + fixture.Deployment("tagged", "", "!!int nginx"),
		"twice.yaml":  fixture.Deployment("twice", "", "nginx:0\n        image: nginx:1"),
	}.change(t, stepsRelease("", "", "nginx:2"))
	var got []string
	for _, skip := range result.Skipped {
		got = append(got, skip.File+" "+skip.Reason)
	}
	want := []string{"anchor.yaml|alias", "locked.yaml|locked", "sops.yaml|sops", "tagged.yaml|!!int", "twice.yaml|duplicate"}
	if !slices.EqualFunc(got, want, func(got, want string) bool {
		file, phrase, _ := strings.Cut(want, "|")
		return strings.HasPrefix(got, file) && strings.Contains(strings.TrimPrefix(got, file), phrase)
	}) {
		t.Errorf("skipped %q", got)
	}
	if result.Summary != "Release nginx:2 to 4 workloads" || !slices.Contains(result.Details, "shop:deployment/a app (a.yaml): nginx:1 -> nginx:2") {
		t.Errorf("message %q, %q", result.Summary, result.Details)
	}
}

func TestStepsLocksStopEveryRoadToAnImage(t *testing.T) {
	t.Parallel()
	list := func(first, second string) string {
		item := func(name, metadata, values string) string {
			return fmt.Sprintf("- kind: HelmRelease\n  metadata: {name: %s%s}\n  spec:\n    values:\n      %s\n", name, metadata, values)
		}
		return "kind: List\nitems:\n" + item("a", "", first) + item("b", ", annotations: {fluxcd.io/locked: 'true'}", second)
	}
	for name, test := range map[string]struct {
		text string
		step op.Step
	}{
		"direct":             {fixture.Deployment("web", fixture.Locked, "web:«v1|v2»"), stepsRelease(fixture.Web, "", "web:v2")},
		"bare YAML 1.1 true": {fixture.Deployment("web", "  annotations: {flux.weave.works/locked: yes}\n", "web:«v1|v2»"), stepsRelease(fixture.Web, "", "web:v2")},
		"spellings disagree": {fixture.Deployment("web", "  annotations: {fluxcd.io/locked: 'false', flux.weave.works/locked: 'true'}\n", "web:«v1|v2»"), stepsRelease(fixture.Web, "", "web:v2")},
		"shared marker":      {fixture.Deployment("a", "", "web:«v1|v2»"+fixture.Mark("ops:web")) + "---\n" + fixture.Deployment("web", fixture.Locked, "web:«v1|v2»"+fixture.Mark("ops:web")), stepsSetPolicy("web:v2")},
		"alias":              {list("image: &i web:«v1|v2»", "image: *i"), stepsRelease("helmrelease/a", "", "web:v2")},
		"marked anchor":      {list("image: &i web:«v1|v2»"+fixture.Mark("ops:web"), "image: *i"), stepsSetPolicy("web:v2")},
		"key added to merge": {list("image: &i {repository: web«|, tag: v2»}", "image: {<<: *i, repository: api}"), stepsRelease("helmrelease/a", "", "web:v2")},
	} {
		t.Run(name, func(t *testing.T) {
			tree := stepsTree{"a.yaml": test.text}
			before, _ := tree.sides()
			before.refuses(t, model.ReasonLocked, "is locked", test.step)
			test.step.Force = true
			stepsWantCautions(t, tree.change(t, test.step), model.CautionForced)
		})
	}
	t.Run("who and why", func(t *testing.T) {
		lock, release := op.Step{Action: model.ActionLock, Workload: fixture.Web, User: "ops", Message: "sale day"}, stepsRelease(fixture.Web, "app", "web:2")
		free := stepsTree{"a.yaml": fixture.Deployment("web", "", "web:1")}
		locked, _ := free.apply(t, lock)
		locked.refuses(t, model.ReasonLocked, "a.yaml: line 15: shop:deployment/web is locked by ops (sale day)", release)
		// A lock applies from the next request on.
		both, _ := free.apply(t, lock, release)
		stepsWantFiles(t, both, stepsTree{"a.yaml": strings.Replace(locked["a.yaml"], "web:1", "web:2", 1)})
	})
	t.Run("the same image is no change", func(t *testing.T) {
		stepsTree{"a.yaml": fixture.Deployment("web", fixture.Locked, "web:1")}.change(t, stepsRelease(fixture.Web, "", "web:1"))
	})
}

func stepsWantCautions(t *testing.T, result *plan.Plan, kinds ...model.CautionKind) {
	t.Helper()
	if !slices.EqualFunc(result.Cautions, kinds, func(c model.Caution, kind model.CautionKind) bool { return c.Kind == kind && c.Line > 0 }) {
		t.Fatalf("cautions %+v, want %v", result.Cautions, kinds)
	}
}

func TestStepsCautions(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		filter, from, to string
		want             []model.CautionKind
	}{
		{"", "web:1.9.0", "web:1.10.0", nil},
		{"", "web:v1.10.0", "web:v1.9.0", []model.CautionKind{model.CautionDowngrade}},
		{"", "web:9876543", "web:1234567", nil},
		{"", "web:2.0", "api:1.0", []model.CautionKind{model.CautionRepository}},
		{"", "web:1.0", "docker.io/library/web:1.1", nil},
		{"semver: ~1.4", "web:1.4.0", "web:1.4.1", nil},
		{"semver:~1.4", "web:1.4.0", "web:1.5.0", []model.CautionKind{model.CautionFilter}},
		{"glob:main-*", "web:main-a", "web:main-b", nil},
		{"1.?", "web:1.0", "web:1.1", []model.CautionKind{model.CautionFilter}},
		{"regex:-rc", "web:a", "web:b-rc1", nil},
		{"regexp:(", "web:a", "web:b", []model.CautionKind{model.CautionFilter}},
	} {
		t.Run(test.filter+" "+test.to, func(t *testing.T) {
			tree := stepsTree{"a.yaml": fixture.Deployment("web", "  annotations:\n    filter.fluxcd.io/app: '"+test.filter+"'\n", test.from)}
			_, result := tree.apply(t, stepsRelease(fixture.Web, "", test.to))
			stepsWantCautions(t, result, test.want...)
		})
	}
}

func TestStepsReleaseThatAKustomizationOverrides(t *testing.T) {
	t.Parallel()
	tree := stepsTree{
		"base/web.yaml": fixture.Deployment("web", "", "web:«1|2»"), "base/kustomization.yaml": "resources: [web.yaml]\n",
		"prod/kustomization.yaml":   "resources: [../base]\nimages: [{name: web, newTag: '1'}]\n",
		"mirror/kustomization.yaml": "resources: [../base]\nimages: [{name: web, newName: m.io/web}, {name: db, newTag: '1'}]\n",
		"other/kustomization.yaml":  "images: [{name: web, newName: r.io/web, newTag: '1'}]\n",
	}
	result := tree.change(t, stepsRelease(fixture.Web, "", "web:2"))
	stepsWantCautions(t, result)
	noEffect := func(p *plan.Plan) []model.Caution {
		return slices.DeleteFunc(slices.Clone(p.Effect.Cautions), func(c model.Caution) bool { return c.Kind != model.CautionNoEffect })
	}
	if got := noEffect(result); len(got) != 1 || !strings.Contains(got[0].Text, "prod") {
		t.Errorf("cautions %+v", result.Effect.Cautions)
	}
	tree["prod/kustomization.yaml"] = strings.Replace(tree["prod/kustomization.yaml"], "1", "«1|2»", 1)
	result = tree.change(t, stepsRelease("", "", "web:2"))
	if stepsWantCautions(t, result); len(noEffect(result)) > 0 {
		t.Errorf("cautions %+v", result.Effect.Cautions)
	}
}

func TestStepsMarkersOutOfReachAreReported(t *testing.T) {
	t.Parallel()
	result := stepsTree{
		"a.yaml":      "a: web:«1|2»" + fixture.Mark("ops:web") + "\nb: web:1" + fixture.Mark("ops:web:tag") + " keep\nc: api:1" + fixture.Mark("ops:api") + " keep\n",
		"broken.yaml": "a: web:1" + fixture.Mark("ops:web") + "\nb: web:1" + fixture.Mark("ops:web") + "\n c: d\n",
		"other.yaml":  "a: [\n",
		"patch.yaml":  "patch: |\n  image: web:1" + fixture.Mark("ops:web") + "\n",
	}.change(t, stepsSetPolicy("web:2"))
	var got []string
	for _, skip := range result.Skipped {
		got = append(got, fmt.Sprintf("%s:%d", skip.File, skip.Line))
	}
	if !slices.Equal(got, []string{"a.yaml:2", "broken.yaml:3", "patch.yaml:2"}) {
		t.Errorf("skipped %+v", result.Skipped)
	}
}

func TestStepsRefusals(t *testing.T) {
	t.Parallel()
	tree := stepsTree{
		"base/web.yaml": fixture.Deployment("web", "", "web:1"), "prod/web.yaml": fixture.Deployment("web", "", "web:1"),
		"api.yaml":     fixture.Deployment("api", "", "api:1"+fixture.Mark("ops:api")+"\n      - name: proxy\n        image: {{ .Values.proxy }}"),
		"values.yaml":  "image: {repository: db, tag: v1}\n",
		"service.yaml": "kind: Service\nmetadata: {name: web}\n",
		"broken.yaml":  "a: b\n c: d\n",
	}
	const api = "shop:deployment/api"
	for _, test := range []struct {
		step   op.Step
		reason model.Reason
		phrase string
	}{
		{op.Step{Action: "restart"}, model.ReasonInvalid, "not an action"},
		{op.Step{Action: model.ActionLock}, model.ReasonInvalid, "no workload given"},
		{stepsRelease(fixture.Web, "", "web:2"), model.ReasonAmbiguous, "base/web.yaml and prod/web.yaml"},
		{stepsRelease("shop:deployment/apu", "", "web:2"), model.ReasonNotFound, "did you mean shop:deployment/api"},
		{stepsRelease("default:deployment/api", "", "web:2"), model.ReasonNotFound, "did you mean shop:deployment/api"},
		{stepsRelease("api", "", "web:2"), model.ReasonNotFound, "did you mean shop:deployment/api"},
		{stepsRelease("shop:cronjob/cleanup", "", "web:2"), model.ReasonNotFound, "broken.yaml: line 2"},
		{stepsRelease("service/web", "", "web:2"), model.ReasonNotFound, "not a workload"},
		{op.Step{Action: model.ActionLock, Workload: api, File: "prod/web.yaml"}, model.ReasonNotFound, "it is in api.yaml"},
		{stepsRelease(api, "ap", "api:2"), model.ReasonNotFound, "did you mean app?"},
		{stepsRelease(api, "", "api:2"), model.ReasonAmbiguous, "app and proxy"},
		{stepsRelease(api, "proxy", "api:2"), model.ReasonRefused, "api.yaml: line 13: the image is an unquoted template"},
		{stepsRelease(api, "app", "Api:2"), model.ReasonInvalid, "lowercase"},
		{stepsRelease("file:./values.yaml", "", "db@"+fixture.DigestA), model.ReasonRefused, "no digest key"},
		{stepsRelease("", "", "web"), model.ReasonInvalid, "no tag"},
		{stepsRelease("", "", "wob:2"), model.ReasonNotFound, "library/web"},
		{op.Step{Action: model.ActionSetPolicyImage, Policy: "ops:apy", Image: "api:2"}, model.ReasonNotFound, "did you mean ops:api?"},
		{op.Step{Action: model.ActionSetPolicyImage, Policy: "api", Image: "api:2"}, model.ReasonInvalid, "NAMESPACE:NAME"},
		{op.Step{Action: model.ActionAnnotate, Workload: api, Key: "a b", Value: "c"}, model.ReasonInvalid, "annotation key"},
		{op.Step{Action: model.ActionAnnotate, Workload: api, Key: "a_b/c", Value: "c"}, model.ReasonInvalid, "domain name"},
		{op.Step{Action: model.ActionAnnotate, Workload: api, Key: "a", Value: "\xff"}, model.ReasonInvalid, "UTF-8"},
		{op.Step{Action: model.ActionAnnotate, Workload: api, Key: "fluxcd.io/tag.app", Value: "semver:one"}, model.ReasonInvalid, "tag filter"},
	} {
		t.Run(test.phrase, func(t *testing.T) { tree.refuses(t, test.reason, test.phrase, test.step) })
	}
}

func TestStepsRefusalsCarryTheirRemedy(t *testing.T) {
	t.Parallel()
	tree := stepsTree{
		"a.yaml": fixture.Deployment("web", "", "web:1"), "b.yaml": fixture.Deployment("web", "", "web:1"),
		"api.yaml": fixture.Deployment("api", fixture.Locked, "api:1\n      - {name: proxy, image: proxy:1}") + fixture.Object("v1 Service", "name: api, namespace: other", ""),
	}
	for want, step := range map[model.Remedy]op.Step{
		model.RemedyListWorkloads: {Action: model.ActionLock},
		model.RemedyPickFile:      stepsRelease(fixture.Web, "", "web:2"),
		model.RemedyPickContainer: stepsRelease("deployment/api", "", "api:2"),
		model.RemedyForce:         stepsRelease("deployment/api", "app", "api:2"),
		model.RemedyPickNamespace: {Action: model.ActionSetNamespace, Namespace: "new"},
	} {
		_, _, err := tree.try(t, step)
		if refusal, ok := model.AsRefusal(err); !ok || refusal.Remedy != want {
			t.Errorf("got %#v, want the remedy %s", err, want)
		}
	}
}

func TestStepsNewTagBesideTheOldDigestIsRefused(t *testing.T) {
	t.Parallel()
	tree, release := stepsTree{"a.yaml": fixture.Deployment("web", "", "web:«1|2»@"+fixture.DigestA)}, stepsRelease(fixture.Web, "", "web:2@"+fixture.DigestA)
	before, _ := tree.sides()
	before.refuses(t, model.ReasonRefused, "beside the digest of 1", release)
	release.Force = true
	stepsWantCautions(t, tree.change(t, release), model.CautionForced)
}

func TestStepsEditAFileThatOnlyAKustomizationNames(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"WEB.YAML", "web"} {
		tree := stepsTree{"kustomization.yaml": "resources: [" + name + "]\n", name: fixture.Deployment("web", fixture.Locked, "web:«1|2»")}
		release := stepsRelease(fixture.Web, "", "web:2")
		before, _ := tree.sides()
		before.refuses(t, model.ReasonLocked, name+": line 13", release)
		release.Force = true
		tree.change(t, release)
	}
}

func TestStepsRollbackWarnsOfAContainerLeftBehind(t *testing.T) {
	t.Parallel()
	tree := stepsTree{"a.yaml": fixture.Deployment("web", "", "web:2.0\n      - {name: jobs, image: web:2.0}\n      - {name: proxy, image: proxy:1}")}
	_, result := tree.apply(t, op.Rollback(stepsRelease(fixture.Web, "app", "web:1.0"), "")...)
	stepsWantCautions(t, result, model.CautionDowngrade, model.CautionLeftBehind)
	if result.Summary != "Roll back shop:deployment/web to 1.0 and lock it" || !strings.HasPrefix(result.Cautions[1].Text, "jobs runs") {
		t.Errorf("%q, %+v", result.Summary, result.Cautions)
	}
}
