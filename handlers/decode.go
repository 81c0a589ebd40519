package handlers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/intact/intact/internal/change"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/access"
	"github.com/intact/intact/store"
)

// bind reads the query of a GET, or the form of a POST.
func bind[Fields any](c echo.Context) (Fields, error) {
	var fields Fields
	err := c.Bind(&fields)
	return fields, err
}

// readJSON refuses a field that it does not know, since a misspelt one would
// otherwise change what is committed. An empty body is an empty object.
func readJSON[Body any](c echo.Context) (Body, error) {
	var body Body
	request := c.Request()
	if request.ContentLength == 0 {
		return body, nil
	}
	if !strings.HasPrefix(request.Header.Get(echo.HeaderContentType), echo.MIMEApplicationJSON) {
		return body, echo.NewHTTPError(http.StatusUnsupportedMediaType, "send JSON, with Content-Type: application/json")
	}
	decoder := json.NewDecoder(request.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&body)
	if err == nil || errors.Is(err, io.EOF) {
		return body, nil
	}
	if isTooLarge(err) {
		return body, err
	}
	return body, badRequest("the body is not the JSON that this route takes: " + err.Error())
}

// fromJSON reads a form's field that a page filled with JSON.
func fromJSON[Value any](field string) (value Value, err error) {
	if err := json.Unmarshal([]byte(field), &value); err != nil {
		return value, badRequest("this form is not one of Intact's own: " + err.Error())
	}
	return value, nil
}

// numberParam reads a query parameter; one that is missing or malformed is 0.
func numberParam(c echo.Context, name string) int {
	number, _ := strconv.Atoi(c.QueryParam(name))
	return max(number, 0)
}

// strictNumberParam is for a number whose misreading would pass for an answer.
func strictNumberParam(c echo.Context, name string) (int, error) {
	number, err := strconv.Atoi(cmp.Or(c.QueryParam(name), "0"))
	if err != nil || number < 0 {
		return 0, badRequest(fmt.Sprintf("%s must be a whole number, not %q", name, c.QueryParam(name)))
	}
	return number, nil
}

// oneOf keeps a misspelt filter from reading as "nothing matches". An empty value passes.
func oneOf(name, value string, choices []string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return badRequest(fmt.Sprintf("%s is one of %s, not %q", name, strings.Join(choices, ", "), value))
}

func (s *Server) eventParam(c echo.Context) (store.Event, error) {
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64)
	event, err := s.store.Event(c.Request().Context(), id)
	if errors.Is(err, store.ErrNotFound) {
		return event, echo.NewHTTPError(http.StatusNotFound, "the audit log has no such entry")
	}
	if err == nil && !repo(c).SeesEvent(event) {
		return store.Event{}, repo(c).Changes.Refuse(c.Request().Context(), actor(c), actor(c).Forbidden(access.Viewer, "see every file of this entry"))
	}
	return event, err
}

// entryParam is eventParam for an answer that shows the preview or the patch.
func (s *Server) entryParam(c echo.Context) (change.Entry, error) {
	event, err := s.eventParam(c)
	if err != nil {
		return change.Entry{}, err
	}
	return repo(c).Entry(c.Request().Context(), event)
}
