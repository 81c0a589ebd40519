package main

import (
	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/api"
	"github.com/intact/intact/internal/terminal"
)

func newImagesCommand() *cobra.Command {
	var from source
	var chosen targets
	var ask survey
	var noHeaders bool
	cmd := &cobra.Command{
		Use:     "images [--workload ID]",
		Aliases: []string{"list-images"},
		Short:   "Show newer tags, and why a container is not updating",
		Long: `Show each container's image, its newer tags, the tag that automation takes next,
and one sentence on why it is not updating.

Without --server, this asks the registries directly, with the credentials of
'docker login'. It keeps nothing, so a minimum age always counts from now.
With --server it shows what the server last saw, and --scan has it ask first.

A registry that cannot be read shows on its containers, and does not change the exit status.`,
		Example: `  intact images --workload shop:deployment/cart
  intact images --server http://127.0.0.1:8080 --namespace shop --limit 3
  intact images --server http://127.0.0.1:8080 --scan --json | jq -r '.containers[] | select(.newer > 0) | .workload'`,
		Args: takesNoWorkload,
		RunE: from.runE(func(cmd *cobra.Command, _ []string) (err error) {
			if chosen.given() {
				if ask.named, err = chosen.list(); err != nil {
					return err
				}
			}
			ask.namespace, ask.scan = chosen.namespace, ask.scan || from.server == ""
			found, err := from.standings(cmd.Context(), ask)
			if err != nil {
				return err
			}
			list := api.ImageList{Containers: make([]api.ContainerImages, len(found))}
			for i, container := range found {
				list.Containers[i] = container.ContainerImages
			}
			if noHeaders {
				return show(cmd, from.json, list, (*terminal.Printer).ImageRows)
			}
			return show(cmd, from.json, list, (*terminal.Printer).Images)
		}),
	}
	chosen.addFlags(cmd)
	flags := cmd.Flags()
	flags.Lookup("workload").Usage = "only the workload with this `ID`; repeatable"
	flags.Lookup("namespace").Usage = "only the workloads in this `namespace`, which is also that of an ID that has none"
	flags.UintVarP(&ask.limit, "limit", "l", 10, "the most `tags` to list for each container, or 0 for all")
	flags.BoolVar(&ask.scan, "scan", false, "with --server, have it ask the registries first")
	flags.BoolVar(&noHeaders, "no-headers", false, "print one row for each container, and nothing else")
	from.addFolderFlag(cmd)
	from.addServerFlags(cmd)
	addRegistryFlags(flags, &ask.registry)
	return cmd
}
