package kustomize

import (
	"crypto/sha256"
	"encoding/binary"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/lru"
)

// texts has objects' YAML by their nodes. Kustomize takes about as long to write an object as to build it,
// and most come out the same for each cluster, and before and after a change.
var texts = lru.New[[]byte](4 << 20)

// yamlOf is the text that kustomize gives an object. It must not be changed.
func yamlOf(object *resource.Resource) ([]byte, error) {
	key := sha256.Sum256(appendNode(nil, object.YNode()))
	if text, ok := texts.Get(string(key[:])); ok {
		return text, nil
	}
	text, err := object.AsYAML()
	if err == nil {
		texts.Put(string(key[:]), text, len(text)+4*len(key))
	}
	return text, err
}

// appendNode adds all that an encoder reads of a node.
func appendNode(to []byte, n *yaml.Node) []byte {
	if n == nil {
		return append(to, 0)
	}
	to = binary.AppendUvarint(append(to, byte(n.Kind), byte(n.Style)), uint64(len(n.Content)))
	for _, text := range [...]string{n.Tag, n.Value, n.Anchor, n.HeadComment, n.LineComment, n.FootComment} {
		to = append(binary.AppendUvarint(to, uint64(len(text))), text...)
	}
	for _, child := range n.Content {
		to = appendNode(to, child)
	}
	return to
}
