package editor

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/intact/intact/internal/yamlsrc"
)

// flowEdit adds and removes the entries of one flow collection.
type flowEdit struct {
	*renderer
	style style
	kind  Kind
	span  yamlsrc.Span
	slots []slot
}

func (r *renderer) flowEntries(n *node, in *scope) {
	f := flowEdit{renderer: r, style: r.styleIn(in), kind: n.kind, span: r.Span(n.src), slots: r.slots(n.src)}
	runs, kept := n.runs(), n.survivors()
	if len(f.slots) == 1 && f.slots[0].Start == f.span.Start {
		f.bracePair(kept[0], n.entries.all())
		return
	}
	tail := len(kept) // entries from here on are all removed
	for tail > 0 && !kept[tail-1] {
		tail--
	}
	for i, s := range f.slots {
		if !kept[i] {
			f.removeEntry(s, i >= tail)
		}
	}
	var last []*entry
	for _, run := range runs {
		if run.next == len(f.slots) {
			last = run.entries
		} else {
			f.insertBefore(f.slots[run.next], run.entries)
		}
	}
	if tail > 0 {
		f.finish(f.slots[tail-1:], last)
	} else if len(last) > 0 {
		f.fill(last)
	}
}

// bracePair edits the mapping in [a: 1], which needs braces for any other
// number of entries.
func (f flowEdit) bracePair(kept bool, entries []*entry) {
	if !kept {
		f.replace(f.span.Start, f.span.End, "{"+f.style.inlineEntries(f.kind, entries, f.style.comma)+"}")
	} else if len(entries) > 1 {
		f.insert(f.span.Start, "{")
		f.insert(f.span.End, f.style.comma+f.style.inlineEntries(f.kind, entries[1:], f.style.comma)+"}")
	}
}

// removeEntry removes an entry with its comma. On a shared line it takes the
// space after it, or the space before it when no entry will follow there.
func (f flowEdit) removeEntry(s slot, inTail bool) {
	start, end := s.Start, s.End
	if s.comma == yamlsrc.SkipBlanks(f.bytes, end) {
		end = s.comma + 1
	} else if s.comma >= 0 { // on a later line
		f.remove(s.comma, yamlsrc.SkipBlanks(f.bytes, s.comma+1))
	}
	switch {
	case f.ownsLines(s):
		start, end = f.LineStart(start), f.nextLine(end)
	case inTail && f.startsLine(start):
		above := len(bytes.TrimRight(f.bytes[:start], " \t\r\n"))
		if f.Line(above)+1 == f.Line(start) && len(f.CommentsIn(yamlsrc.Span{Start: f.LineStart(above), End: start})) == 0 {
			start = above
		}
	case inTail || f.endsLine(end):
		start = f.blanksBefore(start)
	default:
		end = yamlsrc.SkipBlanks(f.bytes, end)
	}
	f.remove(start, end)
}

func (f flowEdit) insertBefore(next slot, entries []*entry) {
	if !f.ownsLines(next) {
		f.insert(next.Start, f.style.inlineEntries(f.kind, entries, f.style.comma)+f.style.comma)
		return
	}
	at := f.aboveComments(f.LineStart(next.Start), f.span.Start)
	f.insert(at, f.style.flowLines(f.kind, entries, f.indentation(next.Start), true))
}

// finish writes what follows the last entry that stays, which is the first of
// rest. The collection ends with a comma only if it did before.
func (f flowEdit) finish(rest []slot, entries []*entry) {
	stays, last := rest[0], rest[len(rest)-1]
	lastComma := last.comma >= 0
	_, commented := f.TrailingComment(stays.value)
	asLines := len(entries) > 0 && f.closesLine(stays) && (commented || f.startsLine(stays.Start)) && f.allOwnLines(rest[1:])
	if asLines {
		if stays.comma < 0 {
			f.insert(stays.End, f.afterValue(stays)+",")
		}
		at := f.nextLine(max(last.End, last.comma))
		f.insert(at, f.style.flowLines(f.kind, entries, f.alignment(stays), lastComma))
		return
	}
	if len(entries) > 0 {
		separator := f.style.comma
		if f.startsLine(stays.Start) && (len(f.slots) == 1 || f.closesLine(f.slots[0])) {
			separator = "," + f.eol + f.indentation(stays.Start)
		}
		written := separator + f.style.inlineEntries(f.kind, entries, separator)
		if lastComma && stays.comma == yamlsrc.SkipBlanks(f.bytes, stays.End) {
			f.insert(stays.comma+1, written[1:]+",")
		} else {
			f.insert(stays.End, f.afterValue(stays)+written)
		}
	}
	if lastComma || stays.comma < 0 {
		return
	}
	start, with := stays.comma, ""
	if len(entries) == 0 && f.afterValue(stays) != "" {
		start = max(stays.End, f.blanksBefore(start))
		if last.End == f.span.End-1 {
			with = " "
		}
	}
	f.replace(start, stays.comma+1, with)
}

func (f flowEdit) allOwnLines(slots []slot) bool {
	return !slices.ContainsFunc(slots, func(s slot) bool { return !f.ownsLines(s) })
}

// afterValue is the space that keeps a colon, anchor or tag with no value
// after it apart from the next punctuation.
func (f flowEdit) afterValue(s slot) string {
	if yamlsrc.IsEmpty(s.value) && f.Layout(s.value).Opening >= 0 {
		return " "
	}
	return ""
}

// alignment is the indentation that puts a new line under the first entry on
// the line of s.
func (f flowEdit) alignment(s slot) string {
	line := f.LineStart(s.Start)
	if first := f.slots[0].Start; line <= f.span.Start {
		return strings.Repeat(" ", utf8.RuneCount(f.bytes[line:first]))
	}
	return f.indentation(s.Start)
}

// fill writes into a collection that has no entry left.
func (f flowEdit) fill(entries []*entry) {
	closing := f.span.End - 1
	switch {
	case len(f.slots) > 0 && f.allOwnLines(f.slots):
		last := f.slots[len(f.slots)-1]
		f.insert(f.nextLine(last.End), f.style.flowLines(f.kind, entries, f.indentation(last.Start), last.comma >= 0))
	case len(f.slots) == 0 && f.startsLine(closing):
		f.insert(f.LineStart(closing), f.style.flowLines(f.kind, entries, f.indentation(closing)+f.style.unit, false))
	default:
		pad := ""
		if f.bytes[f.span.Start+1] == ' ' && f.bytes[closing-1] == ' ' {
			pad = " "
		}
		f.insert(f.span.Start+1, pad+f.style.inlineEntries(f.kind, entries, f.style.comma))
	}
}
