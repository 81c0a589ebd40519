package change

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/store"
)

// Previews and patches are masked by the diff package. What is masked here is
// prose that quotes: Intact's own refusals, and the words of a remote's hook.

// A shorter value, such as "1", would match all over any sentence.
const minHiddenSize = 4

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`")

// withoutSecrets hides what a refusal quotes, if that could be a Secret's value.
func withoutSecrets(request op.Info, refusal error) string {
	if !request.Sensitive {
		return refusal.Error()
	}
	return quotedText.ReplaceAllLiteralString(refusal.Error(), diff.Placeholder)
}

// hideValuesOf hides the files' secret values in words. A hook that scans for
// secrets tends to print what it found.
func hideValuesOf(files []store.ChangeFile, words string) string {
	values := map[string]bool{}
	for _, file := range files {
		for _, version := range [][]byte{file.Before, file.After} {
			if masked, changed := diff.Mask(version); changed {
				collectHidden(values, string(version), string(masked))
			}
		}
	}
	var replacements []string
	// The longest goes first, since one value may begin with another.
	for _, value := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if len(value) >= minHiddenSize {
			replacements = append(replacements, value, diff.Placeholder)
		}
	}
	return strings.NewReplacer(replacements...).Replace(words)
}

// collectHidden adds the text that each placeholder stands for. Masking keeps
// the lines and all bytes between placeholders.
func collectHidden(values map[string]bool, source, masked string) {
	shownLines := strings.Split(masked, "\n")
	for i, line := range strings.Split(source, "\n") {
		if i >= len(shownLines) || line == shownLines[i] {
			continue
		}
		kept := strings.Split(shownLines[i], diff.Placeholder)
		if len(kept) < 2 {
			continue
		}
		rest := strings.TrimSuffix(strings.TrimPrefix(line, kept[0]), kept[len(kept)-1])
		for _, between := range kept[1 : len(kept)-1] {
			value, after, _ := strings.Cut(rest, between)
			values[strings.TrimSpace(value)], rest = true, after
		}
		values[strings.TrimSpace(rest)] = true
	}
}

// writesHiddenValue reports whether a line that the change writes is masked.
func writesHiddenValue(p plan.Preview) bool {
	for _, file := range p.Files {
		for _, section := range file.Sections {
			if file.Masked && slices.ContainsFunc(section.Rows, func(row diff.Row) bool {
				return row.Changed && row.New != nil && strings.Contains(row.New.Text, diff.Placeholder)
			}) {
				return true
			}
		}
	}
	return false
}
