// Package handlers serves the dashboard and the JSON API. A handler decodes a
// request, makes one call to the change service or the store, and renders.
//
// The package is the application's own, and no API for other programs.
package handlers

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/automation"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/history"
	"github.com/intact/intact/internal/live"
	"github.com/intact/intact/static"
	"github.com/intact/intact/store"
)

// Config is all that the handlers need.
type Config struct {
	Changes    *change.Service
	Automation *automation.Engine
	History    *history.Watcher
	Live       *live.Tracker
	Store      *store.Store
	Log        *slog.Logger
	// PublicURL is where people reach the dashboard. Its host is the only name,
	// besides localhost and IP addresses, that requests may carry.
	PublicURL *url.URL
	// LocalUser is who every visitor is. If nil, visitors need a one-time link.
	LocalUser *change.Actor
	// WebhookSecret is what webhook calls must know. If empty, all are refused.
	WebhookSecret string
	// Publish, in the demo only, pushes a new version of an image.
	Publish Publisher
}

// Publisher pushes a new version to an image repository, and returns its tag.
type Publisher func(ctx context.Context, repository string) (tag string, err error)

// Server is the dashboard as an [http.Handler].
type Server struct {
	http.Handler
	changes       *change.Service
	store         *store.Store
	log           *slog.Logger
	publicURL     *url.URL
	localUser     *change.Actor
	automation    *automation.Engine
	history       *history.Watcher
	live          *live.Tracker
	webhookSecret string
	publish       Publisher
	// lastLink is when a sign-in link was last logged, in Unix seconds.
	lastLink atomic.Int64
}

// New builds the routes.
func New(config Config) *Server {
	e := echo.New()
	s := &Server{
		Handler: e, changes: config.Changes, store: config.Store, log: config.Log,
		publicURL: config.PublicURL, localUser: config.LocalUser,
		automation: config.Automation, history: config.History, live: config.Live,
		webhookSecret: config.WebhookSecret, publish: config.Publish,
	}
	e.HTTPErrorHandler = s.handleError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: s.logPanic}),
		secureHeaders, s.checkHost, checkOrigin, limitBody)

	probes := []string{http.MethodGet, http.MethodHead}
	e.Match(probes, "/healthz", s.healthz)
	e.Match(probes, "/readyz", s.readyz)
	e.GET(static.Prefix+"*", echo.StaticDirectoryHandler(static.Files(), false), cacheForGood)
	e.POST(hooksPath, s.receiveHook)
	s.pageRoutes(e)
	s.apiRoutes(e.Group(api.Prefix))
	return s
}

func (s *Server) pageRoutes(e *echo.Echo) {
	open := s.csrf()
	e.GET("/login", s.signIn, open)
	e.POST("/login", s.requestLink, open)
	e.POST("/theme", s.switchTheme, open)

	pages := e.Group("", s.authenticate, open, s.noteActivity)
	pages.POST("/logout", s.signOut)
	pages.GET("/status", s.repositoryStatus)
	pages.POST("/fetch", s.fetchNow)
	pages.GET("/", s.listWorkloads, s.awaitIndex)
	pages.GET("/workload", s.showWorkload, s.awaitIndex)
	pages.GET("/images", s.listImages, s.awaitIndex)
	pages.GET("/tags", s.showTags, s.awaitIndex)
	pages.POST("/tags", s.readTags, s.awaitIndex)
	pages.GET("/inbox", s.showInbox, s.awaitIndex)
	pages.POST("/inbox/approve", s.approveAll)
	pages.POST("/inbox/:id/reject", s.rejectOffer)
	pages.POST("/demo/publish", s.publishVersion)
	pages.GET("/edit", s.editFile, s.awaitIndex)
	pages.GET("/changes/new", s.promptForChange)
	pages.POST("/changes", s.proposeChange)
	pages.GET("/changes/:id", s.showChange)
	pages.GET("/changes/:id/staleness", s.showStaleness)
	pages.POST("/changes/:id/commit", s.commitChange)
	pages.POST("/changes/:id/revise", s.reviseChange)
	pages.POST("/changes/:id/discard", s.discardChange)
	pages.GET("/damage", s.listDamage)
	pages.GET("/commits/:id", s.showCommit, s.awaitIndex)
	pages.GET("/drift", s.showDrift, s.awaitIndex)
	pages.POST("/drift", s.changeSources, s.awaitIndex)
	pages.GET("/audit", s.listEvents)
	pages.GET("/audit/:id", s.showEvent)
}

func (s *Server) apiRoutes(root *echo.Group) {
	root.POST("/sessions", s.apiSignIn)

	routes := root.Group("", s.authenticate)
	routes.GET("/workloads", s.apiWorkloads)
	routes.GET("/images", s.apiImages)
	routes.POST("/images", s.apiImages)
	routes.GET("/inbox", s.apiInbox)
	routes.POST("/inbox/approve", s.apiProposeInbox)
	routes.GET("/files", s.apiFile)
	routes.POST("/changes", s.apiPropose)
	routes.GET("/changes/:id", s.apiChange)
	routes.GET("/changes/:id/patch", s.apiChangePatch)
	routes.POST("/changes/:id/commit", s.apiCommit)
	routes.POST("/changes/:id/discard", s.apiDiscard)
	routes.GET("/damage", s.apiDamage)
	routes.GET("/commits/:id", s.apiDamagedCommit)
	routes.GET("/drift", s.apiDrift)
	routes.PUT("/drift", s.apiUploadExport)
	routes.DELETE("/drift", s.apiForgetExport)
	routes.GET("/audit", s.apiEvents)
	routes.GET("/audit.csv", s.exportCSV)
	routes.GET("/audit.jsonl", s.exportJSONLines)
	routes.GET("/audit/:id", s.apiEvent)
	routes.GET("/audit/:id/patch", s.apiEventPatch)
}

func (s *Server) healthz(c echo.Context) error { return c.String(http.StatusOK, "ok\n") }

func (s *Server) readyz(c echo.Context) error {
	if s.changes.View().Index == nil {
		return c.String(http.StatusServiceUnavailable, "the repository is not indexed yet\n")
	}
	if s.store.Ping(c.Request().Context()) != nil {
		return c.String(http.StatusServiceUnavailable, store.ErrUnavailable.Error()+"\n")
	}
	return c.String(http.StatusOK, "ready\n")
}
