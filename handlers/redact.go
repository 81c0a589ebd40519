package handlers

import (
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/audit"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/web"
)

func (s *Server) promptForRedaction(c echo.Context) error {
	event, err := s.eventParam(c)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, web.Redaction(event, "", ""))
}

func (s *Server) redactEvent(c echo.Context) error {
	event, err := s.eventParam(c)
	if err != nil {
		return err
	}
	var request api.Redaction
	if !isAPI(c) {
		request.Reason = c.FormValue("reason")
	} else if request, err = readJSON[api.Redaction](c); err != nil {
		return err
	}
	record, err := audit.Redact(c.Request().Context(), s.store, actor(c), event, request.Reason)
	switch _, refused := model.AsRefusal(err); {
	case refused && !isAPI(c):
		status, failure := s.describe(c, err)
		return s.render(c, status, web.Redaction(event, request.Reason, failure.Message))
	case err != nil:
		return err
	case isAPI(c):
		return c.JSON(http.StatusOK, presentEvent(record))
	}
	return s.redirect(c, fmt.Sprintf("/audit/%d", event.ID))
}
