package cores

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestEachDoesEveryItemOnce(t *testing.T) {
	for _, count := range []int{0, 1, 2, 1000} {
		items := make([]*atomic.Int32, count)
		for i := range items {
			items[i] = new(atomic.Int32)
		}
		if err := Each(t.Context(), items, func(done *atomic.Int32) error { done.Add(1); return nil }); err != nil {
			t.Fatal(err)
		}
		for i, done := range items {
			if done.Load() != 1 {
				t.Fatalf("item %d of %d was done %d times", i, count, done.Load())
			}
		}
	}
}

func TestEachStopsEarly(t *testing.T) {
	broken := errors.New("broken")
	for _, want := range []error{broken, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		var done atomic.Int32
		err := Each(ctx, make([]int, 10_000), func(int) error {
			if done.Add(1); errors.Is(want, broken) {
				return broken
			}
			cancel()
			return nil
		})
		cancel()
		if !errors.Is(err, want) || int(done.Load()) > runtime.GOMAXPROCS(0) {
			t.Errorf("got %v after %d items, want %v after one for each core", err, done.Load(), want)
		}
	}
}
