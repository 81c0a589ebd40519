package main

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
)

// tool is one row of the table. For each file, its best setting counts.
type tool struct {
	name     string
	missing  string // why it cannot be run
	settings []rewrite
}

// rewrite reads and writes src. Given keys, it also sets the value that they
// lead to in the first document.
type rewrite func(src []byte, keys []string) ([]byte, error)

func intactTool() tool {
	return tool{name: "Intact", settings: []rewrite{func(src []byte, keys []string) ([]byte, error) {
		var edits []editor.Edit
		if keys != nil {
			edits = append(edits, editor.Set(editor.Keys(keys...), editor.String(newValue)))
		}
		result, err := editor.Apply(src, edits...)
		return result.Bytes, err
	}}}
}

// kyamlTool uses kio with the options that keep most of a file.
func kyamlTool() tool {
	return tool{name: "kyaml", settings: []rewrite{func(src []byte, keys []string) ([]byte, error) {
		reader := kio.ByteReader{Reader: bytes.NewReader(src), PreserveSeqIndent: true, WrapBareSeqNode: true, DisableUnwrapping: true}
		documents, err := reader.Read()
		if err != nil {
			return nil, err
		}
		if keys != nil && len(documents) > 0 {
			value, err := documents[0].Pipe(yaml.Lookup(keys...))
			if value == nil {
				return nil, errors.Join(errors.New("value not found"), err)
			}
			value.YNode().Value = newValue
		}
		var out bytes.Buffer
		err = kio.ByteWriter{Writer: &out}.Write(documents)
		return out.Bytes(), err
	}}}
}

// yqTool tries both of yq's ways to indent a list.
func yqTool() tool {
	const compact = "--yaml-compact-seq-indent"
	version, err := exec.Command("yq", compact, "--version").Output()
	if err != nil || !bytes.Contains(version, []byte("mikefarah")) {
		return tool{name: "yq", missing: "no mikefarah/yq with " + compact + " on PATH"}
	}
	words := strings.Fields(string(version))
	return tool{name: "yq " + words[len(words)-1], settings: []rewrite{yqWith(compact), yqWith(compact + "=false")}}
}

func yqWith(flag string) rewrite {
	return func(src []byte, keys []string) ([]byte, error) {
		expression := "."
		if keys != nil {
			var path strings.Builder
			for _, key := range keys {
				fmt.Fprintf(&path, "[%q]", key)
			}
			expression = fmt.Sprintf("(select(documentIndex == 0) | .%s) = %q", &path, newValue)
		}
		command := exec.Command("yq", flag, expression, "-")
		command.Stdin = bytes.NewReader(src)
		return command.Output()
	}
}
