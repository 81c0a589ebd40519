package snapshot

import (
	"context"
	"sync"

	"github.com/intact/intact/internal/cores"
)

// progress counts the roots of one request.
type progress struct {
	mu          sync.Mutex
	done, total int
	report      func(done, total int)
}

type progressKey struct{}

// WithProgress has renderings under the context report how many roots are done. The total grows as more are found.
func WithProgress(ctx context.Context, report func(done, total int)) context.Context {
	return context.WithValue(ctx, progressKey{}, &progress{report: report})
}

func (p *progress) add(done, total int) {
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.done, p.total = p.done+done, p.total+total
		p.report(p.done, p.total)
	}
}

// eachRoot spreads work on some roots over the cores, and reports its progress.
func eachRoot[T any](ctx context.Context, roots []T, work func(i int, root T) error) error {
	p, _ := ctx.Value(progressKey{}).(*progress)
	if len(roots) > 0 {
		p.add(0, len(roots))
	}
	return cores.Each(ctx, indexes(roots), func(i int) error {
		defer p.add(1, 0)
		return work(i, roots[i])
	})
}

func indexes[T any](items []T) []int {
	all := make([]int, len(items))
	for i := range all {
		all[i] = i
	}
	return all
}
