package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

func decode(text []byte, file *File) error {
	// YAML allows no tab before a comment or on an empty line, and editors put them there.
	text = regexp.MustCompile(`(?m)^[ \t]+(#|\r?$)`).ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("$1"))
	if err := checkDocuments(text); err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(file)
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(inPlainWords(wrong.Errors[0]))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func checkDocuments(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for first := true; ; first = false {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && first:
			err = checkFilled(document.Content[0])
		case err == nil && !isNull(document.Content[0]):
			err = fmt.Errorf("line %d: the configuration must be one document; join the second to the first", document.Line)
		}
		if err != nil {
			return err
		}
	}
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// checkFilled refuses a value that a template left out. It would read as no limit on a role, or as no signing.
func checkFilled(node *yaml.Node) error {
	for i, child := range node.Content {
		if isNull(child) {
			what := "an entry"
			if node.Kind == yaml.MappingNode && i%2 == 1 {
				what = node.Content[i-1].Value
			}
			return fmt.Errorf("line %d: %s has no value; give it one, or remove it", child.Line, what)
		}
		if err := checkFilled(child); err != nil {
			return err
		}
	}
	return nil
}

// inPlainWords drops Go's types from the decoder's complaint, and the value that it quotes, which may be a secret.
func inPlainWords(complaint string) string {
	if match := regexp.MustCompile(`^(line \d+): field (.*) not found in type`).FindStringSubmatch(complaint); match != nil {
		return fmt.Sprintf("%s: unknown key %q", match[1], match[2])
	}
	line, cause, _ := strings.Cut(complaint, ": ")
	switch {
	case !strings.HasPrefix(cause, "cannot unmarshal"):
		return complaint
	case strings.HasSuffix(cause, "config.Secret"):
		return line + ": a secret is not written here; give {file: PATH} or {env: NAME}"
	case strings.HasSuffix(cause, "time.Duration"):
		return line + ": this must be a duration such as 12h"
	case strings.Contains(cause, "into []"):
		return line + ": this must be a list"
	}
	return line + ": this value is not of the kind that its key takes"
}
