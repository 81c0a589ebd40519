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
	toCRLF             formatFault = "line ends changed from LF to CRLF"
	toLF               formatFault = "line ends changed from CRLF to LF"
	indentationChanged formatFault = "indentation changed"
	spacingChanged     formatFault = "spacing changed"
	quotesChanged      formatFault = "quotes changed"
	blanksRemoved      formatFault = "blank lines were removed"
	blanksAdded        formatFault = "blank lines were added, and nothing else"
	orderChanged       formatFault = "the order changed"
	commentMoved       formatFault = "a comment moved"
	markerRemoved      formatFault = "a document marker (--- or ...) was removed"
	markerAdded        formatFault = "a document marker (--- or ...) was added"
	rewritten          formatFault = "the same content is laid out or spelled differently"
)

// formatFaults holds the lines at which each fault was seen.
type formatFaults map[formatFault][]bone

func (faults formatFaults) note(fault formatFault, at bone) {
	faults[fault] = append(faults[fault], bone{line: at.line, document: at.document})
}

// compareFormat reports whatever differs between the skeletons of each file.
func (c *comparison) compareFormat() {
	type sides struct{ old, new *skeleton }
	stayed, moved := map[*filePair]sides{}, map[*document]*skeleton{}
	for _, f := range c.files {
		if !f.parsed() {
			continue
		}
		boundaries := slices.ContainsFunc(slices.Concat(f.old.documents, f.new.documents), func(d *document) bool { return !d.stays() })
		old, oldMoved := f.old.skeletons(boundaries)
		new, newMoved := f.new.skeletons(boundaries)
		stayed[f] = sides{old, new}
		maps.Copy(moved, oldMoved)
		maps.Copy(moved, newMoved)
	}
	for _, f := range c.files {
		if !f.parsed() {
			continue
		}
		faults := formatFaults{}
		if s := stayed[f]; f.status() == StatusModified {
			faults.compare(s.old.finish(), s.new.finish())
			c.compareEdges(f, s.old, s.new)
			faults.noteForeignLineEnds(f)
		}
		for _, d := range f.old.documents {
			if moved[d] != nil && moved[d.partner] != nil {
				old := moved[d].finish()
				old[len(old)-1].blanks = nil // they set the document off from the next
				faults.compare(old, moved[d.partner].finish())
			}
		}
		c.reportFormat(f, faults)
	}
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

func (faults formatFaults) compare(olds, news []bone) {
	// The last bones stand for the end, and always pair up.
	all := stretch{0, len(olds) - 1, 0, len(news) - 1}
	if slices.EqualFunc(olds, news, func(a, b bone) bool { return a.text == b.text }) {
		for i := range olds {
			faults.compareBones(olds[i], news[i])
		}
		return
	}
	key := func(b bone) string { return squash(b.text) }
	oldKeys, newKeys := mapped(olds[:all.oldEnd], key), mapped(news[:all.newEnd], key)
	var gaps []stretch
	arrived, left := map[string]bool{}, map[string]bool{}
	matches := weave(nil, all, align(oldKeys, newKeys), func(out []pair, gap stretch) []pair {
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
			faults.note(departure(olds[i].text, arrived[oldKeys[i]]), olds[i])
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
		old := olds[p.old]
		if besideGap[p.old] {
			old.blanks = nil
		}
		faults.compareBones(old, news[p.new])
	}
}

// departure names the fault of a line that is no longer in its place.
func departure(text string, foundElsewhere bool) formatFault {
	switch {
	case foundElsewhere && strings.HasPrefix(trim(text), "#"):
		return commentMoved
	case foundElsewhere:
		return orderChanged
	case isDocumentMarker(text):
		return markerRemoved
	default:
		return rewritten
	}
}

func endFault(to LineEnd) formatFault {
	if to == EndCRLF {
		return toCRLF
	}
	return toLF
}

func (faults formatFaults) compareBones(old, new bone) {
	faults.compareBlanks(old, new)
	if old.end != new.end && old.end != EndNone && new.end != EndNone {
		faults.note(endFault(new.end), old)
	}
	if old.text == new.text {
		return
	}
	a, b := old.text[indentOf(old.text):], new.text[indentOf(new.text):]
	if strings.TrimSuffix(old.text, a) != strings.TrimSuffix(new.text, b) {
		faults.note(indentationChanged, old)
	}
	if without(a, " \t\r") != without(b, " \t\r") {
		faults.note(quotesChanged, old)
	} else if a != b {
		faults.note(spacingChanged, old)
	}
}

// compareBlanks lets blank lines be added, but not removed or altered.
func (faults formatFaults) compareBlanks(old, new bone) {
	if len(old.blanks) <= old.spare {
		return
	}
	above := bone{line: old.blanksAt, document: old.document}
	text := func(line string) string {
		text, _ := cutEnd(line)
		return text
	}
	switch {
	case len(old.blanks)-old.spare > len(new.blanks):
		faults.note(blanksRemoved, above)
	case missingFrom(new.blanks, old.blanks) <= old.spare:
	case missingFrom(mapped(new.blanks, text), mapped(old.blanks, text)) > old.spare:
		faults.note(spacingChanged, above)
	default:
		for i, line := range old.blanks[:min(len(old.blanks), len(new.blanks))] {
			if _, end := cutEnd(new.blanks[i]); line != new.blanks[i] && end != EndNone && strings.HasSuffix(line, "\n") {
				faults.note(endFault(end), bone{line: above.line + i, document: old.document})
			}
		}
	}
}

// compareEdges checks the byte order mark and the final newline.
func (c *comparison) compareEdges(f *filePair, old, new *skeleton) {
	if len(f.old.src) == 0 || len(f.new.src) == 0 {
		return
	}
	report := func(had bool, what string, line int) {
		verb := " was added"
		if had {
			verb = " was removed"
		}
		c.lose(Loss{Kind: LossFormat, File: f.path, Line: line, Text: what + verb})
	}
	if had := bytes.HasPrefix(f.old.src, []byte(bom)); had != bytes.HasPrefix(f.new.src, []byte(bom)) {
		report(had, "the byte order mark", 1)
	}
	had, has := bytes.HasSuffix(f.old.src, []byte("\n")), bytes.HasSuffix(f.new.src, []byte("\n"))
	sameLastLine := old.lastLine == len(f.old.lines) && new.lastLine == len(f.new.lines)
	if had && !has || !had && has && sameLastLine {
		report(had, "the final newline", len(f.old.lines))
	}
}

// noteForeignLineEnds catches new lines that do not end as all the old ones did.
func (faults formatFaults) noteForeignLineEnds(f *filePair) {
	lines, crlf := bytes.Count(f.old.src, []byte("\n")), bytes.Count(f.old.src, []byte("\r\n"))
	foreign := EndCRLF
	if crlf > 0 {
		foreign = EndLF
	}
	if lines == 0 || crlf != 0 && crlf != lines || len(faults[endFault(foreign)]) > 0 {
		return
	}
	for i, line := range f.new.lines {
		if _, end := cutEnd(line); end == foreign {
			faults.note("new lines do not end as the rest of the file does", bone{line: i + 1})
		}
	}
}

const (
	// maxRunGap is how many lines may part two places of one fault that are told together.
	maxRunGap = 3
	// maxRuns is the most entries for one fault in one file. Past it, one entry tells all.
	maxRuns = 3
)

func (c *comparison) reportFormat(f *filePair, faults formatFaults) {
	for _, fault := range slices.Sorted(maps.Keys(faults)) {
		places := faults[fault]
		slices.SortStableFunc(places, func(a, b bone) int { return a.line - b.line })
		places = slices.CompactFunc(places, func(a, b bone) bool { return a.line == b.line })
		var runs [][]bone
		for start, i := 0, 1; i <= len(places); i++ {
			if i == len(places) || places[i].line-places[i-1].line > maxRunGap+1 {
				runs, start = append(runs, places[start:i]), i
			}
		}
		if len(runs) > maxRuns {
			runs = [][]bone{places}
		}
		for _, run := range runs {
			first, last := run[0], run[len(run)-1]
			loss := Loss{Kind: LossFormat, File: f.path, Line: min(first.line, max(len(f.old.lines), len(f.new.lines))), Text: string(fault)}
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
