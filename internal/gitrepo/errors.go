package gitrepo

import (
	"errors"
	"fmt"
)

// Kinds of failure, for errors.Is. The errors that match them say more.
var (
	ErrNotRepository  = errors.New("not a git repository")
	ErrAuthentication = errors.New("authentication failed")
	ErrNoBranch       = errors.New("no such branch")
	ErrEmpty          = errors.New("empty repository")
	ErrDetachedHead   = errors.New("detached HEAD")
	ErrNoCommit       = errors.New("no such commit")
	ErrTooLarge       = errors.New("too large")
	ErrBranchMoved    = errors.New("the branch has moved")
)

// RefusedError is a definite no from the remote, its hooks, or the state of a checkout.
type RefusedError struct {
	// Words is the reason as it was given, without credentials. It may have several lines.
	Words string
}

func (e *RefusedError) Error() string { return "refused: " + e.Words }

// UnreachableError reports that no conversation with the remote began, so nothing was sent.
type UnreachableError struct {
	Location string
	Err      error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("cannot reach %s: %v", e.Location, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// kindError matches its kind without repeating the kind's text.
type kindError struct {
	kind error
	text string
}

func (e *kindError) Error() string { return e.text }
func (e *kindError) Unwrap() error { return e.kind }

func failure(kind error, format string, args ...any) error {
	return &kindError{kind, fmt.Sprintf(format, args...)}
}

func branchMoved(branch string, at, parent fmt.Stringer) error {
	return failure(ErrBranchMoved, "%s is at %.12s, no longer at %.12s, so nothing was pushed", branch, at, parent)
}
