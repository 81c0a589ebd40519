package repair_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/repair"
	"github.com/intact/intact/internal/sharedtest"
	"github.com/intact/intact/internal/yamlsrc"
)

// oneFile is a tree of one file.
type oneFile struct {
	path string
	text []byte
}

func (f oneFile) Files() ([]manifest.File, error) { return []manifest.File{{Path: f.path}}, nil }

func (f oneFile) Read(name string) ([]byte, error) {
	if name != f.path {
		return nil, fs.ErrNotExist
	}
	return f.text, nil
}

// release is one image changed by set-image, and the same change as a tool is told it.
type release struct {
	oneFile
	want     []byte
	document int // counting only those that are not empty
	steps    []step
	value    string
}

// step is a key, or else a list index.
type step struct {
	key   string
	index int
}

// releases changes the first image of each corpus file that has one.
func releases(t *testing.T) []release {
	root := os.DirFS(sharedtest.Dir(t, "corpus"))
	var all []release
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		r := release{oneFile: oneFile{name, text}}
		index, err := new(manifest.Indexer).Index(t.Context(), r.oneFile)
		if err != nil || len(index.Workloads) == 0 {
			return err
		}
		w := index.Workloads[0]
		image, err := manifest.ParseImage(w.Containers[0].Image)
		if err != nil {
			image.Name = w.Containers[0].Image // a placeholder, with no tag
		}
		result, err := manifest.Plan(r.oneFile, index, []manifest.Operation{{
			Action: manifest.ActionSetImage, Workload: w.ID, File: w.File, Container: w.Containers[0].Name, Image: image.Name + ":" + newTag, Force: true,
		}})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		r.want = result.Files[0].After
		all = append(all, r.located(t))
		return nil
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("%d files, %v", len(all), err)
	}
	return all
}

const newTag = "v99.0.0-proof"

func (r release) located(t *testing.T) release {
	file, err := yamlsrc.Parse(r.want)
	if err != nil {
		t.Fatal(err)
	}
	var find func(n *yaml.Node, steps []step)
	find = func(n *yaml.Node, steps []step) {
		if strings.HasSuffix(n.Value, newTag) {
			r.steps, r.value = slices.Clone(steps), n.Value
		}
		for i, child := range n.Content {
			if n.Kind == yaml.SequenceNode {
				find(child, append(steps, step{index: i}))
			} else if i%2 == 1 {
				find(child, append(steps, step{key: n.Content[i-1].Value}))
			}
		}
	}
	for i, root := range slices.DeleteFunc(slices.Clone(file.Documents), yamlsrc.IsEmpty) {
		if find(root, nil); r.steps != nil {
			r.document = i
			return r
		}
	}
	t.Fatalf("%s: the new tag is nowhere", r.path)
	return r
}

// byKyaml reads and writes as kustomize and kpt functions do.
func byKyaml(keepIndent, unwrap bool) func(release) ([]byte, error) {
	return func(r release) ([]byte, error) {
		var out bytes.Buffer
		rw := &kio.ByteReadWriter{Reader: bytes.NewReader(r.text), Writer: &out, PreserveSeqIndent: keepIndent}
		nodes, err := rw.Read()
		if err != nil {
			return nil, err
		}
		document, steps := r.document, r.steps
		if rw.WrappingKind != "" {
			document, steps = steps[1].index, steps[2:]
		}
		n := nodes[document].YNode()
		for _, s := range steps {
			switch next := yamlsrc.Lookup(n, s.key); {
			case s.key == "":
				n = n.Content[s.index]
			case next == nil:
				n.Content = append(n.Content, yaml.NewStringRNode(s.key).YNode(), yaml.NewStringRNode("").YNode())
				n = n.Content[len(n.Content)-1]
			default:
				n = next
			}
		}
		n.Value, n.Tag = r.value, yaml.NodeTagString
		if unwrap {
			err = kio.ByteWriter{Writer: &out}.Write(nodes)
		} else {
			err = rw.Write(nodes)
		}
		return out.Bytes(), err
	}
}

func byYq(r release) ([]byte, error) {
	target := "."
	for _, s := range r.steps {
		if s.key == "" {
			target += fmt.Sprintf("[%d]", s.index)
		} else {
			target += fmt.Sprintf("[%q]", s.key)
		}
	}
	format := "yaml"
	if path.Ext(r.path) == ".json" {
		format = "json"
	}
	cmd := exec.Command("yq", "-p", format, "-o", format, fmt.Sprintf("(select(documentIndex == %d) | %s) = %q", r.document, target, r.value))
	cmd.Stdin = bytes.NewReader(r.text)
	return cmd.Output()
}

func needYq(t *testing.T) {
	if version, err := exec.Command("yq", "--version").Output(); err == nil && bytes.Contains(version, []byte("mikefarah")) {
		return
	}
	if os.Getenv("INTACT_CI") != "" {
		t.Fatal("mikefarah's yq is not on PATH")
	}
	t.Skip("put mikefarah's yq on PATH to run this test")
}

// TestCorpus has real tools change one image in each file. What else they change
// must be flagged, and the repair must be what set-image gives.
func TestCorpus(t *testing.T) {
	all := releases(t)
	for name, tool := range map[string]func(release) ([]byte, error){
		"kyaml": byKyaml(false, false), "kyaml PreserveSeqIndent": byKyaml(true, false), "kyaml unwrapping Lists": byKyaml(false, true), "yq": byYq,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "yq" {
				needYq(t)
			}
			var refused, damaged, flagged, exact, reported int
			for _, r := range all {
				rewritten, err := tool(r)
				if err != nil {
					t.Logf("the tool refuses %s: %v", r.path, err)
					refused++
					continue
				}
				if !bytes.Equal(rewritten, r.want) {
					damaged++
					if len(diff.Compare([]diff.File{{Path: r.path, Before: r.text, After: rewritten}}).Losses) > 0 {
						flagged++
					} else {
						t.Errorf("%s: no loss is reported for\n%s", r.path, patch(string(r.want), string(rewritten)))
					}
				}
				got, result := repaired(t, string(r.text), string(rewritten), string(rewritten))
				switch {
				case got == string(r.want):
					exact++
				case len(result.Gaps) > 0 && asJSON(t, got) == asJSON(t, string(rewritten)):
					reported++
					t.Logf("%s: %v", r.path, result.Gaps)
				default:
					t.Errorf("%s: the repair differs, with the gaps %v\n%s", r.path, result.Gaps, patch(string(r.want), got))
				}
				for _, loss := range diff.Compare([]diff.File{{Path: r.path, Before: rewritten, After: []byte(got)}}).Losses {
					if !repair.IsExpected(loss) && (loss.Kind != diff.LossDocument || !bytes.Contains(r.text, []byte("List"))) {
						t.Errorf("%s: the repair loses %+v", r.path, loss)
					}
				}
			}
			tried := len(all) - refused
			t.Logf("%d files, %d refused by the tool; %d damaged, %d flagged; %d of %d exact, %d with gaps", len(all), refused, damaged, flagged, exact, tried, reported)
			if exact*100 < tried*99 || damaged == 0 || refused*20 > len(all) {
				t.Error("want at least 99% exact, of nearly all files, some of them damaged")
			}
		})
	}
}

func patch(want, got string) []byte {
	return diff.Patch([]diff.File{{Path: "file", Before: []byte(want), After: []byte(got)}})
}
