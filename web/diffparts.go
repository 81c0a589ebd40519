package web

import (
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/plan"
)

// At least the bytes of markup around each of these.
const (
	fileCost    = 1000
	sectionCost = 200
	rowCost     = 400
	// maxLineCost is where a line goes on in another row, so that a part can end inside it.
	maxLineCost = 16_000
)

// shownFiles returns the files of a preview that its page shows, in one part or in several.
func shownFiles(ctx context.Context, preview plan.Preview) []diff.FileDiff {
	if requestInfo(ctx).Whole {
		return preview.Files
	}
	files := abridged(preview)
	if !fitsOnePart(files) {
		return diff.Report{Files: files}.WithoutFoldedRows().Files
	}
	return files
}

func fitsOnePart(files []diff.FileDiff) bool {
	parts := 0
	for range diffParts(files, diffBudget) {
		if parts++; parts > 1 {
			return false
		}
	}
	return true
}

// chooseDiffPart also takes an address that names a file, or a line of its old version.
func chooseDiffPart(ctx context.Context, files []diff.FileDiff) part[diff.FileDiff] {
	query, parts := addressOf(ctx).query, diffParts(files, diffBudget)
	chosen := choosePart(ctx, "diff", parts)
	if !query.Has("in") {
		return chosen
	}
	line, _ := strconv.Atoi(query.Get("line"))
	number := 0
	for items := range parts {
		number++
		for _, file := range items {
			if file.Path != query.Get("in") {
				continue
			}
			if chosen.number, chosen.items = number, items; line == 0 || reaches(file, line) {
				return chosen
			}
		}
	}
	return chosen
}

func reaches(file diff.FileDiff, line int) bool {
	return slices.ContainsFunc(file.Sections, func(s diff.Section) bool {
		return slices.ContainsFunc(s.Rows, func(row diff.Row) bool { return row.Old != nil && row.Old.Number >= line })
	})
}

// diffLinks returns the address of a line of a preview's diff, which may be in another part. Line 0 is the file's top.
func diffLinks(ctx context.Context, preview plan.Preview) func(file string, line int) string {
	onPage := fitsOnePart(shownFiles(ctx, preview))
	return func(file string, line int) string {
		anchor := anchorOf(file, line)
		if onPage || len(file) > maxQuoted {
			return anchor
		}
		return at(ctx, link(addressOf(ctx).path, "in", file, "line", strconv.Itoa(line))) + anchor
	}
}

// diffParts cuts files into parts within a budget. A file that is cut appears in each part with its share of the rows.
func diffParts(files []diff.FileDiff, budget int) iter.Seq[[]diff.FileDiff] {
	return func(yield func([]diff.FileDiff) bool) {
		var current []diff.FileDiff
		spent := 0
		begin := func(file diff.FileDiff) {
			file.Sections = nil
			current, spent = append(current, file), spent+headerCost(file)
		}
		for _, file := range files {
			if spent+headerCost(file) > budget && len(current) > 0 {
				if !yield(current) {
					return
				}
				current, spent = nil, 0
			}
			begin(file)
			for _, section := range file.Sections {
				rows := wrapped(section.Rows)
				for more := true; more; more = len(rows) > 0 {
					if spent > budget {
						if last := len(current) - 1; len(current[last].Sections) == 0 {
							current = current[:last]
						}
						if !yield(current) {
							return
						}
						current, spent = nil, 0
						begin(file)
					}
					taken := 0
					for spent += sectionCost; taken < len(rows) && (taken == 0 || spent <= budget); taken++ {
						spent += rowCost + lineCost(rows[taken].Old) + lineCost(rows[taken].New)
					}
					share := section
					if share.Rows, rows = rows[:taken], rows[taken:]; taken > 0 {
						share.Count = countLines(share.Rows)
					}
					last := &current[len(current)-1]
					last.Sections = append(last.Sections, share)
				}
			}
		}
		yield(current)
	}
}

func headerCost(file diff.FileDiff) int { return fileCost + 2*textCost(brief(file.Path)) }

// diffCost is at least the size of the files' HTML.
func diffCost(files []diff.FileDiff) (cost int) {
	for _, file := range files {
		cost += headerCost(file)
		for _, section := range file.Sections {
			cost += sectionCost
			for _, row := range section.Rows {
				cost += rowCost + lineCost(row.Old) + lineCost(row.New)
			}
		}
	}
	return cost
}

func countLines(rows []diff.Row) (count int) {
	for _, row := range rows {
		if row.Old != nil && row.Old.Number > 0 || row.New != nil && row.New.Number > 0 {
			count++
		}
	}
	return max(1, count)
}

func lineCost(line *diff.Line) int {
	if line == nil {
		return 0
	}
	return textCost(line.Text) + spanCost*(1+len(line.Marks))
}

// wrapped gives a row with a very long line as several. The later ones have no line numbers.
func wrapped(rows []diff.Row) []diff.Row {
	isLong := func(line *diff.Line) bool {
		return line != nil && len(line.Text) > maxLineCost/(4*spanCost) && lineCost(line) > maxLineCost
	}
	if !slices.ContainsFunc(rows, func(row diff.Row) bool { return isLong(row.Old) || isLong(row.New) }) {
		return rows
	}
	var all []diff.Row
	for _, row := range rows {
		for row.Old != nil || row.New != nil {
			piece := diff.Row{Changed: row.Changed}
			piece.Old, row.Old = cutLine(row.Old)
			piece.New, row.New = cutLine(row.New)
			all = append(all, piece)
		}
	}
	return all
}

// cutLine returns as much of a line as one row may have, and the rest or nil.
func cutLine(line *diff.Line) (first, rest *diff.Line) {
	if line == nil {
		return nil, nil
	}
	cost, marks := 0, 0
	for i, r := range line.Text {
		if marks < len(line.Marks) && line.Marks[marks].Start < i {
			cost, marks = cost+spanCost, marks+1
		}
		if cost += runeCost(r); cost <= maxLineCost {
			continue
		}
		first, rest = &diff.Line{Number: line.Number, Text: line.Text[:i], Marks: line.Marks[:marks]}, &diff.Line{Text: line.Text[i:], End: line.End}
		for _, mark := range line.Marks[max(0, marks-1):] {
			if mark.End > i {
				rest.Marks = append(rest.Marks, diff.Mark{Start: max(0, mark.Start-i), End: mark.End - i})
			}
		}
		return first, rest
	}
	return line, nil
}
