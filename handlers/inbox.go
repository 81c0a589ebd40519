package handlers

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/catalog"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/web"
)

func (s *Server) showInbox(c echo.Context) error {
	offers, err := repo(c).Inbox(c.Request().Context())
	if err != nil {
		return err
	}
	inbox := web.InboxPage{Page: web.Paginate(offers, numberParam(c, "page"))}
	if inbox.Waiting, inbox.OfferReviews, err = waitingBeside(c, offers); err != nil {
		return err
	}
	if s.publish != nil {
		inbox.Publishable = automatedRepositories(repo(c).View().Index)
	}
	return s.render(c, http.StatusOK, web.Inbox(inbox))
}

// waitingBeside returns the waiting changes that are not listed as offers, and by ID the reviews of those that are.
func waitingBeside(c echo.Context, offers []change.Offer) (others []change.Waiting, reviews map[string]api.ReviewStatus, err error) {
	waiting, err := repo(c).Waiting(c.Request().Context())
	reviews = map[string]api.ReviewStatus{}
	for _, w := range waiting {
		if slices.ContainsFunc(offers, func(offer change.Offer) bool { return offer.ID == w.ID }) {
			reviews[w.ID] = w.ReviewStatus
		} else {
			others = append(others, w)
		}
	}
	return others, reviews, err
}

func automatedRepositories(index *catalog.Index) []string {
	found := map[string]bool{}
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
	proposed, err := repo(c).Changes.ProposeInbox(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	return s.redirect(c, web.ChangeURL(proposed.ID))
}

func (s *Server) rejectOffer(c echo.Context) error {
	// An offer that has closed meanwhile is gone from the inbox, or has a successor there.
	if _, err := repo(c).Changes.Discard(c.Request().Context(), actor(c), c.Param("id")); err != nil && !errors.Is(err, change.ErrClosed) {
		return err
	}
	return s.redirect(c, "/inbox")
}

func (s *Server) publishVersion(c echo.Context) error {
	ctx, repository := c.Request().Context(), c.FormValue("repository")
	if s.publish == nil {
		return echo.ErrNotFound
	}
	if _, err := s.publish(ctx, repository); err != nil {
		return badRequest(err.Error())
	}
	if err := repo(c).Automation.Scan(ctx, repository); err != nil {
		return err
	}
	return s.redirect(c, backTo(c))
}

func (s *Server) apiInbox(c echo.Context) error {
	view, err := s.apiView(c)
	if err != nil {
		return err
	}
	offers, err := repo(c).Inbox(c.Request().Context())
	if err != nil {
		return err
	}
	inbox := api.Inbox{Mode: repo(c).Automation.Mode(), Paused: policy.Paused(view.Index), Offers: make([]api.Offer, len(offers))}
	waiting, reviews, err := waitingBeside(c, offers)
	if err != nil {
		return err
	}
	for i, offer := range offers {
		inbox.Offers[i] = presentOffer(offer)
		inbox.Offers[i].ApprovedBy, inbox.Offers[i].Needs = reviews[offer.ID].ApprovedBy, reviews[offer.ID].Needs
	}
	inbox.Waiting = make([]api.Waiting, len(waiting))
	for i, w := range waiting {
		inbox.Waiting[i] = api.Waiting{
			Change: w.ID, State: w.Stage(), Summary: w.Summary, ProposedBy: w.ProposedBy, PullRequest: w.PullURL, Note: w.Note,
			ApprovedBy: w.ApprovedBy, Needs: w.Needs,
		}
	}
	return c.JSON(http.StatusOK, inbox)
}

func (s *Server) apiProposeInbox(c echo.Context) error {
	return s.answerProposal(c, func() (change.Change, error) { return repo(c).Changes.ProposeInbox(c.Request().Context(), actor(c)) })
}
