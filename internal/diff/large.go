package diff

import (
	"bytes"
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

// A large file is read one document at a time, and keeps the nodes only of the documents that differ.
// Of the others the root is left, with the way to each secret value, so that every line can still be masked.

func isLarge(src []byte) bool { return len(src) >= yamlsrc.StreamedSize }

// pairReader reads the versions of the files of one comparison.
type pairReader struct {
	// room is how many more nodes large files may keep. One that needs more is compared as text.
	room int
	// onlyAdds is set when there is no old document that a new one could be compared with.
	onlyAdds bool
}

func newPairReader(files []model.FileChange) *pairReader {
	return &pairReader{room: yamlsrc.MaxValues, onlyAdds: !slices.ContainsFunc(files, func(file model.FileChange) bool { return file.Before != nil })}
}

func (r *pairReader) read(f *filePair, file model.FileChange) {
	if !isLarge(file.Before) && !isLarge(file.After) {
		f.older, f.newer = newVersion(f, file.Before), newVersion(f, file.After)
		return
	}
	oldSame, newSame := sameParts(file.Before, file.After)
	room := r.room
	f.older, f.newer = r.version(f, file.Before, oldSame), r.version(f, file.After, newSame)
	// A document can be left out only on both sides.
	if r.room >= 0 && len(oldSame) > 0 && (!f.parsed() || !f.older.yaml.Streamed() || !f.newer.yaml.Streamed()) {
		f.older, f.newer, r.room, oldSame, newSame = nil, nil, room, nil, nil
		f.older, f.newer = r.version(f, file.Before, nil), r.version(f, file.After, nil)
	}
	if r.room < 0 {
		r.room = room
		f.older.giveUp()
		f.newer.giveUp()
		return
	}
	olds, news := f.older.documentsIn(oldSame), f.newer.documentsIn(newSame)
	for i := range min(len(olds), len(news)) {
		linkDocuments(olds[i], news[i])
	}
	f.unchanged = olds
}

func (r *pairReader) version(f *filePair, src []byte, same []samePart) *version {
	room := r.room
	return readVersion(f, src, func(file *yamlsrc.File, index int, root *yaml.Node) {
		if index == 0 {
			r.room = room
		}
		switch part := partAt(same, file.Span(root).Start); {
		case file.Streamed() && part != nil:
			// A fault of format just above a document is reported under its name.
			if part.followsChange {
				keepName(file, root)
			}
		case file.Streamed() && r.onlyAdds && keepName(file, root):
		default:
			if r.room -= yamlsrc.CountNodes(root); r.room >= 0 {
				file.KeepDocument()
			}
		}
	})
}

// keepName keeps what names an object, unless it has an alias or a repeated key, and reports whether it did.
func keepName(file *yamlsrc.File, root *yaml.Node) bool {
	plain := true
	walk(root, func(n *yaml.Node) {
		plain = plain && n.Kind != yaml.AliasNode && len(ownDuplicates(n)) == 0 && !yamlsrc.IsMergeKey(n)
	})
	if !plain || newDocument(nil, root, "").id == (identity{}) {
		return false
	}
	file.Keep(yamlsrc.Lookup(root, "kind"))
	for _, key := range []string{"name", "generateName", "namespace"} {
		file.Keep(yamlsrc.Lookup(root, "metadata", key))
	}
	return true
}

// giveUp leaves a version to be compared as text.
func (v *version) giveUp() {
	if v.src != nil && v.fault == nil {
		v.forget()
		v.fault = &yamlsrc.Error{Line: 1, Column: 1, Reason: yamlsrc.ReasonLimit,
			Message: "the documents that differ have more than the limit of 1,500,000 values"}
	}
}

// samePart is a stretch from one "---" to the next that both versions have, in the same order.
type samePart struct {
	span
	followsChange bool
}

func partAt(parts []samePart, offset int) *samePart {
	if i := sort.Search(len(parts), func(i int) bool { return parts[i].end > offset }); i < len(parts) && parts[i].start <= offset {
		return &parts[i]
	}
	return nil
}

func sameParts(older, newer []byte) (oldSame, newSame []samePart) {
	// This directive changes the meaning of the part after its own.
	if !isLarge(older) || !isLarge(newer) || bytes.Contains(older, []byte("%TAG")) || bytes.Contains(newer, []byte("%TAG")) {
		return nil, nil
	}
	oldSpans, oldTexts := splitParts(older)
	newSpans, newTexts := splitParts(newer)
	var next pair
	for _, p := range align(oldTexts, newTexts) {
		oldSame, newSame = append(oldSame, samePart{oldSpans[p.older], p != next}), append(newSame, samePart{newSpans[p.newer], p != next})
		next = pair{p.older + 1, p.newer + 1}
	}
	return oldSame, newSame
}

func splitParts(src []byte) (spans []span, texts []string) {
	start, at := 0, 0
	for line := range bytes.Lines(src) {
		if at > 0 && bytes.HasPrefix(line, []byte("---")) && startsWithMarker(string(line), "---") {
			spans, start = append(spans, span{start, at}), at
		}
		at += len(line)
	}
	text := textOf(src)
	spans = append(spans, span{start, at})
	return spans, mapped(spans, func(s span) string { return text[s.start:s.end] })
}

func (v *version) documentsIn(parts []samePart) (found []*document) {
	for _, d := range v.documents {
		if partAt(parts, v.yaml.Span(d.root).Start) != nil {
			found = append(found, d)
		}
	}
	return found
}

// cutUnchanged spares the format comparison the unchanged documents, unless it needs their lines to see that one moved.
func (f *filePair) cutUnchanged() {
	if len(f.unchanged) == 0 {
		return
	}
	var order []int
	for _, d := range f.older.documents {
		if d.stays() {
			order = append(order, d.partner.region.start)
		}
	}
	if !sort.IntsAreSorted(order) {
		return
	}
	for _, older := range f.unchanged {
		for _, d := range []*document{older, older.partner} {
			// The first line stays, to keep the document's place, and the last for how the file ends.
			content := d.in.yaml.Span(d.root)
			if start, end := yamlsrc.NextLine(d.in.src, content.Start), d.in.yaml.LineStart(content.End); start < end {
				d.in.cut(start, end)
			}
		}
	}
}
