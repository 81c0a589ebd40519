package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// fakeGitHub serves acme/manifests as GitHub Enterprise Server does, under /api/v3.
func fakeGitHub(t *testing.T) *fake {
	f := &fake{t: t, kind: GitHub, open: "open"}
	const pulls = "/api/v3/repos/acme/manifests/pulls"
	mux := http.NewServeMux()
	mux.HandleFunc("/", gitHubNotFound)
	mux.HandleFunc("GET "+pulls, f.gitHubList)
	mux.HandleFunc("POST "+pulls, func(w http.ResponseWriter, r *http.Request) { f.gitHubWrite(w, r, nil) })
	mux.HandleFunc(pulls+"/{number}", func(w http.ResponseWriter, r *http.Request) {
		switch pull := f.numbered(r); {
		case pull == nil:
			gitHubNotFound(w, r)
		case r.Method == http.MethodPatch:
			f.gitHubWrite(w, r, pull)
		default:
			reply(w, http.StatusOK, f.gitHubJSON(r, pull, true))
		}
	})
	return f.start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+goodToken {
			reply(w, http.StatusUnauthorized, `{"message":"Bad credentials","status":"401"}`)
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

func gitHubNotFound(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusNotFound, `{"message":"Not Found","status":"404"}`)
}

func gitHubState(p *fakePull) string { return strings.Replace(p.state, "merged", "closed", 1) }

func (f *fake) gitHubList(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	state := cmp.Or(query.Get("state"), "open")
	page, _ := f.page(w, r, query.Get("direction") == "asc", func(p *fakePull) bool {
		// A head without its owner filters nothing.
		return (state == "all" || state == gitHubState(p)) && cmp.Or(query.Get("base"), p.base) == p.base &&
			(!strings.Contains(query.Get("head"), ":") || query.Get("head") == "acme:"+p.branch)
	})
	var items []string
	for _, pull := range page {
		items = append(items, f.gitHubJSON(r, pull, false))
	}
	reply(w, http.StatusOK, "["+strings.Join(items, ",")+"]")
}

func (f *fake) gitHubWrite(w http.ResponseWriter, r *http.Request, pull *fakePull) {
	var given struct {
		Head, Base         string
		Title, Body, State *string
	}
	if err := json.NewDecoder(r.Body).Decode(&given); err != nil {
		f.t.Error(err)
	}
	var invalid string
	switch {
	case given.Title != nil && utf8.RuneCountInString(*given.Title) > 256:
		invalid = "title is too long (maximum is 256 characters)"
	case given.Body != nil && utf8.RuneCountInString(*given.Body) > 65536:
		invalid = "body is too long (maximum is 65536 characters)"
	case pull == nil && f.duplicate(given.Head, given.Base):
		invalid = "A pull request already exists for acme:" + given.Head + "."
	case pull == nil && given.Head == given.Base:
		invalid = "No commits between main and main"
	}
	if invalid != "" {
		reply(w, http.StatusUnprocessableEntity, `{"message":"Validation Failed","errors":[{"resource":"PullRequest","code":"custom","message":`+jsonOrNull(invalid)+`}]}`)
		return
	}
	status := http.StatusOK
	if pull == nil {
		status, pull = http.StatusCreated, f.add(fakePull{branch: given.Head, base: given.Base, state: "open"})
	}
	setIfGiven(&pull.title, given.Title)
	setIfGiven(&pull.body, given.Body)
	setIfGiven(&pull.state, given.State)
	reply(w, status, f.gitHubJSON(r, pull, true))
}

func (f *fake) gitHubJSON(r *http.Request, p *fakePull, whole bool) string {
	text := fmt.Sprintf(`{"id":%d,"number":%d,"html_url":"%s/pull/%[2]d","state":%[4]q,"head":{"ref":%q,"sha":%q,"repo":{"id":%d}},"base":{"ref":%q,"repo":{"id":%d}}`,
		1000+p.number, p.number, f.URL, gitHubState(p), p.branch, fakeHead, p.source(), p.base, ourID)
	// Later versions of the API leave this out, so a library that moves to one fails here.
	if r.Header.Get("X-GitHub-Api-Version") == "2022-11-28" {
		text += `,"merge_commit_sha":` + jsonOrNull(cmp.Or(p.mergeCommit, "trial-merge"))
	}
	switch {
	case !whole:
		return text + "}"
	case p.state == "merged":
		return text + `,"merged":true,"merged_by":{"login":"maintainer"}}`
	}
	return text + `,"merged":false,"merged_by":null}`
}

func TestGitHubRateLimits(t *testing.T) {
	t.Parallel()
	f := fakeGitHub(t)
	reset := strconv.FormatInt(time.Now().Add(40*time.Minute).Unix(), 10)
	const primary, secondary = `{"message":"API rate limit exceeded"}`, `{"message":"You have exceeded a secondary rate limit."}`
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		f.answer(status, primary, "X-RateLimit-Remaining", "0", "X-RateLimit-Reset", reset)
		wantLimit(t, f, 40*time.Minute)
		f.answer(status, secondary, "X-RateLimit-Remaining", "12", "X-RateLimit-Reset", reset, "Retry-After", "300")
		wantLimit(t, f, 5*time.Minute)
		f.answer(status, secondary, "X-RateLimit-Remaining", "12", "X-RateLimit-Reset", reset)
		wantLimit(t, f, time.Minute)
	}
	f.answer(http.StatusForbidden, `{"message":"Resource not accessible by integration"}`, "X-RateLimit-Remaining", "12", "X-RateLimit-Reset", reset)
	wantError(t, failure(connect(t, f.config()).Get(t.Context(), 1)), ErrCredential, "not accessible by integration", "may write Contents and Pull requests")
}

func TestGitHubRefusal(t *testing.T) {
	t.Parallel()
	err := failure(connect(t, fakeGitHub(t).config()).Publish(t.Context(), draftFrom("main")))
	wantType[*RefusedError](t, err, "acme/manifests", "422", "Validation Failed: No commits between main and main")
}
