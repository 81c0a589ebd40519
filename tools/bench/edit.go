package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// process sets an image from the command line: in a folder of one file, and by --file among 1,000.
func (b bench) process(ctx context.Context) (results []result, err error) {
	const a = app(0)
	b.kustomize = false
	for _, files := range []int{1, 1000} {
		bare, err := b.generate(ctx, fmt.Sprint("files-", files), files, 1)
		if err != nil {
			return nil, err
		}
		dir, err := checkout(ctx, bare)
		if err != nil {
			return nil, err
		}
		file := filepath.Join(dir, a.path())
		setWith := func(name string, args ...string) trial {
			return func(int) (sample, error) {
				if err := os.WriteFile(file, []byte(a.text(0)), 0o644); err != nil {
					return sample{}, err
				}
				took, err := execute(command(ctx, dir, name, args...))
				if text, _ := os.ReadFile(file); err == nil && !bytes.Contains(text, []byte(a.image(1))) {
					err = fmt.Errorf("%s did not set the image", name)
				}
				return took, err
			}
		}
		work, args := "set-image / yq -i", []string{"set-image", "--workload", a.id(), "--container", "app", "--image", a.image(1)}
		if files > 1 {
			work, args = fmt.Sprintf("set-image --file, among %d files / yq -i", files), append(args, "--file", a.path())
		}
		all, err := interleave(ctx, 100,
			setWith("yq", "-i", fmt.Sprintf(`(select(.kind == "Deployment") | .spec.template.spec.containers[] | select(.name == "app")).image = %q`, a.image(1)), a.path()),
			setWith(b.intact, args...))
		if err != nil {
			return nil, err
		}
		results = append(results, compare(work, 1, median, all[0], all[1]))
	}
	return results, nil
}
