package overlay

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// role is the way in which kustomize reads a file.
type role int

const (
	asData role = 1 << iota
	asManifest
	asKustomization
	asDeclaration
)

// inputs is all that one root's build can read.
type inputs struct {
	root Root
	// order has the files as they take effect: a later one overrides an earlier.
	order []string
	roles map[string]role
	uses  map[string]int
	// missed has the paths at which a new file would change the build, as would one below scanned.
	missed  map[string]bool
	scanned string
	// kustomizations are by folder. The root's has its declaration's settings.
	kustomizations map[string]*types.Kustomization
	// own is the root's kustomization file, if it has one.
	own          string
	inline       weight
	customSchema bool
	replacements []types.Replacement
	// resources has each inclusion of a file of objects.
	resources []string
	spreads   []spread
	fault     *fault
}

func (in *inputs) reaches(file string) bool {
	return in.roles[file] != 0 || in.missed[file] || in.scanned != "" && within(file, in.scanned)
}

// embeds reports whether the file's text goes into an object, as a generator's does.
func (in *inputs) embeds(file string) bool { return in.roles[file]&asData != 0 }

// gatherer follows kustomizations as kustomize would. It goes on after a fault,
// so that a broken root still knows which files concern it.
type gatherer struct {
	*inputs
	renderer           *Renderer
	files              *snapshot
	open               map[string]bool
	visits, references int
	// scope is where the resources of the kustomization being followed begin.
	scope int
	err   error
}

func (r *Renderer) gather(files *snapshot, root Root) (*inputs, error) {
	g := gatherer{renderer: r, files: files, open: map[string]bool{}, inputs: &inputs{
		root: root, roles: map[string]role{}, uses: map[string]int{}, missed: map[string]bool{}, kustomizations: map[string]*types.Kustomization{},
	}}
	from := cmp.Or(root.File, root.Path)
	switch {
	case !fs.ValidPath(root.Path):
		g.failf(from, "the path %s is outside the repository", root.Path)
	case files.kustomizationsIn(root.Path) == nil:
		g.scan(from)
	default:
		g.own = files.kustomizationsIn(root.Path)[0]
		if k := g.load(from, root.Path); k != nil {
			g.follow(g.own, root.Path, root.declared.apply(k))
		}
	}
	if root.declared != nil {
		g.add(root.File, asDeclaration)
	}
	if explodes(g.replacements) {
		g.failf(from, "its replacements are more than %d, or copy each other's results too often to be rendered safely", maxReplacements)
	}
	return g.inputs, g.err
}

func (g *gatherer) fail(err error) {
	if found, ok := asFault(err); ok {
		g.fault = cmp.Or(g.fault, found)
	} else if g.err == nil {
		g.err = err
	}
}

func (g *gatherer) failf(file, format string, args ...any) {
	g.fail(&fault{File: file, Message: fmt.Sprintf(format, args...)})
}

// failAt puts a fault on the line that has a reference.
func (g *gatherer) failAt(file, reference, message string) {
	found := &fault{File: file, Message: message}
	if src, err := g.files.read(file); err == nil && g.fault == nil {
		if before, _, ok := bytes.Cut(src, []byte(reference)); ok {
			found.Line = bytes.Count(before, []byte("\n")) + 1
		}
	}
	g.fail(found)
}

func (g *gatherer) add(file string, as role) {
	if g.roles[file] == 0 {
		g.order = append(g.order, file)
	}
	g.roles[file] |= as
	g.uses[file]++
}

// scan stands in for the kustomization that Flux and Argo CD make up for a folder without one.
func (g *gatherer) scan(from string) {
	folder := g.root.Path
	g.scanned = folder
	if g.files.isFile(path.Join(folder, "Chart.yaml")) {
		g.failf(from, "%s is a Helm chart, and charts are not rendered", folder)
		return
	}
	if len(g.files.below(folder)) == 0 {
		g.failf(from, "there is no folder %s", folder)
		return
	}
	argo := g.root.Kind == RootArgo
	k, listed := &types.Kustomization{Resources: []string{}}, map[string]bool{}
	for _, file := range g.files.below(folder) {
		name := strings.TrimPrefix(file, folder+"/")
		extension := path.Ext(name)
		if strings.Contains("/"+name, "/.") || argo && !g.root.declared.recurse && strings.Contains(name, "/") {
			continue
		}
		entry := ""
		if extension == ".yaml" || extension == ".yml" || argo && extension == ".json" {
			entry = name
		}
		for above := path.Dir(name); above != "."; above = path.Dir(above) {
			if g.files.kustomizationsIn(path.Join(folder, above)) != nil {
				entry = above
			}
		}
		if entry != "" && !listed[entry] {
			listed[entry], k.Resources = true, append(k.Resources, "./"+entry)
		}
	}
	g.follow(from, folder, g.root.declared.apply(k))
}

func parseKustomization(file string, src []byte) (k *types.Kustomization, err error) {
	if _, err := weighFile(file, src); err != nil {
		return nil, err
	}
	k = &types.Kustomization{}
	if err := k.Unmarshal(src); err != nil {
		return nil, &fault{File: file, Message: causeOf(err)}
	}
	k.FixKustomization()
	if err := k.CheckEmpty(); err != nil && k.Resources == nil {
		return nil, &fault{File: file, Message: "the kustomization is empty"}
	}
	return k, nil
}

// load returns a folder's kustomization, which is shared and must not be changed.
func (g *gatherer) load(from, folder string) *types.Kustomization {
	for _, name := range kustomizationNames {
		g.missed[path.Join(folder, name)] = true
	}
	files := g.files.kustomizationsIn(folder)
	g.visits++
	switch {
	case len(files) == 0:
		g.failAt(from, path.Base(folder), folder+" is neither a file nor a folder with a kustomization")
	case len(files) > 1:
		g.failf(files[1], "%s is there too; keep one", path.Base(files[0]))
	case g.open[folder]:
		g.failf(from, "it includes %s, which includes it: a cycle", folder)
	case g.visits > maxKustomizations:
		g.failf(from, "more than the limit of %d kustomizations are included", maxKustomizations)
	default:
		k, err := parsed(g.files, g.renderer.kustomizations, files[0], parseKustomization)
		g.fail(err)
		return k
	}
	return nil
}

// resolve turns a reference into a path in the repository, if it is one.
func (g *gatherer) resolve(from, folder, reference string) (string, bool) {
	name := path.Join(folder, reference)
	g.references++
	switch {
	case g.references > maxReferences:
		g.failf(from, "more than the limit of %d files are included", maxReferences)
	case isRemote(reference):
		// The address stays out of the message, since it may hold a token.
		g.failAt(from, reference, "it refers to a remote address, and nothing is fetched; copy that content into the repository")
	case path.IsAbs(reference) || !fs.ValidPath(name):
		g.failAt(from, reference, reference+" is outside the repository")
	default:
		g.missed[name] = true
		return name, true
	}
	return "", false
}

// file takes in a reference that must be a file. An empty one is none.
func (g *gatherer) file(from, folder, reference string, as role) (string, bool) {
	if reference == "" {
		return "", false
	}
	name, ok := g.resolve(from, folder, reference)
	if ok && !g.files.isFile(name) {
		g.failAt(from, reference, "there is no file "+name)
		return "", false
	}
	if ok {
		g.add(name, as)
	}
	return name, ok
}

// inspect is file for one whose content must pass a check.
func (g *gatherer) inspect(from, folder, reference string, check func(file string, src []byte) error) {
	name, ok := g.file(from, folder, reference, asManifest)
	if !ok || g.fault != nil {
		return
	}
	src, err := g.files.content(name)
	if err == nil {
		err = g.weighInline(name, src)
	}
	if err == nil {
		err = check(name, src)
	}
	g.fail(err)
}

func (g *gatherer) weighInline(file string, src []byte) error {
	w, err := weighFile(file, src)
	g.inline.add(w, 1)
	if excess := g.inline.excess(); excess != "" {
		return &fault{File: file, Message: "its patches and configurations expand to more than the limit of " + excess}
	}
	return err
}

func (g *gatherer) inlineText(from, text string) {
	if text == "" || g.fault != nil {
		return
	}
	// Kustomize trims some kinds of patch, and the first line's indentation changes what is parsed.
	for _, form := range slices.Compact([]string{strings.TrimSpace(text), strings.TrimRight(text, " \t\r\n")}) {
		if found, ok := asFault(g.weighInline("", []byte(form))); ok {
			g.failf(from, "in a patch or configuration written inside it: %s", found)
		}
	}
}

func (g *gatherer) follow(from, folder string, k *types.Kustomization) {
	g.open[folder], g.kustomizations[folder] = true, k
	defer delete(g.open, folder)
	// A component works on the resources of the kustomization that includes it.
	if outer := g.scope; k.Kind != types.ComponentKind {
		g.scope = len(g.resources)
		defer func() { g.scope = outer }()
	}
	if len(k.HelmCharts) > 0 {
		g.failAt(from, "helmChart", "it inflates a Helm chart, and charts are not rendered")
	}
	for _, reference := range slices.Concat(k.Resources, k.Components) {
		name, ok := g.resolve(from, folder, reference)
		if ok && g.files.isFile(name) {
			g.add(name, asManifest)
			g.resources = append(g.resources, name)
		} else if ok {
			if included := g.load(from, name); included != nil {
				g.follow(g.files.kustomizationsIn(name)[0], name, included)
			}
		}
	}
	s := spreadOf(from, k, func(file string) string { return path.Join(folder, file) })
	s.first, s.last = g.scope, len(g.resources)
	g.spreads = append(g.spreads, s)
	if len(k.OpenAPI) > 0 {
		g.customSchema = true
		g.inspect(from, folder, k.OpenAPI["path"], checkOpenAPI)
	}
	for _, reference := range k.Crds {
		g.inspect(from, folder, reference, checkCRDs)
	}
	for _, reference := range k.Configurations {
		g.file(from, folder, reference, asManifest)
	}
	for _, generator := range k.ConfigMapGenerator {
		g.sources(from, folder, generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		g.sources(from, folder, generator.KvPairSources)
	}
	g.mergePatches(from, folder, k.PatchesStrategicMerge)
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		g.file(from, folder, patch.Path, asManifest)
		g.inlineText(from, patch.Patch)
	}
	g.replace(from, folder, k.Replacements)
	g.plugins(from, folder, folder, slices.Concat(k.Generators, k.Transformers, k.Validators))
	if isKustomization(from) && path.Dir(from) == folder {
		g.add(from, asKustomization)
	}
}

func (g *gatherer) sources(from, folder string, sources types.KvPairSources) {
	for _, source := range sources.FileSources {
		if _, file, named := strings.Cut(source, "="); named {
			source = file
		}
		g.file(from, folder, source, asData)
	}
	for _, source := range append(slices.Clip(sources.EnvSources), sources.EnvSource) {
		g.file(from, folder, source, asData)
	}
}

// isInline tells YAML from a path, where a field takes either.
func isInline(text string) bool { return strings.ContainsAny(text, "\n{") }

// eitherWay checks text that kustomize tries as YAML first, and then as a path.
func (g *gatherer) eitherWay(from, text string) (inline bool) {
	if isRemote(text) && (!isInline(text) || isRemote(strings.Fields(text)[0])) {
		return false
	}
	if isInline(text) || strings.ContainsAny(text, "&*") {
		g.inlineText(from, text)
	}
	return isInline(text)
}

func (g *gatherer) mergePatches(from, folder string, patches []types.PatchStrategicMerge) {
	for _, patch := range patches {
		if !g.eitherWay(from, string(patch)) {
			g.file(from, folder, string(patch), asManifest)
		}
	}
}
