package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
)

// edit sets one image in a file of 2 documents, and in one of 100.
func (b bench) edit(ctx context.Context) (results []result, err error) {
	image := app(0).image(1)
	path, err := editor.ParsePath("spec.template.spec.containers[name=app].image")
	if err != nil {
		return nil, err
	}
	for _, apps := range []app{1, 50} {
		var texts []string
		for a := range apps {
			texts = append(texts, a.text(0))
		}
		src := []byte(strings.Join(texts, "---\n"))
		batch := func(set func() ([]byte, error)) trial {
			calls := time.Duration(200 / apps)
			return func(int) (sample, error) {
				total, err := timed(os.Getpid(), func() error {
					for range calls {
						if out, err := set(); err != nil || !bytes.Contains(out, []byte(image)) {
							return errors.Join(errors.New("the image was not set"), err)
						}
					}
					return nil
				})
				return sample{total.wall / calls, total.cpu / calls}, err
			}
		}
		all, err := interleave(ctx, 40,
			batch(func() ([]byte, error) { return setWithKio(src, image) }),
			batch(func() ([]byte, error) { return setWithEncoder(src, image) }),
			batch(func() ([]byte, error) {
				edited, err := editor.Apply(src, editor.Set(path, editor.String(image)))
				return edited.Bytes, err
			}))
		if err != nil {
			return nil, err
		}
		results = append(results,
			compare(fmt.Sprintf("edit and verify %d documents / kyaml's kio", 2*apps), 1, median, all[0], all[2]),
			compare(fmt.Sprintf("edit and verify %d documents / kyaml's bare encoder", 2*apps), 1, median, all[1], all[2]))
	}
	return results, nil
}

func parseWithKyaml(src []byte) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func setImage(document *yaml.RNode, image string) error {
	return document.PipeE(yaml.Lookup("spec", "template", "spec", "containers", "[name=app]"), yaml.SetField("image", yaml.NewStringRNode(image)))
}

// setWithKio reads and writes as the tools that are built on kyaml do.
func setWithKio(src []byte, image string) ([]byte, error) {
	var out bytes.Buffer
	file := kio.ByteReadWriter{Reader: bytes.NewReader(src), Writer: &out}
	documents, err := file.Read()
	if err != nil {
		return nil, err
	}
	err = errors.Join(setImage(documents[0], image), file.Write(documents))
	return out.Bytes(), err
}

func setWithEncoder(src []byte, image string) ([]byte, error) {
	documents, err := parseWithKyaml(src)
	if err != nil {
		return nil, err
	}
	err = setImage(yaml.NewRNode(documents[0]), image)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	for _, document := range documents {
		err = errors.Join(err, encoder.Encode(document))
	}
	err = errors.Join(err, encoder.Close())
	return out.Bytes(), err
}
