//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
)

// fromManual returns the code block of docs/operations.md that opens with this comment, so that what is tested is what people copy.
func fromManual(t *testing.T, comment string) string {
	t.Helper()
	_, rest, found := strings.Cut(readText(t, "../docs/operations.md"), "\n# "+comment+"\n")
	if !found {
		t.Fatalf("the manual has no block %q", comment)
	}
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// proxyLogin is the part of a configuration that makes an admin of whoever the test says it is.
const proxyLogin = "login: {proxy: {trusted: [127.0.0.1]}}\nroles: [{groups: [platform], role: admin}]\n"

// caller uses a server's API.
type caller struct {
	t      *testing.T
	url    string
	header http.Header
}

func (s *server) behindProxy(t *testing.T, user string) caller {
	return caller{t, s.url, http.Header{"X-Forwarded-User": {user}, "X-Forwarded-Email": {user + "@example.com"}, "X-Forwarded-Groups": {"platform"}}}
}

func (s *server) withToken(t *testing.T, token string) caller {
	return caller{t, s.url, http.Header{"Authorization": {"Bearer " + token}}}
}

// fetch takes a method and a path, such as "GET /audit", and wants this status.
func (c caller) fetch(status int, route, body string) []byte {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		c.t.Fatalf("%s: %s, want %d: %v\n%.2000s", route, response.Status, status, err, answer)
	}
	return answer
}

// call is [caller.fetch] for a path under the API's prefix.
func call[Answer any](c caller, status int, route, body string) (answer Answer) {
	c.t.Helper()
	if err := json.Unmarshal(c.fetch(status, strings.Replace(route, " ", " "+api.Prefix, 1), body), &answer); err != nil {
		c.t.Fatalf("%s: %v", route, err)
	}
	return answer
}

func (c caller) propose(repository, operation string) string {
	c.t.Helper()
	return call[api.Change](c, http.StatusCreated, "POST /changes?repository="+repository, `{"operations": [`+operation+`]}`).ID
}

func (c caller) confirm(status int, id string) {
	c.t.Helper()
	c.fetch(status, "POST "+api.Prefix+"/changes/"+id+"/commit", "")
}

func (c caller) verify() api.Verification {
	c.t.Helper()
	return call[api.Verification](c, http.StatusOK, "POST /audit/verify", "")
}

func (c caller) exportLog() []byte {
	c.t.Helper()
	return bytes.TrimSpace(c.fetch(http.StatusOK, "GET "+api.Prefix+"/audit.jsonl", ""))
}
