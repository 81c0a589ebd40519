package terminal

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/store"
)

const (
	columnGap = 2
	// A wider cell pushes its own row out of line, and not every other one.
	widestColumn = 100
)

type cell struct {
	style style
	text  string
}

func (p *Printer) table(heading []string, rows [][]cell) {
	top, widths := make([]cell, len(heading)), make([]int, len(heading))
	for i, name := range heading {
		top[i] = cell{bold, name}
	}
	rows = append([][]cell{top}, rows...)
	for _, row := range rows {
		for i, c := range row {
			if width := columns(c.text); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, row := range rows {
		var parts []string
		for i, c := range row {
			parts = append(parts, p.paint(c.style, c.text), spaces(widths[i]-columns(c.text)), spaces(columnGap))
		}
		p.line(parts...)
	}
}

// Workloads prints a row for each container, then the locks, notes and problems.
func (p *Printer) Workloads(list api.WorkloadList) {
	var rows [][]cell
	for _, w := range list.Workloads {
		for i, c := range w.Containers {
			row := []cell{{plain, w.ID}, {plain, c.Name}, {plain, c.Image}, stateOf(w), {faint, place(w.File, cmp.Or(c.Line, w.Line))}}
			// In a pipe each row stands alone, for grep.
			if i > 0 && p.Width > 0 {
				row[0], row[3] = cell{}, cell{}
			}
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		p.line("No workloads found.")
	} else {
		p.table([]string{"WORKLOAD", "CONTAINER", "IMAGE", "STATE", "FILE"}, rows)
	}
	p.remarks(list.Workloads)
	if len(list.Problems) > 0 {
		p.line()
		p.line(p.paint(red.and(bold), Count(len(list.Problems), "problem", "problems")+":"))
	}
	for _, problem := range list.Problems {
		p.line("  ", Escape(problem.String()))
	}
}

func stateOf(w api.Workload) cell {
	state := cell{faint, "manual"}
	if w.Automated {
		state = cell{green, "automated"}
	}
	if w.Ignored {
		state.text += ",ignored"
	}
	if w.Locked {
		state = cell{yellow, strings.TrimPrefix(state.text+",locked", "manual,")}
	}
	return state
}

func (p *Printer) remarks(workloads []api.Workload) {
	started := false
	for _, w := range workloads {
		var remarks []string
		if w.Locked && w.LockedBy+w.LockReason != "" {
			lock := "locked"
			if w.LockedBy != "" {
				lock += " by " + w.LockedBy
			}
			remarks = append(remarks, strings.TrimSuffix(lock+": "+w.LockReason, ": "))
		}
		if w.Locked && w.LockCaveat != "" {
			remarks = append(remarks, w.LockCaveat)
		}
		for _, remark := range append(remarks, w.Notes...) {
			if !started {
				p.line()
				p.line(p.paint(bold, "Notes:"))
				started = true
			}
			p.line("  ", Escape(w.ID), "  ", Escape(remark), "  ", p.paint(faint, place(w.File, w.Line)))
		}
	}
}

// Events prints a row for each audit event, with times in UTC.
func (p *Printer) Events(events []api.Event) {
	if len(events) == 0 {
		p.line("No events found.")
		return
	}
	outcomes := map[store.State]style{store.Committed: green, store.Failed: red, store.Refused: red}
	rows := make([][]cell, len(events))
	for i, e := range events {
		what := e.Summary
		if why := cmp.Or(e.Detail, e.Reason); why != "" {
			first, _, _ := strings.Cut(why, "\n")
			what = strings.TrimPrefix(what+": "+first, ": ")
		}
		if e.LossAccepted {
			what += " (" + Count(e.Losses, "loss", "losses") + " accepted)"
		}
		rows[i] = []cell{
			{faint, e.Time.UTC().Format(time.RFC3339)}, {plain, e.Actor}, {plain, e.Action}, {outcomes[e.State], string(e.State)},
			{plain, cmp.Or(e.Change, "-")}, {plain, fmt.Sprintf("%.7s", cmp.Or(e.Commit, "-"))}, {plain, what},
		}
	}
	p.table([]string{"TIME", "ACTOR", "ACTION", "STATE", "CHANGE", "COMMIT", "SUMMARY"}, rows)
}
