package overlay

import (
	"container/list"
	"sync"
)

// cache drops the least recently used values once their sizes pass its limit.
type cache[V any] struct {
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

func newCache[V any](limit int) *cache[V] {
	return &cache[V]{limit: limit, byKey: map[string]*list.Element{}}
}

func (c *cache[V]) get(key string) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.byKey[key]
	if !ok {
		return value, false
	}
	c.recent.MoveToFront(element)
	return element.Value.(cached[V]).value, true
}

func (c *cache[V]) put(key string, value V, size int) {
	const overhead = 1 << 10
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byKey[key] != nil {
		return
	}
	c.byKey[key] = c.recent.PushFront(cached[V]{key, value, size + overhead})
	for c.size += size + overhead; c.size > c.limit; {
		oldest := c.recent.Remove(c.recent.Back()).(cached[V])
		delete(c.byKey, oldest.key)
		c.size -= oldest.size
	}
}
