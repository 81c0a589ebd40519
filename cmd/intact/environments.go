package main

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/manifest"
	"github.com/intact/intact/internal/overlay"
	"github.com/intact/intact/internal/policy"
	"github.com/intact/intact/internal/terminal"
)

var errEnvironmentOnServer = usagef(`environments are read from a folder; leave out --server (or INTACT_SERVER)`)

// environmentOptions aim a change at one environment.
type environmentOptions struct {
	environment string
	override    bool
}

func (o *environmentOptions) addEnvironmentFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.environment, "env", "", "change the environment of this `name` and no other; 'intact environments' lists them")
	cmd.Flags().BoolVar(&o.override, "override", false, "with --env, add to the environment's own overlay if the line to edit is shared")
}

func newEnvironmentsCommand() *cobra.Command {
	var from source
	cmd := &cobra.Command{
		Use:     "environments",
		Aliases: []string{"envs"},
		Short:   "List the environments, and the version that each one runs",
		Long: `Render each environment with kustomize, and show which version of every workload
it runs and where it is behind the environment before it.

Roots that do not build follow as problems. They do not change the exit status.`,
		Example: `  intact environments
  intact environments --json | jq '.matrix.rows[] | select(any(.cells[]; .behind))'`,
		Args: cobra.NoArgs,
		RunE: from.runE(func(cmd *cobra.Command, _ []string) error {
			state, _, err := from.state(cmd.Context())
			if err != nil {
				return err
			}
			return show(cmd, from.json, api.EnvironmentList{State: state, Matrix: state.Matrix()}, (*terminal.Printer).Environments)
		}),
	}
	from.addFolderFlag(cmd)
	from.addServerFlags(cmd)
	return cmd
}

func (s *source) state(ctx context.Context, names ...string) (state *overlay.State, repository string, err error) {
	if s.server != "" {
		return nil, "", errEnvironmentOnServer
	}
	dir, err := s.folder()
	if err != nil {
		return nil, "", err
	}
	environments, err := dir.Environments(ctx)
	if err != nil {
		return nil, "", err
	}
	state, err = environments.State(ctx, names...)
	return state, dir.Repository(), err
}

// workloadsIn lists the workloads as an environment gets them or, with none, as the files have them.
func (s *source) workloadsIn(ctx context.Context, environment string) (api.WorkloadList, error) {
	if environment == "" {
		return s.workloads(ctx)
	}
	state, repository, err := s.state(ctx, environment)
	if err != nil {
		return api.WorkloadList{}, err
	}
	return api.NewRenderedWorkloadList(repository, state), nil
}

// judgeEffect renders what a plan does, and holds it to the locks and the calendar where only rendering shows a release.
func (o *changeOptions) judgeEffect(ctx context.Context, request change.Request, plan *folder.Plan) (*overlay.Effect, error) {
	effect, err := plan.Effect(ctx, o.environment)
	if effect == nil {
		return nil, err
	}
	if request.Force || slices.ContainsFunc(request.Operations, func(op manifest.Operation) bool { return op.Force }) {
		if !slices.ContainsFunc(plan.Cautions, func(c manifest.Caution) bool { return c.Kind == manifest.CautionForced }) {
			for _, lock := range effect.Locks {
				plan.Cautions = append(plan.Cautions, manifest.Caution{Kind: manifest.CautionForced, Text: lock.String() + "; the lock is overridden, and stays."})
			}
		}
		return effect, nil
	}
	return effect, cmp.Or(effect.CheckLocks(), o.checkReleases(ctx, effect.Releases))
}

func (s *source) checkReleases(ctx context.Context, files []string) error {
	root, _, err := s.checkout()
	if err != nil {
		return err
	}
	tree := manifest.Dir(root)
	if _, err := tree.Read(manifest.SettingsFile); err != nil {
		return nil //nolint:nilerr // with no settings there is no calendar, and checkCalendar has judged ones that cannot be read
	}
	settings, err := indexFiles(ctx, tree.Read, manifest.SettingsFile)
	if err != nil {
		return err
	}
	for _, file := range files {
		if why, _ := policy.Closed(settings, file, time.Now()); why != "" {
			return &manifest.Error{Reason: change.ReasonFrozen, File: file, Message: strings.TrimSuffix(why, ".") + "; wait, or use --force"}
		}
	}
	return nil
}
