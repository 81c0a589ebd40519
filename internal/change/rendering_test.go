package change_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/artifact"
	"github.com/intact/intact/internal/artifact/artifacttest"
	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/rendercache"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/internal/snapshot/snapshottest"
)

// rendering is a replica that has read a repository, and shares its renderings through the database.
func (w *world) rendering(location string, options branch.Options) *change.Service {
	db := w.openStore()
	git, err := gitrepo.Open(w.t.Context(), gitrepo.Config{Location: location, CacheDir: w.t.TempDir()})
	must(w.t, err)
	options.Store = rendercache.New(db.Renderings())
	service, err := change.NewService(w.t.Context(), change.Config{Store: db, Git: git, Rendering: options, Log: slog.New(slog.DiscardHandler)})
	must(w.t, err)
	_, err = service.Refresh(w.t.Context())
	must(w.t, err)
	return service
}

func deploys(s *change.Service, text string) bool {
	if state := s.LastRendering().State; state != nil {
		for _, b := range state.Builds {
			for _, object := range b.Objects {
				if strings.Contains(string(object.Text), text) {
					return true
				}
			}
		}
	}
	return false
}

func chartWorld(t *testing.T) (*world, *artifacttest.Repository) {
	t.Helper()
	charts := artifacttest.Serve(t, artifacttest.NewChart("search", "1.0.0", files{"templates/a.yaml": snapshottest.Deployment("search", "example.com/search:{{ .Values.image.tag }}")}))
	release := snapshottest.Release("search", charts.URL, "1.x") + "  values:\n    image: {repository: example.com/search, tag: 1.0.0}\n"
	return newWorld(t, snapshottest.Cluster(files{"web.yaml": web, "search.yaml": release})), charts
}

func TestOneReplicaBuildsEachTip(t *testing.T) {
	w := newWorld(t, snapshottest.Cluster(files{"web.yaml": web}))
	replicas := []*change.Service{w.rendering(w.location, branch.Options{}), w.rendering(w.location, branch.Options{})}
	defer run(t, replicas[0])()
	defer run(t, replicas[1])()
	var before [2]int64
	for _, image := range []string{"web:1.0.0", "web:1.1.0"} {
		if image != "web:1.0.0" {
			w.outside(files{"apps/web.yaml": replaced(web, "web:1.0.0", image)})
		}
		eventually(t, "both have "+image, func() bool { return deploys(replicas[0], image) && deploys(replicas[1], image) })
		now := [2]int64{replicas[0].Builds(), replicas[1].Builds()}
		if (now[0] > before[0]) == (now[1] > before[1]) {
			t.Errorf("for %s the replicas went from %d builds to %d", image, before, now)
		}
		before = now
	}
	equal(t, "jobs for each commit", w.query("SELECT count(*)::text FROM river_job WHERE kind = 'render' GROUP BY args"), []string{"1", "1"})
	w.refresh()
}

func TestAReplicaTakesOverFromOneThatWentSilent(t *testing.T) {
	w := newWorld(t, snapshottest.Cluster(files{"web.yaml": web}))
	first := w.rendering(w.location, branch.Options{})
	stop := run(t, first)
	eventually(t, "the first has rendered", func() bool { return deploys(first, "web:1.0.0") })
	stop()
	left := w.query(`UPDATE river_job SET state = 'running', finalized_at = NULL, metadata = metadata || '{"output": {"done": 3, "total": 8}}' RETURNING kind`)
	equal(t, "jobs", left, []string{"render"})
	second := w.rendering(w.location, branch.Options{})
	defer run(t, second)()
	eventually(t, "the second shows the job's progress", func() bool { return second.Progress() == branch.Progress{Done: 3, Total: 8} })
	eventually(t, "the second has rendered", func() bool { return deploys(second, "web:1.0.0") })
}

func TestConfirmingRendersNothingThatItsPreviewDid(t *testing.T) {
	w, _ := chartWorld(t)
	replica := func() *change.Service {
		return w.rendering(w.location, branch.Options{Fetcher: artifact.New(artifact.Config{})})
	}
	first := replica()
	for i, confirmer := range []*change.Service{first, replica()} {
		asked := release("shop:helmrelease/search", "example.com/search:"+[]string{"1.1.0", "1.2.0"}[i])
		asked.Environment = "prod"
		before := first.Builds()
		proposed, err := first.Propose(t.Context(), ops, asked)
		must(t, err)
		equal(t, "the preview built something", first.Builds() > before, true)
		before = confirmer.Builds()
		confirmed, err := confirmer.Commit(t.Context(), ops, proposed.ID, api.Confirmation{})
		must(t, err)
		equal(t, "state", confirmed.State, model.StateCommitted)
		equal(t, "builds for the confirmation", confirmer.Builds()-before, 0)
	}
	w.refresh()
}

func TestATipHasOneSnapshot(t *testing.T) {
	w := newWorld(t, snapshottest.Cluster(files{"web.yaml": web}))
	at := func(view branch.View) (opened *snapshot.Snapshot) {
		must(t, w.WithSnapshot(t.Context(), view, func(s *snapshot.Snapshot) error { opened = s; return nil }))
		return opened
	}
	earlier := w.View()
	first := at(earlier)
	equal(t, "the same one again", at(earlier) == first, true)
	w.outside(files{"apps/cart.yaml": cart})
	w.refresh()
	second := at(w.View())
	equal(t, "a new one that an earlier view does not displace", second != first && at(earlier) != second && at(w.View()) == second, true)
	_, err := first.State(t.Context())
	must(t, err)
}

func TestWithAutomationOffOnlyAPreviewFetches(t *testing.T) {
	w, charts := chartWorld(t)
	service := w.rendering(w.location, branch.Options{Fetcher: artifact.New(artifact.Config{}), FetchOnRequestOnly: true})
	defer run(t, service)()
	eventually(t, "the tip is rendered", func() bool { return deploys(service, "web:1.0.0") })
	service.CheckSources(t.Context(), false)
	equal(t, "unknown roots", len(service.LastRendering().Unknown), 1)
	equal(t, "requests of the background", len(charts.Requests()), 0)

	proposed, err := service.Propose(t.Context(), ops, release("shop:helmrelease/search", "example.com/search:1.1.0"))
	must(t, err)
	wantText(t, string(proposed.PreviewJSON), "deployment/search")
	eventually(t, "the background has the chart too", func() bool { return deploys(service, "image: example.com/search:1.0.0") })
}

func TestAChartThatComesIntoTheCacheIsRenderedWithNoCommit(t *testing.T) {
	w, _ := chartWorld(t)
	shared := t.TempDir()
	offline := w.rendering(w.location, branch.Options{Fetcher: artifact.New(artifact.Config{Dir: shared, Offline: true})})
	online := w.rendering(w.location, branch.Options{Fetcher: artifact.New(artifact.Config{Dir: shared})})
	render := func(s *change.Service) bool {
		_, _, err := s.Render(t.Context(), s.View())
		must(t, err)
		return deploys(s, "image: example.com/search:1.0.0")
	}
	equal(t, "offline", render(offline), false)
	offline.CheckSources(t.Context(), false)
	equal(t, "still rendered while nothing changes", offline.IsRendered(offline.View()), true)
	equal(t, "online", render(online), true)
	offline.CheckSources(t.Context(), false)
	equal(t, "offline, from the cache", render(offline), true)
}

func TestAnotherConfiguredRepositoryIsASource(t *testing.T) {
	declare := func(name, branch string) string {
		return `---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: ` + name + `, namespace: shop}
spec: {url: "ssh://git@git.example.com/team/cart", ref: {branch: ` + branch + `}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ` + name + `, namespace: shop}
spec: {path: ./deploy, sourceRef: {kind: GitRepository, name: ` + name + `}}
`
	}
	w := newWorld(t, snapshottest.Cluster(files{"cart.yaml": declare("cart", "main") + declare("next", "next")}))
	theirs := gittest.New(t, files{"deploy/cart.yaml": cart})
	theirs.Git(t, "remote", "add", "origin", "https://git.example.com/team/cart.git")
	peers := new(branch.Peers)
	options := branch.Options{Peers: peers, Fetcher: artifact.New(artifact.Config{Offline: true, Repositories: peers.Files})}
	fleet, team := w.rendering(w.location, options), w.rendering(theirs.Path, options)
	defer run(t, fleet)()
	defer run(t, team)()
	eventually(t, "the other repository is rendered", func() bool { return deploys(fleet, "cart:1.0.0") })
	equal(t, "roots in a branch that the server lacks", len(fleet.LastRendering().Unknown), 1)
	theirs.Commit(t, "Release", files{"deploy/cart.yaml": replaced(cart, "cart:1.0.0", "cart:1.1.0")})
	eventually(t, "its next commit is", func() bool { return deploys(fleet, "cart:1.1.0") })
}
