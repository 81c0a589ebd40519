package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/registry/registrytest"
)

const (
	isAutomated = `fluxcd.io/automated: "true"`
	isLocked    = `fluxcd.io/locked: "true"`
	isIgnored   = `fluxcd.io/ignore: "true"`
	onlyOnes    = `fluxcd.io/tag.app: "semver:^1"`
	frozenApps  = "automation:\n  freezes:\n    - from: 2020-01-01\n      reason: audit\n      paths: [apps]\n"
)

// deployment is shop:deployment/NAME, with one container named app.
func deployment(name, image string, annotations ...string) string {
	text := strings.NewReplacer("name: cart", "name: "+name, "example.com/cart:1.0.0", image).Replace(cartYAML)
	if len(annotations) == 0 {
		return text
	}
	return annotated(text, annotations...)
}

// startRegistry has shop/web with its tags built in the order given.
func startRegistry(t *testing.T, tags ...string) (images *registrytest.Registry, web string) {
	t.Helper()
	images = registrytest.StartInProcess(t)
	t.Setenv("DOCKER_CONFIG", images.DockerConfigDir)
	t.Setenv("INTACT_INSECURE_REGISTRY", images.Host)
	t.Setenv("INTACT_REGISTRY_RATE", "1000")
	for i, tag := range tags {
		images.Push(t, "shop/web", tag, time.Date(2025, 1, 1+i, 0, 0, 0, 0, time.UTC))
	}
	return images, images.Host + "/shop/web"
}

func routesTo(images *registrytest.Registry) map[string]string {
	return map[string]string{images.Host: "http://" + images.Host}
}

// site is where commands take effect: a folder, or the remote behind a server.
type site struct {
	*testing.T
	files  map[string]string
	read   func(path string) string
	remote *gittest.Remote
}

// bothWays runs a test in place and through a server, which says yes.
func bothWays(t *testing.T, images *registrytest.Registry, files map[string]string, test func(site)) {
	t.Run("in place", func(t *testing.T) {
		dir := folderOf(t, files)
		t.Chdir(dir)
		test(site{T: t, files: maps.Clone(files), read: func(path string) string { return gittest.ReadDir(t, dir, "")[path] }})
	})
	t.Run("through a server", func(t *testing.T) {
		remote := gittest.New(t, files)
		startAutomating(t, remote.Path, opsUser, policy.ModeOff, routesTo(images))
		t.Setenv("INTACT_YES", "true")
		test(site{T: t, files: maps.Clone(files), remote: remote, read: func(path string) string { return remote.Read(t, path) }})
	})
}

func (s site) run(line string, more ...string) outcome {
	s.Helper()
	return intact(s.T, append(strings.Fields(line), more...)...)
}

// moved wants from replaced by to in some of the apps, and every other byte as it was.
func (s site) moved(from, to string, apps ...string) {
	s.Helper()
	for _, app := range apps {
		path := "apps/" + app + ".yaml"
		s.files[path] = strings.ReplaceAll(s.files[path], from, to)
	}
	s.untouched()
}

func (s site) untouched() {
	s.Helper()
	for path, want := range s.files {
		if got := s.read(path); got != want {
			s.Fatalf("%s holds\n%s\nwant\n%s", path, got, want)
		}
	}
}

func fleet(web string) map[string]string {
	return map[string]string{
		"apps/plain.yaml":    deployment("plain", web+":1.0.0"),
		"apps/spared.yaml":   deployment("spared", web+":1.0.0"),
		"apps/filtered.yaml": deployment("filtered", web+":1.0.0", onlyOnes),
		"apps/locked.yaml":   deployment("locked", web+":1.0.0", isLocked, onlyOnes),
		"apps/ignored.yaml":  deployment("ignored", web+":1.0.0", isIgnored, onlyOnes),
	}
}

func skippedIn(o outcome) (ids []string) {
	o.t.Helper()
	for _, skip := range printedJSON[api.Change](o.succeeds()).Preview.Skipped {
		ids = append(ids, strings.TrimPrefix(skip.Resource, "shop:deployment/"))
	}
	return slices.Sorted(slices.Values(ids))
}

func TestReleaseOfANamedImage(t *testing.T) {
	images, web := startRegistry(t)
	bothWays(t, images, fleet(web), func(s site) {
		s.run("release --all --exclude deployment/sparde -i", web+":2.0.0").exits(exitRefused, "names no workload")
		s.run("release --all -i", web+"x:2.0.0").exits(exitRefused, "no container")
		s.run("release --all -n other -i", web+":2.0.0").exits(exitRefused, "no container")
		s.run("release --all --container proxy -i", web+":2.0.0").exits(exitRefused, "is named proxy")
		s.run("release -w deployment/locked -w deployment/plain --json -i", web+":1.1.0").exits(exitRefused, "is locked").prints(`"locked"`)
		s.run("release -w deployment/filtered -i", web+":2.0.0").succeeds("2.0.0 does not match semver:^1", "Nothing to change")
		s.run("release -w deployment/ignored -i", web+":1.1.0").succeeds("ignore annotation")
		s.run("release --all --dry-run --image", web+":1.1.0").succeeds("2 objects skipped", "+        image: "+web+":1.1.0")
		s.untouched()

		got := skippedIn(s.run("release --all --json --exclude shop:Deployment/spared -m Ship -i", web+":1.1.0"))
		if want := []string{"ignored", "locked"}; !slices.Equal(got, want) {
			s.Errorf("skipped %q, want %q", got, want)
		}
		s.moved("1.0.0", "1.1.0", "plain", "filtered")
		if s.remote != nil {
			if log := strings.Fields(s.remote.Git(s, "log", "--format=%s")); log[0] != "Ship" || strings.TrimSpace(s.remote.Git(s, "rev-list", "--count", "HEAD")) != "2" {
				s.Errorf("the log is %q, want one new commit", log)
			}
		}

		s.run("release --all --force -n shop --exclude deployment/spared -i", web+":2.0.0").exits(0, "overrides no lock")
		s.moved("1.1.0", "2.0.0", "plain", "filtered")
		s.run("release -f -n shop -c deployment/locked --controller deployment/ignored -i", web+":2.0.0").succeeds("the lock is overridden")
		s.moved("1.0.0", "2.0.0", "locked", "ignored")
	})
	if asked := images.Requests(); len(asked) > 0 {
		t.Errorf("a named image needs no registry, but it got %q", asked)
	}
}

func TestReleaseOfTheNewestImages(t *testing.T) {
	images, web := startRegistry(t, "1.0.0", "1.1.0", "2.0.0")
	files := fleet(web)
	pin := func(tag string) string { return tag + "@" + images.Push(t, "shop/pinned", tag, time.Unix(1e9, 0)) }
	files["apps/pinned.yaml"] = deployment("pinned", images.Host+"/shop/pinned:"+pin("1.0.0"), onlyOnes)
	files["apps/lost.yaml"] = deployment("lost", web+":1.0.0", `fluxcd.io/tag.app: "semver:^9"`)
	pin("1.2.0")
	bothWays(t, images, files, func(s site) {
		s.run("release --all --update-all-images --exclude deployment/spared --exclude deployment/pinned").succeeds("3 objects skipped", "no tag matches semver:^9")
		s.files["apps/plain.yaml"] = deployment("plain", web+":2.0.0")
		s.moved("1.0.0", "1.1.0", "filtered")
		s.run("release -w deployment/filtered --update-all-images").succeeds("already as requested").omits("skipped")
		s.run("release -w deployment/pinned --update-all-images").succeeds()
		s.moved(pin("1.0.0"), pin("1.2.0"), "pinned")
		s.run("release -f -w deployment/locked -w deployment/ignored --update-all-images").exits(0, "overrides no policy")
		s.moved("1.0.0", "1.1.0", "locked", "ignored")

		images.SetDown(true)
		defer images.SetDown(false)
		s.run("release -w deployment/spared --update-all-images --json").exits(exitRefused, "cannot be read").prints(`"registry"`)
		s.untouched()
	})
}

func TestReleaseOrdersAManualWorkloadsBuilds(t *testing.T) {
	images, web := startRegistry(t, "main-f00dfee", "main-cafe0a1", "main-0b5e55e", "try-ddddddd")
	files := map[string]string{"apps/web.yaml": deployment("web", web+":main-f00dfee", `fluxcd.io/tag.app: "glob:main-*"`)}
	bothWays(t, images, files, func(s site) {
		got := s.run("release -w deployment/web --update-all-images").succeeds()
		// A server that has not read the build times must say so, and not guess.
		if s.remote == nil || !strings.Contains(got.stdout, "no tag is known to be newer") {
			s.moved("main-f00dfee", "main-0b5e55e", "web")
		}
		s.untouched()
	})
}

const webPolicy = `apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata: {name: web, namespace: flux-system}
spec: {image: "%s"}
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata: {name: web, namespace: flux-system}
spec:
  imageRepositoryRef: {name: web}
  policy: {semver: {range: 1.x}}
`

func markedFiles(web string) map[string]string {
	return map[string]string{
		"apps/web.yaml":    deployment("web", web+`:1.0.0 # {"$imagepolicy": "flux-system:web"}`),
		"flux/policy.yaml": fmt.Sprintf(webPolicy, web),
	}
}

func TestReleaseKeepsToAnImagePolicy(t *testing.T) {
	images, web := startRegistry(t, "1.0.0", "1.1.0", "2.0.0")
	bothWays(t, images, markedFiles(web), func(s site) {
		s.run("release --all -i", web+":2.0.0").succeeds("2.0.0 does not match ImagePolicy flux-system:web")
		s.untouched()
		s.run("release --all -i", web+":1.1.0").succeeds()
		s.moved("1.0.0", "1.1.0", "web")
	})
}

func TestReleaseTellsTwinsApartAndFollowsAnchors(t *testing.T) {
	images, web := startRegistry(t)
	twin := deployment("twin", web+":1.0.0")
	shared := deployment("shared", "&image "+web+":1.0.0\n      - name: aide\n        image: *image")
	bothWays(t, images, map[string]string{"apps/twins.yaml": twin + "---\n" + twin, "apps/shared.yaml": shared}, func(s site) {
		s.run("release --all -i", web+":1.1.0").succeeds().omits("skipped")
		s.moved("1.0.0", "1.1.0", "twins", "shared")
		s.run("release -w deployment/shared -i", web+":1.2.0").succeeds()
		s.moved("1.1.0", "1.2.0", "shared")
		s.run("release -w deployment/twin --file apps/twins.yaml:20 -i", web+":1.2.0").succeeds()
		s.files["apps/twins.yaml"] = deployment("twin", web+":1.1.0") + "---\n" + deployment("twin", web+":1.2.0")
		s.untouched()
	})
}

func TestAFreezeHoldsImagesUnlessForced(t *testing.T) {
	images, web := startRegistry(t)
	files := fleet(web)
	files[".intact.yaml"] = frozenApps
	bothWays(t, images, files, func(s site) {
		for _, line := range []string{"set-image -w deployment/plain", "set-image --everywhere", "release --all", "rollback -w deployment/plain --dry-run"} {
			if got := printedJSON[api.Error](s.run(line, "--json", "-i", web+":1.1.0").exits(exitRefused, "audit", "--force")); got.Code != "frozen" {
				s.Errorf("%s: the code is %q", line, got.Code)
			}
		}
		s.run("automate -w deployment/plain --dry-run").succeeds()
		s.untouched()
		s.run("release --all --force -i", web+":1.1.0").succeeds("goes ahead all the same", "is locked")
		s.moved("1.0.0", "1.1.0", "plain", "spared", "filtered")
	})
}

func TestASubfolderHasTheCheckoutsSettingsAndPolicies(t *testing.T) {
	_, web := startRegistry(t, "1.0.0", "1.1.0", "2.0.0")
	files := markedFiles(web)
	files[".intact.yaml"] = frozenApps
	root := gittest.New(t, files).Clone(t)
	t.Chdir(filepath.Join(root, "apps"))
	settings := func() string { return gittest.Run(t, root, "diff", "--", ".intact.yaml") }

	intact(t, "set-image", "-w", "deployment/web", "-i", web+":1.1.0").exits(exitRefused, "A freeze is on")
	got := printedJSON[api.ImageList](intact(t, "images", "--json").succeeds()).Containers[0]
	if got.File != "web.yaml" || got.Latest != "1.1.0" || got.Hold != policy.HoldFrozen {
		t.Errorf("got %+v", got)
	}
	intact(t, "release", "-w", "deployment/web", "--update-all-images", "--force").succeeds("web:1.1.0", "Changed web.yaml")
	if intact(t, "pause").succeeds(); !strings.Contains(settings(), "+  paused: true") {
		t.Fatalf("pause made %q", settings())
	}
	if intact(t, "resume").succeeds(); settings() != "" {
		t.Fatalf("resume left %q", settings())
	}
}

func TestRollbackAlsoLocks(t *testing.T) {
	images, web := startRegistry(t)
	bothWays(t, images, map[string]string{"apps/web.yaml": deployment("web", web+":1.1.0", isAutomated)}, func(s site) {
		s.run("rollback -w deployment/web --user ops -m leaks --image", web+":1.0.0").succeeds("Roll back shop:deployment/web to 1.0.0 and lock it")
		s.files["apps/web.yaml"] = deployment("web", web+":1.0.0", isAutomated, isLocked, `fluxcd.io/locked_user: "ops"`, `fluxcd.io/locked_msg: "leaks"`)
		s.run("rollback -w deployment/web --image", web+":0.9.0").exits(exitRefused, "locked by ops (leaks)")
		s.untouched()
	})
}
