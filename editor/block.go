package editor

import (
	"slices"
	"strings"

	"github.com/intact/intact/internal/yamlsrc"
)

// blockEntries adds and removes the lines of a block collection's entries.
func (r *renderer) blockEntries(n *node, in *scope) {
	if n.entries.count == 0 {
		open, closing := brackets(n.kind)
		r.putOverBlock(n.src, open+closing, in.outer)
		return
	}
	slots, kept, layout := r.slots(n.src), n.survivors(), r.Layout(n.src)
	if last := len(slots) - 1; kept[last] && r.endsUnterminated(slots[last].value) {
		r.keepLast(n, last)
	}

	// The first entry may share its line with a dash. When it goes, whatever
	// starts on the line after those removed moves up to take its place.
	first, vacated := slots[0].Start, -1
	onDash := !r.startsLine(first)
	for i, s := range slots {
		start, end := r.LineStart(s.Start), 0
		if kept[i] {
			continue
		}
		if end = r.linesEnd(s.value); i == 0 && onDash {
			start, vacated = first, end
		} else if start == vacated {
			vacated = end
		}
		r.remove(start, end)
	}

	for _, run := range n.runs() {
		lines := r.styleIn(in).blockLines(n.kind, run.entries, layout.Indent)
		at := r.LineStart(first)
		switch {
		case run.next > 0:
			at = r.pastComments(r.linesEnd(slots[run.next-1].value), layout.Indent)
		case onDash:
			at, lines = first, lines[layout.Indent:]+strings.Repeat(" ", layout.Indent)
		case in.outer.collection != nil: // at the root, comments above are the file's header
			at = r.aboveComments(at, layout.Opening)
		}
		if at == vacated {
			lines, vacated = lines[layout.Indent:], -1
		}
		r.insert(at, lines)
	}

	switch {
	case vacated < 0:
	case vacated < len(r.bytes) && !r.endsLine(vacated):
		r.remove(vacated, yamlsrc.SkipBlanks(r.bytes, vacated))
	default: // a comment or blank line is next, and keeps its own line
		r.replace(r.blanksBefore(first), first, r.eol)
	}
}

// keepLast moves new entries above the source's last one, after which nothing
// can be written.
func (r *renderer) keepLast(n *node, slot int) {
	entries := n.entries.all()
	at := slices.IndexFunc(entries, func(e *entry) bool { return e.slot == slot })
	last := entries[at]
	if n.kind == KindList && at < len(entries)-1 {
		r.err = refuse(last.value.src, ErrLayout, "the file ends inside this item's block scalar, and a line after it would change its value; add a final newline first")
	}
	n.entries.remove(last)
	n.entries.insert(last, nil)
}
