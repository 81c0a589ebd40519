package diff

import "strings"

const (
	contextLines = 3
	// minFolded is the shortest run worth folding: the fold takes a row of its own.
	minFolded = 3
)

// layOut puts every line of both versions in a row. It matches on the real lines, and
// judges similarity on the shown ones so that a pairing says nothing about a secret.
func layOut(older, newer, oldShown, newShown []string) []pair {
	matches := align(older, newer)
	if missed := min(len(older), len(newer)) - len(matches); missed > 4 {
		// In a reindented file, the lines that are still equal are so by accident.
		if loose := align(mapped(older, trim), mapped(newer, trim)); len(loose)-len(matches) > max(4, missed/2) {
			matches = loose
		}
	}
	rows := make([]pair, 0, max(len(older), len(newer)))
	return fillGaps(rows, rangePair{0, len(older), 0, len(newer)}, matches, bySimilarity(oldShown, newShown))
}

// bySimilarity pairs changed lines with those that they most resemble.
func bySimilarity(older, newer []string) filler {
	return func(out []pair, gap rangePair) []pair {
		if gap.oldLen() == 0 || gap.newLen() == 0 || gap.oldLen()+gap.newLen() == 2 {
			return pairByPosition(out, gap)
		}
		a, b := mapped(older[gap.oldStart:gap.oldEnd], trim), mapped(newer[gap.newStart:gap.newEnd], trim)
		if len(a)*len(b) > maxScored {
			return fillGaps(out, gap, align(mapped(a, lineKey), mapped(b, lineKey)), pairByPosition)
		}
		score := func(i, j int) float64 { return lineSimilarity(a[i], b[j]) }
		return fillGaps(out, gap, mostSimilar(rangePair{0, len(a), 0, len(b)}, score), pairByPosition)
	}
}

func lineKey(text string) string {
	key, _, _ := strings.Cut(text, ":")
	return key
}

// lineSimilarity is the share of two lines that their two ends have in common, plus a
// bonus for the same key. Lines with little in common score zero.
func lineSimilarity(a, b string) float64 {
	if a == b {
		return 2
	}
	shortest, common := min(len(a), len(b)), 0
	for common < shortest && a[common] == b[common] {
		common++
	}
	for back := 1; common < shortest && a[len(a)-back] == b[len(b)-back]; back++ {
		common++
	}
	share := 2 * float64(common) / float64(len(a)+len(b))
	switch {
	case lineKey(a) == lineKey(b):
		return share + 0.5
	case share < 0.4:
		return 0
	default:
		return share
	}
}

func (f *filePair) rowChanged(p pair) bool {
	return !p.both() || f.older.lines[p.older] != f.newer.lines[p.newer]
}

// shownRuns returns the ranges of rows that are changed or are context for a change.
// Two ranges that would leave fewer than minGap rows between them are joined.
func (f *filePair) shownRuns(minGap int) []span {
	var runs []span
	for i, p := range f.rows {
		if !f.rowChanged(p) {
			continue
		}
		run := span{max(0, i-contextLines), min(len(f.rows), i+1+contextLines)}
		if last := len(runs) - 1; last >= 0 && run.start-runs[last].end < minGap {
			runs[last].end = run.end
		} else {
			runs = append(runs, run)
		}
	}
	return runs
}

// sideBySide gives folded sections their rows only if asked to.
func (f *filePair) sideBySide(withFolded bool) FileDiff {
	d := FileDiff{Path: f.path, Status: f.status(), Masked: f.older.masked || f.newer.masked, Sections: fold(len(f.rows), f.shownRuns(minFolded))}
	rest := f.rows
	for i, section := range d.Sections {
		if withFolded || !section.Folded {
			d.Sections[i].Rows = f.displayRows(rest[:section.Count], &d)
		}
		rest = rest[section.Count:]
	}
	return d
}

// displayRows counts the changed lines in d.
func (f *filePair) displayRows(pairs []pair, d *FileDiff) []Row {
	count := 0
	for _, p := range pairs {
		if count++; p.both() {
			count++
		}
	}
	lines := make([]Line, 0, count)
	display := func(v *version, i int) *Line {
		if i == absent {
			return nil
		}
		text, end := cutEnd(v.shown[i])
		if isLarge(v.src) && len(pairs) < len(f.rows)/2 {
			text = strings.Clone(text) // or it would keep the whole file in memory
		}
		lines = append(lines, Line{Number: i + 1, Text: storable(text), End: end})
		return &lines[len(lines)-1]
	}
	return mapped(pairs, func(p pair) Row {
		row := Row{Changed: f.rowChanged(p), Old: display(f.older, p.older), New: display(f.newer, p.newer)}
		if row.Changed && row.Old != nil {
			d.Removed++
		}
		if row.Changed && row.New != nil {
			d.Added++
		}
		if row.Changed && p.both() {
			row.Old.Marks, row.New.Marks = marks(row.Old.Text, row.New.Text)
			if d.Masked && row.Old.Text == row.New.Text && row.Old.End == row.New.End {
				row.Old.Marks, row.New.Marks = placeholderMarks(row.Old.Text), placeholderMarks(row.New.Text)
			}
		}
		return row
	})
}

func fold(rows int, shown []span) []Section {
	var sections []Section
	done := 0
	add := func(end int, folded bool) {
		if end > done {
			sections = append(sections, Section{Folded: folded, Count: end - done})
			done = end
		}
	}
	for _, run := range shown {
		if run.start-done >= minFolded {
			add(run.start, true)
		}
		if rows-run.end < minFolded {
			run.end = rows
		}
		add(run.end, false)
	}
	add(rows, true)
	return sections
}
