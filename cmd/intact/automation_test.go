package main

import (
	"context"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/policy"
)

func TestImagesAsksTheRegistryDirectly(t *testing.T) {
	images, web := startRegistry(t, "1.0.0", "1.1.0", "1.2.0", "2.0.0")
	files := fleet(web)
	files["apps/web.yaml"] = deployment("web", web+":1.0.0", isAutomated, onlyOnes)
	t.Chdir(folderOf(t, files))

	intact(t, "images", "-w", "deployment/web").succeeds("2 newer", "1.2.0 is next, to replace 1.0.0.", "1.2.0  next", "1.1.0  newer", "1.0.0  current", "2.0.0  filtered out")
	intact(t, "list-images", "-n", "shop", "-c", "deployment/web", "-l", "1").succeeds("and 3 more").omits("1.1.0")
	intact(t, "images", "-n", "other").succeeds("No workloads found.")
	intact(t, "images", "-w", "deployment/wbe").exits(exitRefused, "did you mean shop:deployment/web")
	row := strings.Fields(intact(t, "images", "-w", "deployment/web", "--no-headers").succeeds().stdout)
	if got, want := strings.Join(row[:6], " "), "shop:deployment/web app "+web+":1.0.0 2 1.2.0 1.2.0"; got != want {
		t.Errorf("the row starts with %q, want %q", got, want)
	}
	if all := printedJSON[api.ImageList](intact(t, "images", "-o", "json", "-l", "0").succeeds()).Containers; len(all) != len(files) || len(all[0].Tags) != 4 {
		t.Errorf("got %+v", all)
	}
	images.SetDown(true)
	intact(t, "images", "-w", "deployment/plain").succeeds("not automated", "The registry cannot be read")
	wantFolder(t, ".", files)
}

func TestImagesThroughAServerAsksOnlyOnScan(t *testing.T) {
	images, web := startRegistry(t, "1.0.0", "1.1.0")
	startAutomating(t, gittest.New(t, fleet(web)).Path, opsUser, policy.ModeOff, routesTo(images))
	intact(t, "images").succeeds("no tags known")
	intact(t, "images", "--scan", "-w", "deployment/filtered").succeeds("1 newer")
	images.Requests()
	intact(t, "images", "-w", "deployment/filtered").succeeds("1 newer").omits("deployment/plain")
	if asked := images.Requests(); len(asked) > 0 {
		t.Errorf("without --scan the registry got %q", asked)
	}
}

func TestPolicyChangesAndShows(t *testing.T) {
	images, web := startRegistry(t)
	two := web + ":1.0.0\n      - name: proxy\n        image: " + web + ":1.0.0"
	files := map[string]string{"apps/web.yaml": deployment("web", two), "apps/kustomization.yaml": "images:\n- name: web\n  newName: " + web + "\n  newTag: 1.0.0\n"}
	bothWays(t, images, files, func(s site) {
		s.run("policy -w deployment/web --automate --tag ap=1.*").exits(exitRefused, `no container "ap"`, "app, proxy")
		s.run("policy -w deployment/web --automate --tag app=regexp:(").exits(exitRefused, "not a valid tag filter")
		s.untouched()

		s.run("policy -w deployment/web --automate --minimum-age 2h --tag-all main-* --manual proxy --follow-digest app --tag", "app=semver:>=1.0, <2").succeeds()
		s.files["apps/web.yaml"] = deployment("web", two, isAutomated, `intact/minimum-age: "2h"`, `fluxcd.io/tag.app: "semver:>=1.0, <2"`,
			`intact/follow-digest.app: "true"`, `fluxcd.io/tag.proxy: "glob:main-*"`, `intact/manual.proxy: "true"`)
		s.untouched()
		want := []api.WorkloadPolicy{{ID: "shop:deployment/web", File: "apps/web.yaml", Automated: true, MinimumAge: "2h", Containers: []api.ContainerPolicy{
			{Name: "app", Automated: true, Policy: "semver:>=1.0, <2", Filter: "semver:>=1.0, <2", FollowDigest: true},
			{Name: "proxy", Policy: "glob:main-*", Filter: "glob:main-*", Manual: true},
		}}}
		if got := printedJSON[api.PolicyList](s.run("policy -w deployment/web --json").succeeds()).Workloads; !reflect.DeepEqual(got, want) {
			s.Errorf("got %+v\nwant %+v", got, want)
		}
		s.run("policy -w deployment/web").succeeds("Minimum age: 2h", "kept manual", "follows the digest")

		s.run("policy -w deployment/web --deautomate --minimum-age none --tag-all * --no-manual proxy --no-follow-digest app").succeeds(noLossVerdict)
		s.files = files
		s.untouched()

		const build = "policy -w file:apps/kustomization.yaml"
		s.run(build).succeeds("any tag")
		s.run(build + " --lock -m audit --tag web=regex:^1").succeeds()
		s.run(build).succeeds("Lock reason: audit", "regexp:^1")
	})
}

func TestThePreviewForecasts(t *testing.T) {
	images, web := startRegistry(t, "1.0.0", "1.1.0", "2.0.0")
	startAutomating(t, gittest.New(t, fleet(web)).Path, opsUser, policy.ModeReview, routesTo(images))
	intact(t, "images", "--scan").succeeds()
	intact(t, "automate", "-w", "deployment/plain", "--dry-run").succeeds("app: 2.0.0 would win", "intact policy -w shop:deployment/plain --tag 'app=")
	got := intact(t, "policy", "-w", "deployment/plain", "--automate", "--tag", "app=semver:^1", "--dry-run").succeeds()
	if before, _, _ := strings.Cut(got.stdout, "diff --git"); !strings.Contains(before, "app: 1.1.0 would win") {
		t.Errorf("no forecast comes before the patch in\n%s", got.stdout)
	}
}

// offers waits until the inbox holds so many.
func offers(t *testing.T, count int) []api.Offer {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		inbox := printedJSON[api.Inbox](intact(t, "inbox", "--json").succeeds())
		if len(inbox.Offers) == count {
			return inbox.Offers
		}
		if time.Now().After(deadline) {
			t.Fatalf("the inbox holds %+v, want %d offers", inbox.Offers, count)
		}
	}
}

func TestInbox(t *testing.T) {
	images, web := startRegistry(t, "1.0.0", "1.1.0")
	files := map[string]string{}
	for _, name := range []string{"a", "b", "c", "d"} {
		files["apps/"+name+".yaml"] = deployment(name, web+":1.0.0", isAutomated, onlyOnes)
	}
	remote := gittest.New(t, files)
	b := startAutomating(t, remote.Path, opsUser, policy.ModeReview, routesTo(images))
	s := site{T: t, files: files, read: func(path string) string { return remote.Read(t, path) }}
	s.run("inbox approve --all").succeeds("Nothing waits")
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() { defer close(stopped); b.engine.Run(ctx, time.Hour) }()
	defer func() { stop(); <-stopped }()

	ids := map[string]string{}
	for _, offer := range offers(t, 4) {
		ids[strings.TrimPrefix(offer.Updates[0].Workload, "shop:deployment/")] = offer.Change
	}
	s.run("inbox").succeeds(ids["a"] + "  shop:deployment/a  app        1.0.0  1.1.0")
	s.run("inbox approve --dry-run", ids["a"]).succeeds("1.1.0")
	s.run("inbox approve --all --dry-run").succeeds("4 workloads")
	s.untouched()
	offers(t, 4)

	own := printedJSON[api.Error](s.run("lock -w deployment/a --json").exits(exitRefused)).Change.ID
	s.run("inbox approve", own).exits(exitRefused, "no offer")
	s.run("inbox reject", own).exits(exitRefused, "no offer")

	s.run("inbox approve", ids["a"]).succeeds("was pushed")
	s.moved("1.0.0", "1.1.0", "a")
	s.run("inbox reject", ids["b"]).succeeds("will not offer")
	s.run("images -w deployment/b").succeeds("1.1.0  rejected")
	s.run("inbox approve --all --yes").succeeds("2 workloads", "was pushed")
	s.moved("1.0.0", "1.1.0", "c", "d")
	offers(t, 0)

	s.run("pause --yes").succeeds("Pause automation")
	s.run("inbox").succeeds("Automation is paused")
	s.run("resume --yes").succeeds()
	s.run("inbox").succeeds().omits("paused")
}

func TestFluxctlsSpellings(t *testing.T) {
	_, remote := serveShop(t)
	server := os.Getenv("INTACT_SERVER")
	t.Setenv("INTACT_SERVER", "")
	t.Chdir(t.TempDir())

	if got := printedJSON[api.WorkloadList](intact(t, "--url", server, "list-controllers", "-n", "other", "-a", "-o", "json").succeeds()); len(got.Workloads) != 2 {
		t.Errorf("got %+v", got)
	}
	intact(t, "list-workloads", "-u", server, "-n", "other").succeeds("No workloads")
	intact(t, "list-workloads", "-u", server, "-c", "sidecar", "--no-headers").succeeds(searchID).omits(cartID, "WORKLOAD")
	intact(t, "automate", "-u", server, "-y", "-n", "other", "-c", "deployment/cart").exits(exitRefused, "other:deployment/cart not found")
	intact(t, "automate", "-u", server, "-y", "-vv", "-n", "shop", "--controller", "Deployment/cart", "-m", "Let it run", "--user", "x").
		exits(0, "--user has no effect").prints("was pushed: Let it run")
	wantCart(t, remote, annotated(cartYAML, isAutomated))
}

func TestAliasesReadNoVariable(t *testing.T) {
	t.Chdir(folderOf(t, shopFiles()))
	for name, value := range map[string]string{"URL": "http://127.0.0.1:0", "MESSAGE": "why", "USER": "ops", "CONTAINER": "sidecar", "OUTPUT": "x", "WATCH": "true", "WORKLOAD": searchID} {
		t.Setenv("INTACT_"+name, value)
	}
	intact(t, "list").succeeds(cartID)
	intact(t, "automate", "-c", cartID).succeeds("Changed apps/cart.yaml").omits(searchID, "--commit-message", "--user")
}
