package diff

import (
	"bytes"
	"cmp"
	"strings"
)

// skeletonLine is a line of a skeleton: what is left of a version once all that the changes and
// the other losses account for has been cut out of it.
type skeletonLine struct {
	text     string // empty only for the last line, which stands for the end
	end      LineEnd
	line     int
	document *document
	blanks   []string // the blank lines above it
	blanksAt int      // the line of the first
	spare    int      // how many of those only set off something that was cut
}

// skeleton collects the lines that are left.
type skeleton struct {
	lines    []skeletonLine
	next     skeletonLine
	afterGap bool // lines were dropped since the last blank line, or since the start
	lastLine int  // the last line that was not dropped
	lastAt   int  // where that line starts
}

func (s *skeleton) add(text string, line int, d *document) {
	s.lastLine = line
	if trim(text) == "" {
		s.closeGap()
		s.next.blanksAt = cmp.Or(s.next.blanksAt, line)
		s.next.blanks = append(s.next.blanks, text)
		return
	}
	s.next.text, s.next.end = cutYAMLEnd(text)
	s.next.line, s.next.document = line, d
	s.lines, s.next, s.afterGap = append(s.lines, s.next), skeletonLine{}, false
}

func (s *skeleton) drop() {
	s.afterGap = len(s.lines) == 0 || len(s.next.blanks) > 0
}

// closeGap notes that what was dropped stood between blank lines, one of which may go with it.
func (s *skeleton) closeGap() {
	if s.afterGap {
		s.next.spare++
	}
	s.afterGap = false
}

// dropBoundary drops a line between documents, where blank lines can belong to either.
func (s *skeleton) dropBoundary() {
	s.next.spare, s.afterGap = len(s.next.blanks), true
}

func (s *skeleton) finish() []skeletonLine {
	s.closeGap()
	s.next.line, s.next.end = s.lastLine+1, EndNone
	return append(s.lines, s.next)
}

// skeletons returns the skeleton of what stays in the file, and of each document that
// moved. With boundaries set, documents came or went, and their "---" with them.
func (v *version) skeletons(boundaries bool) (*skeleton, map[*document]*skeleton) {
	file, moved := &skeleton{}, map[*document]*skeleton{}
	other := v.file.older
	if v == other {
		other = v.file.newer
	}
	firstStays := len(v.documents) > 0 && len(other.documents) > 0 && v.documents[0].partner == other.documents[0]
	v.eachUncutLine(func(text string, offset int, touched bool) {
		s, d := file, v.documentAt(offset)
		if d != nil && d.moved() {
			file.dropBoundary()
			if moved[d] == nil {
				moved[d] = &skeleton{}
			}
			s = moved[d]
		}
		opensFile := firstStays && offset <= v.yaml.Layout(v.documents[0].root).Outer
		switch {
		case d != nil && d.unmatched(), boundaries && !opensFile && isDocumentMarker(text):
			s.dropBoundary()
		case touched && trim(text) == "":
			s.drop()
		default:
			s.add(text, v.lineAt(offset), d)
			s.lastAt = offset
		}
	})
	return file, moved
}

// eachUncutLine visits the lines that the cuts leave. A cut across lines joins them.
func (v *version) eachUncutLine(visit func(text string, offset int, touched bool)) {
	v.settleCuts()
	cuts := v.cuts
	at := len(v.src) - len(bytes.TrimPrefix(v.src, []byte(bom)))
	lines := yamlLines(v.lines)
	for line, start := 0, 0; at < len(v.src); {
		var kept strings.Builder
		offset, touched := at, false
		for {
			for line+1 < len(lines) && start+len(lines[line]) <= at {
				line, start = line+1, start+len(lines[line])
			}
			rest := lines[line][at-start:]
			if len(cuts) == 0 || cuts[0].start >= at+len(rest) {
				at += len(rest)
				if touched {
					rest = kept.String() + rest
				}
				visit(rest, offset, touched)
				break
			}
			kept.WriteString(rest[:max(0, cuts[0].start-at)])
			at, cuts, touched = max(at, cuts[0].end), cuts[1:], true
		}
	}
}
