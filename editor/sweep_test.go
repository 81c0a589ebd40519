package editor_test

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/sharedtest"
)

// TestSweep sets every scalar, inserts into every mapping and deletes every
// entry of the public inputs, one edit at a time. Each edit must be right, or be
// refused for a cause that the test can see too. Run it with -v for the counts.
func TestSweep(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"yaml-test-suite/valid", "yaml-test-suite/invalid", "corpus"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := sharedtest.Dir(t, name)
			counts := newTally()
			err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
				if ext := filepath.Ext(path); err != nil || ext != ".yaml" && ext != ".yml" {
					return err
				}
				src, err := os.ReadFile(path)
				sweepFile(t, entry.Name(), src, &counts)
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("%d files: unreadable %v, read alike by the second library %d", counts.files, counts.unreadable, counts.twice)
			t.Logf("%d edits: right %v, refused %v, wrong %d", counts.edits, counts.right, counts.refused, counts.wrong)
			t.Logf("%d of them lie behind a duplicate key: refused by name, made by occurrence", counts.duplicates)
			counts.requireEveryKind(t)
		})
	}
}

// TestSweepOwnCases runs the same sweep where the public inputs are absent.
func TestSweepOwnCases(t *testing.T) {
	t.Parallel()
	counts := newTally()
	for _, c := range editCases {
		sweepFile(t, c.name, []byte(c.src), &counts)
		sweepFile(t, c.name, []byte(c.want), &counts)
	}
	counts.requireEveryKind(t)
}

type tally struct {
	files, twice, edits, duplicates, wrong int
	right                                  map[string]int
	unreadable, refused                    map[editor.Reason]int
}

func newTally() tally {
	return tally{right: map[string]int{}, unreadable: map[editor.Reason]int{}, refused: map[editor.Reason]int{}}
}

func (c *tally) requireEveryKind(t *testing.T) {
	t.Helper()
	for _, kind := range []string{"set", "insert", "delete"} {
		if c.right[kind] == 0 {
			t.Errorf("no %s was checked", kind)
		}
	}
}

// sweep is the sweep of one file. To say what an edit should give, it changes
// roots for the length of that edit.
type sweep struct {
	*tally
	t        *testing.T
	name     string
	src      []byte
	decode   func([]byte) ([]*yaml.Node, error)
	lines    [][]byte
	roots    []*yaml.Node
	comments []comment
	agreed   bool // both libraries read the source alike
	document int
}

// extent is the lines, from 1, that an edit may touch.
type extent struct{ first, last int }

func sweepFile(t *testing.T, name string, src []byte, counts *tally) {
	counts.files++
	if _, err := editor.Documents(src); err != nil {
		refusal, ok := errors.AsType[*editor.Error](err)
		if !ok || refusal.Line == 0 {
			t.Fatalf("%s: %#v", name, err)
		}
		if !mayBeUnreadable(src, refusal) {
			t.Errorf("%s is valid YAML, but was not read: %v", name, err)
		}
		counts.unreadable[refusal.Reason]++
		return
	}
	s := sweep{tally: counts, t: t, name: name, src: src, decode: decodeTrees, lines: bytes.SplitAfter(src, []byte("\n"))}
	if _, err := s.decode(src); err != nil {
		s.decode = decodeLeniently
	}
	roots, err := s.decode(src)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	s.roots = roots
	if s.agreed = secondLibraryFaults[name] == "" && readersAgree(src, roots); s.agreed {
		counts.twice++
		s.comments = commentsOf(src)
	}
	for i, root := range roots {
		s.document = i
		s.visit(root, route{}, extent{1, lastLineBefore(roots[i+1:], len(s.lines))})
	}
}

// lastLineBefore returns the line of the first of the following nodes.
func lastLineBefore(following []*yaml.Node, otherwise int) int {
	if len(following) == 0 {
		return otherwise
	}
	return following[0].Line
}

// route is the way to a node: by key names, and with duplicates told apart.
type route struct{ named, exact editor.Path }

func (r route) join(named, exact editor.Step) route {
	return route{r.named.Join(named), r.exact.Join(exact)}
}

// keySteps returns the steps to the entry whose key is mapping.Content[at]. No
// path leads to a key that is not a scalar.
func keySteps(mapping *yaml.Node, at int) (named, exact editor.Step, ok bool) {
	key := func(i int) *yaml.Node { return cmp.Or(mapping.Content[i].Alias, mapping.Content[i]) }
	name := key(at).Value
	named, exact = editor.Key(name), editor.Key(name)
	for i, seen := 0, 0; i < len(mapping.Content); i += 2 {
		if i == at || key(i).Kind != yaml.ScalarNode || key(i).Value != name {
			continue
		}
		if i < at {
			seen++
		}
		exact = editor.Occurrence(name, seen)
	}
	return named, exact, key(at).Kind == yaml.ScalarNode
}

func (s *sweep) visit(n *yaml.Node, path route, lines extent) {
	original := *n
	switch n.Kind {
	case yaml.ScalarNode, yaml.AliasNode:
		n.Kind, n.Value = yaml.ScalarNode, "swept"
		if n.Style&yaml.TaggedStyle == 0 {
			n.Tag = yaml.NodeTagString
		}
		s.try(trial{kind: "set", route: path, nodes: []*yaml.Node{&original}, touched: lines, was: original.Value, block: isBlockScalar(n)})
	case yaml.MappingNode:
		text := func(value string) *yaml.Node {
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value}
		}
		place := len(n.Content)
		if s.endsFileUnterminated(n) {
			place -= 2
		}
		n.Content = slices.Insert(slices.Clone(n.Content), place, text("swept"), text("1.10"))
		s.try(trial{kind: "insert", route: path.join(editor.Key("swept"), editor.Key("swept")), touched: lines})
	}
	*n = original

	width := 1
	if n.Kind == yaml.MappingNode {
		width = 2
	}
	for i := 0; i < len(n.Content); i += width {
		first, value := n.Content[i], n.Content[i+width-1]
		below := path.join(editor.Index(i), editor.Index(i))
		if width == 2 {
			named, exact, ok := keySteps(n, i)
			if !ok {
				continue
			}
			below = path.join(named, exact)
		}
		own := extent{first.Line, max(first.Line, lastLineBefore(n.Content[i+width:], lines.last))}
		flow := n.Style&yaml.FlowStyle != 0
		if !flow {
			own.first = s.indicatorLine(first)
		}
		touched := own
		if flow || len(n.Content) == width {
			touched.first = lines.first // a comma goes, or {} arrives
		}
		removed := s.withoutGap(own)
		if !flow && !isBlockScalar(lastLeaf(value)) && !bytes.Contains(s.lines[own.first-1], []byte("- ")) {
			touched.last = removed.last // the comments and blank lines below stay too
		}
		n.Content = slices.Delete(slices.Clone(n.Content), i, i+width)
		s.try(trial{kind: "delete", route: below, nodes: original.Content[i : i+width], touched: touched, removed: removed})
		*n = original
		s.visit(value, below, own)
	}
}

func lastLeaf(n *yaml.Node) *yaml.Node {
	for len(n.Content) > 0 {
		n = n.Content[len(n.Content)-1]
	}
	return n
}

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// endsFileUnterminated reports whether a final newline would change the last
// value of n, in which case a new key belongs before that entry.
func (s *sweep) endsFileUnterminated(n *yaml.Node) bool {
	leaf := lastLeaf(n)
	if !isBlockScalar(leaf) || leaf != lastLeaf(s.roots[len(s.roots)-1]) || bytes.HasSuffix(s.src, []byte("\n")) {
		return false
	}
	ended, err := s.decode(slices.Concat(s.src, []byte("\n")))
	return err == nil && lastLeaf(ended[len(ended)-1]).Value != leaf.Value
}

func (s *sweep) text(line int) string {
	return strings.TrimSpace(string(s.lines[min(line, len(s.lines))-1]))
}

// isGap reports whether a line is blank or starts with '#'.
func (s *sweep) isGap(line int) bool { return s.text(line) == "" || s.text(line)[0] == '#' }

// indicatorLine returns the line of a dash or '?' that stands alone above n,
// or else the line of n.
func (s *sweep) indicatorLine(n *yaml.Node) int {
	for line := n.Line - 1; line > 0; line-- {
		if s.isGap(line) {
			continue
		}
		code, _, _ := strings.Cut(s.text(line), "#")
		if code = strings.TrimSpace(code); code != "---" && strings.HasSuffix(code, "-") || strings.HasSuffix(code, "?") {
			return line
		}
		break
	}
	return n.Line
}

// withoutGap drops the next entry's line, and the comments above it.
func (s *sweep) withoutGap(own extent) extent {
	if own.last > own.first && own.last < len(s.lines) {
		own.last--
	}
	for own.last > own.first && s.isGap(own.last) {
		own.last--
	}
	return own
}
