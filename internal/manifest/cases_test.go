package manifest_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/intact/intact/internal/manifest"
)

func TestCases(t *testing.T) {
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
			runCase(t, read("args"), read("input.yaml"), read("want.yaml"), strings.TrimSpace(read("want.err")))
		})
	}
	t.Logf("%d cases, each saved in %d ways", len(folders), len(savedAs))
}

// runCase wants the exact result or, given a phrase, a refusal, however the file is saved.
func runCase(t *testing.T, command, input, want, phrase string) {
	operation := parseCommand(t, command)
	for style, save := range savedAs {
		t.Run(style, func(t *testing.T) {
			tree := files{"input.yaml": save(input)}
			if phrase == "" {
				got, _ := tree.apply(t, operation)
				wantFiles(t, got, files{"input.yaml": save(want)})
			} else if _, _, err := tree.try(t, operation); err == nil || !strings.Contains(strings.ToLower(err.Error()), phrase) {
				t.Fatalf("got %v, want a refusal with %q", err, phrase)
			}
		})
	}
}

// TestLayouts runs testdata/layouts/*.txt. A case there is "=== name", "$ command",
// perhaps "! phrase of the refusal", and then a file with «old|new» at each change.
func TestLayouts(t *testing.T) {
	paths, err := filepath.Glob("testdata/layouts/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no layouts: %v", err)
	}
	expand := strings.NewReplacer("<A>", shaA, "<B>", shaB, "<tab>", "\t", "<space>", " ")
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
			input, want := sides(rest)
			t.Run(name, func(t *testing.T) { runCase(t, command, input, want, phrase) })
			count++
		}
	}
	t.Logf("%d layouts, each saved in %d ways", count, len(savedAs))
}

func parseCommand(t *testing.T, line string) op {
	words := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line, -1)
	for i := range words {
		words[i] = strings.Trim(words[i], `"`)
	}
	o := op{Action: manifest.Action(words[0])}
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
	if o.Action == manifest.ActionSetNamespace {
		o.Namespace = flags.Arg(0)
	} else {
		var sets bool
		if o.Key, o.Value, sets = strings.Cut(flags.Arg(0), "="); !sets {
			o.Key, o.Remove = strings.CutSuffix(o.Key, "-")
		}
	}
	return o
}
