package handlers

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/auth"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/store"
	"github.com/intact/intact/web"
)

const (
	sessionCookie = "intact_session"
	// signInCookie keeps the verifier, and the page to return to, while a browser is at the provider.
	signInCookie   = "intact_sign_in"
	signInLifetime = 15 * time.Minute
	// returnCookie keeps the page to return to while a person looks for the admin link, or outstays signInCookie.
	returnCookie   = "intact_return"
	returnLifetime = time.Hour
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
		if isPoll(c) {
			c.SetRequest(c.Request().WithContext(change.InBackground(c.Request().Context())))
		}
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
			return echo.NewHTTPError(http.StatusUnauthorized, "your session has ended; sign in again")
		}
		back := requestedPage(c)
		// A browser also asks for what is no page, such as an icon.
		if !strings.HasSuffix(c.Path(), "*") {
			s.setCookie(c, returnCookie, url.QueryEscape(back), returnLifetime)
		}
		return s.csrf()(func(c echo.Context) error {
			return s.render(c, http.StatusUnauthorized, web.SignIn(s.auth.Method(), back, web.FormError{}))
		})(c)
	}
}

// isPoll recognises what an open page reads by itself. A token's request never counts, nor one that could change anything.
func isPoll(c echo.Context) bool {
	return c.Request().Method == http.MethodGet && !isAPI(c) && !strings.HasPrefix(sessionSecret(c), store.TokenPrefix) &&
		slices.Contains(web.PollerIDs, c.Request().Header.Get("HX-Trigger"))
}

// pageBeforeSignIn is the last page that asked this browser to sign in.
func pageBeforeSignIn(c echo.Context) string {
	back, _ := url.QueryUnescape(cookieValue(c, returnCookie))
	return ownPage(back)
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
	case c.QueryParam("logged") != "":
		return s.render(c, http.StatusOK, web.SignIn(s.auth.Method(), "/", web.FormError{Message: "a new link is in the log", Informational: true}))
	case link == "":
		return s.render(c, http.StatusOK, web.SignIn(s.auth.Method(), "/", web.FormError{}))
	default:
		session, err := s.auth.RedeemLink(c.Request(), link)
		return s.admit(c, session, pageBeforeSignIn(c), err)
	}
}

// admit ends a sign-in, well or badly.
func (s *Server) admit(c echo.Context, session, back string, err error) error {
	if err != nil {
		status, formError := s.formError(c, err)
		return s.render(c, status, web.SignIn(s.auth.Method(), back, formError))
	}
	s.setCookie(c, sessionCookie, session, s.auth.SessionLifetime())
	s.setCookie(c, returnCookie, "", -time.Second)
	return c.Redirect(http.StatusSeeOther, back)
}

// goToProvider is reached by a link: the pages' policy lets no form lead to another site.
func (s *Server) goToProvider(c echo.Context) error {
	if s.auth.Method() != auth.OIDC {
		// The page itself says how to sign in.
		return c.Redirect(http.StatusSeeOther, backTo(c))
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
	return s.admit(c, session, ownPage(cmp.Or(kept.Get("back"), pageBeforeSignIn(c))), err)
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
	return c.Redirect(http.StatusSeeOther, "/login?logged=true")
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
