package forge

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

// Kinds of failure, for errors.Is. The errors that match them say more.
var (
	// ErrNotFound is a pull request that is not there. A repository that cannot be seen is ErrCredential.
	ErrNotFound   = errors.New("not found")
	ErrCredential = errors.New("the credential was refused")
)

// RateLimitError asks for no more requests before Until.
type RateLimitError struct {
	Until time.Time
}

func (e *RateLimitError) Error() string {
	return "the host's rate limit is used up: try again after " + e.Until.UTC().Format("2006-01-02 15:04:05 MST")
}

// UnreachableError is a request that got no answer, or a server error. It may still have been carried out.
type UnreachableError struct {
	Host string
	Err  error
}

func (e *UnreachableError) Error() string { return fmt.Sprintf("cannot reach %s: %v", e.Host, e.Err) }
func (e *UnreachableError) Unwrap() error { return e.Err }

// RefusedError is a final rejection, with the host's message.
type RefusedError struct {
	Status  int
	Message string
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("refused with %d %s: %s", e.Status, http.StatusText(e.Status), e.Message)
}

type credentialError struct {
	text string
}

func (e *credentialError) Error() string { return e.text }
func (e *credentialError) Unwrap() error { return ErrCredential }

// unwrapRequest drops the method and URL that http.Client puts before a transport's error.
func unwrapRequest(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}
