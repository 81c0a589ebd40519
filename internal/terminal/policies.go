package terminal

import (
	"strings"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/model"
)

// Policies prints each workload's state, and a row for each of its containers.
func (p *Printer) Policies(list api.PolicyList) {
	for i, w := range list.Workloads {
		if i > 0 {
			p.line()
		}
		state := stateOf(model.Workload{Automated: w.Automated, Locked: w.Locked, Ignored: w.Ignored})
		p.line(p.paint(cyan, w.ID), "  ", p.paint(state.style, state.text), "  ", p.paint(faint, w.File))
		if w.Locked && w.LockedBy != "" {
			p.Linef("  Locked by: %s", w.LockedBy)
		}
		if w.Locked && w.LockReason != "" {
			p.Linef("  Lock reason: %s", w.LockReason)
		}
		if w.MinimumAge != "" {
			p.Linef("  Minimum age: %s", w.MinimumAge)
		}
		if len(w.Containers) == 0 {
			p.line("  It has no image, so no policy.")
			continue
		}
		rows := [][]cell{heading("  CONTAINER", "STATE", "POLICY", "NOTE")}
		for _, c := range w.Containers {
			rows = append(rows, []cell{{plain, "  " + c.Name}, stateOf(model.Workload{Automated: c.Automated}), {plain, c.Policy}, {plain, policyNote(c)}})
		}
		p.table(rows)
	}
}

func policyNote(c api.ContainerPolicy) string {
	var notes []string
	if c.Manual {
		notes = append(notes, "kept manual")
	}
	if c.FollowDigest {
		notes = append(notes, "follows the digest")
	}
	if c.Filter != "" && c.Filter != c.Policy {
		notes = append(notes, "the filter "+c.Filter+" has no effect")
	}
	return strings.Join(notes, "; ")
}
