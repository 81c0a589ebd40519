package handlers

import (
	"cmp"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/web"
)

func (s *Server) showDrift(c echo.Context) error {
	return s.renderDrift(c, http.StatusOK, web.FormError{})
}

func (s *Server) renderDrift(c echo.Context, status int, formError web.FormError) error {
	state, err := repo(c).Live.Current(c.Request().Context())
	if err != nil {
		return err
	}
	return s.render(c, status, web.Drift(web.DriftPage{
		Comparisons: state.For(repo(c).Reader), Only: c.QueryParam("id"), FormError: formError,
		HasCluster: repo(c).Live.HasCluster(), ClusterError: repo(c).Live.ClusterErrorFor(repo(c).Reader),
	}))
}

// changeSources uploads an export, forgets one, or reads the cluster, as the form's button says.
func (s *Server) changeSources(c echo.Context) (err error) {
	ctx := c.Request().Context()
	switch {
	case c.FormValue("forget") != "":
		err = repo(c).Live.Forget(ctx, c.FormValue("forget"))
	case c.FormValue("read") != "":
		repo(c).Live.ReadCluster(ctx)
	default:
		err = s.uploadExport(c)
	}
	if err != nil {
		status, formError := s.formError(c, err)
		return s.renderDrift(c, status, formError)
	}
	return s.redirect(c, "/drift")
}

func (s *Server) uploadExport(c echo.Context) error {
	file, header, err := c.Request().FormFile("export")
	if err != nil {
		return badRequest("choose a file first")
	}
	defer file.Close()
	export, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	return repo(c).Live.Upload(c.Request().Context(), header.Filename, export)
}

func (s *Server) apiDrift(c echo.Context) error {
	if _, err := s.apiView(c); err != nil {
		return err
	}
	state, err := repo(c).Live.Current(c.Request().Context())
	if err != nil {
		return err
	}
	list := api.DriftList{Sources: make([]api.DriftSource, len(state.Comparisons)), ClusterError: repo(c).Live.ClusterErrorFor(repo(c).Reader)}
	for i, comparison := range state.For(repo(c).Reader) {
		list.Sources[i] = presentDriftSource(comparison)
	}
	return c.JSON(http.StatusOK, list)
}

func (s *Server) apiUploadExport(c echo.Context) error {
	if _, err := s.apiView(c); err != nil {
		return err
	}
	export, err := io.ReadAll(c.Request().Body)
	if err == nil {
		err = repo(c).Live.Upload(c.Request().Context(), cmp.Or(c.QueryParam("name"), "export"), export)
	}
	if err != nil {
		return err
	}
	return s.apiDrift(c)
}

func (s *Server) apiForgetExport(c echo.Context) error {
	if err := repo(c).Live.Forget(c.Request().Context(), cmp.Or(c.QueryParam("name"), "export")); err != nil {
		return err
	}
	return s.apiDrift(c)
}
