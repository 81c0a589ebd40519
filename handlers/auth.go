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
	"github.com/intact/intact/internal/auth"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/web"
)

const (
	sessionCookie = "intact_session"
	// signInCookie keeps the verifier, and the page to return to, while a browser is at the provider.
	signInCookie   = "intact_sign_in"
	signInLifetime = 15 * time.Minute
	// Anyone may ask for a link to be logged, so the log must not be floodable.
	secondsBetweenLinks = 10

	actorContextKey = "actor"
)

// LogAdminLink writes a new one-time sign-in link to the log.
func (s *Server) LogAdminLink(ctx context.Context) error {
	secret, err := s.auth.CreateLink(ctx)
	if err != nil {
		return err
	}
	link := s.publicURL.JoinPath("login")
	link.RawQuery = url.Values{"token": {secret}}.Encode()
	s.log.InfoContext(ctx, "Sign in with this one-time admin link, within an hour: "+link.String()+" ")
	return nil
}

func (s *Server) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		person, err := s.auth.Identify(c.Request(), sessionSecret(c))
		c.Set(actorContextKey, person)
		if err := s.checkRate(c); err != nil {
			return err
		}
		switch {
		case err == nil:
			return next(c)
		case !errors.Is(err, auth.ErrSignedOut):
			return err
		case isAPI(c) && s.auth.Method() == auth.Link:
			return echo.NewHTTPError(http.StatusUnauthorized, "this server needs a token; get one with `intact login LINK`, from the admin link in its log")
		case isAPI(c):
			return echo.NewHTTPError(http.StatusUnauthorized, "this server needs a token that has not expired or been revoked; make one at "+s.publicURL.JoinPath("account").String())
		case isHTMX(c):
			return echo.NewHTTPError(http.StatusUnauthorized, "your session has ended; sign in again in another tab, then try again here")
		}
		back := "/"
		if c.Request().Method == http.MethodGet {
			back = c.Request().RequestURI
		}
		return s.csrf()(func(c echo.Context) error {
			return s.render(c, http.StatusUnauthorized, web.SignIn(s.auth.Method(), back, web.FormError{}))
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

func (s *Server) signIn(c echo.Context) error {
	switch link := c.QueryParam("token"); {
	case s.auth.Method() == auth.Local:
		return c.Redirect(http.StatusSeeOther, "/")
	case link == "":
		return s.render(c, http.StatusOK, web.SignIn(s.auth.Method(), "/", web.FormError{}))
	default:
		session, err := s.auth.RedeemLink(c.Request(), link)
		return s.admit(c, session, "/", err)
	}
}

// admit ends a sign-in, well or badly.
func (s *Server) admit(c echo.Context, session, back string, err error) error {
	if err != nil {
		status, formError := s.formError(c, err)
		return s.render(c, status, web.SignIn(s.auth.Method(), back, formError))
	}
	s.setCookie(c, sessionCookie, session, s.auth.SessionLifetime())
	return c.Redirect(http.StatusSeeOther, back)
}

// goToProvider is reached by a link: the pages' policy lets no form lead to another site.
func (s *Server) goToProvider(c echo.Context) error {
	if s.auth.Method() != auth.OIDC {
		return echo.ErrNotFound
	}
	address, verifier, err := s.auth.Begin(c.Request().Context())
	if err != nil {
		return s.admit(c, "", backTo(c), err)
	}
	s.setCookie(c, signInCookie, url.Values{"verifier": {verifier}, "back": {backTo(c)}}.Encode(), signInLifetime)
	return c.Redirect(http.StatusSeeOther, address)
}

func (s *Server) returnFromProvider(c echo.Context) error {
	if s.auth.Method() != auth.OIDC {
		return echo.ErrNotFound
	}
	kept, _ := url.ParseQuery(cookieValue(c, signInCookie))
	s.setCookie(c, signInCookie, "", -time.Second)
	session, err := s.auth.Finish(c.Request(), kept.Get("verifier"))
	return s.admit(c, session, ownPage(kept.Get("back")), err)
}

func (s *Server) requestLink(c echo.Context) error {
	if s.auth.Method() != auth.Link {
		return c.Redirect(http.StatusSeeOther, "/")
	}
	last, now := s.lastLink.Load(), time.Now().Unix()
	if now-last < secondsBetweenLinks || !s.lastLink.CompareAndSwap(last, now) {
		return s.render(c, http.StatusTooManyRequests, web.SignIn(auth.Link, "/", web.FormError{Message: "a link was written a moment ago; use that one, or wait ten seconds"}))
	}
	if err := s.LogAdminLink(c.Request().Context()); err != nil {
		return err
	}
	return s.render(c, http.StatusOK, web.SignIn(auth.Link, "/", web.FormError{Message: "a new link is in the log", Informational: true}))
}

func (s *Server) signOut(c echo.Context) error {
	if err := s.auth.SignOut(c.Request().Context(), actor(c), sessionSecret(c)); err != nil {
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
	token, err := s.auth.RedeemLink(c.Request(), request.Link)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, api.Session{Token: token})
}
