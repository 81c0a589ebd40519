//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/cluster"
	"github.com/intact/intact/internal/cluster/clustertest"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/sharedtest"
)

const clusterShop = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: drifting
spec:
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      containers:
      - name: app
        image: example.com/cart:1.0.0
        resources: {limits: {cpu: 1000m, memory: 1024Mi}}
---
apiVersion: v1
kind: Secret
metadata: {name: cart, namespace: drifting}
stringData: {password: first-password}
`

func TestDriftAgainstACluster(t *testing.T) {
	c := clustertest.Start(t)
	t.Run("a change is found, and nothing else", func(t *testing.T) { changeInCluster(t, c) })
	t.Run("the corpus has no drift", func(t *testing.T) { corpusInCluster(t, c) })
}

func changeInCluster(t *testing.T, c *clustertest.Cluster) {
	dir := t.TempDir()
	others := "---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: gone, namespace: drifting}}\n"
	if err := os.WriteFile(filepath.Join(dir, "shop.yaml"), []byte(clusterShop+others), 0o644); err != nil {
		t.Fatal(err)
	}
	type result struct {
		drift.Report
		Warnings []string
	}
	run := func(status int, args ...string) (r result) {
		t.Helper()
		out := cli(t, status, append([]string{"drift", "--json", "-C", dir}, args...)...)
		if err := json.NewDecoder(strings.NewReader(out)).Decode(&r); err != nil || strings.Contains(out, "-password") {
			t.Fatalf("%v, or a password, in %s", err, out)
		}
		return r
	}

	c.Apply(t, clusterShop)
	r := run(0, "--kubeconfig", c.Kubeconfig)
	if r.Compared != 2 || len(r.Warnings) != 1 || !slices.Equal(r.Missing, []manifest.Target{{Workload: "drifting:configmap/gone", File: "shop.yaml"}}) {
		t.Errorf("freshly applied: %+v", r)
	}
	run(1, "--kubeconfig", c.Kubeconfig, "--fail-on-missing")
	if r = run(0, "--kubeconfig", c.Kubeconfig, "--context", "viewer"); r.Compared != 0 || len(r.Missing) != 0 || len(r.Warnings) != 4 {
		t.Errorf("with no role: %+v", r)
	}

	changed := strings.NewReplacer("cart:1.0.0", "cart:1.1.0", "  namespace: drifting\n", "  namespace: drifting\n  annotations: {example.com/owner: ops}\n").Replace(clusterShop)
	c.Apply(t, changed)
	export := filepath.Join(t.TempDir(), "live.json")
	if err := os.WriteFile(export, slices.Concat(c.Get(t, "/apis/apps/v1/namespaces/drifting/deployments"), c.Get(t, "/api/v1/namespaces/drifting/secrets")), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []string{
		`drifting:deployment/cart metadata.annotations["example.com/owner"]: (absent) -> ops`,
		"drifting:deployment/cart spec.template.spec.containers[name=app].image: example.com/cart:1.0.0 -> example.com/cart:1.1.0",
	}
	for _, source := range [][]string{{"--kubeconfig", c.Kubeconfig}, {"--live", export}} {
		if got := driftLines(run(1, source...).Differences); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", source[0], got, want)
		}
	}

	c.Apply(t, strings.Replace(changed, "first-password", "second-password", 1))
	want = append(want, "drifting:secret/cart data.password: (hidden) -> (hidden)")
	if got := driftLines(run(1, "--kubeconfig", c.Kubeconfig).Differences); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func driftLines(differences []drift.Difference) []string {
	side := func(text *string) string {
		if text == nil {
			return "(absent)"
		}
		return *text
	}
	var lines []string
	for _, d := range differences {
		lines = append(lines, fmt.Sprintf("%s %s: %s -> %s", d.ID, d.Path, side(d.Git), side(d.Live)))
	}
	return lines
}

// corpusInCluster takes one object at a time, since the corpus repeats names.
func corpusInCluster(t *testing.T, c *clustertest.Cluster) {
	files := gittest.ReadDir(t, sharedtest.Dir(t, "corpus"), "")
	client, err := cluster.New(cluster.Config{Kubeconfig: c.Kubeconfig})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	tree := manifest.Dir(dir)
	var objects, workloads, refused, refusedWorkloads int
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			continue
		}
		for _, document := range clustertest.Documents(files[name]) {
			if err := os.WriteFile(filepath.Join(dir, "object.yaml"), []byte(document), 0o644); err != nil {
				t.Fatal(err)
			}
			index, err := new(manifest.Indexer).Index(t.Context(), tree)
			if err != nil {
				t.Fatal(err)
			}
			wanted, err := drift.Wanted(tree, index)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			// An APIService would make the server call elsewhere.
			if len(wanted) != 1 || wanted[0].Kind == "APIService" {
				continue
			}
			if c.TryApply(document) != nil {
				refused, refusedWorkloads = refused+1, refusedWorkloads+len(index.Workloads)
				continue
			}
			live, warnings, err := client.Read(t.Context(), wanted)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			report, err := drift.Compare(tree, index, live, nil)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if report.Compared != 1 || len(report.Differences)+len(warnings) > 0 {
				t.Errorf("%s: %d compared, warnings %q, drift %q", name, report.Compared, warnings, driftLines(report.Differences))
			}
			objects, workloads = objects+1, workloads+len(index.Workloads)
			// With no controller to finish their deletion, these would stay half deleted.
			if kind := wanted[0].Kind; kind != "Namespace" && !strings.HasPrefix(kind, "PersistentVolume") {
				c.Delete(t, document)
			}
		}
	}
	t.Logf("compared %d objects, %d of them workloads; the server refused %d, %d of them workloads", objects, workloads, refused, refusedWorkloads)
	if workloads < 100 {
		t.Errorf("only %d workloads were accepted", workloads)
	}
}
