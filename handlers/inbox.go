package handlers

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/web"
)

func (s *Server) showInbox(c echo.Context) error {
	offers, err := s.changes.Inbox(c.Request().Context())
	if err != nil {
		return err
	}
	inbox := web.InboxPage{Page: web.Paginate(offers, numberParam(c, "page"))}
	if s.publish != nil {
		inbox.Publishable = s.automatedRepositories()
	}
	return s.render(c, http.StatusOK, web.Inbox(inbox))
}

func (s *Server) automatedRepositories() []string {
	index, found := s.changes.View().Index, map[string]bool{}
	for _, w := range index.Workloads {
		for _, container := range w.Containers {
			if rule := policy.For(index, w, container); rule.Automated && rule.Repository != "" && !w.Locked {
				found[rule.Repository] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

func (s *Server) approveAll(c echo.Context) error {
	proposed, err := s.changes.ProposeInbox(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, web.ChangeURL(proposed.ID))
}

func (s *Server) rejectOffer(c echo.Context) error {
	// An offer that has closed meanwhile is gone from the inbox, or has a successor there.
	if _, err := s.changes.Discard(c.Request().Context(), actor(c), c.Param("id")); err != nil && !errors.Is(err, change.ErrClosed) {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/inbox")
}

func (s *Server) publishVersion(c echo.Context) error {
	ctx, repository := c.Request().Context(), c.FormValue("repository")
	if s.publish == nil {
		return echo.ErrNotFound
	}
	if _, err := s.publish(ctx, repository); err != nil {
		return badRequest(err.Error())
	}
	if err := s.automation.Scan(ctx, repository); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, backTo(c))
}

func (s *Server) apiInbox(c echo.Context) error {
	view, err := s.apiView(c)
	if err != nil {
		return err
	}
	offers, err := s.changes.Inbox(c.Request().Context())
	if err != nil {
		return err
	}
	inbox := api.Inbox{Mode: s.automation.Mode(), Paused: policy.Paused(view.Index), Offers: make([]api.Offer, len(offers))}
	for i, offer := range offers {
		inbox.Offers[i] = api.NewOffer(offer)
	}
	return c.JSON(http.StatusOK, inbox)
}

func (s *Server) apiProposeInbox(c echo.Context) error {
	return s.answerProposal(c, func() (change.Change, error) { return s.changes.ProposeInbox(c.Request().Context(), actor(c)) })
}
