package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
)

// describeAPI needs no sign-in: the description is the same on every server.
func describeAPI(c echo.Context) error {
	return c.Blob(http.StatusOK, "application/yaml", []byte(api.OpenAPI))
}
