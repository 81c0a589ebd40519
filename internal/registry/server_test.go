package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	godigest "github.com/opencontainers/go-digest"
)

const oneTag = `{"tags":["1"]}`

func serve(t *testing.T, handler http.HandlerFunc) (host string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// serveOpen answers the ping as a registry that needs no login.
func serveOpen(t *testing.T, handler http.HandlerFunc) (host string) {
	t.Helper()
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v2/" {
			handler(w, r)
		}
	})
}

// tokenRegistry has its token service on another port. Only the latest token is good.
type tokenRegistry struct {
	host             string
	issued, requests atomic.Int32
}

func startTokenRegistry(t *testing.T) *tokenRegistry {
	r := &tokenRegistry{}
	service := serve(t, func(w http.ResponseWriter, request *http.Request) {
		_, password, _ := request.BasicAuth()
		known := password == "SECRET" || request.PostFormValue("refresh_token") == "SECRET"
		if scope := request.FormValue("scope"); request.FormValue("service") != "test" || scope != "repository:public:pull" && (!known || scope != "repository:private:pull") {
			http.Error(w, "SECRET", http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"access_token":"SECRET-%d","expires_in":300}`, r.issued.Add(1))
	})
	r.host = serve(t, func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if request.Header.Get("Authorization") != fmt.Sprintf("Bearer SECRET-%d", r.issued.Load()) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token?key=SECRET",service="test"`, service))
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, oneTag)
	})
	return r
}

func wantOneTag(t *testing.T, c *Client, repository string) {
	t.Helper()
	if tags, err := c.Tags(t.Context(), repository); !slices.Equal(tags, []string{"1"}) {
		t.Errorf("Tags(%s) = %q, %v", repository, tags, err)
	}
}

func TestTokenIsSharedAndRenewed(t *testing.T) {
	t.Parallel()
	r, c := startTokenRegistry(t), newClient(t, Config{})
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { wantOneTag(t, c, r.host+"/public") })
	}
	group.Wait()
	if r.issued.Load() != 1 || r.requests.Load() != 21 {
		t.Errorf("20 calls took %d tokens and %d requests, want 1 and 21", r.issued.Load(), r.requests.Load())
	}
	r.issued.Add(1) // revokes it
	wantOneTag(t, c, r.host+"/public")
}

func TestTokenCredentials(t *testing.T) {
	t.Parallel()
	r, dir := startTokenRegistry(t), t.TempDir()
	writeFile(t, dir, "config.json", `{"credsStore":"absent"}`)
	wantOneTag(t, newClientWithLogin(t, Config{}, dir), r.host+"/public")
	_, err := newClientWithLogin(t, Config{}, dir).Tags(t.Context(), r.host+"/private")
	wantError(t, err, "docker login "+r.host)

	for _, entry := range []string{`{"username":"ops","password":"SECRET"}`, `{"identitytoken":"SECRET"}`} {
		writeFile(t, dir, "config.json", fmt.Sprintf(`{"auths":{%q:%s}}`, r.host, entry))
		wantOneTag(t, newClientWithLogin(t, Config{}, dir), r.host+"/private")
	}
}

func TestPaging(t *testing.T) {
	t.Parallel()
	host := serveOpen(t, func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		next := fmt.Sprintf(`<?page=%d>; rel="next"`, page+1)
		var tags []string
		switch strings.Split(r.URL.Path, "/")[2] {
		case "linked":
			tags = [][]string{{"a", "-bad", "", "b c"}, nil, {"a", "b", strings.Repeat("x", 129), "é"}, {"c"}}[page]
			next = []string{next, `<?page=0>; rel="prev", <http://inner.invalid/v2/linked/tags/list?page=2>; rel=next`, next, `<?page=2>; rel="prev"`}[page]
		case "circle":
			next = `<?page=0>; rel="next"`
		case "huge":
			for i := range 50_000 {
				tags = append(tags, strconv.Itoa(page*50_000+i))
			}
		case "html":
			fmt.Fprint(w, "<html>SECRET")
			return
		}
		w.Header().Set("Link", next)
		_ = json.NewEncoder(w).Encode(map[string][]string{"tags": tags})
	})
	c := newClient(t, Config{})
	if tags, err := c.Tags(t.Context(), host+"/linked"); !slices.Equal(tags, []string{"a", "b", "c"}) {
		t.Errorf("got %q, %v", tags, err)
	}
	for repository, want := range map[string]string{"circle": "repeats a page", "endless": "2000 pages", "huge": "200000 tags", "html": "cannot be understood"} {
		_, err := c.Tags(t.Context(), host+"/"+repository)
		wantError(t, err, host, want)
	}
}

func TestCallsFailAtOnceAfterAnOutage(t *testing.T) {
	t.Parallel()
	hang := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	for name, test := range map[string]struct {
		path string
		fail http.HandlerFunc
		want string
	}{
		"silent at the ping": {"/v2/", hang, "did not answer in time"},
		"silent at the list": {"/list", hang, "did not answer in time"},
		"silent in the body": {"/list", func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, `{"tags":`)
			w.(http.Flusher).Flush()
			hang(w, r)
		}, "did not answer in time"},
		"connection cut":  {"/list", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "closed the connection early"},
		"503 at the ping": {"/v2/", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "SECRET", http.StatusServiceUnavailable) }, "503"},
		"502 at the list": {"/list", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "SECRET", http.StatusBadGateway) }, "502"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var repaired atomic.Bool
			host := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if !repaired.Load() && strings.HasSuffix(r.URL.Path, test.path) {
					test.fail(w, r)
					return
				}
				fmt.Fprint(w, oneTag)
			})
			c := newClient(t, Config{})
			c.timing.down = time.Hour
			if strings.HasPrefix(name, "silent") {
				c.timing.idle = 300 * time.Millisecond
			}
			_, first := c.Tags(t.Context(), host+"/web")
			wantError(t, first, host, test.want)
			c.timing.idle = time.Minute
			repaired.Store(true)
			if _, err := c.Digest(t.Context(), host+"/other", "1"); !errors.Is(err, first) {
				t.Errorf("the next call gave %v", err)
			}
			healthy := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, oneTag) })
			wantOneTag(t, c, healthy+"/web")
			c.hosts[host].downUntil = time.Now()
			wantOneTag(t, c, host+"/web")
		})
	}
}

func TestStoppedHostAndCancelledCall(t *testing.T) {
	t.Parallel()
	stopped := httptest.NewServer(nil)
	stopped.Close()
	c := newClient(t, Config{})
	_, err := c.Tags(t.Context(), stopped.Listener.Addr().String()+"/web")
	wantError(t, err, "refused the connection")

	ctx, cancel := context.WithCancel(t.Context())
	host := serveOpen(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "slow") {
			cancel()
			<-r.Context().Done()
		}
		fmt.Fprint(w, oneTag)
	})
	if _, err := c.Tags(ctx, host+"/slow"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantOneTag(t, c, host+"/web") // a cancelled call does not mark the host as down
}

// dialOnly sends every connection to one local server, whatever name is asked for, and counts them.
func dialOnly(c *Client, address string) *atomic.Int32 {
	var dials atomic.Int32
	c.base.Proxy = nil
	c.base.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		dials.Add(1)
		return (&net.Dialer{}).DialContext(ctx, network, address)
	}
	c.verified, c.unverified = c.base, c.base
	return &dials
}

func TestPlainHTTPNeedsLoopbackOrPermission(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	local := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, oneTag)
	})
	for host, allowed := range map[string]bool{
		"localhost": true, "localhost:5000": true, "127.0.0.2:5000": true, "[::1]:5000": true,
		"10.1.2.3:5000": false, "192.168.1.2": false, "registry.local": false, "registry.localhost:5000": false, "registry.example.com": false,
	} {
		c := newClient(t, Config{})
		if !allowed {
			requests.Store(0)
			dialOnly(c, local)
			_, err := c.Tags(t.Context(), host+"/web")
			if wantError(t, err, "--insecure-registry "+host); requests.Load() != 0 {
				t.Errorf("%s was asked over plain HTTP", host)
			}
			c = newClient(t, Config{Insecure: []string{host}})
		}
		dialOnly(c, local)
		wantOneTag(t, c, host+"/web")
	}
}

func TestRoutesAreAllThatIsContacted(t *testing.T) {
	t.Parallel()
	local := serveOpen(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "moved") {
			http.Redirect(w, r, "https://storage.example.com/?signature=SECRET", http.StatusFound)
			return
		}
		fmt.Fprint(w, oneTag)
	})
	c := newClient(t, Config{Routes: map[string]string{"registry.example.com": "http://" + local}})
	dials := dialOnly(c, local)
	wantOneTag(t, c, "registry.example.com/web")
	for _, repository := range []string{"other.example.com/web", local + "/web", "registry.example.com/moved"} {
		_, err := c.Tags(t.Context(), repository)
		wantError(t, err, "offline")
	}
	if dials.Load() != 1 {
		t.Errorf("%d connections, want 1", dials.Load())
	}
}

func TestStorageGetsNoCredentialsAndItsFailureStaysApart(t *testing.T) {
	t.Parallel()
	config := `{"created":"2026-03-01T12:00:00Z"}`
	manifest := imageWith(config, "")
	var broken atomic.Bool
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the storage was sent credentials")
		}
		if broken.Load() {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, config)
	})
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") == "":
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "/blobs/"):
			http.Redirect(w, r, "http://"+storage+"/?signature=SECRET", http.StatusTemporaryRedirect)
		case strings.Contains(r.URL.Path, "/manifests/"):
			fmt.Fprint(w, manifest)
		default:
			fmt.Fprint(w, oneTag)
		}
	})
	dir := t.TempDir()
	writeFile(t, dir, "config.json", fmt.Sprintf(`{"auths":{%q:{"username":"ops","password":"SECRET"}}}`, host))
	c, digest := newClientWithLogin(t, Config{}, dir), godigest.FromString(manifest).String()
	if built, err := c.Built(t.Context(), host+"/web", digest); !built.Equal(noon) {
		t.Errorf("got %v, %v", built, err)
	}
	broken.Store(true)
	_, err := c.Built(t.Context(), host+"/web", digest)
	wantError(t, err, host, storage)
	wantOneTag(t, c, host+"/web")
}

// A registry on a company network often keeps its blobs in an object store at a private address.
func TestStorageAtAPrivateAddress(t *testing.T) {
	t.Parallel()
	config := `{"created":"2026-03-01T12:00:00Z"}`
	manifest := imageWith(config, "")
	storage := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, config) })
	host := serveOpen(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/blobs/") {
			http.Redirect(w, r, "http://"+storage, http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, manifest)
	})
	host = strings.Replace(host, "127.0.0.1", "localhost", 1)
	if built, err := newClient(t, Config{}).Built(t.Context(), host+"/web", godigest.FromString(manifest).String()); !built.Equal(noon) {
		t.Errorf("got %v, %v", built, err)
	}
}

func TestRedirectLoopEnds(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	host := serveOpen(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= 10*maxRedirects {
			http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
		}
	})
	_, err := newClient(t, Config{}).Tags(t.Context(), host+"/web")
	wantError(t, err, host, "redirects in a loop")
}
