package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// PushBranch points a side branch, such as a pull request's, at a commit that was built or fetched. It creates the
// branch when expected is "", and otherwise replaces it provided that it is still at expected. A branch that is at
// the commit already is a success, and one that is anywhere else, or gone, is ErrBranchMoved. Other errors are as
// for Push. The repository's own branch is refused, and so is a checkout, which has no remote.
func (r *Repository) PushBranch(ctx context.Context, branch, commit, expected string) error {
	host, update, err := r.sideBranchUpdate(branch, expected)
	if err != nil {
		return err
	}
	// What the remote has now decides what it lacks: the commit's parent may have been rewritten away.
	tip, err := r.Fetch(ctx)
	if _, definite := errors.AsType[*kindError](err); definite {
		return pushStartError(err)
	} else if err != nil {
		return err
	}
	if update.to, update.pack, err = r.packMissing(tip, commit); err != nil {
		return err
	}
	return r.withPushLock(ctx, func(ctx context.Context) error { return host.update(ctx, update) })
}

// DeleteBranch removes a side branch provided that it is still at expected, and is otherwise ErrBranchMoved. A
// branch that is gone already is a success. It refuses what PushBranch does.
func (r *Repository) DeleteBranch(ctx context.Context, branch, expected string) error {
	host, update, err := r.sideBranchUpdate(branch, expected)
	if err != nil {
		return err
	}
	return r.withPushLock(ctx, func(ctx context.Context) error { return host.update(ctx, update) })
}

func (r *Repository) sideBranchUpdate(branch, expected string) (remote, refUpdate, error) {
	host, isRemote := r.source.(remote)
	update := refUpdate{branch: strings.TrimPrefix(branch, branchPrefix), side: true}
	var reason string
	switch invalid := checkBranchName(update.branch); {
	case !isRemote:
		reason = r.Location() + " is a local checkout, from which nothing is pushed: give the repository's URL to use pull requests"
	case invalid != nil:
		reason = invalid.Error()
	case update.branch == r.branch:
		reason = r.branch + " is the repository's own branch, which is never replaced or deleted: use another name"
	case expected != "" && !plumbing.IsHash(expected):
		reason = fmt.Sprintf("%.80q is not a full commit hash", expected)
	default:
		update.from = plumbing.NewHash(expected)
		return host, update, nil
	}
	return host, update, &RefusedError{Message: reason}
}

func checkBranchName(branch string) error {
	if plumbing.NewBranchReferenceName(branch).Validate() != nil {
		return fmt.Errorf("%.200q is not a valid branch name: see `git help check-ref-format`", branch)
	}
	return nil
}
