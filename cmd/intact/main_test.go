package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/postgres/pgtest"
)

func TestMain(m *testing.M) { testscript.Main(withPostgres{m}, map[string]func(){"intact": main}) }

type withPostgres struct{ *testing.M }

// Run also keeps the commands out of the user's cache folder, and from fetching charts.
func (m withPostgres) Run() int {
	cache, err := os.MkdirTemp("", "intact-cache-")
	must(errors.Join(err, os.Setenv("INTACT_CACHE_DIR", cache), os.Setenv("INTACT_OFFLINE", "true")))
	defer os.RemoveAll(cache)
	return pgtest.Main(m.M)
}

const (
	cartID   = "shop:deployment/cart"
	cartYAML = `# The cart.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
spec:
  replicas: 2  # peak
  template:
    spec:
      containers:
      - name: app
        image: example.com/cart:1.0.0
`
	searchID   = "shop:deployment/search"
	searchYAML = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: shop
spec:
  template:
    spec:
      containers:
      - name: app
        image: example.com/search:2.0.0 # {"$imagepolicy": "flux-system:search"}
      - name: sidecar
        image: example.com/cart:1.0.0
`
	noLossVerdict = "No comments or annotations lost"
)

func shopFiles() map[string]string {
	return map[string]string{"apps/cart.yaml": cartYAML, "apps/search.yaml": searchYAML}
}

// annotated adds annotations, given as whole entries, to one of the manifests above.
func annotated(manifest string, entries ...string) string {
	return strings.Replace(manifest, "\nspec:\n", "\n  annotations:\n    "+strings.Join(entries, "\n    ")+"\nspec:\n", 1)
}

// outcome is what a command line gave.
type outcome struct {
	t              *testing.T
	status         int
	stdout, stderr string
}

func intact(t *testing.T, args ...string) outcome {
	t.Helper()
	return intactReading(t, "", args...)
}

func intactReading(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	root := newRootCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	status := run(t.Context(), root, args)
	return outcome{t, status, stdout.String(), stderr.String()}
}

// succeeds wants exit status 0, and the phrases on standard output.
func (o outcome) succeeds(phrases ...string) outcome {
	o.t.Helper()
	return o.want(0, o.stdout, phrases)
}

// exits wants an exit status, and the phrases on standard error.
func (o outcome) exits(status int, phrases ...string) outcome {
	o.t.Helper()
	return o.want(status, o.stderr, phrases)
}

func (o outcome) prints(phrases ...string) outcome {
	o.t.Helper()
	return o.want(o.status, o.stdout, phrases)
}

func (o outcome) omits(phrases ...string) outcome {
	o.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(o.stdout+o.stderr, phrase) {
			o.t.Fatalf("the output has %q:\n%s%s", phrase, o.stdout, o.stderr)
		}
	}
	return o
}

func (o outcome) want(status int, stream string, phrases []string) outcome {
	o.t.Helper()
	if o.status != status {
		o.t.Fatalf("exit status %d, want %d\n%s%s", o.status, status, o.stdout, o.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(stream, phrase) {
			o.t.Fatalf("missing %q\nstdout: %s\nstderr: %s", phrase, o.stdout, o.stderr)
		}
	}
	return o
}

// printedJSON wants standard output to be one JSON value and nothing else.
func printedJSON[T any](o outcome) T {
	o.t.Helper()
	var value T
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.t.Fatalf("%v in:\n%s", err, o.stdout)
	}
	return value
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// wantFolder also notices a file that should not be there.
func wantFolder(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if got := gittest.ReadDir(t, dir, ""); !maps.Equal(got, want) {
		t.Fatalf("the folder holds\n%q\nwant\n%q", got, want)
	}
}
