package snapshottest

import (
	"fmt"
	"strings"
)

// Deployment has one container, of its own name.
func Deployment(name, image string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: %s
spec:
  template:
    spec:
      containers:
      - name: %[1]s
        image: %s
`, name, image)
}

// FluxKustomization declares a root. more continues its spec.
func FluxKustomization(name, path, more string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: %s
spec:
  sourceRef: {kind: GitRepository, name: fleet}
  path: %s
%s`, name, path, more)
}

// Shop has a base and three overlays that change only the namespace.
func Shop() Files {
	return Files{
		"base/kustomization.yaml":       "resources:\n- web.yaml\n",
		"base/web.yaml":                 Deployment("web", "example.com/web:1.0"),
		"dev/kustomization.yaml":        "namespace: dev\n" + OnBase,
		"staging/kustomization.yaml":    "namespace: staging\n" + OnBase,
		"production/kustomization.yaml": "namespace: production\n" + OnBase,
	}
}

// OnBase starts an overlay, and Locking one that reads LockPatch from lock.yaml.
const (
	OnBase    = "resources:\n- ../base\n"
	LockPatch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  annotations:\n    fluxcd.io/locked: \"true\"\n    fluxcd.io/locked_user: ops\n"
	Locking   = OnBase + "patches:\n- path: lock.yaml\n"
)

// Fleet has a base HelmRelease for each application and a patch of it for each
// cluster, of which a third set the image. Policies get their rules from a
// patch that an annotation selects.
func Fleet(applications, clusters int) Files {
	f := Files{}
	base, automation := "resources:\n", "namespace: flux-system\nresources:\n"
	for a := range applications {
		name := fmt.Sprintf("app%03d", a)
		base += "- ../apps/" + name + "/release.yaml\n"
		automation += "- ../apps/" + name + "/policy.yaml\n- ../apps/" + name + "/repository.yaml\n"
		head := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: " + name + "\nspec:\n  values:\n    java:\n"
		f["apps/"+name+"/release.yaml"] = head + fmt.Sprintf("      replicas: 2\n      image: example.com/%s:prod-aaa-100 # {\"$imagepolicy\": \"flux-system:%[1]s\"}\n", name)
		f["apps/"+name+"/repository.yaml"] = fmt.Sprintf("apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImageRepository\nmetadata:\n  name: %s\nspec:\n  image: example.com/%[1]s\n", name)
		f["apps/"+name+"/policy.yaml"] = fmt.Sprintf("apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImagePolicy\nmetadata:\n  name: %s\n  annotations:\n    example.com/rule: %s\nspec:\n  imageRepositoryRef:\n    name: %[1]s\n",
			name, []string{"prod", "preview"}[a%2])
		for c := range clusters {
			patch := head + fmt.Sprintf("      host: %s.c%d.example.com\n", name, c)
			if (a+c)%3 == 1 {
				patch += fmt.Sprintf("      image: example.com/%s:pr-%d\n", name, c)
			}
			f[fmt.Sprintf("apps/%s/c%d.yaml", name, c)] = patch
		}
	}
	f["base/kustomization.yaml"] = base
	f["automation/kustomization.yaml"] = automation + "patches:\n"
	for _, rule := range []string{"prod", "preview"} {
		f["automation/kustomization.yaml"] += fmt.Sprintf("- path: %s.yaml\n  target:\n    kind: ImagePolicy\n    annotationSelector: example.com/rule=%[1]s\n", rule)
		f["automation/"+rule+".yaml"] = "apiVersion: image.toolkit.fluxcd.io/v1\nkind: ImagePolicy\nmetadata:\n  name: any\nspec:\n  filterTags:\n    pattern: '^" + rule +
			"-[a-f0-9]+-(?P<n>[0-9]+)'\n    extract: $n\n  policy:\n    numerical:\n      order: asc\n"
	}
	f["management/automation.yaml"] = FluxKustomization("automation", "./automation", "")
	for c := range clusters {
		var k strings.Builder
		fmt.Fprintf(&k, "namespace: c%d\nresources:\n- ../../base\npatches:\n", c)
		for a := range applications {
			fmt.Fprintf(&k, "- path: ../../apps/app%03d/c%d.yaml\n", a, c)
		}
		f[fmt.Sprintf("overlays/c%d/kustomization.yaml", c)] = k.String()
		f[fmt.Sprintf("clusters/c%d/apps.yaml", c)] = FluxKustomization("apps", fmt.Sprintf("./overlays/c%d", c), "")
	}
	return f
}

// Features has an overlay for each way of setting an image. All but "plain" give version 2.0.
func Features() Files {
	const image = "/spec/template/spec/containers/0/image"
	patch := Deployment("web", "example.com/web:2.0")
	return Files{
		"base/kustomization.yaml":     "resources:\n- web.yaml\n",
		"base/web.yaml":               Deployment("web", "example.com/web:1.0"),
		"plain/kustomization.yaml":    OnBase,
		"entry/kustomization.yaml":    OnBase + "images:\n- name: example.com/web\n  newTag: '2.0'\n",
		"bytag/kustomization.yaml":    OnBase + "images:\n- name: example.com/web:1.0\n  newTag: '2.0'\n",
		"file/kustomization.yaml":     OnBase + "patches:\n- path: web.yaml\n",
		"file/web.yaml":               patch,
		"renamed/kustomization.yaml":  OnBase + "namePrefix: x-\npatches:\n- path: web.yaml\nimages:\n- name: example.com/web\n  newName: mirror.example.com/web\n",
		"renamed/web.yaml":            patch,
		"inline/kustomization.yaml":   OnBase + "patches:\n- patch: |-\n    " + strings.ReplaceAll(strings.TrimSpace(patch), "\n", "\n    ") + "\n",
		"json/kustomization.yaml":     OnBase + "patches:\n- target: {kind: Deployment}\n  patch: |\n    - {op: test, path: " + image + ", value: 'example.com/web:1.0'}\n    - op: replace\n      path: " + image + "\n      value: example.com/web:2.0\n",
		"part/kustomization.yaml":     "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nimages:\n- name: example.com/web\n  newTag: '2.0'\n",
		"composed/kustomization.yaml": OnBase + "components:\n- ../part\n",
		"plugin/kustomization.yaml":   OnBase + "transformers:\n- tag.yaml\n",
		"plugin/tag.yaml":             "apiVersion: builtin\nkind: ImageTagTransformer\nmetadata:\n  name: tag\nimageTag:\n  name: example.com/web\n  newTag: '2.0'\n",
		"copied/kustomization.yaml": OnBase + "configMapGenerator:\n- name: versions\n  options: {disableNameSuffixHash: true}\n  literals:\n  - WEB=2.0\nreplacements:\n- source: {kind: ConfigMap, fieldPath: data.WEB}\n" +
			"  targets:\n  - select: {kind: Deployment}\n    fieldPaths: [spec.template.spec.containers.0.image]\n    options: {delimiter: ':', index: 1}\n",
		"old/kustomization.yaml": "bases:\n- ../base\nnamePrefix: old-\nnamespace: old\ncommonLabels: {team: a}\npatchesStrategicMerge:\n- web.yaml\n" +
			"patchesJson6902:\n- target: {group: apps, version: v1, kind: Deployment, name: web}\n  path: ops.json\nimageTags:\n- name: example.com/other\n  newTag: '2.0'\n",
		"old/web.yaml": Deployment("web", "example.com/web:1.1"),
		"old/ops.json": `[{"op": "test", "path": "/kind", "value": "Deployment"}, {"op": "replace", "path": "` + image + `", "value": "example.com/other:1.2"}]`,
	}
}
