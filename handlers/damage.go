package handlers

import (
	"errors"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/history"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/repair"
	"github.com/intact/intact/store"
	"github.com/intact/intact/web"
)

func (s *Server) damage(c echo.Context) (page web.DamagePage, matching []store.Commit, err error) {
	if page.Filter, err = bind[web.DamageFilter](c); err != nil {
		return page, nil, err
	}
	ctx, repository := c.Request().Context(), repo(c).Changes.Repository().ID
	if page.Progress, err = s.store.HistoryProgress(ctx, repository); err != nil {
		return page, nil, err
	}
	page.All, err = s.store.DamagingCommits(ctx, repository)
	return page, slices.DeleteFunc(slices.Clone(page.All), func(commit store.Commit) bool { return !page.Filter.Matches(commit) }), err
}

func (s *Server) listDamage(c echo.Context) error {
	page, matching, err := s.damage(c)
	if err != nil {
		return err
	}
	page.Matching, page.Page = matching, web.Paginate(matching, numberParam(c, "page"))
	if page.Rows, err = repo(c).History.States(c.Request().Context(), page.Page.Rows); err != nil {
		return err
	}
	return s.render(c, http.StatusOK, web.Damage(page))
}

func (s *Server) apiDamage(c echo.Context) error {
	page, matching, err := s.damage(c)
	if err != nil {
		return err
	}
	commits, err := repo(c).History.States(c.Request().Context(), matching)
	if err != nil {
		return err
	}
	list := api.DamageList{Commits: make([]api.Commit, len(matching)), Indexed: page.Progress.Indexed, Total: page.Progress.Total}
	for i, commit := range commits {
		list.Commits[i] = presentDamage(commit)
	}
	return c.JSON(http.StatusOK, list)
}

func presentDamage(damage history.Damage) api.Commit {
	commit := presentCommit(damage.Commit)
	commit.State = damage.State
	return commit
}

// A larger commit's repair is not worked out for each viewer. Its preview has the offers.
const maxOutlookSize = 2 << 20

func (s *Server) judgedCommit(c echo.Context) (page web.CommitPage, err error) {
	if _, err := s.apiView(c); err != nil {
		return page, err
	}
	ctx := c.Request().Context()
	commit, err := s.store.Commit(ctx, repo(c).Changes.Repository().ID, c.Param("id"))
	if errors.Is(err, store.ErrNotFound) {
		return page, echo.NewHTTPError(http.StatusNotFound, "this commit is not on the branch, or has not been indexed yet")
	}
	if err != nil {
		return page, err
	}
	judged, err := repo(c).History.Analyze(ctx, commit.Hash)
	if err != nil {
		return page, err
	}
	page = web.CommitPage{Preview: judged.Preview, Deliberate: judged.Deliberate, Previewed: judged.Previewed, TakenBack: judged.TakenBack, Claimed: judged.Claimed()}
	states, err := repo(c).History.States(ctx, []store.Commit{commit})
	if err != nil {
		return page, err
	}
	switch page.Commit = states[0]; {
	case len(page.Preview.Losses) == 0:
	case judged.Size() > maxOutlookSize:
		page.Repair, page.Repairable = &op.RepairReport{}, page.Commit.State != repair.Repaired
	default:
		page.Repair, page.Repairable, err = repo(c).Changes.RepairOutlook(ctx, commit.Hash)
		page.Repair = page.Repair.Masked(judged.Secrets)
	}
	page.Commit.Subject = judged.Subject()
	return page, err
}

func (s *Server) showCommit(c echo.Context) error {
	page, err := s.judgedCommit(c)
	if err != nil {
		return err
	}

	return s.render(c, http.StatusOK, web.Commit(page))
}

func (s *Server) apiDamagedCommit(c echo.Context) error {
	page, err := s.judgedCommit(c)
	if err != nil {
		return err
	}
	commit := presentDamage(page.Commit)
	page.Preview.Repair = page.Repair
	commit.Preview = &page.Preview
	return c.JSON(http.StatusOK, commit)
}
