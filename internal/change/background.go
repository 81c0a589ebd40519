package change

import "context"

type backgroundKey struct{}

// InBackground marks a read that a page makes by itself. It is no attempt of a person's, so its refusal is not audited.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsBackground reports whether ctx comes from [InBackground].
func IsBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }
