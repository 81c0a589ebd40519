package policy

import "sync"

// memoize remembers the results of a pure function. Thousands of containers
// share a few patterns, and compiling one costs more than all else in [For].
func memoize[K comparable, V any](compute func(K) (V, error)) func(K) (V, error) {
	const most = 20_000
	type result struct {
		value V
		err   error
	}
	var mu sync.Mutex
	known := map[K]result{}
	return func(key K) (V, error) {
		mu.Lock()
		r, found := known[key]
		mu.Unlock()
		if !found {
			r.value, r.err = compute(key)
			mu.Lock()
			if len(known) >= most {
				clear(known)
			}
			known[key] = r
			mu.Unlock()
		}
		return r.value, r.err
	}
}
