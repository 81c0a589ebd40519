package forge

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"code.gitea.io/sdk/gitea"
)

// giteaMaxBody is the size of the smallest column that Gitea has used for it.
const giteaMaxBody = 65_535

// giteaAPI needs Gitea 1.22 or Forgejo 7.
type giteaAPI struct {
	project
	http *http.Client
}

// client is made for each call, since the library keeps the context in it. With no version it asks for none.
func (g giteaAPI) client(ctx context.Context) (*gitea.Client, error) {
	return gitea.NewClient(strings.TrimSuffix(g.api.String(), "/api/v1"), gitea.SetHTTPClient(g.http), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
}

func (g giteaAPI) fit(draft Draft) Draft { return draft.within(giteaMaxBody) }

func (g giteaAPI) newest(ctx context.Context, branch, base string, onlyOpen bool) (int64, error) {
	client, err := g.client(ctx)
	if err != nil {
		return 0, err
	}
	options := gitea.ListPullRequestsOptions{State: gitea.StateOpen, ListOptions: gitea.ListOptions{Page: 1, PageSize: 50}}
	if !onlyOpen {
		// The list has no filter by branch. This finds some pull request from it, not the newest, but it saves
		// reading every closed one when there is none.
		if _, _, err := client.GetPullRequestByBaseHead(g.owner(), g.name(), base, branch); err == nil {
			options.State = gitea.StateAll
		} else if !errors.Is(err, ErrNotFound) {
			return 0, err
		}
	}
	for {
		pulls, response, err := client.ListRepoPullRequests(g.owner(), g.name(), options)
		if err != nil {
			return 0, err
		}
		for _, pull := range pulls {
			// The label keeps the branch's name after the branch is deleted; the ref does not.
			if pull != nil && pull.Head != nil && pull.Base != nil && pull.Head.Name == branch && pull.Base.Name == base && pull.Head.RepoID == pull.Base.RepoID {
				return pull.Index, nil
			}
		}
		if response.NextPage <= options.Page {
			return 0, nil
		}
		options.Page = response.NextPage
	}
}

func (g giteaAPI) create(ctx context.Context, draft Draft) (PullRequest, error) {
	client, err := g.client(ctx)
	if err != nil {
		return PullRequest{}, err
	}
	return fromGitea(client.CreatePullRequest(g.owner(), g.name(), gitea.CreatePullRequestOption{Head: draft.Branch, Base: draft.Base, Title: draft.Title, Body: draft.Body}))
}

func (g giteaAPI) edit(ctx context.Context, number int64, draft Draft) (PullRequest, error) {
	return g.change(ctx, number, gitea.EditPullRequestOption{Title: draft.Title, Body: &draft.Body})
}

func (g giteaAPI) close(ctx context.Context, number int64) error {
	_, err := g.change(ctx, number, gitea.EditPullRequestOption{State: new(gitea.StateClosed)})
	return err
}

func (g giteaAPI) change(ctx context.Context, number int64, change gitea.EditPullRequestOption) (PullRequest, error) {
	client, err := g.client(ctx)
	if err != nil {
		return PullRequest{}, err
	}
	return fromGitea(client.EditPullRequest(g.owner(), g.name(), number, change))
}

func (g giteaAPI) get(ctx context.Context, number int64) (PullRequest, error) {
	client, err := g.client(ctx)
	if err != nil {
		return PullRequest{}, err
	}
	return fromGitea(client.GetPullRequest(g.owner(), g.name(), number))
}

func fromGitea(from *gitea.PullRequest, _ *gitea.Response, err error) (PullRequest, error) {
	if err != nil {
		return PullRequest{}, err
	}
	pull := PullRequest{Number: from.Index, URL: from.HTMLURL, State: Open}
	if from.Head != nil {
		pull.Head = from.Head.Sha
	}
	switch {
	case from.HasMerged:
		pull.State = Merged
		if from.MergedCommitID != nil {
			pull.MergeCommit = *from.MergedCommitID
		}
		if from.MergedBy != nil {
			pull.MergedBy = from.MergedBy.UserName
		}
	case from.State == gitea.StateClosed:
		pull.State = Closed
	}
	return pull, nil
}
