package overlay

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/manifest"
)

// trace says where a root's output comes from. It is empty if the tokens broke the build.
type trace struct {
	// objects are by their files in the rendering.
	objects map[string]provenance
	// users has, by an origin's key, the file of each object that it reaches, once for each value.
	users map[string][]string
}

// provenance is where one object comes from.
type provenance struct {
	// documents has its definition, then its patches; namespaces the kustomizations that set one. The last wins.
	documents, namespaces []*origin
	// values are by path.
	values map[string]*origin
}

// leaf is a scalar of an object.
type leaf struct {
	path editor.Path
	// keys is the path in words, with an item's index as its key.
	keys []string
	// names has, for each step that is a list item, its name or "", and "-" for the others.
	names []string
	text  string
}

func leavesOf(src []byte) []leaf {
	var leaves []leaf
	var walk func(node editor.Node, at leaf)
	down := func(at leaf, step editor.Step, key, name string) leaf {
		return leaf{path: at.path.Join(step), keys: append(slices.Clip(at.keys), key), names: append(slices.Clip(at.names), name)}
	}
	walk = func(node editor.Node, at leaf) {
		switch node.Kind() {
		case editor.KindNull:
		case editor.KindMapping:
			for key, child := range node.Entries() {
				walk(child, down(at, editor.Key(key), key, notAnItem))
			}
		case editor.KindList:
			for i, item := range node.Items() {
				name, _ := item.Get(editor.Keys("name"))
				walk(item, down(at, editor.Index(i), strconv.Itoa(i), name.Text()))
			}
		default:
			at.text = node.Text()
			leaves = append(leaves, at)
		}
	}
	if root, err := editor.Get(src, nil); err == nil {
		walk(root, leaf{})
	}
	return leaves
}

const notAnItem = "-"

func (l leaf) inList() bool {
	return slices.ContainsFunc(l.names, func(name string) bool { return name != notAnItem })
}

// tokensIn returns the numbers of a text's tokens.
func tokensIn(text string, limit int) []int {
	var numbers []int
	for _, piece := range strings.Split(text, tokenStart)[1:] {
		digits, _, _ := strings.Cut(piece, tokenEnd)
		if number, err := strconv.Atoi(digits); err == nil && number >= 0 && number < limit {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (r *Renderer) trace(ctx context.Context, files *snapshot, in *inputs, built *rendering) (*trace, error) {
	if known, ok := r.traces.get(built.key); ok {
		return known, nil
	}
	t := tracer{versions: map[string]bool{}}
	for _, w := range built.index().Workloads {
		for _, c := range w.Containers {
			image := manifest.SplitImage(c.Image)
			t.versions[c.Image], t.versions[image.Tag], t.versions[image.Digest] = true, true, true
		}
	}
	delete(t.versions, "")
	var marked []manifest.FileChange
	for _, file := range in.order {
		mark := t.traceFile
		if in.roles[file] == asData {
			if len(in.replacements) == 0 {
				continue
			}
			mark = t.traceData
		}
		src, err := files.content(file)
		if err != nil {
			return nil, err
		}
		marked = append(marked, manifest.FileChange{Path: file, After: mark(file, src)})
	}
	objects, err := r.buildMarked(ctx, files.with(marked), in.root)
	if _, broken := asFault(err); err != nil && !broken {
		return nil, err
	}
	result, size := readTrace(objects, t.origins), 0
	for _, p := range result.objects {
		size += (len(p.documents) + len(p.values) + 1) << 9
	}
	if err == nil {
		r.traces.put(built.key, result, size)
	}
	return result, nil
}

func (r *Renderer) buildMarked(ctx context.Context, files *snapshot, root Root) ([]object, error) {
	if root.declared != nil {
		found, err := parsed(files, r.declarations, root.File, parseDeclarations)
		if err != nil || len(found.roots) <= root.declared.ordinal {
			return nil, err
		}
		root.declared = found.roots[root.declared.ordinal]
	}
	in, err := r.gather(files, root)
	if err != nil {
		return nil, err
	}
	built, err := r.build(ctx, files, in, false)
	if err != nil {
		return nil, err
	}
	return built.objects, nil
}

func readTrace(objects []object, origins []*origin) *trace {
	result := &trace{objects: map[string]provenance{}, users: map[string][]string{}}
	for _, o := range objects {
		if o.declares() {
			continue
		}
		p := provenance{values: map[string]*origin{}}
		var marks []int
		for _, l := range leavesOf(o.text) {
			marks = append(marks, tokensIn(l.keys[len(l.keys)-1], len(origins))...)
			// Of a tag and a digest, or a tag and a suffix, the first is the one to show.
			for _, number := range slices.Backward(tokensIn(l.text, len(origins))) {
				p.values[l.path.String()] = origins[number]
			}
			for _, number := range tokensIn(l.text, len(origins)) {
				result.users[origins[number].key()] = append(result.users[origins[number].key()], o.file)
			}
		}
		slices.Sort(marks)
		for _, number := range slices.Compact(marks) {
			from := origins[number]
			result.users[from.key()] = append(result.users[from.key()], o.file)
			if from.kind == fromNamespace {
				p.namespaces = append(p.namespaces, from)
			} else {
				p.documents = append(p.documents, from)
			}
		}
		result.objects[o.file] = p
	}
	return result
}
