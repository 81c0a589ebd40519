package editor

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/intact/intact/internal/yamlsrc"
)

// Reason is the kind of an [Error]. Test for one with [errors.Is].
type Reason string

// The reasons for a refusal. More may be added.
const (
	ErrSyntax    Reason = "syntax"    // the input is invalid YAML, or a rare form that the parser cannot read
	ErrEncoding  Reason = "encoding"  // the input is not UTF-8
	ErrLimit     Reason = "limit"     // the input or result is too large or too deep
	ErrSops      Reason = "sops"      // the file is encrypted by sops
	ErrTemplate  Reason = "template"  // an unquoted {{ ... }} is in the way
	ErrAlias     Reason = "alias"     // the target is behind an alias, or contains an anchor in use
	ErrMerge     Reason = "merge"     // the target comes from a merge key
	ErrDuplicate Reason = "duplicate" // a step selects two entries
	ErrNotFound  Reason = "not found" // no such document, item or key
	ErrExists    Reason = "exists"    // Insert found the key already there
	ErrType      Reason = "type"      // a step or a value does not suit the node, or its tag
	ErrInvalid   Reason = "invalid"   // a path, value or edit is malformed
	ErrLayout    Reason = "layout"    // the edit would change more than was asked
)

func (r Reason) Error() string { return string(r) }

// Error is a refusal. It names keys and anchors but never quotes a value from
// the file, so it can be logged when the file contains secrets.
type Error struct {
	// Line and Column count from 1, in the text that was passed in; Column
	// counts characters. They are 0 when the error has no place there.
	Line, Column int
	Reason       Reason
	// Message gives the cause and what to do, without the position.
	Message string
	// Path is that of the refused edit or look-up, or nil when no single one
	// is at fault.
	Path Path
}

// Error returns "line N: message".
func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Message)
}

// Unwrap returns the error's [Reason].
func (e *Error) Unwrap() error { return e.Reason }

// refuse makes an error at a node, which may be nil.
func refuse(at *yaml.Node, reason Reason, format string, args ...any) *Error {
	e := &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
	if at != nil {
		e.Line, e.Column = at.Line, at.Column
	}
	return e
}

var readReasons = map[yamlsrc.Reason]Reason{
	yamlsrc.ReasonSyntax:   ErrSyntax,
	yamlsrc.ReasonTemplate: ErrTemplate,
	yamlsrc.ReasonEncoding: ErrEncoding,
	yamlsrc.ReasonLimit:    ErrLimit,
}

// unreadable converts an error from yamlsrc, whose types stay out of this API.
func unreadable(err error) *Error {
	e, _ := errors.AsType[*yamlsrc.Error](err)
	return &Error{Line: e.Line, Column: e.Column, Reason: readReasons[e.Reason], Message: e.Message}
}

func sopsError(line int) *Error {
	return &Error{Line: line, Column: 1, Reason: ErrSops,
		Message: "the file is encrypted by sops, and any edit would break its checksum; edit it with sops"}
}
