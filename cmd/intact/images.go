package main

import (
	"github.com/spf13/cobra"

	"github.com/intact/intact/internal/manifest"
)

func newSetImageCommand() *cobra.Command {
	operation := manifest.Operation{Action: manifest.ActionSetImage}
	var chosen targets
	var everywhere bool
	cmd := &cobra.Command{
		Use:        "set-image --image REF (--workload ID | --everywhere [PATH...])",
		SuggestFor: []string{"release", "image"},
		Short:      "Release an image to workloads, or everywhere that it is used",
		Long: `Set a container's image, changing only the bytes of the image.

With --everywhere, every container that uses the image's repository gets the new
tag, in all files or under the given paths. Those that are locked, or cannot be
edited, are skipped and listed. With --workload, a lock refuses the whole change.`,
		Example: `  intact set-image --workload shop:deployment/cart --image registry.example.com/shop/cart:1.5.0
  intact set-image -w shop:deployment/cart --container proxy --image nginx:1.27.3 --dry-run
  intact set-image --everywhere --image nginx:1.27.3 clusters/staging
  intact set-image --everywhere --image nginx:1.27.3 --server http://127.0.0.1:8080 --yes`,
		ValidArgsFunction: complete(manifestPaths),
	}
	chosen.addFlags(cmd)
	cmd.Flags().BoolVar(&everywhere, "everywhere", false, "change every container that uses the image's repository")
	cmd.Flags().StringVarP(&operation.Container, "container", "c", "", "the container's `name`, if the workload has several")
	must(cmd.RegisterFlagCompletionFunc("container", complete(chosen.containerNames)))
	addImageFlags(cmd, &operation, &chosen)
	return operate(cmd, func(paths []string) ([]manifest.Operation, error) {
		switch {
		case everywhere && chosen.given():
			return nil, usagef("--everywhere does not go with --workload or --file; to narrow it, name files or folders after it")
		case everywhere:
			return within(operation, paths)
		case len(paths) > 0:
			return nil, usagef("unexpected argument %q: paths go with --everywhere, and a workload is named with --workload", paths[0])
		case !chosen.given():
			return nil, usagef("name a workload with --workload ID, or give --everywhere to change every use of the image")
		}
		return chosen.each(operation)
	})
}

func newSetPolicyImageCommand() *cobra.Command {
	operation := manifest.Operation{Action: manifest.ActionSetPolicyImage}
	cmd := &cobra.Command{
		Use:   "set-policy-image --policy NAMESPACE:NAME --image REF [PATH...]",
		Short: "Release an image wherever a Flux $imagepolicy marker asks for it",
		Long: `Set every value that has a policy's $imagepolicy marker, in all files or under
the given paths. A marker ending in :name, :tag or :digest gets that part alone.`,
		Example: `  intact set-policy-image --policy flux-system:cart --image registry.example.com/shop/cart:1.5.0
  intact set-policy-image --policy flux-system:cart --image registry.example.com/shop/cart:1.5.0 clusters/staging`,
		ValidArgsFunction: complete(manifestPaths),
	}
	cmd.Flags().StringVar(&operation.Policy, "policy", "", "the policy, as `NAMESPACE:NAME`")
	must(cmd.MarkFlagRequired("policy"))
	must(cmd.RegisterFlagCompletionFunc("policy", complete(policyNames)))
	addImageFlags(cmd, &operation, &targets{})
	return operate(cmd, func(paths []string) ([]manifest.Operation, error) { return within(operation, paths) })
}

func addImageFlags(cmd *cobra.Command, operation *manifest.Operation, chosen *targets) {
	cmd.Flags().StringVarP(&operation.Image, "image", "i", "", "the new image, as a `REF` like nginx:1.27.3")
	cmd.Flags().BoolVar(&operation.Force, "force", false, "change locked workloads too; their locks stay")
	must(cmd.MarkFlagRequired("image"))
	must(cmd.RegisterFlagCompletionFunc("image", completeStart(chosen.imageNames)))
}
