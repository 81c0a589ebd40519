package main

import (
	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/model"
	"github.com/intact/intact/internal/op"
)

func newSetChartCommand() *cobra.Command {
	operation := op.Step{Action: model.ActionSetChart}
	var chosen targets
	cmd := &cobra.Command{
		Use:        "set-chart --workload ID --version VERSION",
		SuggestFor: []string{"chart", "upgrade"},
		Short:      "Release a version of a Helm chart",
		Long: `Set the chart version of a HelmRelease, an Argo CD Application or a dependency in
a Chart.yaml, changing only the bytes of the version.

It is changed where it stands: in the release, in the OCIRepository or HelmChart
that the release names, or in the Chart.yaml of a chart in this repository.
Where an OCIRepository pins a digest, give both: VERSION@sha256:DIGEST.`,
		Example: `  intact set-chart --workload shop:helmrelease/cache --version 3.10.0
  intact set-chart -w helmrelease/cache --version 3.10.0 --env staging --dry-run
  intact set-chart -w file:charts/shop/Chart.yaml --chart redis --version 20.1.0`,
		Args: takesNoWorkload,
	}
	cmd.Flags().StringVar(&operation.Version, "version", "", "the new `version`, like 3.10.0, or a range where the release takes one")
	cmd.Flags().StringVar(&operation.Chart, "chart", "", "the chart's `name` or alias, if the workload has several")
	cmd.Flags().BoolVarP(&operation.Force, "force", "f", false, "go ahead in spite of a lock, a freeze or a closed window; a lock stays")
	must(cmd.MarkFlagRequired("version"))
	chosen.addFlags(cmd)
	return operate(cmd, func([]string) ([]op.Step, error) { return chosen.each(operation) })
}
