package handlers

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/store"
	"github.com/intact/intact/web"
)

func (s *Server) showAccount(c echo.Context) error {
	return s.renderAccount(c, web.AccountPage{}, nil)
}

func (s *Server) renderAccount(c echo.Context, page web.AccountPage, failure error) (err error) {
	status := http.StatusOK
	if failure != nil {
		status, page.FormError = s.formError(c, failure)
	}
	page.Actor, page.ServerURL, page.Nonce = actor(c), s.publicURL.String(), rand.Text()
	if page.Tokens, err = s.auth.Tokens(c.Request().Context(), actor(c)); err != nil {
		return err
	}
	return s.render(c, status, web.Account(page))
}

// createToken answers with the page itself: the secret is shown once, and is in no address.
// Each showing of the form has a nonce, so the same fields again are a reload or a double click.
func (s *Server) createToken(c echo.Context) error {
	form, err := bind[web.TokenForm](c)
	if err != nil {
		return err
	}
	list := func(text string) []string {
		return slices.Collect(strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")))
	}
	token, err := s.newToken(c, api.TokenRequest{Name: form.Name, Days: form.Days, Grant: access.Grant{
		Role: access.Role(form.Role), Repositories: list(form.Repositories), Paths: list(form.Paths), Namespaces: list(form.Namespaces),
	}}, c.Request().PostForm.Encode())
	if errors.Is(err, store.ErrTokenIDUsed) {
		return s.renderAccount(c, web.AccountPage{Repeated: true}, nil)
	}
	if err != nil {
		return s.renderAccount(c, web.AccountPage{Form: form}, err)
	}
	return s.renderAccount(c, web.AccountPage{Created: &token}, nil)
}

// newToken refuses a token that could reach nothing, as after a slip in a repository's name.
func (s *Server) newToken(c echo.Context, request api.TokenRequest, key string) (api.Token, error) {
	var known []string
	for _, r := range s.visible(c) {
		known = append(known, r.name())
	}
	for _, name := range request.Repositories {
		if !slices.Contains(known, name) {
			return api.Token{}, &model.Refusal{Reason: model.ReasonInvalid, Message: fmt.Sprintf("you have no role in a repository named %q; pick %s", name, strings.Join(known, " or "))}
		}
	}
	return s.auth.CreateToken(c.Request().Context(), actor(c), request, key)
}

func (s *Server) revokeToken(c echo.Context) error {
	if _, err := s.auth.RevokeToken(c.Request().Context(), actor(c), c.Param("token")); err != nil {
		return s.renderAccount(c, web.AccountPage{}, err)
	}
	return s.redirect(c, "/account")
}

func (s *Server) apiAccount(c echo.Context) error {
	return c.JSON(http.StatusOK, presentAccount(actor(c)))
}

func (s *Server) apiTokens(c echo.Context) error {
	tokens, err := s.auth.Tokens(c.Request().Context(), actor(c))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, api.TokenList{Tokens: tokens})
}

func (s *Server) apiCreateToken(c echo.Context) error {
	request, err := readJSON[api.TokenRequest](c)
	if err != nil {
		return err
	}
	token, err := s.newToken(c, request, rand.Text())
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, token)
}

func (s *Server) apiRevokeToken(c echo.Context) error {
	token, err := s.auth.RevokeToken(c.Request().Context(), actor(c), c.Param("token"))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, token)
}
