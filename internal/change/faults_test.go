package change_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func TestLostRace(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		winner          files
		state           model.ChangeState
		events, content string
	}{
		"to another file":  {files{"cart.yaml": cart + "# more\n"}, model.StateCommitted, "pushing pushing committed", replaced(web, "1.0.0", "2.0.0")},
		"to the same file": {files{"web.yaml": web + "# more\n"}, model.StateSuperseded, "pushing superseded", web + "# more\n"},
		"to a lock":        {files{"web.yaml": annotated(web, locked)}, model.StateFailed, "pushing refused", annotated(web, locked)},
	} {
		t.Run(name, func(t *testing.T) {
			var server gitServer
			w := newWorld(t, shop(), server.serve)
			server.onPush(func(p push) {
				server.onPush(nil)
				w.outside(test.winner)
				p.pass()
			})
			c := w.commit(w.propose(release(webID, "example.com/web:2.0.0")).ID, test.state)
			w.wantEvents(c.ID, test.events)
			w.wantFile("web.yaml", test.content)
			for path, content := range test.winner {
				w.wantFile(path, content)
			}
		})
	}
}

func TestEndlessRacesAreLeftToTheTimer(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	var races atomic.Int32
	server.onPush(func(p push) {
		w.outside(files{"count.txt": fmt.Sprint(races.Add(1))})
		p.pass()
	})
	c := w.commit(w.propose(do("automate", webID)).ID, model.StatePushing)
	wantText(t, c.Note, "keep landing first")
	server.onPush(nil)
	must(t, w.Reconcile(t.Context()))
	w.wantEvents(c.ID, strings.Repeat("pushing ", 9)+"committed")
	w.wantFile("web.yaml", annotated(web, automated))
	w.wantFile("count.txt", "8")
}

func TestUnreachableRemoteLeavesThePreviewOpen(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	c := w.propose(do("automate", webID))
	typed := api.Confirmation{Message: "Follow releases"}
	for _, down := range []*atomic.Bool{&server.down, &server.pushesDown} {
		down.Store(true)
		_, err := w.Commit(t.Context(), ops, c.ID, typed)
		wantError(t, err, change.ErrRemote)
		equal(t, "the error shows the password", strings.Contains(fmt.Sprint(err), gitPassword), false)
		equal(t, "state", w.change(c.ID).State, model.StateProposed)
		equal(t, "the view has an error", w.View().FetchError != nil, down == &server.down)
		equal(t, "workloads", len(w.View().Index.Workloads), 4)
		down.Store(false)
	}
	w.wantEvents(c.ID, "failed pushing failed")

	w.outside(files{"web.yaml": web + "# more\n"})
	next := w.commit(*w.confirm(c.ID, typed, model.StateSuperseded).SupersededBy, model.StateCommitted)
	equal(t, "message", next.Message, typed.Message)
	w.wantNowhere(gitPassword)
}

func TestDroppedReply(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	server.onPush(func(p push) {
		p.deliver()
		w.outside(files{"README.md": "Shop\n"})
	})
	c := w.commit(w.propose(do("automate", webID)).ID, model.StateCommitted)
	w.wantEvents(c.ID, "pushing committed")
	w.wantFile("web.yaml", annotated(web, automated))

	server.onPush(func(p push) {
		p.deliver()
		server.down.Store(true)
	})
	c = w.commit(w.propose(do("automate", cartID)).ID, model.StatePushing)
	wantText(t, c.Note, "not yet known")
	must(t, w.Reconcile(t.Context()))
	_, err := w.Discard(t.Context(), ops, c.ID)
	wantError(t, err, change.ErrClosed)
	w.wantEvents(c.ID, "pushing")

	server.down.Store(false)
	equal(t, "note", w.commit(c.ID, model.StateCommitted).Note, "")
	w.wantEvents(c.ID, "pushing committed")
	w.wantFile("cart.yaml", annotated(cart, automated))
	w.wantNowhere(gitPassword)
}

// crashWhilePushing confirms a change in a process that dies, as far as the database
// can tell, while its push is on the way. It returns the change as that leaves it.
func (w *world) crashWhilePushing(server *gitServer, id string, delivered bool) change.Change {
	db := w.openStore()
	doomed := w.start(db)
	server.onPush(func(p push) {
		db.Close()
		if delivered {
			p.pass()
		}
	})
	if _, err := doomed.Commit(w.t.Context(), ops, id, api.Confirmation{Message: "Hold for the sale"}); err == nil {
		w.t.Fatal("the commit outlived its database")
	}
	server.onPush(nil)
	w.wantEvents(id, "pushing")
	return w.change(id)
}

func TestCrashIsSettledByAFreshService(t *testing.T) {
	t.Parallel()
	lockedWeb := annotated(web, locked, lockedBy, `fluxcd.io/locked_msg: "sale"`)
	otherFile := func(w *world) { w.outside(files{"README.md": "Shop\n"}) }
	sameFile := func(w *world) { w.outside(files{"web.yaml": w.remote.Read(w.t, "web.yaml") + "# more\n"}) }
	rejectAll := func(w *world) { w.remote.Hook(w.t, "pre-receive", "echo frozen; exit 1") }
	for name, test := range map[string]struct {
		delivered       bool
		meanwhile       func(*world)
		events, content string
	}{
		"before the push":                     {false, func(*world) {}, "pushing committed", lockedWeb},
		"before the push, another file moved": {false, otherFile, "pushing pushing committed", lockedWeb},
		"before the push, the file moved":     {false, sameFile, "pushing superseded", web + "# more\n"},
		"before the push, a hook rejects":     {false, rejectAll, "pushing failed", web},
		"after the push":                      {true, rejectAll, "pushing committed", lockedWeb},
		"after the push, the file moved":      {true, sameFile, "pushing committed", lockedWeb + "# more\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var server gitServer
			w := newWorld(t, shop(), server.serve)
			id := w.propose(request(op.Step{Action: "lock", Workload: webID, Message: "sale"})).ID
			left := w.crashWhilePushing(&server, id, test.delivered)
			test.meanwhile(w)

			var group sync.WaitGroup
			for _, fresh := range []*change.Service{w.replica(), w.replica()} {
				group.Go(func() { wantError(t, fresh.Reconcile(t.Context()), nil) })
			}
			group.Wait()
			w.wantEvents(id, test.events)
			w.wantFile("web.yaml", test.content)
			settled, e := w.change(id), w.lastEvent()
			equal(t, "the recorded commit is the one that landed", settled.CommitHash == left.CommitHash, test.events == "pushing committed")
			equal(t, "event", []string{e.Actor, e.Message, e.Reason}, []string{ops.Name, "Hold for the sale", "sale"})
			if settled.SupersededBy != nil {
				equal(t, "the successor's message", w.change(*settled.SupersededBy).Message, "Hold for the sale")
			}
		})
	}
}

func TestCrashWhileCreatingOrDeletingAFile(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	tree := w.git("rev-parse", "main^{tree}")
	for _, action := range []model.Action{"lock", "unlock"} {
		left := w.crashWhilePushing(&server, w.propose(do(action, proxyID)).ID, false)
		must(t, w.replica().Reconcile(t.Context()))
		equal(t, "tip", w.remote.Tip(t), left.CommitHash)
		w.refresh()
	}
	equal(t, "tree", w.git("rev-parse", "main^{tree}"), tree)
}

func TestPushThatArrivesAfterItsRepeatWasRefused(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	delayed := make(chan push, 1)
	server.onPush(func(p push) { delayed <- p })
	c := w.commit(w.propose(do("automate", webID)).ID, model.StatePushing)
	server.onPush(nil)
	w.remote.Hook(t, "pre-receive", "echo busy with another push; exit 1")
	must(t, w.Reconcile(t.Context()))
	w.wantEvents(c.ID, "pushing failed")

	w.remote.Hook(t, "pre-receive", "")
	(<-delayed).deliver()
	w.refresh()
	must(t, w.Reconcile(t.Context()))
	w.wantEvents(c.ID, "pushing failed committed")
	w.wantFile("web.yaml", annotated(web, automated))
}

func (w *world) cutLockHolders() {
	w.query("SELECT pg_terminate_backend(pid)::text FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory' AND datname = current_database()")
}

// A connection that is cut takes the repository's lock with it, while its holder works on.
func TestReplicaOvertakesOneThatLostItsLock(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	c, replica := w.propose(do("automate", webID)), w.replica()
	overtaken := make(chan struct{})
	server.onPush(func(p push) {
		defer close(overtaken)
		server.onPush(nil)
		w.cutLockHolders()
		w.outside(files{"README.md": "Shop\n"})
		wantError(t, replica.Reconcile(t.Context()), nil)
		p.pass()
	})
	result := w.commit(c.ID, model.StateCommitted)
	<-overtaken
	equal(t, "commit", result.CommitHash, w.remote.Tip(t))
	w.wantEvents(c.ID, "pushing pushing committed")
}

func TestReplicaLandsWhatOneThatLostItsLockGaveUp(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	c, replica := w.propose(do("automate", webID)), w.replica()
	repeating, givenUp := make(chan struct{}), make(chan struct{})
	var settling sync.WaitGroup
	server.onPush(func(first push) {
		server.onPush(func(repeat push) {
			close(repeating)
			<-givenUp
			repeat.pass()
		})
		w.cutLockHolders()
		settling.Go(func() { wantError(t, replica.Reconcile(t.Context()), nil) })
		<-repeating
		first.pass()
	})
	w.remote.Hook(t, "pre-receive", `rm "$0"; echo busy; exit 1`)
	_, err := w.Commit(t.Context(), ops, c.ID, api.Confirmation{})
	close(givenUp)
	settling.Wait()
	must(t, err)
	w.wantEvents(c.ID, "pushing failed committed")
	w.wantFile("web.yaml", annotated(web, automated))
}

func TestBranchHeldByAnotherPush(t *testing.T) {
	w := newWorld(t, shop())
	held := filepath.Join(w.remote.Path, "refs", "heads", "main.lock")
	must(t, os.WriteFile(held, nil, 0o600))
	briefly := w.commit(w.propose(do("automate", webID)).ID, model.StatePushing)
	must(t, os.Remove(held))
	w.outside(files{"README.md": "Shop\n"})
	must(t, w.Reconcile(t.Context()))
	w.wantEvents(briefly.ID, "pushing pushing committed")

	must(t, os.WriteFile(held, nil, 0o600))
	forGood := w.commit(w.propose(do("automate", cartID)).ID, model.StatePushing)
	must(t, w.Reconcile(t.Context()))
	w.wantEvents(forGood.ID, "pushing failed")
	wantText(t, w.change(forGood.ID).Note, "main.lock")
}

// run starts a service's background work, and returns what ends it.
func run(t *testing.T, service *change.Service) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	group.Go(func() { service.Run(ctx, 50*time.Millisecond) })
	return func() { cancel(); group.Wait() }
}

func TestRunPollsSettlesAndExpires(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	left := w.crashWhilePushing(&server, w.propose(do("automate", webID)).ID, false)
	forgotten := w.propose(do("automate", cartID))
	w.query("UPDATE changes SET created_at = now() - interval '8 days' RETURNING id")
	fresh := w.replica()
	defer run(t, fresh)()
	eventually(t, "the push is settled", func() bool { return w.change(left.ID).State == model.StateCommitted })
	eventually(t, "the preview expires", func() bool { return w.change(forgotten.ID).State == model.StateDiscarded })

	server.down.Store(true)
	eventually(t, "the outage is logged", func() bool { return strings.Contains(w.log.String(), "cannot fetch") })
	tip := w.outside(files{"search.yaml": deployment("search")})
	server.down.Store(false)
	eventually(t, "the outside push shows", func() bool { return fresh.View().Tip == tip })
	view := fresh.View()
	equal(t, "workloads", len(view.Index.Workloads), 5)
	must(t, view.FetchError)
	w.wantNowhere(gitPassword)
}

func TestRunStopsWhileTheRemoteHangs(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	left := w.crashWhilePushing(&server, w.propose(do("automate", webID)).ID, false)
	hanging, hungUp := make(chan struct{}), make(chan bool, 1)
	server.onPush(func(p push) {
		server.onPush(nil)
		close(hanging)
		select {
		case <-p.abandoned:
			hungUp <- true
		case <-time.After(time.Minute):
			hungUp <- false
		}
	})
	stop := run(t, w.Service)
	<-hanging
	stop()
	equal(t, "the service hung up", <-hungUp, true)
	w.commit(left.ID, model.StateCommitted)
}

func TestFilesPastTheLimitsAreProblems(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	content := files{
		"huge.yaml": strings.Repeat("# "+strings.Repeat("x", 1021)+"\n", 16<<10+1),
		"deep.yaml": strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"bomb.yaml": bomb.String(),
		"loop.yaml": "a: &a [*a]\n",
		"wide.yaml": "\xff\xfea\x00:\x00",
		"web.yaml":  web,
	}
	w := newWorld(t, content)
	var problems []string
	for _, problem := range w.View().Index.Problems {
		problems = append(problems, problem.File)
	}
	equal(t, "problems", problems, []string{"bomb.yaml", "deep.yaml", "huge.yaml", "loop.yaml", "wide.yaml"})
	edit := func(path, text string) op.Request {
		return op.Request{Operation: op.Edit{Path: path, Base: w.View().Tip, Content: text}}
	}
	w.wantRefusal(edit("huge.yaml", "a: 1\n"), model.ReasonRefused, "16 MiB")
	w.wantRefusal(edit("wide.yaml", "a: 1\n"), model.ReasonRefused, "UTF-16")
	for _, path := range []string{"huge.yaml", "deep.yaml", "bomb.yaml", "loop.yaml"} {
		w.wantRefusal(edit("web.yaml", content[path]), model.ReasonRefused, "web.yaml")
	}
	w.wantRefusal(do("lock", cartID), model.ReasonNotFound, "huge.yaml")
	w.applyWithLoss(edit("loop.yaml", "a: []\n"))
	w.apply(do("automate", webID))
	w.wantFile("web.yaml", annotated(web, automated))
}
