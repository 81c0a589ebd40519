package forge

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestOpenUpdateCloseAndMerge(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, host caller) {
		_, requests := f.counts()
		equal(t, "requests made by New", requests, 0)
		draft := draftFrom("intact/web&api#1")
		wantError(t, failure(host.Find(t.Context(), draft.Branch, "main")), ErrNotFound)
		want := PullRequest{Number: 1, URL: f.URL + "/pull/1", State: Open, Head: fakeHead}
		equal(t, "opened", host.publish(draft), want)
		equal(t, "stored", f.stored(1), fakePull{number: 1, branch: draft.Branch, base: "main", title: draft.Title, body: draft.Body, state: f.open})

		draft.Title, draft.Body = "Release web\r\n1.3.0", ""
		equal(t, "updated", host.publish(draft), want)
		must(t, host.Close(t.Context(), 1))
		must(t, host.Close(t.Context(), 1))
		equal(t, "stored", f.stored(1), fakePull{number: 1, branch: draft.Branch, base: "main", title: "Release web 1.3.0", state: "closed"})
		want.State = Closed
		equal(t, "closed", host.find(draft.Branch, "main"), want)

		equal(t, "number after a closed one", host.publish(draft).Number, 2)
		f.with(func() { f.pulls[1].state, f.pulls[1].mergeCommit = "merged", "landed" })
		must(t, host.Close(t.Context(), 2))
		equal(t, "merged", host.find(draft.Branch, "main"), PullRequest{2, f.URL + "/pull/2", Merged, fakeHead, "landed", "maintainer"})
		wantError(t, failure(host.Get(t.Context(), 3)), ErrNotFound)
		wantError(t, host.Close(t.Context(), 3), ErrNotFound)
		wantError(t, failure(host.Find(t.Context(), "", "main")), nil, "needs a branch")
		wantError(t, failure(host.Publish(t.Context(), draftFrom(""))), nil, "needs a branch")
	})
}

func TestPagesPastForksAndOtherBranches(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, host caller) {
		ours := f.seed(fakePull{branch: "intact/web", base: "main", state: f.open})
		for range 2*fakePerPage + 1 {
			f.seed(fakePull{branch: "intact/web", base: "main", state: f.open, fork: true})
			f.seed(fakePull{branch: "intact/web", base: "staging", state: f.open})
			f.seed(fakePull{branch: "intact/api", base: "main", state: f.open, fork: true})
		}
		equal(t, "found", host.find("intact/web", "main").Number, ours)
		equal(t, "updated", host.publish(draftFrom("intact/web")).Number, ours)
		wantError(t, failure(host.Find(t.Context(), "intact/api", "main")), ErrNotFound)
	})
}

func TestPublishOpensOneAfterALostReply(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, host caller) {
		f.onRequest(func(w http.ResponseWriter, r *http.Request, api http.Handler) {
			if r.Method == http.MethodPost {
				api.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			}
			api.ServeHTTP(w, r)
		})
		wantType[*UnreachableError](t, failure(host.Publish(t.Context(), draftFrom("intact/web"))))
		equal(t, "number", host.publish(draftFrom("intact/web")).Number, 1)
		pulls, _ := f.counts()
		equal(t, "pull requests", pulls, 1)
	})
}

func TestPublishLosesARaceToAnotherReplica(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, host caller) {
		draft := draftFrom("intact/web")
		f.onRequest(func(w http.ResponseWriter, r *http.Request, api http.Handler) {
			if r.Method == http.MethodPost {
				f.add(fakePull{branch: draft.Branch, base: draft.Base, state: f.open})
			}
			api.ServeHTTP(w, r)
		})
		equal(t, "number", host.publish(draft).Number, 1)
		equal(t, "body", f.stored(1).body, draft.Body)
	})
}

func TestLongTextIsCut(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, host caller) {
		draft := draftFrom("intact/web")
		draft.Title, draft.Body = strings.Repeat("峰", 300), "\xff"+strings.Repeat("峰", 400_000)
		stored := f.stored(host.publish(draft).Number)
		equal(t, "characters in the title", utf8.RuneCountInString(stored.title), maxTitle)
		equal(t, "body ends on a whole character", strings.HasSuffix(stored.body, "峰"+cutNote), true)
	})
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, _ caller) {
		number := f.seed(fakePull{state: f.open})
		config, token := f.config(), secret+"-expired"
		config.Token = func(context.Context) (string, error) { return token, nil }
		host := connect(t, config)
		wantError(t, failure(host.Get(t.Context(), number)), ErrCredential, "check that it is current")
		token = secret + "\nsecond line"
		wantError(t, failure(host.Get(t.Context(), number)), ErrCredential, "several lines")
		token = goodToken + "\r\n"
		host.get(number)

		sealed := errors.New("the vault is sealed")
		config.Token = func(context.Context) (string, error) { return "", sealed }
		wantError(t, failure(connect(t, config).Get(t.Context(), number)), sealed)

		config.Token, config.RepositoryURL = nil, strings.Replace(config.RepositoryURL, "://", "://ops:"+goodToken+"@", 1)
		connect(t, config).get(number)
		config.RepositoryURL = strings.Replace(config.RepositoryURL, "manifests", "hidden", 1)
		wantError(t, failure(connect(t, config).Get(t.Context(), number)), ErrCredential, "hides it from this token")
		wantError(t, failure(connect(t, config).Publish(t.Context(), draftFrom("a"))), ErrCredential, "hides it from this token")

		for _, status := range []int{http.StatusUnauthorized, http.StatusBadRequest, http.StatusInternalServerError} {
			f.answer(status, `{"message":"no such token: `+goodToken+`"}`)
			wantError(t, failure(host.Get(t.Context(), number)), nil, "no such token: ***")
		}
	})
}

func TestHostsThatDoNotAnswerAsAnAPI(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, host caller) {
		f.answer(http.StatusOK, "<html>Sign in</html>", "Content-Type", "text/html; charset=utf-8")
		wantError(t, failure(host.Get(t.Context(), 1)), nil, "a web page", "check the API address")
		f.answer(http.StatusBadGateway, "<html>Bad gateway</html>")
		wantType[*UnreachableError](t, failure(host.Get(t.Context(), 1)), "502", "try again later")
		_, requests := f.counts()
		equal(t, "requests, none of them repeated", requests, 2)

		f.answer(http.StatusOK, `{"id":`, "Content-Length", "100")
		wantType[*UnreachableError](t, failure(host.Get(t.Context(), 1)), "cut short")

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		wantError(t, failure(host.Get(ctx, 1)), context.Canceled)

		f.onRequest(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
		config := f.config()
		config.HTTP = &http.Client{Timeout: 50 * time.Millisecond}
		wantType[*UnreachableError](t, failure(connect(t, config).Get(t.Context(), 1)))

		f.Close()
		wantType[*UnreachableError](t, failure(host.Get(t.Context(), 1)), f.Listener.Addr().String(), "that the host is up")
	})
}

func TestRedirects(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, host caller) {
		number := host.publish(draftFrom("intact/web")).Number
		f.onRequest(func(w http.ResponseWriter, r *http.Request, api http.Handler) {
			if r.URL.Query().Has("moved") {
				api.ServeHTTP(w, r)
				return
			}
			http.Redirect(w, r, r.URL.EscapedPath()+"?moved", http.StatusMovedPermanently)
		})
		equal(t, "state through a redirect", host.get(number).State, Open)
		wantError(t, host.Close(t.Context(), number), nil, "give the new address")

		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another host was asked") }))
		defer elsewhere.Close()
		f.answer(http.StatusTemporaryRedirect, "", "Location", elsewhere.URL)
		wantError(t, failure(host.Get(t.Context(), number)), nil, elsewhere.URL, "give the new address")
	})
}

func TestPrivateAuthority(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, f *fake, _ caller) {
		server := httptest.NewUnstartedServer(f.Config.Handler)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		defer server.Close()
		config := f.config()
		config.APIURL = server.URL
		wantType[*UnreachableError](t, failure(connect(t, config).Get(t.Context(), 1)), "unknown authority", "CA file")
		config.HTTP = server.Client()
		equal(t, "state", connect(t, config).publish(draftFrom("intact/web")).State, Open)
	})
}

// wantLimit checks that one request is made, and is refused for about that long.
func wantLimit(t *testing.T, f *fake, wait time.Duration) {
	t.Helper()
	_, before := f.counts()
	limit := as[*RateLimitError](t, failure(connect(t, f.config()).Publish(t.Context(), draftFrom("intact/web"))), "try again after")
	equal(t, "wait", time.Until(limit.Until).Round(time.Minute), wait)
	_, after := f.counts()
	equal(t, "requests", after-before, 1)
}

func TestRateLimitResetsInTheNearFuture(t *testing.T) {
	t.Parallel()
	now := time.Unix(1_800_000_000, 0)
	for retryAfter, want := range map[string]time.Duration{
		"-5": time.Second, "soon": time.Minute, "99999999": 24 * time.Hour,
		now.Add(time.Hour).UTC().Format(http.TimeFormat): time.Hour,
	} {
		equal(t, retryAfter, rateLimitReset(http.Header{"Retry-After": {retryAfter}}, now).Sub(now), want)
	}
}
