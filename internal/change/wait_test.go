package change_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
)

const shortWait = 50 * time.Millisecond

func (w *world) impatient() context.Context { return change.WithWaitLimit(w.t.Context(), shortWait) }

func newRelayedWorld(t *testing.T) (w *world, relay *gittest.Relay) {
	w = newWorld(t, shop(), func(w *world) {
		server := httptest.NewServer(w.remote.Backend(t))
		t.Cleanup(server.Close)
		relay = gittest.NewRelay(t, server.Listener.Addr().String())
		w.location = "http://" + relay.Address + "/manifests.git"
	})
	return w, relay
}

func TestHungFetchKeepsTheProposalAndGoesOn(t *testing.T) {
	w, relay := newRelayedWorld(t)
	c := w.propose(do("automate", webID))
	tip := w.outside(files{"README.md": "Shop\n"})
	resume := relay.Hang(t, 0, false)
	for range 2 {
		_, err := w.Commit(w.impatient(), ops, c.ID, api.Confirmation{})
		wantError(t, err, change.ErrRemote)
		wantError(t, err, change.ErrSlowRemote)
		equal(t, "state", w.change(c.ID).State, model.StateProposed)
	}
	_, err := w.Refresh(w.impatient())
	wantError(t, err, change.ErrSlowRemote)

	resume()
	eventually(t, "the fetch that was left behind has ended", func() bool { return w.View().Tip == tip })
	w.commit(c.ID, model.StateCommitted)
	w.wantEvents(c.ID, "failed failed pushing committed")
}

func TestUnansweredPushIsSettledOnce(t *testing.T) {
	for name, arrives := range map[string]bool{"it arrives late": true, "it is lost": false} {
		t.Run(name, func(t *testing.T) {
			var server gitServer
			w := newWorld(t, shop(), server.serve)
			held := make(chan push, 100)
			server.onPush(func(p push) {
				held <- p
				<-p.abandoned
			})
			c := w.propose(do("automate", webID))
			// On a busy machine a short limit may pass before the push is reached.
			for limit := shortWait; len(held) == 0; limit *= 2 {
				if _, err := w.Commit(change.WithWaitLimit(t.Context(), limit), ops, c.ID, api.Confirmation{}); !errors.Is(err, change.ErrRemote) {
					must(t, err)
				}
			}
			c = w.change(c.ID)
			equal(t, "state", c.State, model.StatePushing)
			wantText(t, c.Note, "did not answer in time")

			if server.onPush(nil); arrives {
				(<-held).deliver()
			}
			must(t, w.Reconcile(t.Context()))
			equal(t, "tip", w.remote.Tip(t), c.CommitHash)
			equal(t, "state", w.change(c.ID).State, model.StateCommitted)
		})
	}
}

func TestSecondPersonGivesUpBehindAHungPush(t *testing.T) {
	var server gitServer
	w := newWorld(t, shop(), server.serve)
	first, second := w.propose(do("automate", webID)), w.propose(do("automate", cartID))
	entered, release, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	server.onPush(func(p push) {
		server.onPush(nil)
		close(entered)
		select {
		case <-release:
			p.pass()
		case <-t.Context().Done():
		}
	})
	go func() {
		_, err := w.Commit(t.Context(), ops, first.ID, api.Confirmation{})
		done <- err
	}()
	<-entered
	for _, service := range []*change.Service{w.Service, w.replica()} {
		_, err := service.Commit(w.impatient(), ops, second.ID, api.Confirmation{})
		wantError(t, err, change.ErrRemote)
		wantText(t, err.Error(), "an earlier commit is still waiting")

		// The change that is being pushed must not be called uncommitted.
		again, err := service.Commit(w.impatient(), ops, first.ID, api.Confirmation{})
		must(t, err)
		equal(t, "state", again.State, model.StatePushing)
	}
	close(release)
	must(t, <-done)
	w.commit(second.ID, model.StateCommitted)
	w.wantEvents(first.ID, "pushing committed")
}
