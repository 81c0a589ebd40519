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

// fakeGitLab serves the project acme/platform/manifests.
func fakeGitLab(t *testing.T) *fake {
	f := &fake{t: t, kind: GitLab, open: "opened"}
	const requests = "/api/v4/projects/acme%2Fplatform%2Fmanifests/merge_requests"
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusNotFound, `{"message":"404 Project Not Found"}`)
	})
	mux.HandleFunc("GET "+requests, f.gitLabList)
	mux.HandleFunc("POST "+requests, func(w http.ResponseWriter, r *http.Request) { f.gitLabWrite(w, r, nil) })
	mux.HandleFunc(requests+"/{number}", func(w http.ResponseWriter, r *http.Request) {
		switch pull := f.numbered(r); {
		case pull == nil:
			reply(w, http.StatusNotFound, `{"message":"404 Not found"}`)
		case r.Method == http.MethodPut:
			f.gitLabWrite(w, r, pull)
		default:
			reply(w, http.StatusOK, f.gitLabJSON(pull))
		}
	})
	return f.start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, both := r.Header["Private-Token"]; both || r.Header.Get("Authorization") != "Bearer "+goodToken {
			reply(w, http.StatusUnauthorized, `{"message":"401 Unauthorized"}`)
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

func (f *fake) gitLabList(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	state := cmp.Or(query.Get("state"), "all")
	page, next := f.page(w, r, query.Get("sort") == "asc", func(p *fakePull) bool {
		return (state == "all" || state == p.state) && cmp.Or(query.Get("source_branch"), p.branch) == p.branch && cmp.Or(query.Get("target_branch"), p.base) == p.base
	})
	w.Header().Set("X-Next-Page", "")
	if next != 0 {
		w.Header().Set("X-Next-Page", strconv.Itoa(next))
	}
	var items []string
	for _, pull := range page {
		items = append(items, f.gitLabJSON(pull))
	}
	reply(w, http.StatusOK, "["+strings.Join(items, ",")+"]")
}

func (f *fake) gitLabWrite(w http.ResponseWriter, r *http.Request, pull *fakePull) {
	var given struct {
		Source             string `json:"source_branch"`
		Target             string `json:"target_branch"`
		Event              string `json:"state_event"`
		Title, Description *string
	}
	if err := json.NewDecoder(r.Body).Decode(&given); err != nil {
		f.t.Error(err)
	}
	status := http.StatusOK
	switch {
	case given.Title != nil && utf8.RuneCountInString(*given.Title) > 255, given.Description != nil && len(*given.Description) > 1<<20:
		reply(w, http.StatusBadRequest, `{"message":{"title":["is too long"]}}`)
		return
	case pull == nil && f.duplicate(given.Source, given.Target):
		reply(w, http.StatusConflict, `{"message":["Another open merge request already exists for this source branch: !1"]}`)
		return
	case pull == nil:
		status, pull = http.StatusCreated, f.add(fakePull{branch: given.Source, base: given.Target, state: "opened"})
	case given.Event == "close":
		pull.state = "closed"
	}
	setIfGiven(&pull.title, given.Title)
	setIfGiven(&pull.body, given.Description)
	reply(w, status, f.gitLabJSON(pull))
}

func (f *fake) gitLabJSON(p *fakePull) string {
	merger := "null"
	if p.state == "merged" {
		merger = `{"id":1,"username":"maintainer"}`
	}
	return fmt.Sprintf(`{"id":%d,"iid":%d,"web_url":"%s/pull/%[2]d","state":%[4]q,"source_branch":%q,"target_branch":%q,"source_project_id":%d,"target_project_id":%d,`+
		`"labels":[],"sha":%q,"merge_commit_sha":%s,"squash_commit_sha":%s,"merge_user":%s}`,
		1000+p.number, p.number, f.URL, p.state, p.branch, p.base, p.source(), ourID, fakeHead, jsonOrNull(p.mergeCommit), jsonOrNull(p.squashCommit), merger)
}

func TestGitLabMergeCommit(t *testing.T) {
	t.Parallel()
	f := fakeGitLab(t)
	host := connect(t, f.config())
	for want, pull := range map[string]fakePull{
		"merge":    {state: "merged", mergeCommit: "merge", squashCommit: "squashed first"},
		"squashed": {state: "merged", squashCommit: "squashed"},
		fakeHead:   {state: "merged"},
	} {
		equal(t, "landed", host.get(f.seed(pull)).MergeCommit, want)
	}
	merging := host.get(f.seed(fakePull{state: "locked", squashCommit: "not there yet"}))
	equal(t, "state while merging", merging.State, Open)
	equal(t, "landed while merging", merging.MergeCommit, "")
}

func TestGitLabRunsNoQuickAction(t *testing.T) {
	t.Parallel()
	f := fakeGitLab(t)
	draft := draftFrom("intact/web")
	draft.Body = "/merge\r\nSee apps/web.yaml\r/approve\n\x00/close"
	equal(t, "description", f.stored(connect(t, f.config()).publish(draft).Number).body, "\\/merge\nSee apps/web.yaml\n\\/approve\n\\/close")
}

func TestGitLabErrors(t *testing.T) {
	t.Parallel()
	f := fakeGitLab(t)
	host := connect(t, f.config())
	f.answer(http.StatusTooManyRequests, "Retry later\n", "Content-Type", "text/plain", "Retry-After", "600")
	wantLimit(t, f, 10*time.Minute)
	f.answer(http.StatusTooManyRequests, "Retry later\n", "RateLimit-Remaining", "0", "RateLimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
	wantLimit(t, f, time.Hour)
	f.answer(http.StatusForbidden, `{"error":"insufficient_scope","error_description":"The request requires higher privileges.","scope":"api"}`)
	wantError(t, failure(host.Get(t.Context(), 1)), ErrCredential, "higher privileges", "api scope")
	f.answer(http.StatusBadRequest, `{"message":{"source_branch":["does not exist"]}}`)
	wantType[*RefusedError](t, failure(host.Publish(t.Context(), draftFrom("absent"))), "source_branch", "does not exist")
}
