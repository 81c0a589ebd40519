// Package lru is a cache that is bounded by the size of its values.
package lru

import (
	"container/list"
	"sync"
)

// Cache drops the least recently used values once their sizes pass its limit.
type Cache[V any] struct {
	mu          sync.Mutex
	limit, size int
	byKey       map[string]*list.Element
	recent      list.List
}

type cached[V any] struct {
	key   string
	value V
	size  int
}

// New returns an empty cache.
func New[V any](limit int) *Cache[V] {
	return &Cache[V]{limit: limit, byKey: map[string]*list.Element{}}
}

// Get finds a value, which makes it the most recently used.
func (c *Cache[V]) Get(key string) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.byKey[key]
	if !ok {
		return value, false
	}
	c.recent.MoveToFront(element)
	return element.Value.(cached[V]).value, true
}

// Put adds or replaces a value.
func (c *Cache[V]) Put(key string, value V, size int) {
	const overhead = 1 << 10
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.byKey[key]; old != nil {
		c.size -= c.recent.Remove(old).(cached[V]).size
	}
	c.byKey[key] = c.recent.PushFront(cached[V]{key, value, size + overhead})
	for c.size += size + overhead; c.size > c.limit; {
		oldest := c.recent.Remove(c.recent.Back()).(cached[V])
		delete(c.byKey, oldest.key)
		c.size -= oldest.size
	}
}
