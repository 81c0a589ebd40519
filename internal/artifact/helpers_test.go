package artifact

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/artifact/artifacttest"
	"github.com/intact/intact/internal/registry"
	"github.com/intact/intact/internal/render"
)

// TestMain keeps the made-up hosts of these tests from a real proxy.
func TestMain(m *testing.M) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		os.Unsetenv(name)
		os.Unsetenv(strings.ToLower(name))
	}
	m.Run()
}

// newCache has a folder of its own unless it is given one, and none of the user's logins.
func newCache(t testing.TB, config Config) *Cache {
	t.Helper()
	if config.Dir == "" {
		config.Dir = t.TempDir()
	}
	if config.HelmRepositories == "" {
		config.HelmRepositories = filepath.Join(t.TempDir(), "none.yaml")
	}
	if config.Registry == nil {
		var err error
		config.Registry, err = registry.New(registry.Config{DockerConfigDir: t.TempDir(), Guard: config.guard})
		check(t, err)
	}
	return New(config)
}

func pass(c *Cache, duration time.Duration) {
	now := c.now().Add(duration)
	c.now = func() time.Time { return now }
}

func web(versions ...string) (charts []artifacttest.Chart) {
	for _, version := range versions {
		charts = append(charts, artifacttest.NewChart("web", version, nil))
	}
	return charts
}

func chart(url, version string) render.Remote {
	return render.Remote{Kind: render.RemoteChart, URL: url, Chart: "web", Ref: render.Ref{SemVer: version}}
}

func serve(t testing.TB, handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func fetch(t testing.TB, c *Cache, remote render.Remote) render.Fetched {
	t.Helper()
	fetched, err := c.Fetch(t.Context(), remote)
	if err != nil {
		t.Fatalf("%s: %v", remote, err)
	}
	return fetched
}

func refused(t *testing.T, c *Cache, remote render.Remote, want string) {
	t.Helper()
	_, err := c.Fetch(t.Context(), remote)
	if _, unavailable := errors.AsType[*render.Unavailable](err); err == nil || unavailable || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %#v, want an ordinary error with %q", remote, err, want)
	}
}

func down(t *testing.T, c *Cache, remote render.Remote, want string) {
	t.Helper()
	_, err := c.Fetch(t.Context(), remote)
	if got, ok := errors.AsType[*render.Unavailable](err); !ok || !got.Down || !strings.Contains(got.Cause, want) {
		t.Errorf("%s: got %#v, want it down with %q", remote, err, want)
	}
}

func read(t testing.TB, fetched render.Fetched, name string) string {
	t.Helper()
	content, err := fetched.Files.Read(name)
	check(t, err)
	return string(content)
}

// chartYAML is the first file of a chart's archive.
func chartYAML(t *testing.T, fetched render.Fetched) string {
	t.Helper()
	unzipped, err := gzip.NewReader(bytes.NewBufferString(read(t, fetched, render.FetchedFile)))
	check(t, err)
	archive := tar.NewReader(unzipped)
	_, err = archive.Next()
	check(t, err)
	text, err := io.ReadAll(archive)
	check(t, err)
	return string(text)
}

func write(t testing.TB, file, text string) {
	t.Helper()
	check(t, os.WriteFile(file, []byte(text), 0o600))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
