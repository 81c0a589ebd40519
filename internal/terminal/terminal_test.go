package terminal

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/diff"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/plan"
)

func drawn(t testing.TB, screen Screen, draw func(*Printer)) string {
	t.Helper()
	var out strings.Builder
	p := NewPrinter(&out, screen)
	draw(p)
	if err := p.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func drawnDiff(t testing.TB, screen Screen, before, after string) string {
	t.Helper()
	report := diff.Compare([]model.FileChange{{Path: "a.yaml", Before: []byte(before), After: []byte(after)}})
	return drawn(t, screen, func(p *Printer) { p.file(report.Files[0]) })
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

var colourCodes = regexp.MustCompile("\x1b\\[[0-9;]+m")

func TestSideBySideShowsEveryByte(t *testing.T) {
	t.Parallel()
	wantText(t, drawnDiff(t, Screen{Width: 80}, "\uFEFFa: 日本\t# x \r\nb: 1", "\uFEFFa: 日本\t# x \r\nb: 2\r\nc: 3"), `a.yaml  +2 -1
1   <BOM>a: 日本→   # x·␍ │ 1   <BOM>a: 日本→   # x·␍
2 - b: 1 (no newline)     │ 2 + b: 2␍
                          │ 3 + c: 3 (no newline)
`)
}

func TestANarrowTerminalGetsOneColumn(t *testing.T) {
	t.Parallel()
	wantText(t, drawnDiff(t, Screen{Width: 20}, "a: 1\nb: 1\nc: 1\n", "a: 2\nb: 0123456789abcdef\nc: 1\n"), `a.yaml  +2 -2
1 - a: 1
2 - b: 1
1 + a: 2
2 + b: 0123456789abc
↪ + def
3   c: 1
`)
}

func TestTheChangedTokenIsMarked(t *testing.T) {
	t.Parallel()
	got := drawnDiff(t, Screen{Width: 80, Colour: true}, "image: web:1.4.0\n", "image: web:1.5.0\n")
	if !strings.Contains(got, "\x1b[31;7m1.4.0\x1b[0m") || !strings.Contains(got, "\x1b[32;7m1.5.0\x1b[0m") {
		t.Errorf("got %q", got)
	}
}

func TestEveryWidthFitsAndLosesNothing(t *testing.T) {
	t.Parallel()
	value := strings.Repeat("日e\u0301x", 40)
	for width := 20; width <= 200; width++ {
		got := drawnDiff(t, Screen{Width: width, Colour: true}, "a: 1"+value+"\n", "a: 22"+value+"\n")
		got = colourCodes.ReplaceAllString(got, "")
		wantText(t, got, drawnDiff(t, Screen{Width: width}, "a: 1"+value+"\n", "a: 22"+value+"\n"))
		dividers := map[int]bool{}
		for line := range strings.SplitSeq(got, "\n") {
			// An independent count, for the few characters used here.
			measure := func(text string) int {
				return len([]rune(strings.NewReplacer("日", "..", "\u0301", "").Replace(text)))
			}
			if left, _, split := strings.Cut(line, "│"); split {
				dividers[measure(left)] = true
			}
			if measure(line) > width {
				t.Fatalf("%q does not fit in %d columns", line, width)
			}
		}
		if len(dividers) > 1 || strings.Count(got, "日") != 80 || strings.Count(got, "e\u0301") != 80 {
			t.Fatalf("at %d columns:\n%s", width, got)
		}
	}
}

func TestEscape(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`plain "日本" é \n`: `plain "日本" é \n`,
		"\x1b[2J\r\n\t":   `\x1b[2J\r\n\t`,
		"\u009b\x9b\x7f":  `\u009b\x9b\x7f`,
		"a\u202eb\u200b":  `a\u202eb\u200b`,
	} {
		wantText(t, Escape(text), want)
	}
	wantText(t, EscapeLines("a\x1b\n\tb\tc"), "a\\x1b\n\tb\\tc")
}

func TestNoFieldCanActOnTheTerminal(t *testing.T) {
	t.Parallel()
	const x = "\x1b]0;x\a\u009b\u202e\r"
	line := &diff.Line{Number: 1, Text: x}
	proposal := api.Change{Summary: x, Patch: x, Preview: plan.Preview{
		Report: diff.Report{
			Changes:  []diff.Change{{File: x, Resource: x, Path: x, Old: x, New: x}},
			Losses:   []diff.Loss{{Kind: x, File: x, Text: x}},
			Cautions: []model.Caution{{File: x, Text: x}},
			Files:    []diff.FileDiff{{Path: x, Status: x, Sections: []diff.Section{{Rows: []diff.Row{{Changed: true, Old: line, New: line}}}}}},
		},
		Skipped: []model.Skip{{File: x, Resource: x, Reason: x}},
	}}
	for _, screen := range []Screen{{Width: 40}, {Width: 200, Colour: true}} {
		got := drawn(t, screen, func(p *Printer) {
			p.Preview(proposal)
			p.Workloads(api.WorkloadList{
				Workloads: []model.Workload{{
					ID: x, File: x, Locked: true, LockedBy: x, LockReason: x, LockCaveat: x, Notes: []string{x},
					Containers: []model.Container{{Name: x, Image: x}},
				}},
				Problems: []model.Problem{{File: x, Message: x}},
			})
			p.Events([]api.Event{{Actor: x, Action: x, State: model.ChangeState(x), Change: x, Commit: x, Summary: x, Detail: x}})
			p.Linef("%s", x)
		})
		if strings.ContainsAny(colourCodes.ReplaceAllString(got, ""), "\x1b\a\u009b\u202e\r") {
			t.Errorf("got %q", got)
		}
	}
}

func TestJSONIsSafeAndMeansTheSame(t *testing.T) {
	t.Parallel()
	const text = "<日本>\x1b\x7f\u009b\u202e\U000e0001"
	var out strings.Builder
	if err := JSON(&out, text, false); err != nil {
		t.Fatal(err)
	}
	wantText(t, out.String(), `"<日本>\u001b\u007f\u009b\u202e\udb40\udc01"`+"\n")
	var back string
	if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text {
		t.Errorf("got %q, %v", back, err)
	}
}

func TestATableAlignsWideCharacters(t *testing.T) {
	t.Parallel()
	got := drawn(t, Screen{}, func(p *Printer) {
		p.table([][]cell{heading("A", "B"), {{plain, "日本"}, {plain, "x"}}, {{plain, "\t"}, {plain, "y"}}})
	})
	wantText(t, got, "A     B\n日本  x\n\\t    y\n")
}

func TestOneLongNameDoesNotWidenEveryRow(t *testing.T) {
	t.Parallel()
	rows := append(slices.Repeat([][]cell{{{plain, "a"}, {plain, "b"}}}, 20), []cell{{plain, strings.Repeat("a", 90)}, {plain, "b"}})
	wantText(t, drawn(t, Screen{}, func(p *Printer) { p.table(rows) }), strings.Repeat("a  b\n", 20)+strings.Repeat("a", 90)+"  b\n")
}

func TestWorkloadsFitTheTerminal(t *testing.T) {
	t.Parallel()
	list := api.WorkloadList{Workloads: []model.Workload{{
		ID: "shop:deployment/cart", File: "cart.yaml", Line: 1, Automated: true, Locked: true,
		Containers: []model.Container{{Name: "app", Image: "cart:1.0.0", Line: 12}, {Name: "proxy", Image: "nginx:1.27", Line: 14}},
	}}}
	wantText(t, drawn(t, Screen{Width: 75}, func(p *Printer) { p.Workloads(list) }), `WORKLOAD              CONTAINER  IMAGE       STATE             FILE
shop:deployment/cart  app        cart:1.0.0  automated,locked  cart.yaml:12
                      proxy      nginx:1.27                    cart.yaml:14
`)
	wantText(t, drawn(t, Screen{Width: 74}, func(p *Printer) { p.Workloads(list) }), `WORKLOAD              STATE             FILE
shop:deployment/cart  automated,locked  cart.yaml:1
    app    cart:1.0.0
    proxy  nginx:1.27
`)
}

func BenchmarkALongLine(b *testing.B) {
	value := strings.Repeat("word ", 200_000)
	for b.Loop() {
		drawnDiff(b, Screen{Width: 120, Colour: true}, "a: "+value+"1\n", "a: "+value+"2\n")
	}
}
