package diff

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/programtest"
	"github.com/intact/intact/internal/sharedtest"
)

var imageLine = regexp.MustCompile(`(?m)^[ -]*image: ["']?[a-z][\w./:@-]+`)

// withNewImage changes the first image and no other byte.
func withNewImage(src []byte) []byte {
	at := imageLine.FindIndex(src)
	if at == nil {
		return nil
	}
	return []byte(string(src[:at[1]]) + "-next" + string(src[at[1]:]))
}

// rewriter reads a file and writes it again.
type rewriter func(src []byte) ([]byte, error)

func rewrittenByKyaml(src []byte) ([]byte, error) {
	var out bytes.Buffer
	pipe := &kio.ByteReadWriter{Reader: bytes.NewReader(src), Writer: &out}
	err := kio.Pipeline{Inputs: []kio.Reader{pipe}, Outputs: []kio.Writer{pipe}}.Execute()
	return out.Bytes(), err
}

func yqRewriter(t *testing.T) rewriter {
	program := programtest.Yq(t)
	return func(src []byte) ([]byte, error) {
		yq := exec.CommandContext(t.Context(), program, ".")
		yq.Stdin = bytes.NewReader(src)
		return yq.Output()
	}
}

func TestToolsLoseSomethingWheneverMoreThanTheImageChanges(t *testing.T) {
	t.Parallel()
	t.Run("kyaml", func(t *testing.T) { proveLosses(t, rewrittenByKyaml) })
	t.Run("yq", func(t *testing.T) { proveLosses(t, yqRewriter(t)) })
}

func proveLosses(t *testing.T, rewrite rewriter) {
	tried, damaged := 0, 0
	eachFile(t, sharedtest.Dir(t, "corpus"), func(path string, src []byte) {
		exact := withNewImage(src)
		if exact == nil {
			return
		}
		out, err := rewrite(exact)
		if err != nil {
			return
		}
		tried++
		differs := !bytes.Equal(out, exact)
		if differs {
			damaged++
		}
		if losses := Compare([]model.FileChange{{Path: filepath.Base(path), Before: src, After: out}}).Losses; differs != (len(losses) > 0) {
			t.Errorf("%s: more than the image changed: %t, losses: %v\n%s", path, differs, losses, Patch(one(string(exact), string(out))))
		}
	})
	t.Logf("%d of %d files changed beyond the image", damaged, tried)
	if damaged == 0 {
		t.Error("no file was damaged, so nothing was tested")
	}
}

func TestWhatEncodersAddOrMoveIsALossBesideARealChange(t *testing.T) {
	t.Parallel()
	rewrite := yqRewriter(t)
	for before, want := range map[string]string{
		"image: app:1\nb: >\n  one two\nc: 1\n":      "format 2: " + string(blankAfterFolded),
		"image: app:1\n---\n":                        "format 2: " + string(blankAfterMarker),
		"image: app:1\nb: &x # why\n  c: 1\nd: *x\n": "format 2: " + string(commentDisplaced),
		"image: app:1\n--- # why\nb: 1\n":            "format 2: " + string(commentDisplaced),
	} {
		after, err := rewrite(withNewImage([]byte(before)))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, before, lossesOf(Compare(one(before, string(after)))), want)
	}
	expect(t, "a new neighbour", lossesOf(Compare(one("a: >\n  x\nc: 1\n", "a: >\n  x\n\nb: 1\nc: 1\n"))))
}
