package handlers_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/repair"
	"github.com/intact/intact/web"
)

const (
	cared = `---
# Owned by ops.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    team: "shop"
    runbook: "wiki/web"
spec:
  replicas: 2   # one for each zone

  template:
    spec:
      containers:
        - name: app
          image: example.com/web:1.0
`
	// rewritten is cared with a new tag, after a round trip through JSON that also dropped the runbook.
	rewritten = `apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    team: shop
  name: web
  namespace: shop
spec:
  replicas: 2
  template:
    spec:
      containers:
      - image: example.com/web:1.1
        name: app
`
	runbook = "    runbook: \"wiki/web\"\n"
)

func (s *site) index() {
	s.t.Helper()
	s.refresh()
	s.check(s.watcher.CatchUp(s.t.Context()))
}

func (s *site) wantFile(path, want string) {
	s.t.Helper()
	if got := s.remote.Read(s.t, path); got != want {
		s.t.Errorf("%s is\n%s\nwant\n%s", path, got, want)
	}
}

func (a answer) offerID() string {
	a.t.Helper()
	match := regexp.MustCompile(`name="restore" value="([^"]+)"`).FindStringSubmatch(a.body)
	if match == nil {
		a.t.Fatalf("%s offers nothing:\n%s", a.path, a.main())
	}
	return match[1]
}

func TestRepairAfterALaterCommit(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": cared})
	s.index()
	damaging := s.remote.Commit(t, "Bump", map[string]string{"web.yaml": rewritten})
	s.remote.Commit(t, "Scale", map[string]string{"web.yaml": strings.Replace(rewritten, "replicas: 2", "replicas: 3", 1)})
	s.index()
	s.get("/damage").is(http.StatusOK, "1 damaging commit", "Bump").lacks("Scale")
	s.get("/damage?author=nobody").is(http.StatusOK, "No commit matches")
	s.get("/audit?state=observed").is(http.StatusOK, "Bump", "Scale")
	s.get("/workload?id="+webID).is(http.StatusOK, "Roll back to this image, example.com/web:1.0")

	repaired := strings.NewReplacer("web:1.0", "web:1.1", "replicas: 2", "replicas: 3").Replace(cared)
	s.commit(s.post("/changes", "action", "repair", "commit", damaging).is(http.StatusOK, "No comments or annotations lost", "wiki/web"), "choosing", "true")
	s.wantFile("web.yaml", strings.Replace(repaired, runbook, "", 1))
	s.index()
	if list := decode[api.DamageList](s.get("/api/v1/damage")); len(list.Commits) != 1 || list.Commits[0].State != repair.PartlyRepaired || list.Commits[0].RepairedBy != "" || list.Indexed != 4 {
		t.Errorf("the damage is %+v", list)
	}

	s.post("/changes", "action", "repair", "commit", damaging).is(http.StatusOK, web.CommitURL(damaging))
	offer := s.get(web.CommitURL(damaging)).is(http.StatusOK, "# one for each zone", "no comment or layout left").offerID()
	s.commit(s.post("/changes", "action", "repair", "commit", damaging, "restore", offer), "choosing", "true", "restore", offer)
	s.wantFile("web.yaml", repaired)
	s.wantDamage("Bump: repaired")
}

func TestTickingAnOfferNeedsANewPreview(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": cared})
	damaging := s.remote.Commit(t, "Bump", map[string]string{"web.yaml": rewritten})
	preview := s.post("/changes", "action", "repair", "commit", damaging)
	next := s.post(preview.path+"/commit", "choosing", "true", "restore", preview.offerID()).is(http.StatusOK, `id="commit"`)
	s.wantFile("web.yaml", rewritten)
	s.commit(next, "choosing", "true", "restore", preview.offerID())
	s.wantFile("web.yaml", strings.Replace(cared, "web:1.0", "web:1.1", 1))
	s.post("/changes", "action", "repair", "commit", "main").is(http.StatusNotFound)
}

func (s *site) upload(upload op.Upload) answer {
	s.t.Helper()
	body, err := json.Marshal(op.Request{Operation: upload})
	s.check(err)
	return s.postJSON("/changes", string(body))
}

func TestUploadedFilesAreRepairedBeforeTheyAreCommitted(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": cared, "old.yaml": "a: 1\n"})
	base, added := s.remote.Tip(t), "b: 2\r\n"
	content := strings.Replace(rewritten, "    team: shop\n", "    runbook: wiki/web\n    team: shop\n", 1)
	s.remote.Commit(t, "Scale", map[string]string{"web.yaml": strings.Replace(cared, "replicas: 2", "replicas: 3", 1)})
	upload := op.Upload{Base: base, Files: []op.UploadedFile{{Path: "web.yaml", Content: &content}, {Path: "new/b.yaml", Content: &added}}}
	s.upload(upload).is(http.StatusUnprocessableEntity, "since the base commit")

	upload.Repair = true
	proposed := decode[api.Change](s.upload(upload).is(http.StatusCreated))
	s.postJSON("/changes/"+proposed.ID+"/commit", "").is(http.StatusOK)
	repaired := strings.NewReplacer("web:1.0", "web:1.1", "replicas: 2", "replicas: 3").Replace(cared)
	s.wantFile("web.yaml", repaired)
	s.wantFile("new/b.yaml", added)

	proposed = decode[api.Change](s.upload(op.Upload{Base: s.remote.Tip(t), Files: upload.Files[:1]}).is(http.StatusCreated))
	s.postJSON("/changes/"+proposed.ID+"/commit", "").is(http.StatusConflict, "loss-not-accepted")
	page := s.get(web.ChangeURL(proposed.ID)).is(http.StatusOK, "Repair before committing")
	s.commit(s.post(page.path+"/revise", "repair", "true").is(http.StatusOK, "No comments or annotations lost"))
	s.wantFile("web.yaml", strings.Replace(cared, "web:1.0", "web:1.1", 1))
}

func TestUploadIsHeldToTheRules(t *testing.T) {
	t.Parallel()
	locked := deployment("shop", "web", "  annotations: {fluxcd.io/locked: \"true\"}\n")
	s := newSite(t, map[string]string{"web.yaml": locked})
	for _, test := range []struct {
		file   op.UploadedFile
		status int
	}{
		{op.UploadedFile{Path: "web.yaml", Content: new(strings.Replace(locked, "web:1.0", "web:2", 1))}, http.StatusConflict},
		{op.UploadedFile{Path: "web.yaml", Delete: true}, http.StatusConflict},
		{op.UploadedFile{Path: "web.yaml"}, http.StatusUnprocessableEntity},
		{op.UploadedFile{Path: "a.yaml", Content: new("a: b: c\n")}, http.StatusUnprocessableEntity},
		{op.UploadedFile{Path: "../a.yaml", Content: new("a: 1\n")}, http.StatusUnprocessableEntity},
		{op.UploadedFile{Path: ".github/workflows/ci.yaml", Content: new("a: 1\n")}, http.StatusUnprocessableEntity},
		{op.UploadedFile{Path: "run.sh", Content: new("a: 1\n")}, http.StatusUnprocessableEntity},
		{op.UploadedFile{Path: "web.yaml", Content: &locked}, http.StatusOK},
	} {
		s.upload(op.Upload{Base: s.remote.Tip(t), Files: []op.UploadedFile{test.file}}).is(test.status)
	}
}

func TestUploadRefusesAHiddenValueAndAPathInsideAFile(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: key\nstringData:\n  a: sesame\n"})
	shown := decode[api.File](s.get("/api/v1/files?path=secret.yaml")).Content
	s.postJSON("/changes", s.uploading("secret.yaml", shown+"type: Opaque\n")).is(http.StatusUnprocessableEntity, "line 6", "only stands for")
	s.postJSON("/changes", s.uploading("secret.yaml/web.yaml", deployment("shop", "web", ""))).is(http.StatusUnprocessableEntity, "is a file")
}

func TestRepairFollowsALaterRename(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneWorkload())
	damaged := strings.TrimPrefix(deployment("shop", "web", ""), "# Owned by ops.\n")
	commit := s.remote.Commit(t, "Rewrite", map[string]string{"web.yaml": damaged})
	s.remote.Commit(t, "Copy", map[string]string{"apps/web.yaml": damaged})
	s.remote.Remove(t, "Remove", "web.yaml")
	s.land(`{"repair": {"commit": "` + commit + `"}}`)
	if got := s.remote.Read(t, "apps/web.yaml"); got != deployment("shop", "web", "") {
		t.Errorf("the file is\n%s", got)
	}
}
