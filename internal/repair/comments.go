package repair

import (
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/shorten"
	"github.com/intact/intact/internal/yamlsrc"
)

// commentPosition is where a comment belongs, in terms of the draft, so that the comments of
// all versions can be compared.
type commentPosition struct {
	node *yaml.Node // a key, scalar or alias, or the root for below; nil when the draft lacks it
	side side
}

type side uint8

const (
	above side = iota
	beside
	below // at the end of a document
)

// note is a comment in one version.
type note struct {
	yamlsrc.Comment
	in              *yamlsrc.File
	commentPosition commentPosition
	near            commentPosition // the closest spot that the draft has
	document        *yaml.Node      // in the draft
	// The same comment in the other versions.
	before, damaged, current, draft *note
	leads                           *note // the draft's comment that comes next at the same spot
}

// commentText is the same for comments that differ only in their outer spacing.
func commentText(c yamlsrc.Comment) string { return strings.TrimSpace(c.Text[1:]) }

// leaf is a node with nothing inside it.
type leaf struct {
	node, root *yaml.Node
	start      int
}

// notesIn finds what each comment of a file is about, and where places puts that in the draft.
func notesIn(f *yamlsrc.File, place func(*yaml.Node) *yaml.Node) []*note {
	var leaves []leaf
	for _, root := range f.Documents {
		walk(root, func(n *yaml.Node) {
			if len(n.Content) == 0 {
				leaves = append(leaves, leaf{n, root, f.Span(n).Start})
			}
		})
	}
	from := func(offset int) int {
		return sort.Search(len(leaves), func(i int) bool { return leaves[i].start >= offset })
	}
	// ahead contains, for each leaf, the first position from there on that the draft has.
	ahead := make([]commentPosition, len(leaves)+1)
	for i, l := range slices.Backward(leaves) {
		switch ahead[i] = ahead[i+1]; {
		case place(l.node) != nil:
			ahead[i] = commentPosition{place(l.node), above}
		case place(l.root) != nil && (i+1 == len(leaves) || leaves[i+1].root != l.root):
			ahead[i] = commentPosition{place(l.root), below}
		}
	}
	var notes []*note
	for _, c := range f.Comments() {
		n := &note{Comment: c, in: f}
		notes = append(notes, n)
		next, onLine := from(c.Span.Start), from(f.LineStart(c.Span.Start))
		switch {
		case len(leaves) == 0:
		case onLine < next:
			// The line's last key owns it, or its last item: both outlast a change of value.
			owner := leaves[next-1]
			if indicator := f.Layout(owner.node).Indicator; onLine < next-1 && indicator >= 0 && f.Source[indicator] == ':' {
				owner = leaves[next-2]
			}
			n.commentPosition, n.near, n.document = commentPosition{place(owner.node), beside}, ahead[next-1], place(owner.root)
		case next == len(leaves) || next > 0 && leaves[next].root != leaves[next-1].root && f.Layout(leaves[next].root).Indicator > c.Span.Start:
			n.document = place(leaves[next-1].root)
			n.commentPosition, n.near = commentPosition{n.document, below}, ahead[next]
		default:
			n.commentPosition, n.near, n.document = commentPosition{place(leaves[next].node), above}, ahead[next], place(leaves[next].root)
		}
		if n.commentPosition.node != nil {
			n.near = n.commentPosition
		}
	}
	return notes
}

// commentKey is what two comments must share to be the same one.
type commentKey struct {
	commentText     string
	commentPosition commentPosition
	document        *yaml.Node
}

// A keyFunc gives a comment's key, or false if it takes no part.
type keyFunc func(*note) (commentKey, bool)

func samePosition(n *note) (commentKey, bool) {
	return commentKey{commentText: commentText(n.Comment), commentPosition: n.commentPosition}, n.commentPosition.node != nil
}

func sameDocument(n *note) (commentKey, bool) {
	return commentKey{commentText: commentText(n.Comment), document: n.document}, true
}

// sameFile finds the comments that tools move across a "---".
func sameFile(n *note) (commentKey, bool) {
	return commentKey{commentText: commentText(n.Comment)}, !n.Trailing
}

// link joins the comments of two versions that are still free. toB and toA give
// the field in which each side keeps its partner.
func link(as, bs []*note, toB, toA func(*note) **note, tests ...keyFunc) {
	for _, alike := range tests {
		waiting := map[commentKey][]*note{}
		for _, b := range bs {
			if key, ok := alike(b); ok && *toA(b) == nil {
				waiting[key] = append(waiting[key], b)
			}
		}
		for _, a := range as {
			if key, ok := alike(a); ok && *toB(a) == nil && len(waiting[key]) > 0 {
				b := waiting[key][0]
				*toB(a), *toA(b), waiting[key] = b, a, waiting[key][1:]
			}
		}
	}
}

func inBefore(n *note) **note  { return &n.before }
func inDamaged(n *note) **note { return &n.damaged }
func inCurrent(n *note) **note { return &n.current }
func inDraft(n *note) **note   { return &n.draft }

// readNotes returns the comments of each version, linked to each other.
func (j *job) readNotes(draft *yamlsrc.File, parts []part) (before, damaged, current, drafted []*note) {
	places := map[*yaml.Node]*yaml.Node{}
	for i, root := range rootsOf(draft) {
		p := parts[i]
		for _, d := range []*document{p.before, j.toDamaged[p.before], p.current} {
			if d != nil && places[d.root] == nil {
				j.pairNodes(d.root, root, places)
			}
		}
	}
	place := func(n *yaml.Node) *yaml.Node { return places[n] }
	before, damaged, current = notesIn(j.before.File, place), notesIn(j.damaged.File, place), notesIn(j.current.File, place)
	drafted = notesIn(draft, func(n *yaml.Node) *yaml.Node { return n })

	link(before, damaged, inDamaged, inBefore, samePosition, sameDocument, sameFile)
	link(before, current, inCurrent, inBefore, samePosition)
	link(damaged, current, inCurrent, inDamaged, samePosition, sameDocument, sameFile)
	for _, b := range before {
		if d := b.damaged; b.current == nil && d != nil && d.current != nil && d.current.before == nil {
			b.current, d.current.before = d.current, b
		}
	}
	link(before, current, inCurrent, inBefore, sameDocument, sameFile)

	link(before, drafted, inDraft, inBefore, samePosition)
	link(current, drafted, inDraft, inCurrent, samePosition)
	unclaimed := func() []*note {
		return slices.DeleteFunc(slices.Clone(drafted), func(n *note) bool { return n.before != nil || n.current != nil })
	}
	link(before, unclaimed(), inDraft, inBefore, sameDocument, sameFile)
	link(current, unclaimed(), inDraft, inCurrent, sameDocument, sameFile)
	return before, damaged, current, drafted
}

// reconcileComments returns the splices that give a draft the comments it should have:
// all the current ones, and those that the damage alone removed. It also counts
// the current ones by text, for the final check.
func (j *job) reconcileComments(draft *yamlsrc.File, parts []part) ([]splice, map[string]int) {
	before, damaged, current, drafted := j.readNotes(draft, parts)
	w := newCommentWriter(draft)
	// An old comment gives way to one that the damaging commit wrote in its place,
	// and to any new one beside the same value.
	rewritten := map[commentPosition]bool{}
	for _, n := range slices.Concat(damaged, current) {
		if n.before == nil && n.commentPosition.node != nil && commentText(n.Comment) != "" && (n.in == j.damaged.File || n.commentPosition.side == beside) {
			rewritten[n.commentPosition] = true
		}
	}
	var missing []*note
	dropped := j.droppedOnPurpose(before)
	for _, b := range before {
		switch {
		case b.current != nil:
		case dropped[b]:
			w.remove(b.draft)
		case b.damaged != nil || rewritten[b.commentPosition]:
			w.remove(b.draft)
			if b.damaged == nil && b.commentPosition.side == beside {
				j.commentGap(b, "another has taken its place")
			}
		case b.draft != nil:
		case b.commentPosition.node != nil:
			missing = append(missing, b)
		case b.document != nil:
			j.commentGap(b, "what it was about has been removed")
		}
	}
	// Expanding an alias repeats the comments at its anchor.
	present := map[commentKey]bool{}
	for _, n := range drafted {
		if key, ok := samePosition(n); ok && draft.HasAliases() && n.current != nil {
			present[key] = true
		}
	}
	for i := len(current) - 2; i >= 0; i-- {
		if c, next := current[i], current[i+1]; c.commentPosition == next.commentPosition && !c.Trailing {
			if c.leads = next.leads; next.draft != nil && next.draft.commentPosition == c.commentPosition && !next.draft.Trailing {
				c.leads = next.draft
			}
		}
	}
	needed := map[string]int{}
	for _, c := range current {
		key, _ := samePosition(c)
		switch b := c.before; {
		case c.draft != nil:
		case b == nil && c.damaged != nil && key.commentText == "" && !rewritten[c.commentPosition]:
			continue // yq makes a bare "#" of a blank line that ends in CRLF
		case b != nil && b.draft != nil && b.draft.current == nil:
			// Someone who moved it after the damage meant to.
			if d := c.damaged; d != nil && c.commentPosition.node != nil && d.commentPosition != c.commentPosition && (c.Trailing || d.Trailing) {
				w.remove(b.draft)
				missing = append(missing, c)
			}
		case present[key] && c.damaged != nil && w.isAnchored(c.commentPosition.node):
			continue
		default:
			missing = append(missing, c)
		}
		needed[key.commentText]++
	}
	for _, n := range missing {
		w.add(n)
	}
	return w.splices, needed
}

func (j *job) commentGap(n *note, why string) {
	quoted := " “" + shorten.Runes(strings.TrimSpace(n.Text), maxShown) + "”"
	if j.secret {
		quoted = "" // it may tell an earlier value
	}
	j.gap(n.Line, "The comment%s is not restored, because %s.", quoted, why)
}
