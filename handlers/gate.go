package handlers

import (
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/intact/intact/static"
	"github.com/intact/intact/web"
)

// A start that ends within this time shows no page of its own.
const briefStart = time.Second

// Gate answers from the moment that the port is open. Until the dashboard exists it
// shows a browser what the start is waiting for, and keeps every other request waiting.
type Gate struct {
	began     time.Time
	step      atomic.Pointer[string]
	starting  *echo.Echo
	opened    chan struct{}
	dashboard http.Handler
}

// NewGate returns a gate that is shut.
func NewGate() *Gate {
	g := &Gate{began: time.Now(), starting: echo.New(), opened: make(chan struct{})}
	g.Doing("")
	g.starting.Use(secureHeaders)
	routeAssets(g.starting)
	g.starting.GET("/*", g.showStarting)
	return g
}

// Doing names the step under way. Anybody who reaches the port can read it.
func (g *Gate) Doing(step string) { g.step.Store(&step) }

// Open hands all requests to the dashboard, those that wait too. It is called once.
func (g *Gate) Open(dashboard http.Handler) {
	g.dashboard = dashboard
	close(g.opened)
}

func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case <-g.opened:
		g.dashboard.ServeHTTP(w, r)
	default:
		g.serveWhileShut(w, r)
	}
}

func (g *Gate) serveWhileShut(w http.ResponseWriter, r *http.Request) {
	var patience <-chan time.Time
	if r.Method == http.MethodGet && (isNavigation(r) || strings.HasPrefix(r.URL.Path, static.Prefix)) {
		patience = time.After(time.Until(g.began.Add(briefStart)))
	}
	select {
	case <-g.opened:
		renewReadDeadline(w, r)
		g.dashboard.ServeHTTP(w, r)
	case <-patience:
		g.starting.ServeHTTP(w, r)
	case <-r.Context().Done():
	}
}

// renewReadDeadline keeps the wait from counting against the time that a body may take.
func renewReadDeadline(w http.ResponseWriter, r *http.Request) {
	if server, ok := r.Context().Value(http.ServerContextKey).(*http.Server); ok && server.ReadTimeout > 0 && r.Body != http.NoBody {
		// It fails only on a closed connection, as reading then will.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(server.ReadTimeout))
	}
}

// isNavigation takes two headers, since browsers send the first only to HTTPS and localhost.
func isNavigation(r *http.Request) bool {
	return r.Header.Get("Sec-Fetch-Mode") == "navigate" || r.Header.Get("Upgrade-Insecure-Requests") != ""
}

func (g *Gate) showStarting(c echo.Context) error {
	c.Response().Header().Set("Refresh", "1")
	page := web.Starting(*g.step.Load(), time.Since(g.began).Round(time.Second))
	return writePage(c, http.StatusServiceUnavailable, web.RequestInfo{Theme: cookieValue(c, themeCookie)}, page)
}
