package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// repositoryVariables would point git at another repository or change what a path means. They are set when
// Intact is started from a hook or an alias.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// gitIn runs the git program in a folder.
type gitIn string

// gitError is a failure of git, with its standard error.
type gitError struct {
	dir, command, message string
}

func (e *gitError) Error() string {
	return fmt.Sprintf("git %s in %s: %s", e.command, e.dir, e.message)
}

func (dir gitIn) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", string(dir)}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_TERMINAL_PROMPT=0",
		// A partial clone would otherwise fetch from its remote.
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	// On an interrupt git removes its lock files; on a kill it cannot.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	setProcessGroup(cmd)
	return cmd
}

func (dir gitIn) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := dir.command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &stderr
	return dir.commandError(ctx, args[0], cmd.Run(), stderr.String())
}

func (dir gitIn) commandError(ctx context.Context, command string, err error, stderr string) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("the local repository %s needs the git program: install git", dir)
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return &gitError{string(dir), command, location{}.sanitize(stderr)}
	}
	return fmt.Errorf("git %s in %s: %w", command, dir, err)
}

func (dir gitIn) text(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := dir.run(ctx, nil, &stdout, args...)
	return strings.TrimSuffix(stdout.String(), "\n"), err
}

func (dir gitIn) lines(ctx context.Context, args ...string) ([]string, error) {
	text, err := dir.text(ctx, args...)
	if text == "" {
		return nil, err
	}
	return strings.Split(text, "\n"), err
}

// asRefused turns a *gitError into a *RefusedError, and leaves other errors as they are.
func asRefused(err error) error {
	if failed, ok := errors.AsType[*gitError](err); ok {
		return &RefusedError{Message: failed.message}
	}
	return err
}
