package snapshottest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// FluxTree describes a generated Flux repository. Cluster N syncs clusters/cN, which declares the apps through one or two more Kustomizations.
// Each app is a Kustomization with a HelmRelease. What else it uses follows from the seed.
type FluxTree struct {
	Seed           uint64
	Clusters, Apps int
	// Helpers is the weight of the [Chart].
	Helpers int
	// HTTP and OCI are Helm repositories that have [FluxTree.Charts]. Without them, every chart is in the repository.
	HTTP, OCI string
}

// Charts are to be published.
func (f FluxTree) Charts() []Files {
	return []Files{Chart("app", "1.0.0", f.Helpers), Chart("app", "1.1.0", f.Helpers)}
}

func fluxObject(kind, namespace, name, spec string) string {
	group := map[string]string{"Kustomization": "kustomize.toolkit.fluxcd.io/v1", "HelmRelease": "helm.toolkit.fluxcd.io/v2"}[kind]
	if group == "" {
		group = "source.toolkit.fluxcd.io/v1"
	}
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  namespace: %s\nspec:\n  interval: 10m\n  %s\n",
		group, kind, name, namespace, strings.ReplaceAll(strings.TrimSpace(spec), "\n", "\n  "))
}

// FluxSync is the declaration of a folder of the repository, with more lines of its spec.
func FluxSync(name, path, more string) string {
	return fluxObject("Kustomization", "flux-system", name, "prune: true\nsourceRef: {kind: GitRepository, name: flux-system}\npath: ./"+path+"\n"+more)
}

// FluxBootstrap is what makes a folder a cluster's entry point.
func FluxBootstrap(folder string) Files {
	return Files{
		folder + "/flux-system/kustomization.yaml": "resources: [gotk-sync.yaml]\n",
		folder + "/flux-system/gotk-sync.yaml": FluxSync("flux-system", folder, "") +
			fluxObject("GitRepository", "flux-system", "flux-system", "url: https://git.example.com/fleet\nref: {branch: main}"),
	}
}

func dataObject(namespace, name, data string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: %s}\ndata: {%s}\n", name, namespace, data)
}

// passesOn has a declaration give its variables to those that it applies.
const passesOn = `postBuild:
  substituteFrom: [{kind: ConfigMap, name: defaults}, {kind: ConfigMap, name: settings}, {kind: ConfigMap, name: absent, optional: true}]
patches:
- target: {kind: Kustomization}
  patch: |
    apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: any}
    spec:
      postBuild:
        substituteFrom: [{kind: ConfigMap, name: defaults}, {kind: ConfigMap, name: settings}]
`

// Files generates the repository.
func (f FluxTree) Files() Files {
	random := rand.New(rand.NewPCG(f.Seed, 0))
	files := Files{
		"infrastructure/more/defaults.yml":      dataObject("flux-system", "defaults", "DOMAIN: example.com, REGION: anywhere, VERSION: 1.0.0"),
		"fleet/team.yaml":                       FluxSync("team", "team", passesOn),
		"team/owners.yaml":                      dataObject("flux-system", "owners", "cluster: '${CLUSTER}'"),
		"components/watched/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{name: alerts, literals: ['to=ops@${DOMAIN}']}]\n" + patchRelease("add", "/spec/values/settings/watched", "true"),
	}
	for name, text := range Chart("app", "0.1.0", f.Helpers) {
		files["charts/app/"+name] = text
	}
	charts := []string{"chart: {spec: {chart: ./charts/app, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}"}
	charts = append(charts, strings.Replace(charts[0], "sourceRef", "valuesFiles: [charts/app/values.yaml, charts/app/values-large.yaml], sourceRef", 1))
	const fromRepository = "chart: {spec: {chart: app, version: '%s', sourceRef: {kind: HelmRepository, name: %s, namespace: flux-system}}}"
	if f.HTTP != "" {
		files["infrastructure/http.yaml"] = fluxObject("HelmRepository", "flux-system", "http", "url: "+f.HTTP)
		charts = append(charts, fmt.Sprintf(fromRepository, "${VERSION}", "http"), fmt.Sprintf(fromRepository, "1.x", "http"))
	}
	if f.OCI != "" {
		files["infrastructure/oci.yaml"] = fluxObject("HelmRepository", "flux-system", "oci", "type: oci\nurl: "+f.OCI) +
			fluxObject("OCIRepository", "flux-system", "app", "url: "+f.OCI+"/app\nref: {"+[]string{"tag: 1.0.0", "semver: '>=1.0.0'"}[f.Seed%2]+"}")
		charts = append(charts, fmt.Sprintf(fromRepository, "${VERSION}", "oci"), "chartRef: {kind: OCIRepository, name: app, namespace: flux-system}")
	}
	for i := range f.Clusters {
		folder := fmt.Sprint("clusters/c", i)
		files = files.With(FluxBootstrap(folder))
		files[folder+"/settings.yaml"] = dataObject("flux-system", "settings", fmt.Sprintf("CLUSTER: c%d, TIER: %s, REGION: region-%[1]d, REPLICAS: '%[3]d'%s",
			i, []string{"production", "staging"}[i%2], 1+random.IntN(5), []string{"", ", VERSION: 1.1.0"}[i%2]))
		files[folder+"/sync.yaml"] = FluxSync("fleet", "fleet", passesOn) + FluxSync("infrastructure", "infrastructure", "")
	}
	for i := range f.Apps {
		files.addApp(random, fmt.Sprint("app-", i), charts[(i+int(f.Seed))%len(charts)])
	}
	return files
}

func patchRelease(op, path, value string) string {
	return fmt.Sprintf(`patches: [{target: {kind: HelmRelease}, patch: '[{"op": %q, "path": %q, "value": %s}]'}]`+"\n", op, path, value)
}

func (f Files) addApp(random *rand.Rand, name, chart string) {
	maybe := func(text string) string { return []string{"", text}[random.IntN(2)] }
	folder, plain := "apps/"+name, random.IntN(3) == 0
	layered := maybe("- {kind: ConfigMap, name: layers}\n") + maybe("- {kind: ConfigMap, name: layers, valuesKey: more}\n") +
		maybe("- {kind: ConfigMap, name: layers, valuesKey: port, targetPath: port}\n")
	if !plain {
		layered += "- {kind: ConfigMap, name: generated}\n"
	}
	f[folder+"/base/release.yaml"] = fluxObject("HelmRelease", name, name, chart+"\n"+maybe("releaseName: the-"+name+"\n")+maybe("targetNamespace: run\n")+
		maybe("postRenderers:\n- kustomize:\n    images: [{name: registry.example.com/"+name+", newName: mirror.example.com/"+name+"}]\n"+
			maybe(`- kustomize: {patches: [{target: {kind: Service}, patch: '[{"op": "add", "path": "/spec/type", "value": "NodePort"}]'}]}`+"\n"))+
		"valuesFrom:\n"+layered+"- {kind: ConfigMap, name: absent, optional: true}\n"+
		"values:\n  image:\n    repository: registry.example.com/"+name+"\n    tag: 1.0.0\n  global: {region: '${REGION}'}\n"+
		maybe("  replicas: ${REPLICAS}\n")+maybe("  host: ${APP:=www}.${CLUSTER}.${DOMAIN}\n")+maybe("  cache: {enabled: true}\n")+maybe("  resources: {limits: null}\n")+
		"  settings:\n    cluster: ${CLUSTER}\n"+maybe("    layer: inline\n")+maybe("    literal: $${KEPT}\n"))
	f[folder+"/base/layers.yaml"] = dataObject(name, "layers", `values.yaml: "settings: {layer: first, first: 1}\nreplicas: 7", more: "settings: {layer: second}\ncache: {size: 5Gi}", port: '8080'`)
	f[folder+"/base/worker.yaml"] = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: worker, namespace: " + name + "}\nspec:\n  replicas: ${REPLICAS}\n" +
		"  template:\n    spec:\n      containers:\n      - name: app\n        image: registry.example.com/worker:1.0.0\n"
	path := folder + "/base"
	if !plain {
		path = folder + "/${TIER}"
		f[folder+"/base/kustomization.yaml"] = "resources: [release.yaml, layers.yaml, worker.yaml]\n"
		f[folder+"/base/references.yaml"] = "nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]\n"
		for _, tier := range []string{"staging", "production"} {
			f[folder+"/"+tier+"/values.yaml"] = "settings:\n  tier: " + tier + "\n" + maybe("  layer: generated in ${REGION}\n")
			f[folder+"/"+tier+"/kustomization.yaml"] = "namespace: " + name + "\nresources: [../base]\nconfigMapGenerator: [{name: generated, files: [values.yaml]}]\n" +
				[]string{"configurations: [../base/references.yaml]\n", "generatorOptions: {disableNameSuffixHash: true}\n"}[random.IntN(2)] +
				maybe(patchRelease("add", "/spec/values/settings/patched", `"`+tier+`"`)) + maybe("images: [{name: registry.example.com/worker, newTag: 1.1.0}]\n")
		}
	}
	f[[]string{"fleet/", "team/"}[random.IntN(2)]+name+".yaml"] = FluxSync(name, path, "targetNamespace: "+name+"\n"+
		maybe("components: [../../../components/watched]\n")+maybe("commonMetadata: {labels: {app: "+name+"}}\n")+
		maybe("postBuild: {substitute: {APP: "+name+", REGION: own}}\n")+maybe(patchRelease("add", "/spec/values/settings/declared", `"by ${CLUSTER}"`)))
}
