package repair

import (
	"bytes"
	"slices"
	"strings"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/yamlsrc"
)

// keepDeliberate notes the losses that are to stay. A file that is both damaged and laid out anew
// has been through a tool, and none of its losses is taken for a person's.
func (p *plan) keepDeliberate(damage, deliberate map[string][]diff.Loss) {
	for _, f := range p.files {
		if !f.KeepDeliberate || slices.ContainsFunc(damage[f.Path], isLayoutLoss) && slices.ContainsFunc(p.losses[f.Path], IsExpected) {
			continue
		}
		for _, loss := range deliberate[f.Path] {
			if isLayoutLoss(loss) {
				p.deliberate[lossKey(loss)], p.result.Kept = true, append(p.result.Kept, loss)
			}
		}
	}
}

// droppedOnPurpose tells the old comments that the edit meant to remove. A line that was
// uncommented is one of them even if a tool has rewritten the file around it.
func (j *job) droppedOnPurpose(before []*note) map[*note]bool {
	lines := map[int]bool{}
	for _, loss := range j.losses[j.origin] {
		if loss.Kind == diff.LossComment && j.deliberate[lossKey(loss)] {
			lines[loss.Line] = true
		}
	}
	arrived := countCode(j.Damaged)
	for text, n := range countCode(j.Before) {
		arrived[text] -= n
	}
	dropped := map[*note]bool{}
	for _, b := range before {
		if b.damaged != nil {
			continue
		}
		if text := code(strings.TrimLeft(b.Text, "#")); !b.Trailing && text != "" && arrived[text] > 0 {
			arrived[text]--
			dropped[b] = true
		}
		dropped[b] = dropped[b] || lines[b.Line]
	}
	return dropped
}

var layoutCharacters = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", `"`, "", "'", "")

// code is a line without its comment, and without what an encoder may change.
func code(line string) string {
	line, _, _ = strings.Cut(" "+strings.TrimPrefix(line, yamlsrc.BOM), " #")
	return layoutCharacters.Replace(line)
}

func countCode(src []byte) map[string]int {
	counts := map[string]int{}
	for line := range bytes.Lines(src) {
		counts[code(string(line))]++
	}
	return counts
}
