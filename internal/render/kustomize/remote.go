package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/render"
	"github.com/intact/intact/internal/yamlnav"
)

// maxRemotes bounds a chain of remotes that each name more.
const maxRemotes = 200

// target is what a field of a kustomization may name.
type target int

const (
	aFile target = 1 << iota
	aBase
	aKeyedFile // "key=file" too
)

// eachReference visits the fields that may have an address, but for openapi's.
func eachReference(k *types.Kustomization, visit func(*string, target)) {
	each := func(as target, lists ...[]string) {
		for _, list := range lists {
			for i := range list {
				visit(&list[i], as)
			}
		}
	}
	each(aFile|aBase, k.Resources, k.Generators, k.Transformers, k.Validators)
	each(aBase, k.Components)
	each(aFile, k.Crds, k.Configurations)
	for _, generator := range k.ConfigMapGenerator {
		each(aFile|aKeyedFile, generator.FileSources)
		each(aFile, generator.EnvSources)
	}
	for _, generator := range k.SecretGenerator {
		each(aFile|aKeyedFile, generator.FileSources)
		each(aFile, generator.EnvSources)
	}
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} {
		for i := range patches {
			visit(&patches[i].Path, aFile)
		}
	}
	for i := range k.PatchesStrategicMerge {
		visit((*string)(&k.PatchesStrategicMerge[i]), aFile)
	}
	for i := range k.Replacements {
		visit(&k.Replacements[i].Path, aFile)
	}
	for i := range k.HelmCharts {
		visit(&k.HelmCharts[i].ValuesFile, aFile)
	}
}

// addressIn is empty for a path and for inline YAML.
func addressIn(reference string, as target) (key, address string) {
	if address = reference; as&aKeyedFile != 0 {
		var named bool
		if key, address, named = strings.Cut(reference, "="); !named {
			key, address = path.Base(reference), reference
		}
		key += "="
	}
	if !isRemote(address) || isInline(address) {
		return "", ""
	}
	return key, address
}

// localized mounts the remotes that a kustomization names, and returns a copy with their paths. Without any it returns k.
// An address that is not mounted stays, and the root then has a fault or is incomplete.
func (g *gatherer) localized(from, folder string, k *types.Kustomization) *types.Kustomization {
	schema, remote := k.OpenAPI["path"], false
	eachReference(k, func(reference *string, as target) {
		_, address := addressIn(*reference, as)
		remote = remote || address != ""
	})
	if !remote && !isRemote(schema) {
		return k
	}
	local := &types.Kustomization{}
	g.fail(local.Unmarshal(encode(k)))
	localize := func(reference *string, as target) {
		if key, address := addressIn(*reference, as); address != "" {
			if name := g.mountAddress(from, address, as); name != "" {
				*reference = key + "./" + strings.Repeat("../", strings.Count(path.Join(folder, "x"), "/")) + name
			}
		}
	}
	eachReference(local, localize)
	if localize(&schema, aFile); schema != "" {
		local.OpenAPI["path"] = schema
	}
	return local
}

// mountAddress returns the path of what is at an address, or nothing. No message has the address, which may contain a token.
func (g *gatherer) mountAddress(from, address string, as target) string {
	if name, tried := g.addresses[address]; tried {
		return name
	}
	g.addresses[address] = ""
	file, isFile := fileAt(address)
	remote, within, isBase := baseAt(address)
	isFile, isBase = isFile && as&aFile != 0, isBase && as&aBase != 0
	switch {
	case !isFile && !isBase:
		g.failAt(from, address, "it has a remote address that names no file, or no folder of a git repository, that can be fetched")
		return ""
	case len(g.addresses) > maxRemotes:
		g.failAt(from, address, fmt.Sprintf("with this remote address the build is past the limit of %d", maxRemotes))
		return ""
	case !isBase || isFile && g.servesFile(file, remote):
		remote, within = file, render.FetchedFile
	}
	at := g.locate(from, address)
	top, _, ok := g.Mount(g.fetch, remote, at)
	if ok {
		g.mounts, g.addresses[address] = append(g.mounts, top), path.Join(top, within)
	} else {
		g.notFetched(at)
	}
	return g.addresses[address]
}

func (g *gatherer) notFetched(at model.Location) {
	g.Incomplete = cmp.Or(g.Incomplete, &model.Problem{File: at.File, Line: at.Line, Message: "it has a remote address, which was not fetched"})
}

// servesFile decides for an address that could be a file's or a repository's. Kustomize asks for
// the file first, which is spared where the address shows what it is.
func (g *gatherer) servesFile(file, repository render.Remote) bool {
	if isFile := fileMark.MatchString(file.URL); isFile || repositoryMark.MatchString(file.URL) || g.fetch == nil {
		return isFile
	}
	fetched, err := g.fetch(file)
	if _, unavailable := errors.AsType[*render.Unavailable](err); unavailable {
		_, err = g.fetch(repository)
		return err != nil
	} else if err != nil {
		return false
	}
	src, _ := fetched.Files.Read(render.FetchedFile) // what cannot be read has no object
	documents, _ := yamlnav.Documents(render.FetchedFile, src)
	return slices.ContainsFunc(documents, func(d yamlnav.Document) bool { return d.Text("kind") != "" })
}
