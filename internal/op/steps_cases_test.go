package op_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	fixture "github.com/intact/intact/internal/manifest/manifesttest"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func TestStepsCases(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("../../testdata/cases/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			read := func(name string) string {
				text, _ := os.ReadFile(filepath.Join(folder, name))
				return string(text)
			}
			stepsRunCase(t, read("args"), read("input.yaml"), read("want.yaml"), strings.TrimSpace(read("want.err")))
		})
	}
	t.Logf("%d cases, each saved in %d ways", len(folders), len(fixture.SavedAs))
}

// stepsRunCase wants the exact result or, given a phrase, a refusal, however the file is saved.
func stepsRunCase(t *testing.T, command, input, want, phrase string) {
	step := stepsParse(t, command)
	for style, save := range fixture.SavedAs {
		t.Run(style, func(t *testing.T) {
			tree := stepsTree{"input.yaml": save(input)}
			if phrase == "" {
				got, _ := tree.apply(t, step)
				stepsWantFiles(t, got, stepsTree{"input.yaml": save(want)})
			} else if _, _, err := tree.try(t, step); err == nil || !strings.Contains(strings.ToLower(err.Error()), phrase) {
				t.Fatalf("got %v, want a refusal with %q", err, phrase)
			}
		})
	}
}

// TestStepsLayouts runs testdata/layouts/*.txt. A case there is "=== name", "$ command",
// perhaps "! phrase of the refusal", and then a file with «old|new» at each change.
func TestStepsLayouts(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/layouts/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no layouts: %v", err)
	}
	expand := strings.NewReplacer("<A>", fixture.DigestA, "<B>", fixture.DigestB, "<tab>", "\t", "<space>", " ")
	count := 0
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range strings.Split(expand.Replace(string(text)), "=== ")[1:] {
			name, rest, _ := strings.Cut(block, "\n$ ")
			command, rest, _ := strings.Cut(rest, "\n")
			phrase := ""
			if refusal, ok := strings.CutPrefix(rest, "! "); ok {
				phrase, rest, _ = strings.Cut(refusal, "\n")
			}
			input, want := fixture.Sides(rest)
			t.Run(name, func(t *testing.T) { stepsRunCase(t, command, input, want, phrase) })
			count++
		}
	}
	t.Logf("%d layouts, each saved in %d ways", count, len(fixture.SavedAs))
}

func stepsParse(t *testing.T, line string) op.Step {
	words := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line, -1)
	for i := range words {
		words[i] = strings.Trim(words[i], `"`)
	}
	o := op.Step{Action: model.Action(words[0])}
	flags := flag.NewFlagSet(words[0], flag.ContinueOnError)
	for name, field := range map[string]*string{
		"workload": &o.Workload, "container": &o.Container, "image": &o.Image, "policy": &o.Policy, "user": &o.User, "message": &o.Message,
		"from": &o.From,
	} {
		flags.StringVar(field, name, "", "")
	}
	if err := flags.Parse(words[1:]); err != nil {
		t.Fatal(err)
	}
	if o.Action == model.ActionSetNamespace {
		o.Namespace = flags.Arg(0)
	} else {
		var sets bool
		if o.Key, o.Value, sets = strings.Cut(flags.Arg(0), "="); !sets {
			o.Key, o.Remove = strings.CutSuffix(o.Key, "-")
		}
	}
	return o
}

// FuzzStepsPlan wants each step on any file to be refused, or to pass the
// preview with no loss and do nothing the second time.
func FuzzStepsPlan(f *testing.F) {
	inputs, err := filepath.Glob("../../testdata/cases/*/input.yaml")
	if err != nil || len(inputs) == 0 {
		f.Fatalf("no cases: %v", err)
	}
	for _, path := range inputs {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(strings.ReplaceAll(text, "\r\n", ""), "\r\u0085\u2028\u2029") {
			t.Skip("the preview breaks lines at LF only, and may report a format loss at other breaks")
		}
		tree := stepsTree{"a.yaml": text}
		steps := []op.Step{{Action: model.ActionSetNamespace, Namespace: "new"}}
		for _, w := range fixture.Index(t, tree).Workloads {
			steps = append(steps, op.Step{Action: model.ActionAutomate, Workload: w.ID})
			for _, c := range w.Containers {
				steps = append(steps, stepsRelease(w.ID, c.Name, "r.io:5000/web:1.10"))
			}
		}
		for _, step := range steps {
			_, _, err := tree.try(t, step)
			if _, refused := errors.AsType[*model.Refusal](err); !refused {
				tree.apply(t, step)
			}
		}
	})
}
