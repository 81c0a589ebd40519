package diff

import (
	"bytes"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// People add blank lines and move comments as they work, so beside a real change neither is a
// loss. These are the places where a YAML encoder does so unasked.

const (
	blankAfterFolded formatFault = "a blank line was added after a folded block"
	blankAfterMarker formatFault = "a blank line was added after the last ---"
	commentDisplaced formatFault = "a comment was pushed off its line"
	fillerRemoved    formatFault = "metadata that says nothing was removed"
	templateMangled  formatFault = "a {{ template }} was rewritten as a mapping"
)

// gapAfter counts the line ends between an offset and the next text, and returns that text's line.
func (v *version) gapAfter(offset int) (ends int, next string) {
	rest := bytes.TrimLeft(v.src[offset:], " \t\r\n")
	ends = bytes.Count(v.src[offset:len(v.src)-len(rest)], []byte("\n"))
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	return ends, string(rest)
}

// padsFolded reports whether a folded block that kept its value has gained a blank line, and no new neighbour.
func (w *walker) padsFolded(older, newer *yaml.Node) bool {
	if older.Style&newer.Style&yaml.FoldedStyle == 0 {
		return false
	}
	had, oldNext := w.older.gapAfter(w.older.yaml.Span(older).End)
	has, newNext := w.newer.gapAfter(w.newer.yaml.Span(newer).End)
	oldKey, _, _ := strings.Cut(oldNext, ":")
	newKey, _, _ := strings.Cut(newNext, ":")
	return has > max(had, 1) && oldKey == newKey
}

// padsLastMarker reports whether a file that ended with "---" has gained a blank line after it.
func (f *filePair) padsLastMarker() bool {
	olds, news := f.older.lines, f.newer.lines
	return len(olds) > 0 && len(news) > 1 &&
		trim(olds[len(olds)-1]) == "---" && trim(news[len(news)-2]) == "---" && trim(news[len(news)-1]) == ""
}

// isFragile reports whether a comment follows an anchor or a "---", where encoders cannot keep it.
func (c *comment) isFragile() bool {
	lastWord := c.beside[strings.LastIndexAny(c.beside, " \t")+1:]
	return c.Trailing && (c.beside == "---" || strings.HasPrefix(lastWord, "&"))
}

// IsFiller reports whether an entry of an object (atRoot), or else of its metadata, is one that
// says nothing and that kyaml drops: empty annotations, metadata with no more than that, and a
// List's own metadata. A written-out null is not filler, since in a patch it deletes.
func IsFiller(mapping *yaml.Node, key string, atRoot bool) bool {
	n := yamlsrc.Lookup(mapping, key)
	if n == nil {
		return false
	}
	empty := yamlsrc.IsEmpty(n) || n.Kind == yaml.MappingNode && len(n.Content) == 0
	if !atRoot {
		return key == "annotations" && empty
	}
	ofList := textAt(mapping, "kind") == "List" && yamlsrc.Lookup(n, "annotations") == nil && yamlsrc.Lookup(n, "labels") == nil
	return key == "metadata" && (empty || ofList || len(n.Content) == 2 && IsFiller(n, "annotations", false))
}

// loseFiller reports the removed entry with this key, if it is filler.
func (w *walker) loseFiller(mapping, key *yaml.Node, at *path) bool {
	if at != nil && (at.parent != nil || at.key != "metadata") || !IsFiller(mapping, key.Value, at == nil) {
		return false
	}
	w.reportLoss(Loss{Kind: LossFormat, Text: string(fillerRemoved)}, key, at.withKey(key.Value))
	return true
}

// manglesTemplate reports whether {{ x }} has become {? {x: ""} : ""}, or its block form.
func manglesTemplate(older, newer *yaml.Node) bool {
	return yamlsrc.IsTemplate(older) && newer.Kind == yaml.MappingNode && len(newer.Content) == 2 && newer.Content[0].Kind == yaml.MappingNode
}
