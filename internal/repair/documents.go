package repair

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// version is a parsed file, cut into a header and documents.
type version struct {
	*yamlsrc.File
	json    bool
	header  []byte      // the byte order mark, and comments that are about the whole file
	written []*document // as they are in the file, empty ones included
	// documents is written, except that the items of an unwrapped List are one document again.
	documents []*document
}

type document struct {
	root   *yaml.Node
	marker []byte // its "---" line, if that contains nothing else
	body   []byte // the rest, up to the next document
	line   int
	items  []*document // what a List that was put together again is made of
	// aliases is filled by aliasLine.
	aliases map[string]int
}

func newVersion(file *yamlsrc.File) *version {
	v, src := &version{File: file, json: isJSON(file.Source)}, file.Source
	end := len(src)
	for i, root := range slices.Backward(file.Documents) {
		layout := file.Layout(root)
		start := layout.Indicator
		if start < 0 {
			start = file.LineStart(layout.Outer)
			for i == 0 && start > v.top() && !isBlank(src[file.LineStart(start-1):start]) {
				start = file.LineStart(start - 1)
			}
		}
		body := start
		if next := yamlsrc.NextLine(src, start); layout.Indicator >= 0 && isBlank(src[start+len("---"):next]) {
			body = next
		}
		v.written = append(v.written, &document{root: root, marker: src[start:body], body: src[body:end], line: file.Line(layout.Outer)})
		end = start
	}
	slices.Reverse(v.written)
	v.header, v.documents = src[:end], v.written
	return v
}

// top is where the first line starts.
func (v *version) top() int {
	return len(v.Source) - len(bytes.TrimPrefix(v.Source, []byte(yamlsrc.BOM)))
}

// objects returns the documents that are not empty.
func (v *version) objects() []*document {
	return slices.DeleteFunc(slices.Clone(v.documents), (*document).isEmpty)
}

func (d *document) isEmpty() bool { return isEmptyRoot(d.root) }

// isEmptyRoot includes the "null" that some encoders write for an empty document.
func isEmptyRoot(root *yaml.Node) bool { return yamlsrc.IsEmpty(root) || isNull(root) }

func roots(documents []*document) []*yaml.Node {
	nodes := make([]*yaml.Node, len(documents))
	for i, d := range documents {
		nodes[i] = d.root
	}
	return nodes
}

func rootsOf(file *yamlsrc.File) []*yaml.Node {
	return slices.DeleteFunc(slices.Clone(file.Documents), isEmptyRoot)
}

// identity is zero for a document that is not a Kubernetes object.
type identity struct{ namespace, kind, name string }

func identify(root *yaml.Node) identity {
	kind, name := textAt(root, "kind"), cmp.Or(textAt(root, "metadata", "name"), textAt(root, "metadata", "generateName"))
	if kind == "" || name == "" || strings.HasPrefix(textAt(root, "apiVersion"), "kustomize.config.k8s.io/") {
		return identity{}
	}
	return identity{cmp.Or(textAt(root, "metadata", "namespace"), "default"), strings.ToLower(kind), name}
}

func (id identity) String() string { return id.namespace + ":" + id.kind + "/" + id.name }

// listItems returns the items of a List, and nil for any other document.
func listItems(root *yaml.Node) *yaml.Node {
	if items := yamlsrc.Lookup(root, "items"); textAt(root, "kind") == "List" && items != nil && items.Kind == yaml.SequenceNode {
		return items
	}
	return nil
}

// rewrap puts documents that were the items of a List in before back into one.
// Kubernetes reads both forms as the same objects.
func (v *version) rewrap(before *version) {
	if slices.ContainsFunc(v.documents, func(d *document) bool { return listItems(d.root) != nil }) {
		return
	}
	listOf := map[identity]*yaml.Node{}
	for _, d := range before.documents {
		if items := listItems(d.root); items != nil {
			for _, item := range items.Content {
				listOf[identify(item)] = d.root
			}
		}
	}
	for _, d := range before.documents {
		delete(listOf, identify(d.root))
	}
	lists := map[*yaml.Node]*document{}
	v.documents = nil
	for _, d := range v.written {
		old := listOf[identify(d.root)]
		if old == nil {
			v.documents = append(v.documents, d)
			continue
		}
		if lists[old] == nil {
			lists[old] = &document{}
			v.documents = append(v.documents, lists[old])
		}
		lists[old].items = append(lists[old].items, d)
	}
	for old, list := range lists {
		list.root = &yaml.Node{Kind: yaml.MappingNode}
		for _, e := range yamlsrc.Entries(old) {
			if e.Key.Value == "items" {
				e.Value = &yaml.Node{Kind: yaml.SequenceNode, Content: roots(list.items)}
			}
			list.root.Content = append(list.root.Content, e.Key, e.Value)
		}
	}
}
