package handlers_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/web"
)

const (
	handwritten = `# Owned by ops.
apiVersion: apps/v1
kind: Deployment
metadata:
    name: web
    namespace: "shop"

spec:
    replicas: 2   # one for each zone

    template:
        spec:
            containers:
                # The shop itself.
                - name: app
                  image: example.com/web:1.0
`
	// Three tools then release it in turn, and each loses something more.
	reindented = `# Owned by ops.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: "shop"
spec:
  replicas: 2 # one for each zone
  template:
    spec:
      containers:
        # The shop itself.
        - name: app
          image: example.com/web:1.1
`
	stripped = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: "shop"
spec:
  replicas: 2
  template:
    spec:
      containers:
      - name: app
        image: example.com/web:1.2
`
	sorted = `apiVersion: apps/v1
kind: Deployment
metadata:
   name: web
   namespace: shop
spec:
   replicas: 2
   template:
      spec:
         containers:
         -  image: example.com/web:1.3
            name: app
`
)

func handwrittenAt(tag string) string { return strings.Replace(handwritten, "web:1.0", "web:"+tag, 1) }

func (s *site) push(message, content string) string {
	return s.remote.Commit(s.t, message, map[string]string{"web.yaml": content})
}

// wantDamage takes the subject and state of each damaging commit, newest first.
func (s *site) wantDamage(want ...string) []api.Commit {
	s.t.Helper()
	s.index()
	commits := decode[api.DamageList](s.get("/api/v1/damage")).Commits
	var got []string
	for _, commit := range commits {
		got = append(got, commit.Subject+": "+string(commit.State))
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("the damage is %q, want %q", got, want)
	}
	return commits
}

// repair commits the repair of a commit, unless there is nothing to do.
func (s *site) repair(commit string) {
	s.t.Helper()
	s.index()
	if proposed := decode[api.Change](s.postJSON("/changes", `{"repair": {"commit": "`+commit+`"}}`)); proposed.State != api.Unchanged {
		s.postJSON("/changes/"+proposed.ID+"/commit", "").is(http.StatusOK)
	}
}

func (s *site) revertByHand(commit string) {
	dir := s.remote.Clone(s.t)
	gittest.Run(s.t, dir, "revert", "--no-commit", commit)
	gittest.Run(s.t, dir, "commit", "-m", "Revert")
	gittest.Run(s.t, dir, "push")
}

func TestRepairsInAnyOrderEndInTheSameBytes(t *testing.T) {
	t.Parallel()
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		t.Run(fmt.Sprint(order), func(t *testing.T) {
			t.Parallel()
			s := newSite(t, map[string]string{"web.yaml": handwritten})
			commits := []string{s.push("Reindent", reindented), s.push("Strip", stripped), s.push("Sort", sorted)}
			s.wantDamage("Sort: not-repaired", "Strip: not-repaired", "Reindent: not-repaired")
			for _, i := range order {
				s.repair(commits[i])
			}
			s.wantFile("web.yaml", handwrittenAt("1.3"))
			s.wantDamage("Sort: repaired", "Strip: repaired", "Reindent: repaired")
		})
	}
}

func TestRepairsInEitherOrderWhenOneToolOverwritesAnothersLayout(t *testing.T) {
	t.Parallel()
	const before = "# Ours.\ntag: 1\nsecurity: { user: 1 }\nlimits: { cpu: 1 }\nports:\n  - 80\n  - 443\n"
	for name, versions := range map[string][2]string{
		"with a third": {
			"# Ours.\ntag: 2\nsecurity: {user: 1}\nlimits: {cpu: 1}\nports:\n  - 80\n  - 443\n",
			"tag: 3\nsecurity:\n  user: 1\nlimits:\n  cpu: 1\nports:\n  - 80\n  - 443\n",
		},
		"with the first": {
			"# Ours.\ntag: 2\nsecurity: { user: 1 }\nlimits: { cpu: 1 }\nports:\n- 80\n- 443\n",
			"tag: 3\nsecurity: {user: 1}\nlimits: {cpu: 1}\nports:\n  - 80\n  - 443\n",
		},
	} {
		for first := range 2 {
			t.Run(fmt.Sprint(name, first), func(t *testing.T) {
				t.Parallel()
				s := newSite(t, map[string]string{"web.yaml": before})
				commits := []string{s.push("Older", versions[0]), s.push("Newer", versions[1])}
				s.repair(commits[first])
				s.repair(commits[1-first])
				s.wantFile("web.yaml", strings.Replace(before, "tag: 1", "tag: 3", 1))
				s.wantDamage("Newer: repaired", "Older: repaired")
			})
		}
	}
}

func TestRepairLeavesEarlierDamageAsItFindsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": handwritten})
	s.push("Reindent", reindented)
	strip := s.push("Strip", stripped)
	s.repair(strip)
	s.wantFile("web.yaml", strings.Replace(reindented, "web:1.1", "web:1.2", 1))
	s.wantDamage("Strip: repaired", "Reindent: not-repaired")

	s = newSite(t, map[string]string{"web.yaml": handwritten})
	s.push("Reindent", reindented)
	strip = s.push("Strip", stripped)
	s.push("Indent by hand", strings.NewReplacer("# Owned by ops.\n", "", "   # one for each zone", "", "                # The shop itself.\n", "").Replace(handwrittenAt("1.2")))
	s.repair(strip)
	s.wantFile("web.yaml", handwrittenAt("1.2"))
}

func TestRepairedIsDerivedFromTheTip(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": handwritten})
	damaging := s.push("Strip", stripped)
	s.wantDamage("Strip: not-repaired")
	s.repair(damaging)
	repaired := s.remote.Tip(t)
	if commits := s.wantDamage("Strip: repaired"); commits[0].RepairedBy == "" {
		t.Error("the repair is not named")
	}
	s.push("Release", handwrittenAt("2.0"))
	s.wantDamage("Strip: repaired")

	s.remote.Git(t, "update-ref", "refs/heads/main", repaired)
	s.revertByHand(repaired)
	if commits := s.wantDamage("Revert: not-repaired", "Strip: not-repaired"); commits[1].RepairedBy != "" {
		t.Error("a reverted repair is named")
	}

	s.remote.Git(t, "update-ref", "refs/heads/main", damaging)
	s.wantDamage("Strip: not-repaired")
	s.get(web.CommitURL(damaging)).is(http.StatusOK, "Not repaired")

	s.push("Put the owner back", "# Owned by ops.\n"+stripped)
	s.wantDamage("Strip: partly-repaired")
	s.get("/damage").is(http.StatusOK, "Partly repaired")

	s.push("Repair in a folder", handwrittenAt("1.2"))
	if commits := s.wantDamage("Strip: repaired"); commits[0].RepairedBy != "" {
		t.Error("a repair that was dropped from the branch is named")
	}

	s.remote.Remove(t, "Retire", "web.yaml")
	s.wantDamage("Strip: superseded")
}

func TestRepairByHandIsNoDamage(t *testing.T) {
	t.Parallel()
	annotated := strings.Replace(stripped, "metadata:\n", "metadata:\n  annotations:\n    tool: was-here\n", 1)
	for name, c := range map[string]struct {
		repair func(s *site, damaging string)
		state  string
	}{
		"by git revert": {(*site).revertByHand, "repaired"},
		"after a later commit": {func(s *site, _ string) {
			s.push("Scale", strings.Replace(annotated, "replicas: 2", "replicas: 3", 1))
			s.push("Repair", strings.Replace(handwrittenAt("1.2"), "replicas: 2", "replicas: 3", 1))
		}, "repaired"},
		"after a rename": {func(s *site, _ string) {
			dir := s.remote.Clone(s.t)
			gittest.Run(s.t, dir, "mv", "web.yaml", "shop.yaml")
			gittest.Run(s.t, dir, "commit", "-m", "Rename")
			gittest.Run(s.t, dir, "push")
			s.remote.Commit(s.t, "Repair", map[string]string{"shop.yaml": handwrittenAt("1.2")})
		}, "repaired"},
		"in part": {func(s *site, _ string) {
			s.push("Repair", strings.Replace(annotated, "  annotations:\n    tool: was-here\n  name: web\n  namespace: \"shop\"\n",
				"    annotations:\n        tool: was-here\n    name: web\n    namespace: \"shop\"\n\n", 1))
		}, "partly-repaired"},
	} {
		for _, watched := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", watched ", watched), func(t *testing.T) {
				t.Parallel()
				s := newSite(t, map[string]string{"web.yaml": handwritten})
				if watched {
					s.index()
				}
				c.repair(s, s.push("Strip", annotated))
				s.wantDamage("Strip: " + c.state)
				tip := s.remote.Tip(t)
				if s.repair(tip); s.remote.Tip(t) != tip {
					t.Error("the repair was repaired")
				}
				s.get(web.CommitURL(s.remote.Tip(t))).is(http.StatusOK, "No damage", "Undoes earlier damage").lacks("Preview the repair")
			})
		}
	}
}

func TestDamageAfterARepairIsDamageAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": handwritten})
	first := s.push("First", reindented)
	s.push("Repair", handwrittenAt("1.1"))
	s.push("Second", strings.Replace(reindented, "web:1.1", "web:1.2", 1))
	s.push("Repair", handwrittenAt("1.2"))
	s.push("Third", strings.Replace(reindented, "web:1.1", "web:1.3", 1))
	s.wantDamage("Third: not-repaired", "Second: not-repaired", "First: not-repaired")
	s.repair(first)
	s.wantFile("web.yaml", handwrittenAt("1.3"))
	s.wantDamage("Third: repaired", "Second: repaired", "First: repaired")
}

func TestTypedTrailersHideNoDamage(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": handwritten})
	s.index()
	own := s.land(`{"operations": [{"action": "set-image", "workload": "` + webID + `", "image": "example.com/web:1.1"}]}`)
	copied := s.push("Copied\n\nIntact-Change: "+own.ID, reindented)
	claimed := s.push("Claimed\n\nIntact-Accept: comment\nIntact-Accept: format", stripped)
	s.wantDamage("Claimed: not-repaired", "Copied: not-repaired")
	s.get(web.CommitURL(claimed)).is(http.StatusOK, "one for each zone", "accepts comment, format")
	if commit := decode[api.Commit](s.get("/api/v1/commits/" + copied)); len(commit.Preview.Losses) == 0 || len(commit.Preview.Intended) > 0 {
		t.Errorf("the commit's losses are %+v, and %+v are intended", commit.Preview.Losses, commit.Preview.Intended)
	}
	events := decode[api.EventPage](s.get("/api/v1/audit?state=observed")).Events
	if len(events) != 2 || events[0].Losses == 0 || events[1].Losses == 0 {
		t.Errorf("the events are %+v", events)
	}
}

func TestDeletedApplicationIsShownApart(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": handwritten, "other.yaml": "a: 1\n"})
	retire := s.remote.Remove(t, "Retire", "web.yaml")
	s.wantDamage()
	s.get(web.CommitURL(retire)).is(http.StatusOK, "No damage", "on purpose", "web.yaml").lacks("Preview the repair", "No comments or annotations lost")
}

func TestCommitPageOffersRevert(t *testing.T) {
	t.Parallel()
	s := newSite(t, map[string]string{"web.yaml": handwritten})
	outside := s.push("Release", handwrittenAt("1.1"))
	s.index()
	s.get(web.CommitURL(outside)).is(http.StatusOK, `name="revert" value="`+outside+`"`)
	s.commit(s.post("/changes", "action", "revert", "revert", outside))
	s.wantFile("web.yaml", handwritten)
}
