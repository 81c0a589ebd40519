package drift

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/model"
)

// maxBuilds bounds the ways from one file up to the roots, which can double at each level.
const maxBuilds = 1000

// kustomization is a kustomization file, a component, or the spec of a Flux Kustomization.
type kustomization struct {
	file       string
	target     model.Target
	spec       *value
	patches    []patch
	components []*kustomization
	isFlux     bool
	// unfollowed names something in it that may change objects unseen.
	unfollowed string
}

// builds knows which kustomizations each file passes through.
type builds struct {
	repo  *repository
	index *catalog.Index
	// includers has the kustomizations that name each file or folder.
	includers  map[string][]*kustomization
	byFolder   map[string]*kustomization
	patchFiles map[string]bool
	chains     map[string][][]*kustomization
}

func readBuilds(repo *repository, index *catalog.Index, objects []catalog.Object) (*builds, error) {
	b := &builds{
		repo: repo, index: index, includers: map[string][]*kustomization{}, byFolder: map[string]*kustomization{},
		patchFiles: map[string]bool{}, chains: map[string][][]*kustomization{},
	}
	var all []*kustomization
	for _, file := range index.KustomizationFiles() {
		documents, err := repo.documents(file)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(documents, func(v *value) bool { return v.is(kindMapping) }); i >= 0 {
			k := &kustomization{file: file, target: model.Target{Workload: "file:" + file, File: file}, spec: documents[i]}
			all, b.byFolder[path.Dir(file)] = append(all, k), k
		}
	}
	for _, k := range all {
		for _, key := range []string{"resources", "bases", "components"} {
			for _, item := range k.spec.at(key).list() {
				name := path.Join(path.Dir(k.file), item.str())
				b.includers[name] = append(b.includers[name], k)
				if component := b.byFolder[name]; key == "components" && component != nil {
					k.components = append(k.components, component)
				} else if key == "components" {
					k.unfollowed = "a component from elsewhere"
				}
			}
		}
		b.readPatches(k)
	}
	for _, o := range objects {
		if o.Group != "kustomize.toolkit.fluxcd.io" || o.Kind != "Kustomization" {
			continue
		}
		object, _, err := repo.read(o)
		if err != nil {
			return nil, err
		}
		if spec := object.at("spec"); spec.str("path") != "" {
			k, folder := &kustomization{file: o.File, target: o.Target(), spec: spec, isFlux: true}, path.Clean(strings.TrimPrefix(spec.str("path"), "/"))
			b.includers[folder] = append(b.includers[folder], k)
			b.readPatches(k)
		}
	}
	return b, nil
}

func (b *builds) readPatches(k *kustomization) {
	for _, key := range []string{"replacements", "transformers", "vars", "postBuild"} {
		if !isBlank(trail{{key: key}}, k.spec.at(key)) {
			k.unfollowed = key
		}
	}
	for _, key := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for _, entry := range k.spec.at(key).list() {
			file, inline := entry.str("path"), entry.str("patch")
			if text := entry.str(); strings.Contains(text, ":") {
				inline = text
			} else {
				file = cmp.Or(file, text)
			}
			setIn := k.file
			documents, err := decodeYAML([]byte(inline))
			if file != "" {
				setIn = path.Join(path.Dir(k.file), file)
				if b.patchFiles[setIn] = true; b.index.IsManifest(setIn) {
					documents, err = b.repo.documents(setIn)
				}
			}
			if err != nil || len(documents) == 0 {
				k.unfollowed = "a patch that cannot be read"
			}
			for _, body := range documents {
				if p, ok := newPatch(setIn, entry.at("target"), body); ok {
					k.patches = append(k.patches, p)
				} else {
					k.unfollowed = "a patch's selector"
				}
			}
		}
	}
}

// chainsOf returns the layers of each build that a file is in.
func (b *builds) chainsOf(file string) [][]*kustomization {
	if chains, ok := b.chains[file]; ok {
		return chains
	}
	var chains [][]*kustomization
	visits := 0
	var climb func(way []*kustomization, k *kustomization)
	climb = func(way []*kustomization, k *kustomization) {
		if visits++; visits > 10*maxBuilds || len(chains) > maxBuilds {
			return
		}
		way = append(way, k)
		var above []*kustomization
		if !k.isFlux {
			above = slices.DeleteFunc(b.above(path.Dir(k.file)), func(outer *kustomization) bool { return slices.Contains(way, outer) })
		}
		if len(above) == 0 {
			chains = append(chains, layersOf(way))
		}
		for _, outer := range above {
			climb(way, outer)
		}
	}
	for _, k := range b.above(file) {
		climb(nil, k)
	}
	if visits > 10*maxBuilds || len(chains) > maxBuilds {
		b.repo.problems = append(b.repo.problems, model.Problem{File: file, Message: fmt.Sprintf("the file is in too many builds; at most %d are compared", maxBuilds)})
		chains = chains[:min(len(chains), maxBuilds)]
	}
	b.chains[file] = chains
	return chains
}

// above lists what includes a file or a kustomization's folder. Flux includes
// all that is under a folder with no kustomization.
func (b *builds) above(name string) []*kustomization {
	found := slices.Clone(b.includers[name])
	for folder := name; folder != "." && b.byFolder[path.Dir(folder)] == nil; {
		folder = path.Dir(folder)
		for _, k := range b.includers[folder] {
			if k.isFlux {
				found = append(found, k)
			}
		}
	}
	return found
}

// layersOf puts each kustomization's components before it, once each.
func layersOf(way []*kustomization) []*kustomization {
	var layers []*kustomization
	seen := map[*kustomization]bool{}
	var add func(k *kustomization)
	add = func(k *kustomization) {
		if !seen[k] {
			seen[k] = true
			for _, component := range k.components {
				add(component)
			}
			layers = append(layers, k)
		}
	}
	for _, k := range way {
		add(k)
	}
	return layers
}

func (d *desired) caveat() string {
	for _, k := range d.layers {
		if k.unfollowed != "" {
			return fmt.Sprintf("This may come from %s in %s, which Intact does not follow.", k.unfollowed, k.file)
		}
	}
	return ""
}

// isRewrittenReference reports whether a build would turn a reference to another
// object into the live text: by its namespace, prefix and suffix, or a generator's hash.
func (d *desired) isRewrittenReference(key, git, live string) bool {
	if key == "namespace" {
		return d.Namespace != d.id.namespace && live == d.id.namespace ||
			slices.ContainsFunc(d.layers, func(k *kustomization) bool { return live != "" && k.namespace() == live })
	}
	if len(d.layers) == 0 || !slices.Contains([]string{"name", "secretName", "claimName", "serviceName", "serviceAccountName"}, key) {
		return false
	}
	renamed, generates := identity{name: git}, false
	for _, k := range d.layers {
		renamed = k.rename(renamed)
		generates = generates || k.spec.at("configMapGenerator") != nil || k.spec.at("secretGenerator") != nil
	}
	const hashLength = 10
	hash, hashed := strings.CutPrefix(live, renamed.name+"-")
	return live == renamed.name || generates && hashed && len(hash) == hashLength
}
