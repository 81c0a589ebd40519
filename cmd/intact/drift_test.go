package main

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/terminal"
)

const ownerPath = `metadata.annotations["example.com/owner"]`

func ownedCart() string { return annotated(cartYAML, "example.com/owner: ops") }

func driftOf(t *testing.T, dir, live string, flags ...string) outcome {
	t.Helper()
	return intactReading(t, live, append([]string{"drift", "-C", dir, "--live", "-"}, flags...)...)
}

func TestDriftReportsAndWritesNothing(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, shopFiles())
	driftOf(t, dir, cartYAML).succeeds("No drift in 1 object compared.")
	driftOf(t, dir, ownedCart()).exits(1, "1 difference").prints(cartID, ownerPath+"  (apps/cart.yaml:4)", "git:  (absent)", "live: ops")
	driftOf(t, dir, ownedCart(), "--ignore", ownerPath).succeeds("1 ignored").omits("live: ops")
	driftOf(t, dir, ownedCart(), "--ignore", ownerPath, "--show-ignored").succeeds("live: ops", "Ignored by "+ownerPath)
	driftOf(t, dir, ownedCart(), "--ignore", "metadata.annotations.exampleComOwner").exits(1).prints("matches nothing", "Did you mean "+ownerPath)
	driftOf(t, dir, strings.Replace(cartYAML, "name: cart", "name: till", 1)).succeeds("Nothing was compared")
	driftOf(t, dir, annotated(cartYAML, `note: "\e[2J"`)).exits(1).omits("\x1b")
	wantFolder(t, dir, shopFiles())
}

func TestDriftJSON(t *testing.T) {
	t.Parallel()
	type difference struct {
		ID, Path, Rule string
		Git, Live      *string
	}
	live := strings.Replace(ownedCart(), "replicas: 2", "replicas: 3", 1)
	got := printedJSON[struct {
		Differences, Ignored []difference
		Unmatched            []struct{ Rule, Suggestion string }
	}](driftOf(t, folderOf(t, shopFiles()), live, "--json", "--ignore", "/spec/replicas", "--ignore", "replcas").exits(1))
	if len(got.Differences) != 1 || len(got.Ignored) != 1 || len(got.Unmatched) != 1 {
		t.Fatalf("got %+v", got)
	}
	if d := got.Differences[0]; d.ID != cartID || d.Path != ownerPath || d.Git != nil || *d.Live != "ops" {
		t.Errorf("the difference is %+v", d)
	}
	if d := got.Ignored[0]; d.Rule != "/spec/replicas" || *d.Git != "2" || *d.Live != "3" {
		t.Errorf("the ignored difference is %+v", d)
	}
	if u := got.Unmatched[0]; u.Rule != "replcas" || u.Suggestion != "replicas" {
		t.Errorf("the unmatched rule is %+v", u)
	}
}

func TestDriftFailsOnMissingOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	dir, list := folderOf(t, shopFiles()), "apiVersion: v1\nkind: List\nitems:\n- "+strings.ReplaceAll(cartYAML, "\n", "\n  ")
	driftOf(t, dir, list).succeeds("Not live: " + searchID)
	driftOf(t, dir, list, "--fail-on-missing").exits(1, "1 object is in git but not live")
}

func TestDriftTakesItsRulesFromTheCheckoutsRoot(t *testing.T) {
	t.Parallel()
	for settings, status := range map[string]int{"drift:\n  ignore:\n  - " + ownerPath + "\n": 0, "drift:\n  ignore:\n  - metadata\n  - a[b\n": 1} {
		dir := folderOf(t, map[string]string{"apps/cart.yaml": cartYAML, ".intact.yaml": settings})
		gittest.Run(t, dir, "init")
		got := driftOf(t, filepath.Join(dir, "apps"), ownedCart()).exits(status).prints("No drift")
		if status != 0 {
			got.exits(status, ".intact.yaml", "column 2")
		}
	}
}

func TestDriftInAnOverlayReadsItsBase(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"base/cart.yaml": cartYAML, "base/kustomization.yaml": "resources: [cart.yaml]\n",
		"prod/kustomization.yaml":   "resources: [../base]\nreplicas: [{name: cart, count: 5}]\n",
		"test/kustomization.yaml":   "resources: [../base]\n",
		"broken/kustomization.yaml": "resources: [../base, absent.yaml]\n",
	})
	gittest.Run(t, dir, "init")
	driftOf(t, filepath.Join(dir, "prod"), cartYAML).exits(1, "1 difference").prints("spec.replicas  (../base/cart.yaml:", "git:  5").omits("Problem")
	driftOf(t, filepath.Join(dir, "test"), cartYAML).succeeds("No drift in 1 object compared.")
	driftOf(t, filepath.Join(dir, "broken"), cartYAML).exits(1, "1 live object was not compared").prints("Not compared: "+cartID, "broken does not build").omits("No drift")
}

func TestDriftDoesNotCompareAnExportWithItself(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"cart.yaml": cartYAML, "live.yaml": ownedCart()})
	intact(t, "drift", "-C", dir, "--live", filepath.Join(dir, "live.yaml")).exits(1).prints(ownerPath)
}

func TestDriftShowsNoSecretValue(t *testing.T) {
	t.Parallel()
	const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"
	dir := folderOf(t, map[string]string{"db.yaml": secret + "stringData: {password: swordfish}\n"})
	live := secret + "  annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}\ndata: {password: aHVudGVyMg==}\n"
	for _, flags := range [][]string{nil, {"--json"}, {"--show-ignored", "--ignore", "data", "--ignore", "data.pasword"}} {
		driftOf(t, dir, live, flags...).prints("data.password", "(hidden)").omits("swordfish", "hunter2", "aHVudGVyMg")
	}
}

func TestDriftNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, shopFiles())
	absent := filepath.Join(dir, "absent")
	intact(t, "drift", "-C", dir).exits(2, "--live FILE")
	intact(t, "drift", "-C", dir, "--live", absent).exits(1, absent)
	intact(t, "drift", "-C", dir, "--kubeconfig", absent).exits(1, "kubeconfig "+absent)
	driftOf(t, dir, cartYAML, "--kube-context", "prod").exits(2, "drop one")
	driftOf(t, dir, cartYAML, "--ignore", `a["b`).exits(2, "column 3")
	driftOf(t, dir, "").exits(1, "standard input", "empty")
	driftOf(t, dir, "Service hello in region x\n\nURL: none\n").exits(1, "standard input", "--format yaml")
}

func TestDriftIsSideBySideInAWideTerminal(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	p := terminal.NewPrinter(&out, terminal.Screen{Width: minDriftSideBySide})
	printSides(p, valueLines("git:  ", new(strings.Repeat("界", 14))), valueLines("live: ", new("a\nb\nc")))
	want := "    git:  " + strings.Repeat("界", 13) + " │ live: a\n" +
		"        ↪ 界" + strings.Repeat(" ", 24) + " │       b\n" +
		"    " + strings.Repeat(" ", 32) + " │       c\n"
	if err := p.Flush(); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &out, want)
	}
}
