package overlay

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
)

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
	p := &promoter{planner: v.newPlanner(state, to, true), kin: state.kin(), from: from, force: promotion.Force, named: len(promotion.Workloads) > 0}
	for _, b := range state.builds {
		if b.fault != nil {
			problem := unbuilt(b.in.root, b.environment, b.fault)
			if len(p.workloads) == 0 || len(p.workloads) == len(state.Workloads) {
				return nil, refuse(Place{problem.File, problem.Line}, "%s", problem.Message)
			}
			p.caution(CautionUnbuilt, Place{problem.File, problem.Line}, "Some workloads may be left out, since %s.", problem.Message)
		}
	}
	if err := p.promote(promotion.Workloads); err != nil {
		return nil, err
	}
	result, err := p.plan(ctx)
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	var ids []string
	for object := range p.wanted {
		ids = append(ids, p.workloads[object].ID)
	}
	whom := ids[0]
	if ids = distinct(ids); len(ids) > 1 {
		whom = fmt.Sprintf("%d workloads", len(ids))
	}
	if len(result.Details) == 0 {
		result.Details = []string{result.Summary}
	}
	result.Summary = fmt.Sprintf("Promote %s from %s to %s", whom, from, to)
	return result, nil
}

type promoter struct {
	*planner
	kin          kin
	from         string
	named, force bool
}

// move is a container of the later environment, with the image that it has in the earlier one.
type move struct {
	workload *Workload
	Container
	running string
	// obstacle says why it has no one version to take.
	obstacle string
}

func (m move) wanted() string { return promoted(m.running, m.Image) }

func (p *promoter) moveOf(w *Workload, c Container, sources []*Workload) move {
	m := move{workload: w, Container: c}
	for _, source := range sources {
		theirs, found := source.container(c.Name)
		switch {
		case !found:
		case m.running != "" && promoted(theirs.Image, c.Image) != m.wanted():
			m.obstacle = fmt.Sprintf("%s runs in more than one version in %s", c.Name, p.from)
		default:
			m.running = theirs.Image
		}
	}
	if m.running != "" && !hasVersion(m.running) && m.wanted() != c.Image {
		m.obstacle = fmt.Sprintf("%s has no fixed version in %s", c.Name, p.from)
	}
	return m
}

func (p *promoter) promote(targets []manifest.Target) error {
	chosen := map[*Workload]bool{}
	for _, target := range targets {
		found, err := p.state.Find(p.from, target)
		if err != nil {
			if found, _ = p.state.Find(p.environment, target); found == nil {
				return err
			}
		}
		for _, w := range found {
			chosen[w] = true
		}
	}
	var moves []move
	byLine, matched := map[string][]move{}, map[*Workload]bool{}
	for i := range p.state.Workloads {
		w := &p.state.Workloads[i]
		if w.Environment != p.environment {
			continue
		}
		sources := p.kin.counterparts(w, p.from)
		for _, source := range sources {
			matched[w], matched[source] = true, true
		}
		for _, c := range w.Containers {
			m := p.moveOf(w, c, sources)
			if c.from != nil {
				byLine[c.from.key()] = append(byLine[c.from.key()], m)
			}
			if m.running != "" && (!p.named || chosen[w] || slices.ContainsFunc(sources, func(source *Workload) bool { return chosen[source] })) {
				moves = append(moves, m)
			}
		}
	}
	for i := range p.state.Workloads {
		switch w := &p.state.Workloads[i]; {
		case matched[w]:
		case chosen[w]:
			return &manifest.Error{Reason: manifest.ReasonNotFound, Problems: p.state.Problems,
				Message: fmt.Sprintf("a workload must run in both %s and %s to be promoted", p.from, p.environment)}
		case !p.named && w.Environment == p.from:
			p.skip(w, w.defined(), "it does not run in "+p.environment)
		}
	}
	for _, m := range moves {
		var beside []move
		if m.from != nil {
			beside = byLine[m.from.key()]
		}
		if err := p.make(m, beside); err != nil {
			return err
		}
	}
	return nil
}

// make adds a move to the plan, or skips it. beside has the containers that its line decides.
func (p *promoter) make(m move, beside []move) error {
	w := m.workload
	switch {
	case m.obstacle != "":
		p.skip(w, m.At, m.obstacle)
		return nil
	case m.wanted() == m.Image:
		return nil
	case w.Locked && !p.force && !p.named:
		p.skip(w, w.LockedAt, w.lock().String())
		return nil
	}
	if reason, why := p.objection(m, beside); why != "" {
		// An entry of the root's own "images" is applied after any patch that could be added.
		root := w.build.in.root
		switch final := m.from.kind == fromEntry && (path.Dir(m.from.File) == root.Path || m.from.File == root.File); {
		case !final:
			p.contested[m.from.key()] = true
		case p.named:
			return &manifest.Error{Reason: reason, File: m.At.File, Line: m.At.Line, Message: w.ID + " cannot be promoted, since " + why}
		default:
			p.skip(w, m.At, why)
			return nil
		}
	}
	p.add(w, manifest.Operation{Action: manifest.ActionSetImage, Container: m.Name, Image: m.wanted(), Force: p.force})
	if !manifest.SameRepository(m.running, m.Image) {
		p.caution(manifest.CautionRepository, m.At, "The image stays %s, and %s pulls %s; see that it has this version.",
			manifest.SplitImage(m.Image).Name, p.from, manifest.SplitImage(m.running).Name)
	}
	return nil
}

// objection says why a line must not get a move's version: it would take along a
// container that is locked, or that the earlier environment runs in another.
func (p *promoter) objection(m move, beside []move) (manifest.Reason, string) {
	for _, other := range beside {
		switch {
		case other.workload != m.workload && other.workload.Locked && !p.force:
			return manifest.ReasonLocked, "this line is shared, and " + other.workload.lock().String()
		case other.running != "" && (other.obstacle != "" || other.wanted() != promoted(m.running, other.Image)):
			return manifest.ReasonRefused, fmt.Sprintf("this line also decides %s of %s, which has another version in %s", other.Name, other.workload.ID, p.from)
		}
	}
	return "", ""
}
