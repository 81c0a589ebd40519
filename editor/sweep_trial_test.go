package editor_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/editor"
)

// secondLibraryFaults are the suite's files that goccy/go-yaml reads, but then
// misreads once edited. The first parser alone checks them.
var secondLibraryFaults = map[string]string{
	"26DV.yaml":    "an alias as a key, with a second key below",
	"6KGN.yaml":    "an anchor on an empty last value",
	"CT4Q.yaml":    "an explicit key over two lines, in braces",
	"DK95-08.yaml": "a key after a quoted scalar that ends in tabs",
	"K858.yaml":    "a key after an empty |+ scalar",
}

// trial is one edit of a sweep. It may change only the touched lines, and drop
// only the comments on the removed ones.
type trial struct {
	kind string
	route
	nodes            []*yaml.Node // what the edit replaces or deletes
	touched, removed extent
	was              string // the value that a set replaces
	block            bool   // that value is a block scalar
}

func (s *sweep) apply(src []byte, kind string, path editor.Path) (editor.Result, error) {
	edit := editor.Delete(path)
	switch kind {
	case "set":
		edit = editor.Set(path, str("swept"))
	case "insert":
		edit = editor.Insert(path, str("1.10"))
	}
	return editor.Apply(src, edit.InDocument(s.document))
}

func (s *sweep) try(c trial) {
	s.edits++
	if !slices.Equal(c.named, c.exact) {
		s.duplicates++
		if _, err := s.apply(s.src, c.kind, c.named); !errors.Is(err, editor.ErrDuplicate) {
			s.t.Errorf("%s: %s %s is past a duplicate key, but gave %v", s.name, c.kind, c.named, err)
		}
	}
	result, err := s.apply(s.src, c.kind, c.exact)
	if refusal, ok := errors.AsType[*editor.Error](err); ok && refusal.Line > 0 {
		s.refused[refusal.Reason]++
		if !s.mayRefuse(c, refusal) {
			s.t.Errorf("%s: %s %s was refused without cause: %v", s.name, c.kind, c.exact, err)
		}
		return
	}
	if err == nil {
		err = errors.Join(s.checkBytes(c, result), s.checkMeaning(c, result.Bytes))
	}
	if err != nil {
		s.wrong++
		s.t.Errorf("%s: %s %s in document %d: %v\n%.600q\n%.600q", s.name, c.kind, c.exact, s.document, err, s.src, result.Bytes)
		return
	}
	s.right[c.kind]++
}

func (s *sweep) checkBytes(c trial, result editor.Result) error {
	got := result.Bytes
	if fromSpans(string(s.src), result) != string(got) {
		return errors.New("bytes outside the spans changed")
	}
	above := bytes.TrimSuffix(bytes.Join(s.lines[:min(c.touched.first-1, len(s.lines))], nil), []byte("\n"))
	below := bytes.Join(s.lines[min(c.touched.last, len(s.lines)):], nil)
	if !bytes.HasPrefix(got, bytes.TrimSuffix(above, []byte("\r"))) || !bytes.HasSuffix(got, below) {
		return fmt.Errorf("bytes outside lines %v changed", c.touched)
	}
	switch c.kind {
	case "set":
		return s.checkSet(c, result)
	case "insert":
		return s.undoInsert(got, c.exact)
	}
	return nil
}

// checkSet requires that what went from a single line was the old scalar alone.
func (s *sweep) checkSet(c trial, result editor.Result) error {
	old := result.Spans[0].Old
	gone := string(s.src[old.Start:old.End])
	if len(result.Spans) > 1 || gone == "" || gone == c.was || c.block || strings.Contains(gone, "\n") {
		return nil
	}
	roots, err := s.decode([]byte(gone))
	if err != nil || len(roots) != 1 || roots[0].Value != c.was || roots[0].LineComment != "" || gone != strings.TrimSpace(gone) {
		return fmt.Errorf("%q was replaced, which is not the old value", gone)
	}
	return nil
}

func (s *sweep) undoInsert(got []byte, path editor.Path) error {
	undone, err := s.apply(got, "delete", path)
	// The mapping in [a: 1] gained braces, which stay.
	unbraced := func(b []byte) string { return strings.NewReplacer("{", "", "}", "").Replace(string(b)) }
	if err == nil && unbraced(undone.Bytes) != unbraced(s.src) {
		return fmt.Errorf("deleting the new key gives %.600q", undone.Bytes)
	}
	return err
}

func (s *sweep) checkMeaning(c trial, got []byte) error {
	roots, err := s.decode(got)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(s.roots, roots, sameMeaning) {
		return errors.New("the meaning is not the one asked for")
	}
	if !s.agreed {
		return nil
	}
	if !readersAgree(got, roots) {
		return errors.New("the second library reads the result differently")
	}
	left := commentsOf(got)
	for _, old := range s.comments {
		if c.removed.first <= old.line && old.line <= c.removed.last {
			continue
		}
		i := slices.IndexFunc(left, func(kept comment) bool { return kept.text == old.text })
		if i < 0 {
			return fmt.Errorf("the comment on line %d is gone", old.line)
		}
		left = left[i+1:]
	}
	return nil
}
