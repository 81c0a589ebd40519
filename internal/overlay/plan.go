package overlay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/internal/manifest"
)

// Request is operations on the workloads of one environment. Its JSON form may be stored.
type Request struct {
	Environment string `json:"environment"`
	// Operations are set-image, lock, unlock, automate, deautomate and annotate, or one
	// set-policy-image. A workload's ID may be the rendered one, and a container's name is.
	Operations []manifest.Operation `json:"operations"`
	// Override allows adding to the environment's own overlay where the deciding line is shared.
	Override bool `json:"override,omitempty"`
}

// ReasonShared refuses a request that would go through with Override. Its
// error's Candidates are the other environments.
const ReasonShared manifest.Reason = "shared"

// Plan works out the edits that carry out a request in its environment and in no
// other, which it verifies by rendering. Refusals are a [*manifest.Error].
func (v *View) Plan(ctx context.Context, request Request) (*manifest.Result, error) {
	if len(request.Operations) == 1 && request.Operations[0].Action == manifest.ActionSetPolicyImage {
		return v.planMarkers(request.Environment, request.Operations[0])
	}
	state, err := v.State(ctx, request.Environment)
	if err != nil {
		return nil, err
	}
	p := v.newPlanner(state, state.Environments[0].Name, request.Override)
	for _, op := range request.Operations {
		if err := p.take(op); err != nil {
			return nil, err
		}
	}
	return p.plan(ctx)
}

// planMarkers sets a policy's markers in the files that only one environment reads.
func (v *View) planMarkers(name string, op manifest.Operation) (*manifest.Result, error) {
	environment, err := v.Environment(name)
	if err != nil {
		return nil, err
	}
	readers, err := v.readers(v.environments)
	if err != nil {
		return nil, err
	}
	folders := op.Paths
	op.Paths = nil
	for file, names := range readers {
		chosen := len(folders) == 0 || slices.ContainsFunc(folders, func(folder string) bool { return within(file, cleanFolder(folder)) })
		if chosen && slices.Equal(names, []string{environment.Name}) && v.index.IsManifest(file) {
			op.Paths = append(op.Paths, file)
		}
	}
	if len(op.Paths) == 0 {
		return nil, &manifest.Error{Reason: manifest.ReasonNotFound, Message: "no chosen file belongs to " + environment.Name + " alone"}
	}
	return manifest.Plan(v.tree, v.index, []manifest.Operation{op})
}

// planner first applies operations to the rendered objects, which gives what the
// environment should become, and then finds the edits that make it so.
type planner struct {
	*View
	state       *State
	environment string
	override    bool
	operations  map[*builtRoot][]manifest.Operation
	workloads   map[builtObject]*Workload
	forced      bool
	result      *manifest.Result
	drafts      *drafts
	// wanted has the objects as they should be, and followers those that share an edited line.
	wanted    map[builtObject][]byte
	followers map[builtObject]*origin
	// contested has the keys of lines that must stay as they are for another workload's sake.
	contested map[string]bool
}

// builtObject names an object by its root's key and its file in the rendering.
type builtObject struct{ root, file string }

func (b *builtRoot) object(file string) builtObject { return builtObject{b.in.root.key(), file} }

func (v *View) newPlanner(state *State, environment string, override bool) *planner {
	p := &planner{
		View: v, state: state, environment: environment, override: override, result: &manifest.Result{}, drafts: newDrafts(v.files),
		operations: map[*builtRoot][]manifest.Operation{}, workloads: map[builtObject]*Workload{},
		wanted: map[builtObject][]byte{}, followers: map[builtObject]*origin{}, contested: map[string]bool{},
	}
	for i, w := range state.Workloads {
		if w.Environment == environment {
			p.workloads[w.build.object(w.rendered.File)] = &state.Workloads[i]
		}
	}
	return p
}

func (p *planner) take(op manifest.Operation) error {
	switch op.Action {
	case manifest.ActionSetImage:
		if op.Workload == "" {
			return p.takeEverywhere(op)
		}
	case manifest.ActionLock, manifest.ActionUnlock, manifest.ActionAutomate, manifest.ActionDeautomate, manifest.ActionAnnotate:
	default:
		return &manifest.Error{Reason: manifest.ReasonInvalid, Message: fmt.Sprintf("%s works on files, not on an environment; give it the overlay's path instead", op.Action)}
	}
	found, err := p.state.Find(p.environment, manifest.Target{Workload: op.Workload, File: op.File})
	for _, w := range found {
		err = cmp.Or(err, p.takeFor(w, op))
	}
	return err
}

func (p *planner) takeFor(w *Workload, op manifest.Operation) error {
	if op.Action == manifest.ActionUnlock && w.Locked && !w.rendered.Locked {
		return &manifest.Error{Reason: manifest.ReasonRefused, File: w.LockedAt.File, Line: w.LockedAt.Line,
			Message: "this lock is on the kustomization that sets the image of " + w.ID + "; unlock that, without an environment"}
	}
	// Rendering drops markers, which only an annotation can switch off.
	if op.Action == manifest.ActionDeautomate && w.Automated && (!w.rendered.Automated || slices.ContainsFunc(w.Containers, func(c Container) bool { return c.Policy != "" })) {
		key := manifest.AutomatedKey
		if present, ok := w.rendered.AutomatedAnnotation(); ok {
			key = present.Key
		}
		op = manifest.Operation{Action: manifest.ActionAnnotate, Key: key, Value: "false"}
	} else if op.Action == manifest.ActionDeautomate && !w.Automated {
		return nil
	}
	p.add(w, op)
	return nil
}

func (p *planner) add(w *Workload, op manifest.Operation) {
	op.Workload, op.File, op.Paths, op.Selection = w.ID, w.rendered.File, nil, nil
	p.operations[w.build], p.forced = append(p.operations[w.build], op), p.forced || op.Force
}

func (p *planner) takeEverywhere(op manifest.Operation) error {
	want, err := manifest.ParseImage(op.Image)
	if err != nil {
		return err
	}
	if want.Tag+want.Digest == "" {
		return &manifest.Error{Reason: manifest.ReasonInvalid, Message: op.Image + " has no tag or digest: add the one to release everywhere"}
	}
	found := false
	for i := range p.state.Workloads {
		w := &p.state.Workloads[i]
		selected := slices.ContainsFunc(op.Selection, func(t manifest.Target) bool { return w.isCalled(t.Workload, false) || w.isCalled(t.Workload, true) })
		if len(op.Paths)+len(op.Selection) > 0 && !selected && !slices.ContainsFunc(op.Paths, w.touches) {
			continue
		}
		for _, c := range w.Containers {
			if manifest.SameRepository(c.Image, op.Image) && cmp.Or(op.Container, c.Name) == c.Name {
				found, want.Name = true, manifest.SplitImage(c.Image).Name
				p.releaseUnlessLocked(w, c, want.String(), op.Force)
			}
		}
	}
	if !found {
		return &manifest.Error{Reason: manifest.ReasonNotFound, Problems: p.state.Problems, Message: fmt.Sprintf("no chosen workload in %s uses %s", p.environment, want.Name)}
	}
	return nil
}

func (w *Workload) lock() Lock { return Lock{w.Environment, w.ID, w.LockedBy, w.LockReason} }

func (p *planner) releaseUnlessLocked(w *Workload, c Container, image string, force bool) {
	switch {
	case c.Image == image:
	case w.Locked && !force:
		p.skip(w, w.LockedAt, w.lock().String())
	default:
		p.add(w, manifest.Operation{Action: manifest.ActionSetImage, Container: c.Name, Image: image, Force: force})
	}
}

func (p *planner) skip(w *Workload, at Place, reason string) {
	p.result.Skipped = append(p.result.Skipped, manifest.Skip{File: at.File, Line: at.Line, Resource: w.ID, Reason: reason})
}

func (p *planner) caution(kind string, at Place, format string, args ...any) {
	p.result.Cautions = append(p.result.Cautions, manifest.Caution{Kind: kind, File: at.File, Line: at.Line, Text: fmt.Sprintf(format, args...)})
}

func (p *planner) plan(ctx context.Context) (*manifest.Result, error) {
	p.result.Skipped = distinct(p.result.Skipped)
	var summaries []string
	var wishes []*wish
	for _, b := range p.state.builds {
		if len(p.operations[b]) == 0 {
			continue
		}
		rendered, err := manifest.Plan(b.tree(), b.index(), p.operations[b])
		if refusal, ok := errors.AsType[*manifest.Error](err); ok {
			at := p.placeInRepository(b, refusal.File, refusal.Line)
			if w := p.workloads[b.object(refusal.File)]; refusal.Reason == manifest.ReasonLocked && w != nil && w.Locked {
				refusal, at = w.lock().refusal(), w.LockedAt
			}
			refusal.File, refusal.Line, refusal.Problems = at.File, at.Line, nil
			return nil, refusal
		} else if err != nil {
			return nil, err
		}
		for _, c := range rendered.Cautions {
			p.caution(c.Kind, p.placeInRepository(b, c.File, c.Line), "%s", c.Text)
		}
		var names []string
		for _, file := range rendered.Files {
			p.wanted[b.object(file.Path)], names = file.After, append(names, "("+file.Path+")", "("+p.environment+")")
			wishes = append(wishes, wishesOf(p.workloads[b.object(file.Path)], file)...)
		}
		for _, detail := range rendered.Details {
			p.result.Details = append(p.result.Details, strings.NewReplacer(names...).Replace(detail))
		}
		if len(rendered.Files) > 0 {
			summaries = append(summaries, rendered.Summary+" in "+p.environment)
		}
	}
	if len(wishes) == 0 {
		p.result.Summary = "Nothing to change"
		return p.result, nil
	}
	if p.result.Summary = summaries[0]; len(distinct(summaries)) > 1 {
		p.result.Summary = fmt.Sprintf("Update %d workloads in %s", len(p.wanted), p.environment)
	}
	err := p.grant(ctx, wishes)
	if err == nil {
		p.result.Files, err = p.drafts.files()
	}
	if err == nil {
		err = p.verify(ctx)
	}
	if err != nil {
		return nil, err
	}
	p.result.Touched = distinct(append(p.result.Touched, manifest.Affected(p.index, p.result.Files)...))
	p.result.Cautions, p.result.Details = distinct(p.result.Cautions), distinct(p.result.Details)
	return p.result, nil
}

// placeInRepository finds the source of a line of a rendered object.
func (p *planner) placeInRepository(b *builtRoot, file string, line int) Place {
	w := p.workloads[b.object(file)]
	if w == nil {
		return Place{}
	}
	for i, c := range w.rendered.Containers {
		if c.Line == line {
			return w.Containers[i].At
		}
	}
	return w.defined()
}

func (w *Workload) defined() Place {
	if len(w.Sources) == 0 {
		return Place{}
	}
	return w.Sources[0].Place
}
