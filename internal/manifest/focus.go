package manifest

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// bearing is text that a file has if it can affect a workload without naming it.
var bearing = []string{groupKustomize, "Kustomization", "ArtifactGenerator", "ImagePolicy", "ImageRepository", "ImageUpdateAutomation"}

// wordBytes make up the names that can be focused on, and the text in bearing.
const wordBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

// Focus returns the tree with every file empty that cannot bear on the operations, which spares its parsing.
// An index of it gives the same plan as the whole tree's, but not the same refusals or problems.
// ok is false unless each operation is on one workload, whose name is a plain word.
func Focus(tree Tree, operations []Operation) (_ Tree, ok bool) {
	const mostNames = 16 // each is a search of every file
	var names []string
	for _, op := range operations {
		_, name, _ := strings.Cut(op.Workload, "/")
		if name == "" || strings.HasPrefix(op.Workload, filePrefix) || strings.Trim(name, wordBytes) != "" || op.Action == ActionSetNamespace {
			return tree, false
		}
		names = append(names, name)
	}
	return focused{tree, names}, len(operations) <= mostNames
}

// FocusOnBuilds is [Focus] on no workload. The settings, kustomizations and declared roots are all still there.
func FocusOnBuilds(tree Tree) Tree { return focused{Tree: tree} }

type focused struct {
	Tree
	names []string
}

func (f focused) Read(path string) ([]byte, error) {
	src, err := f.Tree.Read(path)
	has := func(text string) bool { return bytes.Contains(src, []byte(text)) }
	if path == SettingsFile || isKustomizationFile(path) || slices.ContainsFunc(bearing, has) || has("argoproj.io") && has("Application") ||
		slices.ContainsFunc(f.names, func(name string) bool { return hasWord(src, name) }) || escapesWord(src) {
		return src, err
	}
	return []byte{}, err
}

// hasWord reports whether src has name other than inside a longer word, as "api" is in every "apiVersion".
func hasWord(src []byte, name string) bool {
	inWord := func(at int) bool { return at >= 0 && at < len(src) && strings.IndexByte(wordBytes, src[at]) >= 0 }
	for from := 0; ; {
		found := bytes.Index(src[from:], []byte(name))
		if found < 0 {
			return false
		}
		start := from + found
		if !inWord(start-1) && !inWord(start+len(name)) {
			return true
		}
		for from = start + 1; from < len(src) && inWord(from-1); {
			from++
		}
	}
}

// escapesWord reports whether a backslash may hide a word from a search, by spelling
// one of its letters as a number or by breaking it over two lines.
func escapesWord(src []byte) bool {
	for _, rest, found := bytes.Cut(src, []byte(`\`)); found && len(rest) > 0; _, rest, found = bytes.Cut(rest, []byte(`\`)) {
		switch next, _ := utf8.DecodeRune(rest); next {
		case '\r', '\n', '\u0085', '\u2028', '\u2029':
			return true
		case 'x', 'u', 'U':
			escape := `\` + string(rest[:min(len(rest), len("U00000000"))])
			if letter, _, _, err := strconv.UnquoteChar(escape, '"'); err == nil && strings.ContainsRune(wordBytes, letter) {
				return true
			}
		}
	}
	return false
}
