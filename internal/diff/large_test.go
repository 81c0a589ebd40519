package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/yamlsrc"
)

func serviceNamed(name string) string {
	return fmt.Sprintf("---\n# About %[1]s.\napiVersion: v1\nkind: Service\nmetadata:\n  name: %[1]s\n  annotations:\n    team: shop  # ask first\nspec:\n  port: 80\n\n", name)
}

// padding is a document of a size that is quick to parse.
func padding(name string, size int) string {
	return "---\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  text: " + strings.Repeat("x", size) + "\n"
}

const storedSecret = "---\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  # was: hunter1\n  password: hunter2\n"

func TestALargeFileGivesTheReportOfASmallOne(t *testing.T) {
	t.Parallel()
	a, b, c, d := serviceNamed("a"), serviceNamed("b"), serviceNamed("c"), serviceNamed("d")
	banner, anchored := "# DO NOT EDIT\n", "---\nkind: A\nmetadata: {name: x}\nport: &p 80\nagain: *p\n"
	for name, versions := range map[string][2]string{
		"a value":               {a + b + c, a + edit(b, "80", "81") + c},
		"a comment":             {a + b + c, a + edit(b, "  # ask first", "") + c},
		"an annotation":         {a + b + c, a + edit(b, "  annotations:\n    team: shop  # ask first\n", "") + c},
		"indentation":           {a + b + c, a + edit(b, "  port", "    port") + c},
		"a blank line":          {a + b + c, a + edit(b, "80\n\n", "80\n") + c},
		"a document goes":       {a + b + c, a + c},
		"a document comes":      {a + c, a + b + c},
		"a comment moves":       {a + b + c, edit(a, "# About a.\n", "") + b + edit(c, "spec:", "# About a.\nspec:")},
		"under a banner":        {banner + a + b, banner + a + edit(b, "80", "81")},
		"CRLF and a BOM":        {bom + crlf(a+b+c), bom + crlf(a+edit(b, "  # ask first", "")+c)},
		"a Secret as context":   {storedSecret + "---\nport: 80\n" + a, storedSecret + "---\nport: 81\n" + a},
		"a Secret's value":      {storedSecret + a, storedSecret + edit(a, "port: 80", "port: {password: hunter2}")},
		"an anchor":             {a + anchored + b, a + edit(anchored, "80", "81") + b},
		"an anchor from afar":   {anchored + a + "---\nfar: *p\n", edit(anchored, "80", "81") + a + "---\nfar: *p\n"},
		"a tab before comments": {a + "\t# tab\n" + b + c, a + "\t# tab\n" + b + edit(c, "80", "81")},
		"it stops parsing":      {storedSecret + a + b, storedSecret + edit(a, "spec:", "spec: [") + b},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sized := func(size int) []model.FileChange {
				end := serviceNamed("y") + padding("pad", size) + serviceNamed("z")
				return one(versions[0]+end, versions[1]+end)
			}
			small, large := sized(1), sized(yamlsrc.StreamedSize)
			want, got := Compare(small).WithoutFoldedRows(), Compare(large)
			if len(want.Changes)+len(want.Losses)+len(want.Cautions) == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
			if got, want := string(Patch(large)), string(Patch(small)); got != want {
				t.Errorf("the patch is\n%s\nwant\n%s", got, want)
			}
			_, wantText := columns(Compare(small).Files[0])
			if _, text := columns(Unfolded(large)[0]); strings.Replace(text, strings.Repeat("x", yamlsrc.StreamedSize), "x", 1) != wantText {
				t.Errorf("unfolded, it begins\n%.900s\nwant\n%s", text, wantText)
			}
		})
	}
	t.Run("the order", func(t *testing.T) {
		t.Parallel()
		end := padding("pad", yamlsrc.StreamedSize)
		if losses := Compare(one(a+b+c+d+end, b+c+d+a+end)).Losses; len(losses) == 0 || !strings.HasPrefix(losses[0].Text, string(orderChanged)) {
			t.Errorf("got %+v", losses)
		}
	})
}

func TestALargeFileKeepsOnlyTheNodesThatDiffer(t *testing.T) {
	t.Parallel()
	before := serviceNamed("a") + serviceNamed("b") + padding("pad", yamlsrc.StreamedSize)
	f := analyse(one(before, edit(before, "name: b", "name: c"))).files[0]
	for _, v := range []*version{f.older, f.newer} {
		if got := mapped(v.documents, func(d *document) int { return yamlsrc.CountNodes(d.root) }); !slices.Equal(got, []int{1, 17, 7}) {
			t.Errorf("the documents keep %v nodes", got)
		}
	}
}

func TestALargeNewFileNamesItsObjectsAndHidesItsSecrets(t *testing.T) {
	t.Parallel()
	added := func(size int) Report {
		return Compare([]model.FileChange{{Path: "all.yaml", After: []byte(serviceNamed("a") + storedSecret + "---\nport: 80\n" + padding("pad", size))}})
	}
	got := added(yamlsrc.StreamedSize)
	expect(t, "changes", changesOf(got), changesOf(added(1))...)
	if _, text := columns(got.Files[0]); strings.Contains(text, "hunter") {
		t.Errorf("a secret shows in\n%.500s", text)
	}
}

func TestWhatMovesBetweenBatchesIsNoLoss(t *testing.T) {
	t.Parallel()
	a, b, c := serviceNamed("a"), serviceNamed("b"), serviceNamed("c")
	sized := func(size int) (files []model.FileChange) {
		for i, versions := range [][2]string{
			{a + b, a},
			{c, edit(c, "# About c.\n", "")},
			{serviceNamed("d"), edit(serviceNamed("d"), "  port", "    port")},
			{serviceNamed("e"), serviceNamed("e") + b},
			{serviceNamed("f"), edit(serviceNamed("f"), "spec:", "# About c.\nspec:")},
		} {
			end := serviceNamed(fmt.Sprint("z", i)) + padding(fmt.Sprint("pad", i), size)
			files = append(files, model.FileChange{Path: fmt.Sprint(i, ".yaml"), Before: []byte(versions[0] + end), After: []byte(versions[1] + end)})
		}
		return files
	}
	large := sized(batchSize / 5)
	if batches := len(splitBatches(large)); batches != 3 {
		t.Fatalf("there are %d batches", batches)
	}
	if got, want := Compare(large), Compare(sized(1)).WithoutFoldedRows(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestDocumentsPastTheLimitAreComparedAsText(t *testing.T) {
	t.Parallel()
	before := storedSecret + "# gone\n" + serviceNamed("a") + padding("pad", yamlsrc.StreamedSize)
	f := &filePair{path: "all.yaml"}
	(&pairReader{room: 20}).read(f, one(before, edit(before, "80", "81", "# gone\n", ""))[0])
	if f.older.fault == nil || f.newer.fault == nil || !strings.Contains(f.newer.fault.Message, "limit of 1,500,000 values") {
		t.Errorf("got the faults %v and %v", f.older.fault, f.newer.fault)
	}
}
