package editor

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// entry is a key with its value, or a list item.
type entry struct {
	key   *yaml.Node // nil for an item or a new key
	name  string
	slot  int // its number among the source's entries, or added
	value *node
	chunk *chunk // nil once removed
}

const added = -1

// entryList contains a collection's entries in order. They are kept in chunks, so
// that an edit in the middle of a long collection moves only its neighbours.
type entryList struct {
	chunks []*chunk
	count  int
}

type chunk struct{ entries []*entry }

const chunkSize = 1024

func listOf(entries []*entry) entryList {
	var l entryList
	for _, e := range entries {
		l.insert(e, nil)
	}
	return l
}

// all returns the entries. The caller must not change the slice.
func (l *entryList) all() []*entry {
	if len(l.chunks) == 1 {
		return l.chunks[0].entries
	}
	entries := make([]*entry, 0, l.count)
	for _, c := range l.chunks {
		entries = append(entries, c.entries...)
	}
	return entries
}

// at returns entry i, or nil when there is none.
func (l *entryList) at(i int) *entry {
	if i < 0 || i >= l.count {
		return nil
	}
	chunks := l.chunks
	for ; i >= len(chunks[0].entries); chunks = chunks[1:] {
		i -= len(chunks[0].entries)
	}
	return chunks[0].entries[i]
}

// insert puts e before next, or last when next is nil.
func (l *entryList) insert(e, next *entry) {
	l.count++
	if next == nil {
		if len(l.chunks) == 0 || len(l.chunks[len(l.chunks)-1].entries) >= chunkSize {
			l.chunks = append(l.chunks, &chunk{})
		}
		e.chunk = l.chunks[len(l.chunks)-1]
		e.chunk.entries = append(e.chunk.entries, e)
		return
	}
	c := next.chunk
	e.chunk, c.entries = c, slices.Insert(c.entries, slices.Index(c.entries, next), e)
	if len(c.entries) >= 2*chunkSize {
		half := &chunk{slices.Clone(c.entries[chunkSize:])}
		for _, moved := range half.entries {
			moved.chunk = half
		}
		c.entries = c.entries[:chunkSize]
		l.chunks = slices.Insert(l.chunks, slices.Index(l.chunks, c)+1, half)
	}
}

func (l *entryList) remove(e *entry) {
	at := slices.Index(e.chunk.entries, e)
	e.chunk.entries = slices.Delete(e.chunk.entries, at, at+1)
	e.chunk = nil
	l.count--
}
