package registry

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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

// newClientWithLogin reads credentials from dir alone. It leaves the environment as it is, so its test can be parallel.
func newClientWithLogin(t *testing.T, config Config, dir string) *Client {
	t.Helper()
	config.DockerConfigDir = dir
	return newClient(t, config)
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
			t.Errorf("error %q contains %q", err, leak)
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
	t.Parallel()
	for name, start := range map[string]func(testing.TB) *registrytest.Registry{
		"docker-registry": func(t testing.TB) *registrytest.Registry { return registrytest.Start(t) },
		"in process":      registrytest.StartInProcess,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := start(t)
			c, repo, ctx := newClientWithLogin(t, Config{}, r.DockerConfigDir), r.Host+"/shop/web", t.Context()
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

func TestPrivateAuthority(t *testing.T) {
	t.Parallel()
	r := registrytest.Start(t, registrytest.WithTLS())
	r.Push(t, "web", "1", noon)
	_, err := newClient(t, Config{}).Tags(t.Context(), r.Host+"/web")
	wantError(t, err, r.Host, "--registry-ca", "--insecure-registry")

	pem, err := os.ReadFile(r.CAFile)
	if err != nil {
		t.Fatal(err)
	}
	fromWindows := writeFile(t, t.TempDir(), "ca.pem", "\uFEFF"+strings.ReplaceAll(string(pem), "\n", "\r\n"))
	for _, config := range []Config{{CAFiles: []string{r.CAFile}}, {CAFiles: []string{fromWindows}}, {Insecure: []string{r.Host}}, {Insecure: []string{"127.0.0.1"}}} {
		if tags, err := newClientWithLogin(t, config, r.DockerConfigDir).Tags(t.Context(), r.Host+"/web"); !slices.Equal(tags, []string{"1"}) {
			t.Errorf("%+v: %q, %v", config, tags, err)
		}
	}
	_, err = newClient(t, Config{Insecure: []string{"127.0.0.1:1"}}).Tags(t.Context(), r.Host+"/web")
	wantError(t, err, "not trusted")
}

// openPipe returns a named pipe whose readers wait until the test ends.
func openPipe(t *testing.T) string {
	t.Helper()
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := exec.Command("mkfifo", pipe).Run(); err != nil {
		t.Fatal(err)
	}
	writer, err := os.OpenFile(pipe, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		os.Remove(pipe)
		writer.Close()
	})
	return pipe
}

func TestCredentials(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the credential helpers are shell scripts")
	}
	r := registrytest.Start(t)
	r.Push(t, "shop/web", "1", noon)
	bin := t.TempDir()
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	writeFile(t, bin, "docker-credential-good", fmt.Sprintf("#!/bin/sh\n[ \"$(cat)\" = %s ] || { echo credentials not found in native keychain; exit 1; }\necho '{\"Username\":%q,\"Secret\":%q}'\n",
		r.Host, registrytest.User, registrytest.Password))
	writeFile(t, bin, "docker-credential-broken", "#!/bin/sh\necho SECRET; exit 1\n")
	writeFile(t, bin, "docker-credential-slow", fmt.Sprintf("#!/bin/sh\nexec cat %q 2>/dev/null\n", openPipe(t)))
	entry := func(key, password string) string {
		return fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, key, base64.StdEncoding.EncodeToString([]byte(registrytest.User+":"+password)))
	}
	good := entry(r.Host, registrytest.Password)

	for name, test := range map[string]struct{ docker, podman, want string }{
		"helper for the host":    {docker: fmt.Sprintf(`{"credHelpers":{%q:"good"}}`, r.Host)},
		"helper for all":         {docker: `{"credsStore":"good"}`},
		"key with a scheme":      {docker: entry("https://"+r.Host, registrytest.Password)},
		"saved with a BOM":       {docker: "\uFEFF" + good + "\r\n"},
		"podman beside Docker":   {docker: entry("other.example.com", "SECRET"), podman: good},
		"podman for a namespace": {podman: entry(r.Host+"/shop", registrytest.Password)},
		"namespace before host":  {podman: strings.TrimSuffix(entry(r.Host, "SECRET"), "}}") + "," + strings.TrimPrefix(entry(r.Host+"/shop", registrytest.Password), `{"auths":{`)},
		"none":                   {want: "requires a login"},
		"wrong password":         {docker: entry(r.Host, "SECRET"), want: "refused the stored credentials"},
		"damaged file":           {docker: `{"auths":SECRET`, want: "config.json is not a valid"},
		"helper that fails":      {docker: `{"credsStore":"broken"}`, want: "docker-credential-broken"},
		"helper that is missing": {docker: `{"credsStore":"absent"}`, want: "docker-credential-absent"},
		"helper that never ends": {docker: `{"credsStore":"slow"}`, want: "did not answer in time"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			writeFile(t, dir, "config.json", test.docker)
			t.Setenv("DOCKER_CONFIG", dir)
			t.Setenv("REGISTRY_AUTH_FILE", writeFile(t, dir, "auth.json", test.podman))
			c := newClient(t, Config{})
			slow := strings.Contains(test.docker, "slow")
			if slow {
				c.timing.helper = 50 * time.Millisecond
			}
			_, err := c.Tags(t.Context(), r.Host+"/shop/web")
			if test.want != "" {
				wantError(t, err, test.want, "docker login "+r.Host)
				if slow {
					return // the helper is still running
				}
				writeFile(t, dir, "config.json", good)
				_, err = c.Tags(t.Context(), r.Host+"/shop/web") // a later login needs no new client
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDockerHubKeys(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"https://index.docker.io/v1/", "docker.io", "docker.io/library"} {
		file := writeFile(t, t.TempDir(), "config.json", fmt.Sprintf(`{"auths":{%q:{"auth":"b3BzOnB3"}}}`, key))
		if entry, err := readEntry(file, "docker.io", "library/nginx"); entry.Username != "ops" || entry.Password != "pw" {
			t.Errorf("%s: got user %q, %v", key, entry.Username, err)
		}
	}
}

func TestBadConfig(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]Config{
		"--registry-rate":     {RequestsPerSecond: -1},
		"--insecure-registry": {Insecure: []string{"https://ops:SECRET@registry.example.com"}},
		"absent.pem":          {CAFiles: []string{"absent.pem"}},
		"no PEM certificate":  {CAFiles: []string{writeFile(t, t.TempDir(), "ca.pem", "SECRET")}},
	} {
		_, err := New(config)
		wantError(t, err, want)
	}
}
