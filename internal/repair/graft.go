package repair

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/yamlsrc"
)

// grafts carries new values into the old text. The editor lays out their mappings
// and lists as the old file does. For a value whose own spelling should stay it
// writes a number as a placeholder, which fill then replaces.
type grafts struct {
	from *yamlsrc.File
	// spelled is false when the source is JSON-like, whose quotes nobody chose.
	spelled bool
	toJSON  bool
	eol     string
	first   int64 // the first stand-in, which is too long to be in a file by chance
	nodes   []*yaml.Node
}

func newGrafts(from *yamlsrc.File, spelled, toJSON bool, eol string) *grafts {
	return &grafts{from: from, spelled: spelled, toJSON: toJSON, eol: eol, first: 1<<61 + rand.Int64N(1<<61)}
}

// value returns what the editor should write for n.
func (g *grafts) value(n *yaml.Node, inFlow bool) editor.Value {
	n = yamlsrc.Resolve(n)
	switch {
	case g.spelled && !inFlow && g.canCopy(n), n.Kind == yaml.ScalarNode && !isString(n):
		return editor.Int(g.placeholder(n))
	case n.Kind == yaml.ScalarNode:
		return editor.String(n.Value)
	case n.Kind == yaml.SequenceNode:
		items := make([]editor.Value, len(n.Content))
		for i, item := range n.Content {
			items[i] = g.value(item, inFlow)
		}
		return editor.List(items...)
	}
	var fields []editor.Field
	for _, e := range yamlsrc.Entries(n) {
		fields = append(fields, editor.Field{Key: g.key(e.Key, inFlow), Value: g.value(e.Value, inFlow)})
	}
	return editor.Mapping(fields...)
}

// key is value for a mapping's key. The editor would quote 80 or on, and so make a string of it.
func (g *grafts) key(n *yaml.Node, inFlow bool) string {
	n = yamlsrc.Resolve(n)
	if n.Kind != yaml.ScalarNode || isBlockScalar(n) || !g.canCopy(n) || isString(n) && (inFlow || !g.spelled) || g.toJSON {
		return n.Value
	}
	return strconv.FormatInt(g.placeholder(n), 10)
}

func (g *grafts) placeholder(n *yaml.Node) int64 {
	g.nodes = append(g.nodes, n)
	return g.first + int64(len(g.nodes)-1)
}

// canCopy reports whether the text of n means the same in any block collection.
func (g *grafts) canCopy(n *yaml.Node) bool {
	if block, ok := g.from.Block(n); ok {
		return !block.Explicit && block.Chomp != '+' && block.Indent > 0 && strings.HasSuffix(n.Value, "\n") == (block.Chomp == 0)
	}
	span := g.from.Span(n)
	if span.Start == span.End || n.Kind != yaml.ScalarNode && !isFlow(n) || g.from.Line(span.Start) != g.from.Line(span.End) {
		return false
	}
	alone := true
	walk(n, func(inner *yaml.Node) {
		alone = alone && inner.Kind != yaml.AliasNode && (inner == n || inner.Anchor == "")
	})
	return alone
}

// fill replaces the placeholders in src.
func (g *grafts) fill(src []byte) ([]byte, error) {
	if len(g.nodes) == 0 {
		return src, nil
	}
	file, err := yamlsrc.Parse(src)
	if err != nil {
		return nil, errors.New("its new values cannot be written in the old text")
	}
	var splices []splice
	walk(file.Documents[0], func(parent *yaml.Node) {
		for _, n := range parent.Content {
			if number, err := strconv.ParseInt(n.Value, 10, 64); err == nil && number >= g.first && number-g.first < int64(len(g.nodes)) {
				splices = append(splices, g.copy(g.nodes[number-g.first], file, n, parent)...)
			}
		}
	})
	return spliced(src, splices), nil
}

// copy puts the text of n in the place of placeholder.
func (g *grafts) copy(n *yaml.Node, file *yamlsrc.File, placeholder, parent *yaml.Node) []splice {
	place, span := file.Layout(placeholder), g.from.Span(n)
	tag, text := "", string(g.from.Source[span.Start:span.End])
	if n.Style&yaml.TaggedStyle != 0 && placeholder.Style&yaml.TaggedStyle == 0 {
		tag = n.Tag + " "
	}
	block, isBlock := g.from.Block(n)
	switch {
	case isBlock && !isFlow(parent) && g.canCopy(n):
		header := string(g.from.Source[block.Header.Start:block.Header.End])
		end := yamlsrc.LineEnd(file.Source, place.End)
		body := g.reindent(block, file.Layout(parent).Indent+2)
		if end == len(file.Source) && block.Chomp == 0 {
			body += g.eol
		}
		return []splice{{place.Start, place.End, tag + header}, {end, end, body}}
	case yamlsrc.IsEmpty(n) && tag == "" && !isFlow(parent):
		return []splice{{place.Opening, place.End, ""}}
	case yamlsrc.IsEmpty(n) && tag == "":
		text = "null"
	case text == "" && yamlsrc.IsPlain(n):
		text = n.Value
	case text == "" || isBlock || strings.ContainsAny(text, "\r\n"):
		text = strconv.Quote(n.Value)
	}
	return []splice{{place.Start, place.End, tag + text}}
}

// reindent returns a block scalar's lines, each after a line end.
func (g *grafts) reindent(block yamlsrc.Block, indent int) string {
	var out strings.Builder
	body := withLineEnd(g.from.Source[block.Body.Start:block.Body.End], "\n")
	for line := range bytes.Lines(body) {
		out.WriteString(g.eol)
		if line = bytes.TrimSuffix(line, []byte("\n")); len(line) > block.Indent {
			out.WriteString(strings.Repeat(" ", indent))
			out.Write(line[block.Indent:])
		}
	}
	return out.String()
}
