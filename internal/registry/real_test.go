package registry

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/registry/registrytest"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// TestMain keeps the tests away from the credentials of whoever runs them.
func TestMain(m *testing.M) {
	for _, variable := range []string{"DOCKER_CONFIG", "REGISTRY_AUTH_FILE"} {
		os.Setenv(variable, filepath.Join("testdata", "absent"))
	}
	os.Unsetenv("DOCKER_AUTH_CONFIG")
	m.Run()
}

func newClient(t *testing.T, config Config) *Client {
	t.Helper()
	if config.RequestsPerSecond == 0 {
		config.RequestsPerSecond = 1e6
	}
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
	for _, leak := range []string{registrytest.Password, "SECRET", "://", "\n", "%!"} {
		if strings.Contains(err.Error(), leak) {
			t.Errorf("error %q holds %q", err, leak)
		}
	}
}

func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	if err := os.WriteFile(file, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestReadsARegistry(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *registrytest.Registry{
		"docker-registry": func(t testing.TB) *registrytest.Registry { return registrytest.Start(t) },
		"in process":      registrytest.StartInProcess,
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t)
			t.Setenv("DOCKER_CONFIG", r.DockerConfigDir)
			c, repo, ctx := newClient(t, Config{}), r.Host+"/shop/web", t.Context()
			pushed := map[string]string{"1.0.0": r.Push(t, "shop/web", "1.0.0", noon), "multi": r.PushIndex(t, repo, "multi", noon)}
			for tag, want := range pushed {
				if got, err := c.Digest(ctx, repo, tag); got != want {
					t.Errorf("Digest(%s) = %s, %v, want %s", tag, got, err, want)
				}
				if got, err := c.Built(ctx, repo, want); !got.Equal(noon) {
					t.Errorf("Built(%s) = %v, %v", tag, got, err)
				}
			}

			want := []string{"1.0.0", "multi"}
			for i := range 1005 {
				want = append(want, fmt.Sprintf("2.0.%d", i))
			}
			r.Tag(t, repo, "1.0.0", want[2:]...)
			r.Requests()
			tags, err := c.Tags(ctx, repo)
			if !slices.Equal(slices.Sorted(slices.Values(tags)), slices.Sorted(slices.Values(want))) {
				t.Errorf("got %d tags, %v, want %d", len(tags), err, len(want))
			}
			if got := r.Requests(); len(got) > 2 || !slices.Equal(slices.Compact(got), []string{"GET /v2/shop/web/tags/list"}) {
				t.Errorf("a rescan asked %q", got)
			}
			if got, err := c.Digest(ctx, repo, "2.0.7"); got != pushed["1.0.0"] {
				t.Errorf("Digest(2.0.7) = %s, %v", got, err)
			}
			if got := r.Requests(); !slices.Equal(got, []string{"HEAD /v2/shop/web/manifests/2.0.7"}) {
				t.Errorf("Digest asked %q", got)
			}

			_, noRepository := c.Tags(ctx, r.Host+"/shop/absent")
			_, noTag := c.Digest(ctx, repo, "absent")
			_, badTag := c.Digest(ctx, repo, "../tags/list")
			_, noDigest := c.Built(ctx, repo, "sha256:"+strings.Repeat("0", 64))
			_, badDigest := c.Built(ctx, repo, "1.0.0")
			for _, err := range []error{noRepository, noTag, badTag, noDigest, badDigest} {
				if wantError(t, err, r.Host); !errors.Is(err, ErrNotFound) {
					t.Errorf("%v is not ErrNotFound", err)
				}
			}
		})
	}
}
