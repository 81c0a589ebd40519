package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/audit"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/web"
)

func (s *Server) services() []*change.Service {
	services := make([]*change.Service, len(s.repositories))
	for i, r := range s.repositories {
		services[i] = r.Changes
	}
	return services
}

func (s *Server) verifyAudit(c echo.Context) error {
	report, err := audit.Verify(c.Request().Context(), s.store, s.services())
	return s.answerVerification(c, report, err)
}

func (s *Server) acknowledgeFindings(c echo.Context) (err error) {
	request := api.Acknowledgement{}
	if isAPI(c) {
		request, err = readJSON[api.Acknowledgement](c)
	} else {
		request.Reason = c.FormValue("reason")
		// A page never means all: only those that it showed.
		request.Findings = api.OrEmpty(c.Request().PostForm["finding"])
	}
	if err != nil {
		return err
	}
	report, err := audit.Acknowledge(c.Request().Context(), s.store, s.services(), actor(c), request)
	return s.answerVerification(c, report, err)
}

func (s *Server) answerVerification(c echo.Context, report api.AuditReport, err error) error {
	switch {
	case err != nil:
		return err
	case isAPI(c):
		return c.JSON(http.StatusOK, api.Verification{OK: report.OK(), AuditReport: report})
	}
	return s.render(c, http.StatusOK, web.Verification(report))
}
