package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/snapshot"
	"github.com/intact/intact/internal/terminal"
)

// source is what a command works on, a folder or a server, and how it answers.
type source struct {
	directory     string
	server, token string
	repository    string
	json          bool
	cache         cacheOptions
	// progress is set once the command runs, unless a program reads its output.
	progress func(waited time.Duration)
}

func (s *source) addFolderFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&s.directory, "directory", "C", "", "work on the files under this `folder` (default: the current one)")
	must(cmd.MarkFlagDirname("directory"))
}

func (s *source) addServerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.server, "server", "", "work through the Intact server at this `URL`")
	flags.VarP((*tokenValue)(&s.token), "token", "t", "the server's `token`, from its Account page or 'intact login'; INTACT_TOKEN keeps it out of the process list")
	flags.StringVar(&s.repository, "repository", "", "with --server, the `name` of one of its repositories")
	flags.BoolVar(&s.json, "json", false, "print JSON")
	addAlias(flags, "url", "u", "server")
	addOutputFlag(flags)
}

func (s *source) folder() (*folder.Folder, error) {
	dir, err := folder.Open(s.directory)
	if err == nil {
		err = s.cache.attach(dir)
	}
	return dir, err
}

func (s *source) client() (*api.Client, error) {
	switch {
	case s.server == "":
		return nil, usagef("this command needs a server: give --server URL, or set INTACT_SERVER")
	case s.directory != "":
		return nil, usagef(`-C names a folder, and --server (or INTACT_SERVER) a server; drop one, or give --server ""`)
	}
	client, err := api.NewClient(s.server, s.token)
	if err != nil {
		return nil, usageError{err}
	}
	client.Repository, client.Progress = s.repository, s.progress
	return client, nil
}

// runE adapts a command's work, so that under --json a refusal is JSON too.
func (s *source) runE(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if !s.json {
			defer showProgress(cmd, firstProgress)()
			s.progress = func(waited time.Duration) {
				cmd.PrintErrf("Still waiting for the server, which may be rendering or waiting for git (%s)\n", waited.Round(time.Second))
			}
		}
		err := work(cmd, args)
		if _, misused := errors.AsType[usageError](err); err == nil || misused || !s.json {
			return err
		}
		return errors.Join(err, terminal.JSON(cmd.OutOrStdout(), failureOf(err), true))
	}
}

// failureOf words an error for the command line.
func failureOf(err error) api.Error {
	failure := api.Error{Code: "failed"}
	if answered, ok := errors.AsType[*api.Error](err); ok {
		failure = *answered
	} else if refused, ok := model.AsRefusal(err); ok {
		failure = api.NewError(refused)
	}
	failure.Message = terminal.Explain(err.Error(), failure.Remedy)
	return failure
}

// snapshot reads the checkout around the folder.
func (s *source) snapshot(ctx context.Context) (*folder.Folder, *snapshot.Snapshot, error) {
	dir, err := s.folder()
	if err != nil {
		return nil, nil, err
	}
	opened, err := dir.Snapshot(ctx)
	return dir, opened, err
}

// show prints a result: as JSON, or else by draw.
func show[T any](cmd *cobra.Command, asJSON bool, result T, draw func(*terminal.Printer, T)) error {
	if asJSON {
		return terminal.JSON(cmd.OutOrStdout(), result, true)
	}
	return say(cmd, func(p *terminal.Printer) { draw(p, result) })
}

func say(cmd *cobra.Command, draw func(*terminal.Printer)) error {
	printer := terminal.NewPrinter(cmd.OutOrStdout(), terminal.Detect(cmd.OutOrStdout()))
	draw(printer)
	return printer.Flush()
}

func warn(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("intact: warning:", terminal.Escape(fmt.Sprintf(format, args...)))
}

// must is for calls that fail only on a flag's name mistyped in this package.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
