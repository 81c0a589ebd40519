package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/intact/intact/editor"
)

// Object is a Kubernetes object in the tree, with or without images.
type Object struct {
	ID, File string
	Line     int
	// Namespace is empty when the manifest names none.
	Group, Kind, Namespace, Name string
	// Document counts from 0. Items has the object's index in each List around it.
	Document int
	Items    []int
	// ClusterScoped is set for the kinds known to have no namespace.
	ClusterScoped bool
	// Encrypted is set in a sops file.
	Encrypted bool

	twin bool
}

// Target names this object and no other. Its File has a line only where that is needed.
func (o Object) Target() Target {
	if o.twin {
		return Target{Workload: o.ID, File: o.File + ":" + strconv.Itoa(o.Line)}
	}
	return Target{Workload: o.ID, File: o.File}
}

// Objects lists, by file and line, the objects that a cluster could hold: those
// with an apiVersion and a fixed name that are not marked as local-config.
func (x *Index) Objects() []Object {
	known := builtInScopes()
	for _, e := range x.catalog().entries {
		if e.definition != nil {
			known[e.definition.groupKind] = e.definition.scope
		}
	}
	var objects []Object
	for _, e := range x.catalog().entries {
		local, marked := e.annotations.set()["config.kubernetes.io/local-config"]
		if e.isFile || e.generated || !e.hasVersion || marked && local.Value != "false" {
			continue
		}
		o := Object{
			ID: e.id, File: e.file, Line: e.line, Group: e.group, Kind: e.kind, Namespace: e.namespace.value, Name: e.name,
			Document: e.document, ClusterScoped: known.of(e.resource) == scopeCluster, Encrypted: x.byPath[e.file].encrypted,
			twin: len(x.catalog().at(e.id, e.file)) > 1,
		}
		for _, s := range e.path {
			if s.item {
				o.Items = append(o.Items, s.index)
			}
		}
		objects = append(objects, o)
	}
	return objects
}

// KustomizationFiles lists the files that hold a kustomization or a component.
func (x *Index) KustomizationFiles() []string {
	var files []string
	for _, e := range x.catalog().entries {
		if e.build != nil {
			files = append(files, e.file)
		}
	}
	return files
}

// Editing gives the edits to make of a value: root is its path in its document.
type Editing func(current editor.Node, root editor.Path) ([]editor.Edit, error)

// PlanObjectEdit is [Plan] for edits that no [Operation] describes. Like a
// release, it is refused if it changes an image of a locked workload.
func PlanObjectEdit(tree Tree, index *Index, target Target, summary string, editing Editing) (*Result, error) {
	found, err := index.catalog().find(target.Workload, target.File, anyResource)
	if err != nil {
		return nil, err
	}
	if found.isFile {
		return nil, invalid("%s is not a Kubernetes object", found.id)
	}
	result, err := planEdit(tree, index, found.file, found.document, found.path.forEditor(), summary, editing)
	if err != nil || len(result.Files) == 0 {
		return result, err
	}
	after := summarize(found.file, result.Files[0].After).resources
	if found.ordinal >= len(after) || after[found.ordinal].id != found.id {
		return nil, invalid("this would change the identity of %s; edit the file instead", found.id)
	}
	sameImage := func(a, b *site) bool { return a.image(asWritten) == b.image(asWritten) }
	// Through an anchor, an edit may reach the file's other objects too.
	for i, r := range index.byPath[found.file].resources[:min(len(after), len(index.byPath[found.file].resources))] {
		if slices.EqualFunc(r.sites, after[i].sites, sameImage) {
			continue
		}
		if w := index.describe(r); w.Locked {
			message := r.id + " is locked"
			if w.LockedBy != "" {
				message += " by " + w.LockedBy
			}
			if w.LockReason != "" {
				message += fmt.Sprintf(" (%s)", w.LockReason)
			}
			return nil, &Error{Reason: ReasonLocked, File: r.file, Line: r.line, Message: message + "; unlock it to change its images"}
		}
		result.Touched = append(result.Touched, r.target())
	}
	result.Touched = distinct(append(result.Touched, found.target()))
	return result, nil
}

// PlanSettingsEdit is [Plan] for edits of [SettingsFile], which is created if need be.
func PlanSettingsEdit(tree Tree, index *Index, summary string, editing Editing) (*Result, error) {
	if problem := index.settings.unreadable; problem != nil {
		return nil, problem.refusal()
	}
	return planEdit(tree, index, SettingsFile, 0, nil, summary, editing)
}

func planEdit(tree Tree, index *Index, file string, document int, root editor.Path, summary string, editing Editing) (*Result, error) {
	p := &planner{tree: tree, index: index, drafts: map[string]*draft{}}
	d := p.draft(file)
	if err := p.load(d); err != nil {
		return nil, err
	}
	documents, err := editor.Documents(d.src)
	var current editor.Node
	if err == nil && document < len(documents) {
		current, err = documents[document].Get(root)
	}
	if err != nil {
		return nil, refusalIn(file, err)
	}
	edits, err := editing(current, root)
	if err != nil {
		return nil, refusalIn(file, err)
	}
	for i := range edits {
		edits[i] = edits[i].InDocument(document)
	}
	edited, err := editor.Apply(d.src, edits...)
	if err != nil {
		return nil, refusalIn(file, err)
	}
	if bytes.Equal(edited.Bytes, d.src) {
		return &Result{Summary: subject(nil, nil)}, nil
	}
	return &Result{Summary: oneLine(summary), Files: []FileChange{{Path: file, Before: d.original, After: edited.Bytes}}}, nil
}
