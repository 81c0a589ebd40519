package helm

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/render"
)

// postRender does to a chart's objects what Flux does before it hands them back to Helm.
func (b *build) postRender(kustomize render.Renderer, all []manifest) (_ []manifest, err error) {
	final := slices.DeleteFunc(slices.Clone(all), func(m manifest) bool { return !m.final })
	open := slices.DeleteFunc(all, func(m manifest) bool { return m.final })
	for i, step := range b.Release.PostRenderers {
		if open, err = patched(kustomize, open, step); err != nil {
			return nil, fmt.Errorf("post-renderer %d: %w", i+1, err)
		}
	}
	for _, m := range open {
		m.add("labels", b.Release.Labels)
		m.add("annotations", b.Release.Annotations)
	}
	return append(final, open...), nil
}

func (m manifest) add(block string, pairs map[string]string) {
	metadata, _ := m.Object["metadata"].(map[string]any)
	if len(pairs) == 0 || metadata == nil {
		return
	}
	entries, ok := metadata[block].(map[string]any)
	if !ok {
		entries = map[string]any{}
		metadata[block] = entries
	}
	for key, value := range pairs {
		entries[key] = value
	}
}

func identity(o *unstructured.Unstructured) [4]string {
	return [4]string{o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName()}
}

func patched(kustomize render.Renderer, before []manifest, step render.PostRenderer) (after []manifest, _ error) {
	const input = "chart.yaml"
	if len(before) == 0 {
		return nil, nil
	}
	var stream []byte
	files := map[[4]string]string{}
	for _, m := range before {
		text, err := json.Marshal(m.Object)
		if err != nil {
			return nil, err
		}
		stream = fmt.Appendf(stream, "---\n%s\n", text)
		files[identity(m.Unstructured)] = m.file
	}
	kustomization, err := json.Marshal(types.Kustomization{Resources: []string{input}, Patches: step.Patches, Images: step.Images})
	if err != nil {
		return nil, err
	}
	out, err := kustomize.Render(render.Job{Spec: render.Spec{Path: "."}, Files: filetree.Memory{input: stream, "kustomization.yaml": kustomization}})
	if err != nil {
		return nil, err
	}
	for _, o := range out.Objects {
		objects, err := parse(string(o.Text))
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			after = append(after, manifest{Unstructured: object, file: files[identity(object)]})
		}
	}
	return after, nil
}
