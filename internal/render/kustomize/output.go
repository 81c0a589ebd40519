package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/intact/intact/internal/render"
)

// output does to kustomize's objects what their controller does before it applies them. files has each one's file.
func output(spec render.Spec, objects []*resource.Resource, files []string) (out render.Output, _ error) {
	variables := newSubstitution(cmp.Or(spec.PostBuild, &render.PostBuild{}))
	keys, ids := render.Keys{}, map[resid.ResId]bool{}
	for i, object := range objects {
		text, err := finish(spec, variables, object)
		if err != nil {
			return render.Output{}, err
		}
		o := render.Object{APIVersion: object.GetApiVersion(), Kind: object.GetKind(), Name: object.GetName(), Namespace: object.GetNamespace(), Text: text, File: files[i]}
		if spec.PostBuild != nil {
			if o.Name == "" || o.Kind == "" {
				out.Notes = append(out.Notes, "Flux leaves out an object of "+cmp.Or(o.File, spec.Path)+" whose name or kind is empty after substitution")
				continue
			}
			id := effectiveID(object)
			if ids[id] {
				return render.Output{}, fmt.Errorf("%s %s is there twice once variables are substituted", o.Kind, o.Name)
			}
			ids[id] = true
		}
		o.Key = keys.Take(o)
		out.Objects = append(out.Objects, o)
	}
	out.Notes, out.Unfilled = append(out.Notes, variables.notes()...), slices.Sorted(maps.Keys(variables.kept))
	return out, nil
}

// effectiveID is the same for the objects that kustomize takes for one.
func effectiveID(object *resource.Resource) resid.ResId {
	id := object.CurId()
	id.Namespace = id.EffectiveNamespace()
	return id
}

// finish changes one object, and returns its YAML.
func finish(spec render.Spec, variables *substitution, object *resource.Resource) ([]byte, error) {
	if spec.DefaultNamespace != "" && object.GetNamespace() == "" && !object.GetGvk().IsClusterScoped() {
		if err := object.SetNamespace(spec.DefaultNamespace); err != nil {
			return nil, masked(err)
		}
	}
	text, err := yamlOf(object)
	if err != nil {
		return nil, masked(err)
	}
	changed, err := variables.apply(object, text)
	if err != nil || !changed && len(variables.Labels)+len(variables.Annotations) == 0 {
		return text, err
	}
	if len(variables.Labels) > 0 {
		err = object.SetLabels(merged(object.GetLabels(), variables.Labels))
	}
	if err == nil && len(variables.Annotations) > 0 {
		err = object.SetAnnotations(merged(object.GetAnnotations(), variables.Annotations))
	}
	if err == nil {
		text, err = yamlOf(object)
	}
	return text, masked(err)
}

func merged(under, over map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

// masked is an error of kustomize's without what it quotes.
func masked(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(causeOf(err.Error()))
}
