package draft

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// spelling is a scalar, or an empty mapping, as it is written after its key's colon and one space.
type spelling struct {
	text string
	// value is what the text means.
	value string
}

// line is the entry for [readSpellings].
func (s spelling) line(key string) string {
	if s.text == "" {
		return key + ":"
	}
	return key + ": " + s.text
}

// flag is the value as a switch reads it.
func (s spelling) flag() model.Annotation {
	return model.Annotation{Value: s.value, Bare: strings.TrimSpace(s.text) == s.value}
}

func (s spelling) isVacant() bool {
	return slices.Contains([]string{"", "~", "null", "{}"}, strings.ToLower(strings.Join(strings.Fields(s.text), "")))
}

func spellingOf(file *yamlsrc.File, n *yaml.Node) spelling {
	span := spelledSpan(file, n)
	return spelling{strings.TrimPrefix(strings.ReplaceAll(string(file.Source[span.Start:span.End]), "\r\n", "\n"), " "), n.Value}
}

// spelledSpan is what follows a value's colon, with the blank lines that "|+" keeps.
func spelledSpan(file *yamlsrc.File, n *yaml.Node) yamlsrc.Span {
	layout := file.Layout(n)
	span := yamlsrc.Span{Start: min(layout.Opening, layout.End), End: layout.End}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		for range len(n.Value) - len(strings.TrimRight(n.Value, "\n")) - 1 {
			span.End = yamlsrc.LineEnd(file.Source, yamlsrc.NextLine(file.Source, span.End))
		}
	}
	return span
}

// readSpellings reads "key: value" lines. Anyone can have written them, so all but plain values are left out.
func readSpellings(text string) map[string]spelling {
	// The last line break is part of a block's value.
	file, err := yamlsrc.Parse([]byte(text + "\n"))
	if err != nil || len(file.Documents) != 1 {
		return nil
	}
	found := map[string]spelling{}
	for _, entry := range yamlsrc.Entries(file.Documents[0]) {
		if n := entry.Value; n.Kind == yaml.ScalarNode || isVacant(n) {
			found[entry.Key.Value] = spellingOf(file, n)
		}
	}
	return found
}

// isVacant reports whether a node is a null or a mapping with no entries.
func isVacant(n *yaml.Node) bool {
	return n != nil && (n.ShortTag() == yaml.NodeTagNull || n.Kind == yaml.MappingNode && len(n.Content) == 0)
}

// nodeAt returns nil if nothing is at the path, or if the file is nil.
func nodeAt(file *yamlsrc.File, document int, path editor.Path) *yaml.Node {
	if file == nil || document >= len(file.Documents) {
		return nil
	}
	n := file.Documents[document]
	for _, step := range path {
		if key, ok := step.Key(); ok {
			n = yamlsrc.Lookup(n, key)
		} else if i, _ := step.Index(); i < len(n.Content) {
			n = yamlsrc.Resolve(n.Content[i])
		} else {
			n = nil
		}
		if n == nil {
			return nil
		}
	}
	return n
}

// respelling writes a value that the editor has set in a spelling which it would not choose.
type respelling struct {
	document int
	path     editor.Path
	spelling
	// dropComment removes the comment after the value, and comment adds one.
	dropComment bool
	comment     string
}

// respell returns src as it is unless each text reads as its value, and as no more than that.
func respell(src []byte, all []respelling) []byte {
	if len(all) == 0 {
		return src
	}
	file, _ := yamlsrc.Parse(src)
	type splice struct {
		yamlsrc.Span
		text string
	}
	var splices []splice
	for _, r := range all {
		n := nodeAt(file, r.document, r.path)
		if n == nil || n.Kind != yaml.ScalarNode && !isVacant(n) {
			return src
		}
		span := spelledSpan(file, n)
		if r.text != "" && bytes.HasPrefix(src[span.Start:span.End], []byte(" ")) {
			span.Start++
		}
		if comment, ok := file.TrailingComment(n); ok && r.dropComment {
			span.End = comment.Span.End
		}
		splices = append(splices, splice{span, r.text + r.comment})
	}
	slices.SortFunc(splices, func(a, b splice) int { return cmp.Compare(a.Start, b.Start) })
	var text strings.Builder
	at := 0
	for _, s := range splices {
		text.WriteString(string(src[at:max(at, s.Start)]) + s.text)
		at = s.End
	}
	result, err := editor.Rewrite(src, text.String()+string(src[at:]))
	if err != nil {
		return src
	}
	file, _ = yamlsrc.Parse(result.Bytes)
	for _, r := range all {
		n := nodeAt(file, r.document, r.path)
		if n == nil || spellingOf(file, n) != r.spelling {
			return src
		}
		if comment, _ := file.TrailingComment(n); r.comment != "" && strings.TrimSpace(comment.Text) != strings.TrimSpace(r.comment) {
			return src
		}
	}
	return result.Bytes
}

// parse returns a file as of its last flush, or nil if it has yet to be created. Of a large one, only annotations are sure to be there.
func (p *Draft) parse(d *fileDraft) (*yamlsrc.File, error) {
	if d.parsed != nil || d.isNew {
		return d.parsed, nil
	}
	if err := p.load(d); err != nil {
		return nil, err
	}
	// It was scanned, so it parses.
	d.parsed, _ = yamlsrc.Stream(d.src, func(file *yamlsrc.File) yamlsrc.Visitor {
		return func(_ int, root *yaml.Node) {
			if d.scanned.Settings != nil || yamlsrc.Lookup(root, "items") != nil || !keepAnnotations(file, root) {
				file.KeepDocument()
			}
		}
	})
	return d.parsed, nil
}

// keepAnnotations keeps an object's annotations, and reports whether that will do: they may come through an alias.
func keepAnnotations(file *yamlsrc.File, root *yaml.Node) bool {
	n := root
	for _, key := range []string{"metadata", annotationsKey} {
		if slices.ContainsFunc(n.Content, isBorrowing) {
			return false
		}
		if n = yamlsrc.Lookup(n, key); n == nil {
			return true
		}
	}
	file.Keep(n)
	for _, child := range n.Content {
		file.Keep(child)
	}
	return !slices.ContainsFunc(n.Content, isBorrowing)
}

func isBorrowing(n *yaml.Node) bool { return n.Kind == yaml.AliasNode || yamlsrc.IsMergeKey(n) }
