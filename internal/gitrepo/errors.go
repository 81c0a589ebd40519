package gitrepo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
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
	// ErrClone is a fault of this machine, such as a full disk, and says nothing about the repository.
	ErrClone = errors.New("the clone cannot be used")
)

// RefusedError is a definite no from the remote, its hooks, or the state of a checkout.
type RefusedError struct {
	// Message is the reason as it was given, without credentials. It may have several lines.
	Message string
	// Denied is set when the refusal is of the credential or the address, whatever the commit.
	Denied bool
}

func (e *RefusedError) Error() string { return "refused: " + e.Message }

// Protected reports whether the remote's message says that the branch takes no direct pushes, so that a pull request
// is the way in.
func (e *RefusedError) Protected() bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc([]string{
		"protected branch",  // GitHub's branch protection, GitLab, Gitea and Forgejo
		"is protected from", // Gitea's and Forgejo's rules on files and signatures
		// GitHub's rulesets, whose common heading also covers a leaked secret or a missing signature.
		"must be made through a pull request", "must be made through the merge queue", "cannot update this protected ref", "required status check",
	}, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// Contended reports whether the remote's message says that another push had locked the branch.
func (e *RefusedError) Contended() bool { return strings.Contains(e.Message, "cannot lock ref") }

// UnreachableError reports that no connection to the remote was made, so nothing was sent.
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

func branchMoved(branch string, at, expected plumbing.Hash) error {
	switch {
	case at.IsZero():
		return failure(ErrBranchMoved, "%s was at %.12s and has been deleted, so nothing was pushed", branch, expected)
	case expected.IsZero():
		return failure(ErrBranchMoved, "%s exists already, at %.12s, so nothing was pushed", branch, at)
	}
	return failure(ErrBranchMoved, "%s is at %.12s, no longer at %.12s, so nothing was pushed", branch, at, expected)
}
