package artifact

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/intact/intact/internal/artifact/artifacttest"
	"github.com/intact/intact/internal/netguard"
	"github.com/intact/intact/internal/registry"
	"github.com/intact/intact/internal/render"
)

func TestFailuresAndWhatTheySay(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		what, _, _ := strings.Cut(r.URL.Path[1:], "/")
		switch status, _ := strconv.Atoi(what); what {
		case "loop":
			http.Redirect(w, r, "/loop?token=SECRET", http.StatusFound)
		case "local":
			http.Redirect(w, r, "file:///SECRET", http.StatusFound)
		case "short":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "entries: {}\n")
		case "page":
			fmt.Fprint(w, "<html>SECRET</html>")
		case "large":
			_, _ = w.Write(make([]byte, maxFile+1))
		case "announced":
			w.Header().Set("Content-Length", strconv.Itoa(maxIndex+1))
		default:
			http.Error(w, "SECRET", status)
		}
	})
	at := func(path string) string {
		return strings.Replace(url, "//", "//ops:SECRET@", 1) + path + "?token=SECRET"
	}
	for _, test := range []struct {
		remote render.Remote
		expect func(*testing.T, *Cache, render.Remote, string)
		want   string
	}{
		{chart(at("/401"), ""), down, "401 Unauthorized for index.yaml; it wants a login"},
		{file(at("/403")), down, "403"},
		{file(at("/429")), down, "429"},
		{file(at("/500")), down, "500"},
		{file(at("/loop")), down, "redirects"},
		{file(at("/local")), down, "redirects"},
		{chart(at("/short"), ""), down, "closed the connection early"},
		{chart(at("/page"), ""), down, "not the index"},
		{file(at("/404")), refused, "404"},
		{file(at("/large")), refused, "limit of 16 MiB"},
		{chart(at("/announced"), ""), refused, "limit of 128 MiB"},
		{file("http://ops:SECRET/more@example.test/"), refused, "not a valid"},
		{file("/etc/hostname"), refused, "not a valid"},
		{chart("oci://ops:SECRET@example.test/charts", ""), refused, "not a repository"},
		{render.Remote{Kind: render.RemoteGit, URL: at("/500")}, refused, "not a valid repository address"},
		{render.Remote{Kind: render.RemoteGit, URL: strings.TrimSuffix(at("/500"), "?token=SECRET")}, down, "500"},
		{render.Remote{Kind: render.RemoteGit, URL: url + "/loop"}, down, "redirect"},
	} {
		c := newCache(t, Config{})
		test.expect(t, c, test.remote, test.want)
		if _, err := c.Fetch(t.Context(), test.remote); strings.Contains(fmt.Sprint(test.remote, err), "SECRET") {
			t.Errorf("%s: %v", test.remote, err)
		}
	}
}

func TestALoginStaysWithItsHost(t *testing.T) {
	charts := artifacttest.Serve(t, web("1.0.0")...)
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("Referer")+r.URL.RawQuery != "" {
			t.Errorf("another port was sent %v %v", r.URL, r.Header)
		}
		// As storage does that was given the archive with this header.
		w.Header().Set("Content-Encoding", "gzip")
		archive, _ := os.ReadFile(filepath.Join(charts.Dir, "web-1.0.0.tgz"))
		_, _ = w.Write(archive)
	})
	private := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case password != "SECRET" && r.FormValue("token") != "SECRET":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/team/index.yaml":
			fmt.Fprintf(w, "entries: {web: [{version: 1.0.0, urls: [web-1.0.0.tgz]}, {version: 2.0.0, urls: [%q]}, {version: 3.0.0, urls: [moved]}]}", other)
		case r.URL.Path == "/team/moved":
			http.Redirect(w, r, other, http.StatusFound)
		default:
			http.StripPrefix("/team", charts).ServeHTTP(w, r)
		}
	}))
	private.Config.ErrorLog = log.New(io.Discard, "", 0)
	private.StartTLS()
	defer private.Close()
	url, authority := private.URL+"/team", filepath.Join(t.TempDir(), "ca.pem")
	write(t, authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: private.Certificate().Raw})))
	with := func(entry string) *Cache {
		logins := filepath.Join(t.TempDir(), "repositories.yaml")
		write(t, logins, "\uFEFFrepositories:\r\n- {"+entry+"}\r\n")
		return newCache(t, Config{HelmRepositories: logins})
	}
	trusted := fmt.Sprintf("url: %q, caFile: %q", url+"/", authority)
	for address, entry := range map[string]string{
		url:                   trusted + ", username: ops, password: SECRET, pass_credentials_all: true",
		url + "?token=SECRET": trusted,
		strings.Replace(url, "//", "//ops:SECRET@", 1): fmt.Sprintf("url: %q, insecure_skip_tls_verify: true", private.URL),
	} {
		c := with(entry)
		for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
			if got := chartYAML(t, fetch(t, c, chart(address, version))); !strings.Contains(got, "name: web") {
				t.Errorf("got %s", got)
			}
		}
	}
	down(t, with(trusted), chart(url, ""), "401")
	down(t, with(trusted), chart(url+"mate", ""), "certificate that is not trusted")
	down(t, with("password: [SECRET"), chart(url, ""), "repositories.yaml cannot be read")
}

// loopbackOnly resolves inside.test to the metadata service and any other name to loopback. It dials nothing but loopback.
func loopbackOnly(t *testing.T) netguard.Guard {
	return netguard.Guard{
		Lookup: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			if host == "inside.test" {
				return []netip.Addr{netip.MustParseAddr("169.254.169.254")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if !strings.HasPrefix(address, "127.0.0.1:") {
				t.Errorf("the guard let %s through", address)
				return nil, errors.New("not dialled")
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
}

func TestNoAddressLeadsToTheMetadataService(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v2/":
		case "/listed/index.yaml":
			fmt.Fprint(w, `entries: {web: [{version: 1.0.0, urls: ["http://inside.test/a"]}, {version: 2.0.0, urls: ["oci://inside.test/a:1"]}]}`)
		default:
			http.Redirect(w, r, "https://inside.test"+r.URL.RequestURI(), http.StatusFound)
		}
	})
	realm := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="https://inside.test/token"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	oci := strings.NewReplacer("http", "oci").Replace
	c := newCache(t, Config{guard: loopbackOnly(t)})
	for _, remote := range []render.Remote{
		file("http://inside.test/"), file(url), chart("https://inside.test", ""), chart(url, ""), chart(url+"/listed", "1.0.0"), chart(url+"/listed", "2.0.0"),
		chart("oci://inside.test/charts", ""), chart(oci(url), "1.0.0"), chart(oci(realm), "1.0.0"),
		{Kind: render.RemoteOCI, URL: "oci://inside.test/web", Insecure: true},
		{Kind: render.RemoteGit, URL: "https://inside.test/charts"}, {Kind: render.RemoteGit, URL: url + "/charts"},
	} {
		refused(t, c, remote, "link-local or metadata address")
	}
}

func TestAManifestAllowsPlainHTTPButNotForALogin(t *testing.T) {
	const layer = "archive"
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "":
			t.Error("a login was sent unencrypted")
		case strings.Contains(r.URL.Path, "private"):
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "/manifests/"):
			fmt.Fprintf(w, `{"schemaVersion":2,"layers":[{"digest":"sha256:%s"}]}`, sumOf([]byte(layer)))
		case strings.Contains(r.URL.Path, "damaged"):
			fmt.Fprint(w, "other")
		default:
			fmt.Fprint(w, layer)
		}
	})
	host, logins := strings.Replace(url, "http://127.0.0.1", "registry.test", 1), t.TempDir()
	write(t, filepath.Join(logins, "config.json"), fmt.Sprintf(`{"auths":{%q:{"username":"ops","password":"SECRET"}}}`, host))
	client, err := registry.New(registry.Config{DockerConfigDir: logins, Guard: loopbackOnly(t)})
	check(t, err)
	at := func(name string, insecure bool) render.Remote {
		return render.Remote{Kind: render.RemoteOCI, URL: "oci://" + host + "/" + name, Insecure: insecure}
	}
	c := newCache(t, Config{Registry: client})
	down(t, c, at("web", false), "--insecure-registry")
	down(t, c, at("private", true), "requires a login")
	refused(t, c, at("damaged", true), "does not match")
	refused(t, c, render.Remote{Kind: render.RemoteOCI, URL: "oci://" + host + "/web", Insecure: true, Ref: render.Ref{Digest: "sha256:" + sumOf(nil)}}, "does not match")
	if got := read(t, fetch(t, c, at("web", true)), render.FetchedFile); got != layer {
		t.Errorf("got %q", got)
	}
}
