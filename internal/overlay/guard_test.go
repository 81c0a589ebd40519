package overlay

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func wantProblem(t *testing.T, f files, phrases ...string) string {
	t.Helper()
	state := f.with(files{".intact.yaml": "environments: [{name: it, path: app}]"}).state(t)
	if len(state.Problems) != 1 {
		t.Fatalf("the problems are %v", state.Problems)
	}
	wantPhrases(t, state.Problems[0].String(), phrases...)
	return state.Problems[0].String()
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }))
	defer server.Close()
	builtin := func(kind, field string) string {
		return "transformers:\n- |\n  apiVersion: builtin\n  kind: " + kind + "\n  metadata: {name: x}\n  " + field
	}
	for _, form := range []string{
		"resources: [%q]", "RESOURCES: [%q]", "bases: [%q]", "components: [%q]", "crds: [%q]", "configurations: [%q]", "openapi: {path: %q}",
		"generators: [%q]", "transformers: [%q]", "validators: [%q]", "patches: [{path: %q}]", "patchesStrategicMerge: [%q]",
		"patchesJson6902: [{path: %q}]", "replacements: [{path: %q}]", "configMapGenerator: [{name: a, files: [%q]}]",
		"secretGenerator: [{name: a, envs: [%q]}]", "secretGenerator: [{name: a, env: %q}]",
		builtin("PatchTransformer", "path: %q"), builtin("PatchStrategicMergeTransformer", "paths: [%q]"),
		builtin("ValueAddTransformer", "targetFilePath: %q"), builtin("ReplacementTransformer", "replacements: [{path: %q}]"),
	} {
		for _, address := range []string{server.URL + "/a.yaml", strings.ToUpper(server.URL) + "/org/repo.git//{base}", "git::" + server.URL + "/org/repo"} {
			wantProblem(t, files{"app/kustomization.yaml": fmt.Sprintf(form, address)}, "app/kustomization.yaml", "remote address")
		}
	}
	for _, address := range []string{"github.com/org/repo", "GitHub.com:org/repo", "git@example.com:org/repo", "ssh://example.com/org/repo", "file:///srv/repo"} {
		if !isRemote(address) {
			t.Errorf("%s passes for a local path", address)
		}
	}
}

func TestContentThatWouldStopKustomizeIsAProblem(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	doubling, copying := onBase+"replacements:\n", onBase+"patches:\n- target: {kind: Deployment}\n  patch: |\n"
	diamond := files{"app/kustomization.yaml": "resources: [../d0]", "d40/kustomization.yaml": "resources: []"}
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		doubling += fmt.Sprintf("- source: {kind: Deployment, fieldPath: spec}\n  targets: [{select: {kind: Deployment}, fieldPaths: [spec.a%d], options: {create: true}}]\n", i)
		copying += fmt.Sprintf("    - {op: copy, from: /spec, path: /spec/a%d}\n", i)
		diamond[fmt.Sprintf("d%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../d%d, ../d%[1]d/.]", i+1)
	}
	object := func(text string) files {
		return files{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n" + text}
	}
	overlay := func(text string) files { return shop().with(files{"app/kustomization.yaml": text}) }
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"anchor in itself":        {object("a: &a [*a]"), "app/a.yaml: line 4"},
		"alias bomb":              {object(bomb.String()), "app/a.yaml"},
		"not a number":            {object("a: .nan"), "line 4"},
		"duplicate key":           {object("a: 1\na: 2"), "line 5"},
		"anchor in kustomization": {overlay("resources: &a [*a]"), "line 1"},
		"anchor in a patch":       {overlay(onBase + "patches:\n- patch: 'a: &a [*a]'"), "written inside"},
		"anchor in a merge patch": {overlay(onBase + "patchesStrategicMerge:\n- 'a: &a [*a]'"), "written inside"},
		"anchor in a transformer": {overlay(onBase + "transformers:\n- 'a: &a [*a]'"), "written inside"},
		"doubling replacements":   {overlay(doubling), "replacements"},
		"doubling copies":         {overlay(copying), "copy"},
		"exponential inclusion":   {diamond, "limit of 2000 kustomizations"},
		"cycle":                   {files{"app/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../app]"}, "cycle"},
		"outside":                 {overlay("resources: [../../a.yaml]"), "outside the repository"},
		"absolute":                {overlay("configMapGenerator: [{name: a, files: [/a.txt]}]"), "outside the repository"},
		"missing":                 {overlay("resources:\n- ../base\n- gone.yaml"), "line 3"},
		"helm":                    {overlay("helmCharts: [{name: a}]"), "charts are not rendered"},
		"plugin":                  {overlay("generators: [p.yaml]").with(files{"app/p.yaml": "apiVersion: example.com/v1\nkind: Tool\nmetadata: {name: a}"}), "Tool is a plugin"},
		"rewritten transformers":  {overlay("transformers: [../dev]"), "nothing but resources"},
		"panic":                   {overlay(onBase + "replacements:\n- source: {kind: Deployment}\n  targets: [null]"), "kustomize crashed"},
		"type in itself":          {overlay("crds: [c.json]").with(files{"app/c.json": `{"a": {"Schema": {"properties": {"b": {"$ref": "a"}}}}}`}), "without end"},
		"ring of schemas":         {overlay("openapi: {path: s.json}").with(files{"app/s.json": `{"definitions": {"a": {"$ref": "#/definitions/a"}}}`}), "leads to no schema"},
		"patch of nothing":        {overlay(onBase + "patches: [{path: p.yaml}]").with(files{"app/p.yaml": deployment("other", "a")}), "no resource matches"},
	} {
		t.Run(name, func(t *testing.T) { wantProblem(t, test.files, test.want) })
	}
}

func TestProblemsQuoteNoSecret(t *testing.T) {
	for _, text := range []string{
		"secretGenerator: [{name: a, literals: [hunter2]}]",
		"secretGenerator: [{name: a, literals: [k=hunter2, k=hunter2]}]",
		"patches: [{patch: 'stringData: {a: hunter2}'}]",
		"resources: [nameless.yaml]",
		"resources: ['https://ci:hunter2@localhost/a']",
	} {
		f := files{"app/kustomization.yaml": text, "app/nameless.yaml": "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}"}
		if problem := wantProblem(t, f); strings.Contains(problem, "hunter2") {
			t.Error(problem)
		}
	}
}

func TestDeprecatedFieldsPrintNothing(t *testing.T) {
	capture, stderr := ok(os.Create(filepath.Join(t.TempDir(), "stderr")))(t), os.Stderr
	os.Stderr = capture
	log.SetOutput(capture)
	defer func() { os.Stderr = stderr; log.SetOutput(stderr); capture.Close() }()
	features().with(files{"vars/kustomization.yaml": onBase + "sortOptions: {order: fifo}\nvars: [{name: A, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]"}).images(t)
	if printed := ok(os.ReadFile(capture.Name()))(t); len(printed) > 0 {
		t.Errorf("printed %s", printed)
	}
}

func TestACustomSchemaStaysInItsRoot(t *testing.T) {
	rollout := func(containers string) string {
		return "apiVersion: example.com/v1\nkind: Rollout\nmetadata: {name: a}\nspec: {containers: [" + containers + "]}"
	}
	f := files{
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": rollout("{name: a, image: 'a:1'}, {name: b, image: 'b:1'}"),
		"patch.yaml":                rollout("{name: a, image: 'a:2'}"),
		"plain/kustomization.yaml":  onBase + "patches: [{path: ../patch.yaml}]",
		"custom/kustomization.yaml": onBase + "patches: [{path: ../patch.yaml}]\nopenapi: {path: s.json}",
		"custom/s.json": `{"definitions": {"Rollout": {"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Rollout"}],
			"properties": {"spec": {"properties": {"containers": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}}}`,
	}
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() { wantList(t, f.images(t), "custom a a:2", "custom b b:1", "plain a a:2") })
	}
	group.Wait()
}

// Kustomize prints the referrer of an ambiguous name, and exits if a replacement has made that impossible.
func TestAnUnprintableObjectDoesNotEndTheProcess(t *testing.T) {
	renamed := func(name string) string {
		return "resources: [c.yaml]\npatches: [{target: {name: c}, patch: '- {op: add, path: /metadata/name, value: " + name + "}'}]"
	}
	config := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
	f := files{
		"one/kustomization.yaml": renamed("one"), "one/c.yaml": config + "data: {k: one}",
		"two/kustomization.yaml": renamed("two"), "two/c.yaml": config + "data: {k: two}",
		"app/pod.yaml":           "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {weight: 1.5, volumes: [{name: v, configMap: {name: c}}]}",
		"app/kustomization.yaml": "resources: [../one, ../two, pod.yaml]\nreplacements:\n- sourceValue: '.nan'\n  targets: [{select: {kind: Pod}, fieldPaths: [spec.weight]}]",
	}
	wantProblem(t, f, "json: unsupported")
}

// Kustomize calls log.Fatal when a generator is merged into data with an empty key.
func TestAFatalErrorInKustomizeIsAProblem(t *testing.T) {
	const config, merge = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n", "configMapGenerator: [{name: c, behavior: merge, literals: [a=b]}]"
	for _, base := range []files{
		{"base/kustomization.yaml": "resources: [c.yaml]", "base/c.yaml": config + `data: {"": x}`},
		{"base/kustomization.yaml": "resources: [c.yaml]", "base/c.yaml": config + `binaryData: {"": x}`},
		{"base/kustomization.yaml": "resources: [c.yaml]\npatches: [{target: {name: c}, patch: '- {op: add, path: /data/, value: x}'}]", "base/c.yaml": config + "data: {k: v}"},
	} {
		wantProblem(t, base.with(files{"app/kustomization.yaml": onBase + merge}), "app/kustomization.yaml", "kustomize crashed")
	}
}

func TestWhatIsCopiedIntoEveryObjectCounts(t *testing.T) {
	var many strings.Builder
	for i := range 600 {
		fmt.Fprintf(&many, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}\n", i)
	}
	large := strings.Repeat("x", 1<<20)
	f := files{
		"base/kustomization.yaml": "resources: [many.yaml]", "base/many.yaml": many.String(),
		"app/patch.yaml":          "- {op: add, path: /data, value: {a: " + large + "}}",
		"part/kustomization.yaml": "kind: Component\ncommonAnnotations: {a: " + large + "}",
		"one/kustomization.yaml":  "resources: [a.yaml]\ncommonAnnotations: {a: " + large + "}", "one/a.yaml": deployment("a", "a:1"),
	}
	for _, text := range []string{"commonAnnotations: {a: " + large + "}", "patches: [{path: patch.yaml, target: {name: 'c.*'}}]", "components: [../part]"} {
		wantProblem(t, f.with(files{"app/kustomization.yaml": onBase + text}), "adds to each object")
	}
	f["app/kustomization.yaml"] = onBase + "- ../one\npatches: [{path: patch.yaml, target: {name: c1}}]"
	wantList(t, f.images(t), "app a a:1")
}
