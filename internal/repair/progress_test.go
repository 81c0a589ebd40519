package repair_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/repair"
)

func TestStateIsProvedFromTheBytes(t *testing.T) {
	t.Parallel()
	const annotated = "kind: A\nmetadata:\n  name: a\n  annotations:\n    owner: ops\n    team: shop\n"
	for name, c := range map[string]struct {
		before, damaged, current string
		want                     repair.State
	}{
		"a later value":             {"a: 1   # c\nb: 1\n", "a: 1 # c\nb: 2\n", "a: 1 # c\nb: 3\n", repair.NotRepaired},
		"spacing beside a release":  {"a: 1   # c\n", "a: 2 # c\n", "a: 3   # c\n", repair.Repaired},
		"blank lines":               {"a: 1\n\nb: 1\n", "a: 1\nb: 2\n", "a: 1\n\nb: 3\n", repair.Repaired},
		"a comment of two":          {"# x\na: 1\n# y\nb: 1\n", "a: 1\nb: 2\n", "# x\na: 1\nb: 2\n", repair.PartlyRepaired},
		"a place of two":            {"a: 'x'\nb: 'y'\n", "a: x\nb: y\n", "a: 'x'\nb: y\n", repair.PartlyRepaired},
		"the line was replaced":     {"k: 1\na: 'x'\n", "k: 2\na: x\n", "k: 2\nb: 'y'\n", repair.Superseded},
		"the commented entry went":  {"a: 1\nb: 1 # c\n", "a: 2\nb: 1\n", "a: 2\n", repair.Superseded},
		"the respaced comment went": {"a: 1   # c\n", "a: 2 # c\n", "a: 2\n", repair.Superseded},
		"a third layout":            {"a: { b: 1 }\n", "a: {b: 1}\n", "a:\n  b: 1\n", repair.NotRepaired},
		"a reordered entry went":    {"b: 1\na: 1\n", "a: 1\nb: 2\n", "b: 2\n", repair.Superseded},
		"an annotation":             {annotated, with(annotated, "    owner: ops\n", ""), with(annotated, "shop", "mall"), repair.Repaired},
		"an annotation set anew":    {annotated, with(annotated, "    owner: ops\n", ""), with(annotated, "ops", "dev"), repair.Superseded},
		"the annotated object went": {annotated, with(annotated, "    owner: ops\n", ""), "kind: B\nmetadata:\n  name: b\n", repair.Superseded},
	} {
		for style, save := range savedAs {
			file := repair.File{Path: "a.yaml", Before: []byte(save(c.before)), Damaged: []byte(save(c.damaged)), Current: []byte(save(c.current))}
			losses := diff.Compare([]model.FileChange{{Path: file.Path, Before: file.Before, After: file.Damaged}}).Losses
			if got := repair.Measure([]repair.File{file}, losses).State(); got != c.want || len(losses) == 0 {
				t.Errorf("%s, %s: %s, want %s, of %+v", name, style, got, c.want, losses)
			}
		}
	}
}

func TestUncommentedLinesStayUncommented(t *testing.T) {
	t.Parallel()
	const before = "# Ours.\na:   1\n# limits:\n#   cpu: \"1\"  # at most\n# other: 2\nb: 2\n"
	const damaged = "a: 1\nlimits:\n  cpu: '1'\nb: 2\n"
	for style, save := range savedAs {
		got, _ := repaired(t, save(before), damaged, damaged)
		if want := save("# Ours.\na:   1\nlimits:\n  cpu: '1'\n# other: 2\nb: 2\n"); got != want {
			t.Errorf("%s:\n%s", style, patch(want, got))
		}
	}
}

func TestTheLossOfAMovedObjectIsAGap(t *testing.T) {
	t.Parallel()
	const a, b = "kind: A\nmetadata:\n  name: a # ours\n", "kind: B\nmetadata:\n  name: b # theirs\n"
	bareA, bareB := with(a, " # ours", ""), with(b, " # theirs", "")
	for style, save := range savedAs {
		file := repair.File{
			Path: "a.yaml", Before: []byte(save(a + "---\n" + b)), Damaged: []byte(save(bareA + "---\n" + bareB)), Current: []byte(save(bareA)),
			Moved: map[string]repair.Home{"b/b": {Path: "b.yaml", Content: []byte(save(bareB))}},
		}
		result := plan(t, []repair.File{file})
		want := []repair.Gap{{File: "a.yaml", Line: 7, Text: "The object has moved to b.yaml since, so this loss remains (comment): # theirs"}}
		if len(result.Files) != 1 || !strings.HasPrefix(string(result.Files[0].After), save(a)) || !slices.Equal(result.Gaps, want) {
			t.Errorf("%s: %q, with the gaps %+v", style, result.Files, result.Gaps)
		}
	}
}
