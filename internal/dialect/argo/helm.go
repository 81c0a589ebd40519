package argo

import (
	"cmp"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
)

// helm is what a source asks of a chart.
type helm struct {
	ReleaseName   string   `yaml:"releaseName"`
	ValueFiles    []string `yaml:"valueFiles"`
	IgnoreMissing bool     `yaml:"ignoreMissingValueFiles"`
	Values        string
	ValuesObject  yaml.Node `yaml:"valuesObject"`
	Parameters    []struct {
		Name, Value string
		ForceString bool `yaml:"forceString"`
	}
}

// read gives a root the release that it is if its path has a chart.
func (h helm) read(root *render.Root, at editor.Path) {
	release := &render.Release{Name: cmp.Or(h.ReleaseName, root.Name), Namespace: root.Declared.DefaultNamespace}
	for _, file := range h.ValueFiles {
		switch {
		case strings.ContainsAny(file, "$:*") || root.Remote != nil:
			root.Unknown = "a values file with a variable or a pattern, or from another source, is not read"
		case path.IsAbs(file):
			release.Values = append(release.Values, render.Values{File: model.CleanPath(file), Optional: h.IgnoreMissing})
		default:
			release.Values = append(release.Values, render.Values{File: path.Join(root.Path, file), Optional: h.IgnoreMissing})
		}
	}
	inline := h.Values
	root.Declared.ValuesAt = at.Join(editor.Key("valuesObject"))
	if h.ValuesObject.Kind == yaml.MappingNode {
		// Its aliases may lead out of it, so it is written out as JSON.
		text, err := yaml.NewRNode(&h.ValuesObject).MarshalJSON()
		if inline = string(text); err != nil {
			*root = root.Malformed()
		}
	} else if inline != "" {
		root.Declared.ValuesAt = at.Join(editor.Key("values"), editor.Inside(0))
	}
	if inline != "" {
		release.Values = append(release.Values, render.Values{Text: inline})
	}
	for _, parameter := range h.Parameters {
		// Argo CD takes a comma for a part of the value, unless that is a list.
		value := parameter.Value
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		layer := render.Values{Set: parameter.Name + "=" + value}
		if parameter.ForceString {
			layer = render.Values{SetString: layer.Set}
		}
		release.Values = append(release.Values, layer)
	}
	root.Release = release
}
