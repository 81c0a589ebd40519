package editor

import (
	"crypto/sha256"
	"encoding/binary"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// readDraft parses the source. Of a large file it keeps the documents that the edits name. The others leave
// a digest for the verifier, and the few nodes that show how the file is indented.
func readDraft(src []byte, edits []Edit) (*draft, *Error) {
	var dropped map[int]digest
	var encrypted, tooLarge *Error
	file, err := yamlsrc.Stream(src, func(file *yamlsrc.File) yamlsrc.Visitor {
		dropped, encrypted, tooLarge = nil, nil, nil
		var edited map[int]bool
		var unseen []yaml.Kind
		if len(src) >= yamlsrc.StreamedSize {
			dropped, edited, unseen = map[int]digest{}, map[int]bool{}, []yaml.Kind{yaml.MappingNode, yaml.SequenceNode}
			for _, e := range edits {
				edited[e.document] = true
			}
		}
		return func(i int, root *yaml.Node) {
			if line := yamlsrc.SopsLine(root); line > 0 && len(edits) > 0 && encrypted == nil {
				encrypted = sopsError(line)
			}
			switch {
			case edited[i] && yamlsrc.CountNodes(root) > yamlsrc.MaxValues/2:
				// It would be in memory twice, before and after.
				tooLarge = refuse(root, ErrLimit, "this document has more than the limit of 750,000 values for an edit; split it")
			case edited[i]:
				file.KeepDocument()
			case file.Streamed():
				dropped[i] = digestOf(root)
				unseen = keepFirstNested(file, root, unseen)
			}
		}
	})
	switch {
	case err != nil:
		return nil, unreadable(err)
	case encrypted != nil:
		return nil, encrypted
	case tooLarge != nil:
		return nil, tooLarge
	}
	d := newDraft(file)
	d.dropped = dropped
	return d, nil
}

// keepFirstNested keeps what fileStyle looks for, and returns the kinds that the document does not have.
func keepFirstNested(file *yamlsrc.File, root *yaml.Node, kinds []yaml.Kind) (unseen []yaml.Kind) {
	r := renderer{text: text{File: file, bytes: file.Source}}
	for _, kind := range kinds {
		if _, nested := r.firstNested([]*yaml.Node{root}, kind); nested != nil {
			file.Keep(nested.Content[0])
		} else {
			unseen = append(unseen, kind)
		}
	}
	return unseen
}

func (d *draft) isDropped(document int) bool {
	_, dropped := d.dropped[document]
	return dropped
}

// whole leaves out the roots of the documents that were dropped.
func (d *draft) whole(roots []*yaml.Node) (kept []*yaml.Node) {
	for i, root := range roots {
		if !d.isDropped(i) {
			kept = append(kept, root)
		}
	}
	return kept
}

// digest is equal for two nodes if sameTree holds for them.
type digest [sha256.Size]byte

func digestOf(root *yaml.Node) digest {
	hash := sha256.New()
	var fields []byte
	walk([]*yaml.Node{root}, func(n *yaml.Node) {
		fields = fields[:0]
		for _, number := range [...]int{int(n.Kind), int(n.Style), len(n.Content), len(n.Tag), len(n.Value), len(n.Anchor)} {
			fields = binary.AppendUvarint(fields, uint64(number))
		}
		fields = append(append(append(fields, n.Tag...), n.Value...), n.Anchor...)
		hash.Write(fields)
	})
	return digest(hash.Sum(nil))
}
