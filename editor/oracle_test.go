package editor_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	goccy "github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// The checks here, decodeLeniently apart, share no code with the editor.

// decodeTrees reads src with the bare parser.
func decodeTrees(src []byte) ([]*yaml.Node, error) {
	// The parser accepts only the directive of YAML 1.1.
	src = bytes.ReplaceAll(src, []byte("%YAML 1.2"), []byte("%YAML 1.1"))
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content[0])
	}
}

// decodeLeniently is for the few sources whose tabs the bare parser rejects.
func decodeLeniently(src []byte) ([]*yaml.Node, error) {
	file, err := yamlsrc.Parse(src)
	if err != nil {
		return nil, err
	}
	return file.Documents, nil
}

func sameMeaning(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Tag == b.Tag && a.Value == b.Value && a.Anchor == b.Anchor &&
		slices.EqualFunc(a.Content, b.Content, sameMeaning)
}

// secondReading is src as another YAML library reads it.
func secondReading(src []byte) (documents []any, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("goccy/go-yaml: %v", r)
		}
	}()
	for decoder := goccy.NewDecoder(bytes.NewReader(plainText(src))); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// plainText drops the BOM and CRs, which that library misreads.
func plainText(src []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(src, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// readersAgree reports whether the second library reads src as roots.
func readersAgree(src []byte, roots []*yaml.Node) bool {
	first := make([]any, len(roots))
	for i, root := range roots {
		if root.Decode(&first[i]) != nil {
			return false
		}
	}
	second, err := secondReading(src)
	return err == nil && fmt.Sprint(first) == fmt.Sprint(second)
}

type comment struct {
	line int
	text string
}

// commentsOf lists the comments that the second library finds.
func commentsOf(src []byte) []comment {
	var comments []comment
	for _, tok := range lexer.Tokenize(string(plainText(src))) {
		if tok.Type == token.CommentType {
			comments = append(comments, comment{tok.Position.Line, strings.TrimSpace(tok.Value)})
		}
	}
	return comments
}
