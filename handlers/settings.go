package handlers

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/web"
)

func (s *Server) repositoryList(c echo.Context) api.RepositoryList {
	var list api.RepositoryList
	for _, r := range s.visible(c) {
		list.Repositories = append(list.Repositories, presentRepository(r.Changes, r.Changes.Reader(actor(c)).View(), r.Automation.Mode()))
	}
	return list
}

func (s *Server) listRepositories(c echo.Context) error {
	return s.render(c, http.StatusOK, web.Repositories(s.repositoryList(c).Repositories))
}

func (s *Server) apiRepositories(c echo.Context) error {
	return c.JSON(http.StatusOK, s.repositoryList(c))
}

func (s *Server) showSettings(c echo.Context) error {
	settings, err := s.settingsInForce(c.Request().Context())
	if err != nil {
		return err
	}
	if isAPI(c) {
		return c.JSON(http.StatusOK, settings)
	}
	return s.render(c, http.StatusOK, web.Settings(settings))
}

// settingsInForce adds, to what was known at the start, what is wrong at the moment.
func (s *Server) settingsInForce(ctx context.Context) (settings api.Settings, err error) {
	settings = api.Settings{Sections: s.settings.Sections, Problems: append([]api.SettingProblem{}, s.settings.Problems...)}
	report := func(subject, message string) {
		if message != "" {
			settings.Problems = append(settings.Problems, api.SettingProblem{Subject: subject, Message: message})
		}
	}
	if err := s.auth.CheckProvider(ctx); err != nil {
		report("Login", err.Error())
	}
	for _, r := range s.repositories {
		view := r.Changes.View()
		if view.FetchError != nil {
			report(r.name(), view.FetchError.Error())
		}
		if view.Index != nil {
			for _, problem := range view.Index.Problems {
				if problem.File == model.SettingsFile {
					report(r.name(), problem.String())
				}
			}
		}
		if err := r.Changes.CheckHost(ctx); err != nil {
			report(r.name(), err.Error())
		}
		report(r.name(), r.Live.ClusterError())
		pending, err := r.Changes.Pending(ctx)
		if err != nil {
			return settings, err
		}
		for _, p := range pending {
			if p.State == model.StatePushing {
				report(r.name(), p.Note)
			}
		}
	}
	settings.Notifications, err = s.notifier.Status(ctx)
	for _, target := range settings.Notifications {
		if target.Problem != "" || target.Failing() {
			report("Notification "+target.Name, cmp.Or(target.Problem, target.Cause))
		}
	}
	settings.Problems = slices.Compact(settings.Problems)
	return settings, err
}
