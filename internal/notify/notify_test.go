package notify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/notify"
	"github.com/intact/intact/store"
)

func TestEachTargetGetsItsTopics(t *testing.T) {
	w, all, some := newWorld(t), newReceiver(t), newReceiver(t)
	w.release("the past")
	narrow := generic("some", some.URL)
	narrow.Topics, narrow.Repositories = []notify.Topic{notify.Damage, notify.Failure}, []string{"fleet"}
	n := w.start(generic("all", all.URL), narrow)
	for _, event := range []store.Event{
		{Summary: "lock", State: model.StateCommitted, Action: "lock"},
		{Summary: "pushing", State: model.StatePushing, Action: "set-image"},
		{Summary: "refused", State: model.StateRefused, Action: "set-image"},
		{Summary: "login", State: model.StateRecorded, Action: "login"},
		{Summary: "harmless", State: model.StateObserved, CommitHash: "a"},
		{Summary: "rollback", State: model.StateCommitted, Action: "rollback"},
		{Summary: "promote", State: model.StateCommitted, Action: "promote"},
		{Summary: "awaiting", State: model.StateAwaiting},
		{Summary: "review", State: model.StateInReview},
		{Summary: "elsewhere", State: model.StateFailed, RepositoryID: w.register("other")},
		{Summary: "damage", State: model.StateObserved, CommitHash: "b", Losses: 1},
		{Summary: "failed", State: model.StateFailed},
		{Summary: "rewrite", State: model.StateRecorded, Action: "rewrite"},
	} {
		event.ChangeID = event.Summary
		w.record(event)
	}
	w.wantSummaries(n, 0, all, "rollback", "promote", "awaiting", "review", "elsewhere", "damage", "failed", "rewrite")
	w.wantSummaries(n, 1, some, "damage", "failed", "rewrite")
}

func TestOfferIsAnnouncedOnceThoughRenewed(t *testing.T) {
	w, r := newWorld(t), newReceiver(t)
	w.offer("past", "staging.yaml", "web:1")
	n := w.start(generic("hook", r.URL))
	w.offer("past renewed", "staging.yaml", "web:1")
	w.offer("new", "staging.yaml", "web:2")
	w.wantSummaries(n, 0, r, "new")
	w.exec(`UPDATE changes SET state = 'superseded', settled_at = now()`)
	w.offer("new renewed", "staging.yaml", "web:2")
	w.offer("other overlay", "production.yaml", "web:2")
	w.wantSummaries(n, 0, r, "new", "other overlay")
	if body := string(r.requests()[0].body); !strings.Contains(body, `"url":"https://intact.example.com/ops/changes/new"`) {
		t.Errorf("the body is %s", body)
	}
}

func TestReplicasAndRestartsNeitherLoseNorDouble(t *testing.T) {
	w, r := newWorld(t), newReceiver(t)
	target := generic("hook", r.URL)
	first := w.notifier(target)
	stop := w.run(first)
	w.release("before")
	want := []string{"before"}
	w.wantSummaries(first, 0, r, want...)
	stop()
	for i := range 250 {
		if w.record(store.Event{State: model.StateRecorded, Action: "login"}); i%20 == 0 {
			want = append(want, fmt.Sprint(i))
			w.release(fmt.Sprint(i))
		}
	}
	w.start(target)
	w.wantSummaries(w.start(target), 0, r, want...)
}

func TestCursorStaysWhenJobsCannotBeQueued(t *testing.T) {
	w, r := newWorld(t), newReceiver(t)
	n := w.start(generic("hook", r.URL))
	w.exec(`ALTER TABLE river_job ADD CONSTRAINT closed CHECK (false)`)
	w.release("event")
	w.offer("offer", "web.yaml", "web:2")
	w.await("the failure", func() bool { return strings.Contains(w.logged(), "cannot queue notifications") })
	w.exec(`ALTER TABLE river_job DROP CONSTRAINT closed`)
	w.wantSummaries(n, 0, r, "event", "offer")
}

func TestDeliveryThatACrashCutShortIsRepeated(t *testing.T) {
	for name, leftAs := range map[string]string{
		"running":                     `state = 'running', finalized_at = NULL`,
		"discarded by another client": `state = 'discarded'`,
	} {
		t.Run(name, func(t *testing.T) {
			w, r := newWorld(t), newReceiver(t)
			n := w.notifier(generic("hook", r.URL))
			stop := w.run(n)
			w.release("once")
			w.wantSummaries(n, 0, r, "once")
			stop()
			w.exec(`UPDATE river_job SET attempted_at = now() - interval '5 minutes', ` + leftAs)
			w.wantSummaries(w.start(generic("hook", r.URL)), 0, r, "once", "once")
		})
	}
}

func TestTargetsAreChecked(t *testing.T) {
	good := generic("hook", "http://127.0.0.1")
	for want, spoil := range map[string]func(*notify.Target){
		"needs a name":      func(t *notify.Target) { t.Name = "" },
		"slack or generic":  func(t *notify.Target) { t.Format = "mail" },
		"needs a url":       func(t *notify.Target) { t.URL = nil },
		"needs a secret":    func(t *notify.Target) { t.Secret = nil },
		"remove the secret": func(t *notify.Target) { t.Format = notify.Slack },
		`no topic "all"`:    func(t *notify.Target) { t.Topics = []notify.Topic{"all"} },
		`are named "hook"`:  func(*notify.Target) {},
	} {
		bad := good
		spoil(&bad)
		if _, err := notify.New(t.Context(), notify.Config{Targets: []notify.Target{good, bad}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
