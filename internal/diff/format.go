package diff

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// formatFault is one way in which bytes change without a change of meaning.
type formatFault string

const (
	indentationChanged  formatFault = "indentation changed"
	spacingChanged      formatFault = "spacing changed"
	quotesChanged       formatFault = "quotes changed"
	blanksRemoved       formatFault = "blank lines were removed"
	blanksAdded         formatFault = "blank lines were added, and nothing else"
	orderChanged        formatFault = "the order changed"
	markerRemoved       formatFault = "a document marker (--- or ...) was removed"
	markerAdded         formatFault = "a document marker (--- or ...) was added"
	bomAdded            formatFault = "the byte order mark was added"
	bomRemoved          formatFault = "the byte order mark was removed"
	finalNewlineAdded   formatFault = "the final newline was added"
	finalNewlineRemoved formatFault = "the final newline was removed"
	rewritten           formatFault = "the same content is laid out or spelled differently"
)

// formatFaults contains the lines at which each fault was seen.
type formatFaults map[formatFault][]skeletonLine

func (faults formatFaults) note(fault formatFault, at skeletonLine) {
	faults[fault] = append(faults[fault], skeletonLine{line: at.line, document: at.document})
}

// compareFormat reports whatever differs between the skeletons of each file.
func (c *comparison) compareFormat() {
	faults := c.findFormatFaults()
	for _, f := range c.files {
		c.reportFormat(f, faults[f])
	}
}

func (c *comparison) findFormatFaults() map[*filePair]formatFaults {
	found := map[*filePair]formatFaults{}
	type sides struct{ older, newer *skeleton }
	stayed, moved := map[*filePair]sides{}, map[*document]*skeleton{}
	for _, f := range c.files {
		if !f.parsed() {
			continue
		}
		boundaries := slices.ContainsFunc(slices.Concat(f.older.documents, f.newer.documents), func(d *document) bool { return !d.stays() })
		older, oldMoved := f.older.skeletons(boundaries)
		newer, newMoved := f.newer.skeletons(boundaries)
		stayed[f] = sides{older, newer}
		maps.Copy(moved, oldMoved)
		maps.Copy(moved, newMoved)
	}
	for _, f := range c.files {
		if !f.parsed() {
			continue
		}
		faults := formatFaults{}
		if s := stayed[f]; f.status() == StatusModified {
			faults.compare(s.older.finish(), s.newer.finish())
			faults.compareEdges(f, s.older, s.newer)
			faults.noteForeignLineEnds(f)
			if f.padsLastMarker() {
				faults.note(blankAfterMarker, skeletonLine{line: len(f.older.lines)})
			}
		}
		for _, d := range f.older.documents {
			if moved[d] != nil && moved[d.partner] != nil {
				older := moved[d].finish()
				older[len(older)-1].blanks = nil // they set the document off from the next
				faults.compare(older, moved[d.partner].finish())
			}
		}
		found[f] = faults
	}
	return found
}

// squash leaves out what formatting most often changes, so that such lines still pair up.
func squash(text string) string { return without(text, " \t\r'\"") }

func without(text, characters string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(characters, r) {
			return -1
		}
		return r
	}, text)
}

func (faults formatFaults) compare(olds, news []skeletonLine) {
	// The last lines stand for the end, and always pair up.
	all := rangePair{0, len(olds) - 1, 0, len(news) - 1}
	if slices.EqualFunc(olds, news, func(a, b skeletonLine) bool { return a.text == b.text }) {
		for i := range olds {
			faults.compareLines(olds[i], news[i])
		}
		return
	}
	key := func(b skeletonLine) string { return squash(b.text) }
	oldKeys, newKeys := mapped(olds[:all.oldEnd], key), mapped(news[:all.newEnd], key)
	var gaps []rangePair
	arrived, left := map[string]bool{}, map[string]bool{}
	matches := fillGaps(nil, all, align(oldKeys, newKeys), func(out []pair, gap rangePair) []pair {
		gaps = append(gaps, gap)
		for _, k := range oldKeys[gap.oldStart:gap.oldEnd] {
			left[k] = true
		}
		for _, k := range newKeys[gap.newStart:gap.newEnd] {
			arrived[k] = true
		}
		return out
	})
	// Blank lines beside a gap may have travelled with what moved.
	besideGap := map[int]bool{}
	for _, gap := range gaps {
		besideGap[gap.oldEnd] = true
		for i := gap.oldStart; i < gap.oldEnd; i++ {
			faults.note(displacedLineFault(olds[i].text, arrived[oldKeys[i]]), olds[i])
		}
		for j := gap.newStart; j < gap.newEnd; j++ {
			switch place := olds[gap.oldStart]; {
			case left[newKeys[j]]:
			case isDocumentMarker(news[j].text):
				faults.note(markerAdded, place)
			case gap.oldLen() == 0:
				faults.note(rewritten, place)
			}
		}
	}
	for _, p := range append(matches, pair{all.oldEnd, all.newEnd}) {
		older := olds[p.older]
		if besideGap[p.older] {
			older.blanks = nil
		}
		faults.compareLines(older, news[p.newer])
	}
}

// displacedLineFault names the fault of a line that is no longer in its place.
func displacedLineFault(text string, foundElsewhere bool) formatFault {
	switch {
	case foundElsewhere:
		return orderChanged
	case isDocumentMarker(text):
		return markerRemoved
	default:
		return rewritten
	}
}

var endNames = map[LineEnd]string{EndLF: "LF", EndCRLF: "CRLF", endCR: "CR"}

func endFault(from, to LineEnd) formatFault {
	return formatFault("line ends changed from " + endNames[from] + " to " + endNames[to])
}

func (faults formatFaults) compareLines(older, newer skeletonLine) {
	faults.compareBlanks(older, newer)
	if older.end != newer.end && older.end != EndNone && newer.end != EndNone {
		faults.note(endFault(older.end, newer.end), older)
	}
	if older.text == newer.text {
		return
	}
	a, b := older.text[indentOf(older.text):], newer.text[indentOf(newer.text):]
	if strings.TrimSuffix(older.text, a) != strings.TrimSuffix(newer.text, b) {
		faults.note(indentationChanged, older)
	}
	if without(a, " \t\r") != without(b, " \t\r") {
		faults.note(quotesChanged, older)
	} else if a != b {
		faults.note(spacingChanged, older)
	}
}

// compareBlanks lets blank lines be added, but not removed or altered.
func (faults formatFaults) compareBlanks(older, newer skeletonLine) {
	if len(older.blanks) <= older.spare {
		return
	}
	above := skeletonLine{line: older.blanksAt, document: older.document}
	text := func(line string) string {
		text, _ := cutYAMLEnd(line)
		return text
	}
	switch {
	case len(older.blanks)-older.spare > len(newer.blanks):
		faults.note(blanksRemoved, above)
	case missingFrom(newer.blanks, older.blanks) <= older.spare:
	case missingFrom(mapped(newer.blanks, text), mapped(older.blanks, text)) > older.spare:
		faults.note(spacingChanged, above)
	default:
		for i, line := range older.blanks[:min(len(older.blanks), len(newer.blanks))] {
			_, was := cutYAMLEnd(line)
			if _, end := cutYAMLEnd(newer.blanks[i]); end != was && end != EndNone && was != EndNone {
				faults.note(endFault(was, end), skeletonLine{line: above.line + i, document: older.document})
			}
		}
	}
}

// compareEdges checks the byte order mark and the final newline.
func (faults formatFaults) compareEdges(f *filePair, older, newer *skeleton) {
	if len(f.older.src) == 0 || len(f.newer.src) == 0 {
		return
	}
	note := func(had bool, added, removed formatFault, line int) {
		if had {
			faults.note(removed, skeletonLine{line: line})
		} else {
			faults.note(added, skeletonLine{line: line})
		}
	}
	if had := bytes.HasPrefix(f.older.src, []byte(bom)); had != bytes.HasPrefix(f.newer.src, []byte(bom)) {
		note(had, bomAdded, bomRemoved, 1)
	}
	had, has := f.older.endsInBreak(), f.newer.endsInBreak()
	sameLastLine := f.older.keepsLastLine(older) && f.newer.keepsLastLine(newer)
	// A document that came from another file may never have had one.
	arrived := f.newer.documentAt(len(f.newer.src) - 1)
	broughtAlong := arrived != nil && arrived.moved() && !arrived.partner.in.endsInBreak()
	if had && !has && !broughtAlong || !had && has && sameLastLine {
		note(had, finalNewlineAdded, finalNewlineRemoved, len(f.older.lines))
	}
}

func (v *version) keepsLastLine(s *skeleton) bool {
	return s.lastLine > 0 && v.yaml.Line(s.lastAt) == v.yaml.Line(len(v.src)-1)
}

func (v *version) endsInBreak() bool {
	return bytes.HasSuffix(v.src, []byte("\n")) || bytes.HasSuffix(v.src, []byte("\r"))
}

// noteForeignLineEnds catches new lines that do not end as all the old ones did.
func (faults formatFaults) noteForeignLineEnds(f *filePair) {
	ends := map[LineEnd]bool{}
	usual := EndNone
	for _, line := range yamlLines(f.older.lines) {
		if _, end := cutYAMLEnd(line); end != EndNone {
			ends[end], usual = true, end
		}
	}
	if len(ends) != 1 {
		return
	}
	for i, row := range f.newer.lines {
		for line := range splitAtCR(row) {
			if _, end := cutYAMLEnd(line); end != usual && end != EndNone && len(faults[endFault(usual, end)]) == 0 {
				faults.note("new lines do not end as the rest of the file does", skeletonLine{line: i + 1})
			}
		}
	}
}

const (
	// maxRunGap is how many lines may part two places of one fault that are told together.
	maxRunGap = 3
	// maxRuns is the most entries for one fault in one file. Past it, one entry tells all.
	maxRuns = 3
)

// runsOf sorts places, and groups those that lie close together.
func runsOf(places []skeletonLine) (runs [][]skeletonLine) {
	slices.SortStableFunc(places, func(a, b skeletonLine) int { return a.line - b.line })
	places = slices.CompactFunc(places, func(a, b skeletonLine) bool { return a.line == b.line })
	for start, i := 0, 1; i <= len(places); i++ {
		if i == len(places) || places[i].line-places[i-1].line > maxRunGap+1 {
			runs, start = append(runs, places[start:i]), i
		}
	}
	return runs
}

func (c *comparison) reportFormat(f *filePair, faults formatFaults) {
	for _, fault := range slices.Sorted(maps.Keys(faults)) {
		runs := runsOf(faults[fault])
		if len(runs) > maxRuns {
			runs = [][]skeletonLine{slices.Concat(runs...)}
		}
		for _, run := range runs {
			first, last := run[0], run[len(run)-1]
			loss := Loss{Kind: LossFormat, File: f.path, Line: min(first.line, max(len(f.older.lines), len(f.newer.lines))), Text: string(fault)}
			if len(run) > 1 {
				loss.Text += fmt.Sprintf(" (%d places, lines %d to %d)", len(run), first.line, last.line)
			}
			if first.document != nil && first.document == last.document {
				loss.Resource = first.document.resource()
			}
			c.lose(loss)
		}
	}
}
