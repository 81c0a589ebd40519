package web

import (
	"fmt"
	"slices"
	"strconv"
)

// PageSize is how many rows a list shows at once.
const PageSize = 50

// Page is one page of a longer list.
type Page[Row any] struct {
	Rows []Row
	// Number counts from 1.
	Number int
	Total  int
	size   int
}

// Paginate returns the page with the given number, or the nearest that exists.
func Paginate[Row any](rows []Row, number int) Page[Row] { return PaginateBy(PageSize, rows, number) }

// PaginateBy is [Paginate] with pages of another size.
func PaginateBy[Row any](size int, rows []Row, number int) Page[Row] {
	last := max(1, (len(rows)+size-1)/size)
	number = min(max(number, 1), last)
	start := (number - 1) * size
	return Page[Row]{Rows: rows[start:min(start+size, len(rows))], Number: number, Total: len(rows), size: size}
}

// PaginateAmong is [Paginate] for the rows at some positions, and copies only those of the page.
func PaginateAmong[Row any](rows []Row, positions []int, number int) Page[Row] {
	chosen := Paginate(positions, number)
	page := Page[Row]{Number: chosen.Number, Total: chosen.Total, size: chosen.size}
	for _, i := range chosen.Rows {
		page.Rows = append(page.Rows, rows[i])
	}
	return page
}

func (p Page[Row]) span() string {
	start := (p.Number - 1) * p.size
	return fmt.Sprintf("%d–%d of %d", start+1, start+len(p.Rows), p.Total)
}

// neighbour returns the address of the page offset pages away, if there is one.
func (p Page[Row]) neighbour(offset int, address func(page string) string) string {
	number := p.Number + offset
	if number < 1 || (number-1)*p.size >= p.Total {
		return ""
	}
	return address(strconv.Itoa(number))
}

// withOption keeps a filter from the URL visible although nothing has that value.
func withOption(options []string, chosen string) []string {
	if chosen == "" || slices.Contains(options, chosen) {
		return options
	}
	return append(slices.Clone(options), chosen)
}
