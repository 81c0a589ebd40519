// Package cores spreads work over the processor's cores.
package cores

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each does work for each item, and stops at the first error. Each goroutine takes many items, and the
// caller's is one of them: for a small file, starting one and growing its stack costs as much as the parse.
func Each[T any](ctx context.Context, items []T, work func(T) error) error {
	var taken atomic.Int64
	count := int64(len(items))
	worker := func() error {
		for next := taken.Add(1); next <= count && ctx.Err() == nil; next = taken.Add(1) {
			if err := work(items[next-1]); err != nil {
				taken.Store(count)
				return err
			}
		}
		return nil
	}
	var helpers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		helpers.Go(worker)
	}
	return cmp.Or(worker(), helpers.Wait(), ctx.Err())
}
