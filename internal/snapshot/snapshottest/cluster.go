package snapshottest

import "fmt"

// Cluster has one Flux cluster, prod, that applies the files as the folder apps.
func Cluster(apps map[string]string) Files {
	declare := func(name, path string) string {
		return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  path: %s
  sourceRef: {kind: GitRepository, name: flux-system}
`, name, path)
	}
	files := Files{"clusters/prod/sync.yaml": declare("flux-system", "./clusters/prod"), "clusters/prod/apps.yaml": declare("apps", "./apps")}
	for name, text := range apps {
		files["apps/"+name] = text
	}
	return files
}

// Release is a Helm repository and a release of its chart, in the namespace shop. More lines continue the release's spec.
func Release(chart, url, version string) string {
	return fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: %[1]s, namespace: shop}
spec: {url: "%[2]s"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: %[1]s
  namespace: shop
spec:
  chart:
    spec:
      chart: %[1]s
      version: %[3]s
      sourceRef: {kind: HelmRepository, name: %[1]s}
`, chart, url, version)
}
