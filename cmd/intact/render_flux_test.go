package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/artifact/artifacttest"
	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/render/fluxtest"
	"github.com/intact/intact/internal/sharedtest"
	"github.com/intact/intact/internal/snapshot/snapshottest"
)

// published has charts in an HTTP repository and in a registry, whose login the commands get.
type published struct {
	http *artifacttest.Repository
	oci  *artifacttest.Registry
}

func publish(t *testing.T, charts ...snapshottest.Files) published {
	for _, program := range []string{"flux", "helm", "kustomize"} {
		programtest.Path(t, program)
	}
	var all []artifacttest.Chart
	for _, chart := range charts {
		all = append(all, artifacttest.Chart(chart))
	}
	p := published{artifacttest.Serve(t, all...), artifacttest.StartRegistry(t, all...)}
	t.Setenv("DOCKER_CONFIG", p.oci.DockerConfigDir)
	return p
}

func onDisk(t *testing.T, files snapshottest.Files) string {
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		must(errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)))
	}
	return dir
}

func (p published) rendered(t *testing.T, files snapshottest.Files, cluster string) []fluxtest.Object {
	t.Helper()
	out := intact(t, "render", "-C", onDisk(t, files), "--env", cluster, "--offline=false", "--cache-dir", t.TempDir()).succeeds()
	return snapshottest.OK(fluxtest.Parse([]byte(out.stdout)))(t)
}

// wantAsFlux returns what the real programs give, once Intact has given the same.
func (p published) wantAsFlux(t *testing.T, files snapshottest.Files, cluster string, roots int) []fluxtest.Object {
	t.Helper()
	judge := fluxtest.Judge{Repository: onDisk(t, files), Scratch: t.TempDir(), RegistryConfig: filepath.Join(p.oci.DockerConfigDir, "config.json")}
	want := snapshottest.OK(judge.Walk(t.Context(), cluster))(t)
	if len(want.Failures) > 0 || want.Roots != roots {
		t.Fatalf("the real programs built %d roots of %d: %v", want.Roots, roots, errors.Join(want.Failures...))
	}
	snapshottest.WantList(t, fluxtest.Differences(p.rendered(t, files, cluster), want.Objects))
	t.Logf("compared %d objects of %d roots", len(want.Objects), roots)
	return want.Objects
}

func TestGeneratedClustersRenderAsWithFluxAndHelm(t *testing.T) {
	fleet := snapshottest.FluxTree{Clusters: 2, Apps: 6, Helpers: 2}
	p := publish(t, fleet.Charts()...)
	fleet.HTTP, fleet.OCI = p.http.URL, p.oci.URL
	for fleet.Seed = range uint64(3) {
		files := fleet.Files()
		for i := range fleet.Clusters {
			cluster, first := fmt.Sprint("clusters/c", i), fleet.Seed == 0 && i == 0
			t.Run(fmt.Sprintf("seed %d cluster %d", fleet.Seed, i), func(t *testing.T) {
				t.Parallel()
				if want := p.wantAsFlux(t, files, cluster, 4+2*fleet.Apps); first {
					p.wantMistakesFound(t, files, cluster, want)
				}
			})
		}
	}
}

// wantMistakesFound shows that the comparison can fail, by giving Intact a tree that differs in one place.
func (p published) wantMistakesFound(t *testing.T, files snapshottest.Files, cluster string, want []fluxtest.Object) {
	for _, c := range []struct{ file, old, text, difference string }{
		{"charts/app/values.yaml", "cpu: 100m", "cpu: 200m", `.resources.requests.cpu: got "200m", want "100m"`},
		{"charts/app/templates/service.yaml", "{{ .Values.port }}", "'{{ .Values.port }}'", `.spec.ports[0].port: got "80`},
		{"charts/app/templates/test.yaml", "hook: test", "hook: post-install", "-test: got 1 of it, want 0"},
		{"team/owners.yaml", "name: owners", "name: others", "ConfigMap flux-system/owners: got 0 of it, want 1"},
	} {
		found := fluxtest.Differences(p.rendered(t, files.After(files.Edit(t, c.file, c.old, c.text)), cluster), want)
		if !slices.ContainsFunc(found, func(line string) bool { return strings.Contains(line, c.difference) }) {
			t.Errorf("%q in %s gives %q", c.text, c.file, found)
		}
	}
}

func corpusFiles(t *testing.T, name string, edit *strings.Replacer) snapshottest.Files {
	files, corpus := snapshottest.Files{}, os.DirFS(filepath.Join(sharedtest.Dir(t, "corpus"), name))
	must(fs.WalkDir(corpus, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(corpus, name)
		files[name] = edit.Replace(string(text))
		return err
	}))
	return files
}

func TestTheCorpusRendersAsWithFluxAndHelm(t *testing.T) {
	// The corpus does not have the example's charts, so generated ones take their names and show the values that they get.
	p := publish(t, snapshottest.Chart("podinfo", "6.0.0", 1), snapshottest.Chart("podinfo", "6.1.0-rc.1", 1),
		snapshottest.Chart("cert-manager", "1.2.0", 1), snapshottest.Chart("gateway-helm", "1.8.0", 1))
	example := corpusFiles(t, "flux2-kustomize-helm-example",
		strings.NewReplacer("https://stefanprodan.github.io/podinfo", p.http.URL, "oci://quay.io/jetstack/charts", p.oci.URL, "oci://docker.io/envoyproxy", p.oci.URL))
	for _, cluster := range []string{"clusters/staging", "clusters/production"} {
		t.Run(cluster, func(t *testing.T) {
			t.Parallel()
			p.wantAsFlux(t, example, cluster, 7)
		})
	}
	t.Run("online-boutique", func(t *testing.T) {
		t.Parallel()
		p.wantAsFlux(t, corpusFiles(t, "online-boutique", strings.NewReplacer()).With(snapshottest.FluxBootstrap("cluster")).With(snapshottest.Files{
			"cluster/sync.yaml": snapshottest.FluxSync("base", "kustomize/base", "targetNamespace: base\ncomponents: [../components/network-policies, ../components/cymbal-branding]") +
				snapshottest.FluxSync("mesh", "kustomize/tests/service-mesh-istio-with-all-components", "targetNamespace: mesh") +
				snapshottest.FluxSync("plain", "istio-manifests", "targetNamespace: plain"),
			"cluster/release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: flux-system}
spec:
  targetNamespace: shop
  chart: {spec: {chart: helm-chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  values: {networkPolicies: {create: true}, sidecars: {create: true}, authorizationPolicies: {create: true}}
`,
		}), "cluster", 5)
	})
}
