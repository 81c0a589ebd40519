package change_test

import (
	"fmt"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
)

// TestEachStepFailsInTurn breaks the first exchange with Postgres or git, then in a new change the second, and so
// on until a change gets through untouched. So a step that is added to the path is covered too.
func TestEachStepFailsInTurn(t *testing.T) {
	t.Parallel()
	for name, path := range map[string]faultPath{
		"confirm":                   {outsider: true},
		"recover before the push":   {recovery: true},
		"recover after the push":    {recovery: true, arrived: true},
		"recover after a lost race": {recovery: true, outsider: true},
	} {
		for _, fault := range []fault{requestLost, replyLost, forGood} {
			t.Run(name+"/"+string(fault), func(t *testing.T) {
				b := newFaultBench(t)
				step := 1
				for b.run(path, fault, step) >= step && !t.Failed() {
					step++
				}
				if t.Failed() {
					t.Fatalf("at step %d", step)
				}
				// The lock, a fetch and a transaction at least.
				if t.Logf("%d steps", step-1); step < 8 {
					t.Error("the wire does not see the steps")
				}
			})
		}
	}
}

// faultPath is a way through the code. Recovery starts from a change that a crash left pushing.
type faultPath struct {
	recovery, arrived, outsider bool
}

// faultBench has a victim, whose steps fail, beside the world's own service.
type faultBench struct {
	*world
	wire   wire
	victim *change.Service
}

func newFaultBench(t *testing.T) *faultBench {
	var b faultBench
	b.world = newWorld(t, shop(), b.wire.serveGit)
	b.victim = b.start(b.wire.openStore(b.world))
	return &b
}

// run takes one change to the branch in spite of a fault, and returns how many steps the victim tried.
func (b *faultBench) run(path faultPath, fault fault, step int) (steps int) {
	t, tag := b.t, fmt.Sprintf("2.0.%d", step)
	id := b.propose(release(webID, "example.com/web:"+tag)).ID
	if path.recovery {
		b.leavePushing(id, path.arrived)
	}
	if path.outsider {
		b.outside(files{"count.txt": tag})
	}

	b.wire.arm(fault, step)
	var told change.Change
	if path.recovery {
		_ = b.victim.Reconcile(t.Context())
	} else {
		told, _ = b.victim.Commit(t.Context(), ops, id, api.Confirmation{})
	}
	steps = b.wire.arm(noFault, 0)
	if told.State == model.StateCommitted {
		equal(t, "the commit that the client was told of", told.CommitHash, b.remote.Tip(t))
	}

	survivor := b.victim
	if fault == forGood {
		survivor = b.Service
	}
	must(t, survivor.Reconcile(t.Context()))
	if b.change(id).State == model.StateProposed {
		// Nothing was sent, and the person confirms again.
		b.checkAgreement()
		_, err := survivor.Commit(t.Context(), ops, id, api.Confirmation{})
		must(t, err)
	}
	equal(t, "state", b.change(id).State, model.StateCommitted)
	b.wantFile("web.yaml", replaced(web, "1.0.0", tag))
	if path.outsider {
		b.wantFile("count.txt", tag)
	}
	b.checkAgreement()
	return steps
}

// leavePushing confirms through the world's service, which loses git for good at its push: after the listing of
// its fetch, and that of the push itself.
func (b *faultBench) leavePushing(id string, arrived bool) {
	const push = 3
	tip := b.remote.Tip(b.t)
	if arrived {
		b.wire.arm(forGood, push)
	} else {
		b.wire.arm(requestLost, push)
	}
	c := b.commit(id, model.StatePushing)
	b.wire.arm(noFault, 0)
	if arrived {
		tip = c.CommitHash
	}
	equal(b.t, "tip", b.remote.Tip(b.t), tip)
}
