package web

import (
	"iter"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

type sourceLine struct {
	Number int
	Spans  []span
}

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
		line := sourceLine{Number: number}
		for start, end := bounds.Start, bounds.Start; start < bounds.End; start = end {
			for end < bounds.End && tokens[end] == tokens[start] {
				end++
			}
			line.Spans = append(line.Spans, span{Text: source[start:end], Class: tokenClasses[tokens[start]]})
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
	file, err := yamlsrc.Parse([]byte(source))
	if err != nil {
		return tokens
	}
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
	for _, root := range file.Documents {
		walk(root, false)
	}
	for _, comment := range file.Comments() {
		paint(comment.Span, tokenComment)
	}
	return tokens
}
