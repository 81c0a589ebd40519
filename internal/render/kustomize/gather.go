package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
)

// gatherer follows kustomizations as kustomize would. It goes on after a fault,
// so that a broken root still knows which files concern it.
type gatherer struct {
	*render.Inputs
	renderer *Renderer
	fetch    render.Fetch
	// top is the folder of the root's source, and ignore is nil unless that is Flux's.
	top    string
	ignore *ignoreRules
	// mounts has the folders of the remotes, and addresses the path that each address led to, if any.
	mounts    []string
	addresses map[string]string
	// open has the folders that are being followed, and done those that were, with the namespace from above.
	open map[string]bool
	done map[[2]string]bool
	err  error
}

func (g *gatherer) fail(err error) {
	if found, ok := model.AsProblem(err); ok {
		g.Fault = cmp.Or(g.Fault, found)
	} else if g.err == nil {
		g.err = err
	}
}

// failAt puts a fault on the line that has a reference.
func (g *gatherer) failAt(file, reference, message string) {
	if g.Fault == nil {
		at := g.locate(file, reference)
		g.Fault = &model.Problem{File: at.File, Line: at.Line, Message: message}
	}
}

func (g *gatherer) locate(file, reference string) model.Location {
	at := model.Location{File: file}
	if src, err := g.Files.Read(file); err == nil && reference != "" {
		if before, _, ok := bytes.Cut(src, []byte(reference)); ok {
			at.Line = bytes.Count(before, []byte("\n")) + 1
		}
	}
	return at
}

// load returns a folder's kustomization, which is shared and must not be changed. It is nil if there is none to follow.
func (g *gatherer) load(from, folder, namespace string) *types.Kustomization {
	for _, name := range model.KustomizationNames {
		g.Missed[path.Join(folder, name)] = true
	}
	files := g.kustomizationsIn(folder)
	switch {
	case len(files) == 0:
		g.Missing, g.Open = append(g.Missing, folder), g.Open || !render.IsFetched(folder)
		g.failAt(from, path.Base(folder), folder+" is neither a file nor a folder with a kustomization"+g.leftOut(folder))
		return nil
	case g.open[folder]:
		g.failAt(from, "", fmt.Sprintf("it includes %s, which includes it: a cycle", folder))
		return nil
	case g.done[[2]string{folder, namespace}]:
		return nil
	}
	g.done[[2]string{folder, namespace}] = true
	known, read := g.renderer.parsed, parse
	if g.Root.Kind == render.RootFlux && folder == g.Path {
		known, read = g.renderer.parsedAsFlux, parseAsFlux
	}
	k, err := filetree.Parsed(g.Files, known, files[0], read)
	if len(files) > 1 {
		err = &model.Problem{File: files[1], Message: path.Base(files[0]) + " is there too; keep one"}
	}
	if err != nil {
		g.fail(err)
		for _, file := range files {
			g.guess(file, folder, namespace)
		}
		return nil
	}
	// A declared root's own is rewritten together with what its declaration adds.
	if folder == g.Path && g.Root.Declared != nil {
		return k
	}
	local := g.localized(files[0], folder, k)
	if local != k {
		g.Generated[files[0]] = encode(local)
	}
	return local
}

var word = regexp.MustCompile(`[^\s\[\]{},"':=]+`)

// guess takes each word of a kustomization that cannot be read for a reference, if it could
// be one. The locks and freezes of its root then still guard the files that it is made from.
func (g *gatherer) guess(file, folder, namespace string) {
	g.open[folder] = true
	defer delete(g.open, folder)
	src, _ := g.Files.Read(file) // its failure is the root's fault already
	for _, reference := range word.FindAllString(string(src), -1) {
		if name := path.Join(folder, reference); !fs.ValidPath(name) {
			continue
		} else if g.isFile(name) {
			g.add(file, name, render.AsPatch)
		} else if len(g.kustomizationsIn(name)) > 0 {
			g.include(file, name, namespace)
		}
	}
	g.Add(file, render.AsKustomization)
}

// add notes that from names a file.
func (g *gatherer) add(from, file string, as render.Role) {
	g.Add(file, as)
	g.link(from, file)
}

func (g *gatherer) link(from, file string) {
	if model.IsKustomizationFile(from) {
		g.Includers[file] = append(g.Includers[file], from)
	}
}

func (g *gatherer) include(from, folder, namespace string) {
	files := g.kustomizationsIn(folder)
	for _, file := range files {
		g.link(from, file)
	}
	if k := g.load(from, folder, namespace); k != nil {
		g.follow(files[0], folder, k, namespace)
	}
}

// resolve turns a reference into a path of the build, if it is one.
func (g *gatherer) resolve(from, folder, reference string) (string, bool) {
	name, top := path.Join(folder, reference), g.topOf(folder)
	switch {
	case isRemote(reference):
		// Those of a kustomization have been tried. The address stays out of the message, since it may contain a token.
		if mounted, tried := g.addresses[reference]; !tried || mounted != "" {
			g.failAt(from, reference, "it has a remote address in a field for which nothing is fetched; copy that content into the repository")
		}
	case path.IsAbs(reference) || !fs.ValidPath(name) || top != "." && g.topOf(name) == ".":
		g.failAt(from, reference, reference+" is outside the repository")
	case top != g.top && g.topOf(name) == top && !model.Within(name, folder) && g.isFile(name):
		g.failAt(from, reference, reference+" is outside the kustomization's folder, which kustomize does not allow in a remote base")
	default:
		g.Missed[name] = true
		return name, true
	}
	return "", false
}

// file takes in a reference that must be a file. An empty one is none.
func (g *gatherer) file(from, folder, reference string, as render.Role) {
	if reference == "" {
		return
	}
	if name, ok := g.resolve(from, folder, reference); ok && g.isFile(name) {
		g.add(from, name, as)
	} else if ok {
		g.Missing = append(g.Missing, name)
		g.failAt(from, reference, "there is no file "+name+g.leftOut(name))
	}
}

// follow takes in all that a kustomization names. namespace is the one that those above it set.
func (g *gatherer) follow(from, folder string, k *types.Kustomization, namespace string) {
	g.open[folder], namespace = true, cmp.Or(namespace, k.Namespace)
	defer delete(g.open, folder)
	for _, reference := range slices.Concat(k.Resources, k.Components) {
		if name, ok := g.resolve(from, folder, reference); ok && g.isFile(name) {
			g.add(from, name, render.AsResource)
			g.Namespaces[name] = append(g.Namespaces[name], namespace)
		} else if ok {
			g.include(from, name, namespace)
		}
	}
	g.Alone, g.CopiesValues = g.Alone || len(k.OpenAPI) > 0, g.CopiesValues || len(k.Vars) > 0
	for _, reference := range slices.Concat([]string{k.OpenAPI["path"]}, k.Crds, k.Configurations) {
		g.file(from, folder, reference, render.AsPatch)
	}
	for _, generator := range k.ConfigMapGenerator {
		g.sources(from, folder, generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		g.sources(from, folder, generator.KvPairSources)
	}
	g.charts(from, folder, k)
	g.mergePatches(from, folder, k.PatchesStrategicMerge)
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		g.file(from, folder, patch.Path, render.AsPatch)
		if patch.Path == "" {
			g.Patches = append(g.Patches, render.Patch{File: from, Inline: patch.Patch, Target: patch.Target})
		} else if !isRemote(patch.Path) {
			g.Patches = append(g.Patches, render.Patch{File: path.Join(folder, patch.Path), Target: patch.Target})
		}
	}
	g.replacements(from, folder, k.Replacements)
	g.plugins(from, folder, folder, slices.Concat(k.Generators, k.Transformers, k.Validators))
	if model.IsKustomizationFile(from) && path.Dir(from) == folder {
		g.Add(from, render.AsKustomization)
	}
}

func (g *gatherer) sources(from, folder string, sources types.KvPairSources) {
	for _, source := range sources.FileSources {
		if _, file, named := strings.Cut(source, "="); named {
			source = file
		}
		g.file(from, folder, source, render.AsData)
	}
	for _, source := range append(slices.Clip(sources.EnvSources), sources.EnvSource) {
		g.file(from, folder, source, render.AsData)
	}
}

func (g *gatherer) mergePatches(from, folder string, patches []types.PatchStrategicMerge) {
	for _, patch := range patches {
		if !isInline(string(patch)) {
			g.file(from, folder, string(patch), render.AsPatch)
		}
	}
}

func (g *gatherer) replacements(from, folder string, fields []types.ReplacementField) {
	for _, field := range fields {
		g.CopiesValues = true
		g.file(from, folder, field.Path, render.AsPatch)
	}
}

// isInline is false for an address with a brace in it, which kustomize would try to fetch.
func isInline(text string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(text, "\n", " "), " ")
	return render.IsInline(text) && (!isRemote(first) || strings.ContainsAny(first[:1], "{#"))
}
