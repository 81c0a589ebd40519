package catalog

import (
	"strconv"

	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/model"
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

	repeated bool
}

// Target names this object and no other. Its File has a line only where that is needed.
func (o Object) Target() model.Target {
	if o.repeated {
		return model.Target{Workload: o.ID, File: o.File + ":" + strconv.Itoa(o.Line)}
	}
	return model.Target{Workload: o.ID, File: o.File}
}

// Objects lists, by file and line, the objects that a cluster could contain: those
// with an apiVersion and a fixed name that are not marked as local-config.
func (x *Index) Objects() []Object {
	known := manifest.BuiltInScopes()
	for _, e := range x.Names().entries {
		if e.Definition != nil {
			known[e.Definition.GroupKind] = e.Definition.Scope
		}
	}
	var objects []Object
	for _, e := range x.Names().entries {
		local, marked := e.Annotations.Set()["config.kubernetes.io/local-config"]
		if e.IsFile || e.Generated || !e.HasVersion || x.Settings.Excludes(e.File) || marked && local.Value != "false" {
			continue
		}
		o := Object{
			ID: e.ID, File: e.File, Line: e.Line, Group: e.Group, Kind: e.Kind, Namespace: e.Namespace.Value, Name: e.Name,
			Document: e.Document, ClusterScoped: known.Of(e.Resource) == manifest.ScopeCluster, Encrypted: x.byPath[e.File].Encrypted,
			repeated: len(x.Names().at(e.ID, e.File)) > 1,
		}
		for _, s := range e.Path {
			if index, ok := s.Index(); ok {
				o.Items = append(o.Items, index)
			}
		}
		objects = append(objects, o)
	}
	return objects
}
