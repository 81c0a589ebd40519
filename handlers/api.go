package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/store"
	"github.com/intact/intact/web"
)

const (
	defaultEventPage = 100
	maxEventPage     = 1000
)

// apiView is the repository as last fetched, or as fetched now if the query asks for that.
func (s *Server) apiView(c echo.Context) (change.View, error) {
	if c.QueryParam("fetch") == "true" {
		if _, err := s.changes.Refresh(c.Request().Context()); err != nil {
			return change.View{}, echo.NewHTTPError(http.StatusBadGateway, err.Error())
		}
	}
	view := s.changes.View()
	if view.Index == nil {
		return view, change.ErrNotReady
	}
	return view, nil
}

func (s *Server) apiWorkloads(c echo.Context) error {
	filter, err := workloadFilter(c)
	if err != nil {
		return err
	}
	view, err := s.apiView(c)
	if err != nil {
		return err
	}
	list := api.NewWorkloadList(s.changes.Repository().Name, matching(view.Index.Workloads, filter), view.Index.Problems)
	list.Revision = view.Tip
	return c.JSON(http.StatusOK, list)
}

func (s *Server) apiFile(c echo.Context) error {
	view, err := s.apiView(c)
	if err != nil {
		return err
	}
	file := api.File{Path: c.QueryParam("path"), Base: view.Tip}
	if file.Content, file.Masked, err = s.changes.ReadForEditing(view, file.Path); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, file)
}

func (s *Server) apiPropose(c echo.Context) error {
	request, err := readJSON[change.Request](c)
	if err != nil {
		return err
	}
	return s.answerProposal(c, func() (change.Change, error) { return s.changes.Propose(c.Request().Context(), actor(c), request) })
}

func (s *Server) answerProposal(c echo.Context, propose func() (change.Change, error)) error {
	// A script has no page that shows how old the last fetch is, so "nothing to do" must be true now.
	if _, err := s.changes.Refresh(c.Request().Context()); err != nil {
		return fmt.Errorf("%w: %w", change.ErrRemote, err)
	}
	proposed, err := propose()
	if nothing, ok := errors.AsType[*change.NothingToDo](err); ok {
		return c.JSON(http.StatusOK, api.Change{State: api.Unchanged, Preview: change.Preview{Skipped: nothing.Skipped}})
	}
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderLocation, api.Prefix+web.ChangeURL(proposed.ID))
	return c.JSON(http.StatusCreated, s.apiChangeOf(proposed))
}

func (s *Server) apiChangeOf(c change.Change) api.Change {
	return api.NewChange(c, s.changes.CommitsLocally())
}

func (s *Server) apiChange(c echo.Context) error {
	current, err := s.changes.Change(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, s.apiChangeOf(current))
}

func (s *Server) apiChangePatch(c echo.Context) error {
	current, err := s.changes.Change(c.Request().Context(), c.Param("id"))
	if err != nil {
		return err
	}
	return sendPatch(c, current.ID, current.Patch)
}

func (s *Server) apiCommit(c echo.Context) error {
	confirmation, err := readJSON[change.Confirmation](c)
	if err != nil {
		return err
	}
	result, err := s.changes.Commit(c.Request().Context(), actor(c), c.Param("id"), confirmation)
	if err != nil {
		return err
	}
	body := s.apiChangeOf(result)
	switch result.State {
	case store.Committed:
		return c.JSON(http.StatusOK, body)
	case store.Pushing:
		return c.JSON(http.StatusAccepted, body)
	}
	return c.JSON(http.StatusConflict, api.Error{
		Code: string(result.State), Message: cmp.Or(result.Note, "this change was "+string(result.State)), Change: &body,
	})
}

func (s *Server) apiDiscard(c echo.Context) error {
	discarded, err := s.changes.Discard(c.Request().Context(), actor(c), c.Param("id"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, s.apiChangeOf(discarded))
}

func (s *Server) apiEvents(c echo.Context) error {
	_, filter, err := eventFilter(c)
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
		page.Events = append(page.Events, api.NewEvent(event))
	}
	return c.JSON(http.StatusOK, page)
}

func (s *Server) apiEvent(c echo.Context) error {
	event, err := s.eventParam(c)
	if err != nil {
		return err
	}
	body := api.NewEvent(event)
	if body.Preview, err = previewOf(event); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, body)
}

func (s *Server) apiEventPatch(c echo.Context) error {
	event, err := s.eventParam(c)
	if err != nil {
		return err
	}
	if event.Patch == nil {
		return echo.NewHTTPError(http.StatusNotFound, "this entry has no patch: the request was refused before it had a preview")
	}
	return sendPatch(c, event.ChangeID, event.Patch)
}
