//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/registry/registrytest"
)

const hookSecret = "hook-secret-for-tests"

// push adds tags to "web" that were built a day apart, in the order given.
func push(t testing.TB, registry *registrytest.Registry, tags ...string) {
	t.Helper()
	for i, tag := range tags {
		registry.Push(t, "web", tag, time.Now().AddDate(0, 0, i-len(tags)))
	}
}

// workload is a Deployment with things around its image that other tools lose. Annotations are "key: value".
func workload(name, image string, annotations ...string) string {
	text := "# Owned by ops.\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name + "\n  annotations:\n    note: |\n      Two\n      lines."
	return strings.Join(append([]string{text}, annotations...), "\n    ") + "\nspec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: " + image + "\n\n        args: [ 'a',  b ]\n"
}

const automated = `fluxcd.io/automated: "true"`

func semverWorkload(name, image string) string {
	return workload(name, image, automated, "fluxcd.io/tag.app: semver:^1")
}

// newAutomatedFleet returns once every image has been scanned for the first time.
func newAutomatedFleet(t testing.TB, env []string, mode string, files map[string]string, flags ...string) *fleet {
	t.Helper()
	f := newFleetWithEnv(t, env, files, append([]string{"--automation", mode, "--webhook-secret", hookSecret}, flags...)...)
	eventually(t, "every image is scanned", func() bool {
		return !slices.ContainsFunc(get[api.ImageList](f, "/images").Containers, func(c api.ContainerImages) bool {
			return c.Scanned.IsZero() && c.RegistryError == ""
		})
	})
	return f
}

func get[Body any](f *fleet, path string) Body {
	f.t.Helper()
	var body Body
	response, err := http.Get(f.url + api.Prefix + path)
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil || response.StatusCode != http.StatusOK {
		f.t.Fatalf("%s: %s, %v", path, response.Status, err)
	}
	return body
}

// hook calls the webhook. An empty object asks for a fetch and a scan of everything.
func (f *fleet) hook(body string) {
	f.t.Helper()
	response, err := http.Post(f.url+"/hooks?token="+hookSecret, "application/json", strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusAccepted {
		f.t.Fatalf("the webhook answered %s", response.Status)
	}
}

func (f *fleet) container(name string) api.ContainerImages {
	f.t.Helper()
	return get[api.ImageList](f, "/images?workload=default:deployment/"+name).Containers[0]
}

// awaitWhy waits until a workload's container gives a reason with all of the phrases.
func (f *fleet) awaitWhy(name string, phrases ...string) {
	f.t.Helper()
	for _, phrase := range phrases {
		eventually(f.t, fmt.Sprintf("%s says %q", name, phrase), func() bool { return strings.Contains(f.container(name).Why, phrase) })
	}
}

// awaitRelease waits for one commit by automation on parent, which changes exactly these files to these bytes.
func (f *fleet) awaitRelease(parent string, files map[string]string) (commit string) {
	f.t.Helper()
	eventually(f.t, "automation has committed", func() bool {
		commit = f.remote.Tip(f.t)
		return commit != parent && slices.ContainsFunc(f.auditRows(), func(row auditRow) bool {
			return row.Commit == commit && row.State == "committed" && row.Actor == "automation" && row.Action == "auto-release"
		})
	})
	if got := f.remote.Git(f.t, "show", "--no-patch", "--format=%P %an", commit); got != parent+" automation" {
		f.t.Errorf("parent and author are %s, want %s", got, parent)
	}
	if changed := strings.Fields(f.remote.Git(f.t, "diff", "--name-only", parent, commit)); len(changed) != len(files) {
		f.t.Errorf("the commit changed %q, want %d files", changed, len(files))
	}
	for path, want := range files {
		if got := f.remote.Read(f.t, path); got != want {
			f.t.Errorf("%s is\n%s\nwant\n%s", path, got, want)
		}
	}
	return commit
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// registryEnv gives a server the credentials of registries.
func registryEnv(t testing.TB, registries ...*registrytest.Registry) []string {
	t.Helper()
	var entries []string
	for _, registry := range registries {
		entries = append(entries, fmt.Sprintf(`%q: {"username": %q, "password": %q}`, registry.Host, registrytest.User, registrytest.Password))
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(`{"auths": {`+strings.Join(entries, ",")+`}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{"DOCKER_CONFIG=" + dir}
}
