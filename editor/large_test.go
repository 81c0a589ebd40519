package editor

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/intact/intact/internal/yamlsrc"
)

func padded(text string, size int) []byte {
	return []byte(text + "---\npad: " + strings.Repeat("x", size) + "\n")
}

func TestALargeFileIsEditedAsASmallOneIs(t *testing.T) {
	t.Parallel()
	set := func(path string, v Value) Edit { return Set(MustParsePath(path), v).InDocument(1) }
	for name, c := range map[string]struct {
		text string
		edit Edit
	}{
		"the indent of another document": {"a:\n    b: &x 1\nc:\n - *x\n---\nd: 1 # kept\n", set("e.f", List(Int(1)))},
		"an alias that follows":          {"a: &x 1\nb: *x\n---\na: &x 1\nb: *x\n", set("a", Int(2))},
		"an anchor from afar":            {"z: 1\n---\na: &x 1\n---\nb: *x\n", set("a", Int(2))},
		"an anchor still in use":         {"z: 1\n---\na: &x 1\n---\nb: *x\n", Delete(MustParsePath("a")).InDocument(1)},
		"sops in another document":       {"sops:\n  mac: x\n---\na: 1\n", set("a", Int(2))},
		"a tab before a comment":         {"z: |\n  \t# text\n\t# tab\n---\na: 1\n", set("a", Int(2))},
		"invalid YAML further on":        {"z: 1\n---\na: 1\n---\nb: [\n", set("a", Int(2))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, wantErr := Apply(padded(c.text, 1), c.edit)
			got, err := Apply(padded(c.text, yamlsrc.StreamedSize), c.edit)
			if err == nil {
				got.Bytes = []byte(strings.Replace(string(got.Bytes), strings.Repeat("x", yamlsrc.StreamedSize), "x", 1))
			}
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) {
				t.Errorf("got %q, %v, %v\nwant %q, %v, %v", got.Bytes, got.Aliases, err, want.Bytes, want.Aliases, wantErr)
			}
		})
	}
}

func TestTheVerifierSeesAChangeInADroppedDocument(t *testing.T) {
	t.Parallel()
	const text = "a: 1\n---\nb: {c: two} # kept\n"
	d, refusal := readDraft(padded(text, yamlsrc.StreamedSize), []Edit{Set(MustParsePath("a"), Int(1))})
	if refusal != nil || !d.isDropped(1) {
		t.Fatalf("got %v, and the document is dropped: %v", refusal, d.isDropped(1))
	}
	for faulty, refused := range map[string]bool{"two} # kept": false, "too} # kept": true, "'two'} # kept": true, "&x two} # kept": true, "two}": true} {
		_, refusal := d.verify(Result{Bytes: padded(strings.Replace(text, "two} # kept", faulty, 1), yamlsrc.StreamedSize)})
		if (refusal != nil) != refused {
			t.Errorf("with %q got %v", faulty, refusal)
		}
	}
}

func TestAHugeDocumentIsRefused(t *testing.T) {
	t.Parallel()
	for values, want := range map[int]string{
		yamlsrc.MaxValues/2 + 1:  "limit of 750,000 values",
		yamlsrc.MaxValues + 1000: "limit of 1,500,000 values",
	} {
		_, err := Apply([]byte("a: 1\n---\nb:\n"+strings.Repeat("- x\n", values)), Set(MustParsePath("c"), Int(1)).InDocument(1))
		if refusal, _ := errors.AsType[*Error](err); refusal == nil || refusal.Reason != ErrLimit || !strings.Contains(refusal.Message, want) || refusal.Line < 2 {
			t.Errorf("with %d values got %v, want %s in the second document", values, err, want)
		}
	}
}
