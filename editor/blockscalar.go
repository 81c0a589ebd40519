package editor

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// blockScalar gives a literal or folded scalar a new value. It reports false
// when its source is neither, or when the value needs quotes.
func (r *renderer) blockScalar(n *node, in *scope) bool {
	src, value := n.src, n.text
	block, ok := r.Block(src)
	body := strings.TrimRight(value, "\n")
	if !ok || strings.TrimLeft(body, " \t\n") == "" ||
		strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) }) {
		return false
	}
	first := strings.TrimLeft(body, "\n")[0]
	indented := first == ' ' || first == '\t'
	outer := 0
	if in.collection != nil {
		outer = r.Layout(in.collection).Indent
	} else if block.Explicit || indented {
		return false // at the root, parsers count an indentation indicator differently
	}
	if block.Indent == 0 {
		block.Indent = outer + r.styleIn(in).step
	}

	header := string(r.bytes[block.Header.Start:block.Header.End])
	if indented && !block.Explicit {
		if block.Indent-outer > 9 {
			return false
		}
		header = header[:1] + strconv.Itoa(block.Indent-outer) + header[1:]
	}
	breaks := len(value) - len(body)
	chomp := block.Chomp
	switch {
	case breaks == 0 && !r.endsUnterminated(src):
		chomp = '-'
	case breaks == 1 && chomp == '-':
		chomp = 0
	case breaks > 1:
		chomp = '+'
	}
	if chomp != block.Chomp {
		header = strings.NewReplacer("+", "", "-", "").Replace(header) + strings.Trim(string(chomp), "\x00")
	}
	r.replace(block.Header.Start, block.Header.End, header)

	lines := strings.Split(body, "\n")
	if src.Style&yaml.FoldedStyle != 0 {
		lines = r.foldedLines(src, body)
	}
	end := r.linesEnd(src)
	if chomp == '+' {
		lines = append(lines, make([]string, max(breaks-1, 0))...)
		end = max(end, block.BlankEnd)
	} else if n.embedded != nil {
		lines = append(lines, make([]string, n.embedded.blanks)...)
	}
	r.replaceLines(r.nextLine(block.Header.End), end, lines, block.Indent)
	return true
}

// unfold adds the empty line that a folded scalar needs wherever a line break
// between two unindented lines is meant.
func unfold(lines []string) []string {
	var written []string
	folds := false
	for _, line := range lines {
		if line != "" {
			flush := line[0] != ' ' && line[0] != '\t'
			if folds && flush {
				written = append(written, "")
			}
			folds = flush
		}
		written = append(written, line)
	}
	return written
}

// replaceLines writes lines over those from start to end. It leaves alone the ones that
// already read the same, and a line that is edited keeps its line end.
func (r *renderer) replaceLines(start, end int, lines []string, indent int) {
	var starts []int
	var was []string
	for at := start; at < end; at = r.nextLine(at) {
		stop := yamlsrc.LineEnd(r.bytes, at)
		starts, was = append(starts, at), append(was, string(r.bytes[min(at+indent, stop):stop]))
	}
	for i, origin := range align(was, lines) {
		written := lines[i]
		if written != "" {
			written = strings.Repeat(" ", indent) + written
		}
		if origin < 0 {
			r.insert(start, written+r.eol)
			continue
		}
		r.remove(start, starts[origin])
		start = r.nextLine(starts[origin])
		switch stop := yamlsrc.LineEnd(r.bytes, starts[origin]); {
		case stop >= len(r.Source): // a last line with no line end may need one
			r.replace(starts[origin], start, written+r.eol)
		case was[origin] != lines[i]:
			r.replace(starts[origin], stop, written)
		}
	}
	r.remove(start, end)
}
