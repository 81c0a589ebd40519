package yamlsrc

import (
	"bytes"
	"encoding/json"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// The parser rejects some valid JSON and YAML 1.2. For those it is given a
// stand-in: a copy of the same length with the troublesome bytes replaced.

// IsJSON reports whether text is one JSON object or array.
func IsJSON(text []byte) bool {
	text = text[skipWhitespace(text, 0):]
	return (hasPrefix(text, "{") || hasPrefix(text, "[")) && json.Valid(text)
}

// parseJSON hides from the parser what only JSON allows: the escapes \/ and
// surrogate pairs, raw control characters, and tabs or line breaks anywhere.
func parseJSON(src []byte) (*File, error) {
	input := bytes.Clone(src)
	for at := 0; at < len(input); at++ {
		switch input[at] {
		case '\t', '\r', '\n':
			input[at] = ' '
		case '"':
			end := closingQuote(src, at+1, '"')
			if text := input[at+1 : end]; needsJSONDecoder(text) {
				for i := range text {
					text[i] = 'x'
				}
			}
			at = end
		}
	}
	f, err := parse(src, input, nil)
	if err != nil {
		return nil, err
	}
	for n, p := range f.places {
		if text := src[p.start:p.end]; n.Style == yaml.DoubleQuotedStyle && needsJSONDecoder(text) {
			if err := json.Unmarshal(text, &n.Value); err != nil {
				return nil, f.errorAt(int(p.start), ReasonSyntax, "this string is not valid JSON; check its escapes")
			}
		}
	}
	return f, nil
}

func needsJSONDecoder(text []byte) bool {
	return slices.ContainsFunc(text, func(c byte) bool { return c == '\\' || c > '~' })
}

// patch replaces one byte in a stand-in.
type patch struct {
	at   int
	with byte
}

// parsePatched tries again after the parser failed with cause, now without the
// tabs that indent comments and empty lines or follow a dash, and without
// "%YAML 1.2".
func parsePatched(src []byte, cause error, start func(*File) Visitor) (*File, error) {
	patches := findPatches(src)
	if len(patches) == 0 {
		return nil, cause
	}
	blind, input := patched(src, patches), patched(src, patches)
	// What looked like a comment may be text in a scalar, where tabs count.
	restoreScalars := func(trial *File) Visitor {
		var restore Visitor
		restore = func(index int, n *yaml.Node) {
			if p := trial.places[n]; n.Kind == yaml.ScalarNode {
				copy(input[p.start:p.end], src[p.start:p.end])
			}
			for _, child := range n.Content {
				restore(index, child)
			}
		}
		return restore
	}
	if start != nil {
		if _, err := parse(blind, blind, restoreScalars); err != nil {
			return nil, err
		}
	} else if trial, err := parse(blind, blind, nil); err == nil {
		trial.visitAll(restoreScalars)
	} else {
		return nil, err
	}
	f, err := parse(src, input, start)
	if err != nil {
		return nil, err
	}
	f.lenient = true
	return f, nil
}

func patched(src []byte, patches []patch) []byte {
	input := bytes.Clone(src)
	for _, p := range patches {
		input[p.at] = p.with
	}
	return input
}

func findPatches(src []byte) []patch {
	var patches []patch
	for line := len(src) - len(bytes.TrimPrefix(src, []byte(BOM))); line < len(src); line = NextLine(src, line) {
		const directive = "%YAML 1.2"
		tab, text := SkipSpaces(src, line), SkipBlanks(src, line)
		switch {
		case hasPrefix(src[line:], directive):
			patches = append(patches, patch{line + len(directive) - 1, '1'})
		case tab < text && hasPrefix(src[text:], "#"):
			// Spaces here could pull the comment into a block scalar above.
			patches = append(patches, patch{tab, '#'})
		case separates(src, text):
			for ; tab < text; tab++ {
				patches = append(patches, patch{tab, ' '})
			}
		}
		for hasPrefix(src[text:], "- ") || hasPrefix(src[text:], "-\t") {
			tab, text = SkipSpaces(src, text+1), SkipBlanks(src, text+1)
			for ; tab < text; tab++ {
				patches = append(patches, patch{tab, ' '})
			}
		}
	}
	return patches
}
