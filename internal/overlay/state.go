package overlay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/cores"
	"github.com/intact/intact/internal/manifest"
)

// Workload is a workload as one environment gets it. A zero [Place] means that
// no line sets the value, or that the line could not be traced.
type Workload struct {
	Environment string `json:"environment"`
	Root        string `json:"root"`
	// DeclaredIn is the file of the object that declares the root, if one does.
	DeclaredIn string `json:"declared_in,omitempty"`
	// ID, Namespace and Name are as rendered.
	ID          string `json:"id"`
	Namespace   string `json:"namespace"`
	NamespaceAt Place  `json:"namespace_at,omitzero"`
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	// Sources has the document that defines it, then the patches that are merged into it.
	Sources    []Source    `json:"sources"`
	Containers []Container `json:"containers"`

	Automated   bool   `json:"automated"`
	AutomatedAt Place  `json:"automated_at,omitzero"`
	Locked      bool   `json:"locked"`
	LockedAt    Place  `json:"locked_at,omitzero"`
	LockedBy    string `json:"locked_by,omitempty"`
	LockReason  string `json:"lock_reason,omitempty"`
	Ignored     bool   `json:"ignored,omitempty"`
	MinimumAge  string `json:"minimum_age,omitempty"`

	build    *builtRoot
	rendered manifest.Workload
}

// Automates reports whether a container has its part in the workload's automation. Where a marker alone automates that, it needs its own.
func (w *Workload) Automates(c Container) bool {
	return w.Automated && !c.Manual && (c.Policy != "" || !slices.ContainsFunc(w.Containers, func(other Container) bool { return other.Policy != "" && other.At == w.AutomatedAt }))
}

// Source is a document in a file. One without an image is no [manifest.Workload].
type Source struct {
	ID string `json:"id"`
	Place
}

// Container is one image of a [Workload].
type Container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
	Init  bool   `json:"init,omitempty"`
	// At decides the image's version.
	At Place `json:"at,omitzero"`
	// Source and SourceContainer are what the index has on that line, if anything.
	Source          manifest.Target `json:"source,omitzero"`
	SourceContainer string          `json:"source_container,omitempty"`
	// Policy is that of the line's marker.
	Policy       string `json:"policy,omitempty"`
	Filter       string `json:"filter,omitempty"`
	Manual       bool   `json:"manual,omitempty"`
	FollowDigest bool   `json:"follow_digest,omitempty"`

	from *origin
}

// State is what environments get.
type State struct {
	Environments []Environment `json:"environments"`
	// Workloads are ordered by environment, root and ID.
	Workloads []Workload `json:"workloads"`
	// Problems has the roots that do not build, and the faults in declarations and settings.
	Problems []manifest.Problem `json:"problems"`

	index  *manifest.Index
	builds []*builtRoot
	// decided has the workloads whose image each container of a file decides.
	decided map[fileContainer][]*Workload
}

type fileContainer struct {
	manifest.Target
	name string
}

// builtRoot is a root of an environment, rendered and traced. The trace is nil if it does not build.
type builtRoot struct {
	environment string
	in          *inputs
	*rendering
	trace *trace
}

// build renders and traces the roots of environments that are wanted.
func (v *View) build(ctx context.Context, environments []Environment, wanted func(*inputs) bool) ([]*builtRoot, error) {
	var builds []*builtRoot
	for _, environment := range environments {
		for _, root := range environment.Roots {
			in, err := v.inputs(root)
			if err != nil {
				return nil, err
			}
			if wanted(in) {
				builds = append(builds, &builtRoot{environment: environment.Name, in: in})
			}
		}
	}
	return builds, cores.Each(ctx, builds, func(b *builtRoot) (err error) {
		if b.rendering, err = v.renderer.render(ctx, v.files, b.in); err != nil || b.fault != nil {
			return err
		}
		if b.trace = (&trace{}); slices.ContainsFunc(b.index().Workloads, runs) {
			b.trace, err = v.renderer.trace(ctx, v.files, b.in, b.rendering)
		}
		return err
	})
}

func unbuilt(root Root, environment string, cause *fault) manifest.Problem {
	problem := manifest.Problem(*cause)
	problem.Message = root.Path + doesNotBuild + environment + ": " + cause.Message
	return problem
}

const doesNotBuild = " does not build for "

// FailsWith reports whether one of a state's problems is that of this root's build.
func (r Root) FailsWith(problem manifest.Problem) bool {
	return strings.HasPrefix(problem.Message, r.Path+doesNotBuild)
}

// State renders the named environments, or all of them. It does not need the view afterwards.
func (v *View) State(ctx context.Context, names ...string) (*State, error) {
	s := &State{Environments: []Environment{}, Workloads: []Workload{}, Problems: append([]manifest.Problem{}, v.problems...), decided: map[fileContainer][]*Workload{}}
	for _, name := range names {
		environment, err := v.Environment(name)
		if err != nil {
			return nil, err
		}
		s.Environments = append(s.Environments, environment)
	}
	if len(names) == 0 {
		s.Environments = append(s.Environments, v.environments...)
	}
	var err error
	if s.builds, err = v.build(ctx, s.Environments, func(*inputs) bool { return true }); err != nil {
		return nil, err
	}
	lines := containersByLine(v.index)
	for _, b := range s.builds {
		if b.fault != nil {
			s.Problems = append(s.Problems, unbuilt(b.in.root, b.environment, b.fault))
			continue
		}
		for _, w := range b.index().Workloads {
			if runs(w) {
				s.Workloads = append(s.Workloads, b.describe(w, lines))
			}
		}
	}
	for i, w := range s.Workloads {
		for _, c := range w.Containers {
			key := fileContainer{c.Source, c.SourceContainer}
			s.decided[key] = append(s.decided[key], &s.Workloads[i])
		}
	}
	s.index = v.index.WithRendered(s.rendered())
	return s, nil
}

// runs is false for a Flux Kustomization, whose images are instructions.
func runs(w manifest.Workload) bool { return w.Kind != "Kustomization" }

type writtenContainer struct {
	workload  *manifest.Workload
	container manifest.Container
}

func containersByLine(index *manifest.Index) map[Place][]writtenContainer {
	lines := map[Place][]writtenContainer{}
	for i, w := range index.Workloads {
		for _, c := range w.Containers {
			lines[Place{w.File, c.Line}] = append(lines[Place{w.File, c.Line}], writtenContainer{&index.Workloads[i], c})
		}
	}
	return lines
}

func (p provenance) placeOf(path editor.Path) Place {
	if from := p.values[path.String()]; from != nil {
		return from.Place
	}
	return Place{}
}

func (b *builtRoot) describe(rendered manifest.Workload, lines map[Place][]writtenContainer) Workload {
	from := b.trace.objects[rendered.File]
	w := Workload{
		Environment: b.environment, Root: b.in.root.Path, ID: rendered.ID, Namespace: rendered.Namespace, Kind: rendered.Kind, Name: rendered.Name,
		NamespaceAt: b.namespacePlace(from, rendered.Namespace), Automated: rendered.Automated, Sources: []Source{},
		Locked: rendered.Locked, LockedBy: rendered.LockedBy, LockReason: rendered.LockReason, build: b, rendered: rendered,
		DeclaredIn: b.in.root.File, Ignored: rendered.Ignored, MinimumAge: rendered.MinimumAge,
	}
	for _, document := range from.documents {
		w.Sources = append(w.Sources, Source{document.resource(), document.Place})
	}
	automated, annotated := rendered.AutomatedAnnotation()
	if annotated {
		w.AutomatedAt = from.placeOf(annotationPath(automated.Key))
	}
	if lock, ok := rendered.LockAnnotation(); ok {
		w.LockedAt = from.placeOf(annotationPath(lock.Key))
	}
	for _, c := range rendered.Containers {
		container := Container{Name: c.Name, Image: c.Image, Init: c.Init, Filter: c.Filter, Manual: c.Manual, FollowDigest: c.FollowDigest}
		for _, path := range b.index().ImagePaths(rendered, c.Name) {
			container.At, container.from = cmp.Or(container.At, from.placeOf(path)), cmp.Or(container.from, from.values[path.String()])
		}
		if candidates := lines[container.At]; len(candidates) > 0 {
			// Only a file in flow style has several on a line.
			written := candidates[max(0, slices.IndexFunc(candidates, func(other writtenContainer) bool { return other.container.Name == c.Name }))]
			container.Source, container.SourceContainer, container.Policy = written.workload.Target(), written.container.Name, written.container.Policy
			w.inherit(written.workload, container.At, container.Policy != "", annotated)
		}
		w.Containers = append(w.Containers, container)
	}
	return w
}

// inherit takes over what a deciding line's file says and kustomize does not pass on:
// a marker, and the state that the settings file keeps for a kustomization.
func (w *Workload) inherit(written *manifest.Workload, at Place, marked, annotated bool) {
	inSettings := strings.HasPrefix(written.ID, "file:")
	if !annotated && !w.Automated && written.Automated && (marked || inSettings && !written.AutomatedByMarker) {
		w.Automated, w.AutomatedAt = true, at
	}
	if !w.Locked && written.Locked && (inSettings || written.Kind == "Kustomization") {
		w.Locked, w.LockedBy, w.LockReason, w.LockedAt = true, written.LockedBy, written.LockReason, Place{File: written.File}
		if inSettings {
			w.LockedAt.File = manifest.SettingsFile
		}
		lock, _ := written.LockAnnotation()
		w.LockedAt.Line = lock.Line
	}
}

func annotationPath(key string) editor.Path { return editor.Keys("metadata", "annotations", key) }

func (b *builtRoot) namespacePlace(from provenance, namespace string) Place {
	d := b.in.root.declared
	if d != nil && d.namespace == namespace {
		return Place{d.file, d.namespaceLine}
	}
	for _, set := range slices.Backward(from.namespaces) {
		if set.value == namespace {
			return set.Place
		}
	}
	// A patch names its target's namespace, and does not set it.
	if len(from.documents) > 0 && from.documents[0].value == namespace {
		return Place{from.documents[0].File, from.documents[0].namespaceLine}
	}
	if d != nil && d.defaultNamespace == namespace {
		return Place{d.file, d.namespaceLine}
	}
	return Place{}
}

// isCalled reports whether an ID is the workload's as rendered or, failing that, as written.
func (w *Workload) isCalled(id string, asWritten bool) bool {
	own := w.ID
	if asWritten && len(w.Sources) > 0 {
		own = w.Sources[0].ID
	}
	head, name, _ := strings.Cut(id, "/")
	id = strings.ToLower(head) + "/" + name
	_, short, _ := strings.Cut(own, ":")
	return id == own || id == short
}

func (w *Workload) touches(file string) bool {
	return within(w.Root, cleanFolder(file)) || w.DeclaredIn != "" && within(w.DeclaredIn, cleanFolder(file)) ||
		slices.ContainsFunc(w.Sources, func(s Source) bool { return within(s.File, cleanFolder(file)) || s.String() == file }) ||
		slices.ContainsFunc(w.Containers, func(c Container) bool { return c.At.File != "" && within(c.At.File, cleanFolder(file)) })
}

func (w *Workload) differsFrom(other *Workload) bool {
	return w.ID != other.ID || !w.runsTheSameAs(other)
}

// Find returns an environment's workload by its ID, as rendered or as its file
// has it. There are several if more than one root renders that ID. File may name
// its root, its declaration, or any file that goes into it. Its errors are a [*manifest.Error].
func (s *State) Find(environment string, target manifest.Target) ([]*Workload, error) {
	var all []string
	for _, asWritten := range []bool{false, true} {
		var found []*Workload
		var choices []string
		for i := range s.Workloads {
			w := &s.Workloads[i]
			if w.Environment != environment {
				continue
			}
			if !asWritten {
				all = append(all, w.ID)
			}
			if w.isCalled(target.Workload, asWritten) && (target.File == "" || w.touches(target.File)) {
				found, choices = append(found, w), append(choices, w.ID+" in "+cmp.Or(w.DeclaredIn, w.Root))
			}
		}
		if len(found) > 0 && !slices.ContainsFunc(found, found[0].differsFrom) {
			return found, nil
		}
		if len(found) > 1 {
			return nil, &manifest.Error{Reason: manifest.ReasonAmbiguous, Candidates: choices, Message: fmt.Sprintf(
				"%s is ambiguous in %s; give its full ID, and --file if that repeats: %s", target.Workload, environment, listed(choices))}
		}
	}
	return nil, &manifest.Error{Reason: manifest.ReasonNotFound, Problems: s.Problems, Message: fmt.Sprintf(
		"workload %s not found in %s, which has %s", target.Workload, environment, cmp.Or(listed(all), "none"))}
}
