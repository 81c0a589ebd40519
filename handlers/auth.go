package handlers

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/store"
	"github.com/intact/intact/web"
)

const (
	adminName       = "admin"
	sessionCookie   = "intact_session"
	sessionLifetime = 30 * 24 * time.Hour
	linkLifetime    = time.Hour
	// Anyone may ask for a link to be logged, so the log must not be floodable.
	secondsBetweenLinks = 10

	actorContextKey = "actor"
)

var errSpentLink = echo.NewHTTPError(http.StatusUnauthorized, "this link has been used or has expired")

// LogAdminLink writes a new one-time sign-in link to the log.
func (s *Server) LogAdminLink(ctx context.Context) error {
	secret, err := s.store.CreateLink(ctx, adminName, linkLifetime)
	if err != nil {
		return err
	}
	link := s.publicURL.JoinPath("login")
	link.RawQuery = url.Values{"token": {secret}}.Encode()
	s.log.Info("Sign in with this one-time admin link, within an hour: " + link.String() + " ")
	return nil
}

func (s *Server) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if s.localUser != nil {
			c.Set(actorContextKey, *s.localUser)
			return next(c)
		}
		user, err := s.store.SessionUser(c.Request().Context(), sessionSecret(c))
		switch {
		case err == nil:
			c.Set(actorContextKey, change.Actor{Name: user, Email: user + "@intact.invalid"})
			return next(c)
		case !errors.Is(err, store.ErrNotFound):
			return err
		case isAPI(c):
			return echo.NewHTTPError(http.StatusUnauthorized, "this server needs a token; get one with `intact login LINK`, from the admin link in its log")
		case isHTMX(c):
			return echo.NewHTTPError(http.StatusUnauthorized, "your session has ended; sign in again in another tab, then try again here")
		}
		return s.csrf()(func(c echo.Context) error {
			return s.render(c, http.StatusUnauthorized, web.SignIn(web.Setback{}))
		})(c)
	}
}

func sessionSecret(c echo.Context) string {
	if token, ok := strings.CutPrefix(c.Request().Header.Get(echo.HeaderAuthorization), "Bearer "); ok {
		return token
	}
	return cookieValue(c, sessionCookie)
}

// actor is the zero value on a route that needs no sign-in.
func actor(c echo.Context) change.Actor {
	person, _ := c.Get(actorContextKey).(change.Actor)
	return person
}

func (s *Server) redeem(c echo.Context, link string) (session string, err error) {
	session, err = s.store.RedeemLink(c.Request().Context(), link, sessionLifetime)
	if errors.Is(err, store.ErrNotFound) {
		return "", errSpentLink
	}
	return session, err
}

func (s *Server) signIn(c echo.Context) error {
	if s.localUser != nil {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	link := c.QueryParam("token")
	if link == "" {
		return s.render(c, http.StatusOK, web.SignIn(web.Setback{}))
	}
	session, err := s.redeem(c, link)
	if err != nil {
		status, setback := s.setback(c, err)
		return s.render(c, status, web.SignIn(setback))
	}
	s.setCookie(c, sessionCookie, session, sessionLifetime)
	return c.Redirect(http.StatusSeeOther, "/")
}

func (s *Server) requestLink(c echo.Context) error {
	if s.localUser != nil {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	last, now := s.lastLink.Load(), time.Now().Unix()
	if now-last < secondsBetweenLinks || !s.lastLink.CompareAndSwap(last, now) {
		return s.render(c, http.StatusTooManyRequests, web.SignIn(web.Setback{Message: "a link was written a moment ago; use that one, or wait ten seconds"}))
	}
	if err := s.LogAdminLink(c.Request().Context()); err != nil {
		return err
	}
	return s.render(c, http.StatusOK, web.SignIn(web.Setback{Message: "a new link is in the log", Harmless: true}))
}

func (s *Server) signOut(c echo.Context) error {
	if err := s.store.EndSession(c.Request().Context(), sessionSecret(c)); err != nil {
		return err
	}
	s.setCookie(c, sessionCookie, "", -time.Second)
	return c.Redirect(http.StatusSeeOther, "/login")
}

func (s *Server) apiSignIn(c echo.Context) error {
	request, err := readJSON[api.SignIn](c)
	if err != nil {
		return err
	}
	token, err := s.redeem(c, request.Link)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, api.Session{Token: token})
}
