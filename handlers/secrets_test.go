package handlers_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/store"
)

const secretiveWeb = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  template:
    spec:
      containers:
        - env:
            - {name: A, value: x}
            - {name: B, value: x}
            - {name: C, value: x}
          image: registry.example.com/web:1.0.0
          name: app
          args: [--connect, pasted-by-hand]
        - name: side
          env:
            - name: DB_PASSWORD
              value: quince
          image: registry.example.com/side:1.0.0
`

func replacement(name, field, variable string) string {
	return fmt.Sprintf("  - source: {kind: Secret, name: %s, fieldPath: %s}\n    targets:\n      - select: {kind: Deployment}\n"+
		"        fieldPaths: ['spec.template.spec.containers.0.env.[name=%s].value']\n", name, field, variable)
}

// secretive has a value of each origin, and each is near a line that the tests change.
func secretive() map[string]string {
	return map[string]string{
		"web.yaml":       secretiveWeb,
		"secret.yaml":    "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  short: plum\n  other: pasted-by-hand\n",
		"db.env":         "URL=from-env-file" + strings.Repeat("-and-more", 9) + "\r\n",
		"config.yaml":    "# The key is lychee.\nseed: mango\n",
		"more.yaml":      "seed: papaya\n",
		"generator.yaml": "apiVersion: builtin\nkind: SecretGenerator\nmetadata:\n  name: more\nfiles: [more.yaml]\nliterals: [word=guava]\n",
		"kustomization.yaml": "resources: [web.yaml, secret.yaml]\ngenerators: [generator.yaml]\n" +
			"secretGenerator:\n  - {name: made, envs: [db.env], files: [config.yaml]}\nreplacements:\n" +
			replacement("db", "stringData.short", "A") + replacement("made", "data.URL", "B") + replacement("more", "data.word", "C"),
	}
}

func secretSpellings() (all []string) {
	for _, value := range []string{"plum", "pasted-by-hand", "from-env-fil", "lychee", "mango", "melon", "papaya", "guava", "quince"} {
		all = append(all, value, strings.TrimRight(base64.StdEncoding.EncodeToString([]byte(value)), "="))
	}
	return all
}

// everything is the text of each page, reply and export that tells of a file or of the past.
func (s *site) everything() string {
	s.t.Helper()
	paths := []string{"/audit", "/api/v1/audit.csv", "/api/v1/audit.jsonl", "/damage", "/api/v1/damage", "/workload?id=" + webID}
	for file := range secretive() {
		if strings.HasSuffix(file, ".yaml") {
			paths = append(paths, "/edit?path="+file, "/api/v1/files?path="+file)
		}
	}
	for _, event := range decode[api.EventPage](s.get("/api/v1/audit")).Events {
		entry := fmt.Sprintf("/audit/%d", event.ID)
		paths = append(paths, entry, "/api/v1"+entry, "/api/v1"+entry+"/patch")
		if event.Change != "" {
			paths = append(paths, "/changes/"+event.Change, "/api/v1/changes/"+event.Change, "/api/v1/changes/"+event.Change+"/patch")
		} else if event.Commit != "" {
			paths = append(paths, "/commits/"+event.Commit+"?whole=1", "/api/v1/commits/"+event.Commit)
		}
	}
	var text strings.Builder
	for _, path := range paths {
		got := s.get(path)
		if got.status != http.StatusOK && got.status != http.StatusNotFound {
			s.t.Errorf("%s answered %d", path, got.status)
		}
		fmt.Fprintf(&text, "\n== %s\n%s", path, got.body)
	}
	return text.String()
}

// rows is all that the audit log and the changes keep, but for the commit's own message.
func (s *site) rows() (text string) {
	s.t.Helper()
	db, err := pgx.Connect(s.t.Context(), s.database)
	s.check(err)
	defer db.Close(s.t.Context())
	s.check(db.QueryRow(s.t.Context(), `SELECT concat(
		(SELECT string_agg(e::text || coalesce(encode(patch, 'escape'), ''), '') FROM audit_events e),
		(SELECT string_agg(concat(summary, message, reason, note, request, preview, encode(patch, 'escape')), '') FROM changes),
		(SELECT string_agg(subject, '') FROM commits))`).Scan(&text))
	return text
}

func wantNone(t *testing.T, text string, values ...string) {
	t.Helper()
	for _, value := range values {
		if at := strings.Index(text, value); at >= 0 {
			where, _, _ := strings.Cut(text[max(0, strings.LastIndex(text[:at], "\n== ")+1):], "\n")
			t.Errorf("%q shows in %.80s: %s", value, where, text[max(0, at-150):min(len(text), at+50)])
		}
	}
}

func TestSecretValuesOfEveryOriginAreNeverShownOrStored(t *testing.T) {
	t.Parallel()
	s := newSite(t, secretive())
	s.check(s.watcher.CatchUp(t.Context()))
	proposed := s.proposeJSON(`{"message": "Rotate pasted-by-hand", "operations": [
		{"action": "set-image", "workload": "` + webID + `", "container": "app", "image": "registry.example.com/web:2.0.0"},
		{"action": "set-image", "workload": "` + webID + `", "container": "side", "image": "registry.example.com/side:2.0.0"}]}`)
	if len(proposed.Preview.Effect.Environments) == 0 {
		t.Fatalf("the root did not build: %+v", proposed.Preview.Effect)
	}
	wantNone(t, s.get("/changes/"+proposed.ID+"?whole=1").is(http.StatusOK, "DB_PASSWORD", "(hidden)").body, secretSpellings()...)
	s.postJSON("/changes/"+proposed.ID+"/commit", "").is(http.StatusOK)
	s.postJSON("/changes", `{"operations": [{"action": "lock", "workload": "pasted-by-hand"}]}`).is(http.StatusNotFound)

	// One commit changes a generator's file, and the next takes it away with the line that names it.
	s.remote.Commit(t, "Drop pasted-by-hand", map[string]string{"config.yaml": "seed: melon\n"})
	s.remote.Commit(t, "Stop generating", map[string]string{"generator.yaml": "", "more.yaml": "", "kustomization.yaml": "resources: [web.yaml, secret.yaml]\n"})
	s.remote.Remove(t, "Remove the file", "config.yaml")
	s.refresh()
	s.check(s.watcher.CatchUp(t.Context()))

	// By then nothing said that config.yaml was secret, so the last commit is a plain one.
	values := secretSpellings()
	values = append(values[:10], values[12:]...)
	wantNone(t, s.rows(), values...)
	wantNone(t, s.everything(), values...)
	wantNone(t, s.log.String(), secretSpellings()...)
}

func TestEditorReplacesAPlainPasswordWithAReference(t *testing.T) {
	t.Parallel()
	s := newSite(t, secretive())
	shown := decode[api.File](s.get("/api/v1/files?path=web.yaml")).Content
	const reference = "valueFrom: {secretKeyRef: {name: db, key: short}}"
	s.postJSON("/changes", s.editing("web.yaml", strings.Replace(shown, "value: (hidden)", "value: (hidden)x", 1))).is(http.StatusUnprocessableEntity, "only stands for")
	s.land(s.editing("web.yaml", strings.Replace(shown, "value: (hidden)", reference, 1)))
	if got, want := s.remote.Read(t, "web.yaml"), strings.Replace(secretiveWeb, "value: quince", reference, 1); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestEventsFromBeforeAFileWasSplitShowNoNeighboursLines(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": deployment("shop", "web", "") + "---\n" + deployment("payments", "ledger", "")}, withProxy)
	landed := s.as("root", "admins").land(`{"operations": [{"action": "set-image", "workload": "` + webID + `", "image": "registry.example.com/web:9.0.0"}]}`)
	s.remote.Commit(t, "Split", map[string]string{"web.yaml": deployment("shop", "web", "")})
	s.refresh()
	limited := s.as("shopper", "shop-space")
	events := decode[api.EventPage](limited.get("/api/v1/audit?change=" + landed.ID)).Events
	if len(events) == 0 || decode[api.Event](limited.get(fmt.Sprintf("/api/v1/audit/%d", events[0].ID)).is(http.StatusOK)).Preview != nil {
		t.Fatalf("the events are %+v, or have a preview", events)
	}
	limited.get(fmt.Sprintf("/api/v1/audit/%d/patch", events[0].ID)).is(http.StatusNotFound)
	limited.get("/api/v1/changes/" + landed.ID).is(http.StatusForbidden)
}

func TestEditorKeepsHiddenValues(t *testing.T) {
	t.Parallel()
	s := newSite(t, secretive())
	shown := decode[api.File](s.get("/api/v1/files?path=web.yaml")).Content
	wantNone(t, shown, secretSpellings()...)
	s.land(s.editing("web.yaml", strings.Replace(shown, "name: side", "name: helper", 1)))
	if got, want := s.remote.Read(t, "web.yaml"), strings.Replace(secretiveWeb, "name: side", "name: helper", 1); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// leak records an event as an older release did, with nothing hidden in its rendered diff or its context lines.
func (s *site) leak(commit, value string) (id int64) {
	s.t.Helper()
	line := func(text string) diff.Row {
		return diff.Row{Old: &diff.Line{Number: 1, Text: text}, New: &diff.Line{Number: 1, Text: text}}
	}
	preview, err := json.Marshal(plan.Preview{Report: diff.Report{
		Changes: []diff.Change{{File: "web.yaml", Path: "env[name=API_TOKEN].value", Kind: diff.Changed, Old: "quince", New: value}},
		Files:   []diff.FileDiff{{Path: "web.yaml", Sections: []diff.Section{{Count: 3, Rows: []diff.Row{line("- name: DB_PASSWORD"), line("  value: quince"), line("url: " + value)}}}}},
	}})
	s.check(err)
	db, err := store.Open(s.t.Context(), s.database)
	s.check(err)
	defer db.Close()
	s.check(db.Record(s.t.Context(), store.Event{
		RepositoryID: s.changes.Repository().ID, Actor: "ops", Action: "outside", State: model.StateObserved, CommitHash: commit, Summary: "Use " + value,
		Files: []string{"web.yaml"}, PreviewJSON: preview, Patch: []byte("--- a/web.yaml\n+++ b/web.yaml\n@@ -1,3 +1,3 @@\n - name: DB_PASSWORD\n   value: quince\n-url: x\n+url: " + value + "\n"),
	}))
	events, err := db.LatestEvents(s.t.Context(), store.EventFilter{}, 1)
	s.check(err)
	return events[0].ID
}

func TestStoredRowsAreMaskedWhenRead(t *testing.T) {
	t.Parallel()
	s := newSite(t, secretive())
	id := s.leak(s.remote.Tip(t), "pasted-by-hand")
	if rows := s.rows(); !strings.Contains(rows, "pasted-by-hand") || !strings.Contains(rows, "quince") {
		t.Fatal("the row has nothing to hide")
	}
	wantNone(t, s.everything(), "pasted-by-hand", "quince")

	// The value leaves the branch, as when its Secret is encrypted, and is still in the commit of the event.
	s.remote.Commit(t, "Encrypt", map[string]string{"secret.yaml": "", "web.yaml": deployment("shop", "web", "")})
	s.refresh()
	for _, path := range []string{"/api/v1/audit/%d/patch", "/audit/%d"} {
		body := s.get(fmt.Sprintf(path, id)).is(http.StatusOK, "(hidden)").body
		wantNone(t, body, "quince", "pasted-by-hand")
	}
}

func TestAdminRedactsAnEventAndTheLogStillVerifies(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneWorkload(), withProxy)
	admin := s.as("ada", "admins")
	annotating := `{"operations": [{"action": "annotate", "workload": "` + webID + `", "key": "note", "value": "unknowable"}]}`
	first := admin.proposeJSON(annotating)
	s.remote.Commit(t, "Add a comment", map[string]string{"web.yaml": "# A note.\n" + s.remote.Read(t, "web.yaml")})
	s.refresh()
	refreshed := strings.TrimPrefix(admin.post("/changes/"+first.ID+"/revise").is(http.StatusOK).path, "/changes/")
	landed := decode[api.Change](admin.postJSON("/changes/"+refreshed+"/commit", "").is(http.StatusOK))
	admin.land(asking("lock", webID))
	events := decode[api.EventPage](admin.get("/api/v1/audit?change=" + landed.ID)).Events
	path := fmt.Sprintf("/audit/%d/redact", events[len(events)-1].ID)

	admin.postJSON(path, `{"reason": " "}`).is(http.StatusUnprocessableEntity, "needs a reason")
	record := decode[api.Event](admin.postJSON(path, `{"reason": "It shows a password"}`).is(http.StatusOK))
	if record.Action != "redact" || record.Actor != "ada" || record.Reason != "It shows a password" {
		t.Errorf("the redaction is recorded as %+v", record)
	}
	for _, was := range events {
		is := decode[api.Event](admin.get(fmt.Sprintf("/api/v1/audit/%d", was.ID)).lacks("unknowable"))
		if is.RedactedBy != record.ID || is.Hash != was.Hash || is.Actor != was.Actor || is.Commit != was.Commit {
			t.Errorf("event %d was %+v, and is %+v", was.ID, was, is)
		}
	}
	admin.get("/api/v1/changes/" + landed.ID).is(http.StatusOK).lacks("unknowable")
	admin.get("/changes/"+landed.ID).is(http.StatusOK, "has redacted").lacks("unknowable", "No comments or annotations lost")
	admin.get("/api/v1/changes/" + first.ID).is(http.StatusOK).lacks("unknowable")
	admin.postJSON(path, `{"reason": "Again"}`).is(http.StatusUnprocessableEntity, "redacted already")
	admin.postJSON(fmt.Sprintf("/audit/%d/redact", record.ID), `{"reason": "Hide it"}`).is(http.StatusUnprocessableEntity, "stay whole")
	if verdict := decode[api.Verification](admin.postJSON("/audit/verify", "")); !verdict.OK {
		t.Errorf("the log does not verify: %+v", verdict.Findings)
	}
	if reverted := admin.land(`{"revert": "` + landed.ID + `"}`); strings.Contains(s.remote.Read(t, "web.yaml"), "unknowable") {
		t.Errorf("the redacted change was not reverted by %s", reverted.Summary)
	}
}
