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

func startTokenRegistry(t *testing.T, lifetime int) *tokenRegistry {
	r := &tokenRegistry{}
	service := serve(t, func(w http.ResponseWriter, request *http.Request) {
		_, password, _ := request.BasicAuth()
		known := password == "SECRET" || request.PostFormValue("refresh_token") == "SECRET"
		if scope := request.FormValue("scope"); request.FormValue("service") != "test" || scope != "repository:public:pull" && (!known || scope != "repository:private:pull") {
			http.Error(w, "SECRET", http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(w, `{"access_token":"SECRET-%d","expires_in":%d}`, r.issued.Add(1), lifetime)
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
	r, c := startTokenRegistry(t, 300), newClient(t, Config{})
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

	r = startTokenRegistry(t, 1)
	wantOneTag(t, c, r.host+"/public")
	time.Sleep(time.Second)
	wantOneTag(t, c, r.host+"/public")
	if r.issued.Load() != 2 || r.requests.Load() != 3 {
		t.Errorf("across an expiry: %d tokens and %d requests, want 2 and 3", r.issued.Load(), r.requests.Load())
	}
}

func TestTokenCredentials(t *testing.T) {
	r, dir := startTokenRegistry(t, 300), t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	writeFile(t, dir, "config.json", `{"credsStore":"absent"}`)
	wantOneTag(t, newClient(t, Config{}), r.host+"/public")
	_, err := newClient(t, Config{}).Tags(t.Context(), r.host+"/private")
	wantError(t, err, "docker login "+r.host)

	for _, entry := range []string{`{"username":"ops","password":"SECRET"}`, `{"identitytoken":"SECRET"}`} {
		writeFile(t, dir, "config.json", fmt.Sprintf(`{"auths":{%q:%s}}`, r.host, entry))
		wantOneTag(t, newClient(t, Config{}), r.host+"/private")
	}
}

func TestPaging(t *testing.T) {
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

// serveBusy answers 429 to the first refusals requests.
func serveBusy(t *testing.T, refusals int32, header http.Header) (host string, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	return serveOpen(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) > refusals {
			fmt.Fprint(w, oneTag)
			return
		}
		for name, values := range header {
			w.Header().Set(name, values[0])
		}
		w.WriteHeader(http.StatusTooManyRequests)
	}), requests
}

func TestShortRetryAfterIsWaitedOut(t *testing.T) {
	t.Parallel()
	host, _ := serveBusy(t, 1, http.Header{"Retry-After": {"1"}})
	start := time.Now()
	wantOneTag(t, newClient(t, Config{}), host+"/web")
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("asked again after %v", waited)
	}
}

func TestLongRetryAfterStopsOnlyThatHost(t *testing.T) {
	for want, header := range map[time.Duration]http.Header{
		10 * time.Minute: {"Retry-After": {"600"}},
		time.Hour:        {"Retry-After": {noon.Add(time.Hour).Format(http.TimeFormat)}, "Date": {noon.Format(http.TimeFormat)}},
		24 * time.Hour:   {"Retry-After": {"99999999999999"}},
	} {
		host, requests := serveBusy(t, 1, header)
		c := newClient(t, Config{})
		for _, repository := range []string{"/web", "/other"} {
			_, err := c.Tags(t.Context(), host+repository)
			wantError(t, err, host, "--registry-rate")
			if busy, ok := errors.AsType[*BusyError](err); !ok || busy.Host != host || time.Until(busy.Until).Round(time.Minute) != want {
				t.Errorf("%v: got %v", header, err)
			}
		}
		if requests.Load() != 1 {
			t.Errorf("%v: %d requests, want 1", header, requests.Load())
		}
		free, _ := serveBusy(t, 0, nil)
		wantOneTag(t, c, free+"/web")
	}
}

func TestBackOffDoublesAndResets(t *testing.T) {
	host, requests := serveBusy(t, 5, http.Header{"Retry-After": {"soon"}})
	c := newClient(t, Config{})
	c.timing.firstBackOff = 10 * time.Millisecond
	start := time.Now()
	_, err := c.Tags(t.Context(), host+"/web")
	if busy, ok := errors.AsType[*BusyError](err); !ok || busy.Until.Sub(start) < 150*time.Millisecond || requests.Load() != maxAttempts {
		t.Fatalf("after %d requests: %v", requests.Load(), err)
	}
	wantOneTag(t, c, host+"/web")
	if waited := time.Since(start); waited < 310*time.Millisecond || c.hosts[host].backOff != 0 {
		t.Errorf("waited %v, and the back-off is still %v", waited, c.hosts[host].backOff)
	}
}

func TestRateLimit(t *testing.T) {
	t.Parallel()
	host, _ := serveBusy(t, 0, nil)
	c, start := newClient(t, Config{RequestsPerSecond: 20}), time.Now()
	for range 30 {
		wantOneTag(t, c, host+"/web")
	}
	if took := time.Since(start); took < 500*time.Millisecond {
		t.Errorf("30 requests at 20 a second took %v", took)
	}
}

func TestHostThatFailsIsLeftAloneForAMoment(t *testing.T) {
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
		"connection cut":  {"/list", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "broke off"},
		"503 at the ping": {"/v2/", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "SECRET", http.StatusServiceUnavailable) }, "503"},
		"502 at the list": {"/list", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "SECRET", http.StatusBadGateway) }, "502"},
	} {
		t.Run(name, func(t *testing.T) {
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
				c.timing.silence = 300 * time.Millisecond
			}
			_, first := c.Tags(t.Context(), host+"/web")
			wantError(t, first, host, test.want)
			c.timing.silence = time.Minute
			repaired.Store(true)
			if _, err := c.Digest(t.Context(), host+"/other", "1"); !errors.Is(err, first) {
				t.Errorf("the next call gave %v", err)
			}
			healthy, _ := serveBusy(t, 0, nil)
			wantOneTag(t, c, healthy+"/web")
			c.hosts[host].downUntil = time.Now()
			wantOneTag(t, c, host+"/web")
		})
	}
}

func TestStoppedHostAndCancelledCall(t *testing.T) {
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
	wantOneTag(t, c, host+"/web") // the caller's impatience is not held against the host
}

// dialOnly sends every connection to one local server, whatever name is asked for, and counts them.
func dialOnly(c *Client, address string) *atomic.Int32 {
	var dials atomic.Int32
	for _, carrier := range []http.RoundTripper{c.verified, c.unverified} {
		carrier.(*http.Transport).Proxy = nil
		carrier.(*http.Transport).DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
			dials.Add(1)
			return (&net.Dialer{}).DialContext(ctx, network, address)
		}
	}
	return &dials
}

func TestPlainHTTPNeedsLoopbackOrPermission(t *testing.T) {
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
	t.Setenv("DOCKER_CONFIG", dir)
	writeFile(t, dir, "config.json", fmt.Sprintf(`{"auths":{%q:{"username":"ops","password":"SECRET"}}}`, host))
	c, digest := newClient(t, Config{}), godigest.FromString(manifest).String()
	if built, err := c.Built(t.Context(), host+"/web", digest); !built.Equal(noon) {
		t.Errorf("got %v, %v", built, err)
	}
	broken.Store(true)
	_, err := c.Built(t.Context(), host+"/web", digest)
	wantError(t, err, host, storage)
	wantOneTag(t, c, host+"/web")
}
