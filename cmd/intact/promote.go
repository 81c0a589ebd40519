package main

import (
	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/change"
	"github.com/intact/intact/internal/folder"
	"github.com/intact/intact/internal/overlay"
)

func newPromoteCommand() *cobra.Command {
	var options changeOptions
	var promotion overlay.Promotion
	var chosen targets
	cmd := &cobra.Command{
		Use:   "promote --from ENV --to ENV [--workload ID]",
		Short: "Give one environment the versions that another runs",
		Long: `Give workloads in one environment the image versions that they have in another.
Each edit goes to the line that decides the version, or, if other environments
share that line, to an override in the environment's own overlay.

Without --workload, all that differ are promoted, and locked ones are skipped and
listed. With it, a lock refuses the whole change.`,
		Example: `  intact promote --from staging --to production --dry-run
  intact promote --from staging --to production --workload deployment/reviews`,
		Args: takesNoWorkload,
		RunE: options.runE(func(cmd *cobra.Command, _ []string) (err error) {
			if chosen.given() {
				if promotion.Workloads, err = chosen.list(); err != nil {
					return err
				}
			}
			request := change.Request{Promote: &promotion}
			if options.server != "" {
				return options.submit(cmd, request)
			}
			options.environment = promotion.To
			return options.writeInPlace(cmd, request, change.ActionPromote, func(dir *folder.Folder) (*folder.Plan, error) {
				return dir.Promote(cmd.Context(), promotion)
			})
		}),
	}
	cmd.Flags().StringVar(&promotion.From, "from", "", "the `environment` whose versions are taken")
	cmd.Flags().StringVar(&promotion.To, "to", "", "the `environment` that gets them")
	cmd.Flags().BoolVar(&promotion.Force, "force", false, "change images in spite of a lock, a freeze or a closed window")
	must(cmd.MarkFlagRequired("from"))
	must(cmd.MarkFlagRequired("to"))
	chosen.addNameFlags(cmd)
	options.addFlags(cmd)
	return cmd
}
