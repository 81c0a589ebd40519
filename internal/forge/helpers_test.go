package forge

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// secret begins every made-up credential in these tests.
const secret = "hunter2"

func wantError(t testing.TB, err, kind error, phrases ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got error %v, want one like %v", err, kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %q does not say %q", err, phrase)
		}
	}
	if strings.Contains(err.Error(), secret) {
		t.Errorf("error %q shows a credential", err)
	}
}

func as[E error](t testing.TB, err error, phrases ...string) E {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got error %v, want a %T", err, typed)
	}
	wantError(t, err, nil, phrases...)
	return typed
}

func wantType[E error](t testing.TB, err error, phrases ...string) {
	t.Helper()
	_ = as[E](t, err, phrases...)
}

func fixed(token string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return token, nil }
}

// caller fails the test on any error from its host.
type caller struct {
	Host
	t *testing.T
}

func connect(t *testing.T, config Config) caller {
	t.Helper()
	host, err := New(config)
	must(t, err)
	return caller{host, t}
}

func (c caller) ok(pull PullRequest, err error) PullRequest {
	c.t.Helper()
	must(c.t, err)
	return pull
}

func (c caller) publish(draft Draft) PullRequest {
	c.t.Helper()
	return c.ok(c.Publish(c.t.Context(), draft))
}

func (c caller) find(branch, base string) PullRequest {
	c.t.Helper()
	return c.ok(c.Find(c.t.Context(), branch, base))
}

func (c caller) get(number int64) PullRequest {
	c.t.Helper()
	return c.ok(c.Get(c.t.Context(), number))
}

func failure(_ PullRequest, err error) error { return err }

func draftFrom(branch string) Draft {
	return Draft{Branch: branch, Base: "main", Title: "Release web 1.2.0", Body: "No losses."}
}
