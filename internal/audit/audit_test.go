package audit_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/audit"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/gitrepo/gittest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
)

func TestUntamperedLogPasses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.want(w.verify())
	w.release(1)
	w.remote.Commit(t, "Mention\n\nIntact-Change: in the body\n\nis no trailer.", map[string]string{"notes.txt": "a"})
	w.watch()
	report := w.verify()
	w.want(report)
	last, err := w.db.Event(t.Context(), 3)
	w.check(err)
	if report.Events != 3 || report.Commits != 3 || report.Head != (api.AuditHead{ID: 3, Hash: last.Hash}) {
		t.Errorf("the report is %+v", report)
	}
}

func TestTamperingIsFoundAndCannotBeAcknowledged(t *testing.T) {
	t.Parallel()
	for statement, want := range map[string]string{
		`UPDATE audit_events SET actor = 'other' WHERE id = 2`:                         "altered-event 2",
		`UPDATE audit_events SET patch = 'other' WHERE id = 4`:                         "altered-event 4",
		`UPDATE audit_events SET hash = 'other' WHERE id = 2`:                          "altered-event 2",
		`UPDATE audit_events SET workloads = '{NULL}', time = 'infinity' WHERE id = 1`: "altered-event 1",
		`DELETE FROM audit_events WHERE id = 1`:                                        "missing-event 1",
		`DELETE FROM audit_events WHERE id = 3`:                                        "missing-event 3",
	} {
		t.Run(statement, func(t *testing.T) {
			w := newWorld(t)
			w.release(1)
			w.release(2)
			w.tamper(statement)
			w.want(w.verify(), want)
			w.want(w.acknowledge(), want)
		})
	}
}

func TestEventReplacedWithItsHashBreaksTheLink(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	login := func(actor string) {
		w.check(w.db.Record(t.Context(), store.Event{Actor: actor, Action: change.ActionLogin, State: model.StateRecorded}))
	}
	login("first")
	login("second")
	w.tamper(`CREATE TABLE kept AS SELECT * FROM audit_events WHERE id = 2; DELETE FROM audit_events`)
	login("other")
	w.tamper(`INSERT INTO audit_events SELECT * FROM kept`)
	w.want(w.verify(), "broken-link 2")
}

func TestCutTail(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release(1)
	cut := w.release(2).CommitHash
	w.tamper(`DELETE FROM audit_events WHERE id > 2`)
	w.want(w.verify(), "missing-event "+cut, "unrecorded-commit "+cut)
	w.want(w.acknowledge(), "missing-event "+cut)
}

func TestForcePush(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	kept, dropped := w.release(1).CommitHash, w.release(2).CommitHash
	w.watch()
	w.forcePush(kept)
	w.want(w.verify(), "rewrite "+dropped, "missing-commit 4 "+dropped)
	w.watch()
	w.want(w.verify(), "rewrite 5 "+dropped, "missing-commit 4 "+dropped)

	report := w.acknowledge()
	w.want(report)
	event, err := w.db.Event(t.Context(), report.Head.ID)
	w.check(err)
	if report.Acknowledged != 2 || event.Action != change.ActionAcknowledge || event.Actor != "admin" || event.Reason == "" ||
		event.Detail != "rewrite "+dropped+"\nmissing-commit "+dropped {
		t.Errorf("the report is %+v, and the event %+v", report, event)
	}
	if again := w.acknowledge(); again.Head != report.Head {
		t.Error("acknowledging nothing wrote an event")
	}

	later := w.release(3).CommitHash
	w.forcePush(kept)
	w.want(w.verify(), "missing-commit 8 "+later)
}

func TestAcknowledgementCoversOneRewriteWheneverItIsRecorded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	base := w.remote.Tip(t)
	dropped := w.remote.Commit(t, "Outside", map[string]string{"notes.txt": "a"})
	w.watch()
	w.forcePush(base)
	w.want(w.verify(), "rewrite "+dropped)
	w.want(w.acknowledge())
	w.watch()
	w.want(w.verify())

	w.forcePush(dropped)
	w.watch()
	w.want(w.verify())
	w.forcePush(base)
	w.want(w.verify(), "rewrite "+dropped)
	w.watch()
	w.want(w.verify(), "rewrite 4 "+dropped)
}

func TestForgedTrailers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	copied, invented := w.claim(w.release(1).ID), w.claim("\x1b[2J\xff")
	w.watch()
	report := w.verify()
	w.want(report, "unrecorded-commit "+invented, "unrecorded-commit "+copied)
	if strings.Contains(report.Findings[0].Message, "\x1b") {
		t.Errorf("the message is %q", report.Findings[0].Message)
	}
	w.want(w.acknowledge())
	later := w.claim("later")
	w.want(w.verify(), "unrecorded-commit "+later)
}

func TestCommitsBehindAMergeCount(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	dir := w.remote.Clone(t)
	w.release(1)
	forged := w.claim("forged")
	w.watch()
	gittest.Run(t, dir, "commit", "--allow-empty", "-m", "Mine")
	gittest.Run(t, dir, "pull", "--no-rebase", "--no-edit")
	gittest.Run(t, dir, "push")
	w.want(w.verify(), "unrecorded-commit "+forged)
	w.watch()
	w.want(w.verify(), "unrecorded-commit "+forged)
}

func TestCommitOfAnotherBranchIsAccountedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.remote.Git(t, "branch", "production", w.release(1).CommitHash)
	w.verified = []*change.Service{w.service("production")}
	w.want(w.verify())
}

func TestPushingChangeAccountsForItsOwnCommitOnly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	proposed, err := w.propose(1)
	w.check(err)
	own, other := w.claim(proposed.ID), w.claim(proposed.ID)
	w.want(w.verify(), "unrecorded-commit "+other, "unrecorded-commit "+own)
	w.advance(proposed.ID, model.StatePushing, own)
	w.want(w.verify(), "unrecorded-commit "+other)
	w.advance(proposed.ID, model.StateFailed, own)
	w.want(w.verify(), "unrecorded-commit "+other)
	w.tamper(`UPDATE changes SET settled_at = now() - interval '2 hours'`)
	w.want(w.verify(), "unrecorded-commit "+other, "unrecorded-commit "+own)
}

func TestPullRequestsLandUnderNewHashes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	inReview := func(tag int) string {
		proposed, err := w.propose(tag)
		w.check(err)
		w.advance(proposed.ID, model.StateInReview, strings.Repeat("a", 40))
		return proposed.ID
	}
	rebased, squashed := inReview(1), inReview(2)
	forged, landed := w.claim(rebased), w.claim(rebased)
	report := w.verify()
	if w.want(report); report.Pending != 2 {
		t.Errorf("%d commits are pending", report.Pending)
	}
	w.advance(rebased, model.StateCommitted, landed)
	w.advance(squashed, model.StateCommitted, w.remote.Commit(t, "Squashed", map[string]string{"notes.txt": "a"}))
	w.want(w.verify(), "unrecorded-commit "+forged)
}

func TestUnfetchedRepositoryIsAFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.release(1)
	w.check(os.Rename(w.remote.Path, w.remote.Path+".away"))
	w.want(w.verify(), "unfetched")
	w.want(w.acknowledge(), "unfetched")
}

func TestFindingsPastTheCapAreCountedAndAcknowledged(t *testing.T) {
	t.Parallel()
	const forged = 620
	w := newWorld(t)
	w.claimMany(forged)
	if report := w.verify(); len(report.Findings) != api.MaxFindings || report.Omitted != forged-api.MaxFindings {
		t.Errorf("%d findings are listed, and %d omitted", len(report.Findings), report.Omitted)
	}
	report := w.acknowledge()
	if w.want(report); report.Acknowledged != forged {
		t.Errorf("%d findings are acknowledged", report.Acknowledged)
	}
}

func TestAcknowledgementNeedsAReason(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	forged := w.claim("forged")
	for _, reason := range []string{" \n", strings.Repeat("a", 5000)} {
		if _, err := audit.Acknowledge(t.Context(), w.db, w.verified, change.Unlimited("admin", ""), api.Acknowledgement{Reason: reason}); !errors.Is(err, audit.ErrReason) {
			t.Errorf("the error is %v", err)
		}
	}
	w.want(w.verify(), "unrecorded-commit "+forged)
}

func TestNoFindingWhileCommitsAreMade(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.verified = []*change.Service{w.service("main")}
	done := make(chan error, 1)
	go func() {
		var failures error
		for tag := 1; tag <= 15; tag++ {
			_, err := w.tryRelease(tag)
			failures = errors.Join(failures, err, w.watcher.CatchUp(t.Context()))
		}
		done <- failures
	}()
	for len(done) == 0 {
		w.want(w.verify())
	}
	w.check(<-done)
	if report := w.verify(); report.Commits != 16 {
		t.Errorf("the report is %+v", report)
	}
}

// BenchmarkVerify reads a million events, whose made-up hashes are each a finding.
func BenchmarkVerify(b *testing.B) {
	const events = 1_000_000
	w := newWorld(b)
	w.tamper(fmt.Sprintf(`
		INSERT INTO audit_events (id, time, actor, action, state, change_id, commit_hash, summary, message, reason, detail,
			workloads, files, losses, loss_accepted, patch, previous_hash, hash)
		SELECT n, now(), 'ops', 'login', 'recorded', '', '', '', '', '', '', '{}', '{}', 0, false, repeat('x', 200)::bytea, n - 1, n
		FROM generate_series(1, %d) AS n`, events))
	for b.Loop() {
		if report := w.verify(); report.Events != events {
			b.Fatalf("%d events were read", report.Events)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapSys)/(1<<20), "MiB-heap")
}
