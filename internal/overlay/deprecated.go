package overlay

import (
	"encoding/json"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

// builtinPatch configures one of kustomize's two older patch transformers.
type builtinPatch struct {
	types.TypeMeta
	Metadata types.ObjectMeta            `json:"metadata"`
	Paths    []types.PatchStrategicMerge `json:"paths,omitempty"`
	Path     string                      `json:"path,omitempty"`
	JSONOp   string                      `json:"jsonOp,omitempty"`
	Target   *types.Selector             `json:"target,omitempty"`
}

// withoutDeprecated restates a folder's kustomization without the fields about
// which kustomize writes to standard error. Components, which run just before
// a kustomization's own transformers, keep the order of the steps. The result
// is by folder.
func withoutDeprecated(folder string, k types.Kustomization) map[string]*types.Kustomization {
	result := map[string]*types.Kustomization{folder: &k}
	step := func(name string, component types.Kustomization) {
		component.Kind = types.ComponentKind
		result[path.Join(folder, name)] = &component
		k.Components = append(slices.Clip(k.Components), name)
	}
	fromBelow := func(file string) string {
		if file == "" || isInline(file) {
			return file
		}
		return "../" + file
	}
	configure := func(kind, name string, patch builtinPatch) string {
		patch.APIVersion, patch.Kind, patch.Metadata.Name = konfig.BuiltinPluginApiVersion, kind, name
		return string(encode(patch))
	}

	// This one has no modern spelling, so $(NAME) stays as it is written.
	k.Vars = nil
	if len(k.CommonLabels) > 0 {
		k.Labels = append(slices.Clip(k.Labels), types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	if len(k.PatchesStrategicMerge) > 0 {
		var merge builtinPatch
		for _, patch := range k.PatchesStrategicMerge {
			merge.Paths = append(merge.Paths, types.PatchStrategicMerge(fromBelow(string(patch))))
		}
		step(".intact-merge", types.Kustomization{Transformers: []string{configure("PatchStrategicMergeTransformer", "merge", merge)}})
	}
	if len(k.PatchesJson6902) > 0 {
		early := types.Kustomization{Namespace: k.Namespace, NamePrefix: k.NamePrefix, NameSuffix: k.NameSuffix, Labels: k.Labels, CommonAnnotations: k.CommonAnnotations}
		for _, patch := range k.Patches {
			patch.Path = fromBelow(patch.Path)
			early.Patches = append(early.Patches, patch)
		}
		for i, patch := range k.PatchesJson6902 {
			early.Transformers = append(early.Transformers, configure("PatchJson6902Transformer", "patch-"+string(encode(i)),
				builtinPatch{Path: fromBelow(patch.Path), JSONOp: patch.Patch, Target: patch.Target}))
		}
		k.Patches, k.Namespace, k.NamePrefix, k.NameSuffix, k.Labels, k.CommonAnnotations = nil, "", "", "", nil, nil
		step(".intact-json", early)
	}
	k.CommonLabels, k.PatchesStrategicMerge, k.PatchesJson6902 = nil, nil, nil
	// An empty list of resources is lost in encoding, and kustomize refuses a kustomization with no field.
	k.MetaData = &types.ObjectMeta{Name: "rendered"}
	return result
}

func encode[T types.Kustomization | builtinPatch | string | int](value T) []byte {
	text, _ := json.Marshal(value) // these types hold nothing that JSON cannot
	return text
}
