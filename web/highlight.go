package web

import (
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// The lexers backtrack, so a larger manifest, or one with a longer line, is shown without colours.
const (
	maxHighlightedSize = 64 << 10
	maxHighlightedLine = 2 << 10
)

type sourceLine struct {
	Number int
	Spans  []span
}

// highlight colours the lines first to last of a file.
func highlight(path, source string, first, last int) []sourceLine {
	texts := strings.Split(strings.TrimSuffix(strings.ReplaceAll(source, "\r\n", "\n"), "\n"), "\n")
	first = min(max(first, 1), len(texts))
	texts = texts[first-1 : min(max(last, first), len(texts))]

	lines := make([]sourceLine, len(texts))
	colour := true
	for i, text := range texts {
		lines[i] = sourceLine{Number: first + i, Spans: []span{{Text: text}}}
		colour = colour && len(text) <= maxHighlightedLine
	}
	excerpt := strings.Join(texts, "\n") + "\n"
	if !colour || len(excerpt) > maxHighlightedSize {
		return lines
	}
	language := "yaml"
	if strings.HasSuffix(path, ".json") {
		language = "json"
	}
	tokens, err := chroma.Tokenise(lexers.Get(language), &chroma.TokeniseOptions{State: "root"}, excerpt)
	if err != nil {
		return lines
	}
	for i, line := range chroma.SplitTokensIntoLines(tokens) {
		if i < len(lines) {
			lines[i].Spans = colouredSpans(line)
		}
	}
	return lines
}

func colouredSpans(tokens []chroma.Token) []span {
	pieces := make([]span, len(tokens))
	for i, token := range tokens {
		pieces[i].Text = strings.TrimSuffix(token.Value, "\n")
		switch kind := token.Type; {
		case kind == chroma.NameTag:
			pieces[i].Class = "key"
		case kind.InCategory(chroma.Comment):
			pieces[i].Class = "comment"
		case kind.InSubCategory(chroma.LiteralString):
			pieces[i].Class = "string"
		case kind.InCategory(chroma.Keyword):
			pieces[i].Class = "constant"
		}
	}
	return pieces
}
