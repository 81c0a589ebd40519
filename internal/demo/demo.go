// Package demo makes the example repository of "intact serve --demo": the
// manifests of a small shop, with the things in them that other tools damage.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed all:repository
var embedded embed.FS

// Ensure returns the path of the example's bare repository in dir, and makes
// it if it is not there. An existing one keeps its commits.
func Ensure(ctx context.Context, dir string) (string, error) {
	path := filepath.Join(dir, "shop-fleet.git")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	if err := create(ctx, path); err != nil {
		return "", fmt.Errorf("make the example repository: %w", err)
	}
	return path, nil
}

// create builds the repository beside path and renames it, so that an
// interrupted start leaves no half of one.
func create(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(path), "making-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(scratch, embedded); err != nil {
		return err
	}
	bare := filepath.Join(scratch, "bare")
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"add", "--all", "--force"},
		{"commit", "--quiet", "--message=Describe the shop's clusters"},
		{"clone", "--quiet", "--bare", ".", bare},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		git.Dir, git.Env = filepath.Join(scratch, "repository"), gitEnvironment()
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", args[0], err, output)
		}
	}
	return os.Rename(bare, path)
}

// gitEnvironment keeps the user's hooks, signing and line-end rules away from the example.
func gitEnvironment() []string {
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	return append(environment,
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=platform-team", "GIT_AUTHOR_EMAIL=platform@example.com",
		"GIT_COMMITTER_NAME=platform-team", "GIT_COMMITTER_EMAIL=platform@example.com")
}
