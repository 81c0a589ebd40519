package editor

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A scalar's text does not say where its lines were folded, or which characters
// were escaped. So that one changed word does not rewrite the others, the old
// and new text are cut into tokens, and those that stay keep their spelling.

const whitespace = " \t\r\n"

// token is a word, a run of whitespace or one other character.
type token struct {
	text    string
	written string // in the source, where that differs from text
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isGap(text string) bool { return strings.IndexByte(whitespace, text[0]) >= 0 }

func tokenize(text string) []string {
	var tokens []string
	for text != "" {
		rest := strings.TrimLeft(text, whitespace)
		if len(rest) == len(text) {
			rest = strings.TrimLeftFunc(text, isWordRune)
		}
		if len(rest) == len(text) {
			_, size := utf8.DecodeRuneInString(text)
			rest = text[size:]
		}
		tokens, text = append(tokens, text[:len(text)-len(rest)]), rest
	}
	return tokens
}

// carryOver returns the tokens of now, spelled as in written where they were in
// was. It returns nil when only whitespace stays, or written cannot be followed.
func carryOver(written, was, now string, style yaml.Style) []token {
	olds, news := tokenize(was), tokenize(now)
	spellings := make([]string, len(olds))
	for i, text := range olds {
		rest, ok := skipToken(written, text, style)
		if !ok {
			return nil
		}
		spellings[i], written = written[:len(written)-len(rest)], rest
	}
	origins := alignWords(olds, news)
	tokens, related := make([]token, len(news)), false
	take := func(i, origin int) {
		if tokens[i].written == "" && 0 <= origin && origin < len(olds) && olds[origin] == news[i] {
			related = related || !isGap(news[i])
			if spellings[origin] != olds[origin] {
				tokens[i].written, spellings[origin] = spellings[origin], ""
			}
		}
	}
	for i, text := range news {
		tokens[i].text = text
		take(i, origins[i])
		// Whitespace goes with the word before it, or else with the word after.
		if isGap(text) && i > 0 && origins[i-1] >= 0 {
			take(i, origins[i-1]+1)
		}
		if isGap(text) && i+1 < len(news) && origins[i+1] >= 0 {
			take(i, origins[i+1]-1)
		}
	}
	if !related {
		return nil
	}
	return tokens
}

// alignWords is align for the tokens that are not whitespace, which is too
// common to say where it came from.
func alignWords(olds, news []string) []int {
	words := func(tokens []string) (texts []string, places []int) {
		for i, text := range tokens {
			if !isGap(text) {
				texts, places = append(texts, text), append(places, i)
			}
		}
		return texts, places
	}
	was, from := words(olds)
	now, to := words(news)
	origins := slices.Repeat([]int{-1}, len(news))
	for i, origin := range align(was, now) {
		if origin >= 0 {
			origins[to[i]] = from[origin]
		}
	}
	return origins
}

// skipToken returns what follows the spelling of a token at the start of written.
func skipToken(written, text string, style yaml.Style) (rest string, ok bool) {
	escapes := style&yaml.DoubleQuotedStyle != 0
	if isGap(text) {
		rest = strings.TrimLeft(written, whitespace)
		for escapes && len(rest) > 1 && rest[0] == '\\' && strings.IndexByte(whitespace+"nrt", rest[1]) >= 0 {
			rest = strings.TrimLeft(rest[2:], whitespace)
		}
		// Whitespace written by its code, as in \x20, cannot be told from the next token.
		return rest, len(rest) < len(written) && (!escapes || !startsWithCodedGap(rest))
	}
	for _, r := range text {
		for escapes && (strings.HasPrefix(written, "\\\n") || strings.HasPrefix(written, "\\\r")) {
			written = strings.TrimLeft(written[1:], whitespace)
		}
		size := utf8.RuneLen(r)
		switch {
		case escapes && len(written) > 1 && written[0] == '\\':
			size = escapeLen(written[1], r)
		case !strings.HasPrefix(written, string(r)):
			return "", false
		case r == '\'' && style&yaml.SingleQuotedStyle != 0:
			size = 2
		}
		written = written[min(size, len(written)):]
	}
	return written, true
}

func startsWithCodedGap(written string) bool {
	if len(written) < 2 || written[0] != '\\' {
		return false
	}
	code := strings.TrimLeft(written[2:min(escapeLen(written[1], ' '), len(written))], "0")
	return code == "9" || code == "20" || strings.EqualFold(code, "a") || strings.EqualFold(code, "d")
}

// escapeLen returns the length of the escape for r that has this letter after its backslash.
func escapeLen(letter byte, r rune) int {
	switch letter {
	case 'x':
		return len(`\x00`)
	case 'u':
		return len(`\u0000`) * utf16.RuneLen(r)
	case 'U':
		return len(`\U00000000`)
	}
	return 2
}

// respell writes value in the style of src, a plain or quoted scalar, with the
// folds and escapes of the text that stays. It reports false when src has none,
// or its style cannot represent value.
func (r *renderer) respell(src *yaml.Node, value string, in *scope) bool {
	span, mark := r.Span(src), ""
	switch {
	case src.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return false
	case src.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		mark = string(r.bytes[span.Start])
	case !isTagged(src) && looksTyped(value), !fitsPlain(strings.ReplaceAll(value, "\n", " "), isFlow(in.collection)):
		return false
	}
	written := string(r.bytes[span.Start+len(mark) : span.End-len(mark)])
	if written == src.Value {
		return false
	}
	tokens := carryOver(written, src.Value, value, src.Style)
	var b strings.Builder
	for i, t := range tokens {
		switch {
		case t.written != "" && !startsMarker(t.written, tokens[i+1:]):
			b.WriteString(t.written)
		case mark == "" && !strings.Contains(t.text, "\n"):
			b.WriteString(t.text)
		default:
			quoted, fits := strings.CutPrefix(quote(t.text, mark == "'"), mark)
			if !fits || mark == "" {
				return false
			}
			b.WriteString(strings.TrimSuffix(quoted, mark))
		}
	}
	if tokens != nil {
		r.put(src, mark+b.String()+mark, in)
	}
	return tokens != nil
}

// startsMarker reports whether a fold with no indentation would let the next
// token start a document marker or a directive.
func startsMarker(written string, next []token) bool {
	return breakBefore([]byte(written), len(written)) > 0 && len(next) > 0 && strings.ContainsAny(next[0].text, "-.%")
}

// foldedLines returns the lines that a folded scalar needs for body. It breaks
// them wherever the unchanged text of src was broken.
func (r *renderer) foldedLines(src *yaml.Node, body string) []string {
	block, _ := r.Block(src)
	// Leading whitespace is part indentation and part text, so tokens start after it.
	written := strings.TrimLeft(string(r.bytes[block.Body.Start:block.Body.End]), whitespace)
	text := strings.TrimLeft(body, whitespace)
	tokens := carryOver(written, strings.Trim(src.Value, whitespace), text, src.Style)

	// A fold is marked by a CR, which body cannot contain, in place of its space.
	marked, at := []byte(body), len(body)-len(text)
	flush := at == 0 || body[at-1] == '\n'
	for i, t := range tokens {
		at += len(t.text)
		if strings.Contains(t.text, "\n") {
			flush = body[at-1] == '\n'
		} else if flush && i+1 < len(tokens) && body[at-1] == ' ' && strings.ContainsAny(t.written, "\r\n") {
			marked[at-1] = '\r'
		}
	}
	var lines []string
	for _, line := range unfold(strings.Split(string(marked), "\n")) {
		lines = append(lines, strings.Split(line, "\r")...)
	}
	return lines
}
