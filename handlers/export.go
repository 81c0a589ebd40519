package handlers

import (
	"encoding/csv"
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/internal/api"
)

func (s *Server) exportJSONLines(c echo.Context) error {
	encoder := json.NewEncoder(c.Response())
	return s.export(c, "intact-audit.jsonl", "application/jsonl", func(event api.Event) error { return encoder.Encode(event) })
}

func (s *Server) exportCSV(c echo.Context) error {
	// The writer buffers, so an early failure can still be answered as one.
	table := csv.NewWriter(c.Response())
	if err := table.Write([]string{
		"id", "time", "actor", "action", "change", "state", "commit", "repository", "summary", "message",
		"reason", "detail", "workloads", "files", "losses", "loss_accepted", "previous_hash", "hash",
	}); err != nil {
		return err
	}
	err := s.export(c, "intact-audit.csv", "text/csv; charset=utf-8", func(e api.Event) error {
		row := []string{
			strconv.FormatInt(e.ID, 10), e.Time.Format(time.RFC3339Nano), e.Actor, e.Action, e.Change, string(e.State),
			e.Commit, e.Repository, e.Summary, e.Message, e.Reason, e.Detail, strings.Join(e.Workloads, "\n"),
			strings.Join(e.Files, "\n"), strconv.Itoa(e.Losses), strconv.FormatBool(e.LossAccepted), e.PreviousHash, e.Hash,
		}
		for i, cell := range row {
			row[i] = asText(cell)
		}
		return table.Write(row)
	})
	if err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}

// asText keeps a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	if start := strings.TrimLeft(cell, " \n"); start != "" && strings.ContainsRune("=+-@\t\r", rune(start[0])) {
		return "'" + cell
	}
	return cell
}

func (s *Server) export(c echo.Context, name, contentType string, write func(api.Event) error) error {
	_, filter, err := s.eventFilter(c)
	if err != nil {
		return err
	}
	offerDownload(c, name, contentType)
	for event, err := range s.store.AllEvents(c.Request().Context(), filter) {
		if err == nil {
			err = write(presentEvent(event))
		}
		if err != nil && c.Response().Committed {
			// Dropping the connection keeps a cut export from passing for a whole one.
			s.log.WarnContext(c.Request().Context(), "an export was cut short", "error", err)
			panic(http.ErrAbortHandler)
		}
		if err != nil {
			c.Response().Header().Del(echo.HeaderContentDisposition)
			c.Response().Header().Del(echo.HeaderContentType)
			return err
		}
	}
	return nil
}

func offerDownload(c echo.Context, name, contentType string) {
	header := c.Response().Header()
	header.Set(echo.HeaderContentType, contentType)
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func sendPatch(c echo.Context, changeID string, patch []byte) error {
	const contentType = "text/x-diff; charset=utf-8"
	offerDownload(c, "intact-"+changeID+".patch", contentType)
	return c.Blob(http.StatusOK, contentType, patch)
}
