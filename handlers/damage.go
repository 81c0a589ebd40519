package handlers

import (
	"errors"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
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
	return s.render(c, http.StatusOK, web.Damage(page))
}

func (s *Server) apiDamage(c echo.Context) error {
	page, matching, err := s.damage(c)
	if err != nil {
		return err
	}
	list := api.DamageList{Commits: make([]api.Commit, len(matching)), Indexed: page.Progress.Indexed, Total: page.Progress.Total}
	for i, commit := range matching {
		list.Commits[i] = presentCommit(commit)
	}
	return c.JSON(http.StatusOK, list)
}

func (s *Server) judgedCommit(c echo.Context) (page web.CommitPage, err error) {
	if _, err := s.apiView(c); err != nil {
		return page, err
	}
	page.Commit, err = s.store.Commit(c.Request().Context(), repo(c).Changes.Repository().ID, c.Param("id"))
	if errors.Is(err, store.ErrNotFound) {
		return page, echo.NewHTTPError(http.StatusNotFound, "this commit is not on the branch, or has not been indexed yet")
	}
	if err != nil {
		return page, err
	}
	judgement, err := repo(c).History.Analyze(page.Commit.Hash)
	if page.Preview = judgement.Preview; err != nil || len(page.Preview.Losses) == 0 {
		return page, err
	}
	page.Repair, page.Repairable, err = repo(c).Changes.RepairOutlook(c.Request().Context(), page.Commit.Hash)
	return page, err
}

func (s *Server) showCommit(c echo.Context) error {
	page, err := s.judgedCommit(c)
	if err != nil {
		return err
	}
	page.Preview.Report = page.Preview.WithoutFoldedRows()
	return s.render(c, http.StatusOK, web.Commit(page))
}

func (s *Server) apiDamagedCommit(c echo.Context) error {
	page, err := s.judgedCommit(c)
	if err != nil {
		return err
	}
	commit := presentCommit(page.Commit)
	page.Preview.Report, page.Preview.Repair = page.Preview.WithoutFoldedRows(), page.Repair
	commit.Preview = &page.Preview
	return c.JSON(http.StatusOK, commit)
}
