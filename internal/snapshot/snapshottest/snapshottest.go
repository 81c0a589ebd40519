// Package snapshottest has the trees and the checks that tests of rendering and of environment edits share.
package snapshottest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/intact/intact/internal/filetree"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/snapshot"
)

// Files has texts by path.
type Files map[string]string

// Tree has the files as bytes.
func (f Files) Tree() filetree.Memory {
	tree := filetree.Memory{}
	for name, text := range f {
		tree[name] = []byte(text)
	}
	return tree
}

// With adds or replaces files, in a copy.
func (f Files) With(more Files) Files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// After applies changes, in a copy.
func (f Files) After(changes []model.FileChange) Files {
	all := maps.Clone(f)
	for _, file := range changes {
		all[file.Path] = string(file.After)
	}
	return all
}

// Edit is the change that replaces a text once.
func (f Files) Edit(t testing.TB, name, old, text string) []model.FileChange {
	t.Helper()
	if !strings.Contains(f[name], old) {
		t.Fatalf("%s has no %q", name, old)
	}
	return []model.FileChange{{Path: name, Before: []byte(f[name]), After: []byte(strings.Replace(f[name], old, text, 1))}}
}

// OK stops a test at an error.
func OK[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Open reads the files with a cache of their own.
func (f Files) Open(t testing.TB) *snapshot.Snapshot {
	t.Helper()
	return OK(snapshot.NewCache(snapshot.Options{}).Open(t.Context(), f.Tree()))(t)
}

// State renders every environment.
func (f Files) State(t testing.TB) *snapshot.State {
	t.Helper()
	return OK(f.Open(t).State(t.Context()))(t)
}

// Images has "environment container image" for each container.
func (f Files) Images(t testing.TB) []string {
	t.Helper()
	state := f.State(t)
	if len(state.Problems) > 0 {
		t.Fatal(state.Problems)
	}
	var list []string
	for _, w := range state.Workloads {
		for _, c := range w.Containers {
			list = append(list, fmt.Sprintf("%s %s %s", w.Environment, c.Name, c.Image))
		}
	}
	return list
}

// WantRefusal checks the reason and the text of an error.
func WantRefusal(t testing.TB, err error, reason model.Reason, phrases ...string) {
	t.Helper()
	refusal, refused := errors.AsType[*model.Refusal](err)
	if !refused || refusal.Reason != reason {
		t.Fatalf("got %v, want a refusal for the reason %q", err, reason)
	}
	WantPhrases(t, err.Error(), phrases...)
}

// WantPhrases checks that a text contains each.
func WantPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}

// WantList compares lists.
func WantList(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

// Outline has a line for each rendered change, then the kind of each caution.
func Outline(effect *snapshot.Effect) []string {
	var lines []string
	for _, reach := range effect.Environments {
		for _, c := range reach.Changes {
			lines = append(lines, fmt.Sprint(reach.Name, " ", c.Kind, " ", c.Resource))
		}
	}
	for _, c := range effect.Cautions {
		lines = append(lines, string(c.Kind))
	}
	return lines
}
