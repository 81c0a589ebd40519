package handlers

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/web"
)

// currentPage is an address to come back to by GET, without the repository's prefix. For a form it is the page that has the form.
func currentPage(c echo.Context) string {
	section, _, _ := strings.Cut(strings.TrimPrefix(c.Path(), "/"), "/")
	switch {
	case section == "login" || section == "logout":
		return "/"
	case c.Request().Method == http.MethodGet || section == "tags" || section == "drift":
		return ownPage(c.Request().URL.RequestURI())
	case section == "changes" && c.Param("id") != "":
		return web.ChangeURL(c.Param("id"))
	case section == "account" || section == "audit" || section == "inbox":
		return "/" + section
	}
	from, err := url.Parse(c.Request().Referer())
	if err != nil {
		return "/"
	}
	// Without script, a prompt is the answer to a form, at an address that takes no GET.
	if _, from.Path, _ = cutRepository(from.Path); from.Path == "/changes" {
		return "/"
	}
	return ownPage(from.RequestURI())
}

// requestedPage is [currentPage] under the repository that the request named.
func requestedPage(c echo.Context) string {
	if name, _ := c.Get(namedContextKey).(string); name != "" {
		return web.RepositoryPrefix + url.PathEscape(name) + currentPage(c)
	}
	return currentPage(c)
}

// backTo is the page that a form wants to return to.
func backTo(c echo.Context) string { return ownPage(c.FormValue("back")) }

// ownPage keeps a redirect on this site.
func ownPage(back string) string {
	if !strings.HasPrefix(back, "/") || strings.HasPrefix(back, "//") || strings.ContainsAny(back, "\\\t\r\n") {
		return "/"
	}
	return back
}
