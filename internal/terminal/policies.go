package terminal

import (
	"strings"

	"github.com/intact/intact/internal/api"
)

// PolicyList is how some workloads are automated. Its JSON form is what "intact policy" prints.
type PolicyList struct {
	Workloads []WorkloadPolicy `json:"workloads"`
}

// WorkloadPolicy is a workload's own settings.
type WorkloadPolicy struct {
	ID         string            `json:"id"`
	File       string            `json:"file"`
	Automated  bool              `json:"automated"`
	Locked     bool              `json:"locked"`
	LockedBy   string            `json:"locked_by,omitempty"`
	LockReason string            `json:"lock_reason,omitempty"`
	Ignored    bool              `json:"ignored,omitempty"`
	MinimumAge string            `json:"minimum_age,omitempty"`
	Containers []ContainerPolicy `json:"containers"`
}

// ContainerPolicy is a container's settings. Policy describes what picks its tag, which need not be its Filter.
type ContainerPolicy struct {
	Name         string `json:"name"`
	Automated    bool   `json:"automated"`
	Policy       string `json:"policy"`
	Filter       string `json:"filter,omitempty"`
	Manual       bool   `json:"manual,omitempty"`
	FollowDigest bool   `json:"follow_digest,omitempty"`
}

// Policies prints each workload's state, and a row for each of its containers.
func (p *Printer) Policies(list PolicyList) {
	for i, w := range list.Workloads {
		if i > 0 {
			p.line()
		}
		state := stateOf(api.Workload{Automated: w.Automated, Locked: w.Locked, Ignored: w.Ignored})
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
		rows := [][]cell{heading("  CONTAINER", "STATE", "POLICY", "NOTE")}
		for _, c := range w.Containers {
			rows = append(rows, []cell{{plain, "  " + c.Name}, stateOf(api.Workload{Automated: c.Automated}), {plain, c.Policy}, {plain, c.note()}})
		}
		p.table(rows)
	}
}

func (c ContainerPolicy) note() string {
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
