package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/branch"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
	"github.com/intact/intact/internal/plan"
	"github.com/intact/intact/web"
)

const (
	defaultEventPage = 100
	maxEventPage     = 1000
)

// apiView is the repository as last fetched, or as fetched now if the query asks for that.
func (s *Server) apiView(c echo.Context) (branch.View, error) {
	if c.QueryParam("fetch") == "true" {
		if _, err := repo(c).Changes.Refresh(c.Request().Context()); err != nil {
			return branch.View{}, echo.NewHTTPError(http.StatusBadGateway, err.Error())
		}
	}
	view := repo(c).View()
	if view.Index == nil {
		return view, branch.ErrNotReady
	}
	return view, nil
}

func (s *Server) apiWorkloads(c echo.Context) error {
	filter, err := workloadFilter(c)
	if err != nil {
		return err
	}
	if visible := s.visible(c); len(visible) > 1 && namedRepository(c) == "" {
		return c.JSON(http.StatusOK, s.workloadsOfAll(c, visible, filter))
	}
	list, err := s.workloadList(c, filter)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, list)
}

func (s *Server) workloadList(c echo.Context, filter web.WorkloadFilter) (api.WorkloadList, error) {
	if environment := c.QueryParam("env"); environment != "" {
		return s.renderedWorkloadList(c, environment, filter)
	}
	view, err := s.apiView(c)
	if err != nil {
		return api.WorkloadList{}, err
	}
	list := api.NewWorkloadList(repo(c).name(), matching(view.Index, filter), view.Index.Problems)
	list.Revision = view.Tip
	return list, nil
}

// workloadsOfAll lists a repository that is out of reach as a problem. A problem's file starts with its repository's name.
func (s *Server) workloadsOfAll(c echo.Context, repositories []Repository, filter web.WorkloadFilter) api.WorkloadList {
	all := api.NewWorkloadList("", nil, nil)
	for _, r := range repositories {
		c.Set(repositoryContextKey, chosen{r, r.Changes.Reader(actor(c))})
		list, err := s.workloadList(c, filter)
		if err != nil {
			_, failure := s.describe(c, err)
			list.Problems = []model.Problem{{Message: failure.Message}}
		}
		all.Workloads = append(all.Workloads, list.Workloads...)
		for _, problem := range list.Problems {
			problem.File = path.Join(r.name(), problem.File)
			all.Problems = append(all.Problems, problem)
		}
	}
	return all
}

func (s *Server) apiFile(c echo.Context) error {
	view, err := s.apiView(c)
	if err != nil {
		return err
	}
	file := api.File{Path: c.QueryParam("path"), Base: view.Tip}
	if file.Content, file.Masked, err = repo(c).Changes.ReadForEditing(view, file.Path); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, file)
}

func (s *Server) apiPropose(c echo.Context) error {
	request, err := readJSON[op.Request](c)
	if err != nil {
		return err
	}
	return s.answerProposal(c, func() (change.Change, error) {
		return repo(c).Changes.Propose(c.Request().Context(), actor(c), request)
	})
}

func (s *Server) answerProposal(c echo.Context, propose func() (change.Change, error)) error {
	// A script has no page that shows how old the last fetch is, so "nothing to do" must be true now.
	if _, err := repo(c).Changes.Refresh(c.Request().Context()); err != nil {
		return fmt.Errorf("%w: %w", change.ErrRemote, err)
	}
	proposed, err := propose()
	if nothing, ok := errors.AsType[*change.NothingToDo](err); ok {
		return c.JSON(http.StatusOK, api.Change{State: api.Unchanged, Preview: plan.Preview{Skipped: nothing.Skipped}})
	}
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderLocation, api.Prefix+web.ChangeURL(proposed.ID))
	return answerChange(c, http.StatusCreated, proposed)
}

func changeBody(c echo.Context, current change.Change) (body api.Change, err error) {
	current.Preview = repo(c).Shown(current.Preview)
	body = presentChange(current, repo(c).Changes)
	body.ReviewStatus, err = repo(c).Changes.ReviewStatus(c.Request().Context(), actor(c), current)
	return body, err
}

func answerChange(c echo.Context, status int, current change.Change) error {
	body, err := changeBody(c, current)
	if err != nil {
		return err
	}
	return c.JSON(status, body)
}

func (s *Server) apiChange(c echo.Context) error {
	current, err := repo(c).Change(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return answerChange(c, http.StatusOK, current)
}

func (s *Server) apiChangePatch(c echo.Context) error {
	current, err := repo(c).Change(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return sendPatch(c, current.ID, current.Patch)
}

func (s *Server) apiCommit(c echo.Context) error {
	confirmation, err := readJSON[api.Confirmation](c)
	if err != nil {
		return err
	}
	result, err := repo(c).Changes.Commit(c.Request().Context(), actor(c), c.Param("id"), confirmation)
	if err != nil {
		return err
	}
	body, err := changeBody(c, result)
	if err != nil {
		return err
	}
	switch result.State {
	case model.StateCommitted:
		return c.JSON(http.StatusOK, body)
	case model.StatePushing, model.StateInReview:
		return c.JSON(http.StatusAccepted, body)
	}
	return c.JSON(http.StatusConflict, api.Error{
		Code: string(result.State), Message: cmp.Or(result.Note, "this change was "+string(result.State)), Change: &body,
	})
}

func (s *Server) apiApprove(c echo.Context) error {
	approved, err := repo(c).Changes.Approve(c.Request().Context(), actor(c), c.Param("id"))
	if err != nil {
		return err
	}
	return answerChange(c, http.StatusOK, approved)
}

func (s *Server) apiDiscard(c echo.Context) error {
	discarded, err := repo(c).Changes.Discard(c.Request().Context(), actor(c), c.Param("id"))
	if err != nil {
		return err
	}
	return answerChange(c, http.StatusOK, discarded)
}

func (s *Server) apiEvents(c echo.Context) error {
	_, filter, err := s.eventFilter(c)
	if err != nil {
		return err
	}
	asked, err := strictNumberParam(c, "limit")
	if err != nil {
		return err
	}
	limit := min(cmp.Or(asked, defaultEventPage), maxEventPage)
	events, err := s.store.EarliestEvents(c.Request().Context(), filter, limit+1)
	if err != nil {
		return err
	}
	page := api.EventPage{Events: []api.Event{}}
	if len(events) > limit {
		events, page.Next = events[:limit], events[limit-1].ID
	}
	for _, event := range events {
		page.Events = append(page.Events, presentEvent(event))
	}
	return c.JSON(http.StatusOK, page)
}

func (s *Server) apiEvent(c echo.Context) error {
	entry, err := s.entryParam(c)
	if err != nil {
		return err
	}
	body := presentEvent(entry.Event)
	body.Preview = entry.Preview
	return c.JSON(http.StatusOK, body)
}

func (s *Server) apiEventPatch(c echo.Context) error {
	event, err := s.entryParam(c)
	if err != nil {
		return err
	}
	if event.Patch == nil {
		return echo.NewHTTPError(http.StatusNotFound, "this entry has no patch: it never had a preview, or it has been redacted")
	}
	return sendPatch(c, event.ChangeID, event.Patch)
}
