// Package e2e tests the built program as people use it: in Chromium and from a
// shell, against real Postgres and git. Run it with "go test -tags e2e ./e2e".
package e2e
