package registry

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's fake clock, so their times are exact and take no real time.

const fakeHost = "registry.example.com"

// handlerTransport answers every request in memory, since the fake clock stops while a socket is being read.
type handlerTransport http.HandlerFunc

func (handler handlerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	handler(recorder, request)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// newRateLimitedClient has fakeHost answer its first tag lists with 429. It records when each list was requested.
func newRateLimitedClient(t *testing.T, config Config, refusals int, header http.Header) (c *Client, times *[]time.Duration) {
	c, times = newClient(t, config), new([]time.Duration)
	start := time.Now()
	c.verified = handlerTransport(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Host == fakeHost && r.URL.Path != "/v2/" {
			if *times = append(*times, time.Since(start).Round(time.Millisecond)); len(*times) <= refusals {
				maps.Copy(w.Header(), header)
				w.WriteHeader(http.StatusTooManyRequests)
			}
		}
		fmt.Fprint(w, oneTag)
	})
	return c, times
}

func wantTimes(t *testing.T, got []time.Duration, milliseconds ...time.Duration) {
	t.Helper()
	if !slices.EqualFunc(got, milliseconds, func(got, want time.Duration) bool { return got == want*time.Millisecond }) {
		t.Errorf("requests at %v, want them at %d ms", got, milliseconds)
	}
}

func TestShortRetryAfterIsWaitedOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, times := newRateLimitedClient(t, Config{}, 1, http.Header{"Retry-After": {"5"}})
		wantOneTag(t, c, fakeHost+"/web")
		wantTimes(t, *times, 0, 5000)
	})
}

func TestLongRetryAfterStopsOnlyThatHost(t *testing.T) {
	t.Parallel()
	for want, header := range map[time.Duration]http.Header{
		10 * time.Minute: {"Retry-After": {"600"}},
		time.Hour:        {"Retry-After": {noon.Add(time.Hour).Format(http.TimeFormat)}, "Date": {noon.Format(http.TimeFormat)}},
		24 * time.Hour:   {"Retry-After": {"99999999999999"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, times := newRateLimitedClient(t, Config{}, 1, header)
			for _, repository := range []string{"/web", "/other"} {
				_, err := c.Tags(t.Context(), fakeHost+repository)
				wantError(t, err, fakeHost, "--registry-rate")
				if busy, ok := errors.AsType[*BusyError](err); !ok || busy.Host != fakeHost || time.Until(busy.Until) != want {
					t.Errorf("%v: got %v", header, err)
				}
			}
			wantTimes(t, *times, 0)
			wantOneTag(t, c, "other.example.com/web")
			time.Sleep(want)
			wantOneTag(t, c, fakeHost+"/web")
		})
	}
}

func TestBackOffDoublesAndResets(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, times := newRateLimitedClient(t, Config{}, 5, http.Header{"Retry-After": {"soon"}})
		_, err := c.Tags(t.Context(), fakeHost+"/web")
		if busy, ok := errors.AsType[*BusyError](err); !ok || time.Until(busy.Until) != 4*time.Second {
			t.Fatalf("got %v", err)
		}
		wantTimes(t, *times, 0, 500, 1500, 3500)

		// The next pause is too long to wait out.
		_, err = c.Tags(t.Context(), fakeHost+"/web")
		if busy, ok := errors.AsType[*BusyError](err); !ok || time.Until(busy.Until) != 8*time.Second {
			t.Fatalf("got %v", err)
		}
		time.Sleep(8 * time.Second)
		wantOneTag(t, c, fakeHost+"/web")

		*times = (*times)[:4] // one more 429
		wantOneTag(t, c, fakeHost+"/web")
		wantTimes(t, (*times)[4:], 15500, 16000)
	})
}

func TestRateLimit(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c, times := newRateLimitedClient(t, Config{RequestsPerSecond: 4}, 0, nil)
		for range 6 {
			wantOneTag(t, c, fakeHost+"/web")
		}
		// The ping is the first of the burst of four.
		wantTimes(t, *times, 0, 0, 0, 250, 500, 750)
	})
}

func TestTokenIsRenewedBeforeItExpires(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var tokens, requests int
		var expires time.Time
		c := newClient(t, Config{})
		c.verified = handlerTransport(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/token" {
				tokens, expires = tokens+1, time.Now().Add(300*time.Second)
				fmt.Fprintf(w, `{"token":"%d","expires_in":300}`, tokens)
				return
			}
			requests++
			if r.Header.Get("Authorization") != fmt.Sprint("Bearer ", tokens) || !time.Now().Before(expires) {
				w.Header().Set("WWW-Authenticate", `Bearer realm="https://auth.example.com/token"`)
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, oneTag)
		})
		wantOneTag(t, c, fakeHost+"/web")
		time.Sleep(300 * time.Second)
		wantOneTag(t, c, fakeHost+"/web")
		if tokens != 2 || requests != 3 {
			t.Errorf("%d tokens and %d requests, want 2 and 3", tokens, requests)
		}
	})
}
