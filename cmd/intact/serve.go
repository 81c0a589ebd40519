package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/intact/intact/handlers"
	"github.com/intact/intact/internal/automation"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/cluster"
	"github.com/intact/intact/internal/demo"
	"github.com/intact/intact/internal/gitrepo"
	"github.com/intact/intact/internal/history"
	"github.com/intact/intact/internal/live"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/postgres"
	"github.com/intact/intact/internal/registry"
	"github.com/intact/intact/store"
)

const (
	minPollInterval = 100 * time.Millisecond
	// A commit that outlasts this is settled at the next start.
	drainTimeout = 20 * time.Second
)

var automationModes = []string{"review", "commit", "off"}

type serveOptions struct {
	repo, branch  string
	demo          bool
	listen        string
	publicURL     string
	dataDir       string
	databaseURL   string
	automation    string
	pollInterval  time.Duration
	registry      registry.Config
	webhookSecret string
	cluster       cluster.Config
}

func newServeCommand() *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the dashboard and the API",
		Long: `Run the dashboard and the API for one branch of a git repository.

On loopback, every visitor is you. On any other address, the way in is a one-time
admin link in the log. Without --database-url, Intact runs a Postgres of its own.`,
		Example: `  intact serve --demo
  intact serve --repo git@git.example.com:platform/fleet.git --branch main
  intact serve --repo .`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := options.validate(); err != nil {
				return err
			}
			err := serve(cmd.Context(), options, cmd.OutOrStdout(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
			if cmd.Context().Err() != nil && errors.Is(err, context.Canceled) {
				return nil
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.repo, "repo", "", "the repository: a `URL`, a bare repository or a checkout")
	flags.StringVar(&options.branch, "branch", "", "the branch (default: the repository's own default)")
	flags.BoolVar(&options.demo, "demo", false, "serve an example repository")
	flags.StringVar(&options.listen, "listen", "127.0.0.1:8080", "the `address` to listen on")
	flags.StringVar(&options.publicURL, "public-url", "", "the `URL` at which people reach the dashboard, if that is not the listening address")
	flags.StringVar(&options.dataDir, "data-dir", "", "the `folder` for the clone and the built-in Postgres (default: your data folder)")
	flags.StringVar(&options.databaseURL, "database-url", "", "the `URL` of a Postgres database to use instead of the built-in one")
	flags.StringVar(&options.automation, "automation", "review", "what to do with a new image: review (wait in the inbox), commit, or off (scan nothing)")
	flags.DurationVar(&options.pollInterval, "poll-interval", time.Minute, "how often to fetch the branch and scan the registries")
	flags.StringVar(&options.webhookSecret, "webhook-secret", "", "the `secret` that calls to /hooks must know (default: refuse them all)")
	flags.StringVar(&options.cluster.Kubeconfig, "kubeconfig", "", "a kubeconfig `file`: compare git with this cluster, which is only read")
	flags.StringVar(&options.cluster.Context, "kube-context", "", "the kubeconfig's context (default: its current one)")
	flags.BoolVar(&options.cluster.InCluster, "in-cluster", false, "compare git with the cluster that Intact runs in")
	addRegistryFlags(flags, &options.registry)
	return cmd
}

func (o serveOptions) validate() error {
	switch {
	case o.demo && o.repo != "":
		return usagef("--demo brings its own repository; leave out --repo (or INTACT_REPO)")
	case !o.demo && o.repo == "":
		return usagef("name a repository with --repo URL or --repo PATH, or try --demo")
	case !slices.Contains(automationModes, o.automation):
		return usagef("--automation is review, commit or off, not %q", o.automation)
	case o.pollInterval < minPollInterval:
		return usagef("--poll-interval must be at least %s", minPollInterval)
	}
	if _, _, err := net.SplitHostPort(o.listen); err != nil {
		return usagef("--listen takes HOST:PORT, such as 127.0.0.1:8080, not %q", o.listen)
	}
	return nil
}

// serve takes the quick steps that can fail first, so that a typing error costs no wait.
func serve(ctx context.Context, options serveOptions, out io.Writer, log *slog.Logger) (err error) {
	listener, err := net.Listen("tcp", options.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	access, err := newAccess(ctx, listener.Addr().(*net.TCPAddr), options.publicURL)
	if err != nil {
		return err
	}
	if err := options.prepareFolders(ctx); err != nil {
		return err
	}
	var publish handlers.Publisher
	if options.demo {
		images, err := demo.StartRegistry(options.dataDir)
		if err != nil {
			return err
		}
		defer images.Close()
		options.registry.Routes, publish = images.Routes(), images.Publish
	}
	registries, err := registry.New(options.registry)
	if err != nil {
		return err
	}
	var watched live.Cluster
	if options.cluster != (cluster.Config{}) {
		if watched, err = cluster.New(options.cluster); err != nil {
			return err
		}
	}
	git, err := gitrepo.Open(ctx, gitrepo.Config{Location: options.repo, Branch: options.branch, CacheDir: filepath.Join(options.dataDir, "clones")})
	if err != nil {
		return err
	}
	if options.databaseURL == "" {
		builtIn, startErr := postgres.Start(ctx, postgres.Options{DataDir: options.dataDir, Log: log})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, builtIn.Stop()) }()
		options.databaseURL = builtIn.URL()
	}
	db, err := store.Open(ctx, options.databaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	changes, err := change.NewService(ctx, db, git, log)
	if err != nil {
		return err
	}
	engine, err := automation.New(ctx, automation.Config{Changes: changes, Store: db, Registry: registries, Mode: policy.Mode(options.automation), Log: log})
	if err != nil {
		return err
	}
	watcher, tracker := history.NewWatcher(changes, db, log), live.NewTracker(changes, db, watched, log)
	if options.demo {
		if err := demo.UploadOnce(ctx, options.dataDir, tracker.Upload); err != nil {
			return err
		}
	}

	dashboard := handlers.New(handlers.Config{
		Changes: changes, Automation: engine, History: watcher, Live: tracker, Store: db, Log: log,
		PublicURL: access.url, LocalUser: access.localUser, WebhookSecret: options.webhookSecret, Publish: publish,
	})
	log.Info("serving", "repository", git.Location(), "branch", git.Branch(), "automation", options.automation, "data", options.dataDir)
	fmt.Fprintf(out, "Intact is running at %s\n", access.url)
	if access.localUser == nil {
		if err := dashboard.LogAdminLink(ctx); err != nil {
			return err
		}
	}

	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	background.Go(func() { changes.Run(ctx, options.pollInterval) })
	background.Go(func() { engine.Run(ctx, options.pollInterval) })
	background.Go(func() { watcher.Run(ctx) })
	background.Go(func() { tracker.Run(ctx, options.pollInterval) })
	return serveHTTP(ctx, listener, dashboard, log)
}

// prepareFolders settles the data folder. The demo has one of its own inside
// it, so that its history never mixes with a real repository's.
func (o *serveOptions) prepareFolders(ctx context.Context) (err error) {
	if o.dataDir == "" {
		if o.dataDir, err = postgres.DefaultDataDir(); err != nil {
			return err
		}
	}
	if o.dataDir, err = filepath.Abs(o.dataDir); err != nil || !o.demo {
		return err
	}
	o.dataDir = filepath.Join(o.dataDir, "demo")
	o.repo, err = demo.Ensure(ctx, o.dataDir)
	return err
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close()
	}
	return nil
}
