package overlay

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// The limits of one root. What is included twice counts twice.
const (
	maxKustomizations = 2_000
	maxReferences     = 20_000
	maxDocuments      = 5_000
	maxValues         = 2_000_000
	maxBytes          = 64 << 20
	maxKeys           = 10_000
	maxCopiedBytes    = 256 << 10
)

// weight is the size of some YAML once its aliases are expanded.
type weight struct{ documents, values, bytes int }

func (w *weight) add(other weight, times int) {
	w.documents += other.documents * times
	w.values += other.values * times
	w.bytes += other.bytes * times
}

func (w weight) excess() string {
	switch {
	case w.documents > maxDocuments:
		return fmt.Sprintf("%d documents", maxDocuments)
	case w.values > maxValues:
		return fmt.Sprintf("%d values", maxValues)
	case w.bytes > maxBytes:
		return fmt.Sprintf("%d MiB", maxBytes>>20)
	}
	return ""
}

// parseSafely refuses the YAML that would end the process inside kustomize, or never come back from it.
func parseSafely(file string, src []byte) ([]*yaml.Node, weight, error) {
	source, err := yamlsrc.Parse(src)
	if invalid, ok := errors.AsType[*yamlsrc.Error](err); ok {
		return nil, weight{}, &fault{File: file, Line: invalid.Line, Message: invalid.Message}
	} else if err != nil {
		return nil, weight{}, &fault{File: file, Message: err.Error()}
	}
	var scale scale
	for _, document := range source.Documents {
		scale.unusual = nil
		scale.documents++
		if items := yamlsrc.Lookup(document, "items"); items != nil {
			scale.documents += len(items.Content)
		}
		scale.weigh(document)
		if scale.wide != nil {
			return nil, weight{}, &fault{File: file, Line: scale.wide.Line, Message: fmt.Sprintf("a mapping has more than the limit of %d keys", maxKeys)}
		}
		if excess := scale.excess(); excess != "" {
			return nil, weight{}, &fault{File: file, Line: document.Line, Message: "it expands to more than the limit of " + excess}
		}
		// Kustomize exits when it cannot print an object for one of its error messages.
		if scale.unusual != nil && !isKustomization(file) {
			if _, err := yaml.NewRNode(document).MarshalJSON(); err != nil {
				return nil, weight{}, &fault{File: file, Line: scale.unusual.Line,
					Message: "JSON cannot hold this: look for a duplicate key, a key that is no string, an unquoted template, .inf or .nan"}
			}
		}
	}
	return source.Documents, scale.weight, nil
}

func weighFile(file string, src []byte) (weight, error) {
	_, w, err := parseSafely(file, src)
	return w, err
}

type scale struct {
	weight
	wide, unusual *yaml.Node
}

func (s *scale) weigh(node *yaml.Node) {
	node = yamlsrc.Resolve(node)
	s.values++
	s.bytes += len(node.Value)
	if node.Tag == yaml.NodeTagFloat || node.Style&yaml.TaggedStyle != 0 {
		s.unusual = node
	}
	if node.Kind == yaml.MappingNode {
		if len(node.Content) > 2*maxKeys {
			s.wide = node
		}
		seen := map[string]bool{}
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			if key.Tag != yaml.NodeTagString || seen[key.Value] {
				s.unusual = key
			}
			seen[key.Value] = true
		}
	}
	for _, child := range node.Content {
		s.weigh(child)
	}
}

// isRemote covers all that kustomize would fetch or clone.
func isRemote(reference string) bool {
	lower := strings.ToLower(reference)
	if address, err := url.Parse(reference); err == nil && (address.Scheme == "http" || address.Scheme == "https") {
		return true
	}
	for _, prefix := range []string{"git::", "github.com/", "github.com:"} {
		if strings.HasPrefix(lower, prefix) {
			return true
		}
	}
	user, _, hasUser := strings.Cut(lower, "@")
	return strings.Contains(lower, "://") || hasUser && user != "" && strings.Trim(user, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

type schemaReference struct {
	Ref string `json:"$ref"`
}

// checkOpenAPI refuses definitions that only point on, since kustomize follows a ring of them for ever.
func checkOpenAPI(file string, src []byte) error {
	var schema struct{ Definitions map[string]schemaReference }
	if jsonyaml.Unmarshal(src, &schema) != nil {
		return &fault{File: file, Message: "it is not an OpenAPI schema"}
	}
	for name := range schema.Definitions {
		for steps := 0; schema.Definitions[name].Ref != ""; steps++ {
			next, local := strings.CutPrefix(schema.Definitions[name].Ref, "#/definitions/")
			if !local || steps > 100 || strings.ContainsAny(next, "/~%") {
				return &fault{File: file, Message: "the definition " + name + " is only a $ref that leads to no schema"}
			}
			name = next
		}
	}
	return nil
}

// checkCRDs refuses types that hold themselves, on which kustomize overflows its stack.
func checkCRDs(file string, src []byte) error {
	var types map[string]struct {
		Schema struct{ Properties map[string]schemaReference }
	}
	if jsonyaml.Unmarshal(src, &types) != nil {
		return &fault{File: file, Message: "it is not a set of OpenAPI definitions, as crds must be"}
	}
	visits := 0
	var ends func(name string, depth int) bool
	ends = func(name string, depth int) bool {
		for _, property := range types[name].Schema.Properties {
			if visits++; visits > maxValues || depth > 100 || property.Ref != "" && !ends(property.Ref, depth+1) {
				return false
			}
		}
		return true
	}
	for name := range types {
		if !ends(name, 0) {
			return &fault{File: file, Message: "its definitions refer to each other without end"}
		}
	}
	return nil
}
