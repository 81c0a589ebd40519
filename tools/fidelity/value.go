package main

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const newValue = "changed"

// chooseValue picks the first plain string of the first document that keys alone
// lead to. It returns those keys, or nil, and src with just that text replaced.
// The expected bytes owe nothing to Intact's editor, which is being judged.
func chooseValue(src []byte) (keys []string, want []byte) {
	var document yaml.Node
	if yaml.Unmarshal(src, &document) != nil || len(document.Content) == 0 {
		return nil, nil
	}
	return chooseBelow(src, document.Content[0], nil)
}

func chooseBelow(src []byte, n *yaml.Node, keys []string) ([]string, []byte) {
	if n.Tag == yaml.NodeTagString && n.Style == 0 && n.Value != newValue {
		if at := offset(src, n.Line, n.Column); bytes.HasPrefix(src[at:], []byte(n.Value)) {
			return keys, slices.Concat(src[:at], []byte(newValue), src[at+len(n.Value):])
		}
	}
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if key := n.Content[i]; key.Tag == yaml.NodeTagString {
			if found, want := chooseBelow(src, n.Content[i+1], append(slices.Clip(keys), key.Value)); found != nil {
				return found, want
			}
		}
	}
	return nil, nil
}

// offset converts the parser's position, which counts characters from 1 and
// leaves out a byte order mark.
func offset(src []byte, line, column int) int {
	rest := bytes.TrimPrefix(src, []byte("\ufeff"))
	for range line - 1 {
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	for range column - 1 {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(src) - len(rest)
}
