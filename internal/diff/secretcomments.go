package diff

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// A secret value that was commented out is still a secret, and the comment beside or above
// a value often tells it in the clear, as in "# echo -n VALUE | base64".

var commentedEntry = regexp.MustCompile(`^(#+[ \t]*([\w./-]+):[ \t]+)\S`)

// hideCommentedData covers the comments in a Secret's data, and those after its last entry.
func (v *version) hideCommentedData(data *yaml.Node) {
	if v.dataSeen[data] {
		return // through another alias
	}
	v.dataSeen[data] = true
	area := span{v.yaml.Layout(data).Opening, v.endOf(data)}
	valuesEnd := yamlsrc.LineEnd(v.src, area.end)
	for _, x := range v.yaml.CommentsIn(yamlsrc.Span{Start: area.end, End: len(v.src)}) {
		for area.end < len(v.src) && isSpace(v.src[area.end]) {
			area.end++
		}
		if x.Span.Start != area.end {
			break
		}
		area.end = x.Span.End
	}
	comments := v.yaml.CommentsIn(yamlsrc.Span{Start: area.start, End: area.end})
	v.hideCommentedEntries(comments, nil)
	if len(data.Content) == 0 {
		return
	}
	// After the last entry, only a comment that is indented like one is about the data.
	first := v.yaml.Span(data.Content[0]).Start
	column := first - v.yaml.LineStart(first)
	for _, x := range comments {
		if x.Span.Start < valuesEnd || x.Span.Start-v.yaml.LineStart(x.Span.Start) >= column {
			v.hideComment(x)
		}
	}
}

// hideComment hides all the words of a comment that is not hidden in part already.
func (v *version) hideComment(x yamlsrc.Comment) {
	if _, hidden := v.secretComments[x.Span]; !hidden && markerPolicy(x.Text) == "" {
		if masked := maskComment(x.Text); masked != x.Text {
			v.secretComments[x.Span] = masked
		}
	}
}

func maskComment(text string) string {
	words := strings.TrimLeft(text, "# \t")
	if words == "" {
		return text
	}
	return strings.TrimSuffix(text, words) + Placeholder
}

// findCommentedSecrets looks for whole Secrets in runs of comments.
func (v *version) findCommentedSecrets() {
	for rest := v.yaml.Comments(); len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].Line == rest[end-1].Line+1 {
			end++
		}
		text := strings.Join(mapped(rest[:end], func(x yamlsrc.Comment) string { return strings.TrimLeft(x.Text, "#") }), "\n")
		if ContainsSecret(text) {
			v.hideCommentedEntries(rest[:end], harmlessKeys)
		}
		rest = rest[end:]
	}
}

// hideCommentedEntries hides the value of each "# key: value", and the deeper lines below it.
func (v *version) hideCommentedEntries(comments []yamlsrc.Comment, except []string) {
	keyAt := absent
	for _, x := range comments {
		start := len(x.Text) - len(strings.TrimLeft(x.Text, "# \t"))
		match := commentedEntry.FindStringSubmatch(x.Text)
		switch {
		case x.Trailing || start == len(x.Text):
		case keyAt != absent && start > keyAt:
			v.secretComments[x.Span] = x.Text[:start] + Placeholder
		case match != nil && !slices.Contains(except, match[2]):
			keyAt = start
			v.secretComments[x.Span] = match[1] + Placeholder
		default:
			keyAt = absent
		}
	}
}

// shown is the comment's text, masked.
func (c *comment) shown() string {
	if masked, hidden := c.in.secretComments[c.Span]; hidden {
		return masked
	}
	return c.Text
}
