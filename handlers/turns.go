package handlers

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/ctxsync"
)

// maxTurnWrite is how long a client that does not read its answer can hold up the others.
const maxTurnWrite = 30 * time.Second

// oneAtATime makes the requests of its routes take turns.
func oneAtATime() echo.MiddlewareFunc {
	turn := ctxsync.NewMutex()
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := turn.Lock(c.Request().Context()); err != nil {
				return err
			}
			defer turn.Unlock()
			c.Response().Before(func() { _ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Now().Add(maxTurnWrite)) })
			return next(c)
		}
	}
}
