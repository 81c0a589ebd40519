// Package ctxsync has the waits that a context or a signal can end.
package ctxsync

import "context"

// Mutex is a lock whose wait ends with a context.
type Mutex chan struct{}

// NewMutex returns an unlocked one.
func NewMutex() Mutex { return make(Mutex, 1) }

// Lock returns the context's error if that ends first.
func (m Mutex) Lock(ctx context.Context) error {
	select {
	case m <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Unlock frees it.
func (m Mutex) Unlock() { <-m }

// Signal wakes whoever reads a channel with room for one, unless it has yet to see an earlier signal.
func Signal(pending chan<- struct{}) {
	select {
	case pending <- struct{}{}:
	default:
	}
}
