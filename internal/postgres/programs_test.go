//go:build unix

package postgres

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

func currentAccount(t *testing.T) account {
	user, err := accountFor("", false)
	must(t, err)
	return user
}

// fakeInstallation has programs that only tell a version.
func fakeInstallation(t *testing.T, version string) string {
	dir := openTempDir(t)
	writePrograms(t, dir, version)
	return dir
}

func writePrograms(t *testing.T, dir, version string) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for _, program := range []string{"postgres", "initdb"} {
		must(t, os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\necho 'postgres (PostgreSQL) "+version+"'\n"), 0o755))
	}
}

func pretendInstalled(t *testing.T, dirs ...string) {
	t.Setenv(BinDirVariable, "")
	installedDirs = func() []string { return dirs }
	t.Cleanup(func() { installedDirs = searchDirs })
}

func TestSearchPicksAVersionThatFits(t *testing.T) {
	old, newest, older := fakeInstallation(t, "13.4"), fakeInstallation(t, "18beta1"), fakeInstallation(t, "16.1 (Debian 16.1-1)")
	pretendInstalled(t, t.TempDir(), old, newest, older)
	for wanted, dir := range map[int]string{0: newest, 16: older} {
		if found, err := findPrograms(t.Context(), options(""), currentAccount(t), wanted); err != nil || found.dir != dir {
			t.Errorf("for version %d: got %s (%v), want %s", wanted, found.dir, err, dir)
		}
	}
	_, err := findPrograms(t.Context(), options(""), currentAccount(t), 17)
	wantError(t, err, "PostgreSQL 17 is needed", "install postgresql", "--database-url", older+" has PostgreSQL 16")
}

func TestAnOverrideIsNeverPassedOver(t *testing.T) {
	empty := t.TempDir()
	t.Setenv(BinDirVariable, empty)
	wantError(t, failedStart(t, options(t.TempDir())), empty+" has no postgres", BinDirVariable)
}

func TestFailedDownloadNamesTheOtherWays(t *testing.T) {
	pretendInstalled(t)
	asked := make(chan string, 10)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		if !strings.HasPrefix(r.URL.Path, "/tampered/") {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, "not the pinned bundle")
	}))
	defer mirror.Close()
	for folder, says := range map[string]string{"/tampered": "SHA-256 mismatch", "/empty": "HTTP 404"} {
		opts := Options{DataDir: t.TempDir(), CacheDir: t.TempDir(), DownloadURL: mirror.URL + folder}
		wantError(t, failedStart(t, opts), says, "install postgresql", "--database-url")
		if path := <-asked; !strings.HasPrefix(path, folder+"/18.") {
			t.Errorf("asked for %s", path)
		}
	}
}

// A bundle's checksum is pinned, so no local server can offer one that passes. This stands in for the step after.
func TestDownloadOfTheDataFoldersVersionCanBeRun(t *testing.T) {
	pretendInstalled(t)
	original, released := newProvider, false
	t.Cleanup(func() { newProvider = original })
	newProvider = func(cache, _ string) embedded.BinaryProvider {
		return embedded.ProviderFunc(func(_ context.Context, request embedded.BinaryRequest) (*embedded.Installation, error) {
			private, err := os.MkdirTemp(cache, "postgresql-")
			must(t, err)
			bundle := filepath.Join(private, "bundle")
			must(t, os.MkdirAll(filepath.Join(bundle, "bin"), 0o755))
			writePrograms(t, filepath.Join(bundle, "bin"), string(request.Version))
			return &embedded.Installation{Dir: bundle, Release: func() error { released = true; return nil }}, nil
		})
	}
	opts := Options{CacheDir: filepath.Join(openTempDir(t), "cache"), Log: slog.New(slog.DiscardHandler)}
	found, err := findPrograms(t.Context(), opts, currentAccount(t), 16)
	must(t, err)
	must(t, found.release())
	if found.major != 16 || !released {
		t.Errorf("got version %d, released %t", found.major, released)
	}
}
