package op_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/snapshot"
)

func sitesObject(apiVersion, kind, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a, namespace: old}\n%s\n", apiVersion, kind, rest)
}

// sitesWantSkipped wants a skip on just the lines that have the word "listed", apart from those of whole objects.
func sitesWantSkipped(t *testing.T, f stepsTree, skipped []model.Skip) {
	t.Helper()
	var got, want []string
	for _, skip := range skipped {
		if !strings.Contains(skip.Reason, "cluster-scoped") {
			got = append(got, fmt.Sprintf("%s:%d", skip.File, skip.Line))
		}
	}
	for file, text := range f {
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, "listed") {
				want = append(want, fmt.Sprintf("%s:%d", file, i+1))
			}
		}
	}
	if slices.Sort(want); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("skipped %v, want %v: %+v", got, want, skipped)
	}
}

func TestEverywhereReachesEverySite(t *testing.T) {
	t.Parallel()
	const flux, release, argo = "kustomize.toolkit.fluxcd.io/v1", "helm.toolkit.fluxcd.io/v2", "argoproj.io/v1alpha1"
	for _, c := range []struct {
		text, names string
		configures  bool
	}{
		{text: sitesObject("v1", "Pod", "spec: {volumes: [{name: app, image: {reference: IMG}}], ephemeralContainers: [{name: debug, image: IMG}], containers: [{name: app, image: IMG}]}"), names: "app debug app.2"},
		{text: sitesObject("tekton.dev/v1", "PipelineRun", "spec: {pipelineSpec: {finally: [{name: end, taskSpec: {stepTemplate: {image: IMG}, steps: [{name: go, image: IMG}, {name: p, image: $(params.i)}]}}]}}"), names: "go end"},
		{text: sitesObject(argo, "CronWorkflow", "spec: {workflowSpec: {templates: [{name: one, script: {image: IMG}}, {name: p, container: {image: '{{inputs.i}}'}}, {name: set, containerSet: {containers: [{name: two, image: IMG}]}}]}}"), names: "two one"},
		{text: sitesObject("monitoring.coreos.com/v1", "Prometheus", "spec: {image: IMG, thanos: {image: IMG}}"), names: "image thanos"},
		{text: sitesObject("pxc.percona.com/v1", "PerconaXtraDBCluster", "spec: {pxc: {image: IMG, containers: [{name: side, image: IMG}]}}"), names: "side pxc"},
		{text: sitesObject("operator.victoriametrics.com/v1beta1", "VMCluster", "spec: {vmselect: {image: {repository: r.io/shop/web, tag: TAG}}}"), names: "vmselect"},
		{text: sitesObject("postgresql.cnpg.io/v1", "Cluster", "spec:\n  imageName: IMG"+fixture.Mark("ops:pg")), names: "pg"},
		{text: sitesObject(release, "HelmRelease", `spec:
  chart: {spec: {chart: web}}
  values: {side: {image: {registry: r.io, name: shop/web, tag: TAG}}, image: IMG}
  postRenderers:
    - kustomize:
        images: [{name: web, newName: r.io/shop/web, newTag: TAG}]
        patches:
          - patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "IMG"}]'`), names: "chart-image side web containers.0"},
		{text: sitesObject(flux, "Kustomization", `spec:
  patches:
    - patch: |-
        apiVersion: `+flux+`
        kind: Kustomization
        metadata: {name: b}
        spec:
          patches:
            - patch: |
                - op: add # twice inside
                  path: /spec/template/spec/containers/-
                  value: {name: side, image: IMG}
                - {op: add, path: /spec/values/web/image, value: {repository: r.io/shop/web, tag: TAG}}`), names: "side web", configures: true},
		{text: sitesObject("v1", "ConfigMap", `data:
  values.yaml: |
    image:
      repository: r.io/shop/web
      tag: &v TAG # stays
    job: {image: {repository: r.io/shop/web, tag: *v}}
  other: |
    image: {repository: r.io/shop/web, tag: TAG}`), names: "chart-image job chart-image.2", configures: true},
		{text: sitesObject(argo, "Application", "spec:\n  sources:\n    - helm:\n        valuesObject: {a: {image: IMG}}\n        values: |\n          b: {image: IMG}"), names: "a b", configures: true},
		{text: "kind: Kustomization\npatchesStrategicMerge:\n  - |-\n    kind: Pod\n    spec: {containers: [{name: app, image: IMG}]}\n", names: "app", configures: true},
		{text: "- {op: replace, path: /spec/imageName, value: IMG}\n", names: "imageName", configures: true},
	} {
		text := strings.NewReplacer("IMG", "r.io/shop/web:«v1|v2»", "TAG", "«v1|v2»").Replace(c.text)
		for _, save := range fixture.SavedAs {
			tree := stepsTree{"a.yaml": text}.saved(save)
			before, _ := tree.sides()
			w := fixture.Index(t, before).Workloads[0]
			var names []string
			for _, container := range w.Containers {
				names = append(names, container.Name)
			}
			if strings.Join(names, " ") != c.names || !strings.HasPrefix(w.ID, model.FilePrefix) && snapshot.Runs(w) == c.configures {
				t.Fatalf("%s has %v and runs: %t; want %s", w.ID, names, snapshot.Runs(w), c.names)
			}
			sitesWantSkipped(t, tree, tree.change(t, stepsRelease("", "", "r.io/shop/web:v2")).Skipped)
		}
	}
}

func TestEverywhereListsOtherMentions(t *testing.T) {
	t.Parallel()
	tree := stepsTree{
		"a.yaml": sitesObject("v1", "Pod", `spec:
  containers:
    - name: app
      image: redis:«7|8» # was redis:6
      args: [--image=docker.io/library/redis:7] # listed
      env:
        - {name: ADDRESS, value: "redis:6379"}
        - {name: URL, value: "redis://redis:6379"}
        - {name: OTHER, value: "r.io/redis:7"}
        - {name: DONE, value: "redis:8"}
    - {name: b, image: "redis:«7|8»", args: ["redis:7"]} # listed`),
		"b.yaml": sitesObject("example.com/v1", "Cache", "spec:\n  engine: {repository: docker.io/library/redis, tag: '7'} # listed\n  watch: docker.io/library/redis"),
		"c.yaml": sitesObject("v1", "Secret", "stringData:\n  run: |\n    # redis:5\n    run redis:7-hunter2 listed"),
	}
	result := tree.change(t, stepsRelease("", "", "redis:8"))
	if sitesWantSkipped(t, tree, result.Skipped); strings.Contains(fmt.Sprint(result.Skipped), "hunter2") {
		t.Errorf("a Secret is quoted: %v", result.Skipped)
	}
	stepsTree{"c.yaml": tree["c.yaml"]}.refuses(t, model.ReasonNotFound, "c.yaml:7 names it", stepsRelease("", "", "redis:8"))
}

func TestGlobalRegistry(t *testing.T) {
	t.Parallel()
	release := stepsRelease("file:values.yaml", "chart-image", "b.io/shop/web:v2")
	for _, text := range []string{
		"global: {image: {registry: b.io}}\nimage: {name: shop/web, tag: «v1|v2»}\nside: {image: {repository: proxy}}\n",
		"global: {registry: «a.io|b.io»}\nimage: {repository: shop/web, tag: v2}\nside: {image: {repository: c.io/proxy}}\n",
		"global: {imageRegistry: b.io}\nimage: {registry: docker.io, repository: «web|shop/web», tag: v2}\n",
		"global: {registry: a.io}\nimage: {registry: «c.io|b.io», repository: shop/web, tag: v2}\nside: {image: {repository: proxy}}\n",
		"global: {imageRegistry: ''}\nimage: {repository: «shop/web|b.io/shop/web», tag: v2}\n",
	} {
		stepsTree{"values.yaml": text}.change(t, release)
	}
	shared := stepsTree{"values.yaml": "global: {imageRegistry: a.io}\nimage: {repository: shop/web}\nside: {image: {repository: proxy}}\n"}
	shared.refuses(t, model.ReasonRefused, "other images share", release)
}

func TestNamespaceFollowsOrListsEveryUse(t *testing.T) {
	t.Parallel()
	object := func(apiVersion, kind, rest string) string {
		return "---\n" + strings.Replace(sitesObject(apiVersion, kind, rest), "old", "«old|new»", 1)
	}
	tree := stepsTree{
		"a.yaml": object("v1", "Secret", "") + object("v1", "Service", "") + object("source.toolkit.fluxcd.io/v1", "GitRepository", "") +
			object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", `spec:
  sourceRef: {kind: GitRepository, name: a, namespace: «old|new»}
  dependsOn:
    - {name: a, namespace: «old|new»}
    - {name: elsewhere, namespace: old} # listed
    - {name: a, namespace: older}
  healthChecks:
    - {kind: Deployment, name: a, namespace: old} # listed
    - {apiVersion: serving.knative.dev/v1, kind: GitRepository, name: a, namespace: old} # listed
  targetNamespace: old # listed`),
		"b.yaml": `apiVersion: example.com/v1
kind: Route
metadata:
  name: b
  namespace: &ns «old|new»
  labels: {app: old}
  annotations:
    cert-manager.io/inject-ca-from-secret: «old|new»/a
    cert-manager.io/inject-ca-from: old/a # listed
    example.com/from: old/a # listed
spec:
  backendRefs: [{name: a, namespace: *ns}]
  anything: {name: a, namespace: «old|new»}
  destination: {name: a, namespace: old} # listed
  url: http://a.old.svc.cluster.local # listed
  site: https://www.old.example.com
  namespaceSelector:
    matchLabels: {kubernetes.io/metadata.name: old} # listed
  script: |
    echo old
    kubectl -n old get listed
`,
	}
	for _, save := range fixture.SavedAs {
		sitesWantSkipped(t, tree, tree.saved(save).change(t, op.Step{Action: model.ActionSetNamespace, Namespace: "new"}).Skipped)
	}
}
