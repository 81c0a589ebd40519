package handlers

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/web"
)

// noteAddress lets a page link to the other parts of its long lists. A form that is refused shows the page of the change that it acts on.
func noteAddress(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		path, _, hasID := strings.Cut(c.Path(), ":id")
		if hasID {
			path += url.PathEscape(c.Param("id"))
		}
		c.SetRequest(c.Request().WithContext(web.WithAddress(c.Request().Context(), path, c.QueryParams())))
		return next(c)
	}
}
