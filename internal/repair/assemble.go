package repair

import (
	"bytes"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// arrange lists the documents of the result: in the old order, unless someone
// changed it after the damage, and each new one behind the one that it follows now.
func (j *job) arrange() []part {
	origin := inverse(j.toCurrent)
	added := map[*document][]part{} // by the old document that they follow
	var kept []*document
	var last *document
	for _, d := range j.current.objects() {
		if origin[d] == nil {
			added[last] = append(added[last], part{current: d, want: d.root})
			continue
		}
		last = origin[d]
		kept = append(kept, last)
	}
	order := slices.Clone(j.before.documents)
	if j.reorderedLater(kept) {
		for i, d := range order {
			if j.toCurrent[d] != nil {
				order[i], kept = kept[0], kept[1:]
			}
		}
	}
	parts := added[nil]
	for _, d := range order {
		switch now := j.toCurrent[d]; {
		case d.isEmpty():
			parts = append(parts, part{before: d})
		case now != nil:
			parts = append(append(parts, part{before: d, current: now, want: j.inOldOrder(d.root, j.withOffers(d))}), added[d]...)
		case j.offerDocument(d):
			parts = append(parts, part{before: d, want: d.root})
		}
	}
	return parts
}

// reorderedLater reports whether the damaged version had these documents in another order.
func (j *job) reorderedLater(kept []*document) bool {
	position := map[*document]int{}
	for i, d := range j.damaged.documents {
		position[d] = i
	}
	var positions []int
	for _, d := range kept {
		if damaged := j.toDamaged[d]; damaged != nil {
			positions = append(positions, position[damaged])
		}
	}
	return !slices.IsSorted(positions)
}

// assemble writes the parts, each from its old text if it can be.
func (j *job) assemble(parts []part) []byte {
	eol := lineEnd(j.Before)
	out := slices.Clone(j.before.header)
	opensWithMarker := len(j.before.written) > 0 && j.before.written[0].hasMarker() || len(j.before.written) == 0 && len(out) > j.before.top()
	for i, p := range parts {
		body := j.write(p, eol, i < len(parts)-1)
		var marker []byte
		switch {
		case startsWithMarker(body):
		case i == 0 && !opensWithMarker && p.want != nil:
		case p.before != nil && len(p.before.marker) > 0:
			marker = p.before.marker
		default:
			marker = []byte("---" + eol)
		}
		if len(out) > j.before.top() {
			out = terminated(out, eol)
		}
		out = append(append(out, marker...), body...)
	}
	return out
}

func (d *document) hasMarker() bool { return len(d.marker) > 0 || startsWithMarker(d.body) }

func startsWithMarker(body []byte) bool {
	return bytes.HasPrefix(body, []byte("--- ")) || bytes.HasPrefix(body, []byte("---\t"))
}

// write returns the text of a part. If all else fails that is its current text,
// which the final check refuses if a chosen offer is missing from it.
func (j *job) write(p part, eol string, followed bool) []byte {
	from := func(d *document, body []byte) ([]byte, []lostAlias, error) {
		if followed && len(body) > 0 {
			body = terminated(slices.Clip(body), eol)
		}
		if p.want == nil || len(body) == len(d.body) && j.same(d.root, p.want) {
			return body, nil, nil
		}
		return j.reconcile(body, p.want, eol)
	}
	if p.before != nil {
		body, lost, err := from(p.before, p.before.body)
		if err == nil && p.current != nil && addsAnchors(p.before.root, p.current.root) {
			err = errors.New("it has gained anchors, which the old layout has no place for")
		}
		if err == nil {
			for _, alias := range lost {
				j.gap(p.before.aliasLine(alias.name), "The alias *%s is written out, because %s.", alias.name, alias.why)
			}
			return body
		}
		j.addGap(p.before.line, "%s keeps its present layout, and gets only its comments back: %v.", j.resource(p.before.root), err)
	}
	if p.current == nil {
		return p.before.body
	}
	body := withLineEnd(p.current.body, eol)
	if edited, _, err := from(p.current, body); err == nil {
		return edited
	}
	return body
}

// aliasLine is where the document first uses an anchor.
func (d *document) aliasLine(name string) int {
	if d.aliases == nil {
		d.aliases = map[string]int{}
		walk(d.root, func(n *yaml.Node) {
			if n.Kind == yaml.AliasNode && d.aliases[n.Value] == 0 {
				d.aliases[n.Value] = n.Line
			}
		})
	}
	return max(d.aliases[name], d.line)
}

// addsAnchors reports whether newer has anchors of its own, as opposed to those
// of older under the names that a tool made up.
func addsAnchors(older, newer *yaml.Node) bool {
	count := 0
	tally := func(step int) func(*yaml.Node) {
		return func(n *yaml.Node) {
			if n.Anchor != "" {
				count += step
			}
		}
	}
	walk(older, tally(-1))
	walk(newer, tally(1))
	return count > 0
}
