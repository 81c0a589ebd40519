package forge

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

const (
	goodToken   = secret + "-good"
	ourID       = 7
	forkID      = 8
	fakeHead    = "1111111111111111111111111111111111111111"
	fakePerPage = 2
)

// fakePull is a pull request as either stand-in keeps it.
type fakePull struct {
	number                    int
	branch, base, title, body string
	// state is in the host's own words, but is "merged" on both.
	state                     string
	fork                      bool
	mergeCommit, squashCommit string
}

func (p *fakePull) source() int {
	if p.fork {
		return forkID
	}
	return ourID
}

// fake is what the stand-ins for GitHub and GitLab share. They are written from the APIs' documentation, with
// their own JSON and none of the client libraries' types.
type fake struct {
	*httptest.Server
	t    *testing.T
	kind Kind
	// open is the host's word for that state.
	open string

	mu    sync.Mutex
	pulls []*fakePull
	// intercept, when set, takes every request in place of the API, which it may call.
	intercept func(w http.ResponseWriter, r *http.Request, api http.Handler)
	requests  int
}

func (f *fake) start(api http.Handler) *fake {
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.requests++
		if f.intercept != nil {
			f.intercept(w, r, api)
			return
		}
		api.ServeHTTP(w, r)
	}))
	f.t.Cleanup(f.Close)
	return f
}

// onBoth runs a test against each stand-in.
func onBoth(t *testing.T, test func(t *testing.T, f *fake, host caller)) {
	for name, start := range map[string]func(*testing.T) *fake{"GitHub": fakeGitHub, "GitLab": fakeGitLab} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			test(t, f, connect(t, f.config()))
		})
	}
}

func (f *fake) config() Config {
	path := map[Kind]string{GitHub: "/acme/manifests.git", GitLab: "/acme/platform/manifests.git"}[f.kind]
	return Config{Kind: f.kind, RepositoryURL: f.URL + path, Token: fixed(goodToken)}
}

// with runs between requests.
func (f *fake) with(work func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	work()
}

func (f *fake) onRequest(intercept func(http.ResponseWriter, *http.Request, http.Handler)) {
	f.with(func() { f.intercept = intercept })
}

// answer gives every request one reply. Headers come as name, value, name, value.
func (f *fake) answer(status int, body string, headers ...string) {
	f.onRequest(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		reply(w, status, body)
	})
}

func (f *fake) seed(pull fakePull) (number int64) {
	f.with(func() { number = int64(f.add(pull).number) })
	return number
}

func (f *fake) stored(number int64) (pull fakePull) {
	f.with(func() { pull = *f.pulls[number-1] })
	return pull
}

func (f *fake) counts() (pulls, requests int) {
	f.with(func() { pulls, requests = len(f.pulls), f.requests })
	return pulls, requests
}

func (f *fake) add(pull fakePull) *fakePull {
	pull.number = len(f.pulls) + 1
	f.pulls = append(f.pulls, &pull)
	return &pull
}

func (f *fake) duplicate(branch, base string) bool {
	return slices.ContainsFunc(f.pulls, func(p *fakePull) bool { return p.branch == branch && p.base == base && p.state == f.open && !p.fork })
}

func (f *fake) numbered(r *http.Request) *fakePull {
	if number, _ := strconv.Atoi(r.PathValue("number")); number >= 1 && number <= len(f.pulls) {
		return f.pulls[number-1]
	}
	return nil
}

// page returns the asked page of the matching pull requests and the next page's number, or 0, and sets Link.
func (f *fake) page(w http.ResponseWriter, r *http.Request, oldestFirst bool, matches func(*fakePull) bool) (pulls []*fakePull, next int) {
	pulls = slices.DeleteFunc(slices.Clone(f.pulls), func(p *fakePull) bool { return !matches(p) })
	if !oldestFirst {
		slices.Reverse(pulls)
	}
	query := r.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	page = max(page, 1)
	if pulls = pulls[min(len(pulls), (page-1)*fakePerPage):]; len(pulls) <= fakePerPage {
		return pulls, 0
	}
	query.Set("page", strconv.Itoa(page+1))
	w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, f.URL, r.URL.EscapedPath(), query.Encode()))
	return pulls[:fakePerPage], page + 1
}

func reply(w http.ResponseWriter, status int, body string) {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

// jsonOrNull quotes a string, and gives null for an empty one.
func jsonOrNull(text string) string {
	if text == "" {
		return "null"
	}
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func setIfGiven(field, given *string) {
	if given != nil {
		*field = *given
	}
}
