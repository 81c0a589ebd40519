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
			tree, operation := files{"input.yaml": read("input.yaml")}, parseCommand(t, read("args"))
			if phrase := strings.TrimSpace(read("want.err")); phrase != "" {
				if _, _, err := tree.try(t, operation); err == nil || !strings.Contains(strings.ToLower(err.Error()), phrase) {
					t.Fatalf("got %v, want a refusal with %q", err, phrase)
				}
				return
			}
			got, _ := tree.apply(t, operation)
			wantFiles(t, got, files{"input.yaml": read("want.yaml")})
		})
	}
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
	} {
		flags.StringVar(field, name, "", "")
	}
	if err := flags.Parse(words[1:]); err != nil {
		t.Fatal(err)
	}
	if o.Action == manifest.ActionSetNamespace {
		o.Namespace = flags.Arg(0)
	} else {
		o.Key, o.Value, _ = strings.Cut(flags.Arg(0), "=")
	}
	return o
}
