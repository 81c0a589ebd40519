package diff

import (
	"regexp"
	"slices"
	"strings"
)

// releaseUncommented marks the comments that became lines of the file, and so are not lost.
func releaseUncommented(f *filePair) {
	if !slices.ContainsFunc(f.older.comments, (*comment).isGoneFromItsLine) {
		return
	}
	gained := map[string]int{}
	for _, line := range yamlLines(f.newer.lines) {
		gained[squash(trim(line))]++
	}
	for _, line := range yamlLines(f.older.lines) {
		gained[squash(trim(line))]--
	}
	for _, block := range f.older.commentBlocks() {
		uncommented := false
		for _, x := range block {
			if line := squash(x.Text[1:]); x.isGoneFromItsLine() && line != "" && gained[line] > 0 {
				gained[line]--
				x.released, uncommented = true, true
			}
		}
		for _, x := range block {
			x.released = x.released || uncommented && x.words() == ""
		}
	}
}

func (c *comment) isGoneFromItsLine() bool { return !c.Trailing && c.partner == nil && c.steers == nil }

// commentBlocks groups the comments that stand on consecutive lines of their own.
func (v *version) commentBlocks() (blocks [][]*comment) {
	for start, end := 0, 1; end <= len(v.comments); end++ {
		if end == len(v.comments) || !continues(v.comments[end-1], v.comments[end]) {
			blocks, start = append(blocks, v.comments[start:end]), end
		}
	}
	return blocks
}

// yamlLine matches an entry or an item whose value is no sentence.
var yamlLine = regexp.MustCompile(`^(?:---|(?:- +)*(?:- +|(?:[a-z_"'][\w./"'-]*|[A-Z]\w*_\w+|<<):(?: +|$))(?:&\S+ *)?(?:\S*|["'\[{].*)(?: +#.*)?)$`)

// isCommentedOutYAML reports whether a block of comments is mostly YAML.
func isCommentedOutYAML(block []*comment) bool {
	balance := 0
	for _, x := range block {
		if text := strings.Trim(x.Text, "# \t"); !x.Trailing && yamlLine.MatchString(text) {
			balance++
		} else if text != "" {
			balance--
		}
	}
	return balance >= 0
}
