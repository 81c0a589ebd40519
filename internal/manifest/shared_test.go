package manifest

import (
	"reflect"
	"strings"
	"testing"

	"github.com/intact/intact/internal/yamlsrc"
)

func TestALargeFileIsScannedAsASmallOneIs(t *testing.T) {
	t.Parallel()
	const pod = "---\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - name: app\n    image: &i web:1 # {\"$imagepolicy\": \"flux:web\"}\n"
	for _, text := range []string{pod + pod, pod + "    image: web:2\n", pod + strings.Replace(pod, "&i web:1", "*i", 1), pod + "\t# tab\n" + pod, pod + "---\nsops: {mac: x}\n"} {
		sized := func(size int) []byte { return []byte(text + "---\npad: " + strings.Repeat("x", size) + "\n") }
		want, got := *Scan("all.yaml", sized(1)), *Scan("all.yaml", sized(yamlsrc.StreamedSize))
		if got.Checksum = want.Checksum; len(want.Resources) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("for\n%s\ngot %+v\nwant %+v", text, got, want)
		}
	}
}

func TestTheScanOfALargeFileIsShared(t *testing.T) {
	t.Parallel()
	src := []byte("pad: " + strings.Repeat("x", yamlsrc.StreamedSize))
	first := Scan("a.yaml", src)
	if again, elsewhere, longer := Scan("a.yaml", src), Scan("b.yaml", src), Scan("a.yaml", append(src, 'x')); again != first || elsewhere == first || longer == first {
		t.Errorf("got %p, then %p for the same file, and %p and %p for others", first, again, elsewhere, longer)
	}
}
