package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/terminal"
)

func newListCommand() *cobra.Command {
	var from source
	cmd := &cobra.Command{
		Use:        "list",
		SuggestFor: []string{"ls", "get", "workloads", "list-workloads"},
		Short:      "List the workloads, their images and their state",
		Long: `List every workload with its images, its automation and its lock.

Files that cannot be read follow as problems, each with its line and cause.
They do not change the exit status.`,
		Example: `  intact list
  intact list -C clusters/production
  intact list --json | jq -r '.workloads[] | select(.locked) | .id'
  intact list --server http://127.0.0.1:8080`,
		Args: cobra.NoArgs,
		RunE: from.runE(func(cmd *cobra.Command, _ []string) error {
			list, err := from.workloads(cmd.Context())
			if err != nil {
				return err
			}
			return show(cmd, from.json, list, (*terminal.Printer).Workloads)
		}),
	}
	from.addFolderFlag(cmd)
	from.addServerFlags(cmd)
	return cmd
}

func (s *source) workloads(ctx context.Context) (api.WorkloadList, error) {
	if s.server != "" {
		client, err := s.client()
		if err != nil {
			return api.WorkloadList{}, err
		}
		return client.Workloads(ctx)
	}
	dir, err := s.folder()
	if err != nil {
		return api.WorkloadList{}, err
	}
	index, err := dir.Index(ctx)
	if err != nil {
		return api.WorkloadList{}, err
	}
	return api.NewWorkloadList(dir.Repository(), index.Workloads, index.Problems), nil
}
