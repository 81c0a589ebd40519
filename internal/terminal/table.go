package terminal

import "slices"

const (
	columnGap = 2
	// Past this width, the widest tenth of a column's cells push only their own rows out of line.
	alwaysAligned = 64
)

type cell struct {
	style style
	text  string
}

func heading(names ...string) []cell {
	row := make([]cell, len(names))
	for i, name := range names {
		row[i] = cell{bold, name}
	}
	return row
}

// table prints rows that have the same number of cells.
func (p *Printer) table(rows [][]cell) {
	widths := columnWidths(rows)
	for _, row := range rows {
		p.row(row, widths)
	}
}

func (p *Printer) row(row []cell, widths []int) {
	var parts []string
	for i, c := range row {
		parts = append(parts, p.paint(c.style, c.text), spaces(widths[i]-columns(c.text)), spaces(columnGap))
	}
	p.line(parts...)
}

func columnWidths(rows [][]cell) []int {
	if len(rows) == 0 {
		return nil
	}
	widths, column := make([]int, len(rows[0])), make([]int, len(rows))
	for i := range widths {
		for j, row := range rows {
			column[j] = columns(row[i].text)
		}
		slices.Sort(column)
		limit := max(alwaysAligned, column[len(column)*9/10])
		within, _ := slices.BinarySearch(column, limit+1)
		widths[i] = column[within-1]
	}
	return widths
}

func (p *Printer) fits(rows [][]cell) bool {
	total := -columnGap
	for _, width := range columnWidths(rows) {
		total += width + columnGap
	}
	return p.Width == 0 || total <= p.Width
}
