package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
)

func TestListPrintsATableAndTheProblems(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"cart.yaml":   annotated(cartYAML, `fluxcd.io/locked: "true"`, `fluxcd.io/locked_user: ops`, `fluxcd.io/locked_msg: freeze`),
		"search.yaml": searchYAML,
		"broken.yaml": "a: b\nc: d: e\n",
	})
	intact(t, "list", "-C", dir).succeeds(`WORKLOAD                CONTAINER  IMAGE                     STATE      FILE
shop:deployment/cart    app        example.com/cart:1.0.0    locked     cart.yaml:17
shop:deployment/search  app        example.com/search:2.0.0  automated  search.yaml:11
shop:deployment/search  sidecar    example.com/cart:1.0.0    automated  search.yaml:13
`, "locked by ops: freeze", "1 problem:\n  broken.yaml: line 2: ")
	intact(t, "list", "-C", filepath.Join(dir, "none")).exits(exitRefused, "there is no folder")
	intact(t, "list", "-C", filepath.Join(dir, "cart.yaml")).exits(exitRefused, "is not a folder")
}

func TestListJSONKeepsItsFieldNames(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"cart.yaml": cartYAML, "broken.yaml": "a: b\nc: d: e\n"})
	intact(t, "list", "-C", dir, "--json").succeeds(
		`"workloads": [`, `"id": "shop:deployment/cart"`, `"repository": "`+filepath.Base(dir)+`"`, `"file": "cart.yaml"`,
		`"automated": false`, `"locked": false`, `"containers": [`, `"name": "app"`, `"image": "example.com/cart:1.0.0"`,
		`"problems": [`, `"file": "broken.yaml"`, `"line": 2`, `"message": "`)
	intact(t, "list", "-C", t.TempDir(), "--json").succeeds(`"workloads": []`, `"problems": []`)
}

func TestChangesAsJSON(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, shopFiles())
	release := []string{"set-image", "-C", dir, "-w", cartID, "-i", "example.com/cart:1.1.0", "--json"}
	for _, step := range []struct{ flag, state string }{{"--dry-run", "dry-run"}, {"--yes", "written"}} {
		got := printedJSON[api.Change](intact(t, append(release, step.flag)...).succeeds())
		if fields := got.Preview.Changes; string(got.State) != step.state || len(fields) != 1 || fields[0].New != "example.com/cart:1.1.0" ||
			!strings.Contains(got.Patch, "\n+        image: example.com/cart:1.1.0\n") {
			t.Errorf("%s gave %+v", step.flag, got)
		}
	}
	intact(t, release...).succeeds(`"state": "unchanged"`)

	failure := printedJSON[api.Error](intact(t, "lock", "-C", dir, "-w", "shop:deployment/crt", "--json").exits(exitRefused, "did you mean "+cartID))
	if failure.Code != "not-found" || !slices.Contains(failure.Candidates, cartID) {
		t.Errorf("got %+v", failure)
	}
}

func TestABulkChangeIsAllOrNothing(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, shopFiles())
	intact(t, "lock", "-C", dir, "-w", cartID, "-w", "shop:deployment/none").exits(exitRefused, "not found")
	wantFolder(t, dir, shopFiles())

	intact(t, "lock", "-C", dir, "-w", cartID, "-w", searchID).succeeds(noLossVerdict, "Changed apps/cart.yaml, apps/search.yaml")
	const lock = `fluxcd.io/locked: "true"`
	wantFolder(t, dir, map[string]string{"apps/cart.yaml": annotated(cartYAML, lock), "apps/search.yaml": annotated(searchYAML, lock)})

	intact(t, "unlock", "-C", dir, "-w", cartID, "-w", searchID).succeeds("2 annotations removed, as you asked")
	wantFolder(t, dir, shopFiles())
}

func TestAnnotateSetsAndRemovesSeveral(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"cart.yaml": annotated(cartYAML, `old: "x"`)})
	intact(t, "annotate", "-C", dir, "-w", cartID, "query=a=b,c-", "old-", "empty=").succeeds()
	wantFolder(t, dir, map[string]string{"cart.yaml": annotated(cartYAML, `query: "a=b,c-"`, `empty: ""`)})
}

func TestALossNeedsAcceptLoss(t *testing.T) {
	t.Parallel()
	before := map[string]string{"cart.yaml": annotated(cartYAML, `team: "shop" # ask before changing`)}
	dir := folderOf(t, before)
	remove := []string{"annotate", "-C", dir, "-w", cartID, "team-"}
	intact(t, append(remove, "--dry-run")...).succeeds("1 loss", "ask before changing").omits(noLossVerdict)
	intact(t, append(remove, "--yes")...).exits(exitRefused, "--accept-loss").prints("ask before changing")
	failure := printedJSON[api.Error](intact(t, append(remove, "--json")...).exits(exitRefused))
	if failure.Code != "loss-not-accepted" || len(failure.Change.Preview.Losses) != 1 {
		t.Errorf("got %+v", failure)
	}
	wantFolder(t, dir, before)
	intact(t, append(remove, "--accept-loss")...).succeeds("1 loss")
	wantFolder(t, dir, map[string]string{"cart.yaml": cartYAML})
}

func TestSetImageEverywhere(t *testing.T) {
	t.Parallel()
	locked := annotated(searchYAML, `fluxcd.io/locked: "true"`)
	files := map[string]string{"a/cart.yaml": cartYAML, "a/search.yaml": locked, "b/cart.yaml": cartYAML, "b/broken.yaml": "a: b: c\n"}
	dir := folderOf(t, files)
	release := []string{"set-image", "-C", dir, "--everywhere", "-i", "example.com/cart:1.1.0"}
	released := func(name string) { files[name] = strings.Replace(files[name], "cart:1.0.0", "cart:1.1.0", 1) }

	intact(t, append(release, filepath.Join(dir, "a"))...).succeeds("1 object skipped", searchID+" is locked").exits(0, "1 problem may hide")
	released("a/cart.yaml")
	wantFolder(t, dir, files)

	intact(t, append(release, "--force")...).succeeds("Caution: " + searchID + " is locked")
	released("a/search.yaml")
	released("b/cart.yaml")
	wantFolder(t, dir, files)
}

func TestFileAndContainerPickAmongSeveral(t *testing.T) {
	t.Parallel()
	files := map[string]string{"a.yaml": searchYAML, "b.yaml": searchYAML, "c.yaml": searchYAML}
	dir := folderOf(t, files)
	release := []string{"set-image", "-C", dir, "-w", searchID, "-i", "example.com/cart:1.1.0"}
	intact(t, release...).exits(exitRefused, "a.yaml, b.yaml and c.yaml; pick one with --file")
	release = append(release, "--file", "./a.yaml", "--file", filepath.Join(dir, "c.yaml"))
	intact(t, release...).exits(exitRefused, "app and sidecar; pick one with --container")
	intact(t, append(release, "-c", "sidcar")...).exits(exitRefused, "did you mean sidecar?")
	intact(t, append(release, "-c", "sidecar")...).succeeds()
	files["a.yaml"] = strings.Replace(searchYAML, "cart:1.0.0", "cart:1.1.0", 1)
	files["c.yaml"] = files["a.yaml"]
	wantFolder(t, dir, files)
}

func TestSetNamespaceOnASelection(t *testing.T) {
	t.Parallel()
	files := shopFiles()
	dir := folderOf(t, files)
	intact(t, "set-namespace", "store", "-C", dir, "--from", "elsewhere").exits(exitRefused, "they are in shop")
	intact(t, "set-namespace", "store", "-C", dir, "-w", cartID).succeeds("shop → store")
	files["apps/cart.yaml"] = strings.Replace(cartYAML, "namespace: shop", "namespace: store", 1)
	wantFolder(t, dir, files)
}

func TestAnEditKeepsTheFileMode(t *testing.T) {
	t.Parallel()
	for _, mode := range []os.FileMode{0o600, 0o444, 0o666, 0o755} {
		dir := folderOf(t, map[string]string{"cart.yaml": cartYAML})
		name := filepath.Join(dir, "cart.yaml")
		if err := os.Chmod(name, mode); err != nil {
			t.Fatal(err)
		}
		intact(t, "automate", "-C", dir, "-w", cartID).succeeds("Changed cart.yaml")
		if info, err := os.Stat(name); err != nil || info.Mode() != mode {
			t.Errorf("mode %v became %v (%v)", mode, info, err)
		}
	}
}

func TestParallelEditsOfOneFileAllLand(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"cart.yaml": cartYAML})
	outcomes := make([]outcome, 8)
	var running sync.WaitGroup
	for i := range outcomes {
		running.Go(func() { outcomes[i] = intact(t, "annotate", "-C", dir, "-w", cartID, fmt.Sprintf("key%d=v", i)) })
	}
	running.Wait()
	for _, got := range outcomes {
		got.succeeds()
	}
	if text := gittest.ReadDir(t, dir, "")["cart.yaml"]; strings.Count(text, `: "v"`) != len(outcomes) {
		t.Errorf("an edit was lost:\n%s", text)
	}
}

func TestASubfolderUsesTheSettingsAtTheRoot(t *testing.T) {
	const values = "image:\n  repository: example.com/web\n  tag: 1.0.0\n"
	files := map[string]string{"apps/web/values.yaml": values, "values.yaml": values}
	root := folderOf(t, files)
	gittest.Run(t, root, "init", "-q")
	t.Chdir(filepath.Join(root, "apps"))
	const here, fromRoot = "file:web/values.yaml", "file:apps/web/values.yaml"

	intact(t, "lock", "-w", here, "--user", "ops").succeeds("Changed ../.intact.yaml")
	intact(t, "lock", "-w", here, "--user", "ops").succeeds("Nothing to change")
	intact(t, "list").succeeds(here, "locked by ops")
	intact(t, "set-image", "-w", here, "-i", "example.com/web:2.0.0").exits(exitRefused, "locked by ops")
	intact(t, "set-image", "-C", root, "-w", fromRoot, "-i", "example.com/web:2.0.0").exits(exitRefused, "locked by ops")
	intact(t, "unlock", "-w", here).succeeds(noLossVerdict)
	wantFolder(t, root, files)

	// Git takes the paths of a patch from the root, wherever it is run.
	gitApply(t, ".", intact(t, "set-image", "--everywhere", "-i", "example.com/web:2.0.0", "--dry-run").succeeds().stdout)
	files["apps/web/values.yaml"] = strings.Replace(values, "1.0.0", "2.0.0", 1)
	wantFolder(t, root, files)
}

func TestSecretValuesStayOutOfTheOutput(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: swordfish\n"})
	for _, flag := range []string{"--dry-run", "--json"} {
		intact(t, "annotate", "-C", dir, "-w", "secret/db", "team=shop", flag).succeeds("stringData").omits("swordfish")
	}
}

func TestFilesCannotActOnTheTerminal(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"a\x1b[2J.yaml": annotated(cartYAML, `fluxcd.io/locked: "true"`, `fluxcd.io/locked_msg: "\e]0;title\a\r\x9b2J\u202e"`),
		"b\x1b[2J.yaml": "a: b: c\n",
	})
	controls := []string{"\x1b", "\a", "\r", "\u009b", "\u202e"}
	intact(t, "list", "-C", dir).succeeds(`a\x1b[2J.yaml`).omits(controls...)
	intact(t, "list", "-C", dir, "--json").succeeds(`\u009b`).omits(controls...)
	intact(t, "set-image", "-C", dir, "-w", cartID, "-i", "example.com/cart:2").exits(exitRefused, "locked").omits(controls...)
	intact(t, "unlock", "-C", dir, "-w", cartID).succeeds().omits(controls...)
}

func TestAReleaseIsRefusedWhileTheFreezesCannotBeRead(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{".git/HEAD": "", "app/cart.yaml": cartYAML, ".intact.yaml": "automation:\n  freezes: [\n"})
	for _, from := range []string{dir, dir + "/app"} {
		intact(t, "set-image", "-C", from, "-w", "deployment/cart", "--image", "example.com/cart:1.2.0", "--dry-run", "--json").exits(1, ".intact.yaml: line 2", "fix the settings, or use --force").prints(`"code": "frozen"`)
		intact(t, "set-image", "-C", from, "-w", "deployment/cart", "--image", "example.com/cart:1.2.0", "--dry-run", "--force").succeeds("may hide a freeze")
		intact(t, "lock", "-C", from, "-w", "deployment/cart", "--dry-run", "--json").succeeds().omits("freeze")
	}
}
