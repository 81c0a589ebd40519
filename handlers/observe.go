package handlers

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"golang.org/x/time/rate"

	"github.com/intact/intact/internal/telemetry"
)

const (
	maxRequestIDLength = 64
	// A page load or a script may send this many seconds' worth of requests at once.
	burstSeconds = 10
)

// observe gives a request its ID, and logs and measures it. The query is never logged: a sign-in has its secret there.
func (s *Server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		began, request := time.Now(), c.Request()
		id := request.Header.Get(echo.HeaderXRequestID)
		if id == "" || len(id) > maxRequestIDLength || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' }) {
			id = strings.ToLower(rand.Text()[:16])
		}
		ctx := telemetry.WithRequestID(request.Context(), id)
		c.SetRequest(request.WithContext(ctx))
		c.Response().Header().Set(echo.HeaderXRequestID, id)
		if err := next(c); err != nil {
			c.Error(err)
		}
		status, took, level, method := c.Response().Status, time.Since(began), slog.LevelInfo, request.Method
		if method == http.MethodGet && status != http.StatusForbidden && status != http.StatusInternalServerError || status == http.StatusTooManyRequests {
			level = slog.LevelDebug
		}
		if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodDelete}, method) {
			method = "other"
		}
		s.metrics.ObserveRequest(method, c.Path(), status, took)
		s.log.Log(ctx, level, "request", "method", method, "path", fmt.Sprintf("%.200s", request.URL.Path), "status", status, "duration", took.Round(time.Microsecond), "user", actor(c).Name)
		return nil
	}
}

// newLimiter is nil for no limit.
func newLimiter(perSecond int) *middleware.RateLimiterMemoryStore {
	if perSecond <= 0 {
		return nil
	}
	return middleware.NewRateLimiterMemoryStoreWithConfig(middleware.RateLimiterMemoryStoreConfig{Rate: rate.Limit(perSecond), Burst: perSecond * burstSeconds})
}

// checkRate gives each person and each token an allowance, and strangers one for each address.
func (s *Server) checkRate(c echo.Context) error {
	if s.limiter == nil {
		return nil
	}
	if allowed, _ := s.limiter.Allow(cmp.Or(actor(c).ID, c.RealIP()) + " " + actor(c).Token); allowed {
		return nil
	}
	c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	return echo.NewHTTPError(http.StatusTooManyRequests, "too many requests; wait a second, or start Intact with a higher --rate-limit")
}

func (s *Server) limitRate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := s.checkRate(c); err != nil {
			return err
		}
		return next(c)
	}
}
