//go:build e2e

package e2e

import (
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/postgres/pgtest"
	"github.com/intact/intact/internal/registry/registrytest"
)

const gitToken = "token-for-tests"

// site is what replicas share: a database, and a remote that is served over HTTP, so that git's
// processes are not theirs and suffer none of their faults.
type site struct {
	t          *testing.T
	remote     *gittest.Remote
	git        *gittest.HTTPServer
	database   string
	env, flags []string
}

func newSite(t *testing.T, files map[string]string, flags ...string) *site {
	remote := gittest.New(t, files)
	return &site{t: t, remote: remote, git: remote.ServeHTTP(t, gitToken), database: pgtest.URL(t), flags: flags}
}

// replica is a server with a data folder of its own.
type replica struct {
	*fleet
	*api.Client
	data string
}

func (s *site) start(data string) *replica {
	s.t.Helper()
	running := start(s.t, s.env, append([]string{
		"serve", "--repo", strings.Replace(s.git.URL, "://", "://ops:"+gitToken+"@", 1), "--database-url", s.database, "--data-dir", data,
		"--listen", "127.0.0.1:0", "--automation", "off", "--poll-interval", "1h",
	}, s.flags...)...)
	client, err := api.NewClient(running.url, "")
	succeed(s.t, err)
	return &replica{&fleet{server: running, t: s.t, remote: s.remote, database: s.database}, client, data}
}

func (s *site) query(sql string) []string {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.database)
	succeed(s.t, err)
	defer conn.Close(context.Background())
	rows, _ := conn.Query(s.t.Context(), sql)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	succeed(s.t, err)
	return texts
}

// wantAgreement ends every fault test: nothing stays pushing, the log verifies, and there are this many commits by Intact.
func (s *site) wantAgreement(r *replica, commits int) {
	s.t.Helper()
	eventually(s.t, "nothing is pushing", func() bool { return len(s.query("SELECT id FROM changes WHERE state = 'pushing'")) == 0 })
	verdict, err := r.Verify(s.t.Context())
	if err != nil || !verdict.OK || verdict.Pending > 0 {
		s.t.Errorf("the verification gives %+v, %v", verdict, err)
	}
	if got := strings.Fields(s.remote.Git(s.t, "log", "--format=%(trailers:key=Intact-Change,valueonly)", "main")); len(got) != commits {
		s.t.Errorf("the branch has %d commits by Intact, want %d", len(got), commits)
	}
}

// preview proposes a tag for the workload of deploymentYAML, and returns the change's ID.
func (r *replica) preview(tag string) string {
	r.t.Helper()
	proposed, err := r.Propose(r.t.Context(), op.Request{Operation: op.Steps{
		{Action: model.ActionSetImage, Workload: "default:deployment/web", Image: "example.com/web:" + tag},
	}})
	succeed(r.t, err)
	return proposed.ID
}

// confirm wants a change committed as the branch's tip.
func (r *replica) confirm(id string) {
	r.t.Helper()
	result, err := r.Commit(r.t.Context(), id, api.Confirmation{})
	if err != nil || result.State != model.StateCommitted {
		r.t.Fatalf("the change is %q (%s): %v", result.State, result.Note, err)
	}
	r.wantTip(result.Commit)
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, code, phrase string) {
	t.Helper()
	if failure, ok := errors.AsType[*api.Error](err); !ok || failure.Code != code || !strings.Contains(failure.Message, phrase) {
		t.Fatalf("got the error %#v, want %s with %q", err, code, phrase)
	}
}

func TestPreviewOfAKilledReplicaCommitsOnAnother(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": deploymentYAML})
	// The second has never fetched the commit that the preview is made from.
	first, second := s.start(dataDir(t)), s.start(dataDir(t))
	theirs := "# Owned by ops.\n" + deploymentYAML
	base := s.remote.Commit(t, "Name the owner", map[string]string{"web.yaml": theirs})
	id := first.preview("2")
	first.signal(t, syscall.SIGKILL)

	second.confirm(id)
	second.wantCommit(base, "web.yaml", replaceOnce(t, theirs, "web:1", "web:2"), auditRow{Action: "set-image", Workloads: "default:deployment/web"})
	third := s.start(dataDir(t))
	third.confirm(id)
	s.wantAgreement(third, 1)
}

func TestReplicasScanOnceAndReleaseOnce(t *testing.T) {
	t.Parallel()
	const interval = time.Second
	registry := registrytest.Start(t)
	push(t, registry, "1.0.0")
	image := registry.Host + "/web:"
	scans := func() int {
		return len(slices.DeleteFunc(registry.Requests(), func(request string) bool { return request != "GET /v2/web/tags/list" }))
	}
	startThree := func(poll string) (*site, []*replica) {
		s := newSite(t, map[string]string{"web.yaml": semverWorkload("web", image+"1.0.0")}, "--automation", "commit", "--webhook-secret", hookSecret, "--poll-interval", poll)
		s.env = registryEnv(t, registry)
		var replicas []*replica
		for range 3 {
			// Each replica scans as it starts.
			before := s.query("SELECT now()::text")[0]
			replicas = append(replicas, s.start(dataDir(t)))
			eventually(t, "the first scan is over", func() bool {
				return len(s.query("SELECT name FROM image_repositories WHERE queued_at > '"+before+"' AND scanned_at >= queued_at")) == 1
			})
		}
		scans()
		return s, replicas
	}

	s, replicas := startThree("1h")
	base := s.remote.Tip(t)
	push(t, registry, "1.1.0")
	replicas[1].hook("{}")
	replicas[0].awaitRelease(base, map[string]string{"web.yaml": semverWorkload("web", image+"1.1.0")})
	s.wantAgreement(replicas[2], 1)
	for _, r := range replicas {
		if tags := r.container("web").TagCount; tags != 2 {
			t.Errorf("a replica knows %d tags", tags)
		}
		r.signal(t, syscall.SIGINT)
	}
	if got := scans(); got != 1 {
		t.Errorf("a webhook caused %d scans", got)
	}

	// A slow machine makes fewer scans, never more. Three replicas on their own would take a third of the time.
	s, replicas = startThree(interval.String())
	began, count := time.Now(), 0
	eventually(t, "there have been eight scans", func() bool { count += scans(); return count >= 8 })
	if most := int(time.Since(began)/(interval*9/10)) + 3; count > most {
		t.Errorf("%d scans in %s", count, time.Since(began))
	}
	eventually(t, "the release is made", func() bool { return strings.Contains(s.remote.Read(t, "web.yaml"), "1.1.0") })
	s.wantAgreement(replicas[0], 1)
}
