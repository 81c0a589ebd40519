package web

import (
	"iter"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

type sourceLine struct {
	Number int
	Spans  []span
}

func (l sourceLine) cost() int {
	cost := spanCost
	for _, piece := range l.Spans {
		cost += piece.cost()
	}
	return cost
}

func (s span) cost() int { return len(`<span class="constant"></span>`) + textCost(s.Text) }

// A token is the part that a byte plays in a manifest.
type token byte

const (
	tokenPlain token = iota
	tokenKey
	tokenString
	tokenConstant
	tokenComment
)

var tokenClasses = [...]string{tokenKey: "key", tokenString: "string", tokenConstant: "constant", tokenComment: "comment"}

// highlight colours the lines first to last of a file, as the parser reads them.
func highlight(source string, first, last int) []sourceLine {
	tokens := tokenize(source)
	var lines []sourceLine
	for number, bounds := range lineBounds(source) {
		if number > max(first, last) {
			break
		}
		if number < first {
			continue
		}
		line, cost := sourceLine{Number: number}, 0
		for start, end := bounds.Start, bounds.Start; start < bounds.End; start = end {
			// A very long line goes on in another, so that a part can end inside it.
			if cost > maxLineCost {
				lines, line, cost = append(lines, line), sourceLine{Number: number}, 0
			}
			for end < bounds.End && tokens[end] == tokens[start] && (end-start < maxQuoted || !utf8.RuneStart(source[end])) {
				end++
			}
			piece := span{Text: source[start:end], Class: tokenClasses[tokens[start]]}
			line.Spans, cost = append(line.Spans, piece), cost+piece.cost()
		}
		lines = append(lines, line)
	}
	return lines
}

// lineBounds yields each line's number and its bytes, without BOM or line end.
func lineBounds(source string) iter.Seq2[int, yamlsrc.Span] {
	return func(yield func(int, yamlsrc.Span) bool) {
		rest := strings.TrimPrefix(source, yamlsrc.BOM)
		for number := 1; rest != ""; number++ {
			start, length := len(source)-len(rest), strings.IndexAny(rest, "\r\n")
			if length < 0 {
				length = len(rest)
			}
			if !yield(number, yamlsrc.Span{Start: start, End: start + length}) {
				return
			}
			rest = strings.TrimPrefix(strings.TrimPrefix(rest[length:], "\r"), "\n")
		}
	}
}

// tokenize returns a token for each byte. A file that does not parse is all plain.
func tokenize(source string) []token {
	tokens := make([]token, len(source))
	var file *yamlsrc.File
	paint := func(bytes yamlsrc.Span, as token) {
		for i := bytes.Start; i < bytes.End; i++ {
			tokens[i] = as
		}
	}
	var walk func(node *yaml.Node, isKey bool)
	walk = func(node *yaml.Node, isKey bool) {
		for i, child := range node.Content {
			walk(child, node.Kind == yaml.MappingNode && i%2 == 0)
		}
		switch {
		case node.Kind != yaml.ScalarNode && node.Kind != yaml.AliasNode:
		case isKey:
			paint(file.Span(node), tokenKey)
		case node.Kind == yaml.AliasNode || node.ShortTag() != yaml.NodeTagString:
			paint(file.Span(node), tokenConstant)
		case !yamlsrc.IsPlain(node):
			paint(file.Span(node), tokenString)
		}
	}
	_, err := yamlsrc.Stream([]byte(source), func(f *yamlsrc.File) yamlsrc.Visitor {
		file = f
		return func(_ int, root *yaml.Node) { walk(root, false) }
	})
	if err != nil {
		clear(tokens)
		return tokens
	}
	for _, comment := range file.Comments() {
		paint(comment.Span, tokenComment)
	}
	return tokens
}
