package manifest_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

var (
	hexA, hexB = strings.Repeat("a", 64), strings.Repeat("b", 64)
	shaA, shaB = "sha256:" + hexA, "sha256:" + hexB
)

func helmRelease(annotations, values string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: web\n" + annotations +
		"spec:\n  values:\n    " + strings.ReplaceAll(strings.TrimSuffix(values, "\n"), "\n", "\n    ") + "\n"
}

func mark(policy string) string { return ` # {"$imagepolicy": "` + policy + `"}` }

func TestEveryImagePlace(t *testing.T) {
	const values, kustomization, chart = "values.yaml", "kustomization.yaml", "chart-image"
	pod := func(spec string) string { return "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n" + spec }
	tests := []struct {
		name, file, text, container, from, to string
		// oneWay is set where releasing back cannot know the earlier bytes.
		oneWay bool
	}{
		{name: "pod", text: pod("  containers:\n  - {name: app, image: «web:1|web:2»}\n"), container: "app", from: "web:1", to: "web:2"},
		{name: "no tag", text: deployment("web", "", "web«|:2»"), container: "app", from: "web", to: "web:2"},
		{name: "port and digest", text: deployment("web", "", "r.io:5000/web:«1@"+shaA+"|2»"), container: "app", from: "r.io:5000/web:1@" + shaA, to: "r.io:5000/web:2"},
		{name: "init with a container's name", text: pod("  initContainers:\n  - name: app\n    image: i:«1|2»\n  containers:\n  - name: app\n    image: web:1\n"), container: "app.2", from: "i:1", to: "i:2"},
		{name: "suffix already taken", text: pod("  containers:\n  - {name: a, image: a:1}\n  - {name: a, image: b:«1|2»}\n  - {name: a.2, image: c:1}\n"), container: "a.3", from: "b:1", to: "b:2"},
		{name: "nameless container", text: pod("  containers:\n  - image: web:«1|2»\n"), container: "containers.0", from: "web:1", to: "web:2"},
		{name: "custom kind", text: "kind: Rollout\nmetadata: {name: web}\nspec:\n  sets:\n  - pod:\n      containers:\n      - name: app\n        image: web:«1|2»\n", container: "app", from: "web:1", to: "web:2"},
		{name: "generated name", text: "kind: Job\nmetadata: {generateName: web-}\nspec:\n  containers: [{name: app, image: 'web:«1|2»'}]\n", container: "app", from: "web:1", to: "web:2"},
		{name: "typed list", text: "kind: PodList\nitems:\n- metadata: {name: web}\n  spec:\n    containers:\n    - name: app\n      image: web:«1|2»\n", container: "app", from: "web:1", to: "web:2"},
		{name: "JSON with tabs", file: "a.json", text: "{\n\t\"kind\": \"Pod\", \"metadata\": {\"name\": \"日本\"},\n\t\"spec\": {\"containers\": [{\"name\": \"app\", \"image\": \"web:«1|2»\"}]}\n}\n", container: "app", from: "web:1", to: "web:2"},

		{name: "whole image", text: helmRelease("", "image: o/web:«v1|v2»"), container: chart, from: "o/web:v1", to: "o/web:v2"},
		{name: "image and tag", text: helmRelease("", "image: o/web\ntag: «v1|v2»"), container: chart, from: "o/web:v1", to: "o/web:v2"},
		{name: "registry and image", text: helmRelease("", "registry: «r.io|m.io:5000»\nimage: o/web:«v1|v2»"), container: chart, from: "r.io/o/web:v1", to: "m.io:5000/o/web:v2"},
		{name: "registry, image and tag", text: helmRelease("", "db:\n  registry: r.io\n  image: «o/web|p/api»\n  tag: «v1|v2»"), container: "db", from: "r.io/o/web:v1", to: "r.io/p/api:v2"},
		{name: "tag inside repository", text: helmRelease("", "image:\n  repository: o/web:«v1|v2»"), container: chart, from: "o/web:v1", to: "o/web:v2"},
		{name: "nested registry, inline tag", text: helmRelease("", "image:\n  registry: r.io\n  repository: web:«v1|v2»"), container: chart, from: "r.io/web:v1", to: "r.io/web:v2"},
		{name: "to Docker Hub", text: helmRelease("", "image:\n  registry: «r.io|docker.io»\n  repository: o/web\n  tag: v1"), container: chart, from: "r.io/o/web:v1", to: "docker.io/o/web:v1"},
		{name: "registry with a folder", text: helmRelease("", "image:\n  registry: «r.io/o|m.io/p/q»\n  repository: web\n  tag: v1"), container: chart, from: "r.io/o/web:v1", to: "m.io/p/q/web:v1"},
		{name: "empty registry", text: helmRelease("", "image:\n  registry: ''\n  repository: «|r.io/»web\n  tag: v1"), container: chart, from: "web:v1", to: "r.io/web:v1"},
		{name: "missing tag key", text: helmRelease("", "image:\n  repository: web«|\n  tag: v2»"), container: chart, from: "web", to: "web:v2"},
		{name: "empty tag", file: values, text: "image:\n  repository: web\n  tag: \"«|v2»\" # the chart's version\n", container: chart, from: "web", to: "web:v2"},
		{name: "plain image gets no tag key", file: values, text: "image: web«|:v2»\n", container: chart, from: "web", to: "web:v2"},
		{name: "number as tag", file: values, text: "image:\n  repository: web\n  tag: «1.10|\"1.20\"»\n", container: chart, from: "web:1.10", to: "web:1.20", oneWay: true},
		{name: "misread number is quoted", file: values, text: "image:\n  repository: web\n  tag: «1.10|\"1.10\"»\n", container: chart, from: "web:1.10", to: "web:1.10", oneWay: true},
		{name: "digest key filled", file: values, text: "image:\n  repository: web\n  tag: «v1|v2»\n  digest: \"«|" + shaB + "»\"\n", container: chart, from: "web:v1", to: "web:v2@" + shaB},
		{name: "stale digest emptied", file: values, text: "image:\n  repository: web\n  tag: «v1|v2»\n  digest: «" + shaA + "|\"\"»\n", container: chart, from: "web:v1@" + shaA, to: "web:v2", oneWay: true},
		{name: "sha key", file: values, text: "image:\n  repository: web\n  tag: «v1|v2»\n  sha: «" + hexA + "|" + hexB + "»\n", container: chart, from: "web:v1@" + shaA, to: "web:v2@" + shaB},
		{name: "digest inside tag", file: values, text: "image:\n  repository: web\n  tag: «v1@" + shaA + "|v2»\n", container: chart, from: "web:v1@" + shaA, to: "web:v2"},
		{name: "hash as tag", file: values, text: "image:\n  repository: web@sha256\n  tag: «" + hexA + "|" + hexB + "»\n", container: chart, from: "web@" + shaA, to: "web@" + shaB},
		{name: "list in values", file: "env/web.values.yaml", text: "sidecars:\n- image: log:«1|2»\n", container: "sidecars.0", from: "log:1", to: "log:2"},
		{name: "containers in values", text: helmRelease("", "initContainers:\n- name: wait\n  image: wait:«1|2»"), container: "wait", from: "wait:1", to: "wait:2"},
		{name: "mapping annotations", container: "api", from: "r.io/api:v1", to: "r.io/api:v2", text: helmRelease(
			"  annotations:\n    repository.fluxcd.io/api: a.name\n    tag.fluxcd.io/api: version\n    registry.fluxcd.io/api: a.host\n", "a: {name: api, host: r.io}\nversion: «v1|v2»")},

		{name: "newTag", file: kustomization, text: "images:\n- name: web\n  newTag: «v1|v2»\n", container: "web", from: "web:v1", to: "web:v2"},
		{name: "newName added", file: "Kustomization", text: "images:\n- name: web\n  newTag: v1\n«|  newName: r.io/web\n»", container: "web", from: "web:v1", to: "r.io/web:v1"},
		{name: "newTag added", file: kustomization, text: "images:\n- name: web\n  newName: r.io/web\n«|  newTag: \"1.10\"\n»", container: "web", from: "r.io/web", to: "r.io/web:1.10"},
		{name: "stale digest removed", file: kustomization, text: "images:\n- name: web\n  newTag: «v1|v2»\n«  digest: " + shaA + "\n|»", container: "web", from: "web:v1@" + shaA, to: "web:v2"},
		{name: "digest for tag", file: kustomization, text: "images:\n- name: web\n  «newTag: v1|digest: " + shaB + "»\n", container: "web", from: "web:v1", to: "web@" + shaB},
		{name: "commented digest", file: kustomization, text: "images:\n- name: web\n  newTag: «v1|v2»\n  digest: '«" + shaA + "|»' # pinned\n", container: "web", from: "web:v1@" + shaA, to: "web:v2"},
		{name: "Flux Kustomization", text: "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec:\n  images:\n  - name: web\n    newTag: «v1|v2»\n", container: "web", from: "web:v1", to: "web:v2"},

		{name: "marked value", text: "kind: ConfigMap\nmetadata: {name: c}\ndata:\n  worker: job:«1|2»" + mark("ops:job") + "\n", container: "job", from: "job:1", to: "job:2"},
		{name: "marked parts", text: "- value: «job|r.io/job»" + mark("ops:job:name") + "\n- value: «v1|v2»" + mark("ops:job:tag") + "\n", container: "job", from: "job:v1", to: "r.io/job:v2"},
		{name: "marker above an item", text: "args:\n- run\n" + mark("ops:job")[1:] + "\n- job:«1|2»\n", container: "job", from: "job:1", to: "job:2"},
		{name: "one policy twice", text: "a: job:1" + mark("ops:job") + "\nb: job:«1|2»" + mark("ops:job") + "\n", container: "job.2", from: "job:1", to: "job:2"},
	}
	for _, test := range tests {
		for style, save := range savedAs {
			t.Run(test.name+"/"+style, func(t *testing.T) {
				before, want := files{cmp.Or(test.file, "web.yaml"): test.text}.sides()
				before, want = before.saved(save), want.saved(save)
				id := wantImage(t, before, test.container, test.from)
				after, _ := before.apply(t, release(id, test.container, test.to))
				wantFiles(t, after, want)
				wantImage(t, after, test.container, test.to)
				if !test.oneWay {
					back, _ := after.apply(t, release(id, test.container, test.from))
					wantFiles(t, back, before)
				}
			})
		}
	}
}

// wantImage checks a container of the tree's one workload, and returns its ID.
func wantImage(t *testing.T, tree files, name, image string) string {
	t.Helper()
	found := index(t, tree)
	if len(found.Workloads) != 1 || len(found.Problems) > 0 ||
		!slices.ContainsFunc(found.Workloads[0].Containers, func(c manifest.Container) bool { return c.Name == name && c.Image == image }) {
		t.Fatalf("want %s = %s, got %+v, %v", name, image, found.Workloads, found.Problems)
	}
	return found.Workloads[0].ID
}

func setPolicy(image string) op {
	return op{Action: manifest.ActionSetPolicyImage, Policy: "ops:web", Image: image}
}

func TestSetPolicyImage(t *testing.T) {
	for name, test := range map[string]struct{ text, image string }{
		"every part": {"n: «web|r.io/web»" + mark("ops:web:name") + "\nt: «v1|v2»" + mark("ops:web:tag") + "\nd: '«|" + shaB + "»'" + mark("ops:web:digest") +
			"\nw: «web:v1|r.io/web:v2@" + shaB + "»" + mark("ops:web") + "\nother: web:v1" + mark("ops:api") + "\n", "r.io/web:v2@" + shaB},
		"marked digest emptied":    {"t: «v1|v2»" + mark("ops:web:tag") + "\nd: \"«" + shaA + "|»\"" + mark("ops:web:digest") + "\n", "web:v2"},
		"unmarked digest emptied":  {helmRelease("", "image:\n  tag: «v1|v2»"+mark("ops:web:tag")+"\n  digest: \"«"+shaA+"|»\""), "web:v2"},
		"unmarked digest replaced": {helmRelease("", "image:\n  repository: web\n  tag: «v1|v2»"+mark("ops:web:tag")+"\n  digest: «"+shaA+"|"+shaB+"»"), "web:v2@" + shaB},
		"digest of the same tag":   {helmRelease("", "image:\n  repository: web\n  tag: v1"+mark("ops:web:tag")+"\n  digest: "+shaA), "web:v1"},
		"alias follows":            {helmRelease("", "a:\n  image: &i web:«1|2»"+mark("ops:web")+"\nb:\n  image: *i"), "web:2"},
		"tab before marker":        {"a: web:«1|2»\t#{ \"$imagepolicy\" : \"ops:web\" }  \n", "web:2"},
	} {
		t.Run(name, func(t *testing.T) { files{"a.yaml": test.text}.change(t, setPolicy(test.image)) })
	}
}

func TestTagAloneTakesItsNameFromThePolicy(t *testing.T) {
	const flux = "apiVersion: image.toolkit.fluxcd.io/v1\n"
	tree := files{"web.yaml": helmRelease("", "image:\n  tag: «v1|v2»"+mark("ops:web:tag"))}
	before, _ := tree.sides()
	wantImage(t, before, "web", ":v1")
	tree["flux.yaml"] = flux + "kind: ImagePolicy\nmetadata: {name: web, namespace: ops}\nspec: {imageRepositoryRef: {name: repo}}\n---\n" +
		flux + "kind: ImageRepository\nmetadata: {name: repo, namespace: ops}\nspec: {image: r.io/web}\n"
	before, _ = tree.sides()
	id := wantImage(t, before, "web", "r.io/web:v1")
	tree.change(t, release("", "", "r.io/web:v2"))
	before.refuses(t, manifest.ReasonRefused, "cannot become r.io/api", release(id, "", "r.io/api:v2"))
}

func TestReleaseEverywhere(t *testing.T) {
	result := files{
		"a.yaml":      deployment("a", "", "nginx:«1|2»") + "---\n" + deployment("b", "", "docker.io/library/nginx:«1|2»") + "---\n" + deployment("c", "", "r.io/nginx:1"),
		"alias.yaml":  helmRelease("", "a: &a\n  image:\n    repository: nginx«|\n    tag: \"2\"»\nb: *a"),
		"anchor.yaml": deployment("anchor", "  labels: {x: &i nginx:1}\n", "*i"),
		"locked.yaml": deployment("locked", isLocked, "nginx:1"),
		"sops.yaml":   deployment("sops", "", "nginx:1") + "sops: {mac: x}\n",
		"tagged.yaml": deployment("fine", "", "nginx:«1|2»") + "---\n" + deployment("tagged", "", "!!int nginx"),
		"twice.yaml":  deployment("twice", "", "nginx:0\n        image: nginx:1"),
	}.change(t, release("", "", "nginx:2"))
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

func TestLocksStopEveryRoadToAnImage(t *testing.T) {
	list := func(first, second string) string {
		item := func(name, metadata, values string) string {
			return fmt.Sprintf("- kind: HelmRelease\n  metadata: {name: %s%s}\n  spec:\n    values:\n      %s\n", name, metadata, values)
		}
		return "kind: List\nitems:\n" + item("a", "", first) + item("b", ", annotations: {fluxcd.io/locked: 'true'}", second)
	}
	for name, test := range map[string]struct {
		text string
		op   op
	}{
		"direct":             {deployment("web", isLocked, "web:«v1|v2»"), release(web, "", "web:v2")},
		"bare YAML 1.1 true": {deployment("web", "  annotations: {flux.weave.works/locked: yes}\n", "web:«v1|v2»"), release(web, "", "web:v2")},
		"spellings disagree": {deployment("web", "  annotations: {fluxcd.io/locked: 'false', flux.weave.works/locked: 'true'}\n", "web:«v1|v2»"), release(web, "", "web:v2")},
		"shared marker":      {deployment("a", "", "web:«v1|v2»"+mark("ops:web")) + "---\n" + deployment("web", isLocked, "web:«v1|v2»"+mark("ops:web")), setPolicy("web:v2")},
		"alias":              {list("image: &i web:«v1|v2»", "image: *i"), release("helmrelease/a", "", "web:v2")},
		"marked anchor":      {list("image: &i web:«v1|v2»"+mark("ops:web"), "image: *i"), setPolicy("web:v2")},
		"key added to merge": {list("image: &i {repository: web«|, tag: v2»}", "image: {<<: *i, repository: api}"), release("helmrelease/a", "", "web:v2")},
	} {
		t.Run(name, func(t *testing.T) {
			tree := files{"a.yaml": test.text}
			before, _ := tree.sides()
			before.refuses(t, manifest.ReasonLocked, "is locked", test.op)
			test.op.Force = true
			wantCautions(t, tree.change(t, test.op), manifest.CautionForced)
		})
	}
	t.Run("who and why", func(t *testing.T) {
		files{"a.yaml": deployment("web", "", "web:1")}.refuses(t, manifest.ReasonLocked, "a.yaml: line 11: shop:deployment/web is locked by ops (sale day)",
			op{Action: manifest.ActionLock, Workload: web, User: "ops", Message: "sale day"}, release(web, "app", "web:2"))
	})
	t.Run("the same image is no change", func(t *testing.T) {
		files{"a.yaml": deployment("web", isLocked, "web:1")}.change(t, release(web, "", "web:1"))
	})
}

func wantCautions(t *testing.T, result *manifest.Result, kinds ...string) {
	t.Helper()
	if !slices.EqualFunc(result.Cautions, kinds, func(c manifest.Caution, kind string) bool { return c.Kind == kind && c.Line > 0 }) {
		t.Fatalf("cautions %+v, want %v", result.Cautions, kinds)
	}
}

func TestCautions(t *testing.T) {
	for _, test := range []struct {
		filter, from, to string
		want             []string
	}{
		{"", "web:1.9.0", "web:1.10.0", nil},
		{"", "web:v1.10.0", "web:v1.9.0", []string{manifest.CautionDowngrade}},
		{"", "web:9876543", "web:1234567", nil},
		{"", "web:2.0", "api:1.0", []string{manifest.CautionRepository}},
		{"", "web:1.0", "docker.io/library/web:1.1", nil},
		{"semver: ~1.4", "web:1.4.0", "web:1.4.1", nil},
		{"semver:~1.4", "web:1.4.0", "web:1.5.0", []string{manifest.CautionFilter}},
		{"glob:main-*", "web:main-a", "web:main-b", nil},
		{"1.?", "web:1.0", "web:1.1", []string{manifest.CautionFilter}},
		{"regex:-rc", "web:a", "web:b-rc1", nil},
		{"regexp:(", "web:a", "web:b", []string{manifest.CautionFilter}},
	} {
		t.Run(test.filter+" "+test.to, func(t *testing.T) {
			tree := files{"a.yaml": deployment("web", "  annotations:\n    filter.fluxcd.io/app: '"+test.filter+"'\n", test.from)}
			_, result := tree.apply(t, release(web, "", test.to))
			wantCautions(t, result, test.want...)
		})
	}
}

func TestReleaseThatAKustomizationOverrides(t *testing.T) {
	tree := files{
		"base/web.yaml": deployment("web", "", "web:«1|2»"), "base/kustomization.yaml": "resources: [web.yaml]\n",
		"prod/kustomization.yaml":   "resources: [../base]\nimages: [{name: web, newTag: '1'}]\n",
		"mirror/kustomization.yaml": "resources: [../base]\nimages: [{name: web, newName: m.io/web}, {name: db, newTag: '1'}]\n",
		"other/kustomization.yaml":  "images: [{name: web, newName: r.io/web, newTag: '1'}]\n",
	}
	result := tree.change(t, release(web, "", "web:2"))
	wantCautions(t, result, manifest.CautionOverridden)
	if text := result.Cautions[0].Text; !strings.Contains(text, "of prod/kustomization.yaml;") {
		t.Error(text)
	}
	tree["prod/kustomization.yaml"] = strings.Replace(tree["prod/kustomization.yaml"], "1", "«1|2»", 1)
	wantCautions(t, tree.change(t, release("", "", "web:2")))
}

func TestMarkersOutOfReachAreReported(t *testing.T) {
	result := files{
		"a.yaml":      "a: web:«1|2»" + mark("ops:web") + "\nb: web:1" + mark("ops:web:tag") + " keep\nc: api:1" + mark("ops:api") + " keep\n",
		"broken.yaml": "a: web:1" + mark("ops:web") + "\nb: web:1" + mark("ops:web") + "\n c: d\n",
		"other.yaml":  "a: [\n",
		"patch.yaml":  "patch: |\n  image: web:1" + mark("ops:web") + "\n",
	}.change(t, setPolicy("web:2"))
	var got []string
	for _, skip := range result.Skipped {
		got = append(got, fmt.Sprintf("%s:%d", skip.File, skip.Line))
	}
	if !slices.Equal(got, []string{"a.yaml:2", "broken.yaml:3", "patch.yaml:2"}) {
		t.Errorf("skipped %+v", result.Skipped)
	}
}

func TestRefusals(t *testing.T) {
	tree := files{
		"base/web.yaml": deployment("web", "", "web:1"), "prod/web.yaml": deployment("web", "", "web:1"),
		"api.yaml":     deployment("api", "", "api:1"+mark("ops:api")+"\n      - name: proxy\n        image: {{ .Values.proxy }}"),
		"values.yaml":  "image: {repository: db, tag: v1}\n",
		"service.yaml": "kind: Service\nmetadata: {name: web}\n",
		"broken.yaml":  "a: b\n c: d\n",
	}
	const api = "shop:deployment/api"
	for _, test := range []struct {
		op     op
		reason manifest.Reason
		phrase string
	}{
		{op{Action: "restart"}, manifest.ReasonInvalid, "not an action"},
		{op{Action: manifest.ActionLock}, manifest.ReasonInvalid, "--workload"},
		{release(web, "", "web:2"), manifest.ReasonAmbiguous, "--file: base/web.yaml, prod/web.yaml"},
		{release("shop:deployment/apu", "", "web:2"), manifest.ReasonNotFound, "did you mean shop:deployment/api"},
		{release("default:deployment/api", "", "web:2"), manifest.ReasonNotFound, "did you mean shop:deployment/api"},
		{release("api", "", "web:2"), manifest.ReasonNotFound, "did you mean shop:deployment/api"},
		{release("shop:cronjob/cleanup", "", "web:2"), manifest.ReasonNotFound, "broken.yaml: line 2"},
		{release("service/web", "", "web:2"), manifest.ReasonNotFound, "not a workload"},
		{op{Action: manifest.ActionLock, Workload: api, File: "prod/web.yaml"}, manifest.ReasonNotFound, "it is in api.yaml"},
		{release(api, "ap", "api:2"), manifest.ReasonNotFound, "did you mean app?"},
		{release(api, "", "api:2"), manifest.ReasonAmbiguous, "--container: app, proxy"},
		{release(api, "proxy", "api:2"), manifest.ReasonRefused, "api.yaml: line 13: the image is an unquoted template"},
		{release(api, "app", "Api:2"), manifest.ReasonInvalid, "lowercase"},
		{release("file:./values.yaml", "", "db@"+shaA), manifest.ReasonRefused, "no digest key"},
		{release("", "", "web"), manifest.ReasonInvalid, "no tag"},
		{release("", "", "wob:2"), manifest.ReasonNotFound, "library/web"},
		{op{Action: manifest.ActionSetPolicyImage, Policy: "ops:apy", Image: "api:2"}, manifest.ReasonNotFound, "did you mean ops:api?"},
		{op{Action: manifest.ActionSetPolicyImage, Policy: "api", Image: "api:2"}, manifest.ReasonInvalid, "NAMESPACE:NAME"},
		{op{Action: manifest.ActionAnnotate, Workload: api, Key: "a b", Value: "c"}, manifest.ReasonInvalid, "annotation key"},
		{op{Action: manifest.ActionAnnotate, Workload: api, Key: "a_b/c", Value: "c"}, manifest.ReasonInvalid, "domain name"},
		{op{Action: manifest.ActionAnnotate, Workload: api, Key: "a", Value: "\xff"}, manifest.ReasonInvalid, "UTF-8"},
		{op{Action: manifest.ActionAnnotate, Workload: api, Key: "fluxcd.io/tag.app", Value: "semver:one"}, manifest.ReasonInvalid, "tag filter"},
	} {
		t.Run(test.phrase, func(t *testing.T) { tree.refuses(t, test.reason, test.phrase, test.op) })
	}
}

func TestParseImage(t *testing.T) {
	for ref, want := range map[string]manifest.Image{
		"nginx":                        {Name: "nginx"},
		"localhost:5000/web":           {Name: "localhost:5000/web"},
		"[::1]:5000/web:1":             {Name: "[::1]:5000/web", Tag: "1"},
		"r.io:5000/o/web:1.10@" + shaA: {Name: "r.io:5000/o/web", Tag: "1.10", Digest: shaA},
	} {
		if got, err := manifest.ParseImage(ref); got != want || err != nil || got.String() != ref {
			t.Errorf("%s: %+v, %v", ref, got, err)
		}
	}
	for ref, phrase := range map[string]string{
		"": "no image", "https://r.io/web": "scheme", "web: 1": "white space", "web:1+2": "a tag has", "web@sha256:ab": "64 lowercase", "web:": "name[:tag]",
	} {
		_, err := manifest.ParseImage(ref)
		wantRefusal(t, err, manifest.ReasonInvalid, phrase)
	}
	if !manifest.SameRepository("nginx:1", "index.docker.io/library/nginx@"+shaA) || manifest.SameRepository("nginx", "r.io/nginx") || manifest.SameRepository(":1", ":2") {
		t.Error("SameRepository is wrong")
	}
}
