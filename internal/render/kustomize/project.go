package kustomize

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
)

// project is the files of a job, with what has been read of them beside kustomize.
type project struct {
	root  string
	files filetree.Memory
	// turns has the files whose text is another each time that kustomize reads them.
	turns  map[string][][]byte
	layers map[string]*layer
	parsed map[string][]document
}

// layer is a folder's kustomization.
type layer struct {
	*types.Kustomization
	folder, file string
}

func newProject(files filetree.Memory, root string) *project {
	return &project{root: root, files: maps.Clone(files), turns: map[string][][]byte{}, layers: map[string]*layer{}, parsed: map[string][]document{}}
}

// layerIn is nil for a folder with no kustomization that can be read, which the build reports.
func (p *project) layerIn(folder string) *layer {
	found, known := p.layers[folder]
	if known {
		return found
	}
	for _, name := range model.KustomizationNames {
		file, k := path.Join(folder, name), &types.Kustomization{}
		if src, ok := p.files[file]; ok && k.Unmarshal(src) == nil {
			k.FixKustomization()
			found = &layer{k, folder, file}
		}
	}
	p.layers[folder] = found
	return found
}

// chain is the kustomizations from the root's down to one that it includes.
type chain []*layer

// walk visits each kustomization as often as it is included, and in kustomize's order.
func (p *project) walk(visit func(*layer, chain)) {
	var follow func(folder string, above chain)
	follow = func(folder string, above chain) {
		l := p.layerIn(folder)
		if l == nil || slices.Contains(above, l) {
			return
		}
		above = append(slices.Clip(above), l)
		visit(l, above)
		for _, reference := range slices.Concat(l.Resources, l.Components) {
			if name := path.Join(folder, reference); !p.isFile(name) {
				follow(name, above)
			}
		}
	}
	follow(p.root, nil)
}

// eachObject visits those of manifests and generators, as often as they are included.
func (p *project) eachObject(visit func(d document, file string, c chain)) {
	p.walk(func(l *layer, c chain) {
		for _, reference := range l.Resources {
			file := path.Join(l.folder, reference)
			for _, d := range p.documentsOf(file) {
				visit(d, file, c)
			}
		}
		for kind, g := range l.generators() {
			visit(document{apiVersion: "v1", kind: kind, name: g.Name, namespace: g.Namespace, merges: g.Behavior == "merge" || g.Behavior == "replace"}, l.file, c)
		}
	})
}

func (p *project) isFile(name string) bool {
	_, ok := p.files[name]
	return ok
}

// namespace is the one that objects at the end of the chain are moved to, if any.
func (c chain) namespace() (namespace string) {
	for _, l := range c {
		namespace = cmp.Or(namespace, l.Namespace)
	}
	return namespace
}

// names lists those that an object at the end of the chain has, from its own to its last.
func (c chain) names(kind, name string) []string {
	names := []string{name}
	for _, l := range slices.Backward(c) {
		switch last := names[len(names)-1]; {
		case kind == "Namespace":
			names = append(names, cmp.Or(l.Namespace, last))
		case kind != "CustomResourceDefinition" && kind != "APIService":
			names = append(names, l.NamePrefix+last, l.NamePrefix+last+l.NameSuffix)
		}
	}
	return slices.Compact(names)
}

var hashSuffix = regexp.MustCompile(`-[a-z0-9]{10}$`)

// unhashed is a name without what may be a generator's suffix.
func unhashed(name string) string { return strings.TrimSuffix(name, hashSuffix.FindString(name)) }

// document is the gist of one in a manifest or patch.
type document struct {
	text                              []byte
	apiVersion, kind, name, namespace string
	// scalars has all its values, and images those that may be or become an image.
	scalars, images []string
	// paths has those that it writes to, if it is a JSON patch.
	paths []string
	// merges is set for a generator that changes an object from below.
	merges bool
	// odd is set where the above may not be what kustomize reads.
	odd bool
}

// separator is where kustomize splits a file.
var separator = regexp.MustCompile(`\n---[ \t]*(#.*)?\n`)

func (p *project) documentsOf(file string) []document {
	documents, known := p.parsed[file]
	if !known {
		documents = documentsIn(p.files[file])
		p.parsed[file] = documents
	}
	return documents
}

func documentsIn(src []byte) (documents []document) {
	src = bytes.ReplaceAll(src, []byte("\r\n"), []byte("\n"))
	start := 0
	for _, at := range append(separator.FindAllIndex(src, -1), []int{len(src) - 1, len(src)}) {
		d := document{text: src[start : at[0]+1]}
		start = at[1]
		var top yaml.Node
		if d.odd = yaml.Unmarshal(d.text, &top) != nil || bytes.Contains(d.text, []byte("\n---")); !d.odd {
			if len(top.Content) == 0 || top.Content[0].Tag == yaml.NodeTagNull {
				continue
			}
			d.read(top.Content[0])
		}
		documents = append(documents, d)
	}
	return documents
}

func (d *document) read(top *yaml.Node) {
	if d.collect("", top); top.Kind != yaml.MappingNode {
		return
	}
	text := func(keys ...string) string {
		node := top
		for _, key := range keys {
			if node = valueOf(node, key); node == nil {
				return ""
			}
		}
		return node.Value
	}
	d.apiVersion, d.kind, d.name, d.namespace = text("apiVersion"), text("kind"), text("metadata", "name"), text("metadata", "namespace")
	d.odd = d.odd || d.name == "" || strings.HasSuffix(d.kind, "List") || valueOf(top, "<<") != nil || valueOf(valueOf(top, "metadata"), "<<") != nil
}

// valueOf is nil for a key that is not there.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return cmp.Or(mapping.Content[i+1].Alias, mapping.Content[i+1])
		}
	}
	return nil
}

// collect takes in the values at and below a key. What an alias has within it is taken at its anchor.
func (d *document) collect(key string, node *yaml.Node) {
	switch node.Kind {
	case yaml.MappingNode:
		for entry := range slices.Chunk(node.Content, 2) {
			d.collect(entry[0].Value, entry[1])
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			d.collect(key, item)
		}
	default:
		value := cmp.Or(node.Alias, node).Value
		d.scalars = append(d.scalars, value)
		switch key {
		case "image", "value", "reference":
			d.images = append(d.images, value)
		case "path", "from":
			d.paths = append(d.paths, value)
		}
	}
}

// generators yields each of a kustomization's with the kind that it makes.
func (l *layer) generators() iter.Seq2[string, types.GeneratorArgs] {
	return func(yield func(string, types.GeneratorArgs) bool) {
		for _, generator := range l.ConfigMapGenerator {
			if !yield("ConfigMap", generator.GeneratorArgs) {
				return
			}
		}
		for _, generator := range l.SecretGenerator {
			if !yield("Secret", generator.GeneratorArgs) {
				return
			}
		}
	}
}
