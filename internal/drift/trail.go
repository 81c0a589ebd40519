package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/intact/intact/editor"
	"github.com/intact/intact/internal/fieldpath"
)

// step is a move into a mapping's entry or a list's item, on both sides at once.
type step struct {
	key  string
	item bool
	// index is the item's place in git, or in the live list if git lacks it.
	index int
	// by is the key that tells the list's items apart, if one does.
	by        string
	git, live *value
}

func (s step) either() *value { return cmp.Or(s.git, s.live) }

// name is an entry's key, or what tells an item from the others.
func (s step) name() string {
	if s.by != "" {
		return s.either().str(s.by)
	}
	return s.key
}

// trail is the way from an object's root to a value.
type trail []step

func (t trail) last() step { return t[len(t)-1] }

// key returns the nth key from the end, counting from 0 and passing over list items.
func (t trail) key(n int) string {
	for _, s := range slices.Backward(t) {
		if !s.item {
			if n--; n < 0 {
				return s.key
			}
		}
	}
	return ""
}

// endsIn reports whether the last keys are those of a dotted suffix.
func (t trail) endsIn(suffix string) bool {
	for n, key := range slices.Backward(strings.Split(suffix, ".")) {
		if t.key(strings.Count(suffix, ".")-n) != key {
			return false
		}
	}
	return true
}

func (t trail) passes(keys ...string) bool {
	return slices.ContainsFunc(t, func(s step) bool { return slices.Contains(keys, s.key) })
}

// namesObject reports whether t leads to a part of the object's identity.
func (t trail) namesObject() bool {
	key := t.last().key
	return len(t) == 1 && (key == "apiVersion" || key == "kind" || key == "sops") ||
		len(t) == 2 && t[0].key == "metadata" && (key == "name" || key == "namespace") || len(t) == 3 && key == regionLabel
}

// parent is the step before the last, or an empty one.
func (t trail) parent() step {
	if len(t) < 2 {
		return step{}
	}
	return t[len(t)-2]
}

func (t trail) path() fieldpath.Path {
	path := make(fieldpath.Path, len(t))
	for i, s := range t {
		switch {
		case s.by != "":
			path[i] = fieldpath.Segment{Kind: fieldpath.Match, Key: s.by, Value: s.either().str(s.by), Index: s.index}
		case s.item:
			path[i] = fieldpath.Segment{Kind: fieldpath.Index, Index: s.index}
		default:
			path[i] = fieldpath.Segment{Key: s.key}
		}
	}
	return path
}

func (t trail) forEditor() editor.Path {
	path := make(editor.Path, len(t))
	for i, s := range t.path() {
		switch s.Kind {
		case fieldpath.Match:
			path[i] = editor.Match(s.Key, s.Value)
		case fieldpath.Index:
			path[i] = editor.Index(s.Index)
		default:
			path[i] = editor.Key(s.Key)
		}
	}
	return path
}

// byIndex is the path in git's object, with each item by its place.
func (t trail) byIndex() editor.Path {
	path := t.forEditor()
	for i, s := range t {
		if s.item {
			path[i] = editor.Index(s.index)
		}
	}
	return path
}

func (s step) selectedBy(segment fieldpath.Segment) bool {
	switch segment.Kind {
	case fieldpath.Wildcard:
		return true
	case fieldpath.Match:
		reads := func(v *value) bool { return v.at(segment.Key).isScalar() && v.str(segment.Key) == segment.Value }
		return s.item && (reads(s.git) || reads(s.live))
	default:
		return s.item && segment.Kind != fieldpath.Key && s.index == segment.Index ||
			!s.item && segment.Kind != fieldpath.Index && s.key == segment.Key
	}
}

// agrees reports whether t and path select the same as far as both go.
func (t trail) agrees(path fieldpath.Path) bool {
	for i := range min(len(t), len(path)) {
		if !t[i].selectedBy(path[i]) {
			return false
		}
	}
	return true
}

// children returns the steps into the entries or items of two values, of which either may be absent.
func children(key string, git, live *value) []step {
	steps := pairItems(key, git.list(), live.list())
	for _, name := range keysOf(git, live) {
		steps = append(steps, step{key: name, git: git.at(name), live: live.at(name)})
	}
	return steps
}

// mergeKey returns the key that tells apart the items of the lists under listKey, if one does.
func mergeKey(listKey string, lists ...[]*value) string {
	candidates := []string{"name"}
	switch listKey {
	case "ports":
		candidates = []string{"containerPort", "port", "name"}
	case "volumeMounts":
		candidates = []string{"mountPath"}
	case "volumeDevices":
		candidates = []string{"devicePath"}
	case "hostAliases":
		candidates = []string{"ip"}
	case "topologySpreadConstraints":
		candidates = []string{"topologyKey"}
	case "tolerations":
		candidates = []string{"key"}
	}
	for _, key := range candidates {
		fails := func(items []*value) bool { return len(indexBy(key, items)) < len(items) }
		if !slices.ContainsFunc(lists, fails) {
			return key
		}
	}
	return ""
}

func indexBy(key string, items []*value) map[string]*value {
	found := make(map[string]*value, len(items))
	for _, item := range items {
		if name := item.str(key); name != "" {
			found[name] = item
		}
	}
	return found
}

// pairItems matches items by their merge key, or else by position.
func pairItems(listKey string, git, live []*value) []step {
	var steps []step
	by := mergeKey(listKey, git, live)
	if by == "" {
		steps = make([]step, max(len(git), len(live)))
		for i := range steps {
			steps[i] = step{item: true, index: i}
		}
		for i, item := range git {
			steps[i].git = item
		}
		for i, item := range live {
			steps[i].live = item
		}
		return steps
	}
	inGit, inLive := indexBy(by, git), indexBy(by, live)
	for i, item := range git {
		steps = append(steps, step{item: true, index: i, by: by, git: item, live: inLive[item.str(by)]})
	}
	for i, item := range live {
		if inGit[item.str(by)] == nil {
			steps = append(steps, step{item: true, index: i, by: by, live: item})
		}
	}
	return steps
}
