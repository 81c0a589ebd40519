package snapshot_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/intact/intact/internal/render/worker"
	"github.com/intact/intact/internal/snapshot"
	st "github.com/intact/intact/internal/snapshot/snapshottest"
)

// tight stops a build that would not end. Which of its limits does so depends on the machine.
var tight = worker.NewPool(worker.Limits{Time: 2 * time.Second, Memory: 256 << 20})

const stopped = "the build was stopped at the limit"

func wantProblem(t *testing.T, f st.Files, phrases ...string) string {
	t.Helper()
	pool := worker.Shared
	if slices.Contains(phrases, stopped) {
		pool = tight
	}
	tree := f.With(st.Files{".intact.yaml": "environments: [{name: it, path: app}]"}).Tree()
	state := st.OK(st.OK(snapshot.NewCache(snapshot.Options{Pool: pool}).Open(t.Context(), tree))(t).State(t.Context()))(t)
	if len(state.Problems) != 1 {
		t.Fatalf("the problems are %v", state.Problems)
	}
	st.WantPhrases(t, state.Problems[0].String(), phrases...)
	return state.Problems[0].String()
}

func TestNothingIsFetched(t *testing.T) {
	t.Parallel()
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
			problems := st.Files{"app/kustomization.yaml": fmt.Sprintf(form, address)}.State(t).Problems
			if !regexp.MustCompile(`^\[app/kustomization.yaml: .*(remote address|it is not fetched)`).MatchString(fmt.Sprint(problems)) {
				t.Errorf("%s with %s: %v", form, address, problems)
			}
		}
	}
	for _, address := range []string{"github.com/org/repo", "GitHub.com:org/repo", "git@example.com:org/repo", "ssh://example.com/org/repo", "file:///srv/repo"} {
		// Gathering alone: nothing is built.
		opened := st.Files{"app/kustomization.yaml": fmt.Sprintf("resources: [%q]", address)}.Open(t)
		_, err := st.OK(opened.Inputs(t.Context(), st.OK(opened.Environments(t.Context()))(t)[0].Roots[0]))(t).Job()
		st.WantPhrases(t, fmt.Sprint(err), "remote address")
	}
}

func TestContentThatWouldStopKustomizeIsAProblem(t *testing.T) {
	t.Parallel()
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	doubling, copying := st.OnBase+"replacements:\n", st.OnBase+"patches:\n- target: {kind: Deployment}\n  patch: |\n"
	diamond := st.Files{"app/kustomization.yaml": "resources: [../d0]", "d40/kustomization.yaml": "resources: []"}
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		doubling += fmt.Sprintf("- source: {kind: Deployment, fieldPath: spec}\n  targets: [{select: {kind: Deployment}, fieldPaths: [spec.a%d], options: {create: true}}]\n", i)
		copying += fmt.Sprintf("    - {op: copy, from: /spec, path: /spec/a%d}\n", i)
		diamond[fmt.Sprintf("d%d/kustomization.yaml", i)] = fmt.Sprintf("resources: [../d%d, ../d%[1]d/.]", i+1)
	}
	const ring = `{"definitions": {"a": {"$ref": "#/definitions/a"},
		"D": {"x-kubernetes-group-version-kind": [{"group": "apps", "version": "v1", "kind": "Deployment"}], "properties": {"spec": {"$ref": "#/definitions/a"}}}}}`
	object := func(text string) st.Files {
		return st.Files{"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n" + text}
	}
	overlay := func(text string) st.Files { return st.Shop().With(st.Files{"app/kustomization.yaml": text}) }
	for name, test := range map[string]struct {
		files st.Files
		want  string
	}{
		"anchor in itself":        {object("a: &a [*a]"), "app/a.yaml: line 4"},
		"alias bomb":              {object(bomb.String()), "app/a.yaml"},
		"not a number":            {object("a: .nan"), "line 4"},
		"duplicate key":           {object("a: 1\na: 2"), "line 5"},
		"template":                {object("a: {{ b }}"), "app/a.yaml: line 4"},
		"anchor in kustomization": {overlay("resources: &a [*a]"), "line 1"},
		"anchor in a patch":       {overlay(st.OnBase + "patches:\n- patch: 'a: &a [*a]'"), "refers to itself"},
		"anchor in a merge patch": {overlay(st.OnBase + "patchesStrategicMerge:\n- '{a: &a [*a]}'"), "refers to itself"},
		"anchor as a path":        {overlay(st.OnBase + "patchesStrategicMerge:\n- 'a: &a [*a]'"), "line 4"},
		"anchor in a transformer": {overlay(st.OnBase + "transformers:\n- 'a: &a [*a]'"), "app/kustomization.yaml"},
		"doubling replacements":   {overlay(doubling), stopped},
		"doubling copies":         {overlay(copying), stopped},
		"exponential inclusion":   {diamond, stopped},
		"cycle":                   {st.Files{"app/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../app]"}, "cycle"},
		"outside":                 {overlay("resources: [../../a.yaml]"), "outside the repository"},
		"absolute":                {overlay("configMapGenerator: [{name: a, files: [/a.txt]}]"), "outside the repository"},
		"missing":                 {overlay("resources:\n- ../base\n- gone.yaml"), "line 3"},
		"helm":                    {overlay("helmCharts: [{name: a}]"), "there is no chart at app/charts/a"},
		"plugin":                  {overlay("generators: [p.yaml]").With(st.Files{"app/p.yaml": "apiVersion: example.com/v1\nkind: Tool\nmetadata: {name: a}"}), "Tool is a plugin"},
		"rewritten transformers":  {overlay("transformers: [../dev]"), "Deployment is a plugin"},
		"panic":                   {overlay(st.OnBase + "replacements:\n- source: {kind: Deployment}\n  targets: [null]"), "crashed on a value that is null"},
		"type in itself":          {overlay("crds: [c.json]").With(st.Files{"app/c.json": `{"a": {"Schema": {"properties": {"kind": {}, "apiVersion": {}, "metadata": {}, "b": {"$ref": "a"}}}}}`}), "refers to itself"},
		"ring of schemas":         {overlay(st.OnBase + "openapi: {path: s.json}\npatches: [{path: ../base/web.yaml}]").With(st.Files{"app/s.json": ring}), stopped},
		"patch of nothing":        {overlay(st.OnBase + "patches: [{path: p.yaml}]").With(st.Files{"app/p.yaml": st.Deployment("other", "a")}), "no resource matches"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantProblem(t, test.files, test.want)
		})
	}
}

func TestProblemsQuoteNoSecret(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"secretGenerator: [{name: a, literals: [hunter2]}]",
		"secretGenerator: [{name: a, literals: [k=hunter2, k=hunter2]}]",
		"patches: [{patch: 'stringData: {a: hunter2}'}]",
		"resources: [nameless.yaml]",
		"patches: [{patch: 'stringData: &hunter2 {hunter2: *hunter2}'}]",
		"secretGenerator: [{name: a, literals: [k=hunter2]}]\nreplacements: [{source: {kind: Secret}, targets: [null]}]",
		"resources: ['https://ci:hunter2@localhost/a']",
		"patchesStrategicMerge: ['https://localhost/{a}?token=hunter2']",
	} {
		f := st.Files{"app/kustomization.yaml": text, "app/nameless.yaml": "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}"}
		if problem := wantProblem(t, f); strings.Contains(problem, "hunter2") {
			t.Error(problem)
		}
	}
}

func TestDeprecatedFieldsPrintNothing(t *testing.T) {
	t.Parallel()
	const inside = "INTACT_TEST_DEPRECATED"
	if os.Getenv(inside) != "" {
		st.Features().With(st.Files{"vars/kustomization.yaml": st.OnBase + "sortOptions: {order: fifo}\nvars: [{name: A, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]"}).Images(t)
		return
	}
	var printed bytes.Buffer
	cmd := exec.CommandContext(t.Context(), st.OK(os.Executable())(t), "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stderr = append(os.Environ(), inside+"=1"), &printed
	if out, err := cmd.Output(); err != nil || printed.Len() > 0 {
		t.Errorf("%v: %s%s", err, out, &printed)
	}
}

func TestACustomSchemaStaysInItsRoot(t *testing.T) {
	t.Parallel()
	rollout := func(containers string) string {
		return "apiVersion: example.com/v1\nkind: Rollout\nmetadata: {name: a}\nspec: {containers: [" + containers + "]}"
	}
	f := st.Files{
		"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": rollout("{name: a, image: 'a:1'}, {name: b, image: 'b:1'}"),
		"patch.yaml":                rollout("{name: a, image: 'a:2'}"),
		"plain/kustomization.yaml":  st.OnBase + "patches: [{path: ../patch.yaml}]",
		"custom/kustomization.yaml": st.OnBase + "patches: [{path: ../patch.yaml}]\nopenapi: {path: s.json}",
		"custom/s.json": `{"definitions": {"Rollout": {"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Rollout"}],
			"properties": {"spec": {"properties": {"containers": {"type": "array", "items": {"type": "object"}, "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}}}`,
	}
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() { st.WantList(t, f.Images(t), "custom a a:2", "custom b b:1", "plain a a:2") })
	}
	group.Wait()
}

// Kustomize prints the referrer of an ambiguous name, and exits if a replacement has made that impossible.
func TestAnUnprintableObjectDoesNotEndTheProcess(t *testing.T) {
	t.Parallel()
	renamed := func(name string) string {
		return "resources: [c.yaml]\npatches: [{target: {name: c}, patch: '- {op: add, path: /metadata/name, value: " + name + "}'}]"
	}
	config := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n"
	f := st.Files{
		"one/kustomization.yaml": renamed("one"), "one/c.yaml": config + "data: {k: one}",
		"two/kustomization.yaml": renamed("two"), "two/c.yaml": config + "data: {k: two}",
		"app/pod.yaml":           "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {weight: 1.5, volumes: [{name: v, configMap: {name: c}}]}",
		"app/kustomization.yaml": "resources: [../one, ../two, pod.yaml]\nreplacements:\n- sourceValue: '.nan'\n  targets: [{select: {kind: Pod}, fieldPaths: [spec.weight]}]",
	}
	wantProblem(t, f, "JSON cannot express")
}

// Kustomize calls log.Fatal when a generator is merged into data with an empty key.
func TestAFatalErrorInKustomizeIsAProblem(t *testing.T) {
	t.Parallel()
	const config, merge = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n", "configMapGenerator: [{name: c, behavior: merge, literals: [a=b]}]"
	for _, base := range []st.Files{
		{"base/kustomization.yaml": "resources: [c.yaml]", "base/c.yaml": config + `data: {"": x}`},
		{"base/kustomization.yaml": "resources: [c.yaml]", "base/c.yaml": config + `binaryData: {"": x}`},
		{"base/kustomization.yaml": "resources: [c.yaml]\npatches: [{target: {name: c}, patch: '- {op: add, path: /data/, value: x}'}]", "base/c.yaml": config + "data: {k: v}"},
	} {
		wantProblem(t, base.With(st.Files{"app/kustomization.yaml": st.OnBase + merge}), "app/kustomization.yaml", "kustomize crashed")
	}
}

func TestCopyingIntoEveryObjectIsStopped(t *testing.T) {
	t.Parallel()
	var many strings.Builder
	for i := range 300 {
		fmt.Fprintf(&many, "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: c%d}\n", i)
	}
	large := strings.Repeat("x", 1<<20)
	f := st.Files{
		"base/kustomization.yaml": "resources: [many.yaml]", "base/many.yaml": many.String(),
		"app/patch.yaml":          "- {op: add, path: /data, value: {a: " + large + "}}",
		"part/kustomization.yaml": "kind: Component\ncommonAnnotations: {a: " + large + "}",
		"one/kustomization.yaml":  "resources: [a.yaml]\ncommonAnnotations: {a: " + large + "}", "one/a.yaml": st.Deployment("a", "a:1"),
	}
	for _, text := range []string{"commonAnnotations: {a: " + large + "}", "patches: [{path: patch.yaml, target: {name: 'c.*'}}]", "components: [../part]"} {
		wantProblem(t, f.With(st.Files{"app/kustomization.yaml": st.OnBase + text}), stopped)
	}
	f["app/kustomization.yaml"] = st.OnBase + "- ../one\npatches: [{path: patch.yaml, target: {name: c1}}]"
	st.WantList(t, f.Images(t), "app a a:1")
}
