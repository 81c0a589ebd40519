package yamlsrc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/sharedtest"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"# h\n--- # m\na: &x !t b # c\nd: *x\n...\n%YAML 1.1\n---\n", "- - a\n  -\n- ? k\n  : v\n- ! : !\n",
		"a: |+2 # c\n   x\n\n # d\nb: >-\n\n  y\n", "{a, b: [c: d, ? e, {f: g}: h], # c\n 'i''': \"j\\\"\",}",
		"\ufeffa: b\r\n  c\r\n\t# d\r\n", "a: \"x\u2028y\" # z\u0085b: 1", "{\"a\":\t[\"\\ud83d\\ude00\\/\", 1e3]}",
		"a: &a\n  <<: {b: 1}\n? [x]\n? &k\n: !!null\n", "a:\n- b:c\n  d: {{ e }}:x\n",
		// Found by fuzzing.
		"\n\ufeff", "! &0:",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkParse)
}

func TestPublicInputsAreLocated(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"yaml-test-suite", "corpus"} {
		files := 0
		err := filepath.WalkDir(sharedtest.Dir(t, name), func(path string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			files++
			src, err := os.ReadFile(path)
			t.Run(entry.Name(), func(t *testing.T) { checkParse(t, src) })
			return err
		})
		if err != nil || files == 0 {
			t.Fatalf("read %d files in %s: %v", files, name, err)
		}
	}
}

// checkParse checks the scanner against the parser, run here on its own: it must read
// whatever the parser reads, find each node where the parser does, and take for
// comments only text that can change without changing a value.
func checkParse(t *testing.T, src []byte) {
	f, err := Parse(src)
	roots, parsed := decodeAll(src)
	if err != nil {
		e, ok := errors.AsType[*Error](err)
		if !ok || e.Line < 1 || e.Column < 1 || e.Line > len(newFile(src).lines) || parsed && e.Reason != ReasonLimit && e.Reason != ReasonEncoding {
			t.Fatalf("%q: %#v", src, err)
		}
		return
	}
	for _, root := range f.Documents {
		checkNesting(t, f, root, Span{0, len(src)})
	}
	if !parsed || IsJSON(bytes.TrimPrefix(src, []byte(BOM))) {
		return
	}
	if !bytes.ContainsAny(src, "\u0085\u2028\u2029") && bytes.LastIndex(src, []byte(BOM)) <= 0 {
		samePlace := func(a, b *yaml.Node) bool {
			return IsEmpty(a) || len(a.Content) > 0 || a.Line == b.Line && a.Column == b.Column
		}
		if !sameTrees(roots, f.Documents, samePlace) {
			t.Fatalf("%q: positions differ from the parser's", src)
		}
	}
	changed := bytes.Clone(src)
	for _, c := range f.Comments() {
		copy(changed[c.Span.Start:], "#"+strings.Repeat("~", len(c.Text)-1))
	}
	if again, _ := decodeAll(changed); !sameTrees(roots, again, func(a, b *yaml.Node) bool { return a.Value == b.Value }) {
		t.Fatalf("%q: a value was taken for a comment", src)
	}
}

func checkNesting(t *testing.T, f *File, n *yaml.Node, within Span) {
	span := f.Span(n)
	if span.Start < within.Start || span.End < span.Start || span.End > within.End {
		t.Fatalf("%q: span %v is outside %v", f.Source, span, within)
	}
	for _, child := range n.Content {
		checkNesting(t, f, child, span)
		span.Start = f.Span(child).End
	}
}

func decodeAll(src []byte) (roots []*yaml.Node, ok bool) {
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return roots, errors.Is(err, io.EOF)
		}
		roots = append(roots, document.Content[0])
	}
}

func sameTrees(a, b []*yaml.Node, same func(a, b *yaml.Node) bool) bool {
	return slices.EqualFunc(a, b, func(a, b *yaml.Node) bool { return same(a, b) && sameTrees(a.Content, b.Content, same) })
}
