//go:build !unix

package postgres

import (
	"context"
	"fmt"
	"runtime"
)

func start(context.Context, Options) (url string, stop func() error, err error) {
	return "", nil, fmt.Errorf("the built-in Postgres does not run on %s: start a PostgreSQL server and pass --database-url", runtime.GOOS)
}
