package editor

import "cmp"

// matchIndex finds a list's items by the value of one key, so that a batch of
// matches reads each item once rather than once for each edit.
type matchIndex struct {
	// byValue may contain items that have changed since; every hit is checked.
	byValue map[string][]*entry
	// unsettled are the items that are new or edited, and those whose value
	// comes from an anchor, which an edit anywhere may change.
	unsettled []*entry
}

// touched notes that an edit may have changed an item of n.
func (n *node) touched(item *entry) {
	for _, index := range n.matches {
		index.unsettled = append(index.unsettled, item)
	}
}

// match takes a [Match] step from the list at the end of the resolved path.
func (d *draft) match(t *resolvedPath, path Path) (*entry, *Error) {
	list, step := t.last(), path[len(path)-1]
	matches := func(item *entry) bool {
		value, ok := d.matchValue(item, step.key)
		return ok && value == step.value
	}
	index := d.settledIndex(list, step.key)
	var found *entry
	for _, candidates := range [][]*entry{index.byValue[step.value], index.unsettled} {
		for _, item := range candidates {
			if item == found || !matches(item) {
				continue
			}
			if found != nil {
				return nil, ambiguous(cmp.Or(item.value.src, t.at), path)
			}
			found = item
		}
	}
	// Forget the hits that went stale. The true one is filed again next time.
	delete(index.byValue, step.value)
	if found != nil {
		index.unsettled = append(index.unsettled, found)
	}
	return found, nil
}

func (d *draft) settledIndex(list *node, key string) *matchIndex {
	if list.matches == nil {
		list.matches = map[string]*matchIndex{}
	}
	index := list.matches[key]
	if index == nil {
		index = &matchIndex{byValue: map[string][]*entry{}, unsettled: list.entries.all()}
		list.matches[key] = index
	}
	var borrowing []*entry
	seen := map[*entry]bool{}
	for _, item := range index.unsettled {
		switch value, ok := d.matchValue(item, key); {
		case seen[item]:
		case item.value.inheritsKey(key):
			seen[item], borrowing = true, append(borrowing, item)
		case ok:
			index.byValue[value] = append(index.byValue[value], item)
		}
	}
	index.unsettled = borrowing
	return index
}

// matchValue returns the scalar under key in an item that is still in its list.
func (d *draft) matchValue(item *entry, key string) (string, bool) {
	e := d.lookup(item.value, key)
	if e == nil || item.chunk == nil {
		return "", false
	}
	v := d.resolve(e.value)
	return v.text, v.kind.hasText()
}

// inheritsKey reports whether n, which is open, may take key from an anchor.
func (n *node) inheritsKey(key string) bool {
	if own := n.byKey[key]; len(own) > 0 {
		return own[len(own)-1].value.isAlias()
	}
	return n.isAlias() || len(n.byKey["<<"]) > 0
}
