package drift_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/draft"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/snapshot"
)

// files is a tree in memory.
type files map[string]string

func (f files) Files() ([]filetree.File, error) {
	var list []filetree.File
	for _, path := range slices.Sorted(maps.Keys(f)) {
		list = append(list, filetree.File{Path: path})
	}
	return list, nil
}

func (f files) Read(path string) ([]byte, error) {
	content, ok := f[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(content), nil
}

func (f files) snapshot(t *testing.T) *snapshot.Snapshot {
	t.Helper()
	s, err := snapshot.NewCache(snapshot.Options{}).Open(t.Context(), f)
	check(t, err)
	return s
}

func (f files) compare(t *testing.T, export string, rules ...string) *drift.Report {
	t.Helper()
	live, err := drift.ParseExport([]byte(export))
	check(t, err)
	report, err := drift.Compare(t.Context(), f.snapshot(t), live, rules)
	check(t, err)
	return report
}

func (f files) write(result *draft.Result) {
	for _, change := range result.Files {
		f[change.Path] = string(change.After)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lines(differences []drift.Difference) []string {
	side := func(text *string) string {
		if text == nil {
			return "-"
		}
		return strings.Join(strings.Fields(*text), " ")
	}
	var all []string
	for _, d := range differences {
		all = append(all, fmt.Sprintf("%s: %s => %s", strings.TrimPrefix(d.Path, "spec.template.spec."), side(d.Git), side(d.Live)))
	}
	return all
}

// wantDrift also wants something compared, so that no drift is never for want of a match.
func wantDrift(t *testing.T, report *drift.Report, want ...string) {
	t.Helper()
	if got := lines(report.Differences); report.Compared == 0 || !slices.Equal(got, want) {
		t.Errorf("%d compared, with the drift\n%s\nwant\n%s", report.Compared, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// edited replaces pairs of old and new text. Each old one must be there.
func edited(text string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			panic(fmt.Sprintf("%q is not in\n%s", pair[0], text))
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func export(t *testing.T, name string) string {
	t.Helper()
	src, err := os.ReadFile("testdata/" + name)
	check(t, err)
	return string(src)
}

// object writes a manifest named web around its other fields, which are in flow style.
func object(apiVersion, kind, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: web}, %s}\n", apiVersion, kind, fields)
}

// cart is the manifest for testdata/kubectl.yaml.
const cart = `# The cart.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
spec:
  replicas: 2  # peak
  selector:
    matchLabels: {app: cart}
  template:
    metadata:
      labels: {app: cart}
    spec:
      containers:
      - name: app
        image: example.com/cart:1.0.0
        args: [--fast, --port=80]
        env:
        - name: MODE
          value: 'live'
        ports:
        - containerPort: 80
        resources:
          limits: {cpu: 1000m, memory: 1024Mi}
`

// hello is the manifest for testdata/cloud-run.yaml.
const hello = `apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: hello
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/minScale: "1"
    spec:
      containers:
      - image: example.com/hello:1
`

const (
	maxScale      = `template.metadata.annotations["autoscaling.knative.dev/maxScale"]`
	maxScaleDrift = "spec." + maxScale + ": - => 100"
)
