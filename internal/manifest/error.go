package manifest

import (
	"fmt"
	"strings"
)

// Reason classifies an [Error].
type Reason string

// The reasons for a refusal.
const (
	ReasonInvalid   Reason = "invalid"   // the operation itself is wrong
	ReasonNotFound  Reason = "not-found" // no such workload, container, policy or path
	ReasonAmbiguous Reason = "ambiguous" // several things fit; say which
	ReasonLocked    Reason = "locked"    // a lock forbids it
	ReasonRefused   Reason = "refused"   // the file cannot be edited safely
)

// Error is a refusal. Nothing has changed when one is returned.
type Error struct {
	Reason Reason
	// File and Line are empty when the refusal is not about one place.
	File    string
	Line    int
	Message string
	// Candidates are the nearest matches for a name that was not found, or the
	// choices for an ambiguous one. Message already names them.
	Candidates []string
	// Problems may explain why something was not found. Error prints them.
	Problems []Problem
	// Err is the editor's refusal, if there was one.
	Err error
}

const maxProblemsShown = 10

func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString(located(e.File, e.Line, e.Message))
	if len(e.Problems) > 0 {
		text.WriteString("\nthese problems may be the cause:")
	}
	for i, problem := range e.Problems {
		if i == maxProblemsShown {
			fmt.Fprintf(&text, "\n  and %d more; `intact list` shows them all", len(e.Problems)-i)
			break
		}
		text.WriteString("\n  " + problem.String())
	}
	return text.String()
}

func (e *Error) Unwrap() error { return e.Err }

// String reads "apps/web.yaml: line 14: message".
func (p Problem) String() string { return located(p.File, p.Line, p.Message) }

func located(file string, line int, message string) string {
	if line > 0 {
		message = fmt.Sprintf("line %d: %s", line, message)
	}
	if file != "" {
		message = file + ": " + message
	}
	return message
}

func invalid(format string, args ...any) *Error {
	return &Error{Reason: ReasonInvalid, Message: fmt.Sprintf(format, args...)}
}
