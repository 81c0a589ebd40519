package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestTokenCommands(t *testing.T) {
	_, remote := serveShop(t)
	intact(t, "token").succeeds("No tokens.")
	intact(t, "token", "create", "pipeline", "--role", "owner").exits(1, "viewer, operator or admin")
	intact(t, "token", "create", "pipeline", "--path", "").exits(1, "would mean all")
	secret := intact(t, "token", "create", "pipeline", "--role", "operator", "--path", "apps/cart.yaml").succeeds().stdout
	intact(t, "token").succeeds("pipeline", "operator under apps/cart.yaml").omits(strings.TrimSpace(secret))
	id := printedJSON[api.TokenList](intact(t, "token", "--json")).Tokens[0].ID

	t.Setenv("INTACT_TOKEN_FILE", filepath.Join(folderOf(t, map[string]string{"token": secret}), "token"))
	intact(t, "list").succeeds(cartID).omits(searchID)
	intact(t, "automate", "--workload", cartID, "--yes").succeeds()
	wantCart(t, remote, annotated(cartYAML, `fluxcd.io/automated: "true"`))
	intact(t, "token", "create", "another").exits(1, "a token cannot make another")
	intact(t, "token", "revoke", id).succeeds(`"pipeline" is revoked`)
	intact(t, "list").exits(1, "revoked")

	t.Setenv("INTACT_TOKEN_FILE", filepath.Join(t.TempDir(), "gone"))
	intact(t, "list").exits(2, "INTACT_TOKEN_FILE", "gone")
}

func TestAChangeUnderAReviewRuleWaits(t *testing.T) {
	remote := gittest.New(t, map[string]string{"apps/cart.yaml": cartYAML, ".intact.yaml": "review:\n- paths: [apps]\n"})
	startBackend(t, remote.Path, opsUser)
	refusal := printedJSON[api.Error](intact(t, "automate", "--workload", cartID, "--yes", "--json").exits(1, "second person"))
	if refusal.Code != api.CodeApprovalNeeded {
		t.Errorf("the code is %q", refusal.Code)
	}
	intact(t, "inbox").succeeds(refusal.Change.ID, "awaiting-approval")
	intact(t, "approve", refusal.Change.ID).exits(1, "nobody can approve their own change")
	intact(t, "approve").exits(2)
	wantCart(t, remote, cartYAML)
}

func TestRepositoriesAndVerify(t *testing.T) {
	_, remote := serveShop(t)
	intact(t, "repositories").succeeds("manifests", "main", "healthy")
	intact(t, "list", "--repository", "nowhere").exits(1, "nowhere")

	intact(t, "automate", "--workload", cartID, "--yes").succeeds()
	intact(t, "audit", "verify").succeeds("agree", "2 events and 2 commits")
	remote.Git(t, "update-ref", "refs/heads/main", "main~")
	t.Setenv("INTACT_ACKNOWLEDGE", "always")
	intact(t, "audit", "verify").exits(1, "does not verify").prints("missing-commit")
	if verdict := printedJSON[api.Verification](intact(t, "audit", "verify", "--json").exits(1)); verdict.OK || len(verdict.Findings) != 1 {
		t.Errorf("the verdict is %+v", verdict)
	}
	intact(t, "audit", "verify", "--acknowledge", " ").exits(1, "needs a reason")
	intact(t, "audit", "verify", "--acknowledge", "A mistake").succeeds("Acknowledged earlier: 1 finding")
}

func TestServeNamesAFaultOfItsConfiguration(t *testing.T) {
	t.Parallel()
	const fleet = "repositories:\n- name: fleet\n  url: fleet.git\n  branch: main\n"
	remote := gittest.New(t, shopFiles())
	for text, phrase := range map[string]string{
		fleet + "  sign: {}\n":                                    `line 5: unknown key "sign"`,
		fleet + "  signing: {keyFile: gone}\n":                    "repository fleet: signing:",
		fleet + "  pullRequests: {host: gitea}\n":                 "repository fleet:",
		fleet + "- {name: again, url: fleet.git, branch: main}\n": "fleet and again are the same branch",
	} {
		path := filepath.Join(folderOf(t, map[string]string{"intact.yaml": strings.ReplaceAll(text, "fleet.git", remote.Path)}), "intact.yaml")
		intact(t, "serve", "--config", path, "--listen", "127.0.0.1:0", "--data-dir", t.TempDir()).exits(1, path, phrase)
	}
	path := filepath.Join(folderOf(t, map[string]string{"intact.yaml": fleet}), "intact.yaml")
	intact(t, "serve", "--config", path, "--repo", remote.Path).exits(2, "leave out")
}
