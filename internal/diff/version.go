package diff

import (
	"cmp"
	"errors"
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// span is the half-open range [start, end) of bytes or rows.
type span struct{ start, end int }

// version is one side of a file.
type version struct {
	file   *filePair
	src    []byte
	lines  []string
	starts []int // the offset of each line
	rowOf  []int // the row of each line

	yaml      *yamlsrc.File
	fault     *yamlsrc.Error // set instead of yaml
	documents []*document    // without the empty ones
	comments  []*comment
	markers   map[*yaml.Node]*comment // by the scalar that each one steers

	secrets map[*yaml.Node]secrecy
	// secretComments has the masked text of comments that contain a value, and dataSeen the
	// mappings that were searched for them.
	secretComments map[yamlsrc.Span]string
	dataSeen       map[*yaml.Node]bool
	shown          []string // lines, masked
	masked         bool

	// cuts are the bytes that a change or a loss accounts for. What remains of the two
	// versions must be equal, and where it is not, the formatting changed.
	cuts []span
	// removals are the entries and items whose comments may go with them.
	removals []removal
}

func newVersion(file *filePair, src []byte) *version {
	return readVersion(file, src, func(source *yamlsrc.File, _ int, _ *yaml.Node) { source.KeepDocument() })
}

// readVersion leaves a large file the nodes that keep asks for, and its secret values.
func readVersion(file *filePair, src []byte, keep func(source *yamlsrc.File, index int, root *yaml.Node)) *version {
	v := &version{file: file, src: src, lines: splitLines(src)}
	offset := 0
	v.starts = mapped(v.lines, func(line string) int {
		offset += len(line)
		return offset - len(line)
	})
	source, err := yamlsrc.Stream(src, func(source *yamlsrc.File) yamlsrc.Visitor {
		v.forget()
		v.yaml = source
		return func(index int, root *yaml.Node) {
			if keep(source, index, root); source.Drops() {
				v.keepSecrets(root)
			}
		}
	})
	if err != nil {
		v.forget()
		v.fault, _ = errors.AsType[*yamlsrc.Error](err)
		return v
	}
	v.yaml = source
	v.documents = v.findDocuments()
	v.findCommentedSecrets()
	return v
}

// forget drops all that parsing has found.
func (v *version) forget() {
	v.yaml, v.documents = nil, nil
	v.secrets, v.secretComments, v.dataSeen = map[*yaml.Node]secrecy{}, map[yamlsrc.Span]string{}, map[*yaml.Node]bool{}
}

// keepSecrets finds those of a document while it is still whole.
func (v *version) keepSecrets(root *yaml.Node) {
	known := len(v.secrets)
	if v.findSecrets(root); len(v.secrets) > known {
		walk(root, func(n *yaml.Node) {
			if v.secrets[n] != public {
				v.yaml.Keep(n)
			}
		})
	}
}

// lineAt counts lines as the rows do, which differs from YAML's count at a lone CR.
func (v *version) lineAt(offset int) int {
	return max(1, sort.SearchInts(v.starts, offset+1))
}

func (v *version) lineOf(n *yaml.Node) int { return v.lineAt(v.yaml.Span(n).Start) }

// endOf is where n ends, with the blank lines that a final "|+" block keeps.
func (v *version) endOf(n *yaml.Node) int {
	last := n
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	end := v.yaml.Span(n).End
	if block, ok := v.yaml.Block(last); ok && block.Chomp == '+' && block.BlankEnd > end {
		kept, _ := cutYAMLEnd(string(v.src[end:block.BlankEnd]))
		end += len(kept)
	}
	return end
}

func (v *version) cut(start, end int) { v.cuts = append(v.cuts, span{start, max(start, end)}) }

// cutWithBlanksBefore also takes the spaces that set the range off from what precedes it.
func (v *version) cutWithBlanksBefore(start, end int) {
	for start > 0 && (v.src[start-1] == ' ' || v.src[start-1] == '\t') {
		start--
	}
	v.cut(start, end)
}

// settleCuts sorts the cuts and joins those that overlap.
func (v *version) settleCuts() {
	slices.SortFunc(v.cuts, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := v.cuts[:0]
	for _, c := range v.cuts {
		if last := len(joined) - 1; last >= 0 && c.start <= joined[last].end {
			joined[last].end = max(joined[last].end, c.end)
		} else {
			joined = append(joined, c)
		}
	}
	v.cuts = joined
}

// covers reports whether one of the sorted, separate spans contains offset.
func covers(spans []span, offset int) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].end > offset })
	return i < len(spans) && spans[i].start <= offset
}

// walk visits n and all that is written inside it. It does not follow aliases.
func walk(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		walk(child, visit)
	}
}

// walkValues is like walk, but visits no keys. It gives each value's key, or "" for an item.
func walkValues(key string, n *yaml.Node, visit func(key string, n *yaml.Node)) {
	visit(key, n)
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode {
			walkValues("", child, visit)
		} else if i%2 == 1 {
			walkValues(yamlsrc.Resolve(n.Content[i-1]).Value, child, visit)
		}
	}
}

// textAt returns the scalar that keys lead to, or "".
func textAt(n *yaml.Node, keys ...string) string {
	if n = yamlsrc.Lookup(n, keys...); n == nil || isNull(n) {
		return ""
	}
	return n.Value
}
