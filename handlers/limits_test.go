package handlers_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
)

func (s *site) lastEventOf(change string) string {
	s.t.Helper()
	events := decode[api.EventPage](s.get("/api/v1/audit?change=" + change)).Events
	return fmt.Sprint("/audit/", events[len(events)-1].ID)
}

func TestPreviewSaysNothingOfHiddenFiles(t *testing.T) {
	t.Parallel()
	files := twoTeams()
	files["payments/ledger.yaml"] = strings.Replace(deployment("payments", "ledger", "  annotations:\n    fluxcd.io/locked: \"true\"\n    owner: fraud-team\n"),
		"example.com/ledger", "example.com/web", 1)
	s := newSite(t, files, withProxy)
	admin, clerk := s.as("root", "admins"), s.as("clerk", "shop-path")

	bulk := admin.land(`{"operations": [{"action": "set-image", "image": "example.com/web:2.0"}]}`)
	event := admin.lastEventOf(bulk.ID)
	for _, path := range []string{"/changes/" + bulk.ID, api.Prefix + "/changes/" + bulk.ID, event, api.Prefix + event} {
		admin.get(path).is(http.StatusOK, "ledger")
		clerk.get(path).is(http.StatusOK, "web").lacks("ledger")
	}

	damage := s.remote.Commit(t, "Run a tool", map[string]string{
		"shop/web.yaml":        strings.Replace(files["shop/web.yaml"], "# Owned by ops.\n", "", 1),
		"payments/ledger.yaml": strings.Replace(files["payments/ledger.yaml"], "    owner: fraud-team\n", "", 1),
	})
	repair := fmt.Sprintf(`{"repair": {"commit": %q}}`, damage)
	admin.postJSON("/changes", repair).is(http.StatusCreated, "fraud-team")
	clerk.postJSON("/changes", repair).is(http.StatusCreated, "Owned by ops").lacks("fraud-team", "ledger")

	admin.postJSON("/changes", fmt.Sprintf(`{"operations": [{"action": "lock", "workload": %q}, {"action": "lock", "workload": "payments:deployment/ledgr"}]}`, webID)).
		is(http.StatusNotFound, "ledger")
	clerk.get("/api/v1/audit.jsonl").is(http.StatusOK, bulk.ID).lacks("ledger", "broken.yaml")
}

func TestRightGuessAtAHiddenFileIsRefusedToo(t *testing.T) {
	t.Parallel()
	files := twoTeams()
	s := newSite(t, files, withProxy)
	for _, group := range []string{"shop-path", "shop-space"} {
		clerk := s.as("clerk", group)
		clerk.postJSON("/changes", s.uploading("payments/ledger.yaml", files["payments/ledger.yaml"])).is(http.StatusForbidden)
		clerk.postJSON("/changes", s.editing("payments/ledger.yaml", files["payments/ledger.yaml"])).is(http.StatusForbidden)
		clerk.postJSON("/changes", asking("unlock", payID)).is(http.StatusNotFound)
		clerk.postJSON("/changes", asking("unlock", webID)).is(http.StatusOK, "unchanged")
		clerk.postJSON("/changes", s.uploading("shop/web.yaml", files["shop/web.yaml"])).is(http.StatusOK, "unchanged")
	}
}

func TestPastAndFutureOfAFileAreJudgedByWhatTheyHold(t *testing.T) {
	t.Parallel()
	own, mixed := deployment("shop", "web", ""), deployment("shop", "web", "")+"---\n"+deployment("payments", "ledger", "")
	s := newSite(t, map[string]string{"shop/web.yaml": mixed}, withProxy)
	admin, clerk, shared := s.as("root", "admins"), s.as("clerk", "shop-space"), s.remote.Tip(t)
	past, stale := admin.land(asking("automate", payID)), admin.proposeJSON(asking("lock", webID))
	s.remote.Commit(t, "Split the file", map[string]string{"shop/web.yaml": own})
	future := admin.proposeJSON(s.editing("shop/web.yaml", mixed))

	for _, path := range []string{
		"/edit?path=shop/web.yaml&base=" + shared, "/changes/" + past.ID, "/changes/" + stale.ID, "/changes/" + future.ID,
		api.Prefix + "/changes/" + future.ID + "/patch", admin.lastEventOf(past.ID), api.Prefix + admin.lastEventOf(past.ID) + "/patch",
	} {
		clerk.get(path).is(http.StatusForbidden).lacks("ledger")
		s.as("neighbour", "shop-path").get(path).is(http.StatusOK, "ledger")
	}
	theirs := admin.land(asking("lock", webID))
	clerk.get("/api/v1/audit.csv").is(http.StatusOK, theirs.ID).lacks("ledger")
	clerk.get("/edit?path=shop/web.yaml").is(http.StatusOK, "example.com/web")

	added := admin.proposeJSON(s.uploading("shop/cart.yaml", deployment("shop", "cart", "")))
	clerk.postJSON("/changes/"+added.ID+"/commit", "").is(http.StatusOK)
}

func TestTokenDoesNotSeeItsOwnersOtherChanges(t *testing.T) {
	t.Parallel()
	s := newSite(t, twoTeams(), withProxy)
	owner := s.as("owner", "operators")
	ci := s.withToken(owner.newToken(`{"name": "ci", "role": "operator", "namespaces": ["shop"]}`).Secret)
	ci.get(api.Prefix + "/changes/" + owner.proposeJSON(asking("lock", payID)).ID).is(http.StatusForbidden).lacks("ledger")
	ci.land(s.uploading("shop/cart.yaml", deployment("shop", "cart", "")))
}

func TestNamespaceRoleWritesOnlyObjectsOfItsNamespace(t *testing.T) {
	t.Parallel()
	files := twoTeams()
	files["crds/tenant.yaml"] = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: tenants.example.com}\n" +
		"spec: {group: example.com, scope: Cluster, names: {kind: Tenant}}\n"
	s := newSite(t, files, withProxy)
	clerk := s.as("clerk", "shop-space")
	const own, foreign = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: own, namespace: shop}\n", "{apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: payments}}"
	for _, content := range []string{
		"apiVersion: example.com/v1\nkind: Tenant\nmetadata: {name: all, namespace: shop}\n",
		own + "items: [" + foreign + "]\n",
		strings.Replace(own, "ConfigMap", "ConfigMapList", 1) + "items: [" + foreign + "]\n",
		own + "---\n- " + foreign + "\n",
		own + "---\nreplicas: 0\n",
		strings.Replace(own, "shop", `"shop:x"`, 1),
	} {
		if got := clerk.postJSON("/changes", s.uploading("new.yaml", content)); got.status != http.StatusForbidden {
			t.Errorf("%d for:\n%s", got.status, content)
		}
	}
	clerk.postJSON("/changes", s.uploading("payments/Chart.yaml", own)).is(http.StatusForbidden)
	clerk.proposeJSON(s.uploading("new.yaml", "---\n# Nothing yet.\n---\n"+own+"---\n"))
	clerk.proposeJSON(s.uploading("new.yaml", "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: own, namespace: shop}\n"))
}

func TestNewKustomizationDoesNotGetRoundALock(t *testing.T) {
	t.Parallel()
	s := newSite(t, twoTeams())
	s.land(asking("lock", webID))
	const override = "resources: [web.yaml]\nimages: [{name: example.com/web, newTag: \"2.0\"}]\n"
	s.postJSON("/changes", s.uploading("shop/kustomization.yaml", override)).is(http.StatusConflict, "is locked", "shop/kustomization.yaml")
	s.proposeJSON(s.uploading("payments/kustomization.yaml", strings.ReplaceAll(override, "web", "ledger")))

	s.land(s.uploading("shop/kustomization.yaml", "resources: [web.yaml]\n"))
	s.postJSON("/changes", s.uploading("shop/kustomization.yaml", override)).is(http.StatusConflict, "is locked")
}
