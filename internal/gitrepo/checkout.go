package gitrepo

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// checkout is a repository that somebody works in. Only git's own programs touch it, so its locks, filters and
// sparse patterns are honoured, and none of them is one that talks to a remote.
type checkout struct {
	root string
}

func (c checkout) git() gitIn { return gitIn(c.root) }

func (c checkout) connect(ctx context.Context) (connection, error) {
	lines, err := c.git().lines(ctx, "for-each-ref", "--format=%(objectname) %(refname)", branchPrefix)
	if err != nil {
		return nil, err
	}
	list := listing{branches: map[string]plumbing.Hash{}}
	for _, line := range lines {
		hash, branch, _ := strings.Cut(line, " "+branchPrefix)
		list.branches[branch] = plumbing.NewHash(hash)
	}
	head, err := c.git().text(ctx, "symbolic-ref", "--quiet", "HEAD")
	if _, list.detached = errors.AsType[*gitError](err); err != nil && !list.detached {
		return nil, err
	}
	list.head = strings.TrimPrefix(head, branchPrefix)
	return checkoutConnection{c.git(), list}, nil
}

type checkoutConnection struct {
	git  gitIn
	list listing
}

func (c checkoutConnection) listing() listing { return c.list }
func (c checkoutConnection) close()           {}

// download avoids go-git's file transport, which fails on a partial clone: see TestCheckoutLayouts.
func (c checkoutConnection) download(ctx context.Context, want plumbing.Hash, have []plumbing.Hash, pack io.Writer) error {
	// Commits that were rewritten and collected since cannot be named to pack-objects.
	var query, replies strings.Builder
	for _, hash := range have {
		fmt.Fprintln(&query, hash)
	}
	if err := c.git.run(ctx, strings.NewReader(query.String()), &replies, "cat-file", "--batch-check=%(objecttype) %(objectname)"); err != nil {
		return err
	}
	revisions := bytes.NewBufferString(want.String() + "\n")
	for line := range strings.Lines(replies.String()) {
		if hash, ok := strings.CutPrefix(line, "commit "); ok {
			revisions.WriteString("^" + hash)
		}
	}
	return c.git.run(ctx, revisions, pack, "pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset", "--missing=allow-promisor")
}

func (c checkout) checkClean(ctx context.Context, branch string, paths []string) error {
	tree, checkedOut, err := c.workTreeOf(ctx, branch)
	if err != nil || !checkedOut {
		return err
	}
	changes, err := tree.changes(ctx, paths)
	if err != nil || len(changes) == 0 {
		return err
	}
	return tree.dirtyError(changes)
}

func (c checkout) push(ctx context.Context, branch string, out packedCommit) error {
	if done, err := c.checkTip(ctx, branch, out); done || err != nil {
		return err
	}
	tree, checkedOut, err := c.workTreeOf(ctx, branch)
	if err != nil {
		return err
	}
	git := c.git()
	if checkedOut {
		// From its own work tree the update locks HEAD too, and is entered in HEAD's log.
		git = tree.git
	}
	if err := git.run(ctx, bytes.NewReader(out.pack), nil, "unpack-objects", "-q"); err != nil {
		return asRefused(err)
	}

	// From here on, stopping would leave more to clear up than finishing.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pushTimeout)
	defer cancel()
	update, err := lockBranch(ctx, git, branch, out)
	if err != nil {
		if done, moved := c.checkTip(ctx, branch, out); done || moved != nil {
			return moved
		}
		return asRefused(err)
	}
	if checkedOut {
		if err := tree.updateFiles(ctx, out); err != nil {
			_ = update.finish("abort")
			return err
		}
	}
	return update.finish("commit")
}

// checkTip is done when the branch is at the commit, and fails unless it is there or at the parent.
func (c checkout) checkTip(ctx context.Context, branch string, out packedCommit) (done bool, err error) {
	text, err := c.git().text(ctx, "rev-parse", "--verify", "--quiet", branchPrefix+branch)
	if failed, ok := errors.AsType[*gitError](err); ok && failed.message == "" {
		return false, &RefusedError{Message: fmt.Sprintf("%s no longer has the branch %q", c.root, branch)}
	} else if err != nil {
		return false, err
	}
	at := plumbing.NewHash(text)
	if at != out.commit && at != out.parent {
		return false, branchMoved(branch, at, out.parent)
	}
	return at == out.commit, nil
}

// branchUpdate is a branch that git keeps locked at its expected value. If this process dies, git sees its input
// end and unlocks it.
type branchUpdate struct {
	input io.WriteCloser
	wait  func() error
}

func lockBranch(ctx context.Context, git gitIn, branch string, out packedCommit) (branchUpdate, error) {
	var stderr bytes.Buffer
	cmd := git.command(ctx, "update-ref", "-m", "commit: made by Intact", "--stdin")
	cmd.Stderr = &stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return branchUpdate{}, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return branchUpdate{}, err
	}
	if err := cmd.Start(); err != nil {
		return branchUpdate{}, git.commandError(ctx, "update-ref", err, "")
	}
	update := branchUpdate{input, func() error {
		err := cmd.Wait()
		return git.commandError(ctx, "update-ref", err, stderr.String())
	}}
	// A failed write means that git has ended, which the answer shows.
	_, _ = fmt.Fprintf(input, "start\nupdate %s%s %s %s\nprepare\n", branchPrefix, branch, out.commit, out.parent)
	for replies := bufio.NewScanner(output); replies.Scan(); {
		if replies.Text() == "prepare: ok" {
			return update, nil
		}
	}
	if err := update.finish("abort"); err != nil {
		return branchUpdate{}, err
	}
	return branchUpdate{}, fmt.Errorf("git update-ref in %s ended without locking %s", git, branch)
}

func (u branchUpdate) finish(command string) error {
	_, _ = fmt.Fprintln(u.input, command)
	_ = u.input.Close()
	return u.wait()
}
