package trace

import (
	"bytes"
	"slices"
	"strings"

	"github.com/intact/intact/internal/model"
)

// Versions are the texts that are followed under any key, since a replacement, a variable or a template can fetch them from there.
type Versions map[string]bool

// Add takes in the forms in which a workload's versions may be written.
func (v Versions) Add(w model.Workload) {
	for _, c := range w.Containers {
		image := model.SplitImage(c.Image)
		for _, text := range []string{c.Image, image.Tag, strings.TrimPrefix(image.Tag, "v"), image.Digest, strings.TrimPrefix(image.Digest, "sha256:"), strings.TrimLeft(image.Version(), ":@")} {
			v[text] = true
		}
	}
	if w.Chart != nil {
		v[w.Chart.Version] = true
	}
	delete(v, "")
}

// In returns those that a text has. They are all that [Mark] needs for it.
func (v Versions) In(src []byte) (found []string) {
	for text := range v {
		if bytes.Contains(src, []byte(text)) {
			found = append(found, text)
		}
	}
	slices.Sort(found)
	return found
}
