//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/forge/forgetest"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/registry/registrytest"
)

var release = flag.String("release", "", "write the state of this release to testdata/released")

const releasedDir = "../testdata/released"

// releasedState is what a later release needs to go on from this one's database.
type releasedState struct {
	Token string `json:"token"`
	// Open is a proposal that can be committed, and Approved one that has had its second person.
	Open     string `json:"open"`
	Approved string `json:"approved"`
	Rejected string `json:"rejected_tag"`
	// Changes are all of them, as the API gave them.
	Changes []json.RawMessage `json:"changes"`
}

// TestWriteReleasedState is "make released": a real server is used until it has some of everything.
func TestWriteReleasedState(t *testing.T) {
	if *release == "" {
		t.Skip("run by 'make released'")
	}
	registry, gitea, settings := registrytest.Start(t), forgetest.StartGitea(t), readText(t, "testdata/every-setting.yaml")
	t.Setenv("DOCKER_CONFIG", registry.DockerConfigDir)
	push(t, registry, "1.0.0", "1.1.0")
	image := registry.Host + "/web"
	direct := gittest.New(t, map[string]string{
		".intact.yaml": settings, "web.yaml": workload("web", image+":1.0.0"), "ledger.yaml": workload("ledger", image+":1.0.0"),
		"worker.yaml": semverWorkload("worker", image+":1.0.0"), "apps/base/cart.yaml": workload("cart", image+":1.0.0"),
		"apps/base/kustomization.yaml":       "resources: [cart.yaml]\n",
		"apps/staging/kustomization.yaml":    "resources: [../base]\nimages:\n- {name: \"" + image + "\", newTag: 1.1.0}\n",
		"apps/production/kustomization.yaml": "resources: [../base]\n",
	})
	t.Setenv("FORGE_TOKEN", gitea.NewUser(t, "intact"))
	protected := gitea.NewRepository(t, "protected", gittest.New(t, map[string]string{"web.yaml": workload("web", image+":1.0.0")}).Path, "intact")
	i := newInstallation(t, proxyLogin+fmt.Sprintf(`repositories:
- {name: direct, branch: main, url: %q, credentials: {token: {env: FORGE_TOKEN}}}
- {name: protected, branch: main, url: %q, credentials: {token: {env: FORGE_TOKEN}}, pullRequests: {host: gitea}}
`, direct.ServeHTTP(t, os.Getenv("FORGE_TOKEN")).URL, protected.URL), false)
	s := i.serve("--automation", "review")
	author := s.behindProxy(t, "author")
	kept := useEverything(author, s.behindProxy(t, "reviewer"), direct)

	log := author.exportLog()
	for _, state := range model.EventStates() {
		if !bytes.Contains(log, []byte(`"state":"`+state+`"`)) {
			t.Fatalf("no event is %s:\n%s", state, log)
		}
	}
	for _, id := range queryTexts(t, i.database, "SELECT id FROM changes ORDER BY created_at") {
		kept.Changes = append(kept.Changes, call[json.RawMessage](author, http.StatusOK, "GET /changes/"+id, ""))
	}
	s.signal(t, syscall.SIGTERM)

	dump, dumpErr := exec.Command("pg_dump", "--no-owner", "--no-privileges", "--inserts", i.database).Output()
	state, stateErr := json.MarshalIndent(kept, "", "  ")
	dir, dirErr := filepath.Abs(filepath.Join(releasedDir, *release))
	if err := errors.Join(dumpErr, stateErr, dirErr); err != nil {
		t.Fatal(err)
	}
	// Without psql's own commands, any client can load it.
	writeText(t, filepath.Join(dir, "database.sql"), regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`).ReplaceAllString(string(dump), ""))
	writeText(t, filepath.Join(dir, "state.json"), string(state)+"\n")
	writeText(t, filepath.Join(dir, "audit.jsonl"), string(log)+"\n")
	writeText(t, filepath.Join(dir, ".intact.yaml"), settings)
	for name, remote := range map[string]*gittest.Remote{"direct": direct, "protected": protected.Mirror(t)} {
		writeText(t, filepath.Join(dir, name+".fast-export"), remote.Git(t, "fast-export", "main")+"\n")
	}
}

func useEverything(author, reviewer caller, direct *gittest.Remote) (kept releasedState) {
	t := author.t
	post := func(c caller, path string) { c.fetch(http.StatusOK, "POST "+api.Prefix+path, "") }
	locking := func(name string) string {
		return `{"action": "lock", "workload": "default:deployment/` + name + `", "message": "Stocktaking"}`
	}
	kept.Token = call[api.Token](author, http.StatusCreated, "POST /tokens", `{"name": "ci", "role": "operator", "repositories": ["direct"]}`).Secret
	revoked := call[api.Token](author, http.StatusCreated, "POST /tokens", `{"name": "old", "role": "viewer"}`)
	call[api.Token](author, http.StatusOK, "DELETE /tokens/"+revoked.ID, "")

	var offers []api.Offer
	eventually(t, "the new tag is offered", func() bool {
		offers = call[api.Inbox](author, http.StatusOK, "GET /inbox?repository=direct", "").Offers
		return len(offers) > 0
	})
	post(author, "/changes/"+offers[0].Change+"/discard")
	kept.Rejected = "1.1.0"

	stale := author.propose("direct", annotating("stale"))
	author.confirm(http.StatusOK, author.propose("direct", locking("web")))
	author.confirm(http.StatusConflict, stale)
	author.fetch(http.StatusConflict, "POST "+api.Prefix+"/changes?repository=direct",
		`{"operations": [{"action": "set-image", "workload": "default:deployment/web", "image": "example.com/web:2"}]}`)
	direct.Hook(t, "pre-receive", `rm "$0"; echo "Closed for maintenance" >&2; exit 1`)
	author.confirm(http.StatusConflict, author.propose("direct", annotating("refused")))

	damage := direct.Commit(t, "Reformat", map[string]string{"worker.yaml": replaceOnce(t, direct.Read(t, "worker.yaml"), "# Owned by ops.\n", "")})
	kept.Approved = author.propose("direct", locking("ledger"))
	author.confirm(http.StatusConflict, kept.Approved)
	post(reviewer, "/changes/"+kept.Approved+"/approve")
	author.confirm(http.StatusAccepted, author.propose("protected", locking("web")))
	kept.Open = author.propose("direct", annotating("open"))
	author.fetch(http.StatusOK, "PUT "+api.Prefix+"/drift?repository=direct",
		replaceOnce(t, direct.Read(t, "web.yaml"), "\nspec:\n", "\n  labels: {team: shop}\nspec:\n  replicas: 5\n"))
	eventually(t, "the outside commit is observed", func() bool { return bytes.Contains(author.exportLog(), []byte(damage)) })
	return kept
}
