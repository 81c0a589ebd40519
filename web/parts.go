package web

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"strconv"
	"unicode"

	"github.com/intact/intact/internal/shorten"
)

// A report's lists have no bound, so each is shown a part at a time. A parameter of the page's own
// address picks the part, and so the rest passes the same role check and masking as the first.

// The most bytes of HTML that each list may take. Together they keep a page under 2 MB.
const (
	diffBudget   = 600_000
	effectBudget = 300_000
	listBudget   = 100_000
)

type address struct {
	path  string
	query url.Values
}

type addressKey struct{}

// WithAddress tells the components where the page that they are on can be asked for again.
func WithAddress(ctx context.Context, path string, query url.Values) context.Context {
	return context.WithValue(ctx, addressKey{}, address{path, query})
}

func addressOf(ctx context.Context) address {
	a, _ := ctx.Value(addressKey{}).(address)
	return a
}

// with sets parameters, given as pairs of key and value. An empty value removes one.
func (a address) with(pairs ...string) string {
	query := url.Values{}
	maps.Copy(query, a.query)
	for i := 0; i+1 < len(pairs); i += 2 {
		if query.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			query.Del(pairs[i])
		}
	}
	return a.path + "?" + query.Encode()
}

// position says which part of a list is shown.
type position struct {
	// name is the list's parameter.
	name string
	// number counts from 1.
	number, parts int
	// asked is set when the address names a part.
	asked bool
}

func (p position) id() string { return fmt.Sprintf("part-%x", fingerprint(p.name)) }

func (p position) neighbour(ctx context.Context, offset int) string {
	return addressOf(ctx).with(p.name, strconv.Itoa(p.number+offset), "in", "", "line", "")
}

type part[T any] struct {
	position
	items []T
}

// choosePart returns the part that the address asks for, or the nearest that exists.
func choosePart[T any](ctx context.Context, name string, parts iter.Seq[[]T]) part[T] {
	wanted, err := strconv.Atoi(addressOf(ctx).query.Get(name))
	chosen := part[T]{position: position{name: name, asked: err == nil}}
	for items := range parts {
		if chosen.parts++; chosen.parts <= max(1, wanted) {
			chosen.number, chosen.items = chosen.parts, items
		}
	}
	return chosen
}

// partOf cuts a list by what its items cost in bytes of HTML.
func partOf[T any](ctx context.Context, name string, budget int, items []T, cost func(T) int) part[T] {
	return choosePart(ctx, name, func(yield func([]T) bool) {
		start, spent := 0, 0
		for i, item := range items {
			own := cost(item)
			if spent += own; spent > budget && i > start {
				if !yield(items[start:i]) {
					return
				}
				start, spent = i, own
			}
		}
		yield(items[start:])
	})
}

// maxQuoted bounds a name or a sentence in a list. The diff has the whole of it.
const maxQuoted = 1000

func brief(text string) string { return shorten.Bytes(text, maxQuoted) }

// itemCost is at least the size of a list's item that shows these texts briefly.
func itemCost(texts ...string) int {
	cost := 300
	for _, text := range texts {
		cost += textCost(brief(text))
	}
	return cost
}

func textCost(text string) (cost int) {
	for _, r := range text {
		cost += runeCost(r)
	}
	return cost
}

// spanCost is at least the size of the markup around a piece of a line, and around the piece after it.
const spanCost = 100

func runeCost(r rune) int {
	switch {
	case r == '&' || r == '<' || r == '>' || r == '"' || r == '\'':
		return len("&amp;")
	case r >= ' ' && r <= '~':
		return 1
	case unicode.IsPrint(r):
		return 4
	default:
		return spanCost
	}
}
