package kustomize

import (
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// builtinConfig has each field by which one of kustomize's own generators and transformers names a file.
type builtinConfig struct {
	Sources        types.KvPairSources `yaml:",inline"`
	Path           string
	TargetFilePath string `yaml:"targetFilePath"`
	Paths          []types.PatchStrategicMerge
	Replacements   []struct{ Path string }
}

// plugins takes in the entries of generators, transformers and validators. They
// are listed in folder, and the paths inside them start at user.
func (g *gatherer) plugins(from, folder, user string, entries []string) {
	for _, entry := range entries {
		if isInline(entry) {
			g.configure(from, user, []byte(entry))
			continue
		}
		name, ok := g.resolve(from, folder, entry)
		if ok && g.isFile(name) {
			g.Add(name, render.AsPatch)
			src, err := g.Files.Content(name)
			g.fail(err)
			g.configure(name, user, src)
		} else if ok {
			g.pluginFolder(from, name, user)
		}
	}
}

func (g *gatherer) pluginFolder(from, folder, user string) {
	// It counts once for each user, as another folder does for each namespace.
	k := g.load(from, folder, "/"+user)
	if k == nil {
		return
	}
	file, rest := g.kustomizationsIn(folder)[0], *k
	g.open[folder], rest.Resources = true, nil
	g.plugins(file, folder, user, k.Resources)
	g.follow(file, folder, &rest, "")
}

func (g *gatherer) configure(file, folder string, src []byte) {
	documents, err := yamlnav.Documents(file, src)
	g.fail(err)
	for _, document := range documents {
		var config builtinConfig
		switch kind := document.Text("kind"); {
		case document.IsEmpty():
		case document.Text("apiVersion") != konfig.BuiltinPluginApiVersion || strings.HasPrefix(kind, "Helm"):
			g.failAt(file, "", kind+" is a plugin, and none is run")
		case !yamlnav.Decode(document.Cursor, &config):
			g.failAt(file, "", "a field of the "+kind+" has the wrong type")
		}
		g.sources(file, folder, config.Sources)
		g.file(file, folder, config.Path, render.AsPatch)
		g.file(file, folder, config.TargetFilePath, render.AsPatch)
		g.mergePatches(file, folder, config.Paths)
		for _, replacement := range config.Replacements {
			g.replacements(file, folder, []types.ReplacementField{{Path: replacement.Path}})
		}
	}
}
