package handlers_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/drift"
	"github.com/intact/intact/internal/live"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/store"
)

func TestPartOfTheDriftPageSpeaksOnlyForItself(t *testing.T) {
	t.Parallel()
	s := newSite(t, twoTeams(), withLogin, withProxy)
	admin, shop := s.as("admin", "admins"), s.as("shopper", "shop-path")
	same := deployment("shop", "web", "") + "---\n" + deployment("payments", "ledger", "")
	for _, export := range []string{same, strings.Replace(same, "ledger:1.0", "ledger:2.0", 1)} {
		admin.putExport(export).is(http.StatusOK)
		shop.get("/drift").is(http.StatusOK, "No differences found in 1 object", "only part of the repository").lacks("No drift", "ledger", "2 objects", "other objects")
		shop.get("/drift?id=shop:deployment/web").lacks("No drift", "other objects")
		shop.get("/drift?id="+url.QueryEscape(payID)).is(http.StatusOK, "was not compared").lacks("No drift", "ledger:2.0")
		shop.get("/api/v1/drift").is(http.StatusOK, `"compared":1`)
	}
	admin.get("/drift?id=shop:deployment/web").is(http.StatusOK, "No differences found in shop:deployment/web", "1 difference in other objects").lacks("No drift")
	admin.get("/drift?id=shop:deployment/wbe").is(http.StatusOK, "shop:deployment/wbe was not compared").lacks("No drift")
}

const filledIn = "made-up-value"

func substituting() (files map[string]string, export string) {
	manifest := deployment("shop", "web", "  annotations: {example.com/db: \"db-${SUFFIX}\"}\n")
	return map[string]string{
		"apps/web.yaml": manifest,
		"flux.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\n" +
			"spec: {path: ./apps, postBuild: {substituteFrom: [{kind: Secret, name: values}]}}\n",
	}, strings.Replace(manifest, "${SUFFIX}", filledIn, 1)
}

func (s *site) wantNotStored(value string) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.database)
	s.check(err)
	defer conn.Close(s.t.Context())
	var stored []byte
	s.check(conn.QueryRow(s.t.Context(), "SELECT objects FROM live_states WHERE name = 'prod'").Scan(&stored))
	if strings.Contains(string(stored), value) || !strings.Contains(string(stored), "example.com/db") {
		s.t.Errorf("Postgres has %s", stored)
	}
}

func TestSubstitutedValueIsNeitherShownNorStored(t *testing.T) {
	t.Parallel()
	files, export := substituting()
	s := newSite(t, files)
	differences := decode[api.DriftList](s.putExport(strings.Replace(export, "web:1.0", "web:1.1", 1)).is(http.StatusOK).lacks(filledIn)).Sources[0].Differences
	if len(differences) != 1 {
		t.Fatalf("the differences are %+v", differences)
	}
	s.wantNotStored(filledIn)
	s.commitRequest(op.Request{Operation: op.Adopt(*differences[0].Adoption)})
	s.wantFile("apps/web.yaml", strings.Replace(files["apps/web.yaml"], "web:1.0", "web:1.1", 1))
	s.get("/drift").is(http.StatusOK, "1 not compared", "Flux fills in a postBuild variable").lacks("No drift", filledIn)
}

// stoppingCluster ends a tracker's run when it comes to be read.
type stoppingCluster struct{ stop context.CancelFunc }

func (stoppingCluster) Name() string { return "cluster" }

func (c stoppingCluster) Read(ctx context.Context, _ []drift.Ref) (drift.Live, []string, error) {
	c.stop()
	return drift.Live{}, nil, ctx.Err()
}

func TestExportOfAnEarlierVersionIsConcealedAtStart(t *testing.T) {
	t.Parallel()
	files, export := substituting()
	s := newSite(t, files)
	db, err := store.Open(t.Context(), s.database)
	s.check(err)
	defer db.Close()
	objects, err := drift.ParseExport([]byte(export))
	s.check(err)
	s.check(db.SaveLive(t.Context(), s.changes.Repository().ID, store.LiveSource{Name: "prod"}, objects.Encode()))
	s.get("/drift").is(http.StatusOK, "1 not compared").lacks(filledIn)

	ctx, stop := context.WithCancel(t.Context())
	live.NewTracker(s.changes, db, stoppingCluster{stop}, slog.New(slog.DiscardHandler)).Run(ctx, time.Hour)
	s.wantNotStored(filledIn)
	s.get("/drift").is(http.StatusOK, "1 not compared")
}
