package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
)

// Matrix shows which image each environment runs.
type Matrix struct {
	Environments []string `json:"environments"`
	Rows         []Row    `json:"rows"`
}

// Row is one container of a workload, across the environments.
type Row struct {
	// Workload is its "kind/name" as written, with more where two share that.
	Workload  string `json:"workload"`
	Container string `json:"container"`
	// Cells has one for each environment.
	Cells []Cell `json:"cells"`
}

// Cell is a container in one environment. It is zero where that does not run it.
type Cell struct {
	ID        string `json:"id,omitempty"`
	Image     string `json:"image,omitempty"`
	At        Place  `json:"at,omitzero"`
	Automated bool   `json:"automated,omitempty"`
	Locked    bool   `json:"locked,omitempty"`
	// Behind names the nearest earlier environment that runs the container, if it has another version that is not older.
	Behind string `json:"behind,omitempty"`
}

// lineages names each workload so that it has the same name in every
// environment, whatever prefix or namespace it gets there.
func (s *State) lineages() []string {
	forms := make([][4]string, len(s.Workloads))
	type use struct{ environment, form string }
	seen, repeated := map[use]bool{}, map[string]bool{}
	for i, w := range s.Workloads {
		id := w.ID
		if len(w.Sources) > 0 {
			id = w.Sources[0].ID
		}
		_, short, _ := strings.Cut(id, ":")
		forms[i] = [...]string{short, id, id + " in " + w.defined().File, id + " as " + w.ID}
		for _, form := range forms[i] {
			repeated[form] = repeated[form] || seen[use{w.Environment, form}]
			seen[use{w.Environment, form}] = true
		}
	}
	names := make([]string, len(forms))
	for i, choices := range forms {
		names[i] = choices[3] + " in " + s.Workloads[i].Root
		if unique := slices.IndexFunc(choices[:], func(form string) bool { return !repeated[form] }); unique >= 0 {
			names[i] = choices[unique]
		}
	}
	return names
}

// promoted is what a container runs once it has another's version. It keeps its
// own name, as an environment may pull from its own registry.
func promoted(from, to string) string {
	image := manifest.SplitImage(from)
	image.Name = manifest.SplitImage(to).Name
	return image.String()
}

// hasVersion is false for an image with no tag or digest, or with a variable in their place.
func hasVersion(ref string) bool {
	image := manifest.SplitImage(ref)
	return image.Tag+image.Digest != "" && !strings.Contains(image.Tag+image.Digest, "$")
}

// Matrix lays the workloads out by environment.
func (s *State) Matrix() Matrix {
	m := Matrix{Environments: []string{}, Rows: []Row{}}
	for _, environment := range s.Environments {
		m.Environments = append(m.Environments, environment.Name)
	}
	rows := map[[2]string]int{}
	for i, lineage := range s.lineages() {
		w := s.Workloads[i]
		column := slices.Index(m.Environments, w.Environment)
		for _, c := range w.Containers {
			row, ok := rows[[2]string{lineage, c.Name}]
			if !ok {
				row, m.Rows = len(m.Rows), append(m.Rows, Row{lineage, c.Name, make([]Cell, len(m.Environments))})
				rows[[2]string{lineage, c.Name}] = row
			}
			cells := m.Rows[row].Cells
			cells[column] = Cell{ID: w.ID, Image: c.Image, At: c.At, Automated: w.Automated, Locked: w.Locked}
			for earlier, cell := range slices.Backward(cells[:column]) {
				if cell.Image == "" {
					continue
				}
				if hasVersion(cell.Image) && promoted(cell.Image, c.Image) != c.Image && !manifest.IsDowngrade(c.Image, cell.Image) {
					cells[column].Behind = m.Environments[earlier]
				}
				break
			}
		}
	}
	slices.SortStableFunc(m.Rows, func(a, b Row) int { return cmp.Compare(a.Workload, b.Workload) })
	return m
}

// Promotion gives one environment the versions that another runs. Its JSON form may be stored.
type Promotion struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Workloads are IDs in either environment. With none, all that differ are promoted, and locked ones skipped.
	Workloads []manifest.Target `json:"workloads,omitempty"`
	Force     bool              `json:"force,omitempty"`
}

// Promote plans a promotion as [View.Plan] plans releases, adding overrides where lines are shared.
func (v *View) Promote(ctx context.Context, promotion Promotion) (*manifest.Result, error) {
	state, err := v.State(ctx, promotion.From, promotion.To)
	if err != nil {
		return nil, err
	}
	from, to := state.Environments[0].Name, state.Environments[1].Name
	if from == to {
		return nil, &manifest.Error{Reason: manifest.ReasonInvalid, Message: "a promotion needs two environments, and both are " + from}
	}
	lineages := map[*Workload]string{}
	counterparts := map[string]*Workload{}
	for i, lineage := range state.lineages() {
		w := &state.Workloads[i]
		if lineages[w] = lineage; w.Environment == to {
			counterparts[lineage] = w
		}
	}
	chosen := map[string]bool{}
	for _, target := range promotion.Workloads {
		w, err := state.Find(from, target)
		if err != nil {
			if w, _ = state.Find(to, target); w == nil {
				return nil, err
			}
		}
		chosen[lineages[w]] = true
	}
	p, matched := v.newPlanner(state, to, true), 0
	for _, b := range state.builds {
		if b.fault != nil {
			problem := unbuilt(b.in.root, b.environment, b.fault)
			if len(counterparts) == 0 || len(counterparts) == len(lineages) {
				return nil, refuse(Place{problem.File, problem.Line}, "%s", problem.Message)
			}
			p.caution(CautionUnbuilt, Place{problem.File, problem.Line}, "Some workloads may be left out, since %s.", problem.Message)
		}
	}
	for i := range state.Workloads {
		source := &state.Workloads[i]
		if source.Environment != from || len(chosen) > 0 && !chosen[lineages[source]] {
			continue
		}
		if target := counterparts[lineages[source]]; target != nil {
			matched++
			p.promote(source, target, len(chosen) > 0, promotion.Force)
		} else {
			p.skip(source, source.defined(), "it does not run in "+to)
		}
	}
	if matched < len(chosen) {
		return nil, &manifest.Error{Reason: manifest.ReasonNotFound, Problems: state.Problems, Message: fmt.Sprintf("a workload must run in both %s and %s to be promoted", from, to)}
	}
	result, err := p.plan(ctx)
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	whom := fmt.Sprintf("%d workloads", len(p.wanted))
	if len(p.wanted) == 1 {
		for object := range p.wanted {
			whom = p.workloads[object].ID
		}
	}
	if len(result.Details) == 0 {
		result.Details = []string{result.Summary}
	}
	result.Summary = fmt.Sprintf("Promote %s from %s to %s", whom, from, to)
	return result, nil
}

func (p *planner) promote(source, target *Workload, named, force bool) {
	for _, c := range target.Containers {
		i := slices.IndexFunc(source.Containers, func(other Container) bool { return other.Name == c.Name })
		if i < 0 {
			continue
		}
		running := source.Containers[i].Image
		image := promoted(running, c.Image)
		switch {
		case image == c.Image:
		case !hasVersion(running):
			p.skip(target, c.At, fmt.Sprintf("%s has no fixed version in %s", c.Name, source.Environment))
		case named:
			p.add(target, manifest.Operation{Action: manifest.ActionSetImage, Container: c.Name, Image: image, Force: force})
		default:
			p.releaseUnlessLocked(target, c, image, force)
		}
		if image != c.Image && !manifest.SameRepository(running, c.Image) {
			p.caution(manifest.CautionRepository, c.At, "%s of %s stays on %s, and %s pulls %s; see that it has this version.",
				c.Name, target.ID, manifest.SplitImage(c.Image).Name, source.Environment, manifest.SplitImage(running).Name)
		}
	}
}
