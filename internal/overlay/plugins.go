package overlay

import (
	"reflect"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	jsonyaml "sigs.k8s.io/yaml"
)

// builtinConfig has each field by which one of kustomize's own generators and transformers names a file or holds a patch.
type builtinConfig struct {
	types.KvPairSources
	Path, TargetFilePath   string
	Patch, Patches, JSONOp string
	Paths                  []types.PatchStrategicMerge
	Replacements           []types.ReplacementField
}

// plugins takes in the entries of generators, transformers and validators. They
// are listed in folder, and the paths inside them start at user.
func (g *gatherer) plugins(from, folder, user string, entries []string) {
	configure := func(file string, src []byte) error { return g.configure(file, user, src) }
	for _, entry := range entries {
		if g.eitherWay(from, entry) && folder == user {
			if g.fault == nil {
				g.fail(configure(from, []byte(entry)))
			}
			continue
		}
		name, ok := g.resolve(from, folder, entry)
		if !ok {
			continue
		}
		if g.files.isFile(name) {
			g.inspect(from, folder, entry, configure)
			continue
		}
		k := g.load(from, name)
		if k == nil {
			continue
		}
		file := g.files.kustomizationsIn(name)[0]
		// Anything more could rewrite a configuration's paths after they were checked.
		if !reflect.DeepEqual(k, &types.Kustomization{TypeMeta: k.TypeMeta, MetaData: k.MetaData, Resources: k.Resources}) {
			g.failf(file, "a kustomization of generators or transformers is rendered only if it has nothing but resources")
		}
		g.open[name], g.kustomizations[name] = true, k
		g.plugins(file, name, user, k.Resources)
		delete(g.open, name)
		g.add(file, asKustomization)
	}
}

func (g *gatherer) configure(file, folder string, src []byte) (err error) {
	trapFatal()
	defer recoverFault(file, &err)
	configs, err := provider.NewDepProvider().GetResourceFactory().SliceFromBytes(src)
	if err != nil {
		return &fault{File: file, Message: causeOf(err)}
	}
	for _, resource := range configs {
		if kind := resource.GetKind(); resource.GetApiVersion() != konfig.BuiltinPluginApiVersion || strings.HasPrefix(kind, "Helm") {
			return &fault{File: file, Message: kind + " is a plugin or needs Helm, and neither is run"}
		}
		var config builtinConfig
		text, err := resource.AsYAML()
		if err == nil {
			err = jsonyaml.Unmarshal(text, &config)
		}
		if err != nil {
			return &fault{File: file, Message: causeOf(err)}
		}
		g.sources(file, folder, config.KvPairSources)
		g.file(file, folder, config.Path, asManifest)
		g.file(file, folder, config.TargetFilePath, asManifest)
		for _, patch := range []string{config.Patch, config.Patches, config.JSONOp} {
			g.inlineText(file, patch)
		}
		g.mergePatches(file, folder, config.Paths)
		g.replace(file, folder, config.Replacements)
	}
	return nil
}

func (g *gatherer) replace(from, folder string, fields []types.ReplacementField) {
	for _, field := range fields {
		if len(g.replacements) > maxReplacements {
			return
		}
		if field.Path == "" {
			g.replacements = append(g.replacements, field.Replacement)
		}
		g.inspect(from, folder, field.Path, func(file string, src []byte) error {
			list := make([]types.Replacement, 1)
			if jsonyaml.Unmarshal(src, &list[0]) != nil && jsonyaml.Unmarshal(src, &list) != nil {
				return &fault{File: file, Message: "it holds neither a replacement nor a list of them"}
			}
			g.replacements = append(g.replacements, list...)
			return nil
		})
	}
}
